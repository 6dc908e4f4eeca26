package engine

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/tournament"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A sender owns the flows of one input from their start to their end. It gives each to the links on
// which it takes turns, or to a node that pulls its packets. It hears what becomes of the packets,
// and sends lost ones again.
//
// This file has the port's side of it. The node's side is in hearing.go. Under open-loop traffic the
// two run at once, and share only what sync passes between them.
type sender struct {
	*Setup
	*senders
	input int
	state *wire.InputState

	lanes    []turns         // by wavelength; nil if no class has flows or resends
	hosts    []turns         // nil without hosts
	hostsDue tournament.Tree // when each host may next send
	booked   [][]units.Time  // by lead class and wavelength: when that will have sent what it was given
	handed   []wire.Packet   // arrivals that stand for shares, for a node that pulls
	fed      bool            // that node needs no more Late flows

	windows map[slab.Handle]*sendWindow // of the flows that still hold data back

	resent  map[lonePacket]int // how often, for those that are still under way
	pulling int                // shares at that node that are not Late
}

// senders is what the senders of a replication have in common.
type senders struct {
	births   births
	turns    slab.Slab[turn]
	handover slab.Shared[wire.Share] // from a port to a node that pulls
	listener
}

// anyLane lets the sender choose a flow's wavelength.
const anyLane = -1

func newSender(s *Setup, common *senders, input int, state *wire.InputState) sender {
	own := sender{Setup: s, senders: common, input: input, state: state, booked: make([][]units.Time, len(s.Sources))}
	if s.hasWindows() {
		own.windows = map[slab.Handle]*sendWindow{}
	}
	if s.resendsLone() {
		own.resent = map[lonePacket]int{}
	}
	for w := 0; (s.hasFlows() || s.resendsLone()) && w < s.Wavelengths; w++ {
		own.lanes = append(own.lanes, newTurns(&common.turns, s.Treats))
	}
	for range s.Hosts.PerPort {
		own.hosts = append(own.hosts, newTurns(&common.turns, s.Treats))
		own.hostsDue.Append(wire.Never)
	}
	return own
}

// startFlow records a flow, and passes on its data.
func (s *sender) startFlow(start wire.FlowStart, wavelength int) *wire.Flow {
	source := &s.Sources[start.Class]
	tag, f := s.state.Flows.New()
	*f = wire.Flow{Start: start.At, Size: start.Size, ID: start.ID, PacketSize: source.PacketSize, Hosts: start.Hosts}
	f.Pending, f.Unseen, f.Foreseen = f.Packets(), f.Size, start.Foreseen
	share := wire.Share{Left: start.Size, Pace: s.pace(source), Host: start.Hosts.From, Late: start.At >= s.sourcesUntil()}
	share.Packet = wire.Packet{
		At: start.At, Born: start.At, Size: source.PacketSize, Tag: tag,
		Input: uint16(s.input), Output: start.Output, Class: start.Class, Marks: wire.InFlow,
	}
	if wavelength == anyLane && !source.Hosted {
		wavelength, _ = s.book(start.Class, start.At, wire.Picoseconds(float64(start.Size)*s.PerByte))
	}
	share.Wavelength = uint8(max(wavelength, 0))
	if 0 < source.Window && source.Window < f.Size {
		s.holdBack(share)
	} else {
		s.send(share)
	}
	return f
}

// send counts the births of a share's packets, and passes it on. It returns the wavelength for the flow's next share.
func (s *sender) send(share wire.Share) (wavelength uint8) {
	source, packets := &s.Sources[share.Class], share.Packets()
	if !share.Late {
		s.births.addFlow(share.Class, share.Born, brood{packets, share.Pace})
	}
	if !source.Resident || source.Hosted || s.pulls(&share.Packet) {
		s.pass(share)
		return share.Wavelength
	}
	s.stripe(share, packets)
	return uint8((int64(share.Wavelength) + packets) % int64(s.Wavelengths))
}

// announce gives the node notice of a flow that is to start later.
func (s *sender) announce(flow wire.FlowStart, now units.Time) {
	if flow.Input == flow.Output {
		return
	}
	s.handOver(wire.Share{Left: flow.Size, Notice: true, Packet: wire.Packet{
		At: now, Born: flow.At, Size: s.Sources[flow.Class].PacketSize, Input: uint16(s.input), Output: flow.Output, Class: flow.Class,
	}})
}

