package tally

import (
	"cmp"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Story is where the time of one class's job went.
type Story struct {
	End      units.Time     // of the operation that ends last
	Chain    wire.Breakdown // of the operations that led to that one, itself included
	Activity *Activity      // may be nil
}

// Ends takes the end of an operation. Of those that end together it keeps the one that waited most, in
// whatever order they come.
func (s *Story) Ends(at units.Time, chain wire.Breakdown) {
	old := &s.Chain
	if cmp.Or(cmp.Compare(at, s.End), cmp.Compare(chain.Circuit, old.Circuit), cmp.Compare(chain.Queued, old.Queued),
		cmp.Compare(chain.Sending, old.Sending), cmp.Compare(chain.Fibre, old.Fibre)) > 0 {
		s.End, s.Chain = at, chain
	}
}

// Computes takes a time for which a rank computes.
func (s *Story) Computes(rank int, from, to units.Time) { s.Activity.add(rank, computing, from, to) }

// Sends takes a rank's flow that has completed, and adds the flow's own time to its chain.
func (s *Story) Sends(rank int, f *wire.Flow, own wire.Breakdown) {
	f.Chain.Add(own)
	s.Ends(f.End, f.Chain)
	lit := f.Start + own.Circuit
	s.Activity.add(rank, dark, f.Start, lit)
	s.Activity.add(rank, queued, lit, lit+own.Queued)
	s.Activity.add(rank, sending, lit+own.Queued, f.End)
}

// Breakdown splits the time of a completed flow, one of whose packets is p. The flow had a window of so
// many bytes, or 0.
//
// Sending is what the flow would take alone, and Fibre the fixed delays of its last packet and of the round
// trips that the window makes it wait for. What neither they nor circuits explain is Queued.
func (c *Collector) Breakdown(f *wire.Flow, p *wire.Packet, window units.Size) (b wire.Breakdown) {
	rest := f.End - f.Start
	take := func(part *units.Time, time units.Time) {
		time = min(max(time, 0), rest)
		*part += time
		rest -= time
	}
	sending, crossing := c.alone(f, p)
	take(&b.Fibre, f.Tail.Fibre)
	take(&b.Sending, sending)
	take(&b.Circuit, f.Dark/units.Time(c.Wavelengths)+f.Tail.Circuit)
	if packets := max(int64(window)/int64(f.PacketSize), 1); window > 0 && f.Size > window {
		rounds := float64((f.Packets() - 1) / packets)
		busy := float64(sending-crossing) * float64(packets) / float64(max(f.Packets()-1, 1))
		stall := rounds * max(float64(crossing+2*f.Tail.Fibre)-busy, 0)
		fibre := min(stall, rounds*float64(2*f.Tail.Fibre))
		take(&b.Fibre, wire.Picoseconds(fibre))
		take(&b.Sending, wire.Picoseconds(stall-fibre))
	}
	b.Queued = rest
	return b
}

// alone returns how long the bits of a flow, and those of its first packet, take on the way that it went.
func (c *Collector) alone(f *wire.Flow, p *wire.Packet) (all, first units.Time) {
	size := uint32(min(f.Size, units.Size(f.PacketSize)))
	if c.Crossing != nil && p.Input != p.Output {
		fixed, _ := c.crossing(p, 0)
		first, _ = c.crossing(p, size)
		return c.ideal(f, p) - fixed, first - fixed
	}
	speed := c.class.Speeds[0]
	if p.Marks&wire.Electronic != 0 { // A hybrid's packet switch is the last of the speeds.
		speed = c.class.Speeds[len(c.class.Speeds)-1]
	}
	return speed.sending(f) + f.Tail.Sending, speed.each.Send(size) + f.Tail.Sending
}
