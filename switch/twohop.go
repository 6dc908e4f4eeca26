package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Under two-hop routing, as in RotorLB, a port that has time to spare looks at its peer's queues, and
// sends it packets for which they have room.

// offload gives a transmitter one of its port's packets that can go by way of its peer, and reports
// whether there was one. The destinations take turns.
func (n *circuitSwitch) offload(tier *tier, t *transmitter, now units.Time) bool {
	if tier.own[t.input] == 0 {
		return false
	}
	pending, cursor := tier.pending[t.input], &tier.cursors[t.input]
	first := pending.next(after(*cursor, n.Outputs), tier.none)
	for output := first; ; {
		own := tier.edges[t.input*n.Outputs+output]
		if f := n.offers(&own.queue, now, t.window.to-now); f != nil && n.reserve(tier, t.peer, n.store.Front(&f.Queue)) {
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

// reserve reports whether via has room for an entry's next packet, and if so takes it. A port accepts
// only what its next window to the destination can carry, beside what it holds or expects already, so
// a relayed packet is never dropped and never crowds out a busy pair.
func (n *circuitSwitch) reserve(tier *tier, via int, entry *wire.Packet) bool {
	p, onward := *entry, n.edgeOf(tier, via, int(entry.Output))
	p.Size = n.nextSize(entry)
	length, cycle := n.Hold(p.Size), n.cycle
	window := min(cycle.longest(via, onward.output), max(cycle.length, length))
	if units.Time(float64(onward.held.bytes+int64(onward.resident))*n.PerByte)+length > window ||
		n.refusal(n.limited(onward), &p) != wire.Delivered {
		return false
	}
	n.enterPlace(onward, p.Size)
	return true
}
