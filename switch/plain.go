package opswitch

import (
	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/wire"
	"opsemu.example/opsemu/units"
)

// A plainCrossbar has no converters and fills no voids, so a packet has one channel to try, and
// one time describes that channel. Bufferless is the case whose only delay is 0.
type plainCrossbar struct {
	base
	queueless
	delays *fdl.Set
	full   wire.Fate    // why a packet is lost
	ends   []units.Time // of each output channel's last booking
}

func newPlainCrossbar(b base, delays *fdl.Set, full wire.Fate) *plainCrossbar {
	return &plainCrossbar{base: b, delays: delays, full: full, ends: make([]units.Time, b.Outputs*b.Wavelengths)}
}

func (x *plainCrossbar) Advance(arrivals []wire.Packet, _ units.Time) error {
	for i := range arrivals {
		p := &arrivals[i]
		end := &x.ends[x.channel(p.Output, p.Wavelength)]
		delay, ok := x.delays.Cover(*end - p.At)
		if !ok {
			x.out.Drop(p, x.full)
			continue
		}
		*end = p.At + delay + x.Hold(p.Size)
		x.out.Add(p, p.At+delay)
	}
	return nil
}
