package rare

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A source is all the input channels of a slotted switch, as one output sees them.
type source interface {
	// next returns how many slots go by, and how many packets then come. It finds the channels that
	// newly send here one at a time, since one crowded slot can be all that a loss takes.
	next(*random.Stream) arrival
	// outlook returns what the channels' state is worth, in packets that wait at the output. It
	// counts those that this slot has yet to bring, or else the level would dip as each slot starts.
	outlook() float64
	copyFrom(source)
}

type arrival struct {
	slots   int64
	packets int
	work    int // spent on packets for other outputs
}

// A slottedPath is a slotted node. Its packets are drawn independently of their order, which is as
// good as a shuffle. The node gets a slot's packets together, as in a plain run.
type slottedPath struct {
	probe
	mostSlots int64 // in the longest gap
	source    source
	start     reading // of this slot
	sent      []int32 // the pending packets on each wavelength; nil if the wavelengths need not be told apart
	rivals    coming  // the pending packets that the measured class does not outrank
	outranked int     // and how many the others are
	rivalry   float64 // the share of all packets that are rivals
}

func (p *slottedPath) step(stream *random.Stream) (s step) {
	a := p.source.next(stream)
	if a.slots > 0 {
		p.now = min(p.now+units.Time(min(a.slots, p.mostSlots))*p.Slot, stopped)
		s.lost = p.advance(p.now)
		p.read(&p.start, p.node, p.now)
		clear(p.sent)
		p.rivals.empty()
		p.outranked = 0
	}
	for range a.packets {
		s.offered += p.counts(p.draw(stream))
	}
	s.work, s.level = max(a.packets+a.work, 1), p.slotLevel(p.source.outlook())
	return s
}

func (p *slottedPath) draw(stream *random.Stream) *wire.Packet {
	c, wavelength := &p.rivals, p.drawWavelength(stream)
	packet := p.add(stream, p.Sizes.Draw(stream), wavelength)
	if p.Classes[packet.Class].Level > p.Classes[p.Class].Level {
		p.outranked++
		return packet
	}
	c.packets++
	c.work++
	c.bytes += int64(packet.Size)
	if c.wanted == nil {
		return packet
	}
	if c.wanted[wavelength] > 0 || p.start.Ends[wavelength] > p.now {
		c.conversions++
		p.pile(wavelength)
	}
	c.wanted[wavelength]++
	return packet
}

// drawWavelength returns that of the slot's next packet. Each input has one packet at most on each.
func (p *slottedPath) drawWavelength(stream *random.Stream) int {
	if p.sent == nil {
		return len(p.pending) % p.Wavelengths
	}
	inputs := p.Sources / p.Wavelengths
	channel := stream.IntN(p.Sources)
	for channel%inputs < int(p.sent[channel/inputs]) {
		channel = stream.IntN(p.Sources)
	}
	p.sent[channel/inputs]++
	return channel / inputs
}

// slotLevel adds the source's outlook to what the slot has brought, as far as the two are of one kind.
func (p *slottedPath) slotLevel(outlook float64) float64 {
	if p.rivals.stranded != nil {
		return p.poolLevel(p.rivalry * outlook)
	}
	level := p.level(&p.start, &p.rivals)
	if p.limited() { // The level is that of a run of wavelengths, which gets only its share of what is to come.
		return level + p.rivalry*outlook*float64(p.Range)/float64(p.Wavelengths)
	}
	if p.rivalry == 1 || p.gauge.places <= float64(p.Wavelengths) {
		return level + outlook
	}
	// The outranked packets count only as far as they can be left over for the next slot.
	served := float64(p.Wavelengths)
	leftOver := min(level+float64(p.outranked)+outlook, p.gauge.places-float64(p.mostYield())) - served
	return max(level+p.rivalry*outlook, leftOver+p.rivalry*served)
}

func (p *slottedPath) copyFrom(other path, stream *random.Stream) {
	o := other.(*slottedPath)
	p.probe.copyFrom(&o.probe, stream)
	p.source.copyFrom(o.source)
	p.read(&p.start, p.node, p.now)
	copy(p.sent, o.sent)
	p.rivals.copyFrom(&o.rivals)
	p.outranked = o.outranked
}
