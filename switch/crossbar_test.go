package opswitch

import (
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A slowCrossbar keeps every booking, and tries every delay on every wavelength. Where several
// wavelengths are equally good, it takes the one that the real node took.
type slowCrossbar struct {
	*slowRun
	booked, converted []wire.Outcome
}

// gap returns the idle time in front of p if it started then, or false if it may not.
func (x *slowCrossbar) gap(p wire.Packet, start units.Time, wavelength uint8) (units.Time, bool) {
	var front units.Time
	for _, b := range x.booked {
		switch end := b.Start + x.length(b.Packet); {
		case b.Output != p.Output || b.Wavelength != wavelength:
		case end <= start:
			front = max(front, end)
		case x.FDL.Scheduler == fdl.Horizon || b.Start < start+x.length(p):
			return 0, false
		}
	}
	return start - front, true
}

// best returns p's earliest start within some range of its wavelength, and the best wavelengths.
func (x *slowCrossbar) best(p wire.Packet, reach int) (start units.Time, best []uint8) {
	for _, delay := range x.FDL.Set().Delays() {
		smallest := wire.Never
		for w := range uint8(x.Wavelengths) {
			gap, ok := x.gap(p, p.At+delay, w)
			switch x.Conversion.Choice {
			case "", OwnIfFree:
				if w == p.Wavelength && (delay == 0 || x.Slot > 0 && gap == 0) {
					gap = -1
				}
			case OwnFirst:
				gap = units.Time(min(w^p.Wavelength, 1))
			case Random:
				gap = 0
			case FirstFit:
				gap = units.Time(w)
			}
			switch distance := int(w) - int(p.Wavelength); {
			case !ok || max(distance, -distance) > reach:
			case gap < smallest:
				smallest, best = gap, []uint8{w}
			case gap == smallest:
				best = append(best, w)
			}
		}
		if best != nil {
			return p.At + delay, best
		}
	}
	return 0, nil
}

func (x *slowCrossbar) convertersInUse(p wire.Packet) (n units.Limit) {
	for _, c := range x.converted {
		if c.At+x.length(c.Packet) > p.At && (x.Conversion.SharedBy == ByNode || c.Output == p.Output) {
			n++
		}
	}
	return n
}

func (x *slowCrossbar) place(p wire.Packet, reach int) {
	pool, fate := *x.Conversion.Converters, wire.NoChannel
	if len(x.FDL.Delays) > 0 {
		fate = wire.NoLine
	}
	_, free := x.gap(p, p.At, p.Wavelength)
	start, best := x.best(p, reach)
	if best != nil && x.convertersInUse(p) >= pool {
		start, best = x.best(p, 0)
		fate = wire.NoConverter
	}
	if best != nil {
		if fate = wire.Delivered; x.shut(p.Output, start) {
			fate = wire.Outage
		}
	}
	o := x.outcomes[p.Tag]
	if o.Fate != fate || fate == wire.Delivered && (o.Start != start || !slices.Contains(best, o.Wavelength)) {
		x.t.Fatalf("packet %d should be %v, at %d on one of %v\narrivals: %v\nreport: %v", p.Tag, fate, start, best, x.arrivals, x.report)
	}
	if x.settled++; fate != wire.Delivered {
		return
	}
	if contended := o.Marks&wire.Contended != 0 || o.Start > o.At; contended == free {
		x.t.Fatalf("packet %d: its own channel was free (%t), yet it is %+v", p.Tag, free, o)
	}
	if converted := o.Marks&wire.Converted != 0; converted != (o.Wavelength != p.Wavelength) {
		x.t.Fatalf("packet %d came on wavelength %d, yet it is %+v", p.Tag, p.Wavelength, o)
	}
	if x.booked = append(x.booked, o); o.Wavelength != p.Wavelength {
		x.converted = append(x.converted, o)
	}
}

func TestCrossbarAgreesWithASlowOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		s.Conversion = Conversion{
			Mode: oneOf(t, LimitedConversion, FullConversion, NoConversion), Range: new(number[units.Count](t, 0, 2)),
			Converters: new(oneOf(t, units.Unlimited, 1, 2, 0)), SharedBy: oneOf(t, ByOutput, ByNode),
			Choice: oneOf(t, "", MinGap, OwnFirst, Random, FirstFit),
		}
		s.checkCrossbar(t)
	})
}

func TestUnhinderedCrossbarAgreesWithASlowOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		s.Slot, s.Outages = 0, nil
		s.Conversion = Conversion{Mode: FullConversion, Range: new(units.Count(0)), Converters: new(units.Unlimited),
			Choice: oneOf(t, OwnIfFree, MinGap)}
		s.checkCrossbar(t)
	})
}

