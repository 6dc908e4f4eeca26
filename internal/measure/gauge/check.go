package gauge

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/spec"
)

// Check refuses a complete design whose derived figures or limits cannot be read.
func Check(d *spec.Design) error {
	if err := checkDerived(d); err != nil {
		return err
	}
	_, err := Limits(d)
	return err
}

// Limits returns those of contracts.limits.
func Limits(d *spec.Design) (limits []Limit, err error) {
	if d.Contracts == nil || d.Contracts.Limits == nil {
		return nil, nil
	}
	for i, text := range *d.Contracts.Limits {
		limit, err := ParseLimit(text, DerivedNames(d.Derived)...)
		if err == nil {
			err = limit.AppliesTo(d)
		}
		if err != nil {
			return nil, fault.At(fmt.Sprintf("contracts.limits[%d]", i), err)
		}
		limits = append(limits, limit)
	}
	return limits, nil
}

// AppliesTo refuses a figure that no run of a design would give.
func (g Gauge) AppliesTo(d *spec.Design) error {
	q, source := g.Quantity, d.Traffic.Traits()
	switch {
	case (q == result.FCT || q == result.Slowdown) && !source.Flows:
		return fault.Key("traffic.model", "%s has no flows, so it has no %v", d.Traffic.Model, g).
			Advise("ask for %v", Gauge{Quantity: result.LatEndToEnd, Quantile: g.Quantile})
	case slices.Contains(result.JobTimes(), q) && !source.Flows:
		return fault.Key("traffic.model", "%s is no job of flows, so it has no %v", d.Traffic.Model, g).
			Advise("ask for %v", result.LatEndToEnd)
	case q.Definition().Unit == result.Duration && !source.Once && !source.SomeOnce:
		return fault.Key("traffic.model", "%s never ends, so it has no %v", d.Traffic.Model, g).
			Advise("ask for fct or lat_end_to_end")
	case q == result.Deflected && d.Network == nil, q == result.HopCount && d.Network == nil && d.Switch.Circuit == nil:
		return fault.Key("network", "only a network has a %v", g).Advise("add the section, or ask for another figure")
	case q == result.SlotLoss && (d.Framing.Slot == 0 || d.Switch.Traits().Circuits):
		return fault.Key("framing.slot", "this switch moves no slots, so it has no slot_loss").Advise("ask for loss")
	case q == result.GuardViolation && !d.Guarded():
		return fault.Key("framing.guard", "the design has no guard and no timing error, so it has no guard_violation").
			Advise("set this key and link.jitter")
	}
	return g.CheckClass(d.ClassNames())
}
