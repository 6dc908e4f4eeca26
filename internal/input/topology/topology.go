// Package topology turns a network section, and the file that it may name, into a graph.
package topology

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

// Build returns the graph of a valid section, and what was assumed about it. A link that has no length
// gets the usual one. On slots, each delay is rounded up to whole ones.
func Build(c network.Config, usual, slot units.Time) (*topo.Graph, []string, error) {
	d, err := draft(c)
	if err != nil {
		return nil, nil, err
	}
	d.number()
	fibres, err := d.fibres(c.Directed, usual)
	if err != nil {
		return nil, nil, err
	}
	for i := 0; slot > 0 && i < len(fibres); i++ {
		fibres[i].Delay = wire.RoundUp(fibres[i].Delay, slot)
	}
	endpoints, err := d.endpoints(c.Endpoints)
	if err != nil {
		return nil, nil, err
	}
	g := topo.New(d.Nodes, fibres, endpoints, c.Metric == network.Length)
	for port := 1; !c.Directed && port < len(endpoints); port++ {
		if !g.Reaches(0, port) {
			return g, append(d.Warnings, fmt.Sprintf("The network is in pieces: no route joins %.40q and %.40q. "+
				"Each endpoint sends "+
				"only to those that it reaches.", d.Nodes[endpoints[0]].Name, d.Nodes[endpoints[port]].Name)), nil
		}
	}
	return g, d.Warnings, nil
}

func draft(c network.Config) (*Draft, error) {
	if c.File != "" {
		d, err := Read(c.File, c.Directed)
		if err != nil {
			return nil, fmt.Errorf("network.file: %w", err)
		}
		return d, nil
	}
	d := &Draft{}
	for i, l := range c.Links {
		if err := d.link(l.From, l.To, units.Time(l.Length), fmt.Sprintf("network.links[%d]", i)); err != nil {
			return nil, err
		}
	}
	for node := range int(c.Nodes) {
		for _, next := range neighbours(c, node) {
			if err := d.link(strconv.Itoa(node), strconv.Itoa(next), 0, "network.topology"); err != nil {
				return nil, err
			}
		}
	}
	if len(d.Links) == 0 {
		return nil, fault.Key("network.links", "the list is empty").Advise("add one, such as {from: a, to: b}")
	}
	return d, nil
}

// neighbours returns the nodes that follow one in a regular shape.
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

func (d *Draft) endpoints(names []string) (endpoints []int, err error) {
	for node := 0; names == nil && node < len(d.Nodes); node++ {
		endpoints = append(endpoints, node)
	}
	for i, name := range names {
		node, err := Find(d.Nodes, name, fmt.Sprintf("network.endpoints[%d]", i))
		if err != nil {
			return nil, err
		}
		endpoints = append(endpoints, node)
	}
	slices.Sort(endpoints)
	endpoints = slices.Compact(endpoints)
	if len(endpoints) < 2 {
		return nil, fault.Key("network.endpoints", "no node sends to itself, so list two or more")
	}
	return endpoints, nil
}

// Find returns the place of the node that a key names.
func Find(nodes []topo.Node, name, key string) (int, error) {
	var names []string
	for i, node := range nodes {
		if node.Name == name {
			return i, nil
		}
		names = append(names, node.Name)
	}
	return 0, fault.Key(key, "the network has no node %.40q", name).
		Advise("name one of its nodes, such as %.40q", keys.Nearest(name, names))
}
