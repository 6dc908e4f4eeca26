package topo

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Routes are the ways from every node to one.
type Routes struct {
	destination int
	// The routes to a host that hangs on one fibre are those to the node before it, and then that fibre.
	// So all the hosts of a leaf share its steps.
	beforeHost int // that node, or noNode
	toHost     [1]uint16

	steps []step // by node
	// exits holds the lists that the steps point into. It begins with 0, 1, 2 and so on, so a list of
	// neighbouring outputs, as nearly all are, takes no room of its own.
	exits []uint16
}

const noNode = -1

// A step is a node's part of the routes. It has no exits at the destination, and where there is no route.
type step struct {
	first       uint32
	exits, hops uint16
}

// Exits returns the outputs of a node that lie on the routes, in rising order.
func (r *Routes) Exits(node int) []uint16 {
	if r.beforeHost != noNode {
		switch node {
		case r.beforeHost:
			return r.toHost[:]
		case r.destination:
			return nil
		}
	}
	s := r.steps[node]
	return r.exits[s.first : s.first+uint32(s.exits)]
}

// Hops returns the most hops of a route from a node. So it falls with each fibre along any route.
func (r *Routes) Hops(node int) int {
	hops := int(r.steps[node].hops)
	switch {
	case node == r.destination:
		return 0
	case r.beforeHost != noNode && (hops > 0 || node == r.beforeHost):
		return hops + 1
	}
	return hops
}

// FarthestFirst returns the nodes that have exits, each before those that it sends to.
func (r *Routes) FarthestFirst() []int {
	places := make([]int, len(r.steps)+1) // a counting sort by hops
	for node := range r.steps {
		places[r.Hops(node)]++
	}
	listed := 0
	for hops := len(r.steps); hops > 0; hops-- {
		places[hops], listed = listed, listed+places[hops]
	}
	nodes := make([]int, listed)
	for node := range r.steps {
		if hops := r.Hops(node); hops > 0 {
			nodes[places[hops]] = node
			places[hops]++
		}
	}
	return nodes
}

// RoutesTo returns the routes to a port.
func (g *Graph) RoutesTo(port int) *Routes { return g.routesToNode(g.Endpoints[port]) }

func (g *Graph) routesToNode(node int) *Routes {
	if routes := g.toward[node].Load(); routes != nil {
		return routes
	}
	return g.keepRoutes(node)
}

// keepRoutes may run on two goroutines at once, which find the same routes.
func (g *Graph) keepRoutes(node int) (routes *Routes) {
	if last, hangs := g.lastFibre(node); hangs {
		routes = g.goOn(g.routesToNode(g.Fibres[last].From), last)
	} else {
		routes, _ = g.findRoutes(node)
	}
	g.toward[node].Store(routes)
	return routes
}

// lastFibre returns the one fibre by which a switch feeds a host, or false for any other node.
func (g *Graph) lastFibre(node int) (fibre int, hangs bool) {
	if !g.hosts[node] || len(g.into[node]) != 1 {
		return 0, false
	}
	fibre = int(g.into[node][0])
	return fibre, !g.down[fibre] && !g.hosts[g.Fibres[fibre].From]
}

// goOn returns the routes to a host, from those to the switch that feeds it by a given fibre.
func (g *Graph) goOn(toSwitch *Routes, fibre int) *Routes {
	r, f := *toSwitch, &g.Fibres[fibre]
	r.destination, r.beforeHost = f.To, f.From
	r.toHost[0] = uint16(fibre - g.first[f.From])
	return &r
}

// findRoutes also returns, by node, the longest delay of a route from there.
func (g *Graph) findRoutes(destination int) (*Routes, []units.Time) {
	s := g.search(destination, g.down)
	r := &Routes{destination: destination, beforeHost: noNode, steps: make([]step, len(g.Nodes))}
	delays := make([]units.Time, len(g.Nodes))
	var exits, scattered []uint16
	var apart []int // the nodes whose exits are in scattered
	for _, node := range s.nearestFirst[1:] {
		exits = s.exits(exits[:0], node, g.LowestNext)
		step := &r.steps[node]
		for _, exit := range exits {
			f := &g.Fibres[g.first[node]+int(exit)]
			step.hops = max(step.hops, r.steps[f.To].hops+1)
			delays[node] = max(delays[node], wire.Later(delays[f.To], f.Delay))
		}
		step.first, step.exits = uint32(exits[0]), uint16(len(exits))
		last := int(exits[len(exits)-1])
		if last-int(exits[0]) >= len(exits) {
			step.first = uint32(len(scattered))
			scattered, apart = append(scattered, exits...), append(apart, node)
		}
		for len(r.exits) <= last {
			r.exits = append(r.exits, uint16(len(r.exits)))
		}
	}
	for _, node := range apart {
		r.steps[node].first += uint32(len(r.exits))
	}
	r.exits = slices.Concat(r.exits, scattered)
	return r, delays
}

