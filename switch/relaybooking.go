package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Under two-hop routing, a relayed packet of the highest priority goes before all that its relay has of its own.
// On one wavelength with no limit and no outage, its start is therefore known when it lands. If its circuit is
// closed then, the start is known when the packet sets out. The node books that start and reports the packet at
// once, with no event and no queue, and the relay's memory catches up whenever something looks at it.

// A relay is the booked packets of one edge.
type relay struct {
	bookings
	expected int // packets that are booked and have not landed
	unbooked int // packets on their way that must land first

	windows []span
	closed  span // from a recent landing until a window is open
	rest    span // from the end of the last booking to the end of its window
}

// A landing is booked packets that reach a relay back to back.
type landing struct {
	edge *edge
	at   units.Time // of the first
	stay
}

// leads reports whether one more packet lands right behind those of a landing, and starts right behind them.
func (l *landing) leads(e *edge, lands units.Time, s stay) bool {
	return l.edge == e && l.size == s.size && l.end() == s.start && lands-l.at == s.start-l.start && l.at >= e.relay.closed.from
}

// relayAt returns the edge at which a packet would be booked, or nil if it would join a queue.
func (n *circuitSwitch) relayAt(via int, p *wire.Packet) *edge {
	if !n.books || n.level(p) > 0 {
		return nil
	}
	e := n.edgeOf(n.bulk, via, int(p.Output))
	if e.relay == nil {
		e.relay = &relay{windows: n.cycle.windowsOf(via, e.output, 0)}
	}
	return e
}

// foreseen reports whether the start of a packet that lands at some time is known already.
func (n *circuitSwitch) foreseen(r *relay, lands units.Time) bool {
	if lands >= r.closed.to {
		window, _ := n.cycle.next(r.windows, 0, lands, 1)
		r.closed = span{lands, window.from}
	}
	return lands < r.closed.to && r.unbooked == 0
}

// room returns the window of a relay's next booking, from when that could start.
func (n *circuitSwitch) room(r *relay, from, length units.Time) span {
	window := span{max(from, r.rest.from), r.rest.to}
	if length > window.to-window.from {
		window, _ = n.cycle.next(r.windows, 0, window.from, length)
	}
	return window
}

// bookStart returns the stay of a packet that could start from some time.
func (n *circuitSwitch) bookStart(r *relay, from units.Time, size uint32) stay {
	length := n.Hold(size)
	window := n.room(r, from, length)
	r.rest = span{window.from + length, window.to}
	return stay{window.from, length, size, 1}
}

// bookAhead books a packet whose start is foreseen, and returns that.
func (n *circuitSwitch) bookAhead(e *edge, lands units.Time, size uint32) units.Time {
	port, booked := &n.ports[e.input], n.bookStart(e.relay, lands, size)
	e.relay.expected++
	if last := len(port.landing) - 1; last >= port.landed && port.landing[last].leads(e, lands, booked) {
		port.landing[last].packets++
		return booked.start
	}
	port.landing = append(port.landing, landing{})
	l := &port.landing[len(port.landing)-1] // A literal would be built on the stack and copied.
	l.edge, l.at, l.stay = e, lands, booked
	return booked.start
}

// bookLanded books a packet that has landed, behind what its port is sending.
func (n *circuitSwitch) bookLanded(e *edge, p *wire.Packet, now units.Time) {
	booked := n.bookStart(e.relay, max(now, n.transmitters[e.input].ends), p.Size)
	e.relay.unbooked--
	n.catchUp(&n.ports[e.input], now-1)
	n.countLanded(e, booked, now)
	n.out.Add(p, booked.start)
}

// yield leaves an open circuit to its booked packets until they end, and reports whether any are being sent.
func (n *circuitSwitch) yield(channel int, now units.Time) bool {
	t := &n.transmitters[channel]
	e := n.edgeFor(t, n.bulk)
	if e == nil || e.relay == nil || e.relay.rest.from <= now {
		return false
	}
	n.catchUp(&n.ports[e.input], now-1)
	n.stillBooked(e, now)
	end := e.relay.busyUntil()
	if end <= now {
		return false
	}
	t.ends = end
	n.serve(t, e, now)
	n.wake(&t.alarm, end, signal{retry, int32(channel)})
	return true
}

// behindBooked reports whether an edge's queue of relayed packets must wait for booked ones, whose priority is higher.
func (n *circuitSwitch) behindBooked(e *edge, now units.Time) bool {
	if e.relay == nil {
		return false
	}
	n.catchUp(&n.ports[e.input], now-1)
	return n.stillBooked(e, now).packets > 0
}

// bookedBytes returns how much has landed at an edge, is booked, and has not been sent to its end.
func (n *circuitSwitch) bookedBytes(e *edge, now units.Time) int64 {
	if e.relay == nil {
		return 0
	}
	n.catchUp(&n.ports[e.input], now-1)
	bytes := n.stillBooked(e, now).bytes
	if latest := &e.relay.latest; now < latest.end() {
		bytes += int64(latest.size)
	}
	return bytes
}

// stillBooked returns the booked packets that have landed at an edge and wait now.
func (n *circuitSwitch) stillBooked(e *edge, now units.Time) occupancy {
	return n.ports[e.input].booked.waitingIn(&e.relay.bookings, now)
}

// catchUp observes the landings at a port up to some time. Nothing else has changed the port since the first of them.
func (n *circuitSwitch) catchUp(port *portMemory, until units.Time) {
	for port.landsBy(until) {
		e, last := n.takeLanding(port, until)
		port.observeEdge(e, last, e.observed.packets)
		n.observePort(port, last)
	}
}

func (m *portMemory) landsBy(t units.Time) bool {
	return m.landed < len(m.landing) && m.landing[m.landed].at <= t
}

// takeLanding counts the next packets that land at a port by some time, and returns when the last of them does.
func (n *circuitSwitch) takeLanding(port *portMemory, until units.Time) (e *edge, last units.Time) {
	l := &port.landing[port.landed]
	e, part := l.edge, l.stay
	if l.packets > 1 {
		part.packets = uint32(min((until-l.at)/l.each+1, units.Time(l.packets)))
	}
	if part.packets > 1 && port.waiting+port.booked.bytes+part.bytes() > n.portBytes {
		// While packets of their size leave, they fill the port most at their last landing.
		steady := port.booked.steadyUntil(l.at, l.size) - 1
		part.packets = uint32(min((steady-l.at)/l.each+1, units.Time(part.packets)))
	}
	last = l.at + units.Time(part.packets-1)*l.each
	e.relay.expected -= int(part.packets)
	n.countLanded(e, part, l.at)
	l.at, l.start, l.packets = last+l.each, part.end(), l.packets-part.packets
	if l.packets == 0 {
		port.landed++
	}
	if port.landed > len(port.landing)/2 {
		port.landing, port.landed = append(port.landing[:0], port.landing[port.landed:]...), 0
	}
	return e, last
}

// countLanded moves packets from the places that were reserved for them to an edge's bookings.
func (n *circuitSwitch) countLanded(e *edge, s stay, now units.Time) {
	e.observeEmptying(now)
	e.held.add(-int(s.packets), s.size)
	e.lastStart = max(e.lastStart, s.end()-s.each)
	n.ports[e.input].booked.book(&e.relay.bookings, s)
}
