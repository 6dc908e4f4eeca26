package fdl

import (
	"slices"
	"sort"

	"opsemu.example/opsemu/units"
)

// distantGaps are those that a packet with a long offset left far ahead. There are as many as packets
// fit in the offset, and a packet can use only the few around its arrival, so they are kept in order of time.
type distantGaps struct {
	lists [][]gap    // by wavelength; nil until there is a gap
	end   units.Time // no gap ends later
}

// firstAfter returns the place of the first gap in a list that ends at t or later.
func firstAfter(list []gap, t units.Time) int {
	const near = 4 // most packets look at the front
	for i := range min(near, len(list)) {
		if list[i].to() >= t {
			return i
		}
	}
	return sort.Search(len(list), func(i int) bool { return list[i].to() >= t })
}

// within appends the gaps on the wavelengths [from, to) in which a packet could start between two times.
func (d *distantGaps) within(found []gap, first, last, length units.Time, from, to int) []gap {
	for _, list := range d.lists[from:to] {
		for i := firstAfter(list, first+length); i < len(list) && list[i].from <= last; i++ {
			if list[i].width >= length {
				found = append(found, list[i])
			}
		}
	}
	return found
}

// find returns the place of the gap in which a packet could start on a wavelength, or -1.
func (d *distantGaps) find(at, length units.Time, wavelength int) int {
	if at+length > d.end {
		return -1
	}
	list := d.lists[wavelength]
	if i := firstAfter(list, at+length); i < len(list) && list[i].from <= at {
		return i
	}
	return -1
}

// add notes a gap, and forgets those of its wavelength that are past.
func (d *distantGaps) add(now units.Time, g gap, wavelengths int) {
	if d.lists == nil {
		d.lists = make([][]gap, wavelengths)
	}
	list := d.lists[g.wavelength]
	list = list[firstAfter(list, now):]
	place := len(list)
	if place > 0 && list[place-1].from > g.from {
		place = firstAfter(list, g.to())
	}
	d.lists[g.wavelength], d.end = slices.Insert(list, place, g), max(d.end, g.to())
}

// take removes a gap, by moving up those in front of it.
func (d *distantGaps) take(wavelength, place int) gap {
	list := d.lists[wavelength]
	taken := list[place]
	copy(list[1:], list[:place])
	d.lists[wavelength] = list[1:]
	return taken
}

func (d *distantGaps) clone() distantGaps {
	lists := slices.Clone(d.lists)
	for i := range lists {
		lists[i] = slices.Clone(lists[i])
	}
	return distantGaps{lists, d.end}
}
