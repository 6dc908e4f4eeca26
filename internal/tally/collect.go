package tally

import (
	"opsemu.example/opsemu/internal/wire"
	"opsemu.example/opsemu/units"
)

// shortSpan bounds the times that Collect adds up in 64 bits: an outbox of them cannot overflow.
const shortSpan = 1 << 54

// Collect counts a node's outcomes.
//
// Nearly all are whole packets that cross one node, and are born and sent within one batch. This
// loop sums those in registers, and leaves the rest to record, which would give the same totals.
func (c *Collector) Collect(outcomes []wire.Outcome) {
	for len(outcomes) > 0 {
		if o := &outcomes[0]; c.measures(o.Born) && plain(o) && c.Settled == nil && !c.Overran {
			outcomes = outcomes[c.collectRun(outcomes):]
		} else {
			if !c.precedes(o) {
				c.record(o)
			}
			outcomes = outcomes[1:]
		}
	}
}

func plain(o *wire.Outcome) bool { return uint8(o.Marks&^wire.Contended)|o.Hops == 0 }

// precedes reports whether o lies wholly in the warm-up, and nothing else depends on it.
func (c *Collector) precedes(o *wire.Outcome) bool {
	return plain(o) && uint64(o.Start+c.Hold(o.Size)) <= uint64(c.From)
}

// A run is the sums of some plain packets that were born and delivered within one batch.
type run struct {
	from, to, ends units.Time // of their births, and of their sending

	packets, bytes, contended, late int64
	waits, accesses, sendings, last units.Time
}

func (r *run) holds(o *wire.Outcome) bool { return r.from <= o.Born && o.Born < r.to }

// collectRun counts outcomes while they are of the first one's batch, and returns how many.
func (c *Collector) collectRun(outcomes []wire.Outcome) int {
	b, from, to := c.batchAt(outcomes[0].Born)
	r := run{from: max(from, outcomes[0].Born-shortSpan/2), to: to}
	if r.ends = r.from + min(shortSpan, units.MaxTime-r.from); !c.Once {
		r.ends = min(r.ends, to)
	}
	i := 0
	for ; i < len(outcomes); i++ {
		if o := &outcomes[i]; o.Size == c.UsualSize && o.At == o.Born {
			if i += c.addUsual(&r, outcomes[i:]); i == len(outcomes) {
				break
			}
		}
		o := &outcomes[i]
		if !r.holds(o) {
			break
		}
		c.add(&r, b, o)
	}
	b.Fates[wire.Delivered] += r.packets
	b.Moved, b.Nodes = b.Moved+r.packets, b.Nodes+r.packets
	b.Bytes, b.Contended, b.Late = b.Bytes+r.bytes, b.Contended+r.contended, b.Late+r.late
	b.Access.Add(r.accesses)
	b.Wait.Add(r.waits)
	b.Sending.Add(r.sendings)
	b.Asked.Add(r.sendings)
	b.Good.Add(r.sendings)
	if c.Slot == 0 {
		b.Busy.Add(r.sendings)
	}
	b.Busy.AddTimes(c.Slot+c.Guard, r.packets)
	c.last = max(c.last, r.last)
	return i
}

// add counts an outcome that was born in the run's batch.
func (c *Collector) add(r *run, b *Batch, o *wire.Outcome) {
	sending := c.Send(o.Size)
	end := o.Start + max(sending+c.Guard, c.Slot)
	switch {
	case !plain(o) || uint64(end) > uint64(r.ends):
		c.record(o)
	case o.Fate != wire.Delivered:
		b.Moved, b.MovedLost = b.Moved+1, b.MovedLost+1
		c.lose(b, o)
	default:
		access, wait := o.At-o.Born, o.Start-o.At
		r.packets, r.bytes, r.last = r.packets+1, r.bytes+int64(o.Size), max(r.last, end)
		r.waits, r.accesses, r.sendings = r.waits+wait, r.accesses+access, r.sendings+sending
		r.contended += above(wait|units.Time(o.Marks), 0)
		r.late += above(wait+sending, c.Deadline-c.PerNode)
		c.totals.deliver(o)
		c.totals.observe(access, wait, wait+sending)
	}
}

// addUsual is add for as long as packets are delivered, have the usual size and had no access
// delay. Those differ only in their wait. It returns how many there were.
func (c *Collector) addUsual(r *run, outcomes []wire.Outcome) int {
	size, sending, hold := c.UsualSize, c.Send(c.UsualSize), c.Hold(c.UsualSize)
	deadline := c.Deadline - c.PerNode - sending
	n := 0
	var waits, longest, last units.Time
	var contended int64
	for ; n < len(outcomes); n++ {
		o := &outcomes[n]
		if o.Size != size || o.At != o.Born || !r.holds(o) || uint64(o.Start+hold) > uint64(r.ends) || !plain(o) || o.Fate != wire.Delivered {
			break
		}
		wait := o.Start - o.At
		waits, longest, last = waits+wait, max(longest, wait), max(last, o.Start+hold)
		contended += above(wait|units.Time(o.Marks), 0)
	}
	if n == 0 {
		return 0
	}
	for i := 0; longest > deadline && i < n; i++ {
		r.late += above(outcomes[i].Start-outcomes[i].At, deadline)
	}
	c.totals.deliverUsual(outcomes[:n], longest)
	r.packets, r.bytes, r.last = r.packets+int64(n), r.bytes+int64(n)*int64(size), max(r.last, last)
	r.waits, r.sendings = r.waits+waits, r.sendings+units.Time(n)*sending
	r.contended += contended
	return n
}

// above returns 1 if t is above limit, and otherwise 0, without a branch.
func above(t, limit units.Time) int64 { return int64(uint64(limit-t) >> 63) }

func (t *Totals) deliver(o *wire.Outcome) {
	t.Inputs[o.Input].Delivered++
	t.Outputs[o.Output].Delivered++
}

func (t *Totals) deliverUsual(outcomes []wire.Outcome, longest units.Time) {
	t.usual.Expect(longest)
	for i := range outcomes {
		o := &outcomes[i]
		t.deliver(o)
		t.usual.AddExpected(o.Start - o.At)
	}
}
