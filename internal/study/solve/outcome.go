package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// solveSpace answers a question by a hunt. If that is interrupted, it answers with the best so far.
func solveSpace(ctx context.Context, d opsemu.Design, q Question, spans []span, progress func(units.Ratio)) (*Answer, error) {
	s, err := newSpace(ctx, d, spans)
	if err != nil {
		return nil, err
	}
	h := newHunt(s, q, progress)
	for _, c := range slices.Backward(s.candidates) {
		if c.refusal == nil {
			valid, _ := s.designOf(c) // the space has made it before
			if err := checkGoals(ctx, valid, q.goals()); err != nil {
				return nil, err
			}
			break
		}
	}
	if err = h.run(ctx); err == nil && len(h.read) == 0 {
		err = h.readNearest(ctx)
	}
	if err != nil && (ctx.Err() == nil || len(h.read) == 0) {
		return nil, err
	}
	return h.answer(q), nil
}

// readNearest reads the design that comes closest, when all were ruled out with no run.
func (h *hunt) readNearest(ctx context.Context) error {
	nearest := slices.MinFunc(h.candidates, h.byShortfall)
	if err := h.takeAll(ctx, []*candidate{nearest}); err != nil || nearest.refusal == nil {
		return err
	}
	// Work was done, so it is no longer bad input.
	return fmt.Errorf("no design could be run. With %s: %v", h.words(nearest), nearest.refusal)
}

// known returns each goal that has a reading of c, with that reading: the targets, and then the best.
func (h *hunt) known(c *candidate) (figures []goalReading) {
	for _, g := range h.filters {
		figures = append(figures, goalReading{g, constantReading(g, c)})
	}
	for i, r := range c.readings {
		if r.result != nil {
			figures = append(figures, goalReading{h.goals[i], r})
		}
	}
	if h.priced() && h.best.key == "" {
		figures = append(figures, goalReading{h.best, constantReading(h.best, c)})
	}
	return figures
}

// byShortfall puts first the design whose worst miss is the smallest, as a share of the figure and its limit.
func (h *hunt) byShortfall(a, b *candidate) int {
	shortfall := func(c *candidate) (worst float64) {
		if c.refusal != nil {
			return math.Inf(1)
		}
		for _, f := range h.known(c) {
			switch {
			case f.limit == nil || f.limit.Allows(f.Value):
			case math.IsInf(f.Value, 0):
				worst = math.MaxFloat64
			default:
				worst = max(worst, math.Abs(f.Value-f.limit.Bound)/max(math.Abs(f.limit.Bound), 1e-30))
			}
		}
		return worst
	}
	if order := compareScores(shortfall(a), shortfall(b)); order != 0 || !h.priced() {
		return order
	}
	return h.order(a, b)
}

func (h *hunt) answer(q Question) *Answer {
	contenders := h.contenders()
	proven := slices.DeleteFunc(slices.Clone(contenders), func(c *candidate) bool { return h.firstTarget(c, unmet) >= 0 })
	found, leader := slices.MinFunc(h.read, h.byShortfall), (*candidate)(nil)
	if len(proven) > 0 {
		found, leader = proven[0], proven[0]
	}
	var spans []span
	var within, targets []string
	for _, a := range h.axes {
		spans, within = append(spans, a.span), append(within, a.words())
	}
	for _, g := range q.Targets {
		targets = append(targets, g.text)
	}
	a := newAnswer(spans, found.at, leader != nil, h.known(found), found.result)
	a.Figure, a.Runs, a.Coverage = h.best.name(), h.runs, h.coverage(leader)
	if a.Method = Exact; h.runs > 0 {
		a.Method = Emulation
	}
	a.Decided = h.noteDoubts(a, leader, proven)
	h.noteBounds(a, leader)
	switch where, all := h.words(found), show.List(targets); {
	case leader == nil && targets == nil:
		a.Sentence = fmt.Sprintf("No design with %s gives a %s: no packet is delivered, or a queue has no steady state.",
			show.List(within), h.best.name())
	case leader == nil && a.Decided:
		a.Sentence = fmt.Sprintf("No design with %s meets %s. The nearest miss is %s, where %s.", show.List(within), all,
			where, a.gives())
	case leader == nil:
		a.Sentence = fmt.Sprintf("No design with %s is shown to meet %s, since the runs cannot tell. At %s, %s.",
			show.List(within), all, where, a.gives())
	default:
		if targets != nil {
			all = " that meets " + all
		}
		a.Sentence = fmt.Sprintf("In these ranges, %s%s is at %s.", h.best.text, all, where)
		if a.figures != nil {
			a.Sentence += " There " + a.gives() + "."
		}
	}
	for _, c := range slices.SortedFunc(slices.Values(h.read), func(a, b *candidate) int { return slices.Compare(a.at[:], b.at[:]) }) {
		a.Tried = append(a.Tried, newTrial(spans, c.at, h.known(c)))
	}
	return a
}

