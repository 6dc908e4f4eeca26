package rare

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A gauge turns what a node holds into a level: how near it is to a loss, in mean packets.
type gauge struct {
	system   *System
	hold     units.Time // of a mean packet
	perTime  float64    // its inverse
	farthest units.Time // a wavelength that is booked for longer is no fuller
	busy     float64    // what a wavelength adds by being taken at all
	places   float64
	counted  bool // only the number of packets held says something
	weighed  bool // the bytes held say something that their number does not
}

// Where converters can run out, a packet that holds none brings a loss this much nearer than one that does.
const withoutConverter = 0.3

// A packet that finds no converter is lost only if its own wavelength's lines are full. So where there are
// lines, a packet on the fullest wavelength counts this much more. The weights were found by trial.
const onFullest = 0.5

// Under a limited range, a run of wavelengths is taken to be as near a loss as one that has a packet
// fewer and reaches so many wavelengths less. It is below 1 since a wider run gets packets faster.
const perWavelength = 0.6

func newGauge(s *System) gauge {
	g := gauge{system: s, hold: units.Time(s.meanHold()), perTime: 1 / s.meanHold(), farthest: wire.Never,
		places: s.places()}
	g.counted, g.weighed = s.redraws(), s.bytesMatter() && !s.Sizes.Fixed()
	if s.Slot == 0 && s.Wavelengths > 1 {
		g.busy = 1
	}
	if !s.buffered() {
		g.farthest = s.Delays[len(s.Delays)-1] + g.hold
	}
	return g
}

// A reading is a node's Fill at one moment, with some sums.
type reading struct {
	wire.Fill
	now   units.Time
	work  float64    // that is booked or waits, in mean packets
	taken int        // wavelengths
	least units.Time // for which any wavelength is booked
	most  units.Time // likewise
}

func (g *gauge) read(r *reading, node wire.Splittable, now units.Time) {
	r.Fill, r.now = node.Fill(now, g.hold), now
	work, least, most, taken := 0.0, g.farthest, units.Time(0), 0
	for _, end := range r.Ends {
		ahead := min(max(end-now, 0), g.farthest)
		work += float64(ahead)
		least, most = min(least, ahead), max(most, ahead)
		taken += int(min(ahead, 1))
	}
	if s := g.system; s.Slot > 0 {
		work += float64(r.Waiting) * float64(s.Slot)
	} else {
		work += float64(r.Unbooked)*s.PerByte + float64(r.Waiting)*float64(s.Guard)
	}
	r.work = work*g.perTime + g.busy*float64(taken) - float64(r.Voids)
	r.least, r.most, r.taken = least, most, taken
	if g.counted {
		r.work = float64(taken + r.Waiting)
	}
}

// coming is the packets that a level counts in, although the node does not hold them.
type coming struct {
	work        float64
	packets     int
	bytes       int64
	conversions int
	tallest     float64 // the most that those without a converter pile on one wavelength, its bookings included
	wanted      []int32 // how many have each wavelength; may be nil
	stranded    []int32 // how many of those find no converter; may be nil
}

func (c *coming) empty() {
	clear(c.wanted)
	clear(c.stranded)
	*c = coming{wanted: c.wanted, stranded: c.stranded}
}

func (c *coming) copyFrom(other *coming) {
	wanted, stranded := append(c.wanted[:0], other.wanted...), append(c.stranded[:0], other.stranded...)
	*c = *other
	c.wanted, c.stranded = wanted, stranded
}

// one returns a single unslotted packet, on the wavelength that is free first.
func (g *gauge) one(r *reading, size uint32) coming {
	c := coming{work: float64(min(g.system.Hold(size), g.farthest-r.least)) * g.perTime, bytes: int64(size)}
	if r.taken < len(r.Ends) {
		c.work += g.busy
	}
	return c
}

func (g *gauge) level(r *reading, c *coming) float64 {
	s, level := g.system, max(r.work+c.work, 0)
	if s.limited() {
		level = g.fullestRun(r, c.wanted)
	}
	if s.Pool {
		level = withoutConverter*level + (1-withoutConverter)*float64(r.Converters+c.conversions)
		if len(s.Delays) > 1 {
			level += onFullest * min(float64(r.most)*g.perTime, float64(len(s.Delays)+1))
		}
		return level
	}
	if g.weighed { // the work says how long the buffer will stay full, and the nearer limit how full it is
		packets, bytes := float64(r.taken+r.Waiting+c.packets), float64(r.Bytes+c.bytes)
		return (level + g.places*max(packets/float64(s.Buffer.Packets), bytes/float64(s.Buffer.Bytes))) / 2
	}
	return level
}

// fullestRun returns the most by which the packets on a run of neighbouring wavelengths outweigh the
// room that they can reach, counted from what that is in an empty node. It is Kadane's algorithm.
func (g *gauge) fullestRun(r *reading, wanted []int32) float64 {
	reach, last := g.system.Range, len(r.Ends)-1
	room := perWavelength * (g.places / float64(last+1))
	run, fullest := math.Inf(-1), math.Inf(-1)
	for w, end := range r.Ends {
		ahead := min(max(end-r.now, 0), g.farthest)
		packets := float64(ahead) * g.perTime
		if g.counted || g.places <= float64(last+1) {
			packets = float64(min(ahead, 1))
		}
		if wanted != nil {
			packets += float64(wanted[w])
		}
		run = max(run, -room*float64(min(w, reach))) + packets - room
		fullest = max(fullest, run-room*float64(min(last-w, reach)))
	}
	return max(fullest+room*float64(reach+1), 0)
}

// brink returns a level below which the measured class loses nothing.
func (g *gauge) brink() float64 {
	s := g.system
	if s.Pool || s.limited() || s.Classes[s.Class].Yield > 0 {
		return 0
	}
	channels, places := float64(s.Wavelengths*s.Outputs), math.Floor(g.places)
	const rounding = 1 - 1e-9
	switch {
	case !s.buffered():
		return g.blocked() * channels * rounding
	case !s.Sizes.Fixed(): // this leaves room for the packet that does not fit
		return max(g.places-float64(s.Sizes.Max())/s.Sizes.Mean-1, 0) / 2
	case s.Slot > 0:
		return places * rounding
	}
	return (max(places-channels, 0) + g.busy*min(places, float64(s.Wavelengths))) * rounding
}

// blocked returns the least level of a wavelength on which every delay is blocked. Small bookings can
// block a delay as well as large ones, hence the half.
func (g *gauge) blocked() float64 {
	level, delays := g.busy, g.system.Delays
	if g.system.Slot > 0 {
		return float64(len(delays))
	}
	for i, delay := range delays[1:] {
		level += float64(min(delay-delays[i], g.hold)) * g.perTime / 2
	}
	return level
}
