package sizing

import "math"

// packing returns the longest period at which a pair's slots or bursts close, and the longest time
// for which one keeps its phase. If a period has a relative variance v, that takes 1/(2π²v) periods.
func (p *Sized) packing() (beat, rhythm float64) {
	s, o := &p.Setup, p.Offer
	if !s.Packed || p.Source.Scripted {
		return 0, 0
	}
	bursts := max(float64(s.Payload)/o.Sizes.Mean/o.Burst, 1) // that fill a slot
	for input := range o.Pattern {
		for _, load := range o.Pattern[input].Loads() {
			gap := o.Burst * o.Gap / load
			period, variance := bursts*gap, o.Sizes.Spread()/bursts
			if timeout := float64(*p.Framing.Timeout); timeout < period {
				period, variance = timeout, math.Pow(1+timeout/gap, -2)
			}
			beat = max(beat, period)
			rhythm = max(rhythm, period*max(1/(2*math.Pi*math.Pi*variance), 1))
		}
	}
	return beat, rhythm
}
