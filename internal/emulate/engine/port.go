package engine

import (
	"fmt"
	"iter"
	"runtime/debug"
	"slices"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A port is one input. Its sources, shapers and framers run on a goroutine of its own, which sleeps
// until a window holds something that is due, and then fills a batch with the packets that reach the node.
type port struct {
	sender
	channels []channel // by wavelength
	limit    int       // packets from each channel in one window

	inbox []traffic.Packet // its share of a file's window
	fresh []wire.Packet    // on their way from a source to a framer

	// While it is served:
	end   units.Time
	batch []wire.Packet
	ended []wire.Outcome // at the edge
	work  int            // packets and flows handled
	last  units.Time     // no packet in the batch is later

	resume func() (error, bool)
	stop   func()
}

// start starts the port's goroutine. It is a coroutine, since handing it the processor directly costs a
// tenth of what a channel does, and a closed loop wakes ports for a few packets at a time.
func (p *port) start() { p.resume, p.stop = iter.Pull(p.run) }

func (p *port) run(yield func(error) bool) {
	defer func() {
		if failure := recover(); failure != nil {
			yield(fmt.Errorf("input %d failed: %v\n%s", p.input, failure, debug.Stack()))
		}
	}()
	for p.fill(); yield(nil); {
		p.fill()
	}
}

// serve has the port append its packets up to end, or less far if it meets a burst, and those that
// end at the edge.
func (p *port) serve(batch []wire.Packet, ended []wire.Outcome, end units.Time) error {
	p.end, p.batch, p.ended = end, batch, ended
	p.work, p.last = 0, 0
	err, _ := p.resume()
	p.work = max(p.work, len(p.batch)-len(batch))
	return err
}

func (p *port) fill() {
	if len(p.inbox) > 0 {
		p.takeInbox()
	}
	p.drawFlows()
	if len(p.handed) > 0 {
		p.batch = append(p.batch, p.handed...)
		p.last = max(p.last, slices.MaxFunc(p.handed, byArrival).At)
		p.handed = p.handed[:0]
	}
	ready := p.sendFromHosts()
	for i := range p.channels {
		p.fillChannel(&p.channels[i], ready)
	}
}

// next returns a time before which no packet is still to come.
func (p *port) next() units.Time {
	next, _ := p.hostsDue.First()
	for w := range p.channels {
		c := &p.channels[w]
		next = min(next, c.next())
		for class := range c.stages {
			if start := c.stages[class].coming.At; start < next && p.needs(start, class, w) {
				next = start
			}
		}
	}
	return next
}

// drawFlows starts the generators' flows that are due in the window.
func (p *port) drawFlows() {
	// The flows of the measured time come first, since they decide whether later ones are needed.
	for _, until := range [2]units.Time{min(p.end, p.sourcesUntil()), p.end} {
		for st, w := p.firstFlow(until); st != nil; st, w = p.firstFlow(until) {
			start := st.coming
			p.foreseeRound(&start)
			p.startFlow(start, w)
			p.work++
			st.drawFlow(start.Class, start.ID+uint32(p.Wavelengths))
		}
	}
}

// firstFlow returns the stage whose coming flow is the first that is needed before until, and its wavelength.
func (p *port) firstFlow(until units.Time) (first *stage, wavelength int) {
	for class := 0; p.lanes != nil && class < len(p.Sources); class++ {
		for w := range p.channels {
			if st := &p.channels[w].stages[class]; st.coming.At < until && p.needs(st.coming.At, class, w) {
				first, wavelength, until = st, w, st.coming.At
			}
		}
	}
	return first, wavelength
}

// sendFromHosts gives the channels what the hosts send in the window, and returns how far that has come.
func (p *port) sendFromHosts() units.Time {
	for left := p.limit * p.Wavelengths; ; left-- {
		due, _ := p.hostsDue.First()
		if due >= p.end || left == 0 {
			return min(due, p.end)
		}
		p.fresh = append(p.fresh[:0], wire.Packet{})
		p.sendFromHost(&p.fresh[0])
		p.offer(&p.channels[p.fresh[0].Wavelength], &p.fresh[0])
	}
}

// takeInbox gives each of a file's packets to its host's link, or else to the wavelength that is free first.
func (p *port) takeInbox() {
	before := len(p.batch)
	p.batch = slices.Grow(p.batch, len(p.inbox))[:before+len(p.inbox)]
	built := p.batch[before:]
	for i := range built {
		in, packet := &p.inbox[i], &built[i]
		packet.At, packet.Born, packet.Size, packet.Tag = in.Time, in.Time, uint32(in.Size), slab.Handle(in.Flow)
		packet.Input, packet.Output, packet.Class = uint16(in.Input), uint16(in.Output), in.Class
		packet.Wavelength, packet.Marks, packet.Fate = 0, 0, wire.Delivered
	}
	passed := p.passStraight(built)
	p.fresh = append(p.fresh[:0], built[passed:]...)
	p.batch = p.batch[:before+passed]
	for n := range p.fresh {
		in, packet := &p.inbox[passed+n], &p.fresh[n]
		p.births.addPackets(p.fresh[n : n+1])
		if p.Sources[in.Class].Hosted {
			packet.Tag, packet.Wavelength = wire.Hosts{From: in.InputHost, To: in.OutputHost}.Tag(), in.Wavelength
			p.pass(wire.Share{Packet: *packet, Left: in.Size, Host: in.InputHost, Tuned: in.Tuned})
			continue
		}
		packet.Wavelength = p.wavelengthFor(in)
		p.offer(&p.channels[packet.Wavelength], packet)
	}
	p.inbox = p.inbox[:0]
}

func (p *port) wavelengthFor(in *traffic.Packet) uint8 {
	wavelength := 0
	switch {
	case len(p.channels) == 1:
	case in.Tuned:
		return in.Wavelength
	case len(p.Sources) > 1 || p.channels[0].sorts: // No one framer has seen all the packets before this one.
		wavelength, _ = p.book(in.Class, in.Time, p.Occupancy(uint32(in.Size)))
	default:
		soonest := wire.Never
		for w := range p.channels {
			if free := p.channels[w].stages[0].framer.Free(in.Time); free < soonest {
				wavelength, soonest = w, free
			}
		}
	}
	return uint8(wavelength)
}

// passStraight lets packets through while nothing can hold them, and returns how many.
func (p *port) passStraight(packets []wire.Packet) int {
	st, source := &p.channels[0].stages[0], &p.Sources[0]
	line, ok := st.framer.(wire.Passer)
	if !ok || p.channels[0].sorts || len(p.channels) > 1 || len(p.Sources) > 1 || st.bucket != nil || source.SkipSelf || source.Hosted {
		return 0
	}
	n := line.Pass(packets, p.end)
	if n > 0 {
		p.births.addPackets(packets[:n])
		p.last = packets[n-1].At
	}
	return n
}

// inputBurst returns the largest burst that any of its shapers was offered.
func (p *port) inputBurst() (burst units.Size) {
	for _, c := range p.channels {
		for _, st := range c.stages {
			if st.bucket != nil {
				burst = max(burst, st.bucket.InputBurst())
			}
		}
	}
	return burst
}

// starting reports whether a class that plays once has a flow still to start.
func (p *port) starting() bool {
	for _, c := range p.channels {
		for class, st := range c.stages {
			if p.Classes[class].Once && st.coming.At != wire.Never {
				return true
			}
		}
	}
	return false
}
