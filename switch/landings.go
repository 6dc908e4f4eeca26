package opswitch

import "opsemu.example/opsemu/units"

// Booked packets land at a relay with no event. Its memory catches up with them whenever something looks at it.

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
	if e == port.leaves { // Its backlog may be leaving between the landings.
		part.packets = 1
	} else if l.packets > 1 {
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
