package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/fifo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A timetable is a circuit switch with a fixed cycle and direct routes. Each pair of ports is then
// a queue of its own whose windows are known, so a packet is settled on arrival, and slots in
// which nothing is sent cost nothing.
type timetable struct {
	base
	cycle *reach
	pairs []*pair // made on first use

	ports     []bookedMemory
	portBytes units.Size // the most that has waited at one
}

type pair struct {
	fifo.Line
	windows [][]span    // by plane
	rests   []span      // on each wavelength, from the end of its last packet to the end of that window
	meter   *fifo.Meter // nil without a limit
	booked  bookings
}

func newTimetable(b base, c *reach) *timetable {
	return &timetable{base: b, cycle: c, pairs: make([]*pair, b.Inputs*b.Outputs), ports: make([]bookedMemory, b.Inputs)}
}

func (n *timetable) pairOf(p *wire.Packet) *pair {
	q := &n.pairs[int(p.Input)*n.Outputs+int(p.Output)]
	if *q == nil {
		*q = &pair{Line: fifo.NewLine(), rests: make([]span, n.Wavelengths)}
		for plane := range n.cycle.planes {
			(*q).windows = append((*q).windows, n.cycle.windowsOf(int(p.Input), int(p.Output), plane))
		}
		if !n.limits.Unlimited() {
			(*q).meter = &fifo.Meter{Limits: n.limits}
		}
	}
	return *q
}

func (n *timetable) Advance(arrivals []wire.Packet, _ units.Time) error {
	for i := range arrivals {
		p := &arrivals[i]
		p.Marks &^= wire.Contended // arriving together at different edges is no rivalry
		q, length := n.pairOf(p), n.Hold(p.Size)
		window, wavelength := n.earliest(q, max(p.At, q.Last()), length)
		for window.from != wire.Never && n.outages.down(int(p.Output), window.from) {
			window, wavelength = n.earliest(q, n.outages.up(int(p.Output), window.from), length)
		}
		start := window.from
		if start == wire.Never {
			return n.cycle.Check(int(p.Input), int(p.Output), length)
		}
		if q.meter != nil && !q.meter.Admit(p.At, start+length, p.Size) {
			n.out.Drop(p, wire.BufferFull)
			continue
		}
		q.rests[wavelength] = span{wire.Later(start, length), window.to}
		q.Join(p.At, start)
		if port := &n.ports[p.Input]; start > p.At {
			port.book(&q.booked, stay{start, length, p.Size, 1})
			if port.bytes > n.portBytes {
				n.portBytes = max(n.portBytes, port.waiting(p.At))
			}
		}
		n.out.Add(p, start).Wavelength = uint8(wavelength)
		if start > units.MaxTime {
			break // the run is about to be given up, and later sums could overflow
		}
	}
	return nil
}

// earliest returns the first window with room for a packet, from when that could start. Most packets
// follow another in its window, and need no look at the cycle.
func (n *timetable) earliest(q *pair, from, length units.Time) (first span, wavelength int) {
	first.from = wire.Never
	for w, window := range q.rests {
		window.from = max(from, window.from)
		fits := length <= window.to-window.from
		if !fits {
			window, fits = n.cycle.next(q.windows[min(w, len(q.windows)-1)], w, window.from, length)
		}
		if fits && window.from < first.from {
			first, wavelength = window, w
		}
	}
	return first, wavelength
}

func (n *timetable) Next() units.Time { return wire.Never }

func (n *timetable) Held(now units.Time) (held int) {
	for _, q := range n.pairs {
		if q != nil {
			held += q.Waiting(now)
		}
	}
	return held
}

func (n *timetable) Backlog() (worst wire.Backlog, _ bool) {
	for _, q := range n.pairs {
		if q != nil {
			worst = worst.Worse(q.Peak)
		}
	}
	worst.PortBytes = n.portBytes
	return worst, true
}
