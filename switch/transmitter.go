package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A transmitter is one wavelength of a circuit switch's port, or one of the port's side links.
type transmitter struct {
	input, wavelength int
	peer              int // -1 when dark
	window            span
	alarm             units.Time // of its last retry

	sending wire.Packet // Size is 0 when it is idle
	ends    units.Time  // when that has been sent
	buffer  *occupancy  // that counts the packet, if any does
	train   train

	side    *edge   // the queue of a side link
	perByte float64 // picoseconds, on a side link

	// With hosts, these tell of the flow whose turn it is: its priority, and since when it has waited.
	level int
	since units.Time
}

// directEdge returns the edge for a transmitter's present or next peer, or nil if there is none.
func (n *circuitSwitch) directEdge(t *transmitter, now units.Time) *edge {
	if now >= t.window.to {
		n.control.aim(t, now)
	}
	if t.peer < 0 {
		return nil
	}
	return n.edges[t.input*n.Outputs+t.peer]
}

// transmit starts a packet on an idle transmitter, or else sets it to retry when that could help.
func (n *circuitSwitch) transmit(channel int, now units.Time) {
	t := &n.transmitters[channel]
	if t.sending.Size > 0 {
		return
	}
	n.hostDue = wire.Never
	if t.side != nil {
		n.transmitAside(channel, now)
		return
	}
	direct := n.directEdge(t, now)
	wanted := direct != nil && direct.waiting+direct.relayed.waiting > 0 || n.relays != nil && n.own[t.input] > 0
	switch {
	case !wanted:
	case now < t.window.from:
		n.wake(&t.alarm, t.window.from, signal{retry, int32(channel)})
	case t.peer < 0 || n.outages.down(t.peer, now) || !n.load(t, direct, now):
		next := min(t.window.to, n.hostDue)
		if n.relays != nil { // A relay may have room by the next slot.
			next = min(next, wire.RoundUp(now+1, n.relays.cycle.Slot))
		}
		n.wake(&t.alarm, next, signal{retry, int32(channel)})
	case n.trains && n.extend(t, direct, now):
		n.occupy(channel, n.trainEnd(t))
		n.lastChange = now
	default:
		n.occupy(channel, now+n.Hold(t.sending.Size))
		n.lastChange = now
		n.send(t, now)
	}
}

// load gives a transmitter a packet that fits the room left in its window: one that it relays, else
// its own for that peer, else one that the peer will relay. It reports whether there was one.
func (n *circuitSwitch) load(t *transmitter, e *edge, now units.Time) bool {
	var own, relayed *fifoQueue
	if room := t.window.to - now; e != nil {
		own, relayed = n.offers(&e.queue, now, room), n.offers(&e.relayed, now, room)
	}
	switch {
	case relayed != nil && (own == nil || n.levelOf(relayed) <= n.levelOf(own)):
		t.sending, t.buffer = *n.pop(&e.relayed, relayed), &e.held
		n.touch(e)
	case own != nil:
		n.takeOwn(e, own, t, now)
	default:
		return n.relays != nil && n.offload(t, now)
	}
	return true
}

func (n *circuitSwitch) levelOf(f *fifoQueue) int { return n.level(n.store.Front(&f.Queue)) }

func (n *circuitSwitch) occupy(channel int, until units.Time) {
	n.transmitters[channel].ends = until
	n.events.Push(until, signal{sent, int32(channel)})
	if n.transmitters[channel].side == nil {
		n.sending++
	}
}

// send reports a packet that starts for its destination. It gives any other to the fabric, and
// expects it at the relay.
func (n *circuitSwitch) send(t *transmitter, now units.Time) {
	if t.peer == int(t.sending.Output) {
		n.out.Add(&t.sending, now).Wavelength = uint8(t.wavelength)
		return
	}
	o := &n.outcome
	o.Packet, o.Start = t.sending, now
	o.Wavelength = uint8(t.wavelength)
	if n.out.Carrier.Carry(o, t.peer) {
		n.events.Push(o.At, signal{lands, int32(n.store.Add(o.Packet))})
	}
}

// finish ends a transmitter's packet or train, and has it look for the next.
func (n *circuitSwitch) finish(channel int, now units.Time) {
	t := &n.transmitters[channel]
	if t.train.edge != nil {
		n.reportTrain(t)
	}
	if t.buffer != nil {
		t.buffer.leave(t.sending.Size)
	}
	if t.side == nil {
		n.sending--
		n.lastChange = now
	}
	t.sending.Size, t.buffer = 0, nil
	n.ready.add(channel)
}
