package topology

import (
	"cmp"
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
	Rate     units.Rate // likewise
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
	l := Link{From: d.node(from), To: d.node(to), Delay: delay, Place: place}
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

// fibres gives each link its own. Unless links are directed, one that is written again the other way
// round is the same link, and has the shorter length.
func (d *Draft) fibres(directed bool, usual units.Time) (fibres []topo.Fibre, err error) {
	unanswered := map[[2]int][]int{} // the fibres back that no link has been written for
	for _, l := range d.Links {
		f := topo.Fibre{From: l.From, To: l.To, Delay: cmp.Or(l.Delay, usual), Rate: l.Rate, OneWay: directed}
		if f.Delay == 0 {
			return nil, fault.Key(l.Place, "the link from %.40q to %.40q has no length; give it one above 0, "+
				"or set link.length, such as 10km",
				d.Nodes[l.From].Name, d.Nodes[l.To].Name)
		}
		if waiting := unanswered[[2]int{l.From, l.To}]; len(waiting) > 0 {
			unanswered[[2]int{l.From, l.To}] = waiting[1:]
			there, back := &fibres[waiting[0]-1], &fibres[waiting[0]]
			there.Delay = min(there.Delay, f.Delay)
			there.Rate = cmp.Or(there.Rate, f.Rate)
			back.Delay, back.Rate = there.Delay, cmp.Or(f.Rate, there.Rate)
			continue
		}
		fibres = append(fibres, f)
		if !directed {
			f.From, f.To = l.To, l.From
			unanswered[[2]int{f.From, f.To}] = append(unanswered[[2]int{f.From, f.To}], len(fibres))
			fibres = append(fibres, f)
		}
		if len(fibres) > topo.MaxFibres {
			return nil, tooLarge(l.Place)
		}
	}
	return fibres, nil
}
