package opswitch

import (
	"cmp"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// An occupancy is some packets and their bytes.
type occupancy struct {
	packets int
	bytes   int64
}

func (o *occupancy) enter(size uint32) {
	o.packets++
	o.bytes += int64(size)
}

func (o *occupancy) leave(size uint32) {
	o.packets--
	o.bytes -= int64(size)
}

func (o *occupancy) add(packets int, size uint32) {
	o.packets += packets
	o.bytes += int64(packets) * int64(size)
}

// A queue is packets that wait, highest priority first and otherwise in order of arrival.
type queue struct {
	top     fifoQueue
	lower   *[wire.MaxClasses - 1]fifoQueue // made on first use
	waiting int
	held    occupancy // of its buffer, which includes the packets being sent
	backlog wire.Backlog
}

// A fifoQueue is the packets of one priority.
type fifoQueue struct {
	slab.Queue
	bytes int64
}

func (q *queue) at(level int) *fifoQueue {
	if level == 0 {
		return &q.top
	}
	if q.lower == nil {
		q.lower = new([wire.MaxClasses - 1]fifoQueue)
	}
	return &q.lower[level-1]
}

// first returns the highest priority that has packets. The queue must not be empty.
func (q *queue) first() *fifoQueue {
	f := &q.top
	for level := 0; f.Len() == 0; level++ {
		f = &q.lower[level]
	}
	return f
}

// bytes returns how much waits.
func (q *queue) bytes() int64 {
	bytes := q.top.bytes
	for level := 0; q.lower != nil && level < len(q.lower); level++ {
		bytes += q.lower[level].bytes
	}
	return bytes
}

func (q *queue) observe(now units.Time) { q.backlog.Observe(now, q.waiting) }

func worstBacklog(queues []queue) (worst wire.Backlog) {
	for i := range queues {
		worst = worst.Worse(queues[i].backlog)
	}
	return worst
}

// buffered is what every node with electronic queues has: the packets in them, and the rules by
// which a packet gets a place.
type buffered struct {
	base
	store slab.Slab[wire.Packet]
}

func (b *buffered) Held(units.Time) int { return b.store.Len() }

func (b *buffered) push(q *queue, p *wire.Packet) {
	f := q.at(b.level(p))
	*b.store.Extend(&f.Queue) = *p
	f.bytes += int64(p.Size)
	q.waiting++
}

// head returns the packet that q will send next.
func (b *buffered) head(q *queue) *wire.Packet { return b.store.Front(&q.first().Queue) }

// pop removes the first packet of one of q's priorities. It holds until the next push.
func (b *buffered) pop(q *queue, f *fifoQueue) *wire.Packet {
	p := b.store.Shift(&f.Queue)
	f.bytes -= int64(p.Size)
	q.waiting--
	return p
}

// refusal returns why p has no place beside what a buffer holds, or Delivered if it has one.
// Under a limit in bytes, each reserved place is as large as p.
func (b *buffered) refusal(held occupancy, p *wire.Packet) wire.Fate {
	if !b.limits.Admit(held.packets, held.bytes, p.Size) {
		return wire.BufferFull
	}
	yield := b.classes[p.Class].Yield
	if yield > 0 && !b.limits.Admit(held.packets+yield, held.bytes+int64(yield)*int64(p.Size), p.Size) {
		return wire.Reserved
	}
	return wire.Delivered
}

// admit counts p into a buffer, or drops it. If p preempts, it makes room in the queues that share
// the buffer.
func (b *buffered) admit(held *occupancy, sharing []queue, p *wire.Packet) bool {
	fate := b.refusal(*held, p)
	if fate != wire.Delivered && b.classes[p.Class].Preempt && b.couldFit(*held, sharing, p, b.level(p)+1) {
		for ; fate != wire.Delivered; fate = b.refusal(*held, p) {
			b.preempt(held, sharing, p.At)
		}
	}
	if fate != wire.Delivered {
		b.out.Drop(p, fate)
		return false
	}
	held.enter(p.Size)
	return true
}

// couldFit reports whether p would have a place if no packet waited from some level down.
func (b *buffered) couldFit(held occupancy, sharing []queue, p *wire.Packet, from int) bool {
	for i := range sharing {
		for level := from; level < b.levels; level++ {
			held.packets -= sharing[i].at(level).Len()
			held.bytes -= sharing[i].at(level).bytes
		}
	}
	return b.refusal(held, p) == wire.Delivered
}

// last returns the lowest priority that has packets. The queue must not be empty.
func (b *buffered) last(q *queue) *fifoQueue {
	level := b.levels - 1
	for q.at(level).Len() == 0 {
		level--
	}
	return q.at(level)
}

// preempt drops the latest to come of the waiting packets of the lowest priority.
func (b *buffered) preempt(held *occupancy, sharing []queue, now units.Time) {
	var victim *wire.Packet
	var from *queue
	for i := range sharing {
		q := &sharing[i]
		if q.waiting == 0 {
			continue
		}
		p := b.store.Back(&b.last(q).Queue)
		if victim == nil || cmp.Or(cmp.Compare(b.level(p), b.level(victim)), cmp.Compare(p.At, victim.At)) > 0 {
			victim, from = p, q
		}
	}
	b.out.Add(victim, now).Fate = wire.Preempted
	held.leave(victim.Size)
	f := b.last(from)
	f.bytes -= int64(b.store.PopBack(&f.Queue).Size)
	from.waiting--
	if from.waiting == 0 && len(sharing) > 1 { // its node may not look at it again
		from.observe(now)
	}
}
