package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/units"
)

// A hunt finds the best design of a space that meets some targets.
//
// While an exact model gives every figure, it reads the designs one by one, the cheapest first, and
// assumes nothing. Runs are too dear for that. It then learns from its readings which way each figure
// goes with each key, so that a design which misses a target rules out all those that can do no better.
// Each further reading is chosen to rule out many designs, whether it meets the targets or not.
type hunt struct {
	*space
	best     Goal
	filters  []Goal // the targets that need no run
	goals    []Goal // the other targets, and then best unless it needs no run
	trends   []trends
	read     []*candidate
	runs     int
	assuming bool
	glancer
	progress func(done units.Ratio)
}

// mostOneByOne is how many designs a hunt reads on an exact model before it turns to trends.
const mostOneByOne = 300

func newHunt(s *space, q Question, progress func(units.Ratio)) *hunt {
	h := &hunt{space: s, progress: progress}
	valid := s.candidates[slices.IndexFunc(s.candidates, func(c *candidate) bool { return c.refusal == nil })]
	for _, g := range q.goals() {
		_, constant := valid.constants[g.name()]
		switch {
		case !constant && g.key == "":
			h.goals = append(h.goals, g)
		case g.limit != nil:
			h.filters = append(h.filters, g)
		}
	}
	if q.Best != nil {
		h.best = *q.Best
	}
	h.trends = make([]trends, len(h.goals))
	for k, a := range s.axes {
		for i := 0; a.rugged() && i < len(h.trends); i++ {
			h.trends[i][k] = irregular
		}
	}
	return h
}

// priced reports whether each design's score is known before it is read.
func (h *hunt) priced() bool { return len(h.goals) == 0 || h.goals[len(h.goals)-1].limit != nil }

// score is lower for a better design. Unless the hunt is priced, the design must have been read.
func (h *hunt) score(c *candidate) float64 {
	if k := slices.IndexFunc(h.axes, func(a axis) bool { return a.Path == h.best.key }); k >= 0 {
		return h.best.sign * c.at[k]
	}
	if h.priced() {
		return h.best.sign * c.constants[string(h.best.figure.Quantity)]
	}
	if r := c.readings[len(h.goals)-1]; r.result != nil {
		return h.best.score(r)
	}
	return math.Inf(1)
}

// order puts the better design first, and of equals the one with lower values.
func (h *hunt) order(a, b *candidate) int {
	return cmp.Or(compareScores(h.score(a), h.score(b)), slices.Compare(a.at[:], b.at[:]))
}

func constantReading(g Goal, c *candidate) reading {
	return reading{Reading: gauge.Exactly(c.constants[string(g.figure.Quantity)])}
}

// barred reports whether a design cannot be run, or misses a target that needs no run.
func (h *hunt) barred(c *candidate) bool {
	return c.refusal != nil || slices.ContainsFunc(h.filters, func(g Goal) bool { return g.misses(constantReading(g, c)) })
}

// firstTarget returns the index of the first target whose reading of c passes a test, or -1.
func (h *hunt) firstTarget(c *candidate, test func(Goal, reading) bool) int {
	for i, r := range c.readings {
		if h.goals[i].limit != nil && r.result != nil && test(h.goals[i], r) {
			return i
		}
	}
	return -1
}

func unmet(g Goal, r reading) bool { return !g.meets(r) }

// contenders returns the designs that were read and may meet the targets, the best first.
func (h *hunt) contenders() []*candidate {
	out := func(c *candidate) bool {
		return h.barred(c) || c.undecided || h.firstTarget(c, Goal.misses) >= 0 || math.IsInf(h.score(c), 1)
	}
	return slices.SortedFunc(slices.Values(slices.DeleteFunc(slices.Clone(h.read), out)), h.order)
}

