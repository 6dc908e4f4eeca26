package plan

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// chooseSending gives a member the keys whose defaults depend on the switch. Flows are resident where
// a circuit would otherwise find its queue nearly empty, unless a shaper or a limited buffer needs them paced.
func (p *Plan) chooseSending(m *Member) {
	t := &m.Section
	if m.hosted() {
		t.HostRate = cmp.Or(t.HostRate, p.Switch.Rate)
	}
	if m.Traits.Flows && t.Resident == nil {
		t.Resident = new(t.Shaper == nil && (m.Traits.Resident || p.Node.Circuits && p.Node.Limits.Unlimited()))
	}
}

// recordSending writes those keys into the design. It leaves a class those that it takes from the outer section.
func (p *Plan) recordSending(m *Member) {
	switch outer := &p.Traffic; {
	case outer.Classes == nil:
		outer.Resident, outer.HostRate = m.Section.Resident, m.Section.HostRate
	case !m.Shared:
		outer.Classes = slices.Clone(outer.Classes)
		own := &outer.Classes[m.Classes[0]]
		if outer.Resident == nil {
			own.Resident = m.Section.Resident
		}
		if outer.HostRate == 0 {
			own.HostRate = m.Section.HostRate
		}
	}
}

// bucketOf returns the first class that meets the same shaper as a given one. A class's own shaper is
// its own, and the outer one is one bucket for all the others.
func (p *Plan) bucketOf(class uint8) uint8 {
	takesOuter := func(k traffic.Class) bool { return k.Shaper == nil }
	if p.Traffic.Classes == nil || !takesOuter(p.Traffic.Classes[class]) {
		return class
	}
	return uint8(slices.IndexFunc(p.Traffic.Classes, takesOuter))
}

// speeds returns the ways that one of a member's flows could take: its host's link if it has one, and
// else the wavelengths that it may use, or a hybrid's packet switch.
func (p *Plan) speeds(m *Member) []tally.Speed {
	link := func(rate units.Rate) tally.Speed { return tally.NewSpeed(rate, 1) }
	if m.hosted() {
		return []tally.Speed{link(m.Section.HostRate)}
	}
	speeds := []tally.Speed{link(p.Switch.Rate)}
	if m.Offer.Resident {
		speeds[0] = tally.NewSpeed(p.Switch.Rate, p.Setup.Wavelengths)
	}
	if p.Node.ElectronicRate > 0 {
		speeds = append(speeds, link(p.Node.ElectronicRate))
	}
	return speeds
}
