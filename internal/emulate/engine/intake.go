package engine

import (
	"cmp"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// An intake is the side of a replication that makes arrivals. Window by window, it deals the files'
// packets to the ports, wakes the ports that have something due, and merges their batches.
type intake struct {
	*Setup
	ports []*port
	feeds []*feed // by file

	due     []units.Time // for each port, a time before which it has no packet
	soonest units.Time   // of those
	span    units.Time   // of the next window
	target  int          // packets in a window

	window  *merge.Window
	early   []wire.Packet // handed over before their window
	spare   []wire.Packet // takes turns with early
	arbiter *merge.Arbiter
}

// A stretch is the arrivals of one or more windows.
type stretch struct {
	arrivals []wire.Packet  // in the order in which the node takes them
	ended    []wire.Outcome // at the edge
	served   []*port
	end      units.Time
	last     units.Time // no packet of the window that is being merged is later
	work     int        // packets and flows handled
}

func (s *stretch) empty() {
	*s = stretch{arrivals: s.arrivals[:0], ended: s.ended[:0], served: s.served[:0]}
}

func newIntake(s *Setup, seed random.Seed, window *merge.Window, common *senders, states []wire.InputState) *intake {
	in := &intake{
		Setup: s, window: window, span: units.Nanosecond,
		target:  cmp.Or(s.Window, windowSize(s.Inputs, s.Wavelengths)),
		arbiter: merge.NewArbiter(s.Fabric, s.Treats, seed.Stream(random.Ties, 0)),
	}
	for input := range s.Inputs {
		p := &port{sender: newSender(s, common, input, &states[input]), limit: 8*in.target/(s.Inputs*s.Wavelengths) + 1}
		for wavelength := range s.Wavelengths {
			p.channels = append(p.channels, p.newChannel(wavelength, seed))
		}
		in.ports = append(in.ports, p)
		in.due = append(in.due, p.next())
	}
	in.soonest = slices.Min(in.due)
	return in
}

// windowSize returns enough packets to repay waking every port.
func windowSize(ports, wavelengths int) int {
	return max(merge.Piece, ports*max(128, 8*wavelengths))
}

// wake returns a port that is being given something for a time.
func (in *intake) wake(input int, at units.Time) *port {
	in.due[input] = min(in.due[input], at)
	in.soonest = min(in.soonest, at)
	return in.ports[input]
}

// next returns the time of the next packet from any port or file.
func (in *intake) next() units.Time {
	next := in.soonest
	for _, f := range in.feeds {
		next = min(next, f.next())
	}
	if len(in.early) > 0 {
		next = min(next, in.early[0].At)
	}
	return next
}

// open returns the end of a window from start, at the latest a given one, and deals the files' packets up to there.
func (in *intake) open(start, latest units.Time) units.Time {
	end := min(wire.Later(start, in.span), latest)
	for _, f := range in.feeds {
		end = min(end, in.deal(f, end))
	}
	return end
}

// deal hands out at most a window's worth of a file's packets or flows from before end, and returns
// the time of the next.
func (in *intake) deal(f *feed, end units.Time) units.Time {
	for left := in.target; f.next() < end && left > 0; {
		packets := f.take(end, left)
		left -= len(packets)
		if f.flows {
			in.giveFlows(f, packets)
		} else {
			in.givePackets(packets)
		}
	}
	return f.next()
}

// givePackets takes packets in order of time, so only the first for each port need wake it.
func (in *intake) givePackets(packets []traffic.Packet) {
	for i := range packets {
		packet := &packets[i]
		p := in.ports[packet.Input]
		if len(p.inbox) == 0 || len(in.feeds) > 1 {
			in.wake(packet.Input, packet.Time)
		}
		p.inbox = append(p.inbox, *packet)
	}
}

func (in *intake) giveFlows(f *feed, flows []traffic.Packet) {
	for i := range flows {
		flow := in.listed(&flows[i])
		flow.ID = f.dealt
		in.wake(flows[i].Input, flows[i].Time).startFlow(flow, anyLane)
		f.dealt++
	}
}

// gather has the ports make a window's packets, for merge to add to a stretch. A port that meets a burst stops short, and the window then ends
// there. The length of the next follows the packets that this one held.
func (in *intake) gather(s *stretch, start, asked units.Time) error {
	last, work := start, len(in.early)
	in.window.Open(start, asked, in.target)
	if len(in.early) > 0 {
		in.window.Add(append(in.window.Lend(), in.early...))
		last = in.early[len(in.early)-1].At
	}
	if in.soonest < asked {
		in.soonest = wire.Never
		for input, due := range in.due {
			if p := in.ports[input]; due < asked {
				if err := in.serve(p, s, asked); err != nil {
					return err
				}
				last = max(last, p.last)
				work += p.work
			}
			in.soonest = min(in.soonest, in.due[input])
		}
	}
	s.end = min(asked, in.soonest)
	s.work += work
	s.last = last
	growth := 8.0
	if s.end < asked {
		growth = 1.1
	}
	in.span = max(wire.Picoseconds(float64(s.end-start)*min(growth, float64(in.target)/float64(work+1))), 1)
	return nil
}

func (in *intake) serve(p *port, s *stretch, end units.Time) error {
	if err := p.serve(in.window.Lend(), s.ended, end); err != nil {
		return err
	}
	in.window.Add(p.batch)
	in.due[p.input] = p.next()
	s.ended = p.ended
	s.served = append(s.served, p)
	return nil
}

// merge adds the window's packets before the stretch's end to it, and keeps the others.
// Before each further piece of the window it calls full, which may take the arrivals away.
func (in *intake) merge(s *stretch, full func() error) error {
	// A port's batch is out of order if it has several sources, resends, or hands over shares.
	mixed := len(in.early) > 0 || len(in.Sources) > 1 || in.resendsLone() || in.Treats[0].Pulled || in.Foresight
	in.early, in.spare = in.spare[:0], in.early
	for piece := range in.window.Pieces() {
		if len(s.arrivals) > 0 {
			if err := full(); err != nil {
				return err
			}
		}
		before := len(s.arrivals)
		var tied bool
		s.arrivals, tied = in.window.AppendSorted(s.arrivals, piece, s.last)
		sorted := s.arrivals[before:]
		if mixed && tied {
			merge.ByChannel(sorted)
		}
		n := sort.Search(len(sorted), func(i int) bool { return sorted[i].At >= s.end })
		in.early = append(in.early, sorted[n:]...)
		s.arrivals = s.arrivals[:before+n]
		if tied {
			in.arbiter.BreakTies(sorted[:n])
		}
	}
	return nil
}

// fillAhead fills a stretch with enough windows to repay passing it to another core. It stops at
// the end of the traffic, and may then leave the stretch empty.
func (in *intake) fillAhead(s *stretch) error {
	const windows = 64
	enough := min(8*in.target, 8*merge.Piece)
	s.arrivals = slices.Grow(s.arrivals, enough+2*merge.Piece)
	for range windows {
		start := in.next()
		switch {
		case start == wire.Never || s.work >= enough:
			return nil
		case start > units.MaxTime:
			return ErrTooLong
		}
		if err := in.gather(s, start, in.open(start, wire.Never)); err != nil {
			return err
		}
		if err := in.merge(s, func() error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
