package wire

import (
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/units"
)

// A FlowStart is a flow as its source describes it.
type FlowStart struct {
	At            units.Time
	Size          units.Size
	ID            uint32
	Input, Output uint16
	Hosts         Hosts
	Class         uint8
	Foreseen      bool // the node has had notice of it
}

// Hosts are the two ends of a flow or a packet, each counted within its port's rack.
type Hosts struct{ From, To uint16 }

// Tag returns the Tag of a packet in no flow that goes between the hosts.
func (h Hosts) Tag() slab.Handle { return slab.Handle(h.From)<<16 | slab.Handle(h.To) }

// HostsOf reads that Tag.
func HostsOf(p *Packet) Hosts { return Hosts{From: uint16(p.Tag >> 16), To: uint16(p.Tag)} }

// A Flow is a message that still has packets under way.
type Flow struct {
	Start, End units.Time
	Size       units.Size
	Pending    int64 // packets that have no outcome yet
	Resent     int64 // packets
	Order      Order
	ID         uint32 // its place in its source's order of play, or in its job
	PacketSize uint32 // of all its packets but the last
	Hosts      Hosts

	Chain Breakdown  // of the operations that led to it, and at its end of itself too
	Tail  Breakdown  // what the packet that arrives last has met after it left the input
	Dark  units.Time // for which it has waited at its port for a circuit, times the wavelengths

	Unseen   units.Size // bytes that a switch which anticipates has still to see
	Foreseen bool       // that switch still holds a notice of it
	Lost     bool
	Watched  bool // other flows may wait for it
	// LookaheadLog2 is, for a watched flow, log2 of the least time until it can complete.
	LookaheadLog2 uint8
}

// A Breakdown is where the time of some flows went. The rest of a job's time is computing.
type Breakdown struct {
	Sending units.Time
	Circuit units.Time // waiting for one
	Queued  units.Time // behind other traffic
	Fibre   units.Time // and the other fixed delays
}

// Add adds the time of more flows.
func (b *Breakdown) Add(more Breakdown) {
	b.Sending += more.Sending
	b.Circuit += more.Circuit
	b.Queued += more.Queued
	b.Fibre += more.Fibre
}

// Total returns the four parts together.
func (b *Breakdown) Total() units.Time { return b.Sending + b.Circuit + b.Queued + b.Fibre }

// Packets returns how many packets the flow is cut into.
func (f *Flow) Packets() int64 { return int64((f.Size-1)/units.Size(f.PacketSize) + 1) }

// LastSize returns the size of the flow's last packet.
func (f *Flow) LastSize() uint32 { return uint32((f.Size-1)%units.Size(f.PacketSize) + 1) }

// A Share is the data of a flow that wait for one link: all of them, a stripe, what a window lets go,
// or one packet again.
type Share struct {
	// Packet is the model of its packets. Size is that of a full one, and Born that of the next.
	// At is when the share begins to wait.
	Packet
	Left units.Size
	Pace units.Time // between the births of its packets; 0 if all are there at the start
	Host uint16     // that sends it

	Late   bool // its flow starts after the measured time, and matters only as a rival of earlier ones
	Resent bool
	Tuned  bool // a host must send it on the model's wavelength
	// Windowed means that its flow has several shares. It waits behind the earlier ones, so that the flow has one turn.
	Windowed bool
	// Notice means that it has no data yet, and only tells a circuit switch of a flow that will start at Born.
	Notice bool
}

// Packets returns how many packets are left.
func (s *Share) Packets() int64 { return int64((s.Left-1)/units.Size(s.Size) + 1) }

// NextSize returns the size of the next packet.
func (s *Share) NextSize() uint32 { return uint32(min(s.Left, units.Size(s.Size))) }

// Cut takes the next packet off the share.
func (s *Share) Cut(into *Packet) {
	*into = s.Packet
	into.Size = s.NextSize()
	s.Left -= units.Size(into.Size)
	if s.Pace > 0 { // The next copy of the packet would have to wait for a needless store.
		s.Born = Later(s.Born, s.Pace)
	}
}

// A Sender is the sender of one input, as a node sees it that pulls the packets of resident flows.
type Sender interface {
	// Claim returns the share for which a Resident arrival stands, or false if it need not be sent.
	Claim(arrival *Packet) (Share, bool)
	// Ready returns the earliest time at which the link of a share's host can carry a packet.
	Ready(*Share) units.Time
	// Pull takes the next packet off a share, to be sent now.
	Pull(s *Share, now units.Time, into *Packet)
	// PullMore takes full packets that follow the last one pulled back to back, or gives some back.
	PullMore(s *Share, packets int64)
}

// An Order follows the packets of one flow through the node, to find those that overtake.
type Order struct {
	Passages       []Passage  // in order of entry
	Judged         int        // passages; the others are inside the node, or came after one that is
	Follows        int        // the place after that of the last packet to leave
	At             units.Time // when the last packet to be judged entered
	Latest, Before units.Time // the latest start of those judged, and of those that entered before At
}

// A Passage is the place of a packet in its flow's order, and of any that follow it in a train.
type Passage struct {
	Born, At  units.Time
	Start     units.Time // Never while the packet is inside, and -1 if it was lost
	Size      uint32
	Followers int32
}
