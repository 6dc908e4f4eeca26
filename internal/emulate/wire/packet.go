// Package wire is the vocabulary of the engine: the packets that move through it, their
// outcomes, and the interfaces between its stages.
package wire

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/units"
)

// Never is later than any moment of a run.
const Never units.Time = math.MaxInt64

// A Packet is what a node moves: a user's packet, or a slot that carries parts of some.
// It is 32 bytes without pointers, because every stage copies it.
type Packet struct {
	At         units.Time  // when it reaches the node
	Born       units.Time  // when its source sent it
	Size       uint32      // bytes
	Tag        slab.Handle // in its input's InputState, if it is Framed or InFlow
	Input      uint16
	Output     uint16
	Wavelength uint8
	Class      uint8 // its place in traffic.classes
	Marks      Marks
	Fate       Fate
}

// Marks are facts about a packet.
type Marks uint8

const (
	Contended  Marks = 1 << iota // it met a rival, even if it lost no time
	Converted                    // it passed a wavelength converter
	InFlow                       // Tag is its flow
	Electronic                   // it passed a fallback buffer or a hybrid's packet switch
	Framed                       // it is a slot, and Tag lists what it carries
	AtEdge                       // its fate was decided before the node
	Travelling                   // it is within a fabric, and Tag is its journey
	Segmented                    // the node that reports it has cut off what came before its Start

	// Met are the marks that say what a packet met on its way. The others say how to count it.
	Met = Contended | Converted | Electronic
)

// Count returns 1 if the marks include a given one, and otherwise 0, without a branch.
func (m Marks) Count(mark Marks) int64 { return int64(m & mark / mark) }

// If returns the marks if a condition holds, and otherwise none. The compiler needs no branch for this form.
func (m Marks) If(holds bool) Marks {
	var times Marks
	if holds {
		times = 1
	}
	return m * times
}

// A Fate is delivery, or a reason for a drop.
type Fate uint8

const (
	Delivered Fate = iota
	NoChannel
	NoConverter
	NoLine
	LoopLimit
	BufferFull
	Evicted
	Reserved
	Preempted
	Cut
	NoReceiver
	Outage
	Policed
	HopLimit
	NoRoute
	Fates // how many there are
)

var fateNames = [Fates]string{
	"delivered", "no-channel", "no-converter", "no-line", "loop-limit", "buffer-full", "evicted",
	"reserved", "preempted", "cut", "no-receiver", "outage", "policed", "hop-limit", "no-route",
}

func (f Fate) String() string { return fateNames[f] }

// Blocked reports whether the packet found no free channel, converter, line or buffer place.
func (f Fate) Blocked() bool { return NoChannel <= f && f <= NoReceiver }

// An Outcome is a packet whose Fate is known. Its Wavelength is the one that it left on.
type Outcome struct {
	Packet
	Start units.Time // of sending; for a drop, when it was lost
}

// Head returns how much of the packet's sending time the node has cut off.
func (o *Outcome) Head() units.Time {
	if o.Marks&Segmented == 0 {
		return 0
	}
	return o.Start - o.At
}

// MaxClasses is the most classes of traffic in a design.
const MaxClasses = 8

// A Class is how the nodes treat one class of traffic.
type Class struct {
	Priority int
	Level    int // how many different priorities are above its own
	Yield    int // wavelengths, buffer places or delay lines that it must leave to those
	Preempt  bool
	Offset   units.Time // by which its headers lead
	Pulled   bool       // the node takes the packets of its resident flows as it can send them
}

// Classes are by Packet.Class. A design without classes has one, the zero Class.
type Classes []Class

// Levels returns how many different priorities there are.
func (c Classes) Levels() (levels int) {
	for _, class := range c {
		levels = max(levels, class.Level)
	}
	return levels + 1
}

// Preempt reports whether any class preempts.
func (c Classes) Preempt() bool {
	return slices.ContainsFunc(c, func(k Class) bool { return k.Preempt })
}

// Offsets reports whether the headers of any class lead its packets.
func (c Classes) Offsets() bool {
	return slices.ContainsFunc(c, func(k Class) bool { return k.Offset > 0 })
}

// Yield reports whether any class must leave a reserve.
func (c Classes) Yield() bool {
	return slices.ContainsFunc(c, func(k Class) bool { return k.Yield > 0 })
}

// Resident reports whether p stands for the share of a flow whose packets the node is to pull.
func (p *Packet) Resident() bool { return p.Size == 0 }
