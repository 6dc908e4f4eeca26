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
	control   controller
	cycle     *reach   // nil if the schedule follows demand
	calendar  calendar // of the cycle, with the failures
	failures  *failures
	foresight *foresight          // nil unless it anticipates
	ends      ladder.Queue[int32] // of what the transmitters send; they come nearly in order, and so have a queue to themselves
	events    ladder.Queue[signal]
	alarm     units.Time // the last wake-up set for the controller

	tiers      []*tier // the short flows if they have a routing of their own, and then the bulk
	bulk       *tier
	shortBelow units.Size
	offloads   bool // some tier has two-hop routing
	flows      bool // some packets are in flows
	sprays     bool

	used, busy []*edge               // all that were made, and those that may have packets
	claimants  int                   // edges that have packets of their own
	portions   slab.Slab[portion]    // of resident flows, by the Tag of their entries
	behind     map[flowAt]slab.Queue // the packets of other flows, after their first

	ports     []portMemory
	shared    bool       // a port's queues have one limit
	portBytes units.Size // the most that has waited at one

	transmitters []transmitter // by input channel, and then those of the side links
	sending      int           // how many of the channels are
	trains       bool          // the transmitters may send trains
	books        bool          // the relays book their packets
	backlogs     bool          // a transmitter books all that waits for its circuit
	steady       units.Time    // until when each port's arrivals are for the output of its last

	uplinks, inRack int        // the first transmitters of the side links of each kind
	below           units.Size // flows of fewer bytes take the uplinks
	hosts           bool       // resident flows may have to wait for their hosts' links
	hostDue         units.Time // when the first is free that a transmitter has waited for

	// If no packet comes or goes for this long, all wait for an outage. The node then sleeps until
	// that long before one ends, which leaves the controller time to plan.
	patience, lastChange units.Time

	touched []*edge
	ready   worklist // transmitters

	// These are kept here so that none is allocated.
	outcome wire.Outcome
	landed  wire.Packet
	journey wire.Journey
	taken   []wire.Packet
}

// A signal is an event.
type signal struct {
	kind  signalKind
	place int32
}

type signalKind uint8

const (
	retry     signalKind = iota // the transmitter at place looks for work
	lands                       // the packet that is stored under place reaches a relay
	pairOpens                   // a window of the edge at place opens
	missed                      // one ends
	replan
	recovery // an outage starts, or ends now or soon
)

// circuitSwitches returns the maker of a site's nodes, which have no controller yet.
func (c *Config) circuitSwitches(site part.Site) func(base) *circuitSwitch {
	failures := newFailures(c.Outages, site.Fabric)
	return func(b base) *circuitSwitch {
		n := &circuitSwitch{
			buffered: buffered{base: b}, failures: &failures, behind: map[flowAt]slab.Queue{},
			ports: make([]portMemory, b.Inputs), shared: c.placed(Shared), hosts: site.Hosts, flows: site.Flows,
			trains: b.out.Train != nil, books: c.booksRelays(),
			backlogs: (c.Circuit.plain() && c.mayBook() || c.booksRelays()) && !site.Flows && b.levels == 1,
		}
		if c.Circuit.Anticipate {
			n.foresight = newForesight(b.Inputs)
		}
		n.addTiers(c.Circuit)
		n.addTransmitters(c.Circuit.PacketSwitch)
		return n
	}
}

func (n *circuitSwitch) addTransmitters(hybrid *PacketSwitch) {
	for i := range n.Inputs * n.Wavelengths {
		n.transmitters = append(n.transmitters, transmitter{input: i / n.Wavelengths, wavelength: i % n.Wavelengths, peer: dark})
	}
	if hybrid != nil {
		n.uplinks, n.below = n.addSideLinks(wire.PerByte(hybrid.Rate)), hybrid.Below
	}
	if n.hosts {
		n.inRack = n.addSideLinks(0)
	}
	n.ready = newWorklist(len(n.transmitters))
}

// obey puts the node under a controller.
func (n *circuitSwitch) obey(c controller, slot units.Time) *circuitSwitch {
	n.control, n.patience = c, c.lag()+2*slot
	for _, change := range n.failures.changes {
		n.events.Push(max(change-n.patience, 0), signal{kind: recovery})
		n.events.Push(change, signal{kind: recovery})
	}
	return n
}

