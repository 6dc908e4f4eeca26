package opswitch

import (
	"slices"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A crossbar is the general optical node. It has a table of bookings at each output, and tries its
// remedies in turn: the packet's own wavelength, conversion and delay, and then its last resort.
type crossbar struct {
	base
	queueless
	converters
	outputs []wire.Scheduler
	delays  []units.Time
	choice  Choice
	offsets bool
	full    wire.Fate // why a packet is lost that fits nowhere
	free    []uint8   // scratch

	// A node that is built around a crossbar may replace these.
	lose func(*wire.Packet, wire.Fate)
	send func(p *wire.Packet, start units.Time) // nil reports it at once
}

func (c *Config) newCrossbar(b base, site part.Site) *crossbar {
	delays := c.FDL.Set().Delays()
	x := &crossbar{
		base: b, converters: newConverters(c.Conversion, site), choice: c.Conversion.Choice, offsets: site.Offsets,
		delays: delays, full: noRoom(delays), lose: b.out.Drop,
	}
	lines := c.FDL
	if len(delays) == 1 && !site.Offsets { // nothing leaves a void
		lines = nil
	} else if lines == nil {
		lines = &fdl.Config{Scheduler: fdl.VoidFilling}
	}
	newScheduler := lines.Traits().NewScheduler
	for range b.Outputs {
		x.outputs = append(x.outputs, newScheduler(b.Wavelengths))
	}
	return x
}

// keepsOwn reports whether a packet that can start at once on its own wavelength does so.
func (c Choice) keepsOwn() bool { return c == OwnIfFree || c == OwnFirst }

// leavesLeastGap reports whether any other packet takes the wavelength with the smallest gap in front.
func (c Choice) leavesLeastGap() bool { return c == OwnIfFree || c == MinGap }

// noRoom returns why a packet is lost that fits none of the delays.
func noRoom(delays []units.Time) wire.Fate {
	if len(delays) > 1 {
		return wire.NoLine
	}
	return wire.NoChannel
}

func (x *crossbar) Advance(arrivals []wire.Packet, _ units.Time) error {
	ownersFirst := x.choice == MinGap || x.choice.keepsOwn()
	for len(arrivals) > 0 {
		n, now := x.together(arrivals), arrivals[0].At
		for i := 0; x.offsets && i < n; i++ {
			x.lead(&arrivals[i])
		}
		if ownersFirst && (n > 1 || x.Slot > 0) {
			keep := func(p *wire.Packet) bool { return x.keep(p, now) }
			ownWavelengthFirst(arrivals[:n], keep, func(p *wire.Packet) { x.place(p, now) })
		} else {
			for i := range n {
				x.place(&arrivals[i], now)
			}
		}
		arrivals = arrivals[n:]
	}
	return nil
}

// ownWavelengthFirst settles the packets that can start at once on their own wavelength, and then
// places the others, so that a converted packet never takes a wavelength from its owner.
func ownWavelengthFirst(packets []wire.Packet, keep func(*wire.Packet) bool, place func(*wire.Packet)) {
	others := packets[:0]
	for i := range packets {
		if p := &packets[i]; !keep(p) {
			p.Marks |= wire.Contended
			others = append(others, *p)
		}
	}
	for i := range others {
		place(&others[i])
	}
}

// keep settles p, whose header came at now, if its own wavelength is free.
func (x *crossbar) keep(p *wire.Packet, now units.Time) bool {
	own, length := int(p.Wavelength), x.Hold(p.Size)
	free := x.outputs[p.Output].Free(p.At, length, own)
	if free {
		x.book(p, now, span{p.At, p.At + length}, own)
	}
	return free
}

// place gives p the shortest delay, and there the wavelength that the rule picks.
func (x *crossbar) place(p *wire.Packet, now units.Time) {
	if x.choice.keepsOwn() && x.keep(p, now) {
		return
	}
	output, own, length := x.outputs[p.Output], int(p.Wavelength), x.Hold(p.Size)
	from, to := x.reach(p)
	start, wavelength, ok := output.Fit(p.At, length, from, to)
	switch {
	case !ok:
		x.lose(p, x.full)
		return
	case !x.available(p, length):
		start, wavelength, ok = output.Fit(p.At, length, own, own+1)
	case x.choice == OwnFirst && start > p.At && output.Free(start, length, own):
		wavelength = own
	case x.choice == OwnIfFree && x.Slot > 0 && start > p.At && leavesNoGap(output, start, length, own):
		wavelength = own // On slots such ties are common, and another wavelength would only waste a converter.
	case !x.choice.leavesLeastGap():
		x.free = output.AllFree(x.free[:0], start, length, from, to)
		wavelength = int(x.pick())
	}
	if !ok {
		x.lose(p, wire.NoConverter)
		return
	}
	// One that waits or is lost counts as contended anyway.
	if start == p.At && wavelength != own && !output.Free(p.At, length, own) {
		p.Marks |= wire.Contended
	}
	x.book(p, now, span{start, start + length}, wavelength)
}

// leavesNoGap reports whether a packet fits on a wavelength at start, and no earlier by the least amount.
func leavesNoGap(output wire.Scheduler, start, length units.Time, wavelength int) bool {
	return output.Free(start, length, wavelength) && !output.Free(start-1, length, wavelength)
}

// pick chooses among the free wavelengths.
func (x *crossbar) pick() uint8 {
	if x.choice == FirstFit {
		return slices.Min(x.free)
	}
	return x.free[x.stream.IntN(len(x.free))]
}

// book sends p, unless it is refused.
func (x *crossbar) book(p *wire.Packet, now units.Time, s span, wavelength int) {
	if fate := x.refusal(p, s); fate != wire.Delivered {
		x.lose(p, fate)
	} else {
		x.occupy(p, now, s, wavelength)
	}
}

// refusal returns why p may not take a free wavelength: that would use up a reserve, or its output is
// down by then. It returns Delivered if p may.
func (x *crossbar) refusal(p *wire.Packet, s span) wire.Fate {
	switch yield := x.classes[p.Class].Yield; {
	case yield > 0 && !x.leaves(yield, p, s):
		return wire.Reserved
	case x.outages.down(int(p.Output), s.from):
		return wire.Outage
	}
	return wire.Delivered
}

// leaves reports whether a booking leaves so many of the longest delays unused or, where there are
// none, so many wavelengths free.
func (x *crossbar) leaves(reserve int, p *wire.Packet, s span) bool {
	if lines := len(x.delays) - 1; lines > 0 {
		return reserve <= lines && s.from-p.At <= x.delays[lines-reserve]
	}
	x.free = x.outputs[p.Output].AllFree(x.free[:0], s.from, s.to-s.from, 0, x.Wavelengths)
	return len(x.free) > reserve
}

func (x *crossbar) occupy(p *wire.Packet, now units.Time, s span, wavelength int) {
	x.outputs[p.Output].Book(now, s.from, s.to-s.from, wavelength)
	if wavelength != int(p.Wavelength) {
		x.convert(p, now, s.to-s.from)
	}
	if x.send == nil {
		x.out.Add(p, s.from).Wavelength = uint8(wavelength)
		return
	}
	p.Wavelength = uint8(wavelength)
	x.send(p, s.from)
}
