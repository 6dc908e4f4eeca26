package plan

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/topology"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// maxNetworkChannels bounds the memory of a network's nodes.
const maxNetworkChannels = 1 << 20

// spareHops are what deflection may add to the longest route, unless network.max_hops is set.
const spareHops = 64

// layOut reads a network's topology, and finds its routes.
func (p *Plan) layOut() error {
	if p.Network == nil {
		return nil
	}
	g, warnings, err := topology.Build(*p.Network, units.Time(p.Link.Length), p.Framing.Slot)
	if err != nil {
		return err
	}
	if fibres := max(len(g.Fibres), len(g.Endpoints)); fibres*int(p.Switch.Wavelengths) > maxNetworkChannels {
		return fault.Key("switch.wavelengths", "%d on each of %d fibres are past the limit of %d channels; "+
			"write %d or less",
			p.Switch.Wavelengths, fibres, maxNetworkChannels, maxNetworkChannels/fibres)
	}
	for i := range g.Fibres {
		if g.Fibres[i].Rate == p.Switch.Rate {
			g.Fibres[i].Rate = 0
		}
	}
	p.Setup.Graph = g
	p.Warnings = append(p.Warnings, warnings...)
	return nil
}

// route keeps a pattern to the endpoints that each source can reach. Traffic whose pairs are given
// must have its routes.
func (p *Plan) route(m *Member) error {
	g := p.Setup.Graph
	if g == nil || g.Connected() {
		return nil
	}
	key := "traffic.model"
	if m.Section.Destinations == traffic.Matrix {
		key = "traffic.destinations"
	}
	for input := range m.Offer.Pattern {
		row := &m.Offer.Pattern[input]
		for output := range row.Loads() {
			if !g.Reaches(input, output) && (key != "traffic.model" || m.Traits.Scripted) {
				return fault.Key(key, "%v", g.NoRoute(input, output))
			}
		}
		*row = row.Only(func(output int) bool { return g.Reaches(input, output) })
	}
	return nil
}

// sections returns the switch section of each node.
func (p *Plan) sections() ([]*opswitch.Config, error) {
	g := p.Setup.Graph
	sections := slices.Repeat([]*opswitch.Config{&p.Switch}, len(g.Nodes))
	for i, override := range p.Network.Overrides {
		section, _ := p.Overridden(i)
		if err := p.chooseStep(&section); err != nil {
			return nil, fault.Under(err, "switch", spec.OverridePath(i))
		}
		for j, name := range override.Nodes {
			key := fmt.Sprintf("network.overrides[%d].nodes[%d]", i, j)
			node, err := topology.Find(g.Nodes, name, key)
			if err != nil {
				return nil, err
			}
			if sections[node] != &p.Switch {
				return nil, fault.Key(key, "node %.40q has an override already; give it one, with all its keys", name)
			}
			sections[node] = &section
		}
	}
	return sections, nil
}

func (p *Plan) buildNetwork() error {
	s, g, c := &p.Setup, p.Setup.Graph, p.Network
	sections, err := p.sections()
	if err != nil {
		return err
	}
	outages, err := topology.Outages(g, c.Outages)
	if err != nil {
		return err
	}
	p.Hops = topo.NewTimeline(g, outages, 0).MostHops()
	if p.Deflects() {
		c.MaxHops = cmp.Or(c.MaxHops, units.Count(p.Hops+spareHops))
	}
	n := fabric.Network{
		Graph: g, OffsetPerHop: c.OffsetPerHop, Outages: outages, RerouteAfter: c.RerouteAfter,
		Calls: p.Source.Calls, Paths: int(c.Paths), Sprays: c.Routing == network.Spray,
		Deflects: p.Deflects(), MaxHops: int(c.MaxHops),
	}
	for class := range s.Treats {
		n.Captured[class] = p.MemberOf(class).Section.Model == traffic.Pcap
	}
	s.FibreTimings = p.fibreTimings()
	addOutages(sections, g, outages)
	traits := map[*opswitch.Config]part.Node{}
	for node, section := range sections {
		if _, known := traits[section]; !known {
			traits[section] = section.Traits()
		}
		t := traits[section]
		blueprint, err := t.Build(p.siteOf(node))
		if err != nil {
			return err
		}
		n.Nodes = append(n.Nodes, fabric.Node{
			Blueprint: blueprint, Switching: section.SwitchingTime, Processing: section.ProcessingTime,
			Stores: t.StoreAndForward, Converts: t.Converts,
		})
		p.Nodes = append(p.Nodes, t)
		p.Switching = max(p.Switching, section.SwitchingTime)
	}
	s.Layout = n.Layout(s.Fabric, s.Treats)
	s.Crossing = p.crossing(s.Layout)
	p.describeNetwork()
	return p.checkRates()
}

// addOutages gives each node whose fibres fail a section of its own, with outages of those outputs.
func addOutages(sections []*opswitch.Config, g *topo.Graph, outages []topo.Outage) {
	for _, o := range outages {
		node := g.Fibres[o.Fibre].From
		first, _ := g.Out(node)
		section := *sections[node]
		section.Outages = append(section.Outages, opswitch.Outage{Output: units.Count(o.Fibre - first), From: o.From, To: o.To})
		sections[node] = &section
	}
}

// siteOf gives a node an output for each fibre that leaves it.
func (p *Plan) siteOf(node int) part.Site {
	s := &p.Setup
	first, end := s.Graph.Out(node)
	site := p.site(wire.Fabric{Inputs: 1, Outputs: max(end-first, 1), Wavelengths: s.Wavelengths, Timing: s.Timing})
	if slices.ContainsFunc(s.Graph.Fibres[first:end], hasOwnRate) {
		site.Timings = s.FibreTimings[first:end]
	}
	return site
}

// Deflects reports whether packets may leave their routes.
func (p *Plan) Deflects() bool { return p.Network != nil && p.Network.Routing == network.Deflection }

// describeNetwork makes Node say what holds for the network as a whole.
func (p *Plan) describeNetwork() {
	all := &p.Node
	for _, t := range p.Nodes {
		all.Lossless, all.Foreseeable = all.Lossless && t.Lossless, all.Foreseeable && t.Foreseeable
		all.StoreAndForward, all.Hybrid = all.StoreAndForward || t.StoreAndForward, all.Hybrid || t.Hybrid
		all.Converts, all.Reorders = all.Converts || t.Converts, all.Reorders || t.Reorders
		all.Custom, all.LongestDelay = all.Custom || t.Custom, max(all.LongestDelay, t.LongestDelay)
		all.Segments = all.Segments || t.Segments
	}
	all.FIFO = false
	all.Reorders = all.Reorders || p.Setup.Graph.Forks() || len(p.Network.Outages) > 0
	if p.Deflects() {
		all.Reorders, all.Foreseeable = true, false
		all.Lossless = all.Lossless && p.Hops <= int(p.Network.MaxHops)
		p.Hops = int(p.Network.MaxHops)
	}
}

// SentTo yields each port of a network that receives, with the load that each node sends to it. Each
// input's loads are multiplied by its scale. The next port's loads overwrite those of the last.
func (p *Plan) SentTo(scales []float64) iter.Seq2[int, []float64] {
	g := p.Setup.Graph
	return func(yield func(int, []float64) bool) {
		sent := make([]float64, len(g.Nodes))
		for port := range g.Endpoints {
			clear(sent)
			for input, node := range g.Endpoints {
				sent[node] = p.Offer.Pattern[input].LoadTo(port) * scales[input]
			}
			if slices.Max(sent) > 0 && !yield(port, sent) {
				return
			}
		}
	}
}
