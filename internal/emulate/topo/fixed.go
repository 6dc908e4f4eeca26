package topo

import (
	"iter"
	"slices"

	"opsemu.example/opsemu/units"
)

// A Step is the lowest route from one node to a destination.
type Step struct {
	Hops  int32
	Delay units.Time // of its fibres
}

// Toward returns the lowest route from a node to a port.
func (g *Graph) Toward(node, port int) (route Step) {
	for fibre := range g.along(node, port) {
		route.Hops++
		route.Delay += g.Fibres[fibre].Delay
	}
	return route
}

// Route returns the lowest route between two ports.
func (g *Graph) Route(input, output int) Step { return g.Toward(g.Endpoints[input], output) }

// Exit returns the lowest output by which a node sends toward a port, or -1 if it sends by none.
func (g *Graph) Exit(node, port int) int {
	if exits := g.RoutesTo(port).Exits(node); len(exits) > 0 {
		return int(exits[0])
	}
	return -1
}

// Leads reports whether a port can be reached by way of a fibre, and whether by a shortest path.
func (g *Graph) Leads(fibre, port int) (reaches, shortest bool) {
	node := g.Fibres[fibre].From
	return g.Passable(fibre, port), slices.Contains(g.RoutesTo(port).Exits(node), uint16(fibre-g.first[node]))
}

// Along yields the fibres of the lowest route between two ports.
func (g *Graph) Along(input, output int) iter.Seq[int] { return g.along(g.Endpoints[input], output) }

func (g *Graph) along(node, port int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for exit := g.Exit(node, port); exit >= 0 && yield(g.first[node]+exit); exit = g.Exit(node, port) {
			node = g.Fibres[g.first[node]+exit].To
		}
	}
}
