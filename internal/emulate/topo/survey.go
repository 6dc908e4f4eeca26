package topo

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A survey is what holds over all pairs of ports. It keeps none of their routes.
type survey struct {
	apart [][]bool // by output and then input: there is no route. A row is nil if all reach its output
	hops  int
	delay units.Time
	forks bool
}

func (g *Graph) takeSurvey() *survey {
	s := &survey{apart: make([][]bool, len(g.Endpoints))}
	var shared *Routes      // to the node that was searched last, which the next host may hang on too
	var delays []units.Time // of those
	for output, destination := range g.Endpoints {
		last, hangs := g.lastFibre(destination)
		target, lastDelay := destination, units.Time(0)
		if hangs {
			target, lastDelay = g.Fibres[last].From, g.Fibres[last].Delay
		}
		if shared == nil || shared.destination != target {
			shared, delays = g.findRoutes(target)
			s.forks = s.forks || slices.ContainsFunc(shared.steps, func(s step) bool { return s.exits > 1 })
		}
		routes := shared
		if hangs {
			routes = g.goOn(shared, last)
		}
		for input, node := range g.Endpoints {
			switch hops := routes.Hops(node); {
			case hops > 0:
				s.hops = max(s.hops, hops)
				s.delay = max(s.delay, wire.Later(delays[node], lastDelay))
			case input != output:
				if s.apart[output] == nil {
					s.apart[output] = make([]bool, len(g.Endpoints))
				}
				s.apart[output][input] = true
			}
		}
	}
	return s
}

// Reaches reports whether there is a route between two ports.
func (g *Graph) Reaches(input, output int) bool {
	apart := g.survey().apart[output]
	return apart == nil || !apart[input]
}

// Receivers counts the ports to which some other has a route.
func (g *Graph) Receivers() (count int) {
	for output, apart := range g.survey().apart {
		if apart == nil || slices.Contains(apart[:output], false) || slices.Contains(apart[output+1:], false) {
			count++
		}
	}
	return count
}

// Connected reports whether there is a route between any two ports.
func (g *Graph) Connected() bool {
	return !slices.ContainsFunc(g.survey().apart, func(apart []bool) bool { return apart != nil })
}

// Longest returns the most hops, and the longest delay, of any route between ports.
func (g *Graph) Longest() (hops int, delay units.Time) { return g.survey().hops, g.survey().delay }

// Forks reports whether some node has a choice of exits.
func (g *Graph) Forks() bool { return g.survey().forks }
