package rare

import (
	"math"

	"opsemu.example/opsemu/internal/random"
	"opsemu.example/opsemu/units"
)

// A source is all the input channels of a slotted switch, as one output sees them.
type source interface {
	// next returns how many slots go by, and how many packets then come. It finds the channels that
	// newly send here one at a time, since one crowded slot can be all that a loss takes.
	next(*random.Stream) arrival
	// outlook returns what the channels' state is worth, in packets that wait at the output.
	outlook() float64
	copyFrom(source)
}

type arrival struct {
	slots   int64
	packets int
	work    int // spent on packets for other outputs
}

// findTilt tries values of θ that close in on the least one that is enough. A tilt only sets levels.
func findTilt(enough func(theta float64) bool) {
	low, high := 1e-6, 20.0
	for range 30 {
		if theta := math.Sqrt(low * high); enough(theta) {
			high = theta
		} else {
			low = theta
		}
	}
}

// A slottedPath is a slotted output. Its packets are alike but for their sizes, which are
// independent, so the order in which they are drawn is as good as a shuffle.
type slottedPath struct {
	system    *System
	mostSlots int64 // in the longest gap
	source    source
	output    output
	slot
}

// A slot is the moment that a slottedPath has come to.
type slot struct {
	now             units.Time
	filled, outlook float64 // the output's and the source's parts of the level
	// Under bursts the level starts low, and climbs as new ones are drawn. That dip is no reason to
	// drop copies, so the level that the slot before ended on holds.
	held float64
}

func (p *slottedPath) step(stream *random.Stream) step {
	a := p.source.next(stream)
	if a.slots > 0 {
		p.now = min(p.now+units.Time(min(a.slots, p.mostSlots))*p.system.Slot, stopped)
		if p.system.Arrivals == OnOff {
			p.held = p.filled + p.outlook
		}
	}
	s := step{offered: a.packets, work: max(a.packets+a.work, 1)}
	for range a.packets {
		if !p.output.offer(p.now, p.system.Sizes.Draw(stream)) {
			s.lost++
		}
	}
	p.filled, p.outlook = p.filled+float64(s.offered-s.lost), p.source.outlook()
	// Reading the level takes a pass over the wavelengths. Within the dip, a count will do.
	if a.slots > 0 || p.filled+p.outlook > p.held || p.system.Wavelengths == 1 || s.lost > 0 {
		p.filled = p.output.level(p.now, 0)
	}
	s.level = max(p.filled+p.outlook, p.held)
	return s
}

func (p *slottedPath) time() units.Time { return p.now }

func (p *slottedPath) copyFrom(other path, _ *random.Stream) {
	o := other.(*slottedPath)
	p.slot = o.slot
	p.source.copyFrom(o.source)
	p.output.copyFrom(o.output)
}
