package sizing

import (
	"fmt"
	"math"

	"opsemu.example/opsemu/internal/measure/plan"
)

const packetSwitchRemedy = "Raise switch.circuit.packet_switch.rate, lower its below, or lower the load."

// findHybridQueues looks at the links to and from a hybrid's packet switch, and takes their traffic
// out of the loads, which are by input and output.
func (p *Sized) findHybridQueues(q *Queues, loads [][]float64) {
	s, config := &p.Setup, p.Switch.Circuit.PacketSwitch
	slower := float64(p.Switch.Rate / config.Rate)
	members, shares := p.Driving(), []float64{}
	for i := range members {
		shares = append(shares, p.ElectronicShare(&members[i]))
	}
	link := func(load, places float64, atEdge bool, name func() string) {
		q.SideLink = q.SideLink.Heavier(plan.LinkLoad{Kind: plan.PacketSwitchLink, Load: load})
		p.add(q, station{Queue{"", load, atEdge, packetSwitchRemedy}, p.Hold * slower, places, p.Source.Scripted}, 1, name)
	}
	downlinks := make([]float64, s.Outputs)
	for input := range loads {
		small, uplink := p.electronicLoads(members, shares, input, loads[input]), 0.0
		for output, load := range small {
			loads[input][output] = max(loads[input][output]-load, 0)
			small[output] *= slower * float64(s.Wavelengths)
			uplink += small[output]
		}
		link(uplink, math.Inf(1), true, func() string { return fmt.Sprintf("the link from input %d to the packet switch", input) })
		for output, load := range small {
			downlinks[output] += load / max(uplink, 1)
		}
	}
	for output, load := range downlinks {
		link(load, placesOf(config.Packets), false, func() string { return fmt.Sprintf("output %d of the packet switch", output) })
	}
}

// electronicLoads returns the part of an input's load to each output that takes the packet switch.
// Shares are those of each member's bytes.
func (p *Sized) electronicLoads(members []plan.Member, shares []float64, input int, loads []float64) []float64 {
	small, all := make([]float64, len(loads)), make([]float64, len(loads))
	for i := range members {
		row := &members[i].Offer.Pattern[input]
		passed := p.shape(&Queues{}, &members[i], input)
		for output, load := range row.Loads() {
			all[output] += passed * load / row.Load
			small[output] += passed * load / row.Load * shares[i]
		}
	}
	for output := range small {
		if all[output] > 0 {
			small[output] *= loads[output] / all[output]
		}
	}
	return small
}
