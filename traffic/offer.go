package traffic

import (
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
)

// offer readies a valid section for a switch.
func (c Config) offer(f wire.Fabric, files demand.Files) (*demand.Offer, error) {
	c = keys.WithDefaults(c)
	o := &demand.Offer{Files: files, Sizes: c.sizes(), Burst: 1, ResendAfter: c.ResendAfter}
	o.Gap = o.Sizes.Mean * f.PerByte
	if definitions[c.Model].traits.Flows {
		o.PacketSize = uint32(c.Size)
		o.Window = c.Window
		o.Resident = c.Resident != nil && *c.Resident
	}
	if o.Resident && c.Shaper != nil {
		return nil, fault.Key("traffic.shaper", "this does not go with traffic.resident, whose flows are not paced").
			Advise("remove it, or write resident: false")
	}
	if err := definitions[c.Model].offer(&c, f, o); err != nil {
		return nil, err
	}
	if c.Shaper != nil {
		o.Shaper = func() wire.Shaper { return newBucket(*c.Shaper) }
	}
	o.Framed = o.Framed || c.Shaper != nil || f.Packed
	o.Overlap = o.Overlap && !f.Packed
	// A packet that is sent again may want the channel at the same time as a new one. Flows take turns anyway.
	o.Framed = o.Framed || o.ResendAfter > 0 && o.PacketSize == 0 && !o.Overlap
	return o, nil
}

func (c *Config) sizes() demand.Sizes {
	switch c.SizeDistribution {
	case Exponential:
		return demand.ExponentialSizes(float64(c.Size))
	case IMIX:
		return demand.MixOf(demand.Share{Size: 40, Share: 7. / 12}, demand.Share{Size: 576, Share: 4. / 12},
			demand.Share{Size: 1500, Share: 1. / 12})
	}
	return demand.MixOf(demand.Share{Size: uint32(c.Size), Share: 1})
}

// fillSlots makes load a share of slots, each of which carries one whole packet.
func (c *Config) fillSlots(f wire.Fabric, o *demand.Offer) error {
	if c.SizeDistribution == Exponential {
		return fault.Key("traffic.size_distribution",
			"with framing.slot, each %s packet must fit one slot, and exponential sizes have no limit", c.Model).
			Advise("write fixed or imix, or traffic.model: poisson")
	}
	if size := o.Sizes.Max(); size > f.Payload {
		return fault.Key("traffic.size", "each %s packet must fit one slot, "+
			"but %d B do not fit the %d B that framing.slot carries; shrink the packet or lengthen the slot", c.Model, size, f.Payload)
	}
	o.Gap = float64(f.Slot)
	return nil
}

// silence is the stream of a channel with no load.
func silence(wire.Channel) wire.Stream { return &renewal{next: wire.Never} }

// perRow builds each channel's stream from its input's row of the pattern.
func perRow(o *demand.Offer, stream func(wire.Channel, *demand.Row) wire.Stream) {
	o.Stream = func(ch wire.Channel) wire.Stream {
		if row := &o.Pattern[ch.Input]; row.Load > 0 {
			return stream(ch, row)
		}
		return silence(ch)
	}
}
