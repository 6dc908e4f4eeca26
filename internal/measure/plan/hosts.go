package plan

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/units"
)

// maxHosts is the most hosts on either side of a switch.
const maxHosts = 1 << 16

func (m *Member) hosted() bool { return m.Section.HostsPerPort > 0 }

// checkHostCount refuses too many hosts, before a file is read for them.
func (p *Plan) checkHostCount(m *Member) error {
	ports := max(p.Setup.Inputs, p.Setup.Outputs)
	if ports*int(m.Section.HostsPerPort) > maxHosts {
		return fault.Key("traffic.hosts_per_port", "%d at each of %d ports are past the limit of %d hosts",
			m.Section.HostsPerPort, ports, maxHosts).Advise("write %d or less", maxHosts/ports)
	}
	return nil
}

// buildHosts gives each host its two links. All classes that have hosts have the same.
func (p *Plan) buildHosts() error {
	var first *Member
	for i := range p.Members {
		m := &p.Members[i]
		if !m.hosted() {
			continue
		}
		first = cmp.Or(first, m)
		if err := p.checkSameHosts(first, m); err != nil {
			return err
		}
	}
	if first == nil {
		return nil
	}
	s := &p.Setup
	s.Hosts.PerPort, s.Hosts.PerByte = int(first.Section.HostsPerPort), wire.PerByte(first.Section.HostRate)
	hosts := fabric.Hosts{Count: s.Outputs * s.Hosts.PerPort, PerByte: s.Hosts.PerByte}
	var err error
	hosts.Queues, err = p.outputQueues(p.hostBuffer(), p.hostClasses(), hosts.Count, hosts.PerByte, p.Node.StoreAndForward)
	s.Hosts.Layout, s.Hosts.ShortBelow = hosts.Layout(s.Fabric, p.hostClasses()), p.Node.ShortBelow
	return err
}

// hostClasses returns the classes of the hosts' queues. Where short flows go first, each class comes again,
// with a lower priority, for its other flows.
func (p *Plan) hostClasses() wire.Classes {
	treats := p.Setup.Treats
	classes := slices.Clone(treats)
	for i := 0; p.Node.ShortBelow > 0 && i < len(treats); i++ {
		bulk := treats[i]
		bulk.Level = min(bulk.Level+treats.Levels(), wire.MaxClasses-1)
		classes = append(classes, bulk)
	}
	return classes
}

func (p *Plan) checkSameHosts(first, m *Member) error {
	switch {
	case m.Section.HostsPerPort != first.Section.HostsPerPort:
		return fault.Key(m.Path+".hosts_per_port", "the classes share their hosts, and %s.hosts_per_port differs", first.Path).
			Advise("write %d", first.Section.HostsPerPort)
	case m.Section.HostRate != first.Section.HostRate:
		return fault.Key(m.Path+".host_rate", "the classes share their hosts, and %s.host_rate differs", first.Path).
			Advise("write %v", first.Section.HostRate)
	case p.Node.Circuits && m.Offer.Resident != first.Offer.Resident:
		return fault.Key(m.Path+".hosts_per_port", "on a switch.circuit, hosts cannot send resident flows beside other traffic").
			Advise("write resident: false for the flows")
	}
	return nil
}

// hostBuffer returns the queue for the link to a host, which switch.buffer limits. One that must lose
// nothing has no limit.
func (p *Plan) hostBuffer() opswitch.Buffer {
	b := p.Switch.Buffer
	if b == nil || b.Overflow == opswitch.Block {
		return opswitch.Buffer{Packets: units.Unlimited}
	}
	return opswitch.Buffer{Packets: b.Packets, Bytes: b.Bytes, Overflow: b.Overflow}
}