// Advance has the steps of an actor's instant. The packets that end come before any other event.
func (n *circuitSwitch) Advance(arrivals []wire.Packet, end units.Time) error {
	for {
		ends, due := n.ends.Next(), n.events.Next()
		now := min(ends, due)
		if len(arrivals) > 0 {
			now = min(now, arrivals[0].At)
		}
		if now >= end {
			return nil
		}
		for ; ends == now; ends = n.ends.Next() {
			_, channel := n.ends.Pop()
			// The end of a train that was stopped short is still among the events.
			if t := &n.transmitters[channel]; t.ends == now && t.sending.Size > 0 {
				n.finish(int(channel), now)
			}
		}
		for ; due == now; due = n.events.Next() {
			n.fire(n.events.Pop())
		}
		for ; len(arrivals) > 0 && arrivals[0].At == now; arrivals = arrivals[1:] {
			if err := n.arrive(&arrivals[0]); err != nil {
				return err
			}
		}
		if n.backlogs && n.offloads && now >= n.steady {
			n.lookAhead(arrivals, end)
		}
		if err := n.decide(now); err != nil {
			return err
		}
	}
}

func (n *circuitSwitch) fire(now units.Time, s signal) {
	switch s.kind {
	case lands:
		n.lastChange = now
		n.landed = n.store.Take(slab.Handle(s.place))
		n.land(&n.landed, now)
	case retry:
		n.ready.add(int(s.place))
	case pairOpens:
		n.alert(n.used[s.place], now)
	case missed:
		n.missed(n.used[s.place], now)
	case recovery:
		n.lastChange = now
		n.rerouteAll(now)
		n.reconsider()
		for _, e := range n.used {
			n.alert(e, now)
		}
	}
}

// alert makes the idle transmitters of an edge's port look for work in this instant.
func (n *circuitSwitch) alert(e *edge, now units.Time) {
	n.touch(e)
	for channel := e.input * n.Wavelengths; channel < (e.input+1)*n.Wavelengths; channel++ {
		if n.transmitters[channel].ends <= now {
			n.ready.add(channel)
		}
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
	asleep := n.failures.any() && now-n.lastChange > n.patience && n.stalled(now)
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
	if !asleep {
		n.review(now)
	}
	return nil
}

// review observes the edges that an instant has touched, and sets their alarms.
func (n *circuitSwitch) review(now units.Time) {
	peaks := false
	for _, e := range n.touched {
		e.touched = false
		peaks = n.observe(e, now) || peaks
		if !e.holds() {
			continue
		}
		if e.alarm <= now {
			n.wake(&e.alarm, n.control.opening(e.input, e.output, now), signal{pairOpens, e.place})
		}
		if e.tier.router != nil && e.expiry <= now && e.choosesAnew() {
			n.wake(&e.expiry, n.cycle.closing(e.input, e.output, now), signal{missed, e.place})
		}
	}
	for i := 0; peaks && i < len(n.touched); i++ {
		n.observePort(&n.ports[n.touched[i].input], now)
	}
	n.touched = n.touched[:0]
}

// readyInOrder returns the transmitters that look for work in this instant, in the order in which they may take it.
func (n *circuitSwitch) readyInOrder(now units.Time) []int {
	ready := n.ready.take()
	switch {
	case len(ready) < 2:
		return ready
	case n.offloads && n.Wavelengths > 1: // They compete for room at the relays.
		random.Shuffle(&n.stream, ready)
	case n.offloads || n.Wavelengths > 1:
		slices.Sort(ready)
	}
	if n.hosts {
		n.byLongestWait(ready, now)
	}
	return ready
}

// stalled reports whether an outage is what keeps the packets waiting. Otherwise a user's matcher is.
func (n *circuitSwitch) stalled(now units.Time) bool {
	for w := 0; n.cycle == nil && w < n.Wavelengths; w++ {
		for range n.claims(n.claimed(), w, now, now) {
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

func (n *circuitSwitch) Next() units.Time { return min(n.ends.Next(), n.events.Next()) }
