package engine

import (
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file is the side of a sender that faces the node: it lets the node pull packets, and hears
// what became of them.

// A listener is told what the senders learn.
type listener struct {
	givenUp  int64 // measured packets in no flow
	tally    *tally.Tally
	feedback *feedback
	stories  []tally.Story // by class
}

// Claim implements wire.Sender.
func (s *sender) Claim(arrival *wire.Packet) (wire.Share, bool) {
	share := *s.handover.Reader.Take(arrival.Tag)
	switch {
	case share.Notice:
	case !share.Late:
		s.pulling++
	case s.pulling == 0:
		s.state.Flows.Reader.Take(share.Tag)
		return share, false
	}
	return share, true
}

// Ready implements wire.Sender.
func (s *sender) Ready(share *wire.Share) units.Time {
	if !s.Sources[share.Class].Hosted {
		return 0
	}
	return s.hosts[share.Host].free
}

// Pull implements wire.Sender.
func (s *sender) Pull(share *wire.Share, now units.Time, into *wire.Packet) {
	share.Cut(into)
	if s.Sources[share.Class].Hosted {
		s.hosts[share.Host].free = wire.Later(now, s.Hosts.Send(into.Size))
	}
	if share.Left == 0 && !share.Late {
		s.pulling--
	}
	if into.Input != into.Output {
		s.tally.EnterAt(into, now)
	}
}

// PullMore implements wire.Sender.
func (s *sender) PullMore(share *wire.Share, packets int64) {
	share.Left -= units.Size(packets) * units.Size(share.Size)
	s.tally.Follow(&share.Packet, packets)
}

// hear takes the trip of a user's packet.
func (s *sender) hear(t *wire.Trip) {
	if t.Marks&wire.InFlow == 0 {
		s.hearLone(t)
		return
	}
	if t.Fate != wire.Delivered && s.resends(t) {
		return
	}
	if t.Fate != wire.Delivered && s.windows[t.Tag] != nil {
		s.acknowledge(&t.Packet, s.state.Flows.Reader.At(t.Tag), s.missedAcknowledgement(t))
	}
	s.hearTrain(t, 1)
}

// hearTrain takes the trip of the first of some packets of a flow, which came back to back.
func (s *sender) hearTrain(t *wire.Trip, packets int64) {
	delay := s.Delay(t)
	tail := wire.Breakdown{Fibre: delay.Fixed}
	if s.Node.Circuits != nil && t.Hops > 1 && t.Marks&wire.Electronic == 0 { // It has passed relays.
		tail.Sending, tail.Circuit = t.Resending, max(t.Start-t.Entered-t.Transit, 0)
	}
	s.settle(&t.Packet, packets, t.Born+delay.EndToEnd()+units.Time(packets-1)*s.Send(t.Size), tail)
}

// settle counts packets that will not be sent again towards their flow. The last has its last bit at a
// given time, and tail is what it met on its way.
func (s *sender) settle(p *wire.Packet, packets int64, lastBit units.Time, tail wire.Breakdown) {
	f, source := s.state.Flows.Reader.At(p.Tag), &s.Sources[p.Class]
	if lastBit > f.End || lastBit == f.End && tail.Total() > f.Tail.Total() {
		f.End, f.Tail = lastBit, tail
	}
	f.Lost = f.Lost || p.Fate != wire.Delivered
	f.Pending -= packets
	if source.Window > 0 && p.Fate == wire.Delivered {
		s.acknowledge(p, f, wire.Later(lastBit, tail.Fibre))
	}
	if f.Pending == 0 && !f.Lost && source.Explained {
		s.stories[p.Class].Sends(s.rank(p.Class, p.Input, f.Hosts.From), f, s.tally.Classes[p.Class].Breakdown(f, p, source.Window))
	}
	if f.Watched {
		s.feedback.progress(f, p.Class)
	}
	if f.Pending == 0 {
		s.tally.Classes[p.Class].EndFlow(f, p)
		s.state.Flows.Reader.Take(p.Tag)
	}
}
