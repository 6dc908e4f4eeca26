package topology

import (
	"fmt"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
)

// Outages finds the fibres of each outage of a link. Parallel links fail together.
func Outages(g *topo.Graph, outages []network.Outage) (found []topo.Outage, err error) {
	for i, o := range outages {
		key := fmt.Sprintf("network.outages[%d].link", i)
		var ends [2]int
		for end, name := range o.Link {
			if ends[end], err = Find(g.Nodes, name, key); err != nil {
				return nil, err
			}
		}
		fibres := g.Between(ends[0], ends[1])
		if fibres == nil {
			return nil, fault.Key(key, "no link leads from %.40q to %.40q", o.Link[0], o.Link[1]).
				Advise("the nearest that does exist is %s", nearestLink(g, ends[0], ends[1]))
		}
		for _, back := range g.Between(ends[1], ends[0]) {
			if !g.Fibres[back].OneWay {
				fibres = append(fibres, back)
			}
		}
		for _, fibre := range fibres {
			found = append(found, topo.Outage{Fibre: fibre, From: o.From, To: o.To})
		}
	}
	return found, nil
}

// nearestLink returns a link that a user may have meant: the same one turned round, or another from
// the first node, or else any.
func nearestLink(g *topo.Graph, from, to int) string {
	first, end := g.Out(from)
	if g.Between(to, from) != nil {
		return fmt.Sprintf("[%.40q, %.40q]", g.Nodes[to].Name, g.Nodes[from].Name)
	}
	if first == end {
		from = g.Fibres[0].From
		first, end = g.Out(from)
	}
	var names []string
	for _, f := range g.Fibres[first:end] {
		names = append(names, g.Nodes[f.To].Name)
	}
	return fmt.Sprintf("[%.40q, %.40q]", g.Nodes[from].Name, keys.Nearest(g.Nodes[to].Name, names))
}
