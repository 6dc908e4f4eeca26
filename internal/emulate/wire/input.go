package wire

import (
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/units"
)

// An InputState remembers, for one input, which packets belong to which flows and ride in which
// slots. The port writes it and the statistics read it, in turns, never at once.
type InputState struct {
	Flows      slab.Slab[Flow]
	Waiting    slab.Slab[Packet] // the framers' queues
	reassembly slab.Slab[reassembly]
	segments   slab.Slab[segment]
	trip       Trip // being passed on, kept here so that none is allocated
}

// A Flow is a message that still has packets under way.
type Flow struct {
	Start, End units.Time
	Size       units.Size
	Unsent     units.Size // of a resident flow, while a node cuts it
	Pending    int64      // packets
	Resent     int64      // packets
	Order      Order
	ID         uint32 // its place in its source's order of play, or in its job
	PacketSize uint32 // of all its packets but the last
	Lost       bool
	Watched    bool  // other flows may wait for it
	Urgency    uint8 // if so, the binary logarithm of the least time that it still needs
}

// An Order follows the packets of one flow through the node, to find those that overtake.
type Order struct {
	Passages       []Passage  // in order of arrival
	Judged         int        // of them; the others are inside the node, or came after one that is
	Follows        int        // the place after that of the last to leave
	At             units.Time // when the last to be judged arrived
	Latest, Before units.Time // the latest start of those judged, and of those that arrived before At
}

// A Passage is a packet's place in its flow's order.
type Passage struct {
	Born, At units.Time
	Start    units.Time // Never while it is inside, and -1 if it was lost
	Size     uint32
}

// A FlowStart is a flow as its source describes it.
type FlowStart struct {
	At            units.Time
	Size          units.Size
	ID            uint32
	Input, Output uint16
	Class         uint8
}

// A reassembly is a packet that travels in slots or in a burst. Its trip gathers theirs.
type reassembly struct {
	Trip
	pending uint32 // slots
	tail    uint32 // bytes in the last one
}

// A segment is one entry in a slot's list of the packets that it carries.
type segment struct{ packet, next slab.Handle }

// Held returns how many packets and flows the input is keeping.
func (s *InputState) Held() int { return max(s.Waiting.Len(), s.reassembly.Len()) + s.Flows.Len() }

// Open starts the record of a packet that will travel in slots.
func (s *InputState) Open(p Packet) slab.Handle {
	return s.reassembly.Add(reassembly{Trip: Trip{Outcome: Outcome{Packet: p}}})
}

// Load puts the next size bytes of an opened packet into slot.
func (s *InputState) Load(slot *Packet, packet slab.Handle, size uint32) {
	p := s.reassembly.At(packet)
	p.pending++
	p.tail = size
	slot.Size += size
	slot.Tag = s.segments.Add(segment{packet: packet, next: slot.Tag})
}

// Reassemble applies the trip of a slot or a burst to what it carried, and passes on the packets that
// this completes. It returns how many packets had a part in it.
//
// A packet waits as long as its last slot. It is dated as if it had been sent in one stretch that
// ends where it really ends, so that access, wait and size over rate add up to its last bit.
func (s *InputState) Reassemble(slot *Trip, timing *Timing, complete func(*Trip)) (packets int64) {
	before := slot.Size // the bytes in front of a packet. The list runs from the last to the first.
	for next := slot.Tag; next != 0; packets++ {
		segment := s.segments.Take(next)
		next = segment.next
		p := s.reassembly.At(segment.packet)
		p.add(slot)
		if p.pending > 0 {
			continue
		}
		t := &s.trip
		*t = p.Trip
		t.Ahead = min(timing.Send(p.Size-p.tail), p.At-p.Born)
		shift := -t.Ahead
		if timing.Slot == 0 { // in a burst it follows the packets in front
			before -= p.Size
			shift = timing.Send(before)
		}
		t.At += shift
		t.Start += shift
		complete(t)
		s.reassembly.Take(segment.packet)
	}
	return packets
}

// add takes in one of the packet's slots. The packet's way is that of the slot that starts last.
func (p *reassembly) add(slot *Trip) {
	p.pending--
	p.At = max(p.At, slot.At)
	p.Marks |= slot.Marks & Met
	if slot.Start-slot.Transit > slot.At {
		p.Marks |= Contended
	}
	if slot.Start >= p.Start {
		p.Start, p.Wavelength = slot.Start, slot.Wavelength
		p.Way, p.Last = slot.Way, slot.Last
	}
	if p.Fate == Delivered {
		p.Fate = slot.Fate
	}
}

// Packets returns how many packets the flow is cut into.
func (f *Flow) Packets() int64 { return int64((f.Size-1)/units.Size(f.PacketSize) + 1) }

// NextSize returns the size of the next packet to be cut from a resident flow.
func (f *Flow) NextSize() uint32 { return uint32(min(f.Unsent, units.Size(f.PacketSize))) }
