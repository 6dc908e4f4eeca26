package sizing

import (
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/measure/plan"
)

// Costs are nanoseconds of one nominal core. They follow from the design alone, so a run has the same
// length on any machine.
const (
	packetCost  = 40  // through one plain node
	packingCost = 200 // into a slot or a burst that it shares, and out again
	hopCost     = 160 // through each further node
	returnCost  = 600 // more, where senders hear of their packets, and so the ports and the node take turns

	defaultCost = 30e9 // of a run whose length is not set, with its reruns
)

// costliness returns how many plain packets one packet of the design costs.
func (p *Sized) costliness() float64 {
	hops := max(p.Queues.MeanHops, float64(p.Setup.Hops))
	if p.Node.Relays {
		hops = max(hops, 2)
	}
	cost := packetCost + hopCost*(hops-1) + p.matchingCost()
	if p.Any(func(m *plan.Member) bool { return m.Offer.ResendAfter > 0 || m.Offer.Window > 0 }) {
		cost += returnCost
	}
	if p.Setup.Packed {
		cost += packingCost
	}
	return cost / packetCost
}

// matchingCost returns a packet's share in the cost of the matchings. Each looks at the pairs of
// ports that have packets waiting, and a packet waits for its pair's turn among all the outputs.
func (p *Sized) matchingCost() float64 {
	s, cost := &p.Setup, p.Node.Matching
	period := float64(p.Framing.Slot)
	if cost.Brief {
		period = min(period, max(2*float64(p.Framing.Guard), p.Hold))
	}
	if cost.Brief && !p.Offer.Sizes.Fixed() { // each length of queue is a window to try
		cost.PerPair *= 6
	}
	if period == 0 {
		return 0
	}
	pairs := float64(s.Inputs * s.Outputs * s.Wavelengths)
	return cost.PerPacket + cost.PerPair*min(pairs/(p.Rate*period), float64(s.Outputs))
}

// affordable returns the packets that a run may play in all if its length is not set.
func (p *Sized) affordable() float64 {
	return min(defaultCost/packetCost/p.costliness(), float64(p.Run.MaxPackets))
}

// packetsOf returns about how many packets some replications play.
func (p *Sized) packetsOf(s *engine.Setup, replications int) float64 {
	return p.Rate * (float64(s.Until) + float64(s.Cooldown)) * float64(replications)
}

// plays returns how often each replication is played. One with a job is rehearsed, to find its end.
func (p *Sized) plays() int {
	if p.Mixed() {
		return 2
	}
	return 1
}

// work returns about how many packets the run plays, with the trial that judges it.
func (p *Sized) work() float64 {
	work := p.packetsOf(&p.Setup, p.Replications*p.plays())
	if p.HasEvents() {
		work += p.packetsOf(&p.Trial.Setup, p.Trial.Replications)
	}
	return work
}
