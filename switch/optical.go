package opswitch

import (
	"slices"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// defineOptical is for the nodes with no electronic buffer.
func defineOptical(c *Config) definition {
	delays := c.FDL.Set().Delays()
	choices := len(delays)
	if c.FDL != nil && c.FDL.Lines != nil {
		choices = int(*c.FDL.Lines) + 1 // their step may not be chosen yet
	}
	converts := c.Conversion.Mode != NoConversion
	traits := part.Node{
		Key: "a bufferless switch", Pooled: converts, Converts: converts, Foreseeable: true, BooksAhead: true,
		Prompt: true, Decides: c.Conversion.Choice != Matching,
		LongestDelay: float64(slices.Max(delays)),
	}
	if c.Conversion.Choice == Matching {
		traits.NeedsSlots = "switch.conversion.choice matching"
	}
	switch {
	case c.FDL.Traits().NewScheduler == nil:
		traits.Key, traits.Reorders = "a program's own switch.fdl.scheduler", true
		return definition{traits, sited(c.newCustomCrossbar)}
	case choices == 1:
		traits.Preempts, traits.Interrupts, traits.Reservable = true, true, int(c.Wavelengths)
		if c.Segmentation {
			return defineSegmenter(c, traits)
		}
		traits.Split = c.splits(c.splitCrossbar)
		return definition{traits, sited(c.newOptical)}
	case c.FDL.Placement == fdl.Recirculating:
		traits.Reservable = choices
		return defineRecirculator(c, traits)
	}
	traits.Key, traits.Reservable = "switch.fdl", choices
	traits.Split = c.splits(c.splitCrossbar)
	traits.Reorders = c.Wavelengths > 1 || c.FDL.Scheduler == fdl.VoidFilling
	if c.FDL.Scheduler == fdl.Horizon {
		// A packet that waits leaves a void of half a step in front of it, unless slots align it.
		step := traits.LongestDelay / float64(choices-1)
		traits.Waste = func(hold float64, slot units.Time) float64 { return 1 + max(step-float64(slot), 0)/2/hold }
	}
	return definition{traits, sited(c.newOptical)}
}

// newOptical picks the simplest node that does what the section and the classes ask.
func (c *Config) newOptical(b base, site part.Site) wire.Node {
	converts := c.Conversion.Mode != NoConversion && c.Wavelengths > 1
	fillsVoids := site.Offsets || c.FDL != nil && c.FDL.Scheduler == fdl.VoidFilling
	switch {
	case b.classes.Preempt():
		return newPreemptor(c.newCrossbar(b, site))
	case converts || fillsVoids || len(c.Outages) > 0 || b.classes.Yield():
		x := c.newCrossbar(b, site)
		if x.unhindered() {
			return newUnhindered(x)
		}
		return x.node()
	}
	set := c.FDL.Set()
	return newPlainCrossbar(b, set, noRoom(set.Delays()))
}

// node returns what hands x its arrivals.
func (x *crossbar) node() wire.Node {
	if x.choice == Matching {
		return newRangeMatcher(x)
	}
	return x
}
