package plan

import (
	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/units"
)

// linkSwitch gives a switch its links. One whose packets may pass a second node becomes a fabric.
func (p *Plan) linkSwitch() error {
	s := &p.Setup
	s.Direct = wire.Delays{Fibre: units.Time(p.Link.Length), Processing: p.Switch.ProcessingTime}
	if !p.Node.Circuits { // A circuit pays its switching time when it changes.
		s.Direct.Switching = p.Switch.SwitchingTime
	}
	s.PerNode = s.Direct.Total()
	switch {
	case p.Link.Hops > 1:
		path := fabric.Path{Node: s.Node, Hops: int(p.Link.Hops), Delays: s.Direct, Stores: p.Node.StoreAndForward}
		for _, source := range s.Sources {
			path.Patterns = append(path.Patterns, source.Pattern)
		}
		s.Layout = path.Layout(s.Fabric, s.Treats)
	case p.Node.Circuits && (p.Node.Relays || p.Node.Hybrid || s.Hosts.PerPort > 0):
		packetSwitch, err := p.packetSwitch()
		s.Layout = fabric.Circuits{Ports: s.Node, Delays: s.Direct, PacketSwitch: packetSwitch}.Layout(s.Fabric, s.Treats)
		return err
	}
	return nil
}

// packetSwitch builds the electronic half of a hybrid, or returns nil if there is none.
func (p *Plan) packetSwitch() (*fabric.PacketSwitch, error) {
	c := p.Switch.Circuit.PacketSwitch
	if c == nil {
		return nil, nil
	}
	perByte := wire.PerByte(c.Rate)
	queues, err := p.outputQueues(opswitch.Buffer{Packets: c.Packets}, p.Setup.Treats, p.Setup.Outputs, perByte, false)
	return &fabric.PacketSwitch{Blueprint: queues, PerByte: perByte}, err
}

// outputQueues builds a node with a queue for each of some unslotted links. The classes keep their
// priorities there, and their reserves if those are places in this buffer.
func (p *Plan) outputQueues(buffer opswitch.Buffer, classes wire.Classes, links int, perByte float64, reserves bool) (wire.Blueprint, error) {
	site := part.Site{Fabric: wire.Fabric{Inputs: 1, Outputs: links, Wavelengths: 1, Timing: wire.Timing{PerByte: perByte}}}
	for _, class := range classes {
		if !reserves {
			class.Yield = 0
		}
		site.Classes = append(site.Classes, class)
	}
	return opswitch.Config{Buffer: &buffer}.Traits().Build(site)
}

// countLinks tells the tally how many places there are at which a packet may be lost.
func (p *Plan) countLinks() {
	s := &p.Setup
	s.Links = s.Outputs
	if s.Layout != nil {
		s.Links = len(s.Layout.Links) + len(s.Layout.Sites) // A packet with no route is lost at a site.
	}
	s.Links += s.Outputs * s.Hosts.PerPort
}

// Capacity returns what each output can carry, over what its wavelengths can. A hybrid's packet
// switch adds a link of its own.
func (p *Plan) Capacity() float64 {
	return 1 + float64(p.Node.ElectronicRate/p.Switch.Rate)/float64(p.Switch.Wavelengths)
}
