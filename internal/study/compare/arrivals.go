package compare

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A fabric is what a design's arrivals may depend on, besides its ports, its traffic section and its seed.
type fabric struct {
	wavelengths units.Count
	rate        units.Rate
	slot, guard units.Time // as the sources see them: a circuit's see neither
}

func fabricOf(d opsemu.Design) fabric {
	s := keys.WithDefaults(d.Switch)
	f := fabric{wavelengths: s.Wavelengths, rate: s.Rate}
	if !s.Traits().Circuits {
		f.slot, f.guard = d.Framing.Slot, d.Framing.Guard
	}
	return f
}

func (f fabric) capacity() float64 { return float64(f.wavelengths) * float64(f.rate) }

// sameArrivals refuses a fabric on which the first design's traffic would arrive otherwise.
func sameArrivals(t traffic.Config, first, other fabric, firstFile string) error {
	t = keys.WithDefaults(t)
	perChannel := t.Load > 0 && !t.Model.Replayed() || t.Destinations == traffic.Matrix || t.PortsBy == traffic.ByCopies
	inSlots := t.Traits().FillsSlots
	drawn := "traffic.model " + string(t.Model)
	if t.PortsBy == traffic.ByCopies {
		drawn = "traffic.ports_by copies"
	}
	slot := func(f fabric) string {
		if f.slot == 0 {
			return "none for its sources"
		}
		return f.slot.String()
	}
	const otherModel = ", or set traffic.model to poisson or flows"
	matrixOfRate := t.Load == 0 && t.Destinations == traffic.Matrix && followsRate(t)
	for _, rule := range []struct {
		matters      bool
		key          string
		first, other string
		why, or      string
	}{
		{perChannel, "switch.wavelengths", first.wavelengths.String(), other.wavelengths.String(),
			drawn + " gives each wavelength its own packets", ", or replay a file by its own ports"},
		{inSlots, "framing.slot", slot(first), slot(other), drawn + " times its packets by the slot", otherModel},
		{inSlots && first.slot == 0, "switch.rate", first.rate.String(), other.rate.String(),
			drawn + " sends its bursts at that rate", otherModel},
		{matrixOfRate, "switch.rate", first.rate.String(), other.rate.String(),
			"the matrix holds shares of that rate", ", or set traffic.load, which can be scaled"},
	} {
		if rule.matters && rule.first != rule.other {
			return fault.Key(rule.key,
				"this design has %s and %s has %s, and %s, so the two cannot see the same arrivals",
				rule.other, firstFile, rule.first, rule.why).
				Advise("make them equal%s, or use sweep, which needs no pairing", rule.or)
		}
	}
	return nil
}

// followsRate reports whether t's load is a share of the channels' rate, and not of slots or time.
func followsRate(t traffic.Config) bool {
	source := t.Traits()
	return !source.FillsSlots && !source.Calls
}

// fit makes d's traffic arrive as it does on the first fabric, and says what a reader must know.
func fit(d *opsemu.Design, first fabric) (notes []string) {
	other := fabricOf(*d)
	if other.capacity() != first.capacity() {
		note := fmt.Sprintf("its ports carry %.4g times as much, "+
			"so rho and throughput are shares of another capacity. "+
			"Its goodput is given as a share of the first design's.", other.capacity()/first.capacity())
		d.Traffic.Classes = slices.Clone(d.Traffic.Classes)
		for i := range d.Traffic.Classes {
			if followsRate(d.Traffic) {
				d.Traffic.Classes[i].Load *= units.Ratio(first.capacity() / other.capacity())
			}
		}
		if d.Traffic.Load > 0 && followsRate(d.Traffic) {
			d.Traffic.Load = units.Ratio(float64(d.Traffic.Load) * first.capacity() / other.capacity())
			note += fmt.Sprintf(" The same arrivals are a traffic.load of %.4g for it.", float64(d.Traffic.Load))
		}
		notes = append(notes, note)
	}
	if other != first && d.Traffic.Traits().Flows {
		notes = append(notes, "it gets the same flows, but its inputs send their packets at another pace, "+
			"so judge by fct or completion_time.")
	}
	return notes
}
