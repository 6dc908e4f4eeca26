package wire

import (
	"opsemu.example/opsemu/internal/emulate/slab"
)

// An InputState remembers, for one input, which packets belong to which flows and ride in which
// slots. The port adds to it, and the node's side reads and takes from it.
type InputState struct {
	Flows      slab.Shared[Flow]
	Waiting    slab.Slab[Packet] // the framers' queues, which only the port sees
	reassembly slab.Shared[reassembly]
	segments   slab.Shared[segment]
}

// Sync shows the node's side what the port has added. Neither may be at work.
func (s *InputState) Sync() {
	s.Flows.Sync()
	s.reassembly.Sync()
	s.segments.Sync()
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
		segment := s.segments.Reader.Take(next)
		next = segment.next
		p := s.reassembly.Reader.At(segment.packet)
		p.add(slot)
		if p.pending > 0 {
			continue
		}
		t := &p.Trip
		t.Ahead = min(timing.Send(p.Size-p.tail), p.At-p.Born)
		shift := -t.Ahead
		if timing.Slot == 0 { // in a burst it follows the packets in front
			before -= p.Size
			shift = timing.Send(before)
			if shift < slot.Cut {
				t.Fate = Cut
				t.Ahead += slot.Cut
			}
			t.Cut = 0 // The packet is whole, or else lost.
		}
		t.At += shift
		t.Start += shift
		complete(t)
		s.reassembly.Reader.Take(segment.packet)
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
