package fdl

import (
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// voids is horizon with a memory of the gaps between bookings, where later packets may fit.
type voids struct {
	horizon
	gaps    []gap // of all wavelengths, widest first, since most are too narrow for most packets
	sweepAt int   // so many gaps repay clearing out those that are past
	distant distantGaps
	nearby  []gap // scratch
}

// fewGaps are quicker to move one by one than to search.
const fewGaps = 48

// distantPackets is how many packets beyond the longest delay a gap must lie to count as distant.
const distantPackets = 8

type gap struct {
	from, width units.Time
	wavelength  int
}

func (g *gap) to() units.Time { return g.from + g.width }

// holds reports whether a packet can start in g at a time, given that g is as wide as the packet.
func (g *gap) holds(at, length units.Time) bool { return uint64(at-g.from) <= uint64(g.width-length) }

func newVoids(set *Set, wavelengths int) wire.Scheduler {
	return &voids{horizon: *newHorizon(set, wavelengths)}
}

func (v *voids) Fit(at, length units.Time, from, to int) (start units.Time, wavelength int, ok bool) {
	start, wavelength, ok = v.horizon.Fit(at, length, from, to)
	front := v.ends[wavelength] // where the booking in front ends
	if !ok {
		start = wire.Never
	}
	if at+length <= v.distant.end {
		v.nearby = v.distant.within(v.nearby[:0], at, at+v.set.longest, length, from, to)
		start, front, wavelength = v.improve(v.nearby, at, length, from, to, start, front, wavelength)
	}
	start, _, wavelength = v.improve(v.gaps, at, length, from, to, start, front, wavelength)
	return start, wavelength, start != wire.Never
}

// improve takes the best place so far, as its start, the end of the booking in front and its wavelength.
// It returns the same, or a better place in one of the gaps. It stops at the first that is too narrow.
func (v *voids) improve(gaps []gap, at, length units.Time, from, to int, start, front units.Time, wavelength int) (units.Time, units.Time, int) {
	for i := range gaps {
		g := &gaps[i]
		if g.width < length {
			break
		}
		// A packet with a longer offset may have left a gap that no delay reaches.
		if uint(g.wavelength-from) >= uint(to-from) || g.from-at > v.set.longest {
			continue
		}
		s := at
		if v.set.step > 0 {
			s += v.set.roundUp(g.from - at)
		} else {
			s += v.set.search(g.from - at)
		}
		// An earlier start wins, and then a later front. A branch here would be taken at random.
		later := (front - g.from) >> 63
		if g.from == front && g.wavelength < wavelength && front != v.ends[wavelength] {
			later = -1 // of equal gaps, the lowest wavelength
		}
		wins := (s - start + later) >> 63 &^ ((g.to() - s - length) >> 63)
		start, front = start+(s-start)&wins, front+(g.from-front)&wins
		wavelength += (g.wavelength - wavelength) & int(wins)
	}
	return start, front, wavelength
}

// find returns the place of the gap in which a packet could start on a wavelength, or -1.
func (v *voids) find(at, length units.Time, wavelength int) int {
	for i := 0; i < len(v.gaps) && v.gaps[i].width >= length; i++ {
		if g := &v.gaps[i]; g.holds(at, length) && g.wavelength == wavelength {
			return i
		}
	}
	return -1
}

func (v *voids) Free(at, length units.Time, wavelength int) bool {
	return v.ends[wavelength] <= at || v.find(at, length, wavelength) >= 0 || v.distant.find(at, length, wavelength) >= 0
}

func (v *voids) AllFree(free []uint8, at, length units.Time, from, to int) []uint8 {
	free = v.horizon.AllFree(free, at, length, from, to)
	for i := 0; i < len(v.gaps) && v.gaps[i].width >= length; i++ {
		if g := &v.gaps[i]; g.holds(at, length) && from <= g.wavelength && g.wavelength < to {
			free = append(free, uint8(g.wavelength))
		}
	}
	for w := from; w < to && at+length <= v.distant.end; w++ {
		if v.distant.find(at, length, w) >= 0 {
			free = append(free, uint8(w))
		}
	}
	return free
}

// Book replaces the gap that holds the packet with what is left on each side.
func (v *voids) Book(now, start, length units.Time, wavelength int) {
	from := v.ends[wavelength]
	if start >= from {
		v.horizon.Book(now, start, length, wavelength)
	} else {
		used := v.take(start, length, wavelength)
		from = used.from
		v.leave(now, start+length, used.to(), length, wavelength)
	}
	v.leave(now, from, start, length, wavelength)
}

// take removes the gap in which a packet starts.
func (v *voids) take(start, length units.Time, wavelength int) gap {
	i := v.find(start, length, wavelength)
	if i < 0 {
		return v.distant.take(wavelength, v.distant.find(start, length, wavelength))
	}
	used := v.gaps[i]
	v.gaps = slices.Delete(v.gaps, i, i+1)
	return used
}

// leave notes a gap beside a packet of some length, if any of it is still to come.
func (v *voids) leave(now, from, to, length units.Time, wavelength int) {
	if max(now, from) >= to {
		return
	}
	if (from-now-v.set.longest)/distantPackets > length {
		v.distant.add(now, gap{from, to - from, wavelength}, len(v.ends))
		return
	}
	if len(v.gaps) >= v.sweepAt {
		v.sweep(now)
	}
	gaps, width := append(v.gaps, gap{}), to-from
	i := len(gaps) - 1
	if i > fewGaps {
		i = sort.Search(i, func(i int) bool { return gaps[i].width < width })
		copy(gaps[i+1:], gaps[i:])
	}
	for ; i > 0 && gaps[i-1].width < width; i-- {
		gaps[i] = gaps[i-1]
	}
	gaps[i], v.gaps = gap{from, width, wavelength}, gaps
}

// sweep forgets the gaps that are past. Each is written, and kept only if it is still open: a branch
// would be taken at random.
func (v *voids) sweep(now units.Time) {
	kept := 0
	for _, g := range v.gaps {
		v.gaps[kept] = g
		kept += int(uint64(now-g.to()) >> 63)
	}
	v.gaps, v.sweepAt = v.gaps[:kept], kept+kept/8+4
}

func (v *voids) Room(at, length units.Time) (packets int) {
	for _, g := range v.gaps { // splitting has no offsets, and so no distant gaps
		if open := g.to() - max(g.from, at); open >= length {
			packets += int(open / length)
		}
	}
	return packets
}

func (v *voids) CopyFrom(other wire.Scheduler) {
	o := other.(*voids)
	v.horizon.CopyFrom(&o.horizon)
	v.gaps, v.sweepAt = append(v.gaps[:0], o.gaps...), o.sweepAt
	v.distant = o.distant.clone()
}
