package rare

import "math"

// This file gauges a slotted output that has both a pool and delay lines. A packet is lost there in two stages:
// clashes use up the slot's converters, and the packets after them pile up on their own wavelengths.

// perPiled is the clashes that one more packet on the tallest pile is worth. It was found by trial.
const perPiled = 4

// pile counts a packet that has found its wavelength taken. It stays there if no converter is left.
func (p *slottedPath) pile(wavelength int) {
	c := &p.rivals
	if c.stranded == nil || c.conversions <= p.Converters {
		return
	}
	c.stranded[wavelength]++
	booked := float64(p.start.Ends[wavelength]-p.now) * p.perTime
	c.tallest = max(c.tallest, max(booked, 1)+float64(c.stranded[wavelength]))
}

// poolLevel counts the slot's clashes, those that its outlook promises too, and the tallest pile.
// What is booked for later slots counts as far as the converters can spread it over the wavelengths.
func (p *slottedPath) poolLevel(outlook float64) float64 {
	c, wavelengths := &p.rivals, float64(p.Wavelengths)
	free := float64(p.Wavelengths - p.start.taken - (c.packets - c.conversions))
	clashes := float64(c.conversions) + outlook - free*(1-math.Exp(-outlook/wavelengths))
	tallest := min(max(c.tallest, float64(p.start.most)*p.perTime, 1), float64(len(p.Delays)))
	spread := p.start.work - float64(p.start.taken)
	if p.limited() {
		spread = perPiled * p.fullestRun(&p.start, c.wanted)
	}
	return max(clashes+perPiled*tallest+spread*min(float64(p.Converters)/wavelengths, 1), 0)
}
