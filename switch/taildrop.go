package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/fifo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A tailDrop node has a drop-newest queue at each output, which settles a packet on arrival.
type tailDrop struct {
	base
	outputs []fifo.Output
}

func newTailDrop(b base) *tailDrop {
	n := &tailDrop{base: b}
	for range b.Outputs {
		n.outputs = append(n.outputs, fifo.NewOutput(b.Wavelengths, b.limits))
	}
	return n
}

func (n *tailDrop) Advance(arrivals []wire.Packet, _ units.Time) error {
	if n.outputs[0].Simple() && n.timings == nil {
		n.scheduleEach(arrivals, n.schedule)
		return nil
	}
	for len(arrivals) > 0 {
		together := n.together(arrivals)
		ownWavelengthFirst(arrivals[:together], n.keep, n.place)
		arrivals = arrivals[together:]
	}
	return nil
}

func (n *tailDrop) schedule(arrivals []wire.Packet, outcomes []wire.Outcome) {
	fifo.OfferAll(n.outputs, &n.Timing, arrivals, outcomes)
}

func (n *tailDrop) keep(p *wire.Packet) bool {
	free := n.outputs[p.Output].Ends[p.Wavelength] <= p.At
	if free {
		n.offer(p, int(p.Wavelength))
	}
	return free
}

func (n *tailDrop) place(p *wire.Packet) { n.offer(p, n.outputs[p.Output].Earliest()) }

func (n *tailDrop) offer(p *wire.Packet, wavelength int) {
	if start, ok := n.outputs[p.Output].Offer(p.At, n.holdAtOutput(p), p.Size, wavelength); ok {
		n.out.Add(p, start).Wavelength = uint8(wavelength)
	} else {
		n.out.Drop(p, wire.BufferFull)
	}
}

func (n *tailDrop) Next() units.Time { return wire.Never }

func (n *tailDrop) Held(now units.Time) (held int) {
	for i := range n.outputs {
		held += n.outputs[i].Waiting(now)
	}
	return held
}

func (n *tailDrop) Backlog() (worst wire.Backlog, _ bool) {
	for i := range n.outputs {
		worst = worst.Worse(n.outputs[i].Peak)
	}
	return worst, true
}
