package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A tier is the traffic of a circuit switch that has one routing, and queues of its own: the short
// flows, which go first, or all the rest.
type tier struct {
	routing Routing
	router  wire.Router // nil if packets wait for their destination's circuit
	edges   []*edge     // by pair, made on first use
	pending []bitset    // for each port, the outputs for which it has packets of its own
	own     []int       // how many those are

	cursors []int  // two-hop: for each port and priority, the destination that it last offloaded for
	none    bitset // of ports
}

func (n *circuitSwitch) addTiers(k *Circuit) {
	for _, routing := range slices.Backward(k.routings()) {
		n.bulk = &tier{
			routing: routing, edges: make([]*edge, n.Inputs*n.Outputs), pending: newBitsets(n.Inputs, n.Outputs),
			own: make([]int, n.Inputs), cursors: make([]int, n.Inputs*n.levels), none: newBitsets(1, n.Outputs)[0],
		}
		n.tiers = append(n.tiers, n.bulk)
		n.offloads, n.sprays = n.offloads || routing == TwoHop, n.sprays || routing == Spray
	}
	if k.ShortFlows != nil {
		n.shortBelow = k.ShortFlows.Below
	}
}

// followCycle puts the node under a cycle, and gives its tiers their routers.
func (n *circuitSwitch) followCycle(r *reach) *circuitSwitch {
	n.cycle, n.calendar = r, calendar{r.cycle, n.failures}
	for _, t := range n.tiers {
		if !t.routing.hasRouter() {
			continue
		}
		router := newShortest(&n.calendar, &n.Timing, func(port, peer int) units.Time { return n.queued(t, port, peer) })
		t.router = router
		if t.routing == Earliest {
			t.router = newEarliest(router, int(r.MaxHops), r.delay, &n.stream)
		}
	}
	return n.obey(r, r.longestRow)
}

// queued returns how long a tier's packets that wait for a circuit take to send.
func (n *circuitSwitch) queued(t *tier, port, peer int) units.Time {
	e := t.edges[port*n.Outputs+peer]
	if e == nil {
		return 0
	}
	return e.unsent.time + units.Time(float64(e.relayed.bytes())*n.PerByte)
}

func (n *circuitSwitch) tierOf(p *wire.Packet) *tier {
	if n.shortBelow > 0 && n.flowSize(p) < n.shortBelow {
		return n.tiers[0]
	}
	return n.bulk
}

// enterRouted queues an arrival for the first hop that its tier's router gives it.
func (n *circuitSwitch) enterRouted(t *tier, p *wire.Packet) error {
	if err := n.check(t, p); err != nil {
		return err
	}
	switch {
	case t.routing != Spray:
	case p.Resident():
		n.spray(t, *p)
		return nil
	default:
		n.out.Carrier.Journey(p).Via = n.drawVia(p.Input)
	}
	if e := n.route(t, p, p.At); p.Resident() || n.takePlace(e, p) {
		n.queueOwn(e, p, p.At)
	}
	return nil
}

// route returns the edge at which an entry waits at its port.
func (n *circuitSwitch) route(t *tier, p *wire.Packet, now units.Time) *edge {
	if t.router == nil {
		return n.edgeOf(t, int(p.Input), int(p.Output))
	}
	if !p.Resident() {
		return n.nextEdge(t, p, n.out.Carrier.Journey(p), now)
	}
	portion, j := n.portions.At(p.Tag), &n.journey
	j.Output, j.Size, j.Via = p.Output, portion.NextSize(), portion.via
	e := n.nextEdge(t, p, j, now)
	portion.via = j.Via
	return e
}

func (n *circuitSwitch) nextEdge(t *tier, p *wire.Packet, j *wire.Journey, now units.Time) *edge {
	return n.edgeOf(t, int(p.Input), t.router.Exit(int(p.Input), j, now))
}

// drawVia returns the port through which a sprayed packet goes. If that is its own, it is there already.
func (n *circuitSwitch) drawVia(input uint16) uint16 {
	if via := uint16(n.stream.IntN(n.Inputs)); via != input {
		return via
	}
	return wire.Nowhere
}

// spray splits a resident flow by the ports that its packets draw, and queues each part.
func (n *circuitSwitch) spray(t *tier, entry wire.Packet) {
	whole := n.portions.Take(entry.Tag)
	places := map[uint16]slab.Handle{}
	var entries []wire.Packet
	for range whole.packets {
		via := n.drawVia(entry.Input)
		if places[via] == 0 {
			entry.Tag = n.portions.Add(portion{Share: whole.Share, via: via})
			places[via] = entry.Tag
			entries = append(entries, entry)
		}
		n.portions.At(places[via]).packets++
	}
	for i := range entries {
		n.queueOwn(n.route(t, &entries[i], entry.At), &entries[i], entry.At)
	}
}

// land queues a packet whose last bit has reached a relay. Under two-hop routing it has its place already.
func (n *circuitSwitch) land(p *wire.Packet, now units.Time) {
	t := n.tierOf(p)
	e := n.route(t, p, now)
	if t.router != nil && !n.takePlace(e, p) {
		return
	}
	for channel := e.input * n.Wavelengths; channel < (e.input+1)*n.Wavelengths; channel++ {
		transmitter := &n.transmitters[channel]
		n.follow(transmitter, now)
		if transmitter.peer != e.output && transmitter.train.edge != e {
			continue
		}
		n.stopTrain(channel, now)
		if transmitter.peer == e.output {
			n.ready.add(channel)
		}
	}
	if n.relayAt(e.input, p) != nil {
		n.bookLanded(e, p, now)
	} else {
		n.push(&e.relayed, p)
	}
	n.touch(e)
}
