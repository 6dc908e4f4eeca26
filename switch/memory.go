package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file is the memory of a circuit switch's ports: their limits, and the most that each has held.

// A portMemory is what one port of a circuitSwitch holds, over all its queues.
type portMemory struct {
	held    occupancy  // as a buffer counts it, with the packets that are being sent
	waiting units.Size // without those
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
	n.ports[e.input].held.enter(size)
}

func (n *circuitSwitch) leavePlace(e *edge, size uint32) {
	e.held.leave(size)
	n.ports[e.input].held.leave(size)
}

// observe notes what waits at the edges that an instant has touched, and at their ports.
func (n *circuitSwitch) observe(now units.Time) {
	for _, e := range n.touched {
		e.backlog.Observe(now, e.unsent.packets+e.ahead+e.relayed.waiting)
		bytes := e.unsent.bytes - e.resident + units.Size(e.relayed.bytes())
		n.ports[e.input].waiting += bytes - e.observed
		e.ahead, e.observed = 0, bytes
	}
	for _, e := range n.touched {
		n.portBytes = max(n.portBytes, n.ports[e.input].waiting)
	}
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
	stays []stay
	gone  int // how many at the front have been taken off
}

// A stay is packets of one size that start back to back.
type stay struct {
	start, each   units.Time
	size, packets uint32
}

// book adds a packet that waits from now. It returns the higher of a given peak and what waits now.
func (m *bookedMemory) book(b *bookings, now units.Time, s stay, peak units.Size) units.Size {
	switch last := len(b.stays) - 1; {
	case last < 0:
		m.lines.Push(s.start, b)
		b.stays = append(b.stays, s)
	case b.stays[last].size == s.size && b.stays[last].start+units.Time(b.stays[last].packets)*s.each == s.start:
		b.stays[last].packets++
	default:
		b.stays = append(b.stays, s)
	}
	m.bytes += units.Size(s.size)
	if m.bytes <= peak {
		return peak
	}
	for m.lines.Next() <= now {
		_, line := m.lines.Pop()
		m.bytes -= line.takeStarted(now)
		if len(line.stays) > 0 {
			m.lines.Push(line.stays[line.gone].start, line)
		}
	}
	return max(m.bytes, peak)
}

func (b *bookings) takeStarted(now units.Time) (bytes units.Size) {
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
	if b.gone > len(b.stays)/2 {
		b.stays, b.gone = append(b.stays[:0], b.stays[b.gone:]...), 0
	}
	return bytes
}
