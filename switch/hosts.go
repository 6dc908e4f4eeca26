package opswitch

import (
	"cmp"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A circuit switch pulls the packet of a host only when the host's link is free. The sender knows when that is.

// firstReady brings to the front the first entry whose host can send now, and returns its priority,
// or nil if there is none. The entries that it passes keep their places, and lower hostDue.
func (n *circuitSwitch) firstReady(q *queue, now units.Time) *fifoQueue {
	isReady := func(p *wire.Packet) bool {
		if !p.Resident() {
			return true
		}
		ready := n.out.Senders[p.Input].Ready(n.portions.At(p.Tag).Share)
		if ready > now {
			n.hostDue = min(n.hostDue, ready)
		}
		return ready <= now
	}
	for level := range n.levels {
		if f := q.at(level); n.store.Promote(&f.Queue, isReady) {
			return f
		}
	}
	return nil
}

// byLongestWait orders the transmitters of an instant, so that a host's flows take turns on its link even
// if they wait for different circuits.
func (n *circuitSwitch) byLongestWait(channels []int, now units.Time) {
	for _, channel := range channels {
		t := &n.transmitters[channel]
		t.level, t.since = math.MaxInt, wire.Never
		if t.side != nil {
			n.noteTurn(t, t.side, now)
			continue
		}
		n.follow(t, now)
		for _, tier := range slices.Backward(n.tiers) {
			n.noteTurn(t, n.edgeFor(t, tier), now)
		}
	}
	slices.SortStableFunc(channels, func(a, b int) int {
		x, y := &n.transmitters[a], &n.transmitters[b]
		return cmp.Or(cmp.Compare(x.level, y.level), cmp.Compare(x.since, y.since))
	})
}

// noteTurn tells a transmitter of the flow whose turn it is at an edge, if one can send. Short flows rank first.
func (n *circuitSwitch) noteTurn(t *transmitter, e *edge, now units.Time) {
	if e == nil || e.waiting == 0 {
		return
	}
	if f := n.firstReady(&e.queue, now); f != nil {
		head := n.store.Front(&f.Queue)
		t.level, t.since = n.level(head), head.At
		if n.tierOf(head) == n.bulk {
			t.level += wire.MaxClasses
		}
	}
}
