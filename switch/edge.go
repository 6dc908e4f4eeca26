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
	input, output int
	relayed       queue      // packets that the port forwards for others
	unsent        workload   // of its own
	resident      units.Size // the bytes of that which are still at the source
	ahead         int        // packets that trains have booked in this instant, and that still wait
	checked       units.Time // the longest packet that the schedule is known to carry
	alarm         units.Time // when it was last told to look for its circuit
	touched, busy bool       // it is on the node's list of that name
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

func (n *circuitSwitch) edge(input, output int) *edge {
	e := &n.edges[input*n.Outputs+output]
	if *e == nil {
		*e = &edge{input: input, output: output}
		n.used = append(n.used, *e)
	}
	return *e
}

func (n *circuitSwitch) arrive(p *wire.Packet) error {
	p.Marks &^= wire.Contended // Arriving together at different edges is no rivalry.
	if p.Resident() {
		share, wanted := n.out.Senders[p.Input].Claim(p)
		if !wanted {
			return nil
		}
		p.Tag = n.shares.Add(share)
	}
	if side := n.sideFor(p); side >= 0 {
		n.join(n.transmitters[side].side, p)
		n.ready.add(side)
		return nil
	}
	if err := n.control.resume(p.At); err != nil {
		return err
	}
	e := n.edge(int(p.Input), int(p.Output))
	if length := n.Hold(n.nextSize(p)); length > e.checked {
		if err := n.control.Check(e.input, e.output, length); err != nil {
			return err
		}
		e.checked = length
	}
	if p.Resident() || n.admit(&e.held, nil, p) {
		n.queueOwn(e, p)
	}
	return nil
}

// queueOwn adds a packet or a resident flow to the port's own queue for a circuit.
func (n *circuitSwitch) queueOwn(e *edge, p *wire.Packet) {
	n.stopTrains(e, p.At)
	if p.Resident() {
		share := n.shares.At(p.Tag)
		full, rest := share.Left/units.Size(share.Size), uint32(share.Left%units.Size(share.Size))
		e.unsent.add(int(full), share.Size, n.Hold(share.Size))
		e.unsent.add(int(min(rest, 1)), rest, n.Hold(rest))
		e.resident += share.Left
	} else {
		e.unsent.add(1, p.Size, n.Hold(p.Size))
	}
	if e.waiting == 0 {
		n.pending[e.input].add(e.output)
		n.own[e.input]++
		n.claimants++
	}
	if !e.busy {
		e.busy, n.busy = true, append(n.busy, e)
	}
	n.lastChange = p.At
	seen := e.waiting > 0 && n.levels == 1 && n.relays == nil && !n.hosts // The transmitters know the head of the queue.
	n.join(e, p)
	if seen {
		n.touch(e)
	} else {
		n.alert(e)
	}
}

// join puts an entry at the back of an edge's queue, or a packet behind the others of its flow.
func (n *circuitSwitch) join(e *edge, p *wire.Packet) {
	if p.Marks&wire.InFlow == 0 || p.Resident() {
		n.push(&e.queue, p)
		return
	}
	behind, listed := n.behind[flowAt{e, p.Tag}]
	if listed {
		n.store.Push(&behind, *p)
	} else {
		n.push(&e.queue, p)
	}
	n.behind[flowAt{e, p.Tag}] = behind
}

// takeTurn takes a packet from the first entry of one of an edge's priorities, whose flow then goes to the back.
func (n *circuitSwitch) takeTurn(e *edge, f *fifoQueue, now units.Time, into *wire.Packet) {
	if head := n.store.Front(&f.Queue); head.Resident() {
		share := n.shares.At(head.Tag)
		n.out.Senders[e.input].Pull(share, now, into)
		if share.Left > 0 {
			if n.hosts { // The flow goes behind those that start while its packet is on the host's link.
				head.At = n.out.Senders[e.input].Ready(share)
			}
			n.store.Rotate(&f.Queue)
		} else {
			n.shares.Release(n.pop(&e.queue, f).Tag)
		}
		return
	}
	*into = *n.pop(&e.queue, f)
	if into.Marks&wire.InFlow == 0 {
		return
	}
	key := flowAt{e, into.Tag}
	if behind := n.behind[key]; behind.Len() > 0 {
		next := n.store.Pop(&behind)
		n.push(&e.queue, &next)
		n.behind[key] = behind
	} else {
		delete(n.behind, key)
	}
}

// takeOwn moves the next of an edge's own packets to a transmitter.
func (n *circuitSwitch) takeOwn(e *edge, f *fifoQueue, t *transmitter, now units.Time) {
	resident := n.store.Front(&f.Queue).Resident()
	n.takeTurn(e, f, now, &t.sending)
	e.unsent.add(-1, t.sending.Size, n.Hold(t.sending.Size))
	if resident {
		e.resident -= units.Size(t.sending.Size)
	} else {
		t.buffer = &e.held
	}
	if e.waiting == 0 {
		n.pending[e.input].remove(e.output)
		n.own[e.input]--
		n.claimants--
	}
	n.touch(e)
}

// nextSize returns the size of a packet, or of the next that a resident flow will send.
func (n *circuitSwitch) nextSize(p *wire.Packet) uint32 {
	if p.Resident() {
		return n.shares.At(p.Tag).NextSize()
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

// claims yields the edges that have packets, and an output that works at one of two times.
func (n *circuitSwitch) claims(from, to units.Time) iter.Seq[*edge] {
	return func(yield func(*edge) bool) {
		n.busy = slices.DeleteFunc(n.busy, func(e *edge) bool {
			e.busy = e.waiting > 0
			return !e.busy
		})
		for _, e := range n.busy {
			down := n.outages.down(e.output, from) && n.outages.down(e.output, to)
			if !down && !yield(e) {
				return
			}
		}
	}
}

func (n *circuitSwitch) Backlog() (worst wire.Backlog, _ bool) {
	for _, e := range n.used {
		worst = worst.Worse(e.backlog)
	}
	return worst, true
}
