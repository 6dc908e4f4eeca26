package plan

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Carrier is the mean of what a node switches as one: a packet, a packed slot or an assembled burst.
type Carrier struct {
	Packets float64 // that share its fate
	Hold    float64 // its channel time, in picoseconds
}

// Carrier returns the mean carrier of the traffic that drives a run.
func (p *Plan) Carrier() Carrier {
	s := &p.Setup
	if !s.Packed {
		return Carrier{Packets: 1, Hold: p.Hold}
	}
	var packets, carriers float64 // per picosecond
	for _, m := range p.Driving() {
		var lastLoad, each float64
		for input := range m.Offer.Pattern {
			for _, load := range m.Offer.Pattern[input].Loads() {
				if load != lastLoad {
					lastLoad, each = load, p.gathered(&m.Stream, load)
				}
				packets += load / m.Offer.Gap
				carriers += load / m.Offer.Gap / each
			}
		}
	}
	c := Carrier{Packets: 1, Hold: float64(s.Slot)}
	if carriers > 0 {
		c.Packets = packets / carriers
	}
	if s.Bursts() {
		c.Hold = c.Packets*p.Hold + float64(s.Send(s.Header)+s.Guard)
	}
	return c
}

// gathered returns the mean packets in a carrier, where a channel sends a given load to its output.
// A carrier holds a first clump of packets, and those that come before the timeout, as far as they fit.
func (p *Plan) gathered(stream *Stream, load float64) float64 {
	o, timeout := stream.Offer, float64(*p.Framing.Timeout)
	fit := float64(p.Setup.Payload) / o.Sizes.Mean
	switch {
	case !p.Setup.Bursts():
	case o.Sizes.Fixed():
		fit = math.Floor(fit)
	default: // the packet that does not fit leaves a remainder
		fit -= o.Sizes.Spread() / 2
	}
	fit = max(fit, 1)
	clump := min((o.Burst+1)/2, 1+timeout/o.Gap, fit)
	coming, room := timeout*load/o.Gap/clump, fit/clump-1
	if coming == 0 {
		return clump
	}
	count := distuv.Poisson{Lambda: coming}
	return clump * (1 + coming*count.CDF(room-1) + room*count.Survival(room))
}
