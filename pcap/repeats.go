package pcap

import (
	"slices"
	"time"

	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/units"
)

const (
	repeatWindow = 10 * time.Millisecond
	maxRecent    = 1 << 17 // packets that are remembered, however many a window holds
)

// repeats finds the packets that a cooked capture saw again, on another interface or in the other
// direction. Packets with equal headers are paired in order, so each place sees each of them once.
type repeats struct {
	current, previous map[uint64]*alike // by packet; a generation lasts a window
	began             time.Duration     // the current generation
	count             int64
}

// alike is the recent packets that have the same headers.
type alike struct {
	times  []time.Duration // when each was first seen
	places []progress
}

// A progress is how many of those packets were seen at a place.
type progress struct {
	place capture.Place
	seen  int
}

// isRepeat must be given every timed cooked record, in the file's order.
func (r *repeats) isRepeat(record *capture.Record) bool {
	// Only short differences are used, so it does no harm that a wild stamp overflows.
	now := time.Duration(record.Time.Seconds)*time.Second + time.Duration(record.Time.Fraction/units.Nanosecond)
	a := r.recall(record.Sighting.Packet, now)
	a.forget(now)
	p := a.progressAt(record.Sighting.Place)
	p.seen++
	if p.seen > len(a.times) {
		a.times = append(a.times, now)
		return false
	}
	r.count++
	return true
}

func (r *repeats) recall(packet uint64, now time.Duration) *alike {
	if r.current == nil || (now-r.began).Abs() > repeatWindow || len(r.current) == maxRecent {
		r.previous, r.current = r.current, make(map[uint64]*alike, len(r.current))
		r.began = now
	}
	a := r.current[packet]
	if a != nil {
		return a
	}
	if a = r.previous[packet]; a == nil {
		a = new(alike)
	}
	r.current[packet] = a
	return a
}

// forget drops the packets that are too old to be seen again.
func (a *alike) forget(now time.Duration) {
	old := max(len(a.times)-maxRecent, 0)
	for old < len(a.times) && (now-a.times[old]).Abs() > repeatWindow {
		old++
	}
	a.times = a.times[old:]
	for i := range a.places {
		a.places[i].seen -= old
	}
	a.places = slices.DeleteFunc(a.places, func(p progress) bool { return p.seen <= 0 })
}

func (a *alike) progressAt(place capture.Place) *progress {
	for i := range a.places {
		if a.places[i].place == place {
			return &a.places[i]
		}
	}
	a.places = append(a.places, progress{place: place})
	return &a.places[len(a.places)-1]
}
