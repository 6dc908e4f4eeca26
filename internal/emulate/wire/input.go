package wire

import (
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/units"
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

	arrives   units.Time // the latest of its slots so far, at the destination
	firstLost units.Time // the At of the first slot that was lost
}

// A segment is one entry in a slot's list of the packets that it carries.
type segment struct{ packet, next slab.Handle }

// Held returns how much the input is keeping, in waiting packets. The record of a packet in slots is as
// large as two, and that of a flow as five.
func (s *InputState) Held() int { return max(s.Waiting.Len(), 2*s.reassembly.Len()) + 5*s.Flows.Len() }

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
		shift := -min(timing.Send(p.Size-p.tail), p.At-p.Born)
		t.Ahead -= shift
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

// add takes in one of the packet's slots. In a network they may go different ways, and be reported in any
// order. The packet's way is that of its last slot, and its fate that of the first one to be lost.
func (p *reassembly) add(slot *Trip) {
	p.pending--
	p.Marks |= slot.Marks & Met
	if slot.Start-slot.Transit > slot.At {
		p.Marks |= Contended
	}
	deflected := p.Deflected || slot.Deflected
	if slot.At >= p.At {
		p.At, p.Wavelength = slot.At, slot.Wavelength
		p.Way = slot.Way
		if p.Fate == Delivered {
			p.Last = slot.Last
		}
	}
	p.Deflected = deflected
	if slot.Fate != Delivered && (p.Fate == Delivered || slot.At < p.firstLost) {
		p.Fate, p.Last, p.firstLost = slot.Fate, slot.Last, slot.At
	}
	p.Start = max(p.Start, slot.Start)
	p.arrives = max(p.arrives, slot.Start+slot.afterStart())
	if p.pending == 0 && p.Fate == Delivered { // It also waits for any slot that has gone a slower way.
		start := p.arrives - p.afterStart()
		p.Start, p.Ahead = start, max(p.Start-start, 0)
	}
}

// afterStart returns the part of a way's fixed delays that is not on the clock when its last link starts.
func (w *Way) afterStart() units.Time { return w.Total() + w.Resending - w.Transit }
