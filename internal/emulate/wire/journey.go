package wire

import "opsemu.example/opsemu/units"

// Delays are the fixed delays of a link and of the node that it leaves, or their sums along a way.
type Delays struct{ Fibre, Switching, Processing units.Time }

// Total returns the three delays together.
func (d Delays) Total() units.Time { return d.Fibre + d.Switching + d.Processing }

// Add adds the delays of one more link.
func (d *Delays) Add(more Delays) {
	d.Fibre += more.Fibre
	d.Switching += more.Switching
	d.Processing += more.Processing
}

// A Way is what a packet has met on the links that it has crossed.
type Way struct {
	Delays
	// Resending is the sending time beyond one at the design's rate: at each node that stores the
	// packet, and on a last link of another rate.
	Resending units.Time
	Transit   units.Time // the part of the time from At to Start that was no wait
	Entered   units.Time // when the packet, or its header, took its place in the order of its flow
	Cut       units.Time // the sending time that segmentation has taken off its head
	Hops      uint16     // links that it has tried
	Planned   uint16     // hops that its header's offset allows for
	Via       uint16     // a place that its router must take it to first, or Nowhere
	Deflected bool
	Demotion  uint8 // added to its class in the queues that it has yet to join
}

// Nowhere is the Via of a packet that is on the way to its destination.
const Nowhere = 1<<16 - 1

// A Journey is a packet as it entered a fabric, with its way so far.
type Journey struct {
	Packet
	Way
}

// A Trip is a packet's outcome at the last node that it reached. Its At is its arrival at the first.
// If it has lost its head, its Start is when that would have started.
type Trip struct {
	Outcome
	Way
	Last  int        // the link that it last tried
	Ahead units.Time // by which the dating of a packet in slots has put Start before its last slot's
}

// A Router chooses the links of a fabric's packets. Each replication has its own.
type Router interface {
	// Exit returns the output by which a packet leaves a node, or NoExit.
	Exit(node int, j *Journey, at units.Time) int
}

// NoExit is the exit of a packet that has no route.
const NoExit = -1

// A Carrier is a fabric, as a node sees it whose links lead back to its own inputs.
type Carrier interface {
	// Journey returns the journey of a packet. If the packet has none, it begins one and marks it Travelling.
	Journey(*Packet) *Journey
	// Carry sends a packet over one of the node's links, in place of a report. If the packet comes back
	// to the node, Carry gives it the time and the input of that arrival, and reports true.
	Carry(o *Outcome, link int) (relayed bool)
	// Relay reports a packet that has no journey, or a train of which it is the first. It starts for
	// a relay, and from there for its destination at a time that is known.
	Relay(first *Outcome, via int, goesOn units.Time, packets int64)
}
