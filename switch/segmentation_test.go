package opswitch

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// The slow model tries every start before a packet's last bit, on every wavelength in reach, against all bookings.
func TestSegmentationAgreesWithASlowModel(t *testing.T) {
	cut := 0
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		s.Segmentation, s.Slot = true, 0
		reach := number(t, 0, 3)
		s.Conversion = Conversion{Mode: LimitedConversion, Range: new(units.Count(reach))}
		s.classes = wire.Classes{{}, {Offset: oneOf[units.Time](t, 0, 4, 9)}}
		s.drawArrivals(t, 1)
		for i := range s.arrivals {
			s.arrivals[i].Class = uint8(i % 2)
		}
		r := s.play(t)
		var booked []wire.Outcome
		for _, p := range s.arrivals {
			p.At += s.classes[p.Class].Offset
			var free []uint8
			start := p.At
			for ; start < p.At+units.Time(p.Size); start++ {
				for w := max(int(p.Wavelength)-reach, 0); w <= min(int(p.Wavelength)+reach, int(s.Wavelengths)-1); w++ {
					if !slices.ContainsFunc(booked, func(b wire.Outcome) bool {
						return b.Output == p.Output && int(b.Wavelength) == w && b.Start < p.At+s.length(p) && start < b.At+s.length(b.Packet)
					}) {
						free = append(free, uint8(w))
					}
				}
				if free != nil {
					break
				}
			}
			o, fate := r.outcomes[p.Tag], wire.Delivered
			if free == nil {
				fate = wire.NoChannel
			} else if s.shut(p.Output, start) {
				fate = wire.Outage
			}
			if o.Fate != fate || fate == wire.Delivered && (o.Start != start || o.Head() != start-p.At || !slices.Contains(free, o.Wavelength)) {
				t.Fatalf("packet %d should be %v, at %d on one of %v\narrivals: %v\nreport: %v", p.Tag, fate, start, free, s.arrivals, r)
			}
			if fate == wire.Delivered {
				booked = append(booked, o)
				cut += int(o.Marks.Count(wire.Segmented))
			}
		}
	})
	if cut == 0 {
		t.Error("no packet was cut")
	}
}
