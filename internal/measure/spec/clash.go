package spec

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu/framing"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// maxControlDelay is in slots.
const maxControlDelay = 1 << 16

// A clash is two keys that do not go together.
type clash struct {
	when       bool
	key, other string
	remedy     string
}

// checkClashes refuses sections that do not go together.
func (d *Design) checkClashes() error {
	if err := d.checkNode(); err != nil || d.Network == nil {
		return err
	}
	for i := range d.Network.Overrides {
		variant := *d
		variant.Switch, _ = d.Overridden(i)
		if err := variant.checkNode(); err != nil {
			return fmt.Errorf("at the nodes of network.overrides[%d]: %w", i, err)
		}
	}
	return nil
}

func (d *Design) checkNode() error {
	node, source := d.Switch.Traits(), d.Traffic.Traits()
	for _, clashes := range []func(part.Node, part.Source) []clash{
		d.networkClashes, d.circuitClashes, d.callClashes, d.pathClashes, d.classClashes,
	} {
		for _, c := range clashes(node, source) {
			if c.when {
				return fault.Key(c.key, "this does not go with %s; %s", c.other, c.remedy)
			}
		}
	}
	return d.checkSlots(node)
}

// checkSlots refuses a node that needs slots and has none.
func (d *Design) checkSlots(node part.Node) error {
	switch slot := d.Framing.Slot; {
	case node.Circuits && slot == 0:
		return fault.Key("framing.slot",
			"a switch.circuit needs this key, the time for which it holds a matching; add it, such as slot: 100us")
	case node.Circuits && d.Switch.SwitchingTime >= slot:
		return fault.Key("switch.switching_time", "a circuit that changes is dark for %v, which leaves nothing of the %v framing.slot",
			d.Switch.SwitchingTime, slot).Advise("lengthen the slot")
	case node.Circuits && node.ControlDelay/slot > maxControlDelay:
		return fault.Key("switch.circuit.control_delay",
			"it is past the limit of %d times framing.slot; shorten it", maxControlDelay)
	case node.Segments && slot > 0:
		return fault.Key("switch.segmentation", "this does not go with framing.slot, since slots collide whole or not at all").
			Advise("remove one")
	case node.NeedsSlots != "" && slot == 0:
		return fault.Key("framing.slot", "%s works slot by slot, and needs this key; add it, such as slot: 128ns",
			node.NeedsSlots)
	}
	return nil
}

func (d *Design) networkClashes(node part.Node, source part.Source) []clash {
	n := d.Network
	if n == nil {
		return nil
	}
	conversion := d.Switch.Conversion
	partial := node.Converts && (conversion.Range != nil || *conversion.Converters != units.Unlimited)
	deflects := n.Routing == network.Deflection
	return slices.Concat([]clash{
		{d.Link.Hops > 1, "link.hops", "a network section", "its routes have their own hops, so remove the key"},
		{node.Circuits, "switch.circuit", "a network section",
			"remove one; for circuits over a network, see traffic.model calls"},
		{node.Receivers > 1, "switch.awgr.receivers", "a network section",
			"a link takes one packet at a time on a wavelength, so write switch.wavelengths and switch.conversion instead"},
		{node.Blocks, "switch.buffer.overflow", "a network section",
			"a fibre cannot be held up, so write drop-newest, not block"},
		{node.Inputs, "switch.buffer.placement", "a network section", "write output, shared or fallback"},
		{d.Run.Method == Rare, "run.method", "a network section", "write plain"},
		{deflects && !node.Decides, "network.routing", node.Key + " as it is set",
			"deflection must learn at once that an " +
				"output has no room, so write ecmp, or use output lines or a drop-newest buffer"},
		{node.Interrupts && source.Classes.Preempt(), "traffic.classes", "a network section of bufferless nodes",
			"a packet that is cut off would already be on its way, so remove preempt"},
		{source.Calls && deflects, "network.routing", d.model(), "calls take whole routes, so write alternate"},
		{!source.Calls && n.Routing == network.Alternate, "network.routing", d.model(),
			"alternate is for calls, which try whole routes, so write ecmp, spray or deflection"},
		{source.Calls && partial, "switch.conversion", "calls over a network",
			"give it mode full and no pool, or remove it"},
	}, d.offsetClashes("network.offset_per_hop", n.OffsetPerHop, node, source))
}

func (d *Design) offsetClashes(key string, offset units.Time, node part.Node, source part.Source) []clash {
	if offset == 0 {
		return nil
	}
	slot := d.Framing.Slot
	return []clash{
		{!node.BooksAhead, key, node.Key, "it cannot book ahead, so remove one"},
		{source.Calls, key, d.model(), "remove the key"},
		{source.Classes.Preempt(), key, "preempt in traffic.classes", "remove one"},
		{d.Switch.Conversion.Choice == opswitch.Matching, key, "switch.conversion.choice matching", "change one"},
		{slot > 0 && offset%slot != 0, key, "framing.slot",
			fmt.Sprintf("write a whole number of slots, such as %v", wire.RoundUp(offset, max(slot, 1)))},
	}
}

