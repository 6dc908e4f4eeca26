package opswitch

import (
	"iter"
	"slices"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// An edge is what waits at one port of a circuit switch for one link.
//
// Flows take turns in its queue, so each has one entry there. That of a resident flow stands for data at
// the source, whose packets are pulled as they are sent, and takes no place in the buffer. That of
// another flow is its first packet, and the others wait behind it.
type edge struct {
	queue
	unsent        workload   // of its own
	resident      units.Size // the bytes of that which are still at the source
	ahead         int        // packets that trains have booked in this instant, and that still wait
	observed      occupancy  // what waited in its queues when it was last observed
	lastStart     units.Time // of the packets that have waited there with their starts booked
	alarm         units.Time // when it was last told to look for its circuit
	checked       uint32     // the largest packet that the schedule is known to carry
	touched, busy bool       // it is on the node's list of that name
	tier          *tier      // nil on a side link
	input, output int
	relay         *relay // nil until it has a booked packet to forward
	relayed       queue  // the other packets that it forwards

	// Few packets need the rest, which is kept apart for the sake of the processor's cache.
	place    int32      // among the node's edges
	expiry   units.Time // when what waits is next routed again
	window   units.Time // its longest, once a two-hop relay has asked
	windows  int        // of that length, which it then accepts
	darkness darkness

	// With foresight:
	notices  []notice // in order of start
	expected workload // of those that counted at the last matching
	expects  bool     // it is on the list of edges with notices
}

// holds reports whether anything waits at the edge.
func (e *edge) holds() bool { return e.waiting+e.relayed.waiting > 0 }

// A portion is the packets of a resident flow's share that wait at one edge: all of them, unless they are sprayed.
type portion struct {
	*wire.Share
	packets int64
	via     uint16
}

// A flowAt is a flow that has packets at an edge.
type flowAt struct {
	edge *edge
	flow slab.Handle
}

// A workload is some packets, with the time that they take to send.
type workload struct {
	packets int
	bytes   units.Size
	time    units.Time
}

func (w *workload) add(packets int, size uint32, each units.Time) {
	w.packets += packets
	w.bytes += units.Size(packets) * units.Size(size)
	w.time += units.Time(packets) * each
}

// addFlow adds some bytes to a workload, in packets of a given size.
func (n *circuitSwitch) addFlow(w *workload, bytes units.Size, size uint32) {
	rest := uint32(bytes % units.Size(size))
	w.add(int(bytes/units.Size(size)), size, n.Hold(size))
	w.add(int(min(rest, 1)), rest, n.Hold(rest))
}

func (n *circuitSwitch) edgeOf(t *tier, input, output int) *edge {
	e := &t.edges[input*n.Outputs+output]
	if *e == nil {
		*e = &edge{tier: t, input: input, output: output, place: int32(len(n.used))}
		n.used = append(n.used, *e)
	}
	return *e
}

func (n *circuitSwitch) arrive(p *wire.Packet) error {
	p.Marks &^= wire.Contended // Arriving together at different edges is no rivalry.
	n.ports[p.Input].boundFor = int(p.Output)
	if p.Resident() {
		share, wanted := n.out.Senders[p.Input].Claim(p)
		switch {
		case !wanted:
			return nil
		case share.Notice:
			return n.expect(&share)
		}
		p.Tag = n.portions.Add(portion{&share, share.Packets(), wire.Nowhere})
	}
	if side := n.sideFor(p); side >= 0 {
		n.join(n.transmitters[side].side, p, p.At)
		n.ready.add(side)
		return nil
	}
	if err := n.control.resume(p.At); err != nil {
		return err
	}
	if n.foresight != nil {
		n.see(p)
	}
	n.lastChange = p.At
	t := n.tierOf(p)
	if t.router != nil {
		return n.enterRouted(t, p)
	}
	e := n.edgeOf(t, int(p.Input), int(p.Output))
	if size := n.nextSize(p); size > e.checked {
		e.checked = size
		if err := n.check(t, p); err != nil {
			return err
		}
	}
	if p.Resident() || n.takePlace(e, p) {
		n.queueOwn(e, p, p.At)
	}
	return nil
}

// check explains why a packet would never arrive, if that is so.
func (n *circuitSwitch) check(t *tier, p *wire.Packet) error {
	input, output, length := int(p.Input), int(p.Output), n.Hold(n.nextSize(p))
	if n.cycle != nil {
		return n.cycle.check(t.routing, input, output, length)
	}
	return n.control.Check(input, output, length)
}

// queueOwn adds a packet or a resident flow to the port's own queue for a circuit.
func (n *circuitSwitch) queueOwn(e *edge, p *wire.Packet, now units.Time) {
	if n.trains {
		n.stopTrains(e, now)
	}
	if p.Resident() {
		portion := n.portions.At(p.Tag)
		bytes := min(portion.Left, units.Size(portion.packets)*units.Size(portion.Size))
		n.addFlow(&e.unsent, bytes, portion.Size)
		e.resident += bytes
	} else {
		e.unsent.add(1, p.Size, n.Hold(p.Size))
	}
	if e.waiting == 0 {
		e.tier.pending[e.input].add(e.output)
		e.tier.own[e.input]++
		n.claimants++
	}
	if !e.busy {
		e.busy, n.busy = true, append(n.busy, e)
	}
	seen := e.waiting > 0 && n.levels == 1 && !n.offloads && !n.hosts // The transmitters know the head of the queue.
	n.join(e, p, now)
	if seen {
		n.touch(e)
	} else {
		n.alert(e, now)
	}
}

// unclaim notes that an edge has no more packets of its own.
func (n *circuitSwitch) unclaim(e *edge) {
	e.unsent, e.resident = workload{}, 0
	e.tier.pending[e.input].remove(e.output)
	e.tier.own[e.input]--
	n.claimants--
	n.reconsider()
}

// origin returns a packet as it entered the switch, or the model of a resident flow's packets.
func (n *circuitSwitch) origin(p *wire.Packet) *wire.Packet {
	switch {
	case p.Resident():
		return &n.portions.At(p.Tag).Packet
	case p.Marks&wire.Travelling != 0:
		return &n.out.Carrier.Journey(p).Packet
	}
	return p
}

// flowOf returns the flow whose later packets or shares wait behind an entry, or 0 if there is none.
func (n *circuitSwitch) flowOf(p *wire.Packet) slab.Handle {
	origin := n.origin(p)
	if origin.Marks&wire.InFlow == 0 || p.Resident() && !n.portions.At(p.Tag).Windowed {
		return 0
	}
	return origin.Tag
}

// join puts an entry at the back of an edge's queue, or behind the others of its flow.
func (n *circuitSwitch) join(e *edge, p *wire.Packet, now units.Time) {
	if !n.flows {
		n.push(&e.queue, p)
		return
	}
	key := flowAt{e, n.flowOf(p)}
	var behind slab.Queue
	var listed bool
	if key.flow != 0 {
		behind, listed = n.behind[key]
	}
	if listed {
		n.store.Push(&behind, *p)
	} else {
		n.push(&e.queue, p)
		n.clock(e, p, now, enters)
	}
	if key.flow != 0 {
		n.behind[key] = behind
	}
}

// succeed follows an entry that has left an edge's queue with the next of its flow, and reports whether there was one.
func (n *circuitSwitch) succeed(e *edge, gone *wire.Packet, now units.Time) bool {
	key := flowAt{e, n.flowOf(gone)}
	if key.flow != 0 {
		if behind := n.behind[key]; behind.Len() > 0 {
			next := n.store.Pop(&behind)
			n.push(&e.queue, &next)
			n.behind[key] = behind
			return true
		}
		delete(n.behind, key)
	}
	n.clock(e, gone, now, leaves)
	return false
}

// takeTurn takes a packet from the first entry of one of an edge's priorities, whose flow then goes to the back.
func (n *circuitSwitch) takeTurn(e *edge, f *fifoQueue, now units.Time, into *wire.Packet) {
	if n.store.Front(&f.Queue).Resident() {
		n.pull(e, f, now, into)
		return
	}
	*into = *n.pop(&e.queue, f)
	if n.flows {
		n.succeed(e, into, now)
	}
}

// pull is takeTurn for a resident flow.
func (n *circuitSwitch) pull(e *edge, f *fifoQueue, now units.Time, into *wire.Packet) {
	head, sender := n.store.Front(&f.Queue), n.out.Senders[e.input]
	portion := n.portions.At(head.Tag)
	sender.Pull(portion.Share, now, into)
	if portion.via != wire.Nowhere {
		n.out.Carrier.Journey(into).Via = portion.via
	}
	portion.packets--
	if portion.packets == 0 {
		gone := *n.pop(&e.queue, f)
		if n.succeed(e, &gone, now) && n.hosts {
			n.store.Back(&f.Queue).At = sender.Ready(portion.Share)
		}
		n.portions.Release(gone.Tag)
		return
	}
	if n.hosts { // The flow goes behind those that start while its packet is on the host's link.
		head.At = sender.Ready(portion.Share)
	}
	n.store.Rotate(&f.Queue)
}

// takeOwn moves the next of an edge's own packets to a transmitter.
func (n *circuitSwitch) takeOwn(e *edge, f *fifoQueue, t *transmitter, now units.Time) {
	resident := n.store.Front(&f.Queue).Resident()
	n.serve(t, e, now)
	n.takeTurn(e, f, now, &t.sending)
	e.unsent.add(-1, t.sending.Size, n.Hold(t.sending.Size))
	if resident {
		e.resident -= units.Size(t.sending.Size)
	} else {
		t.buffer = e
	}
	if e.waiting == 0 {
		n.unclaim(e)
	}
	n.touch(e)
}

// nextSize returns the size of a packet, or of the next that a resident flow will send.
func (n *circuitSwitch) nextSize(p *wire.Packet) uint32 {
	if p.Resident() {
		return n.portions.At(p.Tag).NextSize()
	}
	return p.Size
}

// offers returns the priority of a queue whose turn it is, if its first packet can start now and fits
// the room that is left in a window. Otherwise it returns nil.
func (n *circuitSwitch) offers(q *queue, now, room units.Time) *fifoQueue {
	if q.waiting == 0 {
		return nil
	}
	f := q.first()
	if n.hosts {
		f = n.firstReady(q, now)
	}
	if f == nil || n.Hold(n.nextSize(n.store.Front(&f.Queue))) > room {
		return nil
	}
	return f
}

// claimed returns the edges that have packets of their own.
func (n *circuitSwitch) claimed() []*edge {
	n.busy = slices.DeleteFunc(n.busy, func(e *edge) bool {
		e.busy = e.waiting > 0
		return !e.busy
	})
	return n.busy
}

// failed reports whether a wavelength of an edge's output is down at both of two times.
func (n *circuitSwitch) failed(e *edge, wavelength int, from, to units.Time) bool {
	return n.failures.any() && n.failures.down(e.output, wavelength, from) && n.failures.down(e.output, wavelength, to)
}

// claims yields those of some edges that have an output whose wavelength works at one of two times.
func (n *circuitSwitch) claims(edges []*edge, wavelength int, from, to units.Time) iter.Seq[*edge] {
	return func(yield func(*edge) bool) {
		for _, e := range edges {
			if !n.failed(e, wavelength, from, to) && !yield(e) {
				return
			}
		}
	}
}
