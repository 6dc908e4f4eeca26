package plan

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/part"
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
	p.Setup.Graph = g
	for _, text := range warnings {
		p.Warnings.Add("topology", "network", "%s", text)
	}
	return nil
}

// route keeps a pattern to the endpoints that each source can reach. Traffic whose pairs are given
// must have its routes.
func (p *Plan) route(m *Member) error {
	g := p.Setup.Graph
	if g == nil {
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
	s, g := &p.Setup, p.Setup.Graph
	sections, err := p.sections()
	if err != nil {
		return err
	}
	n := fabric.Network{
		Graph: g, Calls: p.Source.Calls, Deflects: p.Deflects(),
		MaxHops: int(p.Network.MaxHops), OffsetPerHop: p.Network.OffsetPerHop,
	}
	traits := map[*opswitch.Config]part.Node{}
	for node, section := range sections {
		if _, known := traits[section]; !known {
			traits[section] = part.NodeOf(*section)
		}
		t := traits[section]
		from, to := g.Out(node)
		site := p.site(wire.Fabric{Inputs: 1, Outputs: max(to-from, 1), Wavelengths: s.Wavelengths, Timing: s.Timing})
		blueprint, err := t.Build(site)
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
	p.describeNetwork()
	return nil
}

// Deflects reports whether packets may leave their routes.
func (p *Plan) Deflects() bool { return p.Network != nil && p.Network.Routing == network.Deflection }

// describeNetwork makes Node say what holds for the network as a whole.
func (p *Plan) describeNetwork() {
	all, deflects := &p.Node, p.Deflects()
	for _, t := range p.Nodes {
		all.Lossless, all.Foreseeable = all.Lossless && t.Lossless, all.Foreseeable && t.Foreseeable
		all.StoreAndForward, all.Hybrid = all.StoreAndForward || t.StoreAndForward, all.Hybrid || t.Hybrid
		all.Converts, all.Reorders = all.Converts || t.Converts, all.Reorders || t.Reorders
		all.Custom, all.LongestDelay = all.Custom || t.Custom, max(all.LongestDelay, t.LongestDelay)
	}
	all.FIFO = false
	p.Hops, _ = p.Setup.Graph.Longest()
	if deflects {
		all.Reorders, all.Foreseeable = true, false
		all.Lossless = all.Lossless && p.Hops <= int(p.Network.MaxHops)
		p.Hops = int(p.Network.MaxHops)
	}
}

// SentTo returns, for each port of a network, the load that each node sends to it. Each input's loads
// are multiplied by its scale.
func (p *Plan) SentTo(scales []float64) [][]float64 {
	g := p.Setup.Graph
	sent := make([][]float64, len(g.Endpoints))
	for port := range sent {
		sent[port] = make([]float64, len(g.Nodes))
	}
	for input, node := range g.Endpoints {
		for output, load := range p.Offer.Pattern[input].Loads() {
			sent[output][node] = load * scales[input]
		}
	}
	return sent
}
