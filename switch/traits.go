package opswitch

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/plugin"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A definition is all that there is to know of a kind of node. It stands in the node's own file.
type definition struct {
	traits part.Node
	// prepare does the work that all replications share.
	prepare func(part.Site) builder
}

// A builder makes the node of each replication.
type builder struct {
	node     func(base) wire.Node
	circuits wire.Circuits // nil for a packet switch
}

// always is the prepare of a node that shares nothing.
func always(node func(base) wire.Node) func(part.Site) builder {
	return func(part.Site) builder { return builder{node: node} }
}

// sited is like always, for a node that depends on its site.
func sited(node func(base, part.Site) wire.Node) func(part.Site) builder {
	return func(site part.Site) builder { return builder{node: func(b base) wire.Node { return node(b, site) }} }
}

// buffers holds the node for each placement. It is written only during init.
var buffers = map[Placement]func(*Config) definition{}

// Prune unsets the keys that have no effect under the section's others, and returns them. It is for opsemu's own packages.
func (c *Config) Prune() []keys.Idle { return keys.Prune(c, "switch", scopes) }

func (c *Config) define() definition {
	switch {
	case c.Circuit != nil:
		return defineCircuits(c)
	case c.Buffer != nil:
		return buffers[c.Buffer.Placement](c)
	}
	return defineOptical(c)
}

// Traits describes a valid section. It is for opsemu's own packages.
func (c Config) Traits() part.Node {
	c = keys.WithDefaults(c)
	d := c.define()
	d.traits.Limits = c.limits()
	d.traits.Custom = c.namesOwn()
	d.traits.Matching = c.matchingCost()
	d.traits.Receivers = int(c.outputReceivers())
	if d.traits.Receivers > 1 {
		d.traits.Build = c.throughGrating(d.traits)
		return d.traits
	}
	d.traits.Build = func(site part.Site) (wire.Blueprint, error) {
		build := d.prepare(site)
		shared := c.base(site)
		newNode := func(stream random.Stream, out *wire.Outbox) wire.Node {
			b := shared
			b.stream, b.out = stream, out
			return build.node(b)
		}
		blueprint := wire.Blueprint{New: newNode, Limits: shared.limits, Circuits: build.circuits, Trains: d.traits.Trains}
		if !d.traits.Custom {
			return blueprint, nil
		}
		// A user's code may refuse the design, which is better found before a run.
		var refusal plugin.Refusal
		if err := newNode(random.Stream{}, &wire.Outbox{}).Advance(nil, 0); errors.As(err, &refusal) {
			return blueprint, fault.Key("switch.options", "%v", refusal)
		}
		return blueprint, nil
	}
	return d.traits
}

// base returns what the nodes of a site share. Each has its own stream and outbox besides.
func (c *Config) base(site part.Site) base {
	b := base{
		Fabric: site.Fabric, outages: newOutages(c.Outages, site.Fabric), limits: c.limits(),
		timings: site.Timings, classes: site.Classes, levels: site.Classes.Levels(), slotGuard: site.Circuits.Guard,
	}
	if site.Classes == nil {
		b.classes = wire.Classes{{}}
	}
	return b
}

// splits returns the Split trait of a node.
func (c *Config) splits(node func(base, part.Site) wire.Splittable) func(part.Site, *wire.Outbox) wire.Splittable {
	return func(site part.Site, out *wire.Outbox) wire.Splittable {
		b := c.base(site)
		b.out = out
		return node(b, site)
	}
}

// bufferTraits returns what the nodes with electronic queues have in common.
func (c *Config) bufferTraits() part.Node {
	limits := c.limits()
	traits := part.Node{Key: "switch.buffer", StoreAndForward: true, Lossless: limits.Unlimited()}
	if !limits.Unlimited() {
		traits.Preempts, traits.Reservable = true, int(min(limits.Packets, math.MaxInt32))
	}
	return traits
}

func (c *Config) limits() wire.Limits {
	b := cmp.Or(c.Buffer, &Buffer{})
	return wire.Limits{Packets: cmp.Or(b.Packets, units.Unlimited), Bytes: cmp.Or(units.Limit(b.Bytes), units.Unlimited)}
}

