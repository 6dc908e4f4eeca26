package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// reach tells what a cycle can carry under the routings of a design.
type reach struct {
	*cycle
	*Circuit
	delay units.Time // from when a packet's last bit leaves a port until a relay can send it on

	// These are known only if some routing has a router.
	narrowest  units.Time // the least, over the pairs that are joined, of their longest window
	from, into []float64  // the mean hops from each port to a random one, and to each from a random one
	diameter   int
	cutOff     [2]int // two ports with no way from the first to the second, if they differ
}

func newReach(c *cycle, k *Circuit, delay units.Time) *reach {
	r := &reach{cycle: c, Circuit: k, delay: delay, narrowest: wire.Never}
	if !slices.ContainsFunc(k.routings(), Routing.hasRouter) {
		return r
	}
	c.joined = newPortGraph(c.ports)
	for input := range c.ports {
		for output := range c.ports {
			if longest := c.longest(input, output); longest > 0 {
				c.joined.add(input, output)
				r.narrowest = min(r.narrowest, longest)
			}
		}
	}
	r.from, r.into = make([]float64, c.ports), make([]float64, c.ports)
	for output := range c.ports { // This finds every row, so that replications can share the graph.
		for input, hops := range c.joined.hopsTo(output) {
			r.from[input] += float64(hops) / float64(c.ports)
			r.into[output] += float64(hops) / float64(c.ports)
			if hops == unreachable {
				r.cutOff = [2]int{input, output}
			} else {
				r.diameter = max(r.diameter, int(hops))
			}
		}
	}
	return r
}

func (r Routing) hasRouter() bool { return r == Shortest || r == Spray || r == Earliest }

// routings returns that of all traffic, and then any of the short flows.
func (k *Circuit) routings() []Routing {
	if k.ShortFlows == nil {
		return []Routing{k.Routing}
	}
	return []Routing{k.Routing, k.ShortFlows.Routing}
}

// Hops implements wire.Circuits.
func (r *reach) Hops(input, output int) float64 {
	least := float64(unreachable)
	for _, routing := range r.routings() {
		switch {
		case routing == Spray:
			least = min(least, r.from[input]+r.into[output])
		case routing.hasRouter():
			least = min(least, float64(r.joined.hopsTo(output)[input]))
		default:
			least = 1
		}
	}
	return least
}

// Transit implements wire.Circuits.
func (r *reach) Transit(hop units.Time) (longest units.Time) {
	waitAndHop := r.length/units.Time(2*len(r.leads)) + hop
	for _, routing := range r.routings() {
		longest = max(longest, map[Routing]units.Time{
			TwoHop:   hop,
			Shortest: units.Time(r.diameter-1) * waitAndHop,
			Spray:    units.Time(2*r.diameter-1) * waitAndHop,
			Earliest: units.Time(r.MaxHops-1) * hop,
		}[routing])
	}
	return longest
}

// Check implements wire.Circuits. Where short flows have a routing of their own, one of the two must
// do, and the node checks each packet against its own.
func (r *reach) Check(input, output int, length units.Time) error {
	err := r.check(r.Routing, input, output, length)
	if err != nil && r.ShortFlows != nil {
		return r.check(r.ShortFlows.Routing, input, output, length)
	}
	return err
}

func (r *reach) check(routing Routing, input, output int, length units.Time) error {
	if !routing.hasRouter() {
		return r.checkCircuit(routing, input, output, length)
	}
	const remedy = "add a row to switch.circuit.file that does"
	switch hops := int(r.joined.hopsTo(output)[input]); {
	case hops == unreachable:
		return fault.Key("switch.circuit.routing", "no route of the schedule joins input %d to output %d, which the traffic needs",
			input, output).Advise(remedy)
	case routing == Spray && r.cutOff[0] != r.cutOff[1]:
		return fault.Key("switch.circuit.routing", "spray needs a route between any two ports, and none joins %d to %d",
			r.cutOff[0], r.cutOff[1]).Advise(remedy + ", or write shortest")
	case routing == Earliest && hops > int(r.MaxHops):
		return fault.Key("switch.circuit.max_hops", "input %d is %d hops from output %d, which the traffic needs",
			input, hops, output).Advise("write %d or more", hops)
	case length > r.narrowest:
		return tooLong(length, r.narrowest)
	}
	return nil
}

// checkCircuit is check for direct and two-hop routing.
func (r *reach) checkCircuit(routing Routing, input, output int, length units.Time) error {
	longest := r.longest(input, output)
	for via := 0; routing == TwoHop && longest < length && via < r.ports; via++ {
		longest = max(longest, min(r.longest(input, via), r.longest(via, output)))
	}
	const never = "the schedule never connects input %d to output %d, which the traffic needs"
	switch {
	case longest == 0 && r.Schedule == FromFile:
		return fault.Key("switch.circuit.file", never, input, output).
			Advise("add a row that does, or write shortest for switch.circuit.routing")
	case longest == 0:
		return fault.Key("switch.circuit.routing", never, input, output).Advise("write spray or shortest")
	case longest < length:
		return tooLong(length, longest)
	}
	return nil
}