// run hunts until no design is left that could beat the leader, and the leader surely meets the targets.
func (h *hunt) run(ctx context.Context) error {
	if h.best.text == "" {
		if err := h.chooseWay(ctx); err != nil {
			return err
		}
	}
	h.sort()
	for {
		var leader *candidate
		contenders := h.contenders()
		if len(contenders) > 0 {
			leader = contenders[0]
		}
		more, err := h.explore(ctx, leader)
		if !more && err == nil && leader != nil {
			more, err = h.prove(ctx, contenders)
		}
		if !more || err != nil {
			return err
		}
	}
}

// chooseWay decides, for a single key, whether its lowest or its highest value is sought.
func (h *hunt) chooseWay(ctx context.Context) error {
	a, sign := h.axes[0], 1.0
	h.best = *extremeOfKey(a.Path, sign)
	low, high := h.byPlace[place{a.low}], h.byPlace[place{a.high}]
	if err := h.takeAll(ctx, []*candidate{low, high}); err != nil {
		return err
	}
	lowFits, highFits := slices.Contains(h.contenders(), low), slices.Contains(h.contenders(), high)
	if lowFits && !highFits || lowFits == highFits && a.isLoad() {
		sign = -1
	}
	h.best = *extremeOfKey(a.Path, sign)
	return nil
}

// sort puts cheap designs first, if their cost is known.
func (h *hunt) sort() {
	if h.priced() {
		slices.SortFunc(h.candidates, h.order)
	}
}

// explore reads a design that may beat the leader, and reports whether there was one.
func (h *hunt) explore(ctx context.Context, leader *candidate) (more bool, err error) {
	open := h.open(leader)
	h.progress(units.Ratio(1 - math.Log1p(float64(len(open)))/math.Log1p(float64(len(h.candidates)))))
	switch {
	case len(open) == 0:
		return h.checkNeighbours(ctx, leader)
	case h.assuming:
		return true, h.take(ctx, h.mostTelling(open), 1)
	case h.runs == 0 && len(h.read) < mostOneByOne && (h.priced() || len(open) < mostOneByOne):
		return true, h.take(ctx, open[0], 1)
	}
	h.assuming = true
	return true, h.takeAll(ctx, h.star(open))
}

// star returns a design in the midst of some, and those at both ends of each key from there. They show
// which way the figures go, and any hump in the middle.
func (h *hunt) star(designs []*candidate) []*candidate {
	var middle place
	for k := range h.axes {
		middle[k] = slices.SortedFunc(slices.Values(designs), func(a, b *candidate) int {
			return cmp.Compare(a.at[k], b.at[k])
		})[len(designs)/2].at[k]
	}
	centre := h.byPlace[middle]
	if centre == nil || centre.refusal != nil {
		centre = designs[len(designs)/2]
	}
	star := []*candidate{centre}
	for k, a := range h.axes {
		star = append(star, h.along(centre, k, a.low, a.high)...)
	}
	return star
}

// checkNeighbours reads the designs next to the leader that only a trend has ruled out, since the
// answer rests most on those. It reports whether there were any.
func (h *hunt) checkNeighbours(ctx context.Context, leader *candidate) (more bool, err error) {
	var unread []*candidate
	for k := 0; leader != nil && k < len(h.axes); k++ {
		for _, c := range h.along(leader, k, h.axes[k].beside(leader.at[k])...) {
			if h.mayBeat(c, leader) {
				unread = append(unread, c)
			}
		}
	}
	return unread != nil, h.takeAll(ctx, unread)
}

// mayBeat reports whether a design is unread, and nothing that needs no run rules it out. The leader may be nil.
func (h *hunt) mayBeat(c, leader *candidate) bool {
	return c.readings == nil && !h.barred(c) &&
		(leader == nil || !h.priced() || compareScores(h.score(c), h.score(leader)) < 0)
}