// noteDoubts says which designs may be better than the leader for all that runs can tell, and reports
// whether there are none. The leader may be nil.
func (h *hunt) noteDoubts(a *Answer, leader *candidate, proven []*candidate) (decided bool) {
	doubts := slices.DeleteFunc(slices.Clone(h.read), func(c *candidate) bool {
		return !c.undecided || leader != nil && (h.order(leader, c) < 0 || h.near(leader, c, closeEnough))
	})
	if len(doubts) > 0 {
		first := slices.MinFunc(doubts, h.order)
		i := h.firstTarget(first, unmet)
		d, _ := h.designOf(first) // it has been run
		a.note("Runs cannot tell whether %s is met at %s%s. %s", h.goals[i].text, h.words(first), others(len(doubts)-1),
			h.goals[i].remedy(d, first.readings[i]))
	}
	if leader == nil {
		return len(doubts) == 0
	}
	rivals := h.rivals(proven)
	if len(rivals) > 0 {
		d, _ := h.designOf(leader)
		a.note("Runs cannot tell it from %s%s. %s", h.words(rivals[0]), others(len(rivals)-1),
			h.best.remedy(d, leader.readings[len(h.goals)-1]))
	}
	return len(doubts)+len(rivals) == 0
}

func others(n int) string {
	if n == 0 {
		return ""
	}
	return ", or at " + show.Plural(n, "other design")
}

// noteBounds says what lies outside the space. The leader may be nil.
func (h *hunt) noteBounds(a *Answer, leader *candidate) {
	for k, axis := range h.axes {
		if !axis.listed {
			a.note("%s was sampled in steps, which are finer only around the answer.", axis.Path)
		}
		floor := axis.low == 0 || axis.positive && axis.low == axis.grain
		if leader != nil && axis.low < axis.high && (leader.at[k] == axis.high || leader.at[k] == axis.low && !floor) {
			a.note("%s is at the very end of its range. Widen --range to look further.", axis.Path)
		}
	}
	if i := slices.IndexFunc(h.candidates, func(c *candidate) bool { return c.refusal != nil }); i >= 0 {
		a.note("The search passed over %s that could not be run, such as %s: %v.",
			show.Plural(a.Coverage.Refused, "design"), h.words(h.candidates[i]), h.candidates[i].refusal)
	}
}

// Coverage says what became of each design in the ranges of a search.
type Coverage struct {
	Designs  int `json:"designs"`
	Read     int `json:"read"`      // from a model or a run
	RuledOut int `json:"ruled_out"` // for sure, by a figure that needs no run
	Assumed  int `json:"assumed"`   // to be no better, by the Assumptions
	Refused  int `json:"refused"`
	Open     int `json:"open"` // when the search stopped

	Assumptions []string `json:"assumptions"`
}

// coverage accounts for every design, given the best that was found. That may be nil.
func (h *hunt) coverage(leader *candidate) *Coverage {
	c := &Coverage{Designs: len(h.candidates), Open: len(h.open(leader)), Assumptions: []string{}}
	for _, design := range h.candidates {
		switch {
		case design.refusal != nil:
			c.Refused++
		case design.readings != nil:
			c.Read++
		case !h.mayBeat(design, leader):
			c.RuledOut++
		}
	}
	c.Assumed = c.Designs - c.Refused - c.Read - c.RuledOut - c.Open
	for i := 0; c.Assumed > 0 && i < len(h.goals); i++ {
		for k, a := range h.axes {
			if t := h.trends[i][k]; t == improving || t == worsening {
				way := "falls"
				if (t == improving) == (h.goals[i].sign > 0) {
					way = "rises"
				}
				c.Assumptions = append(c.Assumptions, fmt.Sprintf("%v never %s with %s", h.goals[i].figure, way, a.Path))
			}
		}
	}
	return c
}

// String says what became of the designs that were not read.
func (c *Coverage) String() string {
	var parts []string
	add := func(n int, format string, args ...any) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf(format, append([]any{show.Count(int64(n))}, args...)...))
		}
	}
	add(c.RuledOut, "Figures that need no run rule out %s more.")
	add(c.Assumed, "It ruled out %s by assuming that %s, as its readings show.", show.List(c.Assumptions))
	add(c.Open, "It left %s open.")
	return cmp.Or(strings.Join(parts, " "), "It assumed nothing.")
}
