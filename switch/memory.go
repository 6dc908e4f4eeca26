package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file is the memory of a circuit switch's ports: their limits, and the most that each has held.

// A portMemory is what one port of a circuitSwitch holds, over all its queues.
type portMemory struct {
	held    occupancy  // as a shared buffer counts it, with the packets that are being sent
	waiting units.Size // without those, as last observed

	landing []*ramp // of the trains that are on their way to it, in order
	leaving ramp    // of the run that it is sending on
}

// A ramp is the packets of a train that have yet to be counted into an edge or out of it, a sending time apart.
type ramp struct {
	edge    *edge
	next    units.Time
	packets int64
}

// take takes off the packets that are due by some time, and returns how many.
func (r *ramp) take(by, each units.Time) int {
	if r.packets == 0 || by < r.next {
		return 0
	}
	due := min(int64((by-r.next)/each)+1, r.packets)
	r.next += units.Time(due) * each
	r.packets -= due
	return int(due)
}

func (m *portMemory) expects(e *edge) bool {
	return slices.ContainsFunc(m.landing, func(r *ramp) bool { return r.edge == e && r.packets > 0 })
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
	waiting := occupancy{e.unsent.packets, int64(e.unsent.bytes - e.resident)}
	if e.relayed.waiting+e.following > 0 {
		waiting.packets += e.relayed.waiting
		waiting.bytes += e.relayed.bytes()
		waiting.add(e.following, n.trainSize)
	}
	port := &n.ports[e.input]
	port.waiting += units.Size(waiting.bytes - e.observed.bytes)
	e.backlog.Observe(now, waiting.packets+e.ahead)
	e.observed, e.ahead = waiting, 0
	return port.waiting > n.portBytes
}

// catchUp counts what trains have done to a port up to some time, since nothing else last changed it. No
// train leaves faster than another lands, so the port held the most at the last landing.
func (n *circuitSwitch) catchUp(port *portMemory, until units.Time) {
	for len(port.landing) > 0 && port.landing[0].next <= until {
		r, each := port.landing[0], n.Hold(n.trainSize)
		if r.packets == 0 {
			port.landing = port.landing[1:]
			continue
		}
		last := r.next + min((until-r.next)/each, units.Time(r.packets-1))*each
		n.count(port, last)
		r.edge.backlog.Observe(last, r.edge.observed.packets)
		n.portBytes = max(n.portBytes, port.waiting)
	}
	n.count(port, until)
}

// count adds the packets that have landed at a port by some time, and takes off those that have left.
func (n *circuitSwitch) count(port *portMemory, by units.Time) {
	add := func(e *edge, packets int) {
		if packets != 0 {
			e.following += packets
			e.observed.add(packets, n.trainSize)
			port.waiting += units.Size(packets) * units.Size(n.trainSize)
		}
	}
	each := n.Hold(n.trainSize)
	for _, r := range port.landing {
		add(r.edge, r.take(by, each))
	}
	add(port.leaving.edge, -port.leaving.take(by, each))
}

func (n *circuitSwitch) Backlog() (worst wire.Backlog, _ bool) {
	for _, e := range n.used {
		worst = worst.Worse(e.backlog)
	}
	worst.PortBytes = n.portBytes
	return worst, true
}

// A bookedMemory is what one port of a timetable holds. Its packets' starts are known on arrival, so it
// takes off those that have started only when it might otherwise reach a new peak.
type bookedMemory struct {
	bytes units.Size              // of the packets that wait, and of some that have started
	lines ladder.Queue[*bookings] // of its pairs that have any, by their first start
}

// bookings are the packets of one pair that a bookedMemory counts, in order of start.
type bookings struct {
	follows units.Time // the start of a packet that would lengthen the last stay; 0 if there is none
	size    uint32     // of the last stay's packets
	more    uint32     // packets that have lengthened it, and are not in its count yet
	stays   []stay
	gone    int // how many at the front have been taken off
}

// A stay is packets of one size that start back to back.
type stay struct {
	start, each   units.Time
	size, packets uint32
}

// book adds a packet that waits until start, and then takes so long.
func (m *bookedMemory) book(b *bookings, start, each units.Time, size uint32) {
	if start == b.follows && size == b.size {
		b.more++
	} else {
		m.beginStay(b, stay{start, each, size, 1})
	}
	b.follows = start + each
	m.bytes += units.Size(size)
}

func (m *bookedMemory) beginStay(b *bookings, s stay) {
	if len(b.stays) == 0 {
		m.lines.Push(s.start, b)
	}
	b.countMore()
	b.stays, b.size = append(b.stays, s), s.size
}

func (b *bookings) countMore() {
	if b.more > 0 {
		b.stays[len(b.stays)-1].packets += b.more
		b.more = 0
	}
}

// waiting returns the bytes that wait now.
func (m *bookedMemory) waiting(now units.Time) units.Size {
	for m.lines.Next() <= now {
		_, line := m.lines.Pop()
		m.bytes -= line.takeStarted(now)
		if len(line.stays) > 0 {
			m.lines.Push(line.stays[line.gone].start, line)
		}
	}
	return m.bytes
}

func (b *bookings) takeStarted(now units.Time) (bytes units.Size) {
	b.countMore()
	for b.gone < len(b.stays) && b.stays[b.gone].start <= now {
		s := &b.stays[b.gone]
		started := min((now-s.start)/s.each+1, units.Time(s.packets))
		bytes += units.Size(started) * units.Size(s.size)
		s.start += started * s.each
		s.packets -= uint32(started)
		if s.packets == 0 {
			b.gone++
		}
	}
	if b.gone == len(b.stays) {
		b.follows = 0
	}
	if b.gone > len(b.stays)/2 {
		b.stays, b.gone = append(b.stays[:0], b.stays[b.gone:]...), 0
	}
	return bytes
}
