package fdl

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// horizon remembers only where each wavelength's last booking ends. What the coarse delays leave
// empty in front of a packet is wasted.
type horizon struct {
	set    *Set
	ends   []units.Time
	ranked *ranking // nil if the wavelengths are few
}

func newHorizon(set *Set, wavelengths int) *horizon {
	h := &horizon{set: set, ends: make([]units.Time, wavelengths)}
	if wavelengths > wire.FewWavelengths {
		h.ranked = newRanking(wavelengths)
	}
	return h
}

func (h *horizon) Fit(at, _ units.Time, from, to int) (start units.Time, wavelength int, ok bool) {
	ends := h.ends[from:to]
	var first units.Time // of the ends, where there are delays to choose from
	if r := h.ranked; r != nil && len(ends) == len(h.ends) && at >= r.now {
		if r.advance(at); len(r.idle) > 0 {
			return at, int(r.idle[len(r.idle)-1]), true
		}
		first, _ = r.busy.First()
	} else if h.set.longest > 0 {
		first = slices.Min(ends)
	}
	delay, ok := h.set.Cover(first - at)
	if !ok {
		return 0, 0, false
	}
	wavelength, ok = wire.Ends(ends).LeastGap(at + delay)
	return at + delay, from + wavelength, ok
}

func (h *horizon) Free(at, _ units.Time, wavelength int) bool { return h.ends[wavelength] <= at }

func (h *horizon) AllFree(free []uint8, at, _ units.Time, from, to int) []uint8 {
	if r := h.ranked; r != nil && to-from == len(h.ends) && at == r.now {
		return append(free, r.idle...)
	}
	n := len(free)
	free = slices.Grow(free, to-from)[:n+to-from]
	for w, end := range h.ends[from:to] {
		// Each is written, and kept only if it is free: a branch would be taken at random.
		free[n] = uint8(from + w)
		n += int(uint64(end-at-1) >> 63)
	}
	return free[:n]
}

func (h *horizon) Book(_, start, length units.Time, wavelength int) {
	h.ends[wavelength] = start + length
	if h.ranked != nil {
		h.ranked.move(uint8(wavelength), h.ends)
	}
}

func (h *horizon) Ends() []units.Time { return h.ends }

func (h *horizon) Room(_, _ units.Time) int { return 0 }

func (h *horizon) CopyFrom(other wire.Scheduler) {
	o := other.(*horizon)
	copy(h.ends, o.ends)
	if h.ranked != nil {
		h.ranked.copyFrom(o.ranked)
	}
}
