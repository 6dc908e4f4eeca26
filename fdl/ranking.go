package fdl

import (
	"bytes"
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/tournament"
	"opsemu.example/opsemu/units"
)

// A ranking parts the wavelengths of a horizon into the busy and the idle, so that neither the first to
// end nor the last that has ended takes a search.
type ranking struct {
	now  units.Time
	busy tournament.Tree // their ends
	idle []uint8         // in order of their ends. Of equal ends, the lowest wavelength comes last
}

func newRanking(wavelengths int) *ranking {
	r := &ranking{}
	for w := wavelengths - 1; w >= 0; w-- {
		r.busy.Append(tournament.Absent)
		r.idle = append(r.idle, uint8(w))
	}
	return r
}

// advance makes idle the wavelengths that have ended by now.
func (r *ranking) advance(now units.Time) {
	for end, w := r.busy.First(); end <= now; end, w = r.busy.First() {
		r.idle = append(r.idle, uint8(w))
		r.busy.Set(w, tournament.Absent)
	}
	r.now = now
}

// move puts a wavelength where its new end belongs.
func (r *ranking) move(wavelength uint8, ends []units.Time) {
	if last := len(r.idle) - 1; last >= 0 && r.idle[last] == wavelength {
		r.idle = r.idle[:last]
	} else if i := bytes.IndexByte(r.idle, wavelength); i >= 0 {
		r.idle = slices.Delete(r.idle, i, i+1)
	}
	if ends[wavelength] > r.now {
		r.busy.Set(int(wavelength), ends[wavelength])
		return
	}
	// A packet with a short offset can end before an earlier one with a long offset starts.
	r.busy.Set(int(wavelength), tournament.Absent)
	i, _ := slices.BinarySearchFunc(r.idle, wavelength, func(a, b uint8) int {
		return cmp.Or(cmp.Compare(ends[a], ends[b]), cmp.Compare(b, a))
	})
	r.idle = slices.Insert(r.idle, i, wavelength)
}

func (r *ranking) copyFrom(other *ranking) {
	r.now, r.idle = other.now, append(r.idle[:0], other.idle...)
	r.busy.CopyFrom(&other.busy)
}
