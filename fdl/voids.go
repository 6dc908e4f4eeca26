package fdl

import (
	"slices"

	"opsemu.example/opsemu/internal/wire"
	"opsemu.example/opsemu/units"
)

// voids is horizon with a memory of the gaps between bookings, where later packets may fit.
type voids struct {
	horizon
	gaps [][]gap // for each wavelength, widest first, since most are too narrow for most packets
}

type gap struct{ from, to units.Time }

func (g gap) width() units.Time       { return g.to - g.from }
func (g gap) holds(t units.Time) bool { return uint64(t-g.from) < uint64(g.width()) }

func newVoids(set *Set, wavelengths int) wire.Scheduler {
	return &voids{horizon{set, make([]units.Time, wavelengths)}, make([][]gap, wavelengths)}
}

func (v *voids) Fit(at, length units.Time, from, to int) (start units.Time, wavelength int, ok bool) {
	start, wavelength, ok = v.horizon.Fit(at, length, from, to)
	front := v.ends[wavelength] // where the booking in front ends
	if !ok {
		start = wire.Never
	}
	for w := from; w < to; w++ {
		for _, g := range v.gaps[w] {
			if g.width() < length {
				break
			}
			// A gap ends where a packet that came no later starts, so some delay reaches it.
			s := at
			if v.set.step > 0 {
				s += v.set.roundUp(g.from - at)
			} else {
				s += v.set.search(g.from - at)
			}
			if s+length <= g.to && (s < start || s == start && g.from > front) {
				start, wavelength, front = s, w, g.from
			}
		}
	}
	return start, wavelength, start != wire.Never
}

func (v *voids) Free(at, length units.Time, wavelength int) bool {
	return v.ends[wavelength] <= at || slices.ContainsFunc(v.gaps[wavelength], func(g gap) bool { return g.holds(at) && at+length <= g.to })
}

// Book replaces the gap that holds the packet with what is left on each side.
func (v *voids) Book(at, start, length units.Time, wavelength int) {
	gaps, host := v.gaps[wavelength], gap{v.ends[wavelength], wire.Never}
	if start < host.from {
		g := &gaps[slices.IndexFunc(gaps, func(g gap) bool { return g.holds(start) })]
		host, g.to = *g, at
	}
	gaps = after(gaps, at)
	if start > max(host.from, at) {
		gaps = insert(gaps, gap{host.from, start})
	}
	if end := start + length; host.to == wire.Never {
		v.ends[wavelength] = end
	} else if end < host.to {
		gaps = insert(gaps, gap{end, host.to})
	}
	v.gaps[wavelength] = gaps
}

// after keeps the gaps that end after now. It has no branch, which would be taken at random.
func after(gaps []gap, now units.Time) []gap {
	kept := uint64(0)
	for _, g := range gaps {
		gaps[kept] = g
		kept += uint64(now-g.to) >> 63
	}
	return gaps[:kept]
}

func insert(gaps []gap, g gap) []gap {
	i := len(gaps)
	for gaps = append(gaps, g); i > 0 && gaps[i-1].width() < g.width(); i-- {
		gaps[i] = gaps[i-1]
	}
	gaps[i] = g
	return gaps
}

func (v *voids) Room(at, length units.Time) (packets int) {
	for _, gaps := range v.gaps {
		for _, g := range gaps {
			if open := g.to - max(g.from, at); open >= length {
				packets += int(open / length)
			}
		}
	}
	return packets
}

func (v *voids) CopyFrom(other wire.Scheduler) {
	v.horizon.CopyFrom(other)
	for w, gaps := range other.(*voids).gaps {
		v.gaps[w] = append(v.gaps[w][:0], gaps...)
	}
}
