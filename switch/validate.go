package opswitch

import (
	"cmp"
	"fmt"
	"maps"
	"math"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/sched"
	"opsemu.example/opsemu/units"
)

const (
	maxChannels     = 65536
	maxCircuitPorts = 1024
	maxSolvedPorts  = 256 // of a switch whose matchings are exact
	maxVOQs         = 1 << 20
)

// Validate checks the section by itself. It opens no file.
func (c Config) Validate() error {
	if c.FDL != nil {
		if err := c.FDL.Validate(); err != nil {
			return err
		}
	}
	if err := cmp.Or(keys.Check(c, "switch"), c.validateMatchers()); err != nil {
		return err
	}
	if c.Inputs == 0 {
		return fault.Key("switch.inputs", "this key is missing").Advise("add it, such as inputs: 16")
	}
	c = keys.WithDefaults(c)
	c.Outputs = cmp.Or(c.Outputs, c.Inputs)
	if ports := max(c.Inputs, c.Outputs); ports*c.Wavelengths > maxChannels {
		return fault.Key("switch.wavelengths", "%d on each of %d ports are past the limit of %d channels on a side",
			c.Wavelengths, ports, maxChannels).Advise("write %d or less", maxChannels/ports)
	}
	return cmp.Or(c.validateAWGR(), c.validateSegmentation(), c.validateParts(), c.validateConversion(), c.validateBuffer(), c.validateCircuit(), c.validateOutages())
}

// validateMatchers refuses a matcher that is neither built in nor registered.
func (c *Config) validateMatchers() error {
	registered := maps.Keys(sched.Matchers())
	buffer, circuit := cmp.Or(c.Buffer, &Buffer{}), cmp.Or(c.Circuit, &Circuit{})
	return cmp.Or(
		keys.CheckOpen[Buffer]("switch.buffer", "scheduler", string(buffer.Scheduler), registered),
		keys.CheckOpen[Circuit]("switch.circuit", "schedule", string(circuit.Schedule), registered))
}

// validateParts refuses the remedies that do not go together.
func (c *Config) validateParts() error {
	switch {
	case c.FDL == nil:
	case c.Circuit != nil:
		return fault.Key("switch.fdl", "a switch.circuit has no delay lines").Advise("remove one")
	case c.Buffer != nil && !c.placed(Fallback):
		return fault.Key("switch.fdl", "a node has delay lines or a switch.buffer, not both").
			Advise("remove one, or set switch.buffer.placement to fallback")
	case c.Buffer != nil && c.FDL.Placement == fdl.Recirculating:
		return fault.Key("switch.fdl.placement", "recirculating lines do not go with fallback switch.buffer.placement").Advise("change one")
	case c.Buffer != nil && c.namesOwn():
		return fault.Key("switch.fdl.scheduler",
			"a program's own scheduler cannot share its output with a switch.buffer").Advise("change one")
	}
	return nil
}

func (c *Config) validateConversion() error {
	const mode, choice = "switch.conversion.mode", "switch.conversion.choice"
	k := &c.Conversion
	pooled := *k.Converters != units.Unlimited
	recirculates := c.FDL != nil && c.FDL.Placement == fdl.Recirculating
	switch {
	case k.Mode == NoConversion:
	case recirculates && k.Mode != FullConversion:
		return fault.Key(mode, "only full conversion goes with recirculating switch.fdl.placement").Advise("change one")
	case recirculates && pooled:
		return fault.Key("switch.conversion.converters", "a pool does not go with recirculating switch.fdl.placement").Advise("change one")
	case c.Circuit != nil:
		return fault.Key(mode, "the edge of a switch.circuit sends on any wavelength already").
			Advise("remove switch.conversion")
	case c.placed(AtInput) || c.placed(VOQ):
		return fault.Key(mode, "conversion does not go with %s switch.buffer.placement", c.Buffer.Placement).Advise("change one")
	case c.Buffer != nil && !c.placed(Fallback):
		return fault.Key(mode, "an output switch.buffer sends on any wavelength already").
			Advise("remove switch.conversion")
	case k.Mode == LimitedConversion && k.Range == nil:
		return fault.Key("switch.conversion.range", "limited conversion needs this key").
			Advise("add it, such as range: 1")
	case k.Choice == Matching && pooled:
		return fault.Key(choice, "matching does not go with a pool of switch.conversion.converters").
			Advise("change one")
	case k.Choice == Matching && c.FDL != nil:
		return fault.Key(choice, "matching does not go with switch.fdl").Advise("change one")
	}
	return nil
}

