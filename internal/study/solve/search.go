package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// A search goes along one key for one goal, in one way: on the exact model, or on runs.
type search struct {
	span
	goal   Goal
	design opsemu.Design
	method Method

	readings map[float64]reading
	refusals map[float64]error
	effort   int // how many times as long as the design's own a run is
	runs     int
	glancer
	inFull bool // the coming runs are no glances
	notes  []string

	progress    func(done units.Ratio)
	spent, left float64 // in runs of the design's own length, and in readings that are likely to come
}

// solveLine answers a question by a search: on the exact model if the design has one over the range, and
// otherwise on runs. If that is interrupted, it answers with the best so far.
func solveLine(ctx context.Context, d opsemu.Design, goal Goal, values span, progress func(units.Ratio)) (*Answer, error) {
	s := &search{span: values, goal: goal, design: d, progress: progress}
	for _, end := range []float64{s.low, s.high} {
		d, err := d.With(s.Set(end))
		if err == nil && end == s.high {
			err = checkGoals(ctx, d, []Goal{goal})
		} else if err == nil {
			_, err = d.Resolve(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("with %s, %w", s.Set(end), err)
		}
	}
	found, err := s.find(ctx, Exact)
	if errors.Is(err, errNoExact) {
		s.digits = emulatedDigits
		found, err = s.find(ctx, Emulation)
	}
	if err != nil && ctx.Err() != nil && len(s.readings) > 0 {
		found, err = s.soFar(), nil
	}
	if err != nil {
		return nil, err
	}
	s.noteRefusals()
	return s.answer(found), nil
}

// find searches afresh in one way. It returns errNoExact if the exact model leaves the answer open.
func (s *search) find(ctx context.Context, method Method) (finding, error) {
	s.method, s.effort, s.spent = method, 1, 0
	s.readings, s.refusals = map[float64]reading{}, map[float64]error{}
	if method == Exact {
		if s.goal.figure.Quantile != "" {
			return finding{}, errNoExact
		}
		if err := s.scan(ctx, []float64{s.low, s.high}); err != nil {
			return finding{}, err
		}
		if err := s.usable(); err != nil {
			return finding{}, err
		}
	}
	if s.goal.limit == nil {
		return s.findBest(ctx)
	}
	return s.meetTarget(ctx)
}

// soFar returns the best finding of a search that has not ended.
func (s *search) soFar() finding {
	if s.goal.limit != nil {
		if b := s.bracket(s.startsHigh()); b.meet != nil && s.goal.meets(*b.meet) {
			return finding{reading: *b.meet, met: true}
		}
	}
	return finding{reading: s.best(s.sorted()), met: s.goal.limit == nil}
}

// read returns the reading at x, which it takes only once.
func (s *search) read(ctx context.Context, x float64) (reading, error) {
	if r, ok := s.readings[x]; ok || s.refusals[x] != nil {
		return r, s.refusals[x]
	}
	r, err := s.take(ctx, x)
	s.advance(1)
	s.spent, s.left = s.spent+float64(s.effort), s.left-1
	if r.at = x; err == nil {
		s.readings[x] = r
	} else if errors.Is(err, fault.ErrInput) {
		s.refusals[x] = err
	}
	return r, cmp.Or(ctx.Err(), err)
}

// take reads x by a glance where that will do, which it does not if its interval holds the limit.
func (s *search) take(ctx context.Context, x float64) (reading, error) {
	d, err := s.design.With(s.Set(x))
	if err != nil {
		return reading{}, err
	}
	goals := []Goal{s.goal}
	read := func(result *opsemu.Result, err error) (reading, error) {
		if err != nil {
			return reading{}, err
		}
		return s.goal.read(result, s.effort)
	}
	if s.method == Exact {
		return read(opsemu.Predict(ctx, d))
	}
	if s.effort == 1 && !s.inFull && suitsGlance(d, goals) {
		s.runs++
		r, err := read(s.glance(ctx, d, goals, s.advance))
		if r.glanced = true; err != nil || s.goal.passes(r) || s.goal.misses(r) {
			return r, err
		}
	}
	s.runs++
	return read(emulate(ctx, d, goals, s.effort, s.advance))
}

// readInFull replaces a glance.
func (s *search) readInFull(ctx context.Context, glance reading) error {
	s.inFull = true
	err := s.rescan(ctx, []float64{glance.at})
	s.inFull = false
	if full, ok := s.readings[glance.at]; ok && s.learn(s.goal, glance, full) {
		maps.DeleteFunc(s.readings, func(_ float64, r reading) bool { return s.goal.blind(r) })
		return cmp.Or(err, s.scan(ctx, []float64{s.low, s.high}))
	}
	return err
}

// lengthen makes the coming runs four times as long, unless that would pass most times the
// design's own length, or would take too many packets.
func (s *search) lengthen(like reading, most int) bool {
	if !canLengthen(like.result, s.effort, most) {
		return false
	}
	s.effort *= 4
	return true
}

func (s *search) advance(done units.Ratio) {
	effort := float64(s.effort)
	s.progress(units.Ratio((s.spent + float64(done)*effort) / (s.spent + max(s.left, 2)*effort)))
}

// scan reads each value that the design takes.
func (s *search) scan(ctx context.Context, values []float64) error {
	s.left += float64(len(values))
	for _, x := range values {
		if _, err := s.read(ctx, x); err != nil && !errors.Is(err, fault.ErrInput) {
			return err
		}
	}
	return nil
}

// rescan reads values anew, at the present length.
func (s *search) rescan(ctx context.Context, values []float64) error {
	for _, x := range values {
		delete(s.readings, x)
	}
	return s.scan(ctx, values)
}

// survey reads the whole range: closely where that is cheap, or where figures are rugged.
func (s *search) survey(ctx context.Context) error {
	cells := 8
	if s.rugged() {
		cells *= 4
	}
	if s.method == Exact {
		cells *= 4
	}
	return s.scan(ctx, s.grid(s.low, s.high, cells))
}

// sorted returns the readings in rising order of the key.
func (s *search) sorted() []reading {
	return slices.SortedFunc(maps.Values(s.readings), func(a, b reading) int { return cmp.Compare(a.at, b.at) })
}

func (s *search) answer(found finding) *Answer {
	spans := []span{s.span}
	a := newAnswer(spans, place{found.at}, found.met, []goalReading{{s.goal, found.reading}}, found.result)
	a.Figure, a.Method, a.Decided, a.Runs = s.goal.name(), s.method, found.decided, s.runs
	a.Warnings = append(a.Warnings, s.notes...)
	switch within, goal, at := s.words(), s.goal.text, s.Text(found.at); {
	case !found.met && found.decided:
		a.Sentence = fmt.Sprintf("No %s meets %s. The nearest miss is %s, where %s.", within, goal, at, a.gives())
	case !found.met:
		a.Sentence = fmt.Sprintf("No %s is shown to meet %s, since the runs cannot tell. At %s, %s.", within, goal, at, a.gives())
	case s.goal.limit == nil:
		a.Sentence = fmt.Sprintf("Of %s, %s gives %s. There %s.", within, at, goal, a.gives())
	default:
		a.Sentence = fmt.Sprintf("The %s %s that meets %s is %s. There %s.", found.extreme, within, goal, at, a.gives())
	}
	for _, r := range s.sorted() {
		a.Tried = append(a.Tried, newTrial(spans, place{r.at}, []goalReading{{s.goal, r}}))
	}
	return a
}

// extent names the values from the lowest to the highest of some readings.
func (s *search) extent(readings []reading) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, r := range readings {
		low, high = min(low, r.at), max(high, r.at)
	}
	if low == high {
		return s.Text(low)
	}
	return s.Text(low) + " to " + s.Text(high)
}

// remedy says how to make runs decide more than they did at r.
func (s *search) remedy(r reading) string {
	d, _ := s.design.With(s.Set(r.at)) // it has been run
	r.effort = s.effort
	return s.goal.remedy(d, r)
}

func (s *search) noteRefusals() {
	refused := slices.DeleteFunc(slices.Sorted(maps.Keys(s.refusals)),
		func(x float64) bool { return errors.Is(s.refusals[x], errNoExact) })
	if len(refused) > 0 {
		s.note("The search passed over %s that could not be run, the first being %s: %v.",
			show.Plural(len(refused), "value"), s.Text(refused[0]), s.refusals[refused[0]])
	}
}
