package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Under two-hop routing, as in RotorLB, a port that has time to spare looks at its peer's queues, and
// sends it packets for which they have room.

// offload gives a transmitter one of its port's packets that can go by way of its peer, and reports
// whether there was one. The highest priority goes first.
func (n *circuitSwitch) offload(tier *tier, t *transmitter, now units.Time) bool {
	for level := 0; level < n.levels && tier.own[t.input] > 0; level++ {
		if n.offloadLevel(tier, t, level, now) {
			return true
		}
	}
	return false
}

// offloadLevel is offload for one priority, whose destinations take turns.
func (n *circuitSwitch) offloadLevel(tier *tier, t *transmitter, level int, now units.Time) bool {
	pending, cursor := tier.pending[t.input], &tier.cursors[t.input*n.levels+level]
	first := pending.next(after(*cursor, n.Outputs), tier.none)
	for output := first; ; {
		own := tier.edges[t.input*n.Outputs+output]
		f := n.offers(&own.queue, now, t.window.to-now)
		if f != nil && n.levelOf(f) == level && n.reserve(tier, t.peer, n.store.Front(&f.Queue), now) {
			*cursor = output
			n.takeOwn(own, f, t, now)
			return true
		}
		output = pending.next(after(output, n.Outputs), tier.none)
		if output == first {
			return false
		}
	}
}

// reserve reports whether via has a circuit that works and room for an entry's next packet, and if so takes the room.
func (n *circuitSwitch) reserve(tier *tier, via int, entry *wire.Packet, now units.Time) bool {
	if n.failures.any() && !n.calendar.works(via, int(entry.Output), now) {
		return false
	}
	p, onward := *entry, n.edgeOf(tier, via, int(entry.Output))
	p.Size = n.nextSize(entry)
	length := n.Hold(p.Size)
	if !n.hasRoom(onward, n.bookedBytes(onward, now), length) || n.refusal(n.limited(onward), &p) != wire.Delivered {
		return false
	}
	n.enterPlace(onward, p.Size)
	return true
}

// hasRoom reports whether an edge accepts a packet to relay, beside some bytes that are booked.
func (n *circuitSwitch) hasRoom(e *edge, booked int64, length units.Time) bool {
	return n.relayLoad(e, booked)+length <= n.relayRoom(e, length)
}

// relayLoad returns the time that an edge needs to send what it holds or expects, and some bytes that are booked.
func (n *circuitSwitch) relayLoad(e *edge, booked int64) units.Time {
	return units.Time(float64(booked+e.held.bytes+int64(e.resident)) * n.PerByte)
}

// relayRoom returns the load up to which an edge accepts packets of some length: its next window, and those
// that may pass while a packet is in the fibre. So a relayed packet is never dropped and never crowds out a busy pair.
func (n *circuitSwitch) relayRoom(e *edge, length units.Time) units.Time {
	if e.window == 0 {
		e.window = n.cycle.longest(e.input, e.output)
		e.windows = 1 + n.cycle.passing(e.input, e.output, n.cycle.delay)
	}
	if length > e.window {
		return 0
	}
	return min(e.window, max(n.cycle.length, length)) * units.Time(e.windows)
}
