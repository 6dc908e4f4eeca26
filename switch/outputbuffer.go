package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

func init() {
	buffers[AtOutput] = defineOutputQueues
	buffers[Shared] = defineOutputQueues
}

func defineOutputQueues(c *Config) definition {
	blocks, unlimited, shared := c.Buffer.Overflow == Block, c.limits().Unlimited(), c.Buffer.Placement == Shared
	traits := c.bufferTraits()
	traits.Pooled, traits.Decides = true, c.Buffer.Overflow == DropNewest
	traits.Foreseeable, traits.FIFO = !blocks, !blocks && !shared || unlimited
	if blocks { // it drops nothing, so there is nothing to reserve or to preempt
		traits.Blocks, traits.Lossless, traits.Inputs = true, true, true
		traits.Preempts, traits.Reservable = false, 0
	}
	traits.Coupled = shared
	if c.Buffer.Overflow == DropNewest {
		traits.Split = c.splits(c.splitBuffer)
	}
	return definition{traits, always(func(b base) wire.Node {
		if c.Buffer.Overflow == DropNewest && len(c.Outages) == 0 && !shared && b.levels == 1 {
			return newTailDrop(b)
		}
		return newOutputBuffer(b, c.Buffer.Overflow, shared)
	})}
}

// An outputBuffer keeps its packets, because what comes later can change their fate: an eviction,
// a higher priority, a blocked input or an outage.
type outputBuffer struct {
	buffered
	overflow Overflow
	events   ladder.Queue[release]
	outputs  []queue
	shared   *occupancy   // nil if each output has a limit of its own
	ends     []units.Time // of each output channel's packet
	sizes    []uint32     // and its size, or 0 once it has ended
	sending  []int        // packets, at each output
	touched  worklist     // outputs

	inputs  []queue  // block: what each input channel holds back, in order of arrival
	changed worklist // those inputs
	blocked slab.Slab[int]
	callers []slab.Queue // for each output, the input channels whose first packet waits for it
}

// A release is the end of the packet on a wavelength, or of an outage.
type release struct {
	output     uint16
	wavelength uint8
}

func newOutputBuffer(b base, overflow Overflow, shared bool) *outputBuffer {
	n := &outputBuffer{
		buffered: buffered{base: b}, overflow: overflow, outputs: make([]queue, b.Outputs), touched: newWorklist(b.Outputs),
		ends: make([]units.Time, b.Outputs*b.Wavelengths), sending: make([]int, b.Outputs),
		sizes: make([]uint32, b.Outputs*b.Wavelengths), callers: make([]slab.Queue, b.Outputs),
	}
	if shared {
		n.shared = &occupancy{}
	}
	if overflow == Block {
		n.inputs, n.changed = make([]queue, b.Inputs*b.Wavelengths), newWorklist(b.Inputs*b.Wavelengths)
	}
	for output, spans := range b.outages {
		for _, s := range spans {
			n.events.Push(s.to, release{output: uint16(output)})
		}
	}
	return n
}

func (n *outputBuffer) Advance(arrivals []wire.Packet, end units.Time) error {
	return play(n, &n.events, arrivals, end)
}

// buffer returns what counts against an output's limit, and the queues that share that limit.
func (n *outputBuffer) buffer(output uint16) (*occupancy, []queue) {
	if n.shared != nil {
		return n.shared, n.outputs
	}
	return &n.outputs[output].held, n.outputs[output : output+1]
}

func (n *outputBuffer) fire(now units.Time, r release) {
	n.touched.add(int(r.output))
	if channel := n.channel(r.output, r.wavelength); n.sizes[channel] > 0 && n.ends[channel] == now {
		held, _ := n.buffer(r.output)
		held.leave(n.sizes[channel])
		n.sizes[channel] = 0
		n.sending[r.output]--
	}
	for callers := &n.callers[r.output]; callers.Len() > 0 && n.letIn(*n.blocked.Front(callers)); {
		n.unblock(n.blocked.Pop(callers))
	}
}

func (n *outputBuffer) arrive(p *wire.Packet) error {
	held, sharing := n.buffer(p.Output)
	switch n.overflow {
	case Block:
		n.holdBack(p)
		return nil
	case DropOldest:
		n.evictFor(p, sharing)
	}
	if n.admit(held, sharing, p) {
		n.push(&n.outputs[p.Output], p)
	}
	n.touched.add(int(p.Output))
	return nil
}

