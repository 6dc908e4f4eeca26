package plan

import (
	"cmp"
	"fmt"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/workload"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/units"
)

func (p *Plan) buildNodes() error {
	if err := p.chooseStep(&p.Switch); err != nil {
		return err
	}
	p.Node, p.Hops, p.Switching = p.Switch.Traits(), int(p.Link.Hops), p.Switch.SwitchingTime
	if p.Network != nil {
		return p.buildNetwork()
	}
	site := p.site(p.Setup.Fabric)
	var err error
	site.Circuits.Slot, site.Circuits.Guard = p.Framing.Slot, p.Framing.Guard
	if p.Node.Circuits {
		site.Draws = random.Seed{Design: p.Seed}.Stream(random.Schedule, 0)
		site.Delay = units.Time(p.Link.Length) + p.Switch.ProcessingTime
		if err := p.readSchedule(&site.Circuits); err != nil {
			return err
		}
	}
	p.Setup.Node, err = p.Node.Build(site)
	if err != nil {
		return err
	}
	return cmp.Or(p.checkCircuits(), p.linkSwitch())
}

func (p *Plan) site(f wire.Fabric) part.Site {
	return part.Site{
		Fabric: f, Classes: p.Source.Classes, Offsets: p.Offsets(), Flows: p.Source.Flows, Hosts: p.Setup.Hosts.PerPort > 0,
	}
}

// chooseStep gives delay lines that have no step one slot, or else the mean time of a packet or a burst.
func (p *Plan) chooseStep(node *opswitch.Config) error {
	if node.FDL == nil {
		return nil
	}
	lines := *node.FDL
	if lines.Lines != nil && lines.Step == 0 {
		lines.Step = units.Delay(cmp.Or(p.Setup.Slot, max(wire.Picoseconds(p.Carrier().Hold), 1)))
	}
	node.FDL = &lines
	return cmp.Or(lines.Validate(), checkWholeSlots(&lines, p.Setup.Slot))
}

func (p *Plan) readSchedule(slots *wire.CircuitSlots) error {
	if file := p.Switch.Circuit.File; file != "" {
		if err := workload.ReadSchedule(file, p.Setup.Inputs, p.Setup.Wavelengths, slots); err != nil {
			return fmt.Errorf("switch.circuit.file: %w", err)
		}
	}
	rows := max(len(slots.Rows), p.Setup.Inputs)
	if p.Switch.Circuit.Schedule == opswitch.Opera {
		rows *= p.Setup.Wavelengths
	}
	if slots.Lengths == nil && float64(rows)*float64(slots.Slot) > float64(6*longest) {
		return fault.Key("framing.slot", "a cycle of %d such slots is past the limit of 6 hours; shorten the slot", rows)
	}
	return nil
}

func checkWholeSlots(lines *fdl.Config, slot units.Time) error {
	check := func(key string, delay units.Delay) error {
		if slot == 0 || units.Time(delay)%slot == 0 {
			return nil
		}
		nearest := max((units.Time(delay)+slot/2)/slot, 1) * slot
		return fault.Key(key, "%v is no whole number of slots (framing.slot is %v); the nearest that is would be %v",
			delay, slot, nearest)
	}
	for i, delay := range lines.Delays {
		if err := check(fmt.Sprintf("switch.fdl.delays[%d]", i), delay); err != nil {
			return err
		}
	}
	return check("switch.fdl.step", lines.Step)
}

// checkCircuits refuses traffic that the schedule can never carry. A file's pairs, and exponential
// sizes past their mean, are checked as they play.
func (p *Plan) checkCircuits() error {
	s := &p.Setup
	if !p.Node.Circuits || p.Node.Hybrid {
		return nil
	}
	for _, m := range p.Members {
		length := max(s.Send(m.Offer.Sizes.Max()), wire.Picoseconds(m.Hold))
		for input := range m.Offer.Pattern {
			for output := range m.Offer.Pattern[input].Loads() {
				if err := s.Node.Circuits.Check(input, output, length); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
