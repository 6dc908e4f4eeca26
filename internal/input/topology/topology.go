// Package topology turns a network section, and the file that it may name, into a graph.
package topology

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

// Build returns the graph of a valid section, and what was assumed about it. A link that has no length
// gets the usual one. On slots, each delay is rounded up to whole ones.
func Build(c network.Config, usual, slot units.Time) (*topo.Graph, fault.Warnings, error) {
	d, err := draft(c)
	if err != nil {
		return nil, nil, err
	}
	d.number()
	c.Directed = c.Directed || c.Topology.OneWay()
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
	if err := checkLengths(fibres); err != nil {
		return nil, nil, err
	}
	g := topo.New(d.Nodes, fibres, endpoints, topo.Rule{
		ByLength:   c.Metric == network.Length,
		LowestNext: c.Routing == network.Shortest || c.Routing == network.Alternate,
	})
	for port := 1; !c.Directed && port < len(endpoints); port++ {
		if !g.Reaches(0, port) {
			d.Warnings.Add("in-pieces", "network", "The network is in pieces: no route joins %.40q and %.40q. "+
				"Each endpoint sends only to those that it reaches.", d.Nodes[endpoints[0]].Name, d.Nodes[endpoints[port]].Name)
			break
		}
	}
	return g, d.Warnings, nil
}

// checkLengths refuses a network in which a route could outlast the clock.
func checkLengths(fibres []topo.Fibre) error {
	longest := map[int]units.Time{} // that leaves each node
	for _, f := range fibres {
		longest[f.From] = max(longest[f.From], f.Delay)
	}
	var sum units.Time
	for _, delay := range longest {
		sum = wire.Later(sum, delay)
	}
	if sum > units.MaxTime {
		return fault.Key("link.length", "the network's links add up to more than the limit of 100 days").Advise("shorten them")
	}
	return nil
}

func draft(c network.Config) (*Draft, error) {
	if c.File != "" {
		d, err := Read(c.File, c.LengthUnit)
		if err != nil {
			return nil, fault.At("network.file", err)
		}
		return d, nil
	}
	if c.Topology != "" {
		return shape(c), nil
	}
	d := &Draft{}
	for i, l := range c.Links {
		link := Link{Delay: units.Time(l.Length), Rate: l.Rate, Place: fmt.Sprintf("network.links[%d]", i)}
		if err := d.link(l.From, l.To, link); err != nil {
			return nil, err
		}
	}
	if len(c.Links) == 0 {
		return nil, fault.Key("network.links", "the list is empty").Advise("add one, such as {from: a, to: b}")
	}
	return d, nil
}

func (d *Draft) endpoints(names []string) (endpoints []int, err error) {
	for node := 0; names == nil && node < len(d.Nodes) && d.Nodes[node].Tier == d.Nodes[0].Tier; node++ {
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
	if len(endpoints) > topo.MaxEndpoints {
		return nil, fault.Key("network.endpoints", "%d endpoints are past the limit of %d", len(endpoints), topo.MaxEndpoints).
			Advise("list fewer here")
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
