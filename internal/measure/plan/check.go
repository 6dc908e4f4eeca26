package plan

import (
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

const (
	longest  = 3600 * units.Second // that one packet may hold a channel
	maxParts = 1 << 16             // slots in a packet
)

// checkPackets holds the packets' sizes against the slots, the shaper and the buffer.
func (p *Plan) checkPackets(m *Member) error {
	s, sizes := &p.Setup, &m.Offer.Sizes
	largest, key := float64(sizes.Max()), "traffic.size"
	if m.playsPackets() {
		largest, key = float64(m.File.Largest), "traffic.file"
	}
	typical := max(largest, sizes.Mean)
	if float64(s.Occupancy(uint32(typical))) > float64(longest)*1.001 {
		return fault.Key(key, "a packet of %.0f B would hold a channel past the limit of an hour; shrink it, "+
			"or raise switch.rate", typical)
	}
	if s.Slot > 0 && typical > maxParts*float64(s.Payload) {
		return fault.Key(key, "a packet of %.0f B is past the limit of %d slots of %d B; shrink it, "+
			"or lengthen framing.slot", typical, maxParts, s.Payload)
	}
	if shaper := m.Section.Shaper; shaper != nil && largest > float64(shaper.Bucket) {
		return fault.Key("traffic.shaper.bucket", "it never holds the tokens for a packet of %.0f B", largest).
			Advise("write %.0fB or more", largest)
	}
	if m.Section.SizeDistribution == traffic.Exponential && sizes.Mean < 20 {
		p.Warnings.Add("rounded-sizes", "traffic.size", "Sizes are whole bytes, so with a mean of %v they are only "+
			"roughly exponential. The load is as given.", m.Section.Size).
			Advise("For the models to hold, raise traffic.size and switch.rate by one factor.")
	}
	if s.Bursts() && largest > float64(s.Payload) {
		return fault.Key("framing.burst_size", "it has no room for one packet of %.0f B", largest).
			Advise("write %.0fB or more", largest)
	}
	unit := typical
	if s.Slot > 0 {
		unit = min(typical, float64(s.Payload))
	}
	if b := p.Switch.Buffer; b != nil && b.Bytes > 0 && unit > float64(b.Bytes) {
		if m.File == nil && sizes.Fixed() {
			return fault.Key("switch.buffer.bytes",
				"it has no room for one packet of %.0f B, and the packet being sent counts", unit).
				Advise("write %.0fB or more", unit)
		}
		p.Warnings.Add("small-buffer", "switch.buffer.bytes",
			"switch.buffer.bytes (%v) is less than a packet of %.0f B, and the packet being sent counts.",
			b.Bytes, unit).
			Advise("Raise it to hold such packets.")
	}
	if p.Link.Hops > 1 {
		return p.checkPath(m.Offer.Pattern, largest)
	}
	return nil
}

func (p *Plan) checkPath(pattern demand.Pattern, largest float64) error {
	s := &p.Setup
	if s.Slot > 0 && (largest == 0 || largest > float64(s.Payload)) {
		return fault.Key("link.hops", "this does not go with packets that span slots").
			Advise("make each fit the %d B that framing.slot carries", s.Payload)
	}
	for port, load := range pattern.OutputLoads(s.Outputs) {
		if load > 0 && pattern[port].Load == 0 {
			return fault.Key("link.hops",
				"output %d feeds input %d of the next node, which has no destinations in traffic.matrix", port, port).
				Advise("give its row some weight")
		}
	}
	return nil
}
