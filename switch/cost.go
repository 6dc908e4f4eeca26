package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/part"
)

// matchingCost returns about what the node's matchings cost to emulate. The figures are generous
// ones from switches of 256 ports.
func (c *Config) matchingCost() part.MatchingCost {
	switch {
	case c.Circuit != nil && c.Circuit.Schedule == Eclipse:
		return part.MatchingCost{PerPair: 1000, Brief: true}
	case c.Circuit != nil && !c.Circuit.fixed(), c.placed(VOQ) && c.Buffer.Scheduler == MaxWeightQueues:
		return part.MatchingCost{PerPair: 40}
	case c.Circuit != nil && slices.Contains(c.Circuit.routings(), Earliest) && c.Circuit.Schedule == Opera:
		return part.MatchingCost{PerPacket: 1500}
	case c.Circuit != nil && slices.Contains(c.Circuit.routings(), Earliest): // Few ways are open, so most packets need a search.
		return part.MatchingCost{PerPacket: 300 * float64(c.Inputs)}
	case c.Circuit != nil && slices.Contains(c.Circuit.routings(), TwoHop):
		return part.MatchingCost{PerPair: 20}
	case c.placed(VOQ):
		return part.MatchingCost{PerPair: 1}
	}
	return part.MatchingCost{}
}
