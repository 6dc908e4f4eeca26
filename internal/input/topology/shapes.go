package topology

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/network"
)

// shape returns the draft of a valid section's regular shape. In one that has tiers, the endpoints come first.
func shape(c network.Config) *Draft {
	d := &Draft{}
	switch c.Topology {
	case network.LeafSpine:
		d.leafSpine(int(c.Leaves), int(c.Spines), int(c.Hosts))
	case network.FatTree:
		d.fatTree(int(c.Radix))
	case network.Clos:
		d.clos(int(c.Leaves), int(c.Spines), int(c.Hosts))
	case network.Benes:
		d.benes(int(c.Hosts))
	default:
		nodes := d.tier("", "", int(c.Nodes))
		for _, node := range nodes {
			for _, next := range neighbours(c, node) {
				d.join(node, next)
			}
		}
	}
	return d
}

// tier adds nodes that are named by a prefix and a number, and returns their places.
func (d *Draft) tier(name, prefix string, count int) (nodes []int) {
	for i := range count {
		node := d.node(prefix + strconv.Itoa(i))
		d.Nodes[node].Tier = name
		nodes = append(nodes, node)
	}
	return nodes
}

func (d *Draft) join(from, to int) {
	d.Links = append(d.Links, Link{From: from, To: to, Place: "network.topology"})
}

// mesh joins each node of one group to each of another.
func (d *Draft) mesh(from, to []int) {
	for _, a := range from {
		for _, b := range to {
			d.join(a, b)
		}
	}
}

// gather joins the hosts, in equal runs, to the switches.
func (d *Draft) gather(hosts, switches []int) {
	for i, host := range hosts {
		d.join(host, switches[i*len(switches)/len(hosts)])
	}
}

// scatter joins the switches to the hosts that gather would give them.
func (d *Draft) scatter(switches, hosts []int) {
	for i, host := range hosts {
		d.join(switches[i*len(switches)/len(hosts)], host)
	}
}

func (d *Draft) leafSpine(leaves, spines, hostsPerLeaf int) {
	hosts := d.tier(topo.Host, "h", leaves*hostsPerLeaf)
	lower := d.tier("leaf", "l", leaves)
	d.gather(hosts, lower)
	d.mesh(lower, d.tier("spine", "s", spines))
}

// fatTree has as many pods as its switches have ports (Al-Fares, Loukissas and Vahdat, 2008).
func (d *Draft) fatTree(radix int) {
	half := radix / 2
	hosts := d.tier(topo.Host, "h", radix*half*half)
	tops := d.tier("top of rack", "t", radix*half)
	aggregates := d.tier("aggregation", "a", radix*half)
	cores := d.tier("core", "c", half*half)
	d.gather(hosts, tops)
	for pod := range radix {
		d.mesh(tops[pod*half:][:half], aggregates[pod*half:][:half])
	}
	for i := range aggregates {
		d.mesh(aggregates[i:i+1], cores[i%half*half:][:half])
	}
}

func (d *Draft) clos(leaves, spines, hostsPerLeaf int) {
	hosts := d.tier(topo.Host, "h", leaves*hostsPerLeaf)
	first := d.tier("input", "i", leaves)
	middle := d.tier("middle", "m", spines)
	last := d.tier("output", "o", leaves)
	d.gather(hosts, first)
	d.mesh(first, middle)
	d.mesh(middle, last)
	d.scatter(last, hosts)
}

// benes is two butterflies back to back. Each switch feeds the one of its own number in the next stage,
// and the one that differs in a single bit: from the highest bit down to the lowest, and then up again.
func (d *Draft) benes(count int) {
	hosts := d.tier(topo.Host, "h", count)
	middle := bits.TrailingZeros(uint(count)) - 1
	stage := d.tier("stage 0", "s0-", count/2)
	d.gather(hosts, stage)
	for s := 1; s <= 2*middle; s++ {
		next := d.tier(fmt.Sprint("stage ", s), fmt.Sprintf("s%d-", s), count/2)
		bit := 1 << max(middle-s, s-middle-1)
		for i, node := range stage {
			d.join(node, next[i])
			d.join(node, next[i^bit])
		}
		stage = next
	}
	d.scatter(stage, hosts)
}

// neighbours returns the nodes that follow one in a line, a ring or a torus.
func neighbours(c network.Config, node int) (next []int) {
	nodes := int(c.Nodes)
	side := nodes
	if c.Topology == network.Torus {
		side = int(math.Sqrt(float64(nodes)))
	}
	wraps := c.Topology != network.Line && (side > 2 || c.Directed) // or the pair would be joined twice
	if column := node % side; column+1 < side || wraps {
		next = append(next, node-column+(column+1)%side)
	}
	if c.Topology == network.Torus && (node+side < nodes || wraps) {
		next = append(next, (node+side)%nodes)
	}
	return next
}
