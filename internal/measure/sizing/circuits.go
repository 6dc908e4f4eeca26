package sizing

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

const circuitRemedy = "Lower the load, change the schedule or the routing, or limit the queues with switch.buffer.packets."

func (p *Sized) findCircuitQueues(q *Queues, passed []float64) {
	s := &p.Setup
	length, loads := max(wire.Picoseconds(p.Hold), 1), make([]float64, s.Outputs)
	if p.Node.Relays && !p.Node.Hybrid {
		p.findRelayQueues(q, passed)
	}
	for input := range p.Offer.Pattern {
		for output, load := range p.Offer.Pattern[input].Loads() {
			loads[output] += load * passed[input]
			if p.Node.Timetabled {
				share := s.Node.Circuits.Share(input, output, length, p.Offer.Sizes.Fixed())
				pair := station{Queue{"", load * passed[input] / share, false, circuitRemedy},
					p.Hold / share / float64(s.Wavelengths), p.places(&p.Node), p.Source.Scripted}
				p.add(q, pair, 1, func() string {
					return fmt.Sprintf("the circuit from input %d to output %d", input,
						output)
				})
			}
		}
	}
	// Which packets take a hybrid's circuits is known only once they play, so its links count as one.
	duty := p.Duty() * p.Capacity()
	q.OutputLoad = slices.Max(loads) / p.Capacity()
	for output, load := range loads {
		if !p.Node.Timetabled {
			port := station{Queue{"", load / duty, false, circuitRemedy}, p.Hold / float64(s.Wavelengths),
				p.places(&p.Node), p.Source.Scripted}
			p.add(q, port, 1, func() string { return fmt.Sprintf("output %d", output) })
		}
	}
	if q.Growing == nil && s.Node.Circuits.Cycle() > 0 { // each packet waits about half a pause for its circuit
		q.Backlog += min(p.Rate*float64(p.pause())/2, p.places(&p.Node)*float64(s.Inputs*s.Outputs))
	}
}

// Duty returns the most of its time that an output can spend on packets.
func (p *Sized) Duty() float64 {
	if !p.Node.Rotates {
		return 1 // other circuits may stay up, and then pay no guard
	}
	return 1 - float64(p.Framing.Guard)/float64(p.Framing.Slot)
}

// pause returns about how long a pair waits from one circuit to the next, or 0 without circuits.
func (p *Sized) pause() units.Time {
	s := &p.Setup
	if !p.Node.Circuits {
		return 0
	}
	cycle := s.Node.Circuits.Cycle()
	if cycle == 0 {
		cycle = units.Time(s.Inputs) * p.Framing.Slot
	}
	return wire.RoundUp(cycle/units.Time(s.Wavelengths)+1, p.Framing.Slot) + p.Node.ControlDelay
}

// findRelayQueues holds what the circuits must carry against all their time. What a pair's own circuit
// has no room for crosses two others.
func (p *Sized) findRelayQueues(q *Queues, passed []float64) {
	s, length := &p.Setup, max(wire.Picoseconds(p.Hold), 1)
	share := func(input, output int) float64 {
		return s.Node.Circuits.Share(input, output, length, p.Offer.Sizes.Fixed())
	}
	var offered, needed, capacity float64
	for input := range p.Offer.Pattern {
		for output := range s.Outputs {
			capacity += share(input, output)
		}
		for output, load := range p.Offer.Pattern[input].Loads() {
			load *= passed[input]
			offered += load
			needed += load + max(load-share(input, output), 0)
		}
	}
	service := p.Hold / float64(s.Wavelengths) * needed / offered
	fabric := station{Queue{"", needed / capacity, false, circuitRemedy}, service, p.places(&p.Node), p.Source.Scripted}
	p.add(q, fabric, s.Inputs, func() string { return "the two-hop circuits" })
}
