package fdl

import (
	"slices"

	"opsemu.example/opsemu/internal/wire"
	"opsemu.example/opsemu/units"
)

// voids is horizon with a memory of the gaps between bookings, where later packets may fit.
type voids struct {
	horizon
	gaps [][]gap // for each wavelength, in order of time
}

type gap struct{ from, to units.Time }

func newVoids(set *Set, wavelengths int) wire.Scheduler {
	return &voids{horizon{set, make([]units.Time, wavelengths)}, make([][]gap, wavelengths)}
}

func (v *voids) Fit(at, length units.Time, from, to int) (start units.Time, wavelength int, ok bool) {
	start, wavelength, ok = v.horizon.Fit(at, length, from, to)
	front := v.ends[wavelength] // where the booking in front ends
	if !ok {
		start, front = at+v.set.longest, -1
	}
	for w := from; w < to; w++ {
		if s, f, fits := v.firstFit(v.gaps[w], at, length); fits && (s < start || s == start && f > front) {
			start, wavelength, front, ok = s, w, f, true
		}
	}
	return start, wavelength, ok
}

// firstFit returns the earliest start in one wavelength's gaps, and where that gap begins.
func (v *voids) firstFit(gaps []gap, at, length units.Time) (start, front units.Time, ok bool) {
	for _, g := range gaps {
		// A gap ends where a packet that came no later starts, so some delay reaches it.
		var delay units.Time
		if v.set.step > 0 {
			delay = v.set.roundUp(g.from - at)
		} else {
			delay = v.set.search(g.from - at)
		}
		if at+delay+length <= g.to {
			return at + delay, g.from, true
		}
	}
	return 0, 0, false
}

func (v *voids) Free(at, length units.Time, wavelength int) bool {
	for _, g := range v.gaps[wavelength] {
		if g.to > at {
			return g.from <= at && at+length <= g.to
		}
	}
	return v.ends[wavelength] <= at
}

func (v *voids) Book(at, start, length units.Time, wavelength int) {
	gaps, past := v.gaps[wavelength], 0
	for past < len(gaps) && gaps[past].to <= at {
		past++
	}
	if past > 0 {
		gaps = gaps[:copy(gaps, gaps[past:])]
	}
	if end := v.ends[wavelength]; start >= end {
		if start > max(end, at) {
			gaps = append(gaps, gap{end, start})
		}
		v.ends[wavelength] = start + length
	} else {
		gaps = split(gaps, at, start, start+length)
	}
	v.gaps[wavelength] = gaps
}

// split takes [start, end) out of the gap that holds it, and keeps the pieces that are still of use.
func split(gaps []gap, now, start, end units.Time) []gap {
	i := 0
	for gaps[i].to < end {
		i++
	}
	pieces := make([]gap, 0, 2)
	if start > max(gaps[i].from, now) {
		pieces = append(pieces, gap{gaps[i].from, start})
	}
	if end < gaps[i].to {
		pieces = append(pieces, gap{end, gaps[i].to})
	}
	return slices.Replace(gaps, i, i+1, pieces...)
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
