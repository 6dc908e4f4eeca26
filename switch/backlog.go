package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Packets in no flow, and of one priority, leave an edge in the order in which they came. So a transmitter books
// all that wait there as one event. Like a train, that stops before the window's end and the controller's next look
// at the queues.

// sendBacklog sends the packets behind a transmitter's, which ends at start. It returns when the last of them ends.
func (n *circuitSwitch) sendBacklog(t *transmitter, now, start units.Time) units.Time {
	e, port := t.buffer, &n.ports[t.input]
	until, closes := n.alarm, t.window.to
	if n.offloads {
		if !n.undisturbed(t, e, now) {
			return start
		}
		_, _, rowEnd := n.cycle.rowAt(0, now)
		until, closes = n.steady, min(closes, rowEnd)
		n.catchUp(port, now-1)
	}
	if port.leaves != e {
		port.booked.waiting(now) // This takes the last backlog off its edge.
		port.leaves = e
	}
	e.observeEmptying(now)
	onward, booked := n.onwardOf(t, now)
	for e.waiting > 0 && start < until {
		size := n.store.Front(&e.top.Queue).Size
		length := n.Hold(size)
		if length > closes-start || onward != nil && !n.hasRoom(onward, booked, length) {
			break
		}
		n.leavePlace(e, t.sending.Size)
		t.sending = *n.pop(&e.queue, &e.top)
		e.unsent.add(-1, size, length)
		if onward != nil {
			n.enterPlace(onward, size)
			n.sendVia(t, onward, start, start+length)
		} else {
			n.out.Add(&t.sending, start)
		}
		port.booked.book(&port.leaving, stay{start, length, size, 1})
		e.lastStart = max(e.lastStart, start)
		start += length
	}
	if e.waiting == 0 {
		n.unclaim(e)
	}
	return start
}

// onwardOf returns the edge at the relay to which a transmitter sends its packet, if it does, and the bytes that are booked there.
func (n *circuitSwitch) onwardOf(t *transmitter, now units.Time) (onward *edge, booked int64) {
	if t.peer == int(t.sending.Output) {
		return nil, 0
	}
	onward = n.relayAt(t.peer, &t.sending)
	return onward, n.bookedBytes(onward, now)
}

// lookAhead finds the first arrival that is for another output than the last at its port.
func (n *circuitSwitch) lookAhead(arrivals []wire.Packet, end units.Time) {
	n.steady = end
	for i := range arrivals {
		if p := &arrivals[i]; int(p.Output) != n.ports[p.Input].boundFor {
			n.steady = p.At
			return
		}
	}
}

// undisturbed reports whether, under two-hop routing, a transmitter will keep to one edge while the arrivals
// are steady. Its port must have no other, its relay none for that output, and its sender no use for either.
func (n *circuitSwitch) undisturbed(t *transmitter, e *edge, now units.Time) bool {
	if n.steady <= now || e.tier.own[t.input] > 1 || n.ports[t.input].boundFor != e.output {
		return false
	}
	if circuit := n.edgeFor(t, e.tier); circuit != nil && circuit.relay != nil && circuit.relay.unbooked > 0 {
		return false
	}
	sender := n.cycle.sender(t.input, now)
	return !n.supplies(t.peer, e.output) && !n.supplies(sender, e.output) && !n.supplies(sender, t.peer)
}

// supplies reports whether a port has packets of its own for an output, or is getting some.
func (n *circuitSwitch) supplies(port, output int) bool {
	return port != dark && (n.ports[port].boundFor == output || n.bulk.pending[port].has(output))
}