// evictFor drops the oldest waiting packets, lowest priority first, until p fits. It drops none if
// those being sent and those of higher priority leave p no room.
func (n *outputBuffer) evictFor(p *wire.Packet, own []queue) {
	for q := &own[0]; n.refusal(q.held, p) != wire.Delivered && n.couldFit(q.held, own, p, n.level(p)); {
		oldest := n.pop(q, n.last(q))
		q.held.leave(oldest.Size)
		n.out.Add(oldest, p.At).Fate = wire.Evicted
	}
}

func (n *outputBuffer) holdBack(p *wire.Packet) {
	input := n.channel(p.Input, p.Wavelength)
	back := &n.inputs[input].top.Queue
	n.store.Push(back, *p)
	if back.Len() == 1 {
		n.unblock(input)
	}
	n.changed.add(input)
}

// letIn moves an input channel's first packet to its output, if that has room. A blocking buffer
// loses nothing, so when it is empty it takes even a packet larger than itself.
func (n *outputBuffer) letIn(input int) bool {
	back := &n.inputs[input].top.Queue
	p := *n.store.Front(back)
	q := &n.outputs[p.Output]
	if q.held.packets > 0 && n.refusal(q.held, &p) != wire.Delivered {
		return false
	}
	n.store.Shift(back)
	q.held.enter(p.Size)
	n.push(q, &p)
	n.touched.add(int(p.Output))
	return true
}

// unblock lets an input channel's packets in, until one has to wait its turn at a full output.
func (n *outputBuffer) unblock(input int) {
	for back := &n.inputs[input].top.Queue; back.Len() > 0; {
		callers := &n.callers[n.store.Front(back).Output]
		if callers.Len() > 0 || !n.letIn(input) {
			n.blocked.Push(callers, input)
			break
		}
	}
	n.changed.add(input)
}

func (n *outputBuffer) decide(now units.Time) error {
	for _, output := range n.touched.take() {
		q := &n.outputs[output]
		for q.waiting > 0 && n.sending[output] < n.Wavelengths && !n.outages.down(output, now) {
			n.serve(output, q.first(), now)
		}
		q.observe(now)
	}
	for _, input := range n.changed.take() {
		n.inputs[input].backlog.Observe(now, n.inputs[input].top.Len())
	}
	return nil
}

// serve starts packets of one priority on the free wavelengths: first those that have waited, then
// newcomers whose own wavelength is free, as in a tailDrop, and then the other newcomers.
func (n *outputBuffer) serve(output int, f *fifoQueue, now units.Time) {
	q := &n.outputs[output]
	ready := func() bool { return f.Len() > 0 && n.sending[output] < n.Wavelengths }
	for ready() && n.store.Front(&f.Queue).At < now {
		n.start(n.pop(q, f), now)
	}
	if ready() {
		for range f.Len() {
			if p := *n.pop(q, f); n.ends[n.channel(p.Output, p.Wavelength)] <= now {
				n.start(&p, now)
			} else {
				n.push(q, &p)
			}
		}
	}
	for ready() {
		n.start(n.pop(q, f), now)
	}
}

func (n *outputBuffer) start(p *wire.Packet, now units.Time) {
	ends := n.ends[n.channel(p.Output, 0):][:n.Wavelengths]
	if ends[p.Wavelength] > now {
		p.Marks |= wire.Contended
		p.Wavelength = uint8(slices.IndexFunc(ends, func(end units.Time) bool { return end <= now }))
	}
	ends[p.Wavelength] = now + n.holdAtOutput(p)
	n.sizes[n.channel(p.Output, p.Wavelength)] = p.Size
	n.sending[p.Output]++
	n.events.Push(ends[p.Wavelength], release{p.Output, p.Wavelength})
	n.out.Add(p, now)
}

func (n *outputBuffer) Next() units.Time { return n.events.Next() }

func (n *outputBuffer) Backlog() (wire.Backlog, bool) {
	return worstBacklog(n.outputs).Worse(worstBacklog(n.inputs)), true
}
