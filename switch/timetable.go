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
	cycle   *reach
	pairs   []*pair // made on first use
	follows bool    // the pairs keep their rest

	ports     []bookedMemory
	portBytes units.Size // the most that has waited at one
}

type pair struct {
	// rest is from the end of its last packet to the end of that window. It is empty where a packet that
	// fits there may not simply follow: with several wavelengths, or outages.
	rest   span
	meter  *fifo.Meter // nil without a limit
	peak   wire.Backlog
	booked bookings

	last    units.Time // the latest start, unless rest is kept
	windows [][]span   // by plane
	rests   []span     // by wavelength
}

func newTimetable(b base, c *reach) *timetable {
	return &timetable{
		base: b, cycle: c, pairs: make([]*pair, b.Inputs*b.Outputs), ports: make([]bookedMemory, b.Inputs),
		follows: b.Wavelengths == 1 && len(b.outages) == 0,
	}
}

func (n *timetable) pairOf(p *wire.Packet) *pair {
	q := &n.pairs[int(p.Input)*n.Outputs+int(p.Output)]
	if *q == nil {
		*q = &pair{rests: make([]span, n.Wavelengths)}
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
		window, wavelength := span{max(p.At, q.rest.from), q.rest.to}, 0
		if length > window.to-window.from {
			if window, wavelength = n.working(q, p, length); window.from == wire.Never {
				return n.cycle.Check(int(p.Input), int(p.Output), length)
			}
		}
		start := window.from
		if q.meter != nil && !q.meter.Admit(p.At, start+length, p.Size) {
			n.out.Drop(p, wire.BufferFull)
			continue
		}
		if n.follows {
			q.rest = span{start + length, window.to}
		} else {
			q.rests[wavelength], q.last = span{start + length, window.to}, start
		}
		n.join(q, p, start, length)
		n.out.Add(p, start).Wavelength = uint8(wavelength)
		if start > units.MaxTime {
			break // the run is about to be given up, and later sums could overflow
		}
	}
	return nil
}

// join counts a packet into its pair's backlog and its port's.
func (n *timetable) join(q *pair, p *wire.Packet, start, length units.Time) {
	if p.At <= q.peak.Until {
		q.peak.Until = start
	}
	if start == p.At {
		return
	}
	port := &n.ports[p.Input]
	port.book(&q.booked, stay{start, length, p.Size, 1})
	if q.booked.counted.packets > q.peak.Max && port.update(&q.booked, p.At) > q.peak.Max {
		q.peak = wire.Backlog{Max: q.peak.Max + 1, From: p.At, Until: start}
	}
	if port.bytes > n.portBytes {
		n.portBytes = max(n.portBytes, port.waiting(p.At))
	}
}

// working is earliest for a packet whose output may be down.
func (n *timetable) working(q *pair, p *wire.Packet, length units.Time) (span, int) {
	window, wavelength := n.earliest(q, max(p.At, q.last, q.rest.from), length)
	for window.from != wire.Never && n.outages.down(int(p.Output), window.from) {
		window, wavelength = n.earliest(q, n.outages.up(int(p.Output), window.from), length)
	}
	return window, wavelength
}

// earliest returns the first window with room for a packet, from when that could start.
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
	for i, q := range n.pairs {
		if q != nil {
			held += n.ports[i/n.Outputs].update(&q.booked, now)
		}
	}
	return held
}

func (n *timetable) Backlog() (worst wire.Backlog, _ bool) {
	for _, q := range n.pairs {
		if q != nil {
			worst = worst.Worse(q.peak)
		}
	}
	worst.PortBytes = n.portBytes
	return worst, true
}
