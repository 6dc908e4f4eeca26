package engine

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file is how a sender sends lost packets again. Each returns through the feedback's calendar, and
// takes its turn on its link like a flow of one packet.

// A flow gives up after so many resendings, and so many more for each of its packets. A packet in no
// flow gives up as a flow of one does.
const (
	resendingsPerFlow   = 100_000
	resendingsPerPacket = 100
)

// resends reports whether a lost packet of a flow will be sent again, and if so sees to it.
func (s *sender) resends(t *wire.Trip) bool {
	f, after := s.state.Flows.Reader.At(t.Tag), s.Sources[t.Class].ResendAfter
	if after == 0 || f.Start >= s.sourcesUntil() || f.Resent >= resendingsPerFlow+resendingsPerPacket*f.Packets() {
		return false
	}
	f.Resent++
	s.feedback.resendLater(s.returning(t), f.ID, f.Hosts)
	return true
}

func (r *replication) checkResendings() error {
	if r.Resendings > 0 && r.feedback.resent > r.Resendings {
		return ErrResending
	}
	return nil
}

// A lonePacket tells a packet in no flow from the others of its input.
type lonePacket struct {
	born   units.Time
	size   uint32
	output uint16
	class  uint8
}

// hearLone takes the trip of a packet in no flow, and sends it again if it must. Under steady traffic the
// packet also gives up once the generators have been silent for as long as they ran, since there may be
// millions that can never get through.
func (s *sender) hearLone(t *wire.Trip) {
	if s.Sources[t.Class].ResendAfter == 0 {
		return
	}
	packet := lonePacket{t.Born, t.Size, t.Output, t.Class}
	if t.Fate == wire.Delivered {
		delete(s.resent, packet)
		return
	}
	again := s.returning(t)
	neverFits := s.Oversize > 0 && units.Size(t.Size) >= s.Oversize && t.Fate == wire.BufferFull
	if neverFits || s.resent[packet] >= resendingsPerFlow+resendingsPerPacket || !s.Once && again.At/2 > s.sourcesUntil() {
		delete(s.resent, packet)
		if s.From <= t.Born && t.Born < s.Until {
			s.givenUp++
		}
		return
	}
	s.resent[packet]++
	s.births.addFlow(t.Class, t.Born, brood{packets: 1}) // Every sending counts at the first birth.
	s.feedback.resendLater(again, uint32(t.Tag), wire.HostsOf(&again))
}

// returning returns a lost packet, dated with the time at which it is back at its input.
func (s *sender) returning(t *wire.Trip) wire.Packet {
	packet, lost := t.Packet, t.Start+t.Ahead+t.Cut
	packet.At = max(wire.Later(t.Entered, s.Sources[t.Class].ResendAfter), wire.Later(lost, s.feedback.retry))
	return packet
}

// resend passes on a lost packet. One of a flow is born anew, at its At. Any other keeps its birth.
func (s *sender) resend(packet wire.Packet, host uint16) {
	packet.Marks, packet.Fate = packet.Marks&wire.InFlow, wire.Delivered
	if packet.Marks == wire.InFlow {
		packet.Born = packet.At
		s.births.addFlow(packet.Class, packet.At, brood{packets: 1})
	}
	s.pass(wire.Share{Packet: packet, Left: units.Size(packet.Size), Host: host, Resent: true})
}