// A search holds the distances from every node to one, in the graph's metric.
type search struct {
	*Graph
	destination  int
	closed       []bool       // by fibre
	distances    []units.Time // wire.Never where there is no path
	nearestFirst []int        // the nodes that have a path
}

// search is Dijkstra's, backwards from the destination, over the fibres that are not closed.
func (g *Graph) search(destination int, closed []bool) *search {
	s := &search{Graph: g, destination: destination, closed: closed}
	s.distances = slices.Repeat([]units.Time{wire.Never}, len(g.Nodes))
	s.distances[destination] = 0
	s.nearestFirst = make([]int, 0, len(g.Nodes))
	var frontier ladder.Queue[int]
	frontier.Push(0, destination)
	for frontier.Len() > 0 {
		distance, node := frontier.Pop()
		if distance > s.distances[node] {
			continue
		}
		s.nearestFirst = append(s.nearestFirst, node)
		if !g.admits(node, destination) {
			continue
		}
		for _, fibre := range g.into[node] {
			f := &g.Fibres[fibre]
			if further := distance + g.cost(f); further < s.distances[f.From] && !closed[fibre] {
				s.distances[f.From] = further
				frontier.Push(further, f.From)
			}
		}
	}
	return s
}

// admits reports whether a packet for a destination may enter a node.
func (g *Graph) admits(node, destination int) bool { return !g.hosts[node] || node == destination }

func (g *Graph) cost(f *Fibre) units.Time {
	if g.ByLength {
		return f.Delay
	}
	return 1
}

// exits appends the outputs of a node that lie on shortest paths, or only those to the lowest next node.
func (s *search) exits(exits []uint16, node int, lowestNext bool) []uint16 {
	first, end := s.Out(node)
	for fibre := first; fibre < end; fibre++ {
		f := &s.Fibres[fibre]
		if s.distances[f.To] != s.distances[node]-s.cost(f) || s.closed[fibre] || !s.admits(f.To, s.destination) {
			continue
		}
		if lowestNext && len(exits) > 0 && f.To != s.Fibres[first+int(exits[0])].To {
			break
		}
		exits = append(exits, uint16(fibre-first))
	}
	return exits
}

// Passable reports whether a port can be reached by way of a fibre, if not by a shortest path.
func (g *Graph) Passable(fibre, port int) bool {
	next, destination := g.Fibres[fibre].To, g.Endpoints[port]
	return !g.down[fibre] && (next == destination || !g.hosts[next] && g.RoutesTo(port).Hops(next) > 0)
}

// Hops returns the most hops of a route between two ports.
func (g *Graph) Hops(input, output int) int { return g.RoutesTo(output).Hops(g.Endpoints[input]) }

// Least returns the least cost of a route between two ports. Cost gives that of a route from its first
// fibre and the cost of the rest, which for no fibres is 0.
func (g *Graph) Least(input, output int, cost func(fibre int, rest float64) float64) float64 {
	routes := g.RoutesTo(output)
	least := map[int]float64{g.Endpoints[output]: 0} // from each node
	var from func(node int) float64
	from = func(node int) float64 {
		if sum, known := least[node]; known {
			return sum
		}
		sum := math.Inf(1)
		for _, exit := range routes.Exits(node) {
			fibre := g.first[node] + int(exit)
			sum = min(sum, cost(fibre, from(g.Fibres[fibre].To)))
		}
		least[node] = sum
		return sum
	}
	return from(g.Endpoints[input])
}

// Carry adds to each fibre's load what the nodes send to one port, which each node splits evenly among
// its exits. It adds to sent what passes through each node.
func (g *Graph) Carry(port int, sent, loads []float64) {
	routes := g.RoutesTo(port)
	for _, node := range routes.FarthestFirst() {
		exits := routes.Exits(node)
		for _, exit := range exits {
			fibre, share := g.first[node]+int(exit), sent[node]/float64(len(exits))
			loads[fibre] += share
			sent[g.Fibres[fibre].To] += share
		}
	}
}