// open returns the unread designs that nothing rules out.
func (h *hunt) open(leader *candidate) (open []*candidate) {
	// A design that fails in some goals rules out those that can do no better in one of them.
	failures := map[*candidate][]int{}
	for _, c := range h.read {
		for i, g := range h.goals {
			if r := c.readings[i]; h.assuming && r.result != nil &&
				(g.limit != nil && g.misses(r) || g.limit == nil && leader != nil && h.score(c) >= h.score(leader)) {
				failures[c] = append(failures[c], i)
			}
		}
	}
	for _, c := range h.candidates {
		rulesOut := func(witness *candidate) bool {
			return slices.ContainsFunc(failures[witness], func(i int) bool { return h.trends[i].noBetter(c.at, witness.at) })
		}
		if !h.mayBeat(c, leader) || rulesOut(c.witness) {
			continue
		}
		if i := slices.IndexFunc(h.read, rulesOut); i >= 0 {
			c.witness = h.read[i]
		} else {
			open = append(open, c)
		}
	}
	return open
}

// mostTelling returns the open design whose reading would rule out the most others, and of equals the
// first. A miss is taken to be the likelier, since most designs that are cheaper than a good one miss.
func (h *hunt) mostTelling(open []*candidate) (chosen *candidate) {
	const mostWeighed, oddsOfMiss = 200, 4
	stride, most := len(open)/mostWeighed+1, 0
	for i := 0; i < len(open); i += stride {
		ifMet, ifMissed := len(open)-i, math.MaxInt
		for j, g := range h.goals {
			ruled := 0
			for _, other := range open {
				if h.trends[j].noBetter(other.at, open[i].at) {
					ruled++
				}
			}
			if g.limit == nil {
				ifMet = ruled
			} else if ifMissed == math.MaxInt || ruled > ifMissed {
				ifMissed = ruled
			}
		}
		if worth := min(oddsOfMiss*ifMet, ifMissed); worth > most {
			chosen, most = open[i], worth
		}
	}
	return chosen
}

// prove makes the first contender surer: by a longer run, by a race with its rivals, or by finer steps
// around it. It reports whether that was needed and possible.
func (h *hunt) prove(ctx context.Context, contenders []*candidate) (more bool, err error) {
	leader := contenders[0]
	if h.firstTarget(leader, func(_ Goal, r reading) bool { return r.glanced }) >= 0 {
		return true, h.readInFull(ctx, leader)
	}
	if i := h.firstTarget(leader, unmet); i >= 0 {
		r := leader.readings[i]
		if h.goals[i].hopeless(r) { // and so is any design that does better
			leader.undecided = true
			return false, nil
		}
		if canLengthen(r.result, r.effort, mostEffort) {
			return true, h.take(ctx, leader, 4*r.effort)
		}
		leader.undecided = true
		return true, nil
	}
	// Of many designs that barely miss, one may meet by chance.
	if i := h.firstTarget(leader, Goal.doubtful); i >= 0 && canLengthen(leader.readings[i].result, leader.readings[i].effort, 4) {
		return true, h.take(ctx, leader, 4)
	}
	share := closeEnough
	if h.runs == 0 {
		share = 0
	}
	if grew, err := h.refine(ctx, leader, share); grew || err != nil {
		h.sort()
		return true, err
	}
	return h.race(ctx, leader, h.rivals(contenders))
}

// rivals returns the contenders that noise keeps level with the first.
func (h *hunt) rivals(contenders []*candidate) []*candidate {
	leader, last := contenders[0], len(h.goals)-1
	return slices.DeleteFunc(slices.Clone(contenders[1:]), func(c *candidate) bool {
		return h.priced() || h.near(leader, c, neighbourhood) || !h.best.rivalled(leader.readings[last], c.readings[last])
	})
}

// race lengthens the shortest run among the leader and its closest rivals, and reports whether it could.
func (h *hunt) race(ctx context.Context, leader *candidate, rivals []*candidate) (more bool, err error) {
	if len(rivals) == 0 || h.score(leader) == 0 {
		return false, nil
	}
	field := append([]*candidate{leader}, rivals[:min(len(rivals), places-1)]...)
	for effort := 1; effort < raceEffort; effort *= 4 {
		for _, c := range field {
			if r := c.readings[len(h.goals)-1]; r.effort == effort && !r.Exact && canLengthen(r.result, effort, raceEffort) {
				return true, h.take(ctx, c, 4*effort)
			}
		}
	}
	return false, nil
}
