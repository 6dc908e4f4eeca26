package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Under two-hop routing, a relayed packet of the highest priority goes before all that its relay has of its own.
// On one wavelength with no limit and no outage, its start is therefore known when it lands. If its circuit is
// closed then, the start is known when the packet sets out. The node books that start and reports the packet at
// once, with no event and no queue.

// A relay is the booked packets of one edge.
type relay struct {
	bookings
	expected int // packets that are booked and have not landed
	unbooked int // packets on their way that must land first

	windows []span
	closed  span // from a recent landing until a window is open
	rest    span // from the end of the last booking to the end of its window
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
	end := n.relayNow(e, now).busyUntil()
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
	return e.relay != nil && n.relayNow(e, now).counted.packets > 0
}

// bookedBytes returns how much has landed at an edge, is booked, and has not been sent to its end.
func (n *circuitSwitch) bookedBytes(e *edge, now units.Time) int64 {
	if e.relay == nil {
		return 0
	}
	r := n.relayNow(e, now)
	if now < r.latest.end() {
		return r.counted.bytes + int64(r.latest.size)
	}
	return r.counted.bytes
}

// relayNow returns an edge's relay, which then counts just the packets that have landed and still wait.
func (n *circuitSwitch) relayNow(e *edge, now units.Time) *relay {
	port := &n.ports[e.input]
	n.catchUp(port, now-1)
	port.booked.update(&e.relay.bookings, now)
	return e.relay
}
