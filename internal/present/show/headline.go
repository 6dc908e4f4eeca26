package show

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/framing"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Headline describes a resolved design in a line.
func Headline(d opsemu.Design) string { return Switch(d) + "; " + Traffic(d) }

// A phrase is a list of clauses, each said only where it applies.
type phrase []string

func (p *phrase) add(applies bool, format string, args ...any) {
	if applies {
		*p = append(*p, fmt.Sprintf(format, args...))
	}
}

func (p phrase) String() string { return strings.Join(p, ", ") }

// Switch describes a resolved design's switch, its framing, and its path or network.
func Switch(d opsemu.Design) string {
	s := d.Switch
	p := phrase{fmt.Sprintf("%dx%d", s.Inputs, s.Outputs), Plural(s.Wavelengths, "wavelength"), rate(s.Rate)}
	if d.Network != nil {
		p[0] = shape(d.Network)
	}
	p.add(d.Framing.Slot > 0, "%v slots", d.Framing.Slot.Seconds())
	p.add(d.Framing.Slot == 0 && d.Framing.Fill == framing.Pack, "burst assembly")
	if c := s.Conversion; c.Mode != opswitch.NoConversion {
		p.add(true, "%s conversion", c.Mode)
		p.add(*c.Converters != units.Unlimited, "%s per %s", Plural(*c.Converters, "converter"), c.SharedBy)
		p.add(c.Choice != "" && c.Choice != opswitch.OwnIfFree, "%s", c.Choice)
	}
	p = append(p, lines(s.FDL)...)
	if lines(s.FDL) != nil && s.FDL.Step != 0 && units.Time(s.FDL.Step) != d.Framing.Slot {
		p.add(true, "%v steps", units.Time(s.FDL.Step).Seconds())
	}
	p = slices.Concat(p, buffer(s.Buffer), circuit(s.Circuit))
	p.add(s.Buffer == nil && s.Circuit == nil && lines(s.FDL) == nil, "bufferless")
	p.add(s.Segmentation, "segmentation")
	if a := s.AWGR; a != nil {
		p.add(true, "AWGR with %s", Plural(a.Receivers, "receiver"))
	}
	p.add(d.Link.Hops > 1, "%s", Plural(d.Link.Hops, "hop"))
	p.add(len(s.Outages) > 0, "%s", Plural(len(s.Outages), "outage"))
	if n := d.Network; n != nil {
		p.add(n.Routing != network.Alternate, "%s routing", n.Routing)
		p.add(n.Routing == network.Alternate, "%s", Plural(n.Paths, "alternate route"))
		p.add(len(n.Outages) > 0, "%s", Plural(len(n.Outages), "outage"))
		p.add(n.Overrides != nil, "some nodes differ")
	}
	return p.String()
}

func shape(n *network.Config) string {
	switch {
	case n.Topology == network.FatTree:
		return fmt.Sprintf("fat tree of %d-port switches", n.Radix)
	case n.Topology == network.Benes:
		return fmt.Sprintf("benes of %d hosts", n.Hosts)
	case n.Hosts > 0:
		return fmt.Sprintf("%s of %d leaves, %d spines and %d hosts", n.Topology, n.Leaves, n.Spines, n.Leaves*n.Hosts)
	case n.Leaves > 0:
		return fmt.Sprintf("%s of %d leaves and %d spines", n.Topology, n.Leaves, n.Spines)
	case n.Topology != "":
		return fmt.Sprintf("%s of %d nodes", n.Topology, n.Nodes)
	case n.File != "":
		return "network " + Text(filepath.Base(n.File))
	}
	return "network of " + Plural(len(n.Links), "link")
}

func rate(r units.Rate) string {
	text := r.String()
	number := strings.TrimRight(text, "kMGTbps")
	return number + " " + strings.Replace(text[len(number):], "bps", "b/s", 1)
}