// handOver sends the node an arrival that stands for a share.
func (s *sender) handOver(share wire.Share) {
	arrival := share.Packet
	arrival.Size, arrival.Tag = 0, s.handover.Add(share)
	s.handed = append(s.handed, arrival)
}

// pace returns the time between the births of a flow's packets, which is that of a flow alone on its first link.
func (s *sender) pace(source *Source) units.Time {
	switch {
	case source.Resident:
		return 0
	case source.Hosted:
		return s.Hosts.Send(source.PacketSize)
	}
	return s.Occupancy(source.PacketSize)
}

// pulls reports whether the node takes a flow's packets as it can send them.
func (s *sender) pulls(p *wire.Packet) bool {
	return s.Treats[p.Class].Pulled && (p.Input != p.Output || s.Sources[p.Class].Hosted)
}

// pass gives a share to the node, to its host's link or to its wavelength.
func (s *sender) pass(share wire.Share) {
	switch {
	case s.pulls(&share.Packet):
		s.handOver(share)
	case s.Sources[share.Class].Hosted:
		host := &s.hosts[share.Host]
		host.add(share)
		s.hostsDue.Set(int(share.Host), host.next())
	default:
		s.lanes[share.Wavelength].add(share)
	}
}

// stripe deals the packets of a resident flow round the wavelengths.
func (s *sender) stripe(whole wire.Share, packets int64) {
	stripes, full := min(int64(s.Wavelengths), packets), units.Size(whole.Size)
	for k := range stripes {
		share := whole
		share.Wavelength = uint8((int(whole.Wavelength) + int(k)) % s.Wavelengths)
		share.Left = units.Size((packets+stripes-1-k)/stripes) * full
		if k == (packets-1)%stripes { // This stripe has the last packet, which may be short.
			share.Left -= units.Size(packets)*full - whole.Left
		}
		s.pass(share)
	}
}

// book finds the wavelength that will first have sent what a class's file gave it, and gives it more.
// It returns the wavelength, and when that can start.
func (s *sender) book(class uint8, at, length units.Time) (wavelength int, start units.Time) {
	booked := s.bookings(class)
	wavelength = slices.Index(booked, slices.Min(booked))
	return wavelength, s.bookOn(wavelength, class, at, length)
}

func (s *sender) bookOn(wavelength int, class uint8, at, length units.Time) (start units.Time) {
	booked := &s.bookings(class)[wavelength]
	start = max(*booked, at)
	*booked = wire.Later(start, length)
	return start
}

func (s *sender) bookings(class uint8) []units.Time {
	booked := &s.booked[s.Sources[class].Lead]
	if *booked == nil {
		*booked = make([]units.Time, s.Wavelengths)
	}
	return *booked
}

// sendFromHost takes the packet of the host that is due first, and dates it with the time at which a
// wavelength can carry it. The host's link is busy from then.
func (s *sender) sendFromHost(into *wire.Packet) {
	now, index := s.hostsDue.First()
	host := &s.hosts[index]
	share := host.cut(now, into)
	switch length := s.Occupancy(into.Size); {
	case s.staysHome(into):
	case share.Tuned:
		into.At = s.bookOn(int(into.Wavelength), into.Class, now, length)
	default:
		wavelength, start := s.book(into.Class, now, length)
		into.Wavelength, into.At = uint8(wavelength), start
	}
	host.free = wire.Later(into.At, s.Hosts.Send(into.Size))
	s.hostsDue.Set(index, host.next())
}

// needs reports whether a generator's flow must be played: it starts in the measured time or before,
// or it may take turns with one that did.
func (s *sender) needs(start units.Time, class, wavelength int) bool {
	switch source := &s.Sources[class]; {
	case start < s.sourcesUntil():
		return true
	case slices.ContainsFunc(s.Sources, Source.hearsBack): // A loss or an acknowledgement could wake a link that has stopped.
		return false
	case s.Treats[class].Pulled:
		return !s.fed
	case source.Resident:
		return slices.ContainsFunc(s.lanes, func(t turns) bool { return t.needed > 0 })
	}
	return s.lanes[wavelength].needed > 0
}

// sync passes between the port's side and the node's, which has advanced to now. Neither may be at work.
func (s *sender) sync(now units.Time) {
	s.state.Sync()
	s.fed = s.pulling == 0 && now >= s.sourcesUntil()
}
