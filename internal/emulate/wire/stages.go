package wire

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/units"
)

// A Fabric is the shape of a switch, as every stage needs to know it.
type Fabric struct {
	Inputs, Outputs, Wavelengths int
	Timing
}

// A Channel is one wavelength of one input, in one replication.
type Channel struct {
	Input, Wavelength int
	Random            random.Stream
	Class             uint8
	From              units.Time // when traffic that plays once begins
	Until             units.Time // when the measured time ends
}

// Packet returns a blank packet on the channel.
func (c *Channel) Packet() Packet {
	return Packet{Input: uint16(c.Input), Wavelength: uint8(c.Wavelength), Class: c.Class}
}

// A Stream yields the packets of one input channel, in order of time.
type Stream interface {
	// Fill appends the packets that are due before end. It may stop once batch is limit long.
	Fill(batch []Packet, end units.Time, limit int) []Packet
	// Next returns a time before which no packet is due, or Never if none is left.
	Next() units.Time
}

// A FlowSource returns the next flow of one input channel, in order of time. After the last, it
// returns one that starts Never.
type FlowSource func() FlowStart

// A Framer is a Stream that holds packets until its input channel can carry them.
type Framer interface {
	Stream
	// Push takes a packet that is ready at p.At, no earlier than the one before.
	Push(p *Packet)
	// Free returns when the channel will have sent all that is due by now.
	Free(now units.Time) units.Time
}

// A Passer is a Framer that need not queue what it can send soon.
type Passer interface {
	// Pass dates packets in place, as Push and Fill would, and returns how many. It stops at the
	// first that must wait until end, or be cut.
	Pass(packets []Packet, end units.Time) int
}

// A Gatherer is a Framer that keeps packets until a slot or a burst is full, or a timer ends.
type Gatherer interface {
	// Stagger starts each output's first slot or burst at a random phase, as if it had long been at work.
	Stagger(phases random.Stream)
}

// A Shaper is a token bucket.
type Shaper interface {
	// Admit returns when a packet may go that is ready at the given time, or false to drop it.
	Admit(ready units.Time, size uint32) (units.Time, bool)
	// Note hears of each packet as its source sends it.
	Note(born units.Time, size uint32)
	// InputBurst returns the smallest bucket that would have held none of those back.
	InputBurst() units.Size
}