// scopes lists the keys of the section that do not always apply.
var scopes = []keys.Scope[Config]{
	{Keys: "conversion.range", Needs: "when switch.conversion.mode is limited",
		Applies: func(c *Config) bool { return c.Conversion.Mode == LimitedConversion }},
	{Keys: "conversion.converters conversion.shared_by", Needs: "when switch.conversion.mode is full or limited",
		Applies: func(c *Config) bool { return c.Conversion.Mode != NoConversion }},
	{Keys: "conversion.choice",
		Needs: "when switch.conversion.mode is full or limited, without recirculating lines or a program's own scheduler",
		Applies: func(c *Config) bool {
			chooses := c.FDL == nil || c.FDL.Placement != fdl.Recirculating && c.FDL.Traits().NewScheduler != nil
			return c.Conversion.Mode != NoConversion && chooses
		}},
	{Keys: "fdl.lines fdl.step", Needs: "without switch.fdl.delays",
		Applies: func(c *Config) bool { return !keys.IsSet(c, "fdl.delays") }},
	{Keys: "fdl.loops", Needs: "when switch.fdl.placement is recirculating",
		Applies: func(c *Config) bool { return c.FDL != nil && c.FDL.Placement == fdl.Recirculating }},
	{Keys: "buffer.placement", Needs: "without switch.circuit, unless it is shared",
		Applies: func(c *Config) bool { return c.Circuit == nil || c.placed(Shared) }},
	{Keys: "buffer.retry_after", Needs: "when switch.buffer.placement is input",
		Applies: func(c *Config) bool { return c.placed(AtInput) }},
	{Keys: "buffer.stop_and_wait", Needs: "when switch.buffer.retry_after is set",
		Applies: func(c *Config) bool { return keys.IsSet(c, "buffer.retry_after") }},
	{Keys: "buffer.receivers", Needs: "when switch.buffer.placement is fallback",
		Applies: func(c *Config) bool { return c.placed(Fallback) }},
	{Keys: "buffer.scheduler", Needs: "when switch.buffer.placement is voq",
		Applies: func(c *Config) bool { return c.placed(VOQ) }},
	{Keys: "buffer.iterations", Needs: "when switch.buffer.scheduler is islip or pim",
		Applies: func(c *Config) bool {
			return c.placed(VOQ) && (c.Buffer.Scheduler == ISLIP || c.Buffer.Scheduler == PIM)
		}},
	{Keys: "options", Needs: "when the switch names a program's own scheduler or matcher",
		Applies: (*Config).namesOwn},
	{Keys: "circuit.file", Needs: "when switch.circuit.schedule is file",
		Applies: func(c *Config) bool { return c.Circuit != nil && c.Circuit.Schedule == FromFile }},
	{Keys: "circuit.dimensions", Needs: "when switch.circuit.schedule is shale",
		Applies: func(c *Config) bool { return c.Circuit != nil && c.Circuit.Schedule == Shale }},
	{Keys: "circuit.max_hops", Needs: "when a routing of the switch.circuit is earliest",
		Applies: func(c *Config) bool { return c.Circuit != nil && slices.Contains(c.Circuit.routings(), Earliest) }},
	{Keys: "circuit.anticipate", Needs: "when switch.circuit.schedule is demand, max-weight, eclipse or a program's own matcher",
		Applies: func(c *Config) bool { return c.Circuit != nil && !c.Circuit.fixed() }},
	{Keys: "circuit.control_delay", Needs: "when switch.circuit.schedule is demand",
		Applies: func(c *Config) bool { return c.Circuit != nil && c.Circuit.Schedule == Demand }},
}

func (c *Config) placed(p Placement) bool { return c.Buffer != nil && c.Buffer.Placement == p }

// namesOwn reports whether the section names an algorithm that is not built in.
func (c *Config) namesOwn() bool {
	return c.FDL.Traits().NewScheduler == nil ||
		c.placed(VOQ) && arbiters[c.Buffer.Scheduler] == nil ||
		c.Circuit != nil && !slices.Contains(keys.Choices[Circuit]("schedule"), string(c.Circuit.Schedule))
}
