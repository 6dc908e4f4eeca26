package plan

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

// This file is about the time that packets take on a network's fibres, which may differ in rate.

func hasOwnRate(f topo.Fibre) bool { return f.Rate != 0 }

// fibreTimings returns the timing of each fibre, or nil if all have the switch's rate.
func (p *Plan) fibreTimings() (timings []wire.Timing) {
	s := &p.Setup
	if !slices.ContainsFunc(s.Graph.Fibres, hasOwnRate) {
		return nil
	}
	for _, f := range s.Graph.Fibres {
		timing := s.Timing
		timing.PerByte = f.PerByte(s.PerByte)
		timings = append(timings, timing)
	}
	return timings
}

// checkRates refuses a link whose rate differs where a packet cannot change its speed.
func (p *Plan) checkRates() error {
	g := p.Setup.Graph
	for i, f := range g.Fibres {
		if f.Rate == 0 {
			continue
		}
		key := p.rateKey(f)
		if p.Setup.Slot > 0 {
			return fault.Key(key, "this does not go with framing.slot, since a slot carries as much on every link").
				Advise("write %v, which is switch.rate, or remove the slot", p.Switch.Rate)
		}
		for _, node := range []int{f.From, f.To} {
			if !p.Nodes[node].StoreAndForward {
				return fault.Key(key, "%s runs at %v, but node %.40q does not store packets, and so cannot change their rate",
					g.FibreName(i), f.Rate, g.Nodes[node].Name).
					Advise("write %v, which is switch.rate, or give the node an output or shared switch.buffer", p.Switch.Rate)
			}
		}
	}
	return nil
}

// rateKey returns the key that gave a fibre its rate.
func (p *Plan) rateKey(f topo.Fibre) string {
	from, to := p.Setup.Graph.Nodes[f.From].Name, p.Setup.Graph.Nodes[f.To].Name
	i := slices.IndexFunc(p.Network.Links, func(l network.Link) bool {
		return l.Rate == f.Rate && (l.From == from && l.To == to || l.From == to && l.To == from)
	})
	return fmt.Sprintf("network.links[%d].rate", i)
}

// crossing returns the function that tells how quickly a pair's routes carry a packet that meets no other.
func (p *Plan) crossing(l *fabric.Layout) func(input, output int, size uint32) (units.Time, units.Rate) {
	g, first := p.Setup.Graph, &l.Links[0]
	alike := !slices.ContainsFunc(l.Links, func(link fabric.Link) bool {
		return link.Delays != first.Delays || link.PerByte != first.PerByte || link.Stores != first.Stores
	})
	return func(input, output int, size uint32) (units.Time, units.Rate) {
		hop := func(link *fabric.Link, last bool) units.Time {
			if link.Stores || last {
				return link.Total() + link.Send(size)
			}
			return link.Total()
		}
		rate := func(perByte float64) units.Rate { return units.Rate(wire.PerByte(1) / perByte) }
		if alike { // All routes of the pair are then as quick, and need no search.
			return units.Time(g.Hops(input, output)-1)*hop(first, false) + hop(first, true), rate(first.PerByte)
		}
		time := g.Least(input, output, func(fibre int, rest float64) float64 {
			return rest + float64(hop(&l.Links[fibre], l.Links[fibre].Port == output))
		})
		perByte := g.Least(input, output, func(fibre int, rest float64) float64 { return max(rest, l.Links[fibre].PerByte) })
		return units.Time(time), rate(perByte)
	}
}
