package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// relays is what two-hop routing, as in RotorLB, adds to a circuitSwitch. A port that has time to spare
// looks at its peer's queues, and sends it packets for which they have room.
type relays struct {
	cycle   *cycle
	cursors []int  // for each port, the destination that it last offloaded for
	none    bitset // of ports
}

func newRelays(c *cycle) *relays {
	return &relays{cycle: c, cursors: make([]int, c.ports), none: newBitsets(1, c.ports)[0]}
}

// offload gives a transmitter one of its port's packets that can go by way of its peer, and reports
// whether there was one. The destinations take turns.
func (n *circuitSwitch) offload(t *transmitter, now units.Time) bool {
	if n.own[t.input] == 0 {
		return false
	}
	pending, cursor := n.pending[t.input], &n.relays.cursors[t.input]
	first := pending.next(after(*cursor, n.Outputs), n.relays.none)
	for output := first; ; {
		own := n.edges[t.input*n.Outputs+output]
		if f := n.offers(&own.queue, now, t.window.to-now); f != nil && n.reserve(t.peer, n.store.Front(&f.Queue)) {
			*cursor = output
			n.takeOwn(own, f, t, now)
			return true
		}
		output = pending.next(after(output, n.Outputs), n.relays.none)
		if output == first {
			return false
		}
	}
}

// reserve reports whether via has room for an entry's next packet, and if so takes it. A port accepts
// only what its next window to the destination can carry, beside what it holds or expects already, so
// a relayed packet is never dropped and never crowds out a busy pair.
func (n *circuitSwitch) reserve(via int, entry *wire.Packet) bool {
	p, onward := *entry, n.edge(via, int(entry.Output))
	p.Size = n.nextSize(entry)
	length, cycle := n.Hold(p.Size), n.relays.cycle
	window := min(cycle.longest(via, onward.output), max(cycle.length, length))
	if units.Time(float64(onward.held.bytes+int64(onward.resident))*n.PerByte)+length > window ||
		n.refusal(onward.held, &p) != wire.Delivered {
		return false
	}
	onward.held.enter(p.Size)
	return true
}

// land queues a packet whose last bit has reached a relay.
func (n *circuitSwitch) land(p wire.Packet) {
	onward := n.edge(int(p.Input), int(p.Output))
	n.push(&onward.relayed, &p)
	n.alert(onward)
}