func (c *Config) validateBuffer() error {
	outputs := c.Outputs * c.outputReceivers()
	switch b := c.Buffer; {
	case b == nil:
	case b.Packets == 0 && b.Bytes == 0:
		return fault.Key("switch.buffer.packets", "a buffer needs this key or switch.buffer.bytes").
			Advise("add one, such as packets: 8 or packets: unlimited")
	case b.Overflow != DropNewest && c.Circuit != nil:
		return fault.Key("switch.buffer.overflow", "the queues of a switch.circuit cannot %s", b.Overflow).Advise("write drop-newest")
	case b.Overflow != DropNewest && b.Placement != AtOutput:
		return fault.Key("switch.buffer.overflow", "queues with %s switch.buffer.placement cannot %s",
			b.Placement, b.Overflow).Advise("write drop-newest")
	case b.Placement == VOQ && c.Inputs*outputs*c.Wavelengths > maxVOQs:
		return fault.Key("switch.buffer.placement",
			"voq needs a queue for each input, output and wavelength, and %d are past the limit of %d",
			c.Inputs*outputs*c.Wavelengths, maxVOQs).Advise("lower switch.inputs or switch.wavelengths")
	case b.Placement == VOQ && b.Scheduler == MaxWeightQueues && max(c.Inputs, outputs) > maxSolvedPorts:
		return fault.Key("switch.buffer.scheduler", "max-weight has a limit of %d ports, or receivers of a switch.awgr", maxSolvedPorts).Advise("lower switch.inputs and switch.outputs, or write islip")
	case c.Circuit == nil && b.Placement == AtOutput && b.Packets != 0 && b.Packets < units.Limit(c.Wavelengths):
		return fault.Key("switch.buffer.packets",
			"the count includes packets being sent, so it cannot be below switch.wavelengths").
			Advise("write %d or more", c.Wavelengths)
	}
	return nil
}

func (c *Config) validateCircuit() error {
	switch k := c.Circuit; {
	case k == nil:
	case c.Outputs != c.Inputs:
		return fault.Key("switch.outputs", "a switch.circuit has as many as switch.inputs").Advise("write %d", c.Inputs)
	case c.Inputs < 2:
		return fault.Key("switch.inputs", "no port of a switch.circuit sends to itself").Advise("write 2 or more")
	case c.Inputs > maxCircuitPorts:
		return fault.Key("switch.inputs", "%d is past the limit for a switch.circuit", c.Inputs).
			Advise("write %d or less", maxCircuitPorts)
	case (k.Schedule == MaxWeight || k.Schedule == Eclipse) && c.Inputs > maxSolvedPorts:
		return fault.Key("switch.inputs", "%d is past the limit for switch.circuit.schedule %s", c.Inputs, k.Schedule).
			Advise("write %d or less, or demand", maxSolvedPorts)
	case !k.fixed() && k.Routing != Direct:
		return fault.Key("switch.circuit.routing", "%s needs a switch.circuit.schedule that repeats, and %s follows demand",
			k.Routing, k.Schedule).Advise("write direct, or the schedule rotor")
	case !k.fixed() && k.ShortFlows != nil:
		return fault.Key("switch.circuit.short_flows", "their routing needs a switch.circuit.schedule that repeats, and %s follows demand",
			k.Schedule).Advise("write packet_switch in its place, or the schedule rotor")
	case k.Schedule == Shale:
		return c.validateShale()
	case k.Schedule == Opera:
		return c.validateOpera()
	case k.Schedule == FromFile && k.File == "":
		return fault.Key("switch.circuit.file", "a file schedule needs this key").Advise("add the file's path")
	}
	return nil
}

func (c *Config) validateShale() error {
	ports, dimensions := int(c.Inputs), int(c.Circuit.Dimensions)
	base, ok := shaleBase(ports, dimensions)
	if ok {
		return nil
	}
	fitting := dimensions
	for ; !ok; _, ok = shaleBase(ports, fitting) {
		fitting--
	}
	nearest := int(math.Pow(float64(base), float64(dimensions)))
	if nearest > maxCircuitPorts {
		nearest = int(math.Pow(float64(base-1), float64(dimensions)))
	}
	return fault.Key("switch.circuit.dimensions", "shale needs n^%d ports for some n, and switch.inputs is %d", dimensions, ports).
		Advise("write %d here, or %d for switch.inputs", fitting, nearest)
}

func (c *Config) validateOpera() error {
	ports, uplinks := int(c.Inputs), int(c.Wavelengths)
	switch {
	case uplinks < leastUplinks:
		return fault.Key("switch.wavelengths", "under the switch.circuit.schedule opera one uplink changes at a time, "+
			"and with %d in all the others cannot keep the ports connected", uplinks).Advise("write %d or more", leastUplinks)
	case operaSlots(ports, uplinks)*ports*uplinks > wire.MaxScheduleCells:
		fewer := uplinks - 1
		for operaSlots(ports, fewer)*ports*fewer > wire.MaxScheduleCells && fewer > leastUplinks {
			fewer--
		}
		return fault.Key("switch.wavelengths", "the switch.circuit.schedule opera for %d uplinks on %d ports is past the limit "+
			"of %d circuits in a cycle", uplinks, ports, wire.MaxScheduleCells).
			Advise("write %d or less, and a number that divides switch.inputs", fewer)
	}
	return nil
}

func (c *Config) validateOutages() error {
	for i, o := range c.Outages {
		key := fmt.Sprintf("switch.outages[%d]", i)
		if o.Output >= c.Outputs {
			return fault.Key(key+".output", "there is no output %d", o.Output).Advise("write 0 to %d", c.Outputs-1)
		}
		if o.partial() && c.Circuit == nil {
			return fault.Key(key+".wavelength", "only an uplink of a switch.circuit can fail alone").Advise("remove it")
		}
		if o.partial() && *o.Wavelength >= c.Wavelengths {
			return fault.Key(key+".wavelength", "there is no wavelength %d", *o.Wavelength).Advise("write 0 to %d", c.Wavelengths-1)
		}
		if o.To <= o.From {
			return fault.Key(key+".to", "the outage must end after it starts").Advise("write a time after %v", o.From)
		}
	}
	return nil
}
