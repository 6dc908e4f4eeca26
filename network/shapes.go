package network

import (
	"math"
	"math/bits"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Topology is a regular shape.
type Topology string

// The shapes. The hosts of those in tiers are the endpoints, and never forward.
const (
	Line      Topology = "line"
	Ring      Topology = "ring"
	Torus     Topology = "torus"      // of k·k nodes: node i is joined to the next in its row, and to i + k
	LeafSpine Topology = "leaf-spine" // each leaf is joined to each spine
	FatTree   Topology = "fat-tree"   // three tiers of switches with Radix ports
	Clos      Topology = "clos"       // one way through Leaves, Spines and Leaves again
	Benes     Topology = "benes"      // one way through 2·lg(Hosts) − 1 stages of 2x2 switches
)

// Tiered reports whether the shape is a fabric in tiers.
func (t Topology) Tiered() bool { return t == LeafSpine || t == FatTree || t.OneWay() }

// OneWay reports whether each of the shape's links is a single fibre.
func (t Topology) OneWay() bool { return t == Clos || t == Benes }

// A dimension is a key that gives a shape its size.
type dimension struct {
	key     string
	value   *units.Count
	example units.Count // 0 if the key may be left out
}

func (c *Config) dimensions() []dimension {
	switch c.Topology {
	case "":
		return nil
	case LeafSpine:
		return []dimension{{"hosts", &c.Hosts, 0}, {"spines", &c.Spines, 4}, {"leaves", &c.Leaves, 8}}
	case Clos:
		return []dimension{{"hosts", &c.Hosts, 4}, {"spines", &c.Spines, 4}, {"leaves", &c.Leaves, 4}}
	case FatTree:
		return []dimension{{"radix", &c.Radix, 4}}
	case Benes:
		return []dimension{{"hosts", &c.Hosts, 16}}
	}
	return []dimension{{"nodes", &c.Nodes, 16}}
}

// flaw says why a shape cannot be built, or is empty if it can.
func (c *Config) flaw() string {
	side := units.Count(math.Sqrt(float64(c.Nodes)))
	nodes, endpoints, fibres := c.size()
	switch {
	case c.Topology == Torus && side*side != c.Nodes:
		return "a torus has a square number of nodes"
	case c.Topology == FatTree && c.Radix%2 != 0:
		return "a fat tree's switches have as many ports up as down, and so an even number"
	case c.Topology == Benes && bits.OnesCount(uint(c.Hosts)) != 1:
		return "a Benes fabric's hosts are a power of two"
	case endpoints < 2:
		return "no node sends to itself, so the shape needs two endpoints or more"
	case nodes > topo.MaxNodes || fibres > topo.MaxFibres || endpoints > topo.MaxEndpoints && c.Endpoints == nil:
		return "the shape is past the limit of 8,192 nodes, 4,096 endpoints and 65,536 fibres"
	}
	return ""
}

// size counts the parts of a shape. For a line, a ring and a torus the fibres are at most so many.
func (c *Config) size() (nodes, endpoints, fibres units.Count) {
	hosts := c.Leaves * c.Hosts
	switch c.Topology {
	case LeafSpine:
		return hosts + c.Leaves + c.Spines, max(hosts, c.Leaves), 2 * (hosts + c.Leaves*c.Spines)
	case Clos:
		return hosts + 2*c.Leaves + c.Spines, hosts, 2 * (hosts + c.Leaves*c.Spines)
	case FatTree:
		hosts = c.Radix * c.Radix * c.Radix / 4
		return hosts + 5*c.Radix*c.Radix/4, hosts, 6 * hosts
	case Benes:
		stages := units.Count(2*bits.TrailingZeros(uint(c.Hosts)) - 1)
		return c.Hosts + stages*c.Hosts/2, c.Hosts, (stages + 1) * c.Hosts
	}
	return c.Nodes, c.Nodes, 4 * c.Nodes
}

// validateShape refuses a shape that cannot be built. It names the key that needs the least change.
func (c Config) validateShape() error {
	dimensions := c.dimensions()
	for _, d := range dimensions {
		if *d.value == 0 && d.example > 0 {
			return fault.Key("network."+d.key, "network.topology %s needs this key", c.Topology).
				Advise("add it, such as %s: %d", d.key, d.example)
		}
	}
	if dimensions == nil || c.flaw() == "" {
		return nil
	}
	flaw := c.flaw()
	for change := units.Count(1); change < topo.MaxNodes; change++ {
		for _, d := range dimensions {
			given := *d.value
			for _, *d.value = range []units.Count{given - change, given + change} {
				if given > 0 && *d.value > 0 && c.flaw() == "" {
					return fault.Key("network."+d.key, "%s", flaw).Advise("the nearest value that would do is %d", *d.value)
				}
			}
			*d.value = given
		}
	}
	return fault.Key("network.leaves", "%s", flaw).Advise("lower it together with network.spines and network.hosts")
}
