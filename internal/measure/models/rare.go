package models

import (
	"cmp"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/rare"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// splittable are the arrivals that splitting can follow.
var splittable = map[part.Process]rare.Arrivals{part.Poisson: rare.Poisson, part.Bernoulli: rare.Bernoulli,
	part.OnOff: rare.OnOff}

// A need is what splitting needs of a key, and how to give it that.
type need struct{ what, mend string }

func (n need) refuse(key string) error {
	return fault.Key(key, "run.method rare needs %s; %s, or set run.method to plain", n.what, n.mend)
}

// needs words the refusal of some keys that rareKeys withholds. The others get a general one.
var needs = map[string]need{
	"switch.circuit":          {"a packet switch", "remove the section"},
	"switch.segmentation":     {"packets that are lost whole", "remove the key"},
	"traffic.resend_after":    {"packets that are sent once", "remove the key"},
	"switch.outages":          {"a steady state", "remove them"},
	"switch.fdl.placement":    {"lines that belong to one output", "write output"},
	"switch.buffer.placement": {"output queues", "write output or shared"},
	"switch.buffer.overflow":  {"a buffer that settles each packet on arrival", "write drop-newest"},
	"framing.fill":            {"one packet in each slot", "write one"},
	"link.hops":               {"a single node", "remove the key"},
	"traffic.destinations":    {"outputs that are all alike", "write uniform"},
	"traffic.shaper":          {"unshaped sources", "remove the section"},
	"traffic.burst_shape":     {"geometric bursts", "remove the key"},
}

// CheckRare refuses a complete design unless its loss is that of one output alone, under sources that
// splitting can copy. It opens no file.
func CheckRare(d spec.Design) error {
	t, source := &d.Traffic, d.Traffic.Traits()
	_, known := splittable[source.Process]
	if !source.Independent || source.Calls || !known && t.BurstShape == 0 {
		return need{"poisson, bernoulli or onoff traffic, not " + string(t.Model),
			"write one of those"}.refuse("traffic.model")
	}
	if key, withheld := keys.Withheld(d, rareKeys); withheld {
		return cmp.Or(needs[key], need{"a design without this setting", "remove it"}).refuse(key)
	}
	// Whatever is wrong with the slot itself has a message of its own later.
	timing, _ := d.Framing.Traits().Timing(d.Switch.Rate)
	cuts := !source.FillsSlots && timing.Slot > 0
	largest := cmp.Or(t.Size, 1500) // imix has no traffic.size
	const oneSlot = "each packet to fit one framing.slot"
	node, conversion := d.Switch.Traits(), &d.Switch.Conversion
	// The other slotted sources keep no account of a packet's wavelength, output or class.
	tellsApart := node.Coupled || pools(conversion) || conversion.Mode == opswitch.LimitedConversion || t.Classes != nil
	switch {
	case node.Split == nil:
		return need{"a node that it can copy", "remove it"}.refuse(node.Key)
	case pools(conversion) && conversion.SharedBy == opswitch.ByNode:
		return need{"a pool that belongs to one output", "write output"}.refuse("switch.conversion.shared_by")
	case tellsApart && timing.Slot > 0 && source.Process != part.Bernoulli:
		return need{"bernoulli traffic on slots, for classes, pools, a limited range or a shared buffer",
			"write that"}.refuse("traffic.model")
	case node.Coupled && timing.Slot > 0 && t.SkipSelf:
		return need{"inputs that are all alike for a shared buffer on slots", "remove the key"}.refuse("traffic.skip_self")
	case t.SkipSelf && cmp.Or(d.Switch.Outputs, d.Switch.Inputs) != d.Switch.Inputs:
		return need{"outputs that are all alike", "make switch.outputs equal switch.inputs"}.refuse("traffic.skip_self")
	case int(d.Switch.Inputs)%node.Receivers != 0:
		return need{"receivers that are all alike", "make their number divide switch.inputs"}.refuse("switch.awgr.receivers")
	case t.SkipSelf && node.Receivers > 1:
		return need{"switch.awgr.receivers that are all alike", "remove the key"}.refuse("traffic.skip_self")
	case node.Coupled && timing.Slot > 0 && node.Receivers > 1:
		return need{"a buffer for each of the switch.awgr.receivers on slots", "write output"}.refuse("switch.buffer.placement")
	case source.Process == part.OnOff && d.Framing.Slot == 0:
		return need{"slots for onoff bursts", "set framing.slot"}.refuse("traffic.model")
	case cuts && t.SizeDistribution == traffic.Exponential:
		return need{oneSlot, "write fixed or imix"}.refuse("traffic.size_distribution")
	case cuts && largest > units.Size(timing.Payload):
		return need{oneSlot, "lengthen the slot"}.refuse("traffic.size")
	}
	return nil
}

func pools(c *opswitch.Conversion) bool {
	return c.Converters != nil && *c.Converters != units.Unlimited
}

// Output describes one output or receiver of a design that passes CheckRare, or all of them if they share a buffer.
func Output(p *sizing.Sized) rare.System {
	s, conversion := &p.Setup, &p.Switch.Conversion
	inputs, outputs := s.Inputs, s.Outputs
	if p.Traffic.SkipSelf && !p.Node.Coupled {
		inputs, outputs = inputs-1, outputs-1
	}
	if p.Node.Coupled { // Poisson sources are the same whether or not each keeps to some receivers.
		outputs *= p.Node.Receivers
	} else {
		inputs /= p.Node.Receivers
	}
	system := rare.System{
		Timing: s.Timing, Outputs: 1, Wavelengths: 1, Range: s.Wavelengths, Delays: p.Switch.FDL.Set().Delays(),
		Pool: pools(conversion), Classes: s.Treats,
		Arrivals: splittable[p.Source.Process], Rate: p.Rate / float64(s.Inputs*s.Wavelengths),
		Burst: float64(p.Traffic.Burst), Sizes: p.Offer.Sizes,
		Warmup: p.FullWarmup(), Relaxation: p.Queues.Relaxation,
	}
	if system.Pool {
		system.Converters = int(*conversion.Converters)
	}
	for class := range p.Traffic.Classes {
		system.Shares = append(system.Shares, p.MemberOf(class).Rate/p.Rate)
	}
	if p.Switch.Buffer != nil {
		system.Buffer = s.Node.Limits
	}
	if conversion.Mode == opswitch.LimitedConversion {
		system.Range = int(*conversion.Range)
	}
	if p.Node.Pooled { // otherwise each wavelength is an output of its own
		system.Wavelengths = s.Wavelengths
	}
	if p.Node.Coupled {
		system.Outputs = outputs
	}
	system.Sources, system.Share = inputs*system.Wavelengths, float64(system.Outputs)/float64(outputs)
	site := part.Site{Fabric: s.Fabric, Classes: s.Treats}
	site.Outputs, site.Wavelengths = system.Outputs, system.Wavelengths
	system.NewNode = func(out *wire.Outbox) wire.Splittable { return p.Node.Split(site, out) }
	return system
}
