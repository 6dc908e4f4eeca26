package engine

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A sendWindow holds back the data of a flow that is larger than traffic.window. Each acknowledgement
// lets some go, as a share that waits behind the flow's earlier ones.
type sendWindow struct {
	wire.Share     // what is held back
	unacknowledged units.Size
}

// holdBack gives a flow its window, and sends what fits.
func (s *sender) holdBack(whole wire.Share) {
	whole.Windowed = true
	w := &sendWindow{Share: whole}
	s.windows[whole.Tag] = w
	s.slide(w, whole.At, 0)
}

// slide takes an acknowledgement of some bytes, and sends the whole packets that then fit the window.
func (s *sender) slide(w *sendWindow, now units.Time, acknowledged units.Size) {
	w.unacknowledged -= acknowledged
	full, bytes := units.Size(w.Size), w.Left
	if room := s.Sources[w.Class].Window - w.unacknowledged; bytes > room {
		bytes = max(room, 0) / full * full
	}
	if w.unacknowledged == 0 { // One packet may always go.
		bytes = max(bytes, min(full, w.Left))
	}
	if bytes == 0 {
		return
	}
	share := w.Share
	share.At, share.Born, share.Left = now, max(w.Born, now), bytes
	w.Wavelength = s.send(share)
	w.Born = wire.Later(share.Born, wire.Picoseconds(float64(share.Packets())*float64(w.Pace)))
	w.Left -= bytes
	w.unacknowledged += bytes
	if w.Left == 0 {
		delete(s.windows, w.Tag)
	}
}

// acknowledge has a packet leave its flow's window at a given time, if the flow still holds data back.
func (s *sender) acknowledge(p *wire.Packet, f *wire.Flow, at units.Time) {
	if w := s.windows[p.Tag]; w != nil {
		start := wire.FlowStart{At: at, Size: units.Size(p.Size), ID: f.ID, Input: p.Input, Output: p.Output, Class: p.Class}
		s.feedback.due.Push(item{FlowStart: start, kind: acknowledgement, window: w})
	}
}

// missedAcknowledgement returns when that of a lost packet would have come, had the packet waited no more.
func (s *sender) missedAcknowledgement(t *wire.Trip) units.Time {
	lost := t.Start + t.Ahead
	lastBit, back := wire.Later(lost, s.Send(t.Size)+s.Offset()), s.Offset()
	if s.Crossing != nil && t.Input != t.Output {
		there, _ := s.Crossing(int(t.Input), int(t.Output), t.Size)
		back, _ = s.Crossing(int(t.Input), int(t.Output), 0)
		lastBit = max(lastBit, wire.Later(t.At, there))
	}
	return max(wire.Later(lastBit, back), wire.Later(lost, s.feedback.roundTrip))
}
