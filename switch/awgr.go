package opswitch

import (
	"cmp"

	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// AWGR describes a switch that routes by wavelength, through an arrayed waveguide grating. Packets from
// different inputs reach an output on different wavelengths, and so contend only for its receivers.
type AWGR struct {
	Receivers units.Count `json:"receivers,omitzero" default:"1" min:"1" max:"4096" doc:"At each output. Input i reaches only receiver i mod this."`
}

// outputReceivers returns how many packets each output can take at once on one wavelength.
func (c *Config) outputReceivers() units.Count { return max(cmp.Or(c.AWGR, &AWGR{}).Receivers, 1) }

func (c *Config) validateAWGR() error {
	const key = "switch.awgr.receivers"
	switch receivers := c.outputReceivers(); {
	case c.AWGR == nil:
	case c.Circuit != nil:
		return fault.Key("switch.awgr", "this switches packets, and does not go with switch.circuit").Advise("remove one")
	case c.Wavelengths > 1:
		return fault.Key("switch.awgr", "a packet's wavelength is its route, so this does not go with %d switch.wavelengths", c.Wavelengths).
			Advise("remove switch.wavelengths, and raise %s", key)
	case receivers > c.Inputs:
		return fault.Key(key, "%d outnumber the %d switch.inputs, so some would hear nothing", receivers, c.Inputs).
			Advise("write %d or less", c.Inputs)
	case receivers*c.Outputs > maxChannels:
		return fault.Key(key, "%d at each of %d switch.outputs are past the limit of %d channels on a side", receivers, c.Outputs, maxChannels).
			Advise("write %d or less", maxChannels/c.Outputs)
	}
	return nil
}

// throughGrating returns the Build of an AWGR: that of the same section with an output for each receiver.
func (c Config) throughGrating(traits part.Node) func(part.Site) (wire.Blueprint, error) {
	outages, receivers := c.Outages, c.outputReceivers()
	c.AWGR, c.Outages = nil, nil
	for _, o := range outages {
		first := o.Output * receivers
		for o.Output = first; o.Output < first+receivers; o.Output++ {
			c.Outages = append(c.Outages, o)
		}
	}
	return func(site part.Site) (wire.Blueprint, error) {
		site.Outputs *= traits.Receivers
		blueprint, err := c.Traits().Build(site)
		newNode := blueprint.New
		blueprint.New = func(stream random.Stream, out *wire.Outbox) wire.Node {
			g := &grating{traits: &traits, out: out, rivals: merge.NewArbiter(site.Fabric, nil, random.Stream{})}
			g.inner.Receive = g.report
			g.Node = newNode(stream, &g.inner)
			return g
		}
		return blueprint, err
	}
}

// A grating renumbers the outputs of another node's packets: to receivers on their way in, and back on their way out.
type grating struct {
	wire.Node
	traits *part.Node
	rivals *merge.Arbiter
	inner  wire.Outbox
	out    *wire.Outbox
}

func (g *grating) Advance(arrivals []wire.Packet, end units.Time) error {
	for i := range arrivals {
		p := &arrivals[i]
		p.Output = uint16(g.traits.Receiver(int(p.Input), int(p.Output)))
		p.Marks &^= wire.Contended // Packets for one output are rivals only if they share a receiver.
	}
	g.rivals.MarkRivals(arrivals)
	defer g.inner.Flush()
	return g.Node.Advance(arrivals, end)
}

func (g *grating) report(outcomes []wire.Outcome) {
	for i := range outcomes {
		o := &outcomes[i]
		g.out.Add(&o.Packet, o.Start).Output = o.Output / uint16(g.traits.Receivers)
	}
}
