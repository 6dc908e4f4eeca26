package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// defineCircuits is for the circuit switches.
func defineCircuits(c *Config) definition {
	k := c.Circuit
	timetabled := k.fixed() && k.plain() && k.PacketSwitch == nil
	traits := c.bufferTraits()
	traits.Key, traits.Circuits, traits.Inputs, traits.Preempts = "switch.circuit", true, true, false
	traits.ControlDelay, traits.Rotates = k.ControlDelay, k.Schedule == Rotor || k.Schedule == Shale && c.Inputs > 2
	traits.Timetabled, traits.Foreseeable, traits.FIFO = timetabled, timetabled, timetabled && k.Schedule == Rotor
	traits.Relays = slices.ContainsFunc(k.routings(), func(r Routing) bool { return r != Direct })
	traits.Reorders, traits.Anticipates = traits.Relays, k.Anticipate
	traits.Rechooses = k.Routing == Earliest
	traits.Trains = k.plain() && len(c.Outages) == 0 || c.booksRelays()
	if k.ShortFlows != nil {
		traits.ShortBelow = k.ShortFlows.Below
	}
	if k.PacketSwitch != nil {
		traits.Hybrid, traits.Reorders, traits.Rotates = true, true, false
		traits.ElectronicRate = k.PacketSwitch.Rate
		traits.Lossless = traits.Lossless && k.PacketSwitch.Packets == units.Unlimited
	}
	return definition{traits, c.prepareCircuits}
}

// fixed reports whether the schedule is a cycle that takes no notice of the queues.
func (k *Circuit) fixed() bool {
	return k.Schedule == Rotor || k.Schedule == FromFile || k.Schedule == Shale || k.Schedule == Opera
}

// plain reports whether each pair of ports has one queue, whose packets wait for the pair's own circuit.
func (k *Circuit) plain() bool { return k.Routing == Direct && k.ShortFlows == nil }

// mayBook reports whether no other wavelength, limit or outage can come between a queued packet and its turn.
func (c *Config) mayBook() bool {
	return c.Wavelengths == 1 && c.limits().Unlimited() && len(c.Outages) == 0
}

func (c *Config) booksRelays() bool {
	return c.Circuit.Routing == TwoHop && c.Circuit.ShortFlows == nil && c.mayBook()
}

func (c *Config) prepareCircuits(site part.Site) builder {
	k, slots, newNode := c.Circuit, site.Circuits, c.circuitSwitches(site)
	switch {
	case k.fixed():
		return c.prepareCycle(site, newNode)
	case k.Schedule == Demand:
		return builder{circuits: onDemand(slots), node: func(b base) wire.Node {
			n := newNode(b)
			return n.obey(newGreedy(n, slots, k.ControlDelay), slots.Slot)
		}}
	}
	carries := onDemand(slots)
	if k.Schedule != MaxWeight && k.Schedule != Eclipse { // a user's windows may have any length
		carries.Slot = wire.Never
	}
	return builder{circuits: carries, node: func(b base) wire.Node {
		n := newNode(b)
		control, err := newAdaptive(n, slots, carries, c.choosers(n, slots))
		if err != nil {
			return refused{err: err}
		}
		return n.obey(control, slots.Slot)
	}}
}

func (c *Config) choosers(n *circuitSwitch, slots wire.CircuitSlots) newChooser {
	var shared chooser
	switch c.Circuit.Schedule {
	case MaxWeight:
		shared = &heaviest{solver: newSolver(n.Inputs, slots), carried: map[*edge]units.Size{}}
	case Eclipse:
		shared = &eclipse{solver: newSolver(n.Inputs, slots)}
	default:
		return func() (chooser, error) {
			matcher, err := c.newMatcher(&n.base, string(c.Circuit.Schedule), slots.Slot, slots.Guard)
			return &customChooser{Matcher: matcher}, err
		}
	}
	return func() (chooser, error) { return shared, nil }
}

func (c *Config) prepareCycle(site part.Site, newNode func(base) *circuitSwitch) builder {
	k, slots := c.Circuit, site.Circuits
	switch k.Schedule {
	case Shale:
		slots.Rows = shaleRows(site.Inputs, int(k.Dimensions))
	case Opera:
		slots.Rows = operaRows(site.Inputs, site.Wavelengths, site.Draws)
	}
	r := newReach(newCycle(site.Fabric, slots), k, site.Delay)
	apart := k.plain() && k.PacketSwitch == nil && !c.placed(Shared) && !slices.ContainsFunc(c.Outages, Outage.partial)
	return builder{circuits: r, node: func(b base) wire.Node {
		if apart && !site.Flows && b.levels == 1 {
			return newTimetable(b, r)
		}
		return newNode(b).followCycle(r)
	}}
}

// onDemand tells what circuits that follow demand can carry.
type onDemand wire.CircuitSlots

func (onDemand) Cycle() units.Time                            { return 0 }
func (onDemand) Share(_, _ int, _ units.Time, _ bool) float64 { return 1 }

func (onDemand) Hops(_, _ int) float64         { return 1 }
func (onDemand) Transit(units.Time) units.Time { return 0 }

func (d onDemand) Check(_, _ int, length units.Time) error {
	if window := d.Slot - d.Guard; length > window {
		return tooLong(length, window)
	}
	return nil
}

func tooLong(length, window units.Time) error {
	return fault.Key("framing.slot", "a packet of %v fits no window, since framing.guard leaves a circuit open for %v; "+
		"lengthen the slot, or shorten the packets (traffic.size, or traffic.mtu for a capture)", length, window)
}
