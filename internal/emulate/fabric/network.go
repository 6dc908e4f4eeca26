package fabric

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Network is a graph of nodes, and how packets are routed among them.
type Network struct {
	Graph        *topo.Graph
	Nodes        []Node
	OffsetPerHop units.Time

	Captured [wire.MaxClasses]bool // by class: its packets come from a capture

	Calls    bool
	Paths    int  // that a call may try; 0 unless it has alternate routes
	Sprays   bool // even the packets of a flow draw their exits
	Deflects bool
	MaxHops  int

	Outages      []topo.Outage // which the nodes' blueprints know too
	RerouteAfter units.Time

	packed bool // packets share slots or bursts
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
				Lag:    fibre.Delay, PerByte: fibre.PerByte(shape.PerByte), Stores: n.Nodes[fibre.To].Stores,
				To: fibre.To, Input: uint16(i), Port: ports[fibre.To],
			}
			if shape.Slot == 0 {
				link.Lag = link.Total()
			}
			links = append(links, link)
		}
		l.add(Site{Blueprint: node.Blueprint, Converts: node.Converts}, links)
	}
	n.packed = shape.Packed
	l.NewRouter, l.OffsetPerHop = n.newRouter, n.OffsetPerHop
	if !g.Connected() {
		l.Admit = n.admit
	}
	return l
}

func (n Network) admit(p *wire.Packet) error {
	if !n.Graph.Reaches(int(p.Input), int(p.Output)) {
		return fault.Key("traffic", "%v", n.Graph.NoRoute(int(p.Input), int(p.Output)))
	}
	return nil
}
