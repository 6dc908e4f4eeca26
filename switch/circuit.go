package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A controller sets the circuits of a circuitSwitch.
type controller interface {
	wire.Circuits
	// lag returns the longest that it leaves a working output without a circuit that is needed.
	lag() units.Time
	// resume hears that a packet arrives, before it is queued.
	resume(now units.Time) error
	// plan may look at the queues, and redirect transmitters. It returns when it next needs to, or Never
	// to be asked at every instant.
	plan(now units.Time) (units.Time, error)
	// aim gives a transmitter whose window has ended the one that is open now, or opens next.
	aim(t *transmitter, now units.Time)
	// opening returns when a pair's next window after now opens, or Never if that is not known.
	opening(input, output int, now units.Time) units.Time
}

// A circuitSwitch is the ports of a circuit switch, in general. Its circuits may depend on the queues,
// and its ports may relay. It wakes only when some packet could start, so idle time is free.
type circuitSwitch struct {
	buffered
	control controller
	relays  *relays // nil without two-hop routing
	events  ladder.Queue[signal]
	alarm   units.Time // the last wake-up set for the controller

	edges      []*edge               // by pair, made on first use
	used, busy []*edge               // all that were made, and those that may have packets
	pending    []bitset              // for each port, the outputs for which it has packets of its own
	own        []int                 // how many those are
	claimants  int                   // the same, over all ports
	shares     slab.Slab[wire.Share] // of resident flows, by the Tag of their entries
	behind     map[flowAt]slab.Queue // the packets of other flows, after their first

	transmitters []transmitter // by input channel, and then those of the side links
	sending      int           // how many of the channels are
	trains       bool          // the transmitters may send trains

	uplinks, inRack int        // the first transmitters of the side links of each kind
	below           units.Size // flows of fewer bytes take the uplinks
	hosts           bool       // resident flows may have to wait for their hosts' links
	hostDue         units.Time // when the first is free that a transmitter has waited for

	// If no packet comes or goes for this long, all wait for an outage. The node then sleeps until
	// that long before one ends, which leaves the controller time to plan.
	patience, lastChange units.Time

	touched []*edge
	ready   worklist     // transmitters
	outcome wire.Outcome // being passed on, kept here so that none is allocated
}

// A signal is an event.
type signal struct {
	kind  signalKind
	place int32
}

type signalKind uint8

const (
	sent      signalKind = iota // the packet of the transmitter at place ends
	retry                       // that transmitter looks for work
	lands                       // the packet that is stored under place reaches a relay
	pairOpens                   // a window of the pair at place opens
	replan
	recovery // an outage ends, now or soon
)

func (k *Circuit) newCircuitSwitch(b base, site part.Site) *circuitSwitch {
	channels := b.Inputs * b.Wavelengths
	n := &circuitSwitch{
		buffered: buffered{base: b}, edges: make([]*edge, b.Inputs*b.Outputs), ready: newWorklist(channels),
		own: make([]int, b.Inputs), pending: newBitsets(b.Inputs, b.Outputs), behind: map[flowAt]slab.Queue{},
		hosts: site.Hosts, trains: b.out.Train != nil && b.outages == nil && k.Routing == Direct,
	}
	for i := range channels {
		n.transmitters = append(n.transmitters, transmitter{input: i / b.Wavelengths, wavelength: i % b.Wavelengths,
			peer: -1})
	}
	if k.PacketSwitch != nil {
		n.uplinks, n.below = n.addSideLinks(wire.PerByte(k.PacketSwitch.Rate)), k.PacketSwitch.Below
	}
	if n.hosts {
		n.inRack = n.addSideLinks(0)
	}
	return n
}

// obey puts the node under a controller.
func (n *circuitSwitch) obey(c controller, slot units.Time) *circuitSwitch {
	n.control, n.patience = c, c.lag()+2*slot
	for _, spans := range n.outages {
		for _, s := range spans {
			n.events.Push(max(s.to-n.patience, 0), signal{kind: recovery})
			n.events.Push(s.to, signal{kind: recovery})
		}
	}
	return n
}

func (n *circuitSwitch) Advance(arrivals []wire.Packet, end units.Time) error {
	return play(n, &n.events, arrivals, end)
}

func (n *circuitSwitch) fire(now units.Time, s signal) {
	switch s.kind {
	case sent:
		// The end of a train that was stopped short is still among the events.
		if t := &n.transmitters[s.place]; t.ends == now && t.sending.Size > 0 {
			n.finish(int(s.place), now)
		}
	case lands:
		n.lastChange = now
		n.land(n.store.Take(slab.Handle(s.place)))
	case retry:
		n.ready.add(int(s.place))
	case pairOpens:
		n.alert(n.edges[s.place])
	case recovery:
		n.lastChange = now
		for _, e := range n.used {
			n.alert(e)
		}
	}
}

// alert makes the transmitters of an edge's port look for work in this instant.
func (n *circuitSwitch) alert(e *edge) {
	n.touch(e)
	for w := range n.Wavelengths {
		n.ready.add(e.input*n.Wavelengths + w)
	}
}

func (n *circuitSwitch) touch(e *edge) {
	if !e.touched {
		e.touched, n.touched = true, append(n.touched, e)
	}
}

// redirect gives a transmitter another peer, whose circuit opens at a given time.
func (n *circuitSwitch) redirect(channel, peer int, opens units.Time) {
	t := &n.transmitters[channel]
	t.peer, t.window = peer, span{from: opens}
	n.ready.add(channel)
}

func (n *circuitSwitch) decide(now units.Time) error {
	asleep := n.outages != nil && now-n.lastChange > n.patience && n.stalled(now)
	if !asleep && (now >= n.alarm || n.alarm == wire.Never) {
		next, err := n.control.plan(now)
		if err != nil {
			return err
		}
		n.wake(&n.alarm, next, signal{kind: replan})
	}
	for _, channel := range n.readyInOrder(now) {
		if !asleep || n.transmitters[channel].side != nil {
			n.transmit(channel, now)
		}
	}
	if asleep {
		return nil
	}
	for _, e := range n.touched {
		waiting := e.unsent.packets + e.ahead + e.relayed.waiting
		e.touched, e.ahead = false, 0
		e.backlog.Observe(now, waiting)
		if waiting > 0 && e.alarm <= now {
			n.wake(&e.alarm, n.control.opening(e.input, e.output, now),
				signal{pairOpens, int32(e.input*n.Outputs + e.output)})
		}
	}
	n.touched = n.touched[:0]
	return nil
}

// readyInOrder returns the transmitters that look for work in this instant, in the order in which they may take it.
func (n *circuitSwitch) readyInOrder(now units.Time) []int {
	ready := n.ready.take()
	switch {
	case len(ready) < 2:
		return ready
	case n.relays != nil: // They compete for room at the relays.
		random.Shuffle(&n.stream, ready)
	case n.Wavelengths > 1:
		slices.Sort(ready)
	}
	if n.hosts {
		n.byLongestWait(ready, now)
	}
	return ready
}

// stalled reports whether an outage is what keeps the packets waiting. Otherwise a user's matcher is.
func (n *circuitSwitch) stalled(now units.Time) bool {
	if n.control.Cycle() == 0 {
		for range n.claims(now, now) {
			return false
		}
	}
	return true
}

// wake sets an alarm, unless it is set to that time already.
func (n *circuitSwitch) wake(alarm *units.Time, at units.Time, s signal) {
	if at != *alarm && at < forever {
		n.events.Push(at, s)
	}
	*alarm = at
}

func (n *circuitSwitch) Next() units.Time { return n.events.Next() }
