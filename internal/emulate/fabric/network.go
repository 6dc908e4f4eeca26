package fabric

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Network is a graph of nodes, and how packets are routed among them.
type Network struct {
	Graph        *topo.Graph
	Nodes        []Node
	Calls        bool
	Deflects     bool
	MaxHops      int
	OffsetPerHop units.Time
}

// A Node is one node of a Network.
type Node struct {
	wire.Blueprint
	Switching, Processing units.Time
	Stores, Converts      bool
}

// Layout gives each node a site, and each fibre a link.
func (n Network) Layout(shape wire.Fabric, classes wire.Classes) *Layout {
	g := n.Graph
	l := newLayout(shape, classes)
	l.Entries, l.MaxHops, l.Calls = g.Endpoints, n.MaxHops, n.Calls
	ports := slices.Repeat([]int{Outside}, len(g.Nodes))
	for port, node := range g.Endpoints {
		ports[node] = port
	}
	for i, node := range n.Nodes {
		var links []Link
		first, end := g.Out(i)
		for _, fibre := range g.Fibres[first:end] {
			link := Link{
				Delays: wire.Delays{Fibre: fibre.Delay, Switching: node.Switching, Processing: node.Processing},
				Lag:    fibre.Delay, PerByte: shape.PerByte, Stores: n.Nodes[fibre.To].Stores,
				To: fibre.To, Input: uint16(i), Port: ports[fibre.To],
			}
			if shape.Slot == 0 {
				link.Lag = link.Total()
			}
			links = append(links, link)
		}
		l.add(Site{Blueprint: node.Blueprint, Converts: node.Converts}, links)
	}
	l.NewRouter, l.Admit = n.newRouter, n.admit
	if n.OffsetPerHop > 0 || slices.ContainsFunc(classes, func(c wire.Class) bool { return c.Offset > 0 }) {
		l.Lead = func(node int, p *wire.Packet) units.Time {
			return classes[p.Class].Offset + n.OffsetPerHop*units.Time(g.Toward(node, int(p.Output)).Hops)
		}
	}
	return l
}

func (n Network) admit(p *wire.Packet) error {
	if !n.Graph.Reaches(int(p.Input), int(p.Output)) {
		return fault.Key("traffic", "%v", n.Graph.NoRoute(int(p.Input), int(p.Output)))
	}
	return nil
}

func (n Network) newRouter(seed random.Seed) wire.Router {
	if !n.Deflects {
		return shortest{n.Graph}
	}
	d := &deflection{shortest: shortest{n.Graph}}
	for node := range n.Nodes {
		d.streams = append(d.streams, seed.Stream(random.Routes, node))
	}
	return d
}

// shortest is the router that keeps each pair of endpoints to one route.
type shortest struct{ graph *topo.Graph }

func (s shortest) Exits(into []int, node int, j *wire.Journey, _ units.Time) []int {
	if exit := s.graph.Exit(node, int(j.Output)); exit >= 0 {
		return append(into, exit)
	}
	return into
}
