package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Draft is a network as it was written.
type Draft struct {
	Nodes    []topo.Node // in order of first appearance
	Links    []Link
	Warnings []string

	index map[string]int
}

// A Link joins two of a draft's nodes.
type Link struct {
	From, To int
	Delay    units.Time // 0 if it was not given
	Place    string     // for messages: a key, or a file and a line
}

// node returns the place of a node, and adds it if it is new.
func (d *Draft) node(name string) int {
	if d.index == nil {
		d.index = map[string]int{}
	}
	if _, known := d.index[name]; !known {
		d.index[name] = len(d.Nodes)
		d.Nodes = append(d.Nodes, topo.Node{Name: name})
	}
	return d.index[name]
}

// maxLinks leaves room for links that are listed in both directions, or several times.
const maxLinks = 4 * topo.MaxFibres

func (d *Draft) link(from, to string, delay units.Time, place string) error {
	l := Link{d.node(from), d.node(to), delay, place}
	d.Links = append(d.Links, l)
	switch {
	case from == "" || to == "" || !utf8.ValidString(from+to):
		return fault.Key(place, "a node's name is empty, or is not UTF-8; give the link both its ends, "+
			"and save the file as UTF-8")
	case l.From == l.To:
		return fault.Key(place, "the link joins %.40q to itself; remove it", from)
	case len(d.Nodes) > topo.MaxNodes || len(d.Links) > maxLinks:
		return tooLarge(place)
	}
	return nil
}

func tooLarge(place string) error {
	return fault.Key(place, "the network is past the limit of %d nodes and %d fibres; make it smaller", topo.MaxNodes,
		topo.MaxFibres)
}

// number puts the nodes in order of their names, if those are all whole numbers.
func (d *Draft) number() {
	values := map[string]int{}
	for _, node := range d.Nodes {
		value, err := strconv.Atoi(node.Name)
		if err != nil {
			return
		}
		values[node.Name] = value
	}
	before := slices.Clone(d.Nodes)
	slices.SortStableFunc(d.Nodes, func(a, b topo.Node) int { return cmp.Compare(values[a.Name], values[b.Name]) })
	for i, node := range d.Nodes {
		d.index[node.Name] = i
	}
	for i, l := range d.Links {
		d.Links[i].From, d.Links[i].To = d.index[before[l.From].Name], d.index[before[l.To].Name]
	}
}

// fibres merges parallel links into the shortest of them.
func (d *Draft) fibres(directed bool, usual units.Time) (fibres []topo.Fibre, err error) {
	delays := map[[2]int]units.Time{}
	var parallel []Link
	for _, l := range d.Links {
		delay := cmp.Or(l.Delay, usual)
		if delay == 0 {
			return nil, fault.Key(l.Place, "the link from %.40q to %.40q has no length; give it one above 0, "+
				"or set link.length, such as 10km",
				d.Nodes[l.From].Name, d.Nodes[l.To].Name)
		}
		if known, ok := delays[[2]int{l.From, l.To}]; ok {
			delay, parallel = min(delay, known), append(parallel, l)
		}
		delays[[2]int{l.From, l.To}] = delay
		if !directed {
			delays[[2]int{l.To, l.From}] = delay
		}
		if len(delays) > topo.MaxFibres {
			return nil, tooLarge(l.Place)
		}
	}
	if len(parallel) > 0 {
		l := parallel[0]
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s: %.40q and %.40q are joined already. "+
			"Parallel links (%d in all) are merged into "+
			"the shortest, and add no wavelengths.", l.Place, d.Nodes[l.From].Name, d.Nodes[l.To].Name, len(parallel)))
	}
	for ends, delay := range delays {
		fibres = append(fibres, topo.Fibre{From: ends[0], To: ends[1], Delay: delay})
	}
	return fibres, nil
}
