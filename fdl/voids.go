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
		for _, g := range v.gaps[w] {
			if g.to-max(g.from, at) < length {
				continue
			}
			if g.from > start {
				break
			}
			delay, _ := v.set.Cover(g.from - at) // which is at most start's
			if s := at + delay; s+length <= g.to && (s < start || g.from > front) {
				start, wavelength, front, ok = s, w, g.from, true
				break
			}
		}
	}
	return start, wavelength, ok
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
