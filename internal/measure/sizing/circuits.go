package sizing

import (
	"fmt"
	"math"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

const circuitRemedy = "Lower the load, change the schedule or the routing, or limit the queues with switch.buffer.packets."

func (p *Sized) findCircuitQueues(q *Queues, passed []float64) {
	s := &p.Setup
	loads := make([][]float64, s.Inputs) // by input and output
	for input := range loads {
		loads[input] = make([]float64, s.Outputs)
		for output, load := range p.Offer.Pattern[input].Loads() {
			loads[input][output] = load * passed[input]
		}
	}
	if p.Node.Hybrid {
		p.findHybridQueues(q, loads)
	}
	cyclic := s.Node.Circuits.Cycle() > 0
	switch {
	case p.Node.Relays:
		p.findRelayQueues(q, loads)
	case cyclic:
		p.findPairQueues(q, loads)
	}
	p.findPortQueues(q, loads, cyclic && !p.Node.Relays)
	if q.Growing == nil && cyclic { // each packet waits about half a pause for its circuit
		q.Backlog += min(p.Rate*float64(p.pause())/2, p.circuitPlaces()*float64(s.Inputs*s.Outputs))
	}
}

// circuitPlaces returns how many mean packets a queue for a circuit holds.
func (p *Sized) circuitPlaces() float64 {
	if p.Node.Limits.Unlimited() {
		return math.Inf(1)
	}
	return p.places(&p.Node)
}

// share returns the most of its time that a wavelength can spend on packets straight from input to output.
func (p *Sized) share(input, output int) float64 {
	return p.Setup.Node.Circuits.Share(input, output, max(picoseconds(p.Hold), 1), p.Offer.Sizes.Fixed())
}

// circuitStation returns a queue with some load, which a share of a wavelength's time serves.
func (p *Sized) circuitStation(load, share float64) station {
	service := p.Hold / share / float64(p.Setup.Wavelengths)
	return station{Queue{"", load / share, false, circuitRemedy}, service, p.circuitPlaces(), p.Source.Scripted}
}

// findPairQueues holds each pair's load against its own windows.
func (p *Sized) findPairQueues(q *Queues, loads [][]float64) {
	for input, row := range loads {
		for output, load := range row {
			if load > 1e-12 {
				p.add(q, p.circuitStation(load, p.share(input, output)), 1, func() string {
					return fmt.Sprintf("the circuit from input %d to output %d", input, output)
				})
			}
		}
	}
}

// findPortQueues holds what each port sends and receives against all its circuits' time, unless the
// pairs have been held to their own.
func (p *Sized) findPortQueues(q *Queues, loads [][]float64, byPair bool) {
	cyclic := p.Setup.Node.Circuits.Cycle() > 0
	for port := range loads {
		var sent, received, sending, receiving float64
		for peer := range loads {
			sent, received = sent+loads[port][peer], received+loads[peer][port]
			if cyclic && !byPair {
				sending, receiving = sending+p.share(port, peer), receiving+p.share(peer, port)
			}
		}
		q.OutputLoad = max(q.OutputLoad, received)
		if !cyclic {
			sending, receiving = 1, 1
		}
		if !byPair && received > 1e-12 {
			p.add(q, p.circuitStation(received, receiving), 1, func() string { return fmt.Sprintf("output %d", port) })
		}
		if !byPair && sent > 1e-12 {
			p.add(q, p.circuitStation(sent, sending), 0, func() string { return fmt.Sprintf("the circuits of input %d", port) })
		}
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
// has no room for crosses two others at least.
func (p *Sized) findRelayQueues(q *Queues, loads [][]float64) {
	var offered, needed, capacity float64
	for input, row := range loads {
		for output, load := range row {
			share := p.share(input, output)
			capacity += share
			offered += load
			needed += max(load*p.Setup.Node.Circuits.Hops(input, output), 2*load-share)
		}
	}
	if offered < 1e-12 {
		return
	}
	q.MeanHops = needed / offered
	service := p.Hold / float64(p.Setup.Wavelengths) * q.MeanHops
	fabric := station{Queue{"", needed / capacity, false, circuitRemedy}, service, p.circuitPlaces(), p.Source.Scripted}
	p.add(q, fabric, p.Setup.Inputs, func() string { return "the circuits, with all their hops" })
}
