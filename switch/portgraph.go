package opswitch

import (
	"math"
	"slices"
)

// A portGraph is some circuits between ports, with the fewest hops between any two.
type portGraph struct {
	out, in [][]uint16 // each port's peers, and the ports whose peer it is
	hops    [][]uint16 // by destination and then port; a row is found on first use
	found   []bool     // the rows that are up to date
	queue   []uint16
}

// unreachable is the hops to a port to which there is no way.
const unreachable = math.MaxUint16

func newPortGraph(ports int) *portGraph {
	return &portGraph{
		out: make([][]uint16, ports), in: make([][]uint16, ports), hops: make([][]uint16, ports), found: make([]bool, ports),
	}
}

// empty removes all circuits, and keeps the memory.
func (g *portGraph) empty() {
	for port := range g.out {
		g.out[port], g.in[port] = g.out[port][:0], g.in[port][:0]
	}
	clear(g.found)
}

func (g *portGraph) add(from, to int) {
	g.out[from] = append(g.out[from], uint16(to))
	g.in[to] = append(g.in[to], uint16(from))
}

// hopsTo returns the fewest hops from each port to a destination. It searches backwards from there, breadth first.
func (g *portGraph) hopsTo(destination int) []uint16 {
	if g.found[destination] {
		return g.hops[destination]
	}
	hops := slices.Grow(g.hops[destination][:0], len(g.out))[:len(g.out)]
	for port := range hops {
		hops[port] = unreachable
	}
	hops[destination] = 0
	g.queue = append(g.queue[:0], uint16(destination))
	for i := 0; i < len(g.queue) && len(g.queue) < len(hops); i++ {
		for _, port := range g.in[g.queue[i]] {
			if hops[port] == unreachable {
				hops[port] = hops[g.queue[i]] + 1
				g.queue = append(g.queue, port)
			}
		}
	}
	g.hops[destination], g.found[destination] = hops, true
	return hops
}

// nearer appends the peers of a port that lie on its shortest ways to a destination.
func (g *portGraph) nearer(into []int, port, destination int) []int {
	hops := g.hopsTo(destination)
	if hops[port] == 1 {
		return append(into, destination)
	}
	for _, peer := range g.out[port] {
		if int(hops[peer]) == int(hops[port])-1 {
			into = append(into, int(peer))
		}
	}
	return into
}
