package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A transmitter is one wavelength of a circuit switch's port, or one of the port's side links.
type transmitter struct {
	input, wavelength int
	peer              int // or dark
	window            span
	stuck             bool       // it last found nothing that fits its window
	alarm             units.Time // of its last retry

	sending wire.Packet // Size is 0 when it is idle
	ends    units.Time  // when that has been sent, or else the packets that are booked
	buffer  *edge       // whose buffer counts the packet, if any does
	train   train
	serves  *edge // as its darkness counts that

	side    *edge   // the queue of a side link
	perByte float64 // picoseconds, on a side link

	// With hosts, these tell of the flow whose turn it is: its priority, and since when it has waited.
	level int
	since units.Time
}

// follow points a transmitter at its present or next peer.
func (n *circuitSwitch) follow(t *transmitter, now units.Time) {
	if now >= t.window.to {
		n.control.aim(t, now)
	}
}

// edgeFor returns the edge of a tier that a transmitter points at, or nil if there is none.
func (n *circuitSwitch) edgeFor(t *transmitter, tier *tier) *edge {
	if t.peer == dark {
		return nil
	}
	return tier.edges[t.input*n.Outputs+t.peer]
}

// wanted reports whether some packet might take a transmitter's circuit.
func (n *circuitSwitch) wanted(t *transmitter) bool {
	for _, tier := range n.tiers {
		if e := n.edgeFor(t, tier); e != nil && e.holds() || tier.routing == TwoHop && tier.own[t.input] > 0 {
			return true
		}
	}
	return false
}

// transmit starts a packet on an idle transmitter, or else sets it to retry when that could help.
func (n *circuitSwitch) transmit(channel int, now units.Time) {
	t := &n.transmitters[channel]
	if now < t.ends {
		return
	}
	n.hostDue = wire.Never
	if t.side != nil {
		n.transmitAside(channel, now)
		return
	}
	n.follow(t, now)
	t.stuck = false
	open := t.peer != dark && now >= t.window.from && !n.failures.down(t.peer, t.wavelength, now)
	if open && n.books && n.yield(channel, now) {
		return
	}
	if !open || !n.load(t, now) {
		n.idle(channel, now)
		return
	}
	n.lastChange = now
	if n.trains && n.extend(t, now) {
		n.occupy(channel, n.trainEnd(t))
		return
	}
	end := now + n.Hold(t.sending.Size)
	n.send(t, now, end)
	if n.backlogs && t.buffer.waiting > 0 {
		end = n.sendBacklog(t, now, end)
	}
	n.occupy(channel, end)
	if n.Wavelengths > 1 && !n.hosts {
		n.unstick(t, now)
	}
}

// idle sets a transmitter that can send nothing now to retry, if that could help.
func (n *circuitSwitch) idle(channel int, now units.Time) {
	t := &n.transmitters[channel]
	n.serve(t, nil, now)
	if !n.wanted(t) {
		return
	}
	if now < t.window.from {
		n.wake(&t.alarm, t.window.from, signal{retry, int32(channel)})
		return
	}
	if n.hostDue != wire.Never { // The circuit is there, and a host's link is not.
		n.serve(t, n.edgeFor(t, n.bulk), now)
	}
	t.stuck = true
	next := min(t.window.to, n.hostDue)
	if n.offloads { // A relay may have room by the next slot.
		next = min(next, wire.RoundUp(now+1, n.cycle.Slot))
	}
	n.wake(&t.alarm, next, signal{retry, int32(channel)})
}

// unstick has the other wavelengths of a circuit look again, since the next packet may fit where the last did not.
func (n *circuitSwitch) unstick(sender *transmitter, now units.Time) {
	for w := range n.Wavelengths {
		channel := sender.input*n.Wavelengths + w
		if t := &n.transmitters[channel]; t.stuck && t.peer == sender.peer {
			n.transmit(channel, now)
		}
	}
}

// load gives a transmitter a packet that fits the room left in its window, and reports whether there was one.
func (n *circuitSwitch) load(t *transmitter, now units.Time) bool {
	for _, tier := range n.tiers {
		if n.loadFrom(tier, t, now) {
			return true
		}
	}
	return false
}

// loadFrom takes a packet that the port relays, else its own for that peer, else one that the peer will relay.
func (n *circuitSwitch) loadFrom(tier *tier, t *transmitter, now units.Time) bool {
	e := n.edgeFor(t, tier)
	var own, relayed *fifoQueue
	if e != nil && e.waiting > 0 {
		own = n.offers(&e.queue, now, t.window.to-now)
	}
	if e != nil && e.relayed.waiting > 0 && !n.behindBooked(e, now) {
		relayed = n.offers(&e.relayed, now, t.window.to-now)
	}
	switch {
	case relayed != nil && (own == nil || n.levelOf(relayed) <= n.levelOf(own)):
		t.sending, t.buffer = *n.pop(&e.relayed, relayed), e
		n.serve(t, e, now)
		n.touch(e)
	case own != nil:
		n.takeOwn(e, own, t, now)
	default:
		return tier.routing == TwoHop && n.offload(tier, t, now)
	}
	return true
}

func (n *circuitSwitch) levelOf(f *fifoQueue) int { return n.level(n.store.Front(&f.Queue)) }

func (n *circuitSwitch) occupy(channel int, until units.Time) {
	n.transmitters[channel].ends = until
	n.ends.Push(until, int32(channel))
	if n.transmitters[channel].side == nil {
		n.sending++
	}
}

// send reports a packet that starts for its destination. It gives any other to the fabric, and
// expects it at the relay.
func (n *circuitSwitch) send(t *transmitter, now, end units.Time) {
	if t.peer == int(t.sending.Output) && !n.detours(&t.sending) {
		n.out.Add(&t.sending, now).Wavelength = uint8(t.wavelength)
		return
	}
	n.sendVia(t, n.relayAt(t.peer, &t.sending), now, end)
}

// sendVia is send for a packet that goes to a relay, and will be booked at the edge onward unless that is nil.
func (n *circuitSwitch) sendVia(t *transmitter, onward *edge, now, end units.Time) {
	o, there := &n.outcome, end+n.cycle.delay
	o.Packet, o.Start = t.sending, now
	o.Wavelength = uint8(t.wavelength)
	if onward != nil && n.foreseen(onward.relay, there) {
		n.out.Carrier.Relay(o, t.peer, n.bookAhead(onward, there, o.Size), 1)
		return
	}
	if onward != nil {
		onward.relay.unbooked++
	}
	if n.out.Carrier.Carry(o, t.peer) {
		n.events.Push(o.At, signal{lands, int32(n.store.Add(o.Packet))})
	}
}

// detours reports whether a sprayed packet has yet to reach the port that it drew.
func (n *circuitSwitch) detours(p *wire.Packet) bool {
	return p.Marks&wire.Travelling != 0 && n.sprays && n.out.Carrier.Journey(p).Via != wire.Nowhere
}

// finish ends a transmitter's packet or train, and has it look for the next.
func (n *circuitSwitch) finish(channel int, now units.Time) {
	t := &n.transmitters[channel]
	if t.train.edge != nil {
		n.reportTrain(t)
	}
	if t.buffer != nil {
		n.leavePlace(t.buffer, t.sending.Size)
	}
	if t.side == nil {
		n.sending--
		n.lastChange = now
	}
	n.serve(t, nil, now)
	t.sending.Size, t.buffer = 0, nil
	n.ready.add(channel)
}
