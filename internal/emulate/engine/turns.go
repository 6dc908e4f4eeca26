package engine

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// turns is a link for which flows wait: a wavelength of an input, or the link of a host. The highest
// priority goes first. Flows of equal priority take turns, a packet each, whatever their classes.
type turns struct {
	store    *slab.Slab[turn]
	upcoming []wire.Share // in order of start
	classes  []classTurns
	last     *classTurns                // whose first share sent the last packet, and has more
	behind   map[slab.Handle]slab.Queue // the later shares of each Windowed flow that has a turn
	tickets  int64
	free     units.Time
	needed   int // shares that are not Late
}

// A turn is a share with its place among those of all classes.
type turn struct {
	wire.Share
	ticket int64
}

type classTurns struct {
	slab.Queue
	level  int
	paused units.Time // until when the class must not send
}

func newTurns(store *slab.Slab[turn], classes wire.Classes) turns {
	t := turns{store: store, classes: make([]classTurns, len(classes))}
	for i, class := range classes {
		t.classes[i].level = class.Level
	}
	return t
}

// add takes a share that starts no earlier than the last window's end. At one time, packets that are
// sent again come first.
func (t *turns) add(share wire.Share) {
	follows := func(other *wire.Share) bool {
		return other.At > share.At || other.At == share.At && share.Resent && !other.Resent
	}
	i := len(t.upcoming)
	for i > 0 && follows(&t.upcoming[i-1]) {
		i--
	}
	t.upcoming = slices.Insert(t.upcoming, i, share)
	if !share.Late {
		t.needed++
	}
}

// next returns a time before which no packet is cut, or Never.
func (t *turns) next() units.Time {
	next := wire.Never
	if t.needed == 0 { // Late flows matter only while they share the link with an earlier one.
		return next
	}
	if len(t.upcoming) > 0 {
		next = t.upcoming[0].At
	}
	for i := range t.classes {
		if class := &t.classes[i]; class.Len() > 0 {
			next = min(next, class.paused)
		}
	}
	return max(next, t.free)
}

// pause keeps a class from sending before a given time.
func (t *turns) pause(class int, until units.Time) {
	t.classes[class].paused = max(t.classes[class].paused, until)
}

// cut takes a packet off the share whose turn it is now, and returns that share, which holds until
// the next call. It returns nil if all classes that have one are paused.
func (t *turns) cut(now units.Time, into *wire.Packet) *wire.Share {
	for len(t.upcoming) > 0 && t.upcoming[0].At <= now {
		t.join(&t.upcoming[0])
		if len(t.upcoming) == 1 { // The next share can use its room.
			t.upcoming = t.upcoming[:0]
		} else {
			t.upcoming = t.upcoming[1:]
		}
	}
	if t.last != nil { // The last flow to send goes behind those that have started meanwhile.
		t.tickets++
		t.store.Front(&t.last.Queue).ticket = t.tickets
		t.store.Rotate(&t.last.Queue)
	}
	t.last = t.first(now)
	if t.last == nil {
		return nil
	}
	share := &t.store.Front(&t.last.Queue).Share
	share.Cut(into)
	into.At = now
	if share.Left > 0 {
		return share
	}
	if !share.Late {
		t.needed--
	}
	if !share.Windowed || !t.refill(share) {
		t.store.Shift(&t.last.Queue)
		t.last = nil
	}
	return share
}

// join gives a share a turn, or puts it behind an earlier one of its flow.
func (t *turns) join(share *wire.Share) {
	if share.Windowed {
		if t.behind == nil {
			t.behind = map[slab.Handle]slab.Queue{}
		}
		behind, hasTurn := t.behind[share.Tag]
		if hasTurn {
			t.store.Push(&behind, turn{Share: *share})
		}
		t.behind[share.Tag] = behind
		if hasTurn {
			return
		}
	}
	t.tickets++
	t.store.Push(&t.classes[share.Class].Queue, turn{*share, t.tickets})
}

// refill replaces a share that has run out by the next of its flow, and reports whether there was one.
func (t *turns) refill(share *wire.Share) bool {
	behind := t.behind[share.Tag]
	if behind.Len() == 0 {
		delete(t.behind, share.Tag)
		return false
	}
	*share = t.store.Pop(&behind).Share
	t.behind[share.Tag] = behind
	return true
}

func (t *turns) first(now units.Time) (first *classTurns) {
	for i := range t.classes {
		switch class := &t.classes[i]; {
		case class.Len() == 0 || class.paused > now:
		case first == nil || class.level < first.level:
			first = class
		case class.level == first.level && t.store.Front(&class.Queue).ticket < t.store.Front(&first.Queue).ticket:
			first = class
		}
	}
	return first
}
