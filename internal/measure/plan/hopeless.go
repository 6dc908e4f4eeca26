package plan

import (
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/units"
)

// This file spares a run the work that can lead nowhere.

// backlogLimit returns how many waiting packets show an overload, or 0 to leave that to the engine's limit.
//
// Where every window's end routes a backlog again, the time of an overloaded run grows as the square of its
// length. Packets and geometric bursts that have a steady state wait nowhere near as long as this allows. A user
// who sets the warm-up gets no reruns, and so decides the length.
func (p *Plan) backlogLimit() int {
	const cycles, slots, bursts, least = 4, 32, 100, 1000
	longTailed := p.Any(func(m *Member) bool {
		return !m.Traits.Independent || m.Section.BurstShape > 0 || m.Offer.ResendAfter > 0
	})
	if !p.Node.Rechooses || !p.Node.Limits.Unlimited() || longTailed || p.HasEvents() || p.Run.Warmup != nil {
		return 0
	}
	s := &p.Setup
	wait := cycles*float64(s.Node.Circuits.Cycle()) + slots*float64(p.Framing.Slot) + float64(p.Hops)*float64(s.PerNode)
	packets := float64(s.Inputs*s.Wavelengths) * (wait/p.Hold + bursts*(p.Offer.Burst-1))
	return int(min(max(packets, least), engine.BacklogLimit))
}

// oversize returns the least size that a buffer which is the only way can never hold, or 0 if there is none.
func (p *Plan) oversize() units.Size {
	limit := p.Node.Limits.Bytes
	if limit == units.Unlimited || p.Node.Hybrid || p.Network != nil || p.Setup.Slot > 0 {
		return 0
	}
	return units.Size(limit) + 1
}
