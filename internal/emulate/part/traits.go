// Package part says what the parts of a design are. Each section states its traits beside its own code,
// and the packages that plan and judge a run ask it for those instead of reading its keys.
package part

import (
	"fmt"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Source is a traffic section. The zero value of each trait claims the least.
type Source struct {
	Replayed    bool // a file or a Go program gives its packets or flows
	Once        bool // it ends by itself; otherwise it is steady
	Flows       bool // it starts flows, and cuts them into packets
	Resident    bool // its flows are wholly there at their start, unless the design says otherwise
	Calls       bool // it offers calls, which hold a channel and cannot wait
	Independent bool // it draws each packet by itself, from the section's sizes and destinations
	FillsSlots  bool // on a slotted switch it sends on slot boundaries, and its load is a share of slots
	NeedsSlots  bool
	Converges   bool // all of it goes to one output
	Scripted    bool // nothing in it is random, nor a sample of something that is
	Resends     bool // it sends lost packets again
	SomeOnce    bool // it has a class that ends by itself

	// Process is how the exact models and splitting may see it.
	Process Process

	// Offer readies it for one switch, if it has no classes.
	Offer func(wire.Fabric, demand.Files) (*demand.Offer, error)
	// Exclusive, if set, returns one stream for several classes of this kind that share a channel.
	Exclusive func(wire.Fabric, map[uint8]*demand.Offer) func(wire.Channel) wire.Stream

	Classes wire.Classes // one, if it names none
}

// A Member is one source of a traffic section: the whole of a section without classes, a class with
// traffic of its own, or a file that several classes share.
type Member[Section any] struct {
	Section Section // without classes, and with its defaults
	Path    string  // of the keys that describe it
	Classes []uint8 // that its packets may be in
	Shared  bool    // its file says which
}

// A Process is an arrival process that the exact models and splitting know.
type Process int

// The processes.
const (
	Unknown Process = iota
	Poisson
	Bernoulli
	OnOff // geometric bursts, on slots
)

// A Node is a switch section. The zero value of each trait claims the least.
type Node struct {
	// Circuits means that framing.slot is the time of a matching. The packets are then unslotted,
	// wait at the edge, and never go to their own port.
	Circuits bool

	StoreAndForward bool // it holds packets electronically, and so sends each anew
	Lossless        bool // it keeps every packet, however long its queues grow
	Blocks          bool // a full queue holds up the inputs
	Relays          bool // a packet may cross it several times
	Pooled          bool // a packet may leave on other wavelengths than its own
	Foreseeable     bool // the loads alone tell whether its queues are stable
	FIFO            bool // each queue is served in order whenever its channel is open, as network calculus needs

	Trains      bool // it can send the packets of a resident flow as trains
	Timetabled  bool // each pair of ports has windows of its own, known beforehand
	Anticipates bool // it takes notices of flows whose start is known
	Rechooses   bool // all that waits for a circuit is routed again when its window ends
	Rotates     bool // every circuit changes in every slot, and so pays the guard

	Key        string // of the section that makes it what it is, for messages
	NeedsSlots string // the setting that makes it work slot by slot, if one does
	Decides    bool   // it drops a packet on its arrival, or never
	Custom     bool   // a user's code decides in it
	Converts   bool   // it has wavelength converters
	Segments   bool   // it cuts the head off a packet that finds no channel
	Hybrid     bool   // some packets take an electronic way beside the optical one
	Reorders   bool   // a packet may overtake another of its flow
	Prompt     bool   // it reports each packet on its arrival, unless it preempts
	Inputs     bool   // packets wait at the inputs, so it cannot be a node of a network

	Preempts   bool // it gives preempt a meaning
	Interrupts bool // and then cuts off packets that are being sent
	BooksAhead bool // it can schedule a packet from its header, an offset before it comes
	Reservable int  // the wavelengths, places or delays of which a class may reserve some; 0 if it may not

	Receivers      int         // at each output, each with its own channels and queue; 1 but for an AWGR
	ControlDelay   units.Time  // from a look at the queues to the circuits that follow from it
	ShortBelow     units.Size  // flows of fewer bytes go first in every queue
	ElectronicRate units.Rate  // of the packets marked Electronic, if that is not the switch's
	Limits         wire.Limits // of each queue
	LongestDelay   float64     // that its fibre can give a packet, in picoseconds

	// Waste returns about how many times its own channel time a packet costs, through voids or
	// head-of-line blocking. It takes the mean packet's time and the slot, and may be nil.
	Waste func(hold float64, slot units.Time) float64

	Matching MatchingCost

	// Build readies it for a site. Its errors are about the design.
	Build func(Site) (wire.Blueprint, error)
	// Split builds it for multilevel splitting, with one output unless it is Coupled. It may be nil.
	Split   func(Site, *wire.Outbox) wire.Splittable
	Coupled bool // its outputs share a buffer
}

// Receiver returns the receiver that an input reaches at an output. Those of all outputs are numbered in a row.
func (n *Node) Receiver(input, output int) int {
	if n.Receivers == 1 {
		return output
	}
	return output*n.Receivers + input%n.Receivers
}

// ReceiverName returns how a message names a receiver.
func (n *Node) ReceiverName(receiver int) string {
	if n.Receivers == 1 {
		return fmt.Sprintf("output %d", receiver)
	}
	return fmt.Sprintf("receiver %d of output %d", receiver%n.Receivers, receiver/n.Receivers)
}

// A MatchingCost is about what it costs to emulate the choice of one matching.
type MatchingCost struct {
	PerPair   float64 // nanoseconds for each pair of ports that has packets waiting
	PerPacket float64 // nanoseconds for the search of its way
	Brief     bool    // a matching may last much less than a slot
}

// A Site is what a node must know of the rest of the design.
type Site struct {
	wire.Fabric
	Circuits wire.CircuitSlots
	Draws    random.Stream // for a schedule that is drawn once for the design
	Delay    units.Time    // from when a packet's last bit leaves a port until a relay can send it on
	Classes  wire.Classes  // nil without classes
	Offsets  bool          // some headers lead their packets
	Timings  []wire.Timing // of each output, at a node that stores packets; nil if all have the fabric's
	Flows    bool          // some packets are in flows
	Hosts    bool          // some come from hosts with links of their own
}

// Lines is a switch.fdl section.
type Lines struct {
	// NewScheduler returns a built-in scheduler for one output. It is nil if the section names a user's.
	NewScheduler func(wavelengths int) wire.Scheduler
}

// Framing is a framing section.
type Framing struct {
	// Timing returns how long packets take on a channel of a given rate.
	Timing func(units.Rate) (wire.Timing, error)
	// Timeout is the longest that a packet waits for others to share its slot.
	Timeout units.Time
	// NewFramer returns the framer of one input channel.
	NewFramer func(wire.Timing, *wire.InputState) wire.Framer
}
