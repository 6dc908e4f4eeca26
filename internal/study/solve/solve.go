// Package solve finds the value of one key at which a design meets a target, or is at its best.
package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// A Question asks for the value of a key, from Low to High, that reaches a goal.
type Question struct {
	Key       Key
	Low, High float64
	Goal      Goal
}

// Range reads LO:HI as values of the key.
func (k Key) Range(text string) (low, high float64, err error) {
	ends := strings.Split(text, ":")
	if len(ends) != 2 {
		return 0, 0, fault.Input("cannot read %.60q", text).Advise("write LO:HI with no step, as in 0:64 or 12ns:180ns")
	}
	if low, err = k.read(ends[0]); err == nil {
		high, err = k.read(ends[1])
	}
	if err != nil {
		return 0, 0, fault.Key(k.Path, "%w", err)
	}
	if low > high {
		return 0, 0, fault.Input("%s runs backwards", text).Advise("write %s:%s", ends[1], ends[0])
	}
	return low, high, nil
}

// The significant digits of an answer that is no whole number.
const (
	exactDigits    = 5
	emulatedDigits = 3
)

// Solve searches on the exact model if the design has one over the range, and otherwise on runs
// with the design's seed. If no value meets a target, it returns the nearest miss and a failure.
func Solve(ctx context.Context, d opsemu.Design, q Question, progress func(done units.Ratio)) (*Answer, error) {
	s := &search{Scale: NewScale(q.Key, d, exactDigits), goal: q.Goal, design: d, progress: progress}
	if err := s.setRange(ctx, q.Low, q.High); err != nil {
		return nil, err
	}
	found, err := s.find(ctx, Exact)
	if errors.Is(err, errNoExact) {
		s.digits = emulatedDigits
		found, err = s.find(ctx, Emulation)
	}
	if err != nil {
		return nil, err
	}
	s.noteRefusals()
	a := s.answer(found)
	if !found.met {
		return a, fault.Failed("%s", a.Sentence)
	}
	if s.method == Exact {
		return a, s.confirm(ctx, a, found)
	}
	return a, nil
}

// setRange moves the ends in to values that the key can have, and refuses what the design refuses there.
func (s *search) setRange(ctx context.Context, low, high float64) error {
	if low == 0 && high > 0 && s.positive {
		if low = s.Near(max(high/1000, s.grain), 0); s.whole {
			low = s.grain
		}
		s.note("%s cannot be 0, so the search starts at %s.", s.Path, s.Text(low))
	}
	if s.low, s.high = s.snap(low, math.Ceil), s.snap(high, math.Floor); s.low > s.high {
		return fault.Key(s.Path, "its values lie %s apart in this design, and none is from %s to %s",
			s.Text(s.grain), s.Text(low), s.Text(high)).Advise("widen --range to take in %s", s.Text(s.low))
	}
	if s.whole && s.kind == time {
		s.note("%s goes in steps of %s in this design, so only those were tried.", s.Path, s.Text(s.grain))
	}
	for _, end := range []float64{s.low, s.high} {
		d, err := s.design.With(s.Set(end))
		if err == nil {
			d, err = d.Resolve(ctx)
		}
		if err == nil && end == s.high {
			err = s.goal.figure.appliesTo(d)
		}
		if err != nil {
			return fmt.Errorf("with %s, %w", s.Set(end), err)
		}
	}
	return nil
}

// appliesTo refuses a figure that no run of a resolved design would give.
func (f figure) appliesTo(d opsemu.Design) error {
	switch link, source := d.Link, part.SourceOf(d.Traffic); {
	case (f.Quantity == opsemu.FCT || f.Quantity == opsemu.Slowdown) && !source.Flows:
		return fault.Key("traffic.model", "%s has no flows, so it has no %v", d.Traffic.Model, f).
			Advise("ask for %v", show.Gauge{Quantity: opsemu.LatEndToEnd, Quantile: f.Quantile})
	case f.Quantity == opsemu.CompletionTime && !source.Once && !source.SomeOnce:
		return fault.Key("traffic.model", "%s never ends, so it has no %v", d.Traffic.Model, f).
			Advise("ask for fct or lat_end_to_end")
	case (f.Quantity == opsemu.HopCount || f.Quantity == opsemu.Deflected) && d.Network == nil:
		return fault.Key("network", "only a network has a %v", f).Advise("add the section, or ask for another figure")
	case f.Quantity == opsemu.SlotLoss && (d.Framing.Slot == 0 || part.NodeOf(d.Switch).Circuits):
		return fault.Key("framing.slot", "this switch moves no slots, so it has no slot_loss").Advise("ask for loss")
	case f.Quantity == opsemu.GuardViolation && d.Framing.Slot+d.Framing.Guard+link.Jitter+link.CD+link.PMD == 0:
		return fault.Key("framing.guard", "the design has no guard and no timing error, so it has no guard_violation").
			Advise("set this key and link.jitter")
	}
	return f.Check(d)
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

// confirm runs the design at the exact model's answer, if a run would see enough of the figure.
func (s *search) confirm(ctx context.Context, a *Answer, found finding) error {
	const enoughEvents = 10
	f, run := s.goal.figure, found.result.Design.Run
	if events := found.value * float64(run.Packets); !f.Quantity.IsTime() && 0 < events && events < enoughEvents &&
		!(run.Method == opsemu.Rare && f.isLoss()) {
		a.Confirmation = Unseen
		return nil
	}
	d, err := s.design.With(a.Set)
	if err != nil {
		return err
	}
	if a.Result, err = (opsemu.Runner{Progress: s.progress}).Run(ctx, d); err != nil {
		a.Result, a.Confirmation = found.result, Unseen
		return err
	}
	switch m := f.Of(a.Result); {
	case m.CI95 == nil || *m.Measured == 0 && 0 < found.value && found.value <= m.CI95[1]:
		a.Confirmation = Unseen
	case show.Disagrees(m, found.value):
		a.Confirmation = Disagrees
	default:
		a.Confirmation = Agrees
	}
	return nil
}

func (f figure) isLoss() bool {
	return f.Quantity == opsemu.Loss || f.Quantity == opsemu.PBlock || f.Quantity == opsemu.SlotLoss
}
