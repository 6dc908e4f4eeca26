package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file is the memory of a circuit switch's ports: their limits, and the most that each has held.

// A portMemory is what one port of a circuitSwitch holds, over all its queues.
type portMemory struct {
	held    occupancy  // as a shared buffer counts it, with the packets that are being sent
	waiting units.Size // in its queues, as last observed

	booked  bookedMemory // what waits with its start known
	landing []landing    // booked packets on their way to it, in order
	landed  int          // how many of those entries have been observed
	leaving bookings     // of the last backlog that it began to send
	leaves  *edge        // which had that backlog

	boundFor int // the output of its last arrival
}

// limited returns what counts against the limit that an edge's packets meet.
func (n *circuitSwitch) limited(e *edge) occupancy {
	if n.shared {
		return n.ports[e.input].held
	}
	return e.held
}

// takePlace counts a packet into an edge's buffer, or drops it.
func (n *circuitSwitch) takePlace(e *edge, p *wire.Packet) bool {
	if fate := n.refusal(n.limited(e), p); fate != wire.Delivered {
		n.out.Drop(p, fate)
		return false
	}
	n.enterPlace(e, p.Size)
	return true
}

func (n *circuitSwitch) enterPlace(e *edge, size uint32) {
	e.held.enter(size)
	if n.shared {
		n.ports[e.input].held.enter(size)
	}
}

func (n *circuitSwitch) leavePlace(e *edge, size uint32) {
	e.held.leave(size)
	if n.shared {
		n.ports[e.input].held.leave(size)
	}
}

// observe notes what waits at an edge that an instant has touched. It reports whether the edge's port may
// have reached a peak, which is known once all its edges have been observed.
func (n *circuitSwitch) observe(e *edge, now units.Time) (peaks bool) {
	port := &n.ports[e.input]
	if port.landsBy(now) {
		n.catchUp(port, now-1)
		if port.landsBy(now) && port.landing[port.landed].edge == e {
			n.takeLanding(port, now)
		}
	}
	e.observeEmptying(now)
	waiting := occupancy{e.unsent.packets, int64(e.unsent.bytes - e.resident)}
	if e.relayed.waiting > 0 {
		waiting.packets += e.relayed.waiting
		waiting.bytes += e.relayed.bytes()
	}
	port.waiting += units.Size(waiting.bytes - e.observed.bytes)
	port.observeEdge(e, now, waiting.packets+e.ahead)
	e.observed, e.ahead = waiting, 0
	return port.waiting+port.booked.bytes > n.portBytes
}

// observeEmptying notes that the last booked packet left an edge empty, if it has by now.
func (e *edge) observeEmptying(now units.Time) {
	if e.observed.packets == 0 && e.lastStart < now {
		e.backlog.Observe(e.lastStart, 0)
	}
}

// observeEdge notes the packets that wait at one of a port's edges: some in its queues, and those that are booked.
// It takes off those that have started only if the edge might otherwise be at a peak.
func (m *portMemory) observeEdge(e *edge, now units.Time, queued int) {
	if queued+m.bookedAt(e) > e.backlog.Max {
		m.booked.waiting(now)
		e.backlog.Observe(now, queued+m.bookedAt(e))
	} else if queued == 0 && e.lastStart <= now {
		e.backlog.Observe(now, 0)
	}
}

func (m *portMemory) bookedAt(e *edge) (packets int) {
	if e == m.leaves {
		packets = m.leaving.counted.packets
	}
	if e.relay != nil {
		packets += e.relay.counted.packets
	}
	return packets
}

// observePort notes a new peak of what waits at one port.
func (n *circuitSwitch) observePort(port *portMemory, now units.Time) {
	if port.waiting+port.booked.bytes > n.portBytes {
		n.portBytes = max(n.portBytes, port.waiting+port.booked.waiting(now))
	}
}

func (n *circuitSwitch) Backlog() (worst wire.Backlog, _ bool) {
	for i := range n.ports {
		n.catchUp(&n.ports[i], forever)
	}
	for _, e := range n.used {
		e.observeEmptying(forever)
		worst = worst.Worse(e.backlog)
	}
	worst.PortBytes = n.portBytes
	return worst, true
}
