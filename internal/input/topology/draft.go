package topology

import (
	"cmp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Draft is a network as it was written.
type Draft struct {
	Nodes    []topo.Node // in order of first appearance
	Links    []Link
	Warnings fault.Warnings

	index map[string]int
	loops []string // the places of the links from a node to itself
}

// A Link joins two of a draft's nodes.
type Link struct {
	From, To   int
	Delay      units.Time // 0 if it was not given
	Rate       units.Rate // 0 if it is the switch's
	OneWay     bool
	AtOnePlace bool   // its ends are, so they give it no length
	Place      string // for messages: a key, or a file and a line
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

// link adds l between two nodes, unless they are the same.
func (d *Draft) link(from, to string, l Link) error {
	l.From, l.To = d.node(from), d.node(to)
	switch {
	case from == "" || to == "" || !utf8.ValidString(from+to):
		return fault.Input("%s: a node's name is empty, or is not UTF-8", l.Place).
			Advise("give the link both its ends, and save the file as UTF-8")
	case len(d.Nodes) > topo.MaxNodes || len(d.Links)+len(d.loops) >= maxLinks:
		return tooLarge(l.Place)
	case l.From == l.To:
		d.loops = append(d.loops, l.Place)
	default:
		d.Links = append(d.Links, l)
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

// fold returns a name without its case and its accents.
func fold(name string) string {
	folded, _, _ := transform.String(transform.Chain(norm.NFD, runes.Remove(runes.In(unicode.Mn)), cases.Fold()), name)
	return folded
}

// checkNames refuses two names that are most likely one node's.
func (d *Draft) checkNames() error {
	spellings, checked := map[string]string{}, make([]bool, len(d.Nodes))
	for _, l := range d.Links {
		for _, node := range []int{l.From, l.To} {
			if checked[node] {
				continue
			}
			name := d.Nodes[node].Name
			if other, taken := spellings[fold(name)]; taken {
				return fault.Input("%s: %.40q and %.40q differ only in case or accents", l.Place, name, other).
					Advise("spell them alike if they are one node, and rename one if they are two")
			}
			spellings[fold(name)], checked[node] = name, true
		}
	}
	return nil
}

// pairUp returns the links, each with its way back unless it is one way. A link from b to a is the way back
// of an earlier one from a to b that has none yet. Any other link is its own way back.
func (d *Draft) pairUp(directed bool) (pairs [][2]Link) {
	single := map[[2]int][]int{} // by their ends, the places in pairs
	for _, l := range d.Links {
		ends, reverse := [2]int{l.From, l.To}, [2]int{l.To, l.From}
		l.OneWay = l.OneWay || directed
		if waiting := single[reverse]; len(waiting) > 0 && !l.OneWay {
			pairs[waiting[0]][1], single[reverse] = l, waiting[1:]
			continue
		}
		if !l.OneWay {
			single[ends] = append(single[ends], len(pairs))
		}
		back := l
		back.From, back.To = l.To, l.From
		pairs = append(pairs, [2]Link{l, back})
	}
	return pairs
}

// fibres returns the fibres of all the links. One that has no length gets the usual one, and one that
// has two gets the shorter.
func (d *Draft) fibres(directed bool, usual units.Time) (fibres []topo.Fibre, err error) {
	if err := d.checkNames(); err != nil {
		return nil, err
	}
	if len(d.loops) > 0 && len(d.Links) == 0 {
		return nil, fault.Input("%s: every link joins a node to itself", d.loops[0]).Advise("add one between two nodes")
	} else if len(d.loops) > 0 {
		d.Warnings.Add("self-links", "network", "%s: a link from a node to itself is left out (%d in all)", d.loops[0], len(d.loops))
	}
	atOnePlace := 0
	for _, pair := range d.pairUp(directed) {
		there, back := pair[0], pair[1]
		delay := cmp.Or(min(there.Delay, back.Delay), there.Delay, back.Delay, usual)
		if delay == 0 && there.AtOnePlace {
			delay = 1000 * perMetre
			atOnePlace++
		}
		if delay == 0 {
			return nil, fault.Input("%s: the link from %.40q to %.40q has no length", there.Place,
				d.Nodes[there.From].Name, d.Nodes[there.To].Name).Advise("give it one above 0, or set link.length, such as 10km")
		}
		rate := cmp.Or(there.Rate, back.Rate)
		fibres = append(fibres, topo.Fibre{From: there.From, To: there.To, Delay: delay, Rate: rate, OneWay: there.OneWay})
		if !there.OneWay {
			fibres = append(fibres, topo.Fibre{From: back.From, To: back.To, Delay: delay, Rate: cmp.Or(back.Rate, rate)})
		}
		if len(fibres) > topo.MaxFibres {
			return nil, tooLarge(there.Place)
		}
	}
	if atOnePlace > 0 {
		d.Warnings.Add("one-place", "link.length", "The links between nodes at one place (%d in all) are taken to be 1 km long.", atOnePlace).
			Advise("Set link.length to choose another length.")
	}
	return fibres, nil
}