// checkCrossbar draws delay lines and arrivals, and holds the node to a slow one.
func (s *scene) checkCrossbar(t *rapid.T) {
	s.FDL = &fdl.Config{Scheduler: oneOf(t, fdl.Horizon, fdl.VoidFilling)}
	for range number(t, 0, 3) {
		s.FDL.Delays = append(s.FDL.Delays, units.Delay(wire.RoundUp(number[units.Time](t, 1, 24), max(s.Slot, 1))))
	}
	reach := map[Mode]int{FullConversion: 256, LimitedConversion: int(*s.Conversion.Range)}[s.Conversion.Mode]
	s.drawArrivals(t, 0)

	x := slowCrossbar{slowRun: s.follow(t)}
	for arrivals := range x.instants {
		var others []wire.Packet
		ownersFirst := slices.Contains([]Choice{"", OwnIfFree, MinGap, OwnFirst}, s.Conversion.Choice)
		for _, p := range arrivals {
			_, free := x.gap(p, p.At, p.Wavelength)
			if together := len(arrivals) > 1 || s.Slot > 0; free && together && ownersFirst {
				x.place(p, 0)
			} else {
				others = append(others, p)
			}
		}
		for _, p := range others {
			x.place(p, reach)
		}
	}
}

func TestCrossbarByHand(t *testing.T) {
	node := func(wavelengths units.Count, c Conversion, lines *fdl.Config) scene {
		return scene{Config: Config{Inputs: 4, Outputs: 2, Wavelengths: wavelengths, Conversion: c, FDL: lines}}
	}
	one := func(sharing Sharing) Conversion {
		return Conversion{Mode: FullConversion, Converters: new(units.Limit(1)), SharedBy: sharing}
	}
	void, pairs := [][5]int{{0, 4}, {1, 4}, {5, 4}}, [][5]int{{0, 4}, {0, 4, 0, 1}, {1, 4}, {2, 4, 0, 1}}
	tell(t, map[string]story{
		"a channel freed at t can be taken at t": {node(1, Conversion{}, nil), [][5]int{{0, 4}, {3, 4}, {4, 4}}, []string{"0 no-channel 4"}},
		"horizon wastes a void":                  {node(1, Conversion{}, &fdl.Config{Delays: []units.Delay{9}}), void, []string{"0 10 14"}},
		"void filling uses it":                   {node(1, Conversion{}, &fdl.Config{Delays: []units.Delay{9}, Scheduler: fdl.VoidFilling}), void, []string{"0 10 5"}},
		"a lost packet books nothing":            {node(1, Conversion{}, &fdl.Config{Delays: []units.Delay{2}}), [][5]int{{0, 4}, {1, 6}, {2, 1}}, []string{"0 no-line 4"}},
		"a range does not wrap": {
			node(3, Conversion{Mode: LimitedConversion, Range: new(units.Count(1))}, nil), [][5]int{{0, 4}, {1, 4}, {2, 4}}, []string{"0 1/1 no-channel"},
		},
		"owners go first":        {node(2, Conversion{Mode: FullConversion}, nil), [][5]int{{0, 4}, {0, 4, 1}, {0, 4, 2, 0, 1}}, []string{"0 no-channel 0/1"}},
		"each output has a pool": {node(2, one(ByOutput), nil), pairs, []string{"0 0 1/1 2/1"}},
		"the node has one pool":  {node(2, one(ByNode), nil), pairs, []string{"0 0 1/1 no-converter"}},
		"own-first converts at random": {
			node(4, Conversion{Mode: FullConversion, Choice: OwnFirst}, nil), [][5]int{{0, 4}, {1, 4}}, []string{"0 1/1", "0 1/2", "0 1/3"},
		},
	})
}

// largestMatching tries every way to give packets wavelengths that are not taken.
func largestMatching(packets []wire.Packet, reach, wavelengths int, taken uint) int {
	if len(packets) == 0 {
		return 0
	}
	most, own := largestMatching(packets[1:], reach, wavelengths, taken), int(packets[0].Wavelength)
	for w := max(own-reach, 0); w <= min(own+reach, wavelengths-1); w++ {
		if taken>>w&1 == 0 {
			most = max(most, 1+largestMatching(packets[1:], reach, wavelengths, taken|1<<w))
		}
	}
	return most
}

func TestMatchingPlacesAsManyAsAnyWayCould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, reach := &scene{Timing: wire.Timing{Slot: 4}}, number(t, 0, 2)
		s.Config = Config{Inputs: 8, Outputs: 1, Wavelengths: number[units.Count](t, 2, 7)}
		s.Conversion = Conversion{Mode: LimitedConversion, Range: new(units.Count(reach)), Choice: Matching}
		for input := range number(t, 1, 7) {
			s.add(0, 1, input, 0, number(t, 0, int(s.Wavelengths)-1))
		}
		s.drawClasses(t, false, false)
		var taken uint
		for i, o := range s.play(t).outcomes {
			if distance := int(o.Wavelength) - int(s.arrivals[i].Wavelength); o.Fate == wire.Delivered && max(distance, -distance) <= reach {
				taken |= 1 << o.Wavelength
			}
			// Each longer run of packets is served as well as it could be, so no priority loses to a lower one.
			if want := largestMatching(s.arrivals[:i+1], reach, int(s.Wavelengths), 0); bits.OnesCount(taken) != want {
				t.Fatalf("of the first %d of %v, wavelengths %b are taken, and %d could be", i+1, s.arrivals, taken, want)
			}
		}
	})
}
