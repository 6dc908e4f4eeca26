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
	tally    *tally.Tally
	feedback *feedback
}

// A flow gives up after so many resendings, and so many more for each of its packets.
const (
	resendingsPerFlow   = 100_000
	resendingsPerPacket = 100
)

// Claim implements wire.Sender.
func (s *sender) Claim(arrival *wire.Packet) (wire.Share, bool) {
	share := *s.handover.Reader.Take(arrival.Tag)
	switch {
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

// hear takes the trip of one packet of a flow.
func (s *sender) hear(t *wire.Trip) {
	if t.Fate == wire.Delivered || !s.resends(t) {
		s.settle(&t.Packet, 1, t.Born+s.Delay(t).EndToEnd())
	}
}

// settle counts packets that will not be sent again towards their flow. The last has its last bit at a given time.
func (s *sender) settle(p *wire.Packet, packets int64, lastBit units.Time) {
	f := s.state.Flows.Reader.At(p.Tag)
	f.End = max(f.End, lastBit)
	f.Lost = f.Lost || p.Fate != wire.Delivered
	f.Pending -= packets
	if f.Watched {
		s.feedback.progress(f, p.Class)
	}
	if f.Pending == 0 {
		s.tally.Classes[p.Class].EndFlow(f, p)
		s.state.Flows.Reader.Take(p.Tag)
	}
}

// resends reports whether a lost packet will be sent again, and if so sees to it.
func (s *sender) resends(t *wire.Trip) bool {
	f, after := s.state.Flows.Reader.At(t.Tag), s.Sources[t.Class].ResendAfter
	if after == 0 || f.Start >= s.sourcesUntil() || f.Resent >= resendingsPerFlow+resendingsPerPacket*f.Packets() {
		return false
	}
	f.Resent++
	packet := t.Packet
	packet.At = max(wire.Later(t.Entered, after), wire.Later(t.Start+t.Ahead, s.feedback.retry))
	s.feedback.resendLater(packet, f)
	return true
}
