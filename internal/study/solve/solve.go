// Package solve finds the values of some keys at which a design meets its targets, or is at its best.
//
// One key and one goal take a search along that key. Any larger question takes a hunt through a space
// of designs.
package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// The significant digits of an answer that is no whole number.
const (
	exactDigits    = 5
	emulatedDigits = 3
)

// Solve searches on exact models where the design has them, and otherwise on runs with the design's
// seed. If nothing meets the targets, it returns the nearest miss and a failure. If ctx ends, it returns
// the best so far, where there is one, and ctx's error.
func Solve(ctx context.Context, d opsemu.Design, q Question, progress func(done units.Ratio)) (a *Answer, err error) {
	var spans []span
	var notes []string
	for _, r := range q.Ranges {
		s, err := newSpan(r, d)
		if err != nil {
			return nil, err
		}
		spans, notes = append(spans, s), append(notes, s.notes...)
	}
	if goals := q.goals(); len(spans) == 1 && len(goals) == 1 && goals[0].key == "" {
		a, err = solveLine(ctx, d, goals[0], spans[0], progress)
	} else {
		a, err = solveSpace(ctx, d, q, spans, progress)
	}
	if err != nil {
		return nil, err
	}
	a.Warnings = slices.Insert(a.Warnings, 0, notes...)
	if ctx.Err() != nil {
		a.interrupt()
		return a, ctx.Err()
	}
	if a.Result.Packets == nil {
		err = a.confirm(ctx, d, progress)
	}
	if a.Values == nil && err == nil {
		a.nameDropReason()
		return a, fault.Failed("%s", a.Sentence)
	}
	a.noteChance()
	return a, err
}

// A span is the values of a key that a search may try, between two ends.
type span struct {
	Scale
	low, high float64
	notes     []string
}

// newSpan moves the ends of a range in to values that the key can have in a design.
func newSpan(r Range, d opsemu.Design) (span, error) {
	s := span{Scale: NewScale(r.Key, d, exactDigits)}
	note := func(format string, value float64) {
		s.notes = append(s.notes, fmt.Sprintf(format, s.Path, s.Text(value)))
	}
	if r.Low == 0 && r.High > 0 && s.positive {
		if r.Low = s.Near(max(r.High/1000, s.grain), 0); s.whole {
			r.Low = s.grain
		}
		note("%s cannot be 0, so the search starts at %s.", r.Low)
	}
	if s.low, s.high = s.snap(r.Low, math.Ceil), s.snap(r.High, math.Floor); s.low > s.high {
		return s, fault.Key(s.Path, "its values lie %s apart in this design, and none is from %s to %s",
			s.Text(s.grain), s.Text(r.Low), s.Text(r.High)).Advise("widen --range to take in %s", s.Text(s.low))
	}
	if s.whole && s.kind == time {
		note("%s goes in steps of %s in this design, so only those were tried.", s.grain)
	}
	if s.kind == wholeOption {
		note("%s was tried in steps of %s. For fractions, write an end of --range with a point.", s.grain)
	}
	return s, nil
}

// count returns how many values a whole key has in the span.
func (s span) count() float64 { return math.Round((s.high-s.low)/s.grain) + 1 }

func (s span) words() string {
	return fmt.Sprintf("%s from %s to %s", s.Path, s.Text(s.low), s.Text(s.high))
}

// checkGoals refuses a figure that no run of a design would give.
func checkGoals(ctx context.Context, d opsemu.Design, goals []Goal) error {
	d, err := d.Resolve(ctx)
	sections := spec.Design{Switch: d.Switch, Network: d.Network, Framing: d.Framing, Link: d.Link, Traffic: d.Traffic}
	for i := 0; err == nil && i < len(goals); i++ {
		err = goals[i].figure.AppliesTo(&sections)
	}
	return err
}

// confirm runs the design that the exact model found, if a run would see enough of some figure. Of a
// miss, the run tells why packets are dropped.
func (a *Answer) confirm(ctx context.Context, d opsemu.Design, progress func(units.Ratio)) error {
	const enoughEvents = 10
	run := a.Result.Design.Run
	visible := slices.DeleteFunc(slices.Clone(a.figures), func(f goalReading) bool {
		events := f.Value * float64(run.Packets)
		rare := !f.figure.Quantity.IsTime() && 0 < events && events < enoughEvents && !(run.Method == opsemu.Rare && f.isLoss())
		return f.result == nil || rare || math.IsInf(f.Value, 0) || a.Values == nil && !f.missesByDrops()
	})
	if len(visible) == 0 {
		if a.Values != nil && slices.ContainsFunc(a.figures, func(f goalReading) bool { return f.result != nil }) {
			a.Confirmation = Unseen
		}
		return nil
	}
	d, err := d.With(a.Changes...)
	if err != nil {
		return err
	}
	ran, err := opsemu.Runner{Progress: progress}.Run(ctx, d)
	if a.Confirmation = Unseen; err != nil {
		return err
	}
	a.Result = ran
	for _, f := range visible {
		switch m := f.figure.Of(&ran.Figures); {
		case m.CI95 == nil || *m.Measured == 0 && 0 < f.Value && f.Value <= m.CI95[1]:
		case show.Disagrees(m, f.Value):
			a.Confirmation = Disagrees
			return nil
		default:
			a.Confirmation = Agrees
		}
	}
	return nil
}
