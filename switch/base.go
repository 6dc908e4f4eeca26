package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// base is what every node has.
type base struct {
	wire.Fabric
	out       *wire.Outbox
	stream    random.Stream
	outages   outages
	timings   []wire.Timing // by output; nil if all have the fabric's
	limits    wire.Limits
	classes   wire.Classes
	levels    int        // of priority
	slotGuard units.Time // framing.guard, which the fabric's slots already allow for
}

// channel numbers a wavelength of a port.
func (b *base) channel(port uint16, wavelength uint8) int {
	return int(port)*b.Wavelengths + int(wavelength)
}

// holdAtOutput returns how long a packet keeps a wavelength of its output, whose rate may be its own.
func (b *base) holdAtOutput(p *wire.Packet) units.Time {
	if b.timings != nil {
		return b.timings[p.Output].Hold(p.Size)
	}
	return b.Hold(p.Size)
}

func (b *base) level(p *wire.Packet) int { return b.classes[p.Class].Level }

// lead dates p with its arrival, an offset after its header, and returns when the header came.
func (b *base) lead(p *wire.Packet) (now units.Time) {
	now = p.At
	if b.out.Lead != nil {
		p.At += b.out.Lead(p)
	} else {
		p.At += b.classes[p.Class].Offset
	}
	return now
}

// together returns how many packets arrive with the first, and have its priority.
func (b *base) together(arrivals []wire.Packet) int {
	first, n := &arrivals[0], 1
	for n < len(arrivals) && arrivals[n].At == first.At && b.level(&arrivals[n]) == b.level(first) {
		n++
	}
	return n
}

// scheduleEach serves a node that knows each packet's outcome on its arrival, and writes it in place.
func (b *base) scheduleEach(arrivals []wire.Packet, schedule func([]wire.Packet, []wire.Outcome)) {
	for len(arrivals) > 0 {
		outcomes := b.out.Reserve(len(arrivals))
		schedule(arrivals[:len(outcomes)], outcomes)
		arrivals = arrivals[len(outcomes):]
	}
}

// queueless is part of the nodes that settle every packet on arrival, and have no queue.
type queueless struct{}

func (queueless) Next() units.Time              { return wire.Never }
func (queueless) Held(units.Time) int           { return 0 }
func (queueless) Backlog() (wire.Backlog, bool) { return wire.Backlog{}, false }

// refused is the node of a user's scheduler that could not be built.
type refused struct {
	queueless
	err error
}

func (r refused) Advance([]wire.Packet, units.Time) error { return r.err }
