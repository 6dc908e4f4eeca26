package opswitch

import (
	"cmp"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// outages lists the down times of each output, merged and in order. It is nil if there are none.
type outages [][]span

type span struct{ from, to units.Time }

func newOutages(list []Outage, f wire.Fabric) outages {
	if len(list) == 0 {
		return nil
	}
	all := make(outages, f.Outputs)
	for _, o := range slices.SortedFunc(slices.Values(list), func(a, b Outage) int { return cmp.Compare(a.From, b.From) }) {
		if f.Slot > 0 { // sending resumes on a boundary
			o.To = wire.RoundUp(o.To, f.Slot)
		}
		if spans := all[o.Output]; len(spans) > 0 && o.From <= spans[len(spans)-1].to {
			spans[len(spans)-1].to = max(spans[len(spans)-1].to, o.To)
		} else {
			all[o.Output] = append(spans, span{o.From, o.To})
		}
	}
	return all
}

// up returns the first time from t on at which an output may start a packet.
func (o outages) up(output int, t units.Time) units.Time {
	if o == nil {
		return t
	}
	spans := o[output]
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].to > t }); i < len(spans) && spans[i].from <= t {
		return spans[i].to
	}
	return t
}

// down reports whether an output may not start a packet at t.
func (o outages) down(output int, t units.Time) bool { return o != nil && o.up(output, t) > t }

// failures are the outages of a circuit switch, in which one wavelength of an output may fail alone.
type failures struct {
	channels    outages // by output and then wavelength
	wavelengths int
	changes     []units.Time // when any outage starts or ends, in order
}

func newFailures(list []Outage, f wire.Fabric) failures {
	var each []Outage
	var changes []units.Time
	for _, o := range list {
		for w := range units.Count(f.Wavelengths) {
			if o.Wavelength == nil || *o.Wavelength == w {
				each = append(each, Outage{Output: o.Output*units.Count(f.Wavelengths) + w, From: o.From, To: o.To})
			}
		}
		changes = append(changes, o.From, o.To)
	}
	slices.Sort(changes)
	return failures{newOutages(each, wire.Fabric{Outputs: f.Outputs * f.Wavelengths}), f.Wavelengths, slices.Compact(changes)}
}

func (f *failures) any() bool { return f.channels != nil }

func (f *failures) down(output, wavelength int, t units.Time) bool {
	return f.any() && f.channels.down(output*f.wavelengths+wavelength, t)
}

func (f *failures) up(output, wavelength int, t units.Time) units.Time {
	return f.channels.up(output*f.wavelengths+wavelength, t)
}

// nextChange returns the first time after t at which an outage starts or ends, or Never.
func (f *failures) nextChange(t units.Time) units.Time {
	if i, _ := slices.BinarySearch(f.changes, t+1); i < len(f.changes) {
		return f.changes[i]
	}
	return wire.Never
}

// partial reports whether an outage leaves the other wavelengths of its output working.
func (o Outage) partial() bool { return o.Wavelength != nil }
