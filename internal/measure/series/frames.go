package series

import (
	"cmp"
	"slices"
	"sync"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/traffic"
)

// Frames gives the trips of a capture's packets the numbers of their frames. A packet has no room for
// that number, so trips are paired with what the file played: both come in order of birth.
type Frames struct {
	Classes []uint8 // of the capture
	// Pass gets each trip in the order in which it came. Its frame is 0 if it is from other traffic.
	Pass func(t *wire.Trip, frame uint32) error

	lock sync.Mutex
	read []traffic.Packet // from the file's goroutine, and not yet taken

	played []traffic.Packet // taken, and not yet paired
	trips  []wire.Trip      // that were born at one time
	order  []int
	frames []uint32
}

// Played takes the packets that the capture plays, on any goroutine.
func (f *Frames) Played(packets []traffic.Packet) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.read = append(f.read, packets...)
}

// Add takes the next trip in order of birth.
func (f *Frames) Add(t *wire.Trip) error {
	var err error
	if len(f.trips) > 0 && f.trips[0].Born != t.Born {
		err = f.Flush()
	}
	f.trips = append(f.trips, *t)
	return err
}

// Flush passes on the trips that are held. Call it after the last.
func (f *Frames) Flush() error {
	if len(f.trips) == 0 {
		return nil
	}
	f.pair(f.bornWithTrips())
	for i := range f.trips {
		if err := f.Pass(&f.trips[i], f.frames[i]); err != nil {
			return err
		}
	}
	f.trips = f.trips[:0]
	return nil
}

// bornWithTrips removes and returns the packets that were played at the trips' birth.
func (f *Frames) bornWithTrips() []traffic.Packet {
	born := f.trips[0].Born
	if len(f.played) == 0 || f.played[len(f.played)-1].Time <= born {
		f.lock.Lock()
		f.played = append(f.played, f.read...)
		f.read = f.read[:0]
		f.lock.Unlock()
	}
	for len(f.played) > 0 && f.played[0].Time < born { // they were not measured
		f.played = f.played[1:]
	}
	n := 0
	for n < len(f.played) && f.played[n].Time == born {
		n++
	}
	packets := f.played[:n]
	f.played = f.played[n:]
	return packets
}

// pair finds each trip's frame. Packets that are alike in all else reach the node in the file's order.
func (f *Frames) pair(packets []traffic.Packet) {
	f.order, f.frames = f.order[:0], f.frames[:0]
	for i := range f.trips {
		f.frames = append(f.frames, 0)
		if slices.Contains(f.Classes, f.trips[i].Class) {
			f.order = append(f.order, i)
		}
	}
	slices.SortStableFunc(packets, func(a, b traffic.Packet) int {
		return cmp.Or(a.Input-b.Input, a.Output-b.Output, cmp.Compare(a.Size, b.Size), cmp.Compare(a.Flow, b.Flow),
			cmp.Compare(a.Class, b.Class))
	})
	slices.SortStableFunc(f.order, func(i, j int) int {
		a, b := &f.trips[i], &f.trips[j]
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Output, b.Output), cmp.Compare(a.Size, b.Size),
			cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Class, b.Class), cmp.Compare(a.At, b.At))
	})
	for place, trip := range f.order[:min(len(f.order), len(packets))] {
		f.frames[trip] = packets[place].Frame
	}
}
