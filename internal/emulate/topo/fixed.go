package topo

import "opsemu.example/opsemu/units"

// A Step is the size of the routes between two ports.
type Step struct {
	Hops  int
	Delay units.Time // the least of their fibres
}

// Route returns the size of the routes between two ports.
func (g *Graph) Route(input, output int) Step {
	delay := g.Least(input, output, func(fibre int) float64 { return float64(g.Fibres[fibre].Delay) })
	return Step{g.Hops(input, output), units.Time(delay)}
}