func lines(c *fdl.Config) phrase {
	count := len(c.Set().Delays()) - 1
	switch {
	case c == nil:
		return nil
	case c.Placement == fdl.Recirculating && c.Delays != nil: // equal ones count
		count = len(slices.DeleteFunc(slices.Clone(c.Delays), func(delay units.Delay) bool { return delay == 0 }))
		fallthrough
	case c.Placement == fdl.Recirculating:
		return phrase{Plural(count, "recirculating line")}
	case c.Scheduler != fdl.Horizon && c.Scheduler != fdl.VoidFilling:
		return phrase{Plural(count, "delay line") + " with " + string(c.Scheduler)}
	case count == 0:
		return nil
	case c.Scheduler == fdl.VoidFilling:
		return phrase{Plural(count, "delay line") + " with void filling"}
	}
	return phrase{Plural(count, "delay line")}
}

func buffer(b *opswitch.Buffer) (p phrase) {
	if b == nil {
		return nil
	}
	noun := string(b.Placement) + " buffers"
	if b.Placement == opswitch.Shared || b.Placement == opswitch.Fallback {
		noun = string(b.Placement) + " buffer"
	}
	switch {
	case b.Bytes > 0:
		p.add(true, "%s of %v", noun, Size(b.Bytes))
	case b.Packets == units.Unlimited:
		p.add(true, "unlimited %s", noun)
	default:
		p.add(true, "%s of %s", noun, Plural(b.Packets, "packet"))
	}
	if b.Receivers != nil && *b.Receivers != units.Unlimited {
		p.add(true, "%s", Plural(*b.Receivers, "receiver"))
	}
	p.add(b.Scheduler != "", "%s", b.Scheduler)
	p.add(b.Iterations > 1, "%d iterations", b.Iterations)
	p.add(b.StopAndWait, "stop and wait")
	return p
}

func circuit(c *opswitch.Circuit) (p phrase) {
	if c == nil {
		return nil
	}
	p.add(c.Routing == opswitch.TwoHop, "two-hop %s circuits", c.Schedule)
	p.add(c.Routing != opswitch.TwoHop, "%s circuits", c.Schedule)
	p.add(c.Dimensions > 0, "%s", Plural(int(c.Dimensions), "dimension"))
	p.add(c.Routing != opswitch.TwoHop && c.Routing != opswitch.Direct, "%s routing", c.Routing)
	if short := c.ShortFlows; short != nil {
		p.add(true, "%s routing below %v", short.Routing, Size(short.Below))
	}
	if c.PacketSwitch != nil {
		p.add(true, "a packet switch of %s", rate(c.PacketSwitch.Rate))
	}
	return p
}

// Traffic describes a resolved design's traffic.
func Traffic(d opsemu.Design) string {
	t := d.Traffic
	p := phrase{string(t.Model)}
	if t.File != "" {
		p[0] += " " + Text(filepath.Base(t.File))
	}
	var classes []string
	for _, class := range t.Classes {
		if class.Model != "" && class.Model != t.Model {
			class.Name += " (" + string(class.Model) + ")"
		}
		classes = append(classes, class.Name)
	}
	if classes != nil && !slices.ContainsFunc(t.Classes,
		func(c traffic.Class) bool { return c.Model == "" || c.Model == t.Model }) {
		p = nil
	}
	p.add(t.PortsBy != "", "by %s", t.PortsBy)
	p.add(t.Algorithm != "", "%s", t.Algorithm)
	p.add(t.Burst > 0, "bursts of %.4g", float64(t.Burst))
	p.add(t.Message > 0, "%v messages", Size(t.Message))
	p.add(t.SizeDistribution != "" && t.SizeDistribution != traffic.Fixed, "%s sizes", t.SizeDistribution)
	p.add(t.Destinations != "" && t.Destinations != traffic.Uniform, "%s", t.Destinations)
	p.add(t.Load > 0, "load %.4g", float64(t.Load))
	p.add(t.Shaper != nil, "token bucket")
	p.add(classes != nil, "classes %s", List(classes))
	return p.String()
}
