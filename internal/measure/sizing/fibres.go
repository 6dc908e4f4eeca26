package sizing

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"opsemu.example/opsemu/internal/emulate/engine"
)

// findFibreQueues looks at the output that feeds each fibre of a network, as if nothing were lost before it.
func (p *Sized) findFibreQueues(q *Queues, passed []float64) {
	s, g := &p.Setup, p.Setup.Graph
	loads := make([]float64, len(g.Fibres))
	for port, sent := range p.SentTo(passed) {
		g.Carry(port, sent, loads)
	}
	holds := make([]float64, len(loads)) // of the mean packet on each fibre
	var capacity float64
	for i, f := range g.Fibres {
		holds[i] = p.Hold + p.Sending(&p.Stream)*(f.PerByte(s.PerByte)/s.PerByte-1)
		capacity += p.Hold / holds[i]
	}
	carried := floats.Sum(loads)
	for i := range loads {
		loads[i] *= holds[i] / p.Hold
		if p.Deflects() || p.Network.Paths > 1 { // The load spreads, at best evenly.
			loads[i] = carried / capacity
		}
	}
	q.OutputLoad = slices.Max(loads)
	q.MeanHops = carried * float64(s.Wavelengths) / (p.Rate * p.Hold)
	for fibre, load := range loads {
		node, service := &p.Nodes[g.Fibres[fibre].From], holds[fibre]
		if node.Pooled {
			service /= float64(s.Wavelengths)
		}
		places := p.places(node) + node.LongestDelay/service
		if !p.Node.Lossless && load > 1 { // a node before it may drop the excess
			places = min(places, engine.BacklogLimit)
		}
		p.add(q, station{Queue{"", load, false, nodeRemedy}, service, places, p.Source.Scripted}, 1,
			func() string { return g.FibreName(fibre) })
	}
	if !p.Source.Calls {
		q.Backlog += carried / float64(len(loads)) * p.inFlight()
	}
}

// inFlight returns how many packets the fibres hold when they are full.
func (p *Sized) inFlight() (packets float64) {
	for _, fibre := range p.Setup.Graph.Fibres {
		packets += float64(fibre.Delay) / p.Hold * float64(p.Setup.Wavelengths)
	}
	return packets
}

// transit returns about the longest that a packet is under way, its waits apart.
func (p *Sized) transit() float64 {
	s := &p.Setup
	if p.Node.Relays {
		return float64(s.Node.Circuits.Transit(s.PerNode + picoseconds(p.Hold)))
	}
	if s.Graph == nil || p.Source.Calls {
		return 0
	}
	hops, delay := s.Graph.Longest()
	transit := float64(delay) + float64(hops)*(float64(p.Switch.SwitchingTime+p.Switch.ProcessingTime+p.Network.OffsetPerHop)+p.Hold)
	if p.Deflects() {
		return 3 * transit
	}
	return transit
}