func (d *Design) classClashes(node part.Node, source part.Source) (clashes []clash) {
	mostYield := 0
	for _, class := range source.Classes {
		mostYield = max(mostYield, class.Yield)
	}
	place := node.Key
	if node.StoreAndForward && node.Lossless {
		place += " that drops nothing"
	}
	for i, k := range d.Traffic.Classes {
		path := fmt.Sprintf("traffic.classes[%d].", i)
		clashes = append(clashes, d.offsetClashes(path+"offset", k.Offset, node, source)...)
		clashes = append(clashes, []clash{
			{k.Preempt && !node.Preempts, path + "preempt", place, "remove one"},
			{k.Preempt && node.Interrupts && d.Framing.Slot > 0, path + "preempt", "framing.slot on a bufferless switch",
				"priority already decides each slot, so remove the key"},
			{k.Reserve > 0 && node.Reservable == 0, path + "reserve", place, "remove one"},
			{k.Reserve > 0 && node.Interrupts && !node.Converts && !source.Calls, path + "reserve",
				"a bufferless switch with no switch.conversion", "add conversion, or remove the key"},
			{k.Reserve > 0 && mostYield >= node.Reservable, path + "reserve", place, fmt.Sprintf(
				"the reserves add up to %d of its %d, which leaves the lowest priority nothing; lower them", mostYield, node.Reservable)},
		}...)
	}
	return clashes
}

func (d *Design) model() string { return "traffic.model " + string(d.Traffic.Model) }

func (d *Design) circuitClashes(node part.Node, source part.Source) []clash {
	if !node.Circuits {
		return nil
	}
	return []clash{
		{source.NeedsSlots, "switch.circuit", d.model(), "a circuit's sources are unslotted, so write poisson"},
		{d.Framing.Fill == framing.Pack, "framing.fill", "switch.circuit",
			"packets share a circuit's window already, so remove the key"},
		{d.Link.Hops > 1, "link.hops", "switch.circuit", "remove it, or see switch.circuit.routing"},
	}
}

func (d *Design) callClashes(node part.Node, source part.Source) []clash {
	if !source.Calls {
		return nil
	}
	return []clash{
		{node.Circuits, "switch.circuit", d.model(), "each call is a circuit of its own, so remove the section"},
		{d.Framing.Slot > 0, "framing.slot", d.model(), "calls are unslotted, so remove the key"},
		{node.Segments, "switch.segmentation", d.model(), "a call is served whole or not at all, so remove the key"},
		{d.Switch.FDL != nil, "switch.fdl", d.model(), "a call cannot wait, so remove the section"},
		{d.Switch.Buffer != nil, "switch.buffer", d.model(), "a call cannot wait, so remove the section"},
		{d.shaped(), "traffic.shaper", d.model(), "remove the section"},
		{d.Framing.Fill == framing.Pack, "framing.fill", d.model(), "remove the key"},
	}
}

func (d *Design) pathClashes(node part.Node, source part.Source) []clash {
	if d.Link.Hops <= 1 {
		return nil
	}
	return []clash{
		{d.Switch.Outputs != 0 && d.Switch.Outputs != d.Switch.Inputs, "link.hops", "switch.outputs unlike switch.inputs",
			"each output feeds an input of the next node, so make them equal"},
		{!source.Independent, "link.hops", d.model(),
			"each node draws a new output for each packet, so write poisson, bernoulli or onoff"},
		{d.Framing.Fill == framing.Pack, "link.hops", "framing.fill pack",
			"packets that share a slot would part at the next node, so write one"},
		{source.Resends, "link.hops", "traffic.resend_after",
			"a packet on a path has no one destination, so write a network section, such as topology: line"},
		{d.Offsets(), "link.hops", "an offset in traffic.classes", "write a network section, such as topology: line"},
		{node.Interrupts && source.Classes.Preempt(), "link.hops", "preempt on a bufferless switch", "remove one"},
		{node.Receivers > 1, "link.hops", "switch.awgr.receivers", "an input of the next node takes one packet at a time, so remove one"},
		{node.Hybrid, "link.hops", "switch.buffer.placement fallback", "write a network section, such as topology: line"},
		{node.Blocks, "link.hops", "switch.buffer.overflow block", "write drop-newest or drop-oldest"},
	}
}

func (d *Design) shaped() bool {
	return slices.ContainsFunc(d.Traffic.Members(),
		func(m part.Member[traffic.Config]) bool { return m.Section.Shaper != nil })
}
