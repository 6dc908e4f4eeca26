// Package topo is the graph of a network, and its shortest routes.
package topo

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// The limits of a network.
const (
	MaxNodes     = 8192
	MaxEndpoints = 4096
	MaxFibres    = 65536
)

// A Node is a place where fibres meet.
type Node struct {
	Name                string
	Latitude, Longitude *float64 // in degrees; nil if they are not known
	Tier                string   // in a fabric that has tiers
}

// Host is the tier of the nodes that never forward.
const Host = "host"

// A Fibre is one direction of a link.
type Fibre struct {
	From, To int
	Delay    units.Time
	Rate     units.Rate // of each wavelength; 0 if it is the switch's
	OneWay   bool       // its link has no fibre back
}

// PerByte returns the picoseconds that a byte takes on the fibre, given those at the switch's rate.
func (f *Fibre) PerByte(usual float64) float64 {
	if f.Rate == 0 {
		return usual
	}
	return wire.PerByte(f.Rate)
}

// A Rule says which paths are routes.
type Rule struct {
	ByLength   bool // they have the least delay, and not the fewest hops
	LowestNext bool // of equal next nodes they take only the lowest-numbered
}

// A Graph is a network with its routes. Those to each port are found when they are first asked for,
// so memory follows the traffic. Any goroutine may use it.
type Graph struct {
	Nodes     []Node
	Fibres    []Fibre // in order of From, then To
	Endpoints []int   // the node of each port
	Rule

	first []int     // each node's first fibre, and then how many there are
	into  [][]int32 // the fibres that reach each node
	hosts []bool    // by node
	down  []bool    // by fibre: the routes avoid it

	toward []atomic.Pointer[Routes] // by node
	survey func() *survey
	paths  *sync.Map // the results of Loopless, by its arguments
}

// New returns the graph of some nodes and fibres. It sorts the fibres.
func New(nodes []Node, fibres []Fibre, endpoints []int, rule Rule) *Graph {
	slices.SortStableFunc(fibres, func(a, b Fibre) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	g := Graph{Nodes: nodes, Fibres: fibres, Endpoints: endpoints, Rule: rule, into: make([][]int32, len(nodes))}
	for node := range len(nodes) + 1 {
		g.first = append(g.first, sort.Search(len(fibres), func(i int) bool { return fibres[i].From >= node }))
	}
	for i, f := range fibres {
		g.into[f.To] = append(g.into[f.To], int32(i))
	}
	for _, node := range nodes {
		g.hosts = append(g.hosts, node.Tier == Host)
	}
	return g.Without(nil)
}

// Without returns the same network, with routes that avoid the given fibres.
func (g Graph) Without(fibres []int) *Graph {
	g.down = make([]bool, len(g.Fibres))
	for _, fibre := range fibres {
		g.down[fibre] = true
	}
	g.toward = make([]atomic.Pointer[Routes], len(g.Nodes))
	g.survey = sync.OnceValue(g.takeSurvey)
	g.paths = new(sync.Map)
	return &g
}

// Down reports whether the routes avoid a fibre.
func (g *Graph) Down(fibre int) bool { return g.down[fibre] }

// Out returns the fibres [from, to) that leave a node. They are its outputs, in order.
func (g *Graph) Out(node int) (from, to int) { return g.first[node], g.first[node+1] }

// Between returns the fibres from one node to another.
func (g *Graph) Between(from, to int) (fibres []int) {
	for fibre, end := g.Out(from); fibre < end; fibre++ {
		if g.Fibres[fibre].To == to {
			fibres = append(fibres, fibre)
		}
	}
	return fibres
}

// Shortest returns the delay of the shortest fibre.
func (g *Graph) Shortest() units.Time {
	return slices.MinFunc(g.Fibres, func(a, b Fibre) int { return cmp.Compare(a.Delay, b.Delay) }).Delay
}

// NoRoute returns the complaint about traffic between two ports that have no route.
func (g *Graph) NoRoute(input, output int) error {
	return fmt.Errorf("there is traffic from node %.40q to node %.40q, and no route; add a link, "+
		"or change network.endpoints",
		g.Nodes[g.Endpoints[input]].Name, g.Nodes[g.Endpoints[output]].Name)
}

// FibreName returns how messages name a fibre.
func (g *Graph) FibreName(fibre int) string {
	f := &g.Fibres[fibre]
	return fmt.Sprintf("the fibre from %.40q to %.40q", g.Nodes[f.From].Name, g.Nodes[f.To].Name)
}
