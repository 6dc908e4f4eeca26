package tally

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// shortSpan bounds the times that collect adds up in 64 bits: an outbox of them cannot overflow.
const shortSpan = 1 << 54

// collect counts a node's outcomes.
//
// Nearly all are whole packets that cross one node, and are born and sent within one batch. This
// loop sums those in registers, and leaves the rest to record, which would give the same totals.
func (c *Collector) collect(outcomes []wire.Outcome) {
	for i := 0; c.Ordering != Unwatched && i < len(outcomes); i++ {
		c.leave(&outcomes[i].Packet, outcomes[i].At, outcomes[i].Start)
	}
	fast := c.Trace == nil && c.class.Deadline == wire.Never
	for len(outcomes) > 0 {
		if o := &outcomes[0]; fast && c.measures(o.Born) && plain(o) && !c.Overran {
			outcomes = outcomes[c.collectRun(outcomes):]
		} else {
			if !c.precedes(o) {
				c.record(o)
			}
			outcomes = outcomes[1:]
		}
	}
}

// plainMarks are the lowest marks, and the only ones that a plain packet has.
const plainMarks = wire.Contended | wire.Converted | wire.InFlow

func plain(o *wire.Outcome) bool { return o.Marks <= plainMarks }

// precedes reports whether o lies wholly in the warm-up, and nothing else depends on it.
func (c *Collector) precedes(o *wire.Outcome) bool {
	return plain(o) && uint64(o.Start+c.Hold(o.Size)) <= uint64(c.From)
}

// A run is the sums of some plain packets that were born and delivered within one batch.
type run struct {
	from, to, ends units.Time // of their births, and of their sending

	packets, bytes, contended, late int64
	converted                       int64
	finish                          units.Time // the last bit
	waits, accesses, sendings, last units.Time
}

func (r *run) holds(o *wire.Outcome) bool { return r.from <= o.Born && o.Born < r.to }

// collectRun counts outcomes while they are of the first one's batch, and returns how many.
func (c *Collector) collectRun(outcomes []wire.Outcome) int {
	b := c.batchAt(outcomes[0].Born)
	from, to := c.born.from, c.born.to
	r := run{from: max(from, outcomes[0].Born-shortSpan/2), to: to}
	if r.ends = r.from + min(shortSpan, units.MaxTime-r.from); !c.Once {
		r.ends = min(r.ends, to)
	}
	i := 0
	for i < len(outcomes) && r.holds(&outcomes[i]) {
		i += c.addUsual(&r, outcomes[i:])
		i += c.addOthers(&r, b, outcomes[i:])
	}
	b.Fates[wire.Delivered] += r.packets
	b.Moved += r.packets
	b.Nodes += r.packets
	b.Direct += r.packets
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
	b.Converted += r.converted
	c.last = max(c.last, r.last)
	if r.packets > 0 {
		c.finish = max(c.finish, r.finish+c.PerNode)
	}
	return i
}

// addOthers counts outcomes that were born in the run's batch, until the next might be a usual
// one. It returns how many there were.
func (c *Collector) addOthers(r *run, b *Batch, outcomes []wire.Outcome) int {
	for i := range outcomes {
		o := &outcomes[i]
		if !r.holds(o) || o.Size == c.UsualSize && i > 0 && o.At == o.Born {
			return i
		}
		sending := c.Send(o.Size)
		end := o.Start + max(sending+c.Guard, c.Slot)
		switch {
		case !plain(o) || uint64(end) > uint64(r.ends):
			c.record(o)
		case o.Fate != wire.Delivered:
			b.Moved, b.MovedLost = b.Moved+1, b.MovedLost+1
			c.lose(b, o, int(o.Output))
		default:
			access, wait := o.At-o.Born, o.Start-o.At
			r.packets, r.bytes, r.last = r.packets+1, r.bytes+int64(o.Size), max(r.last, end)
			r.waits, r.accesses, r.sendings = r.waits+wait, r.accesses+access, r.sendings+sending
			r.contended += above(wait|units.Time(o.Marks&wire.Contended), 0)
			r.converted += o.Marks.Count(wire.Converted)
			r.finish = max(r.finish, o.Start+sending)
			r.late += above(wait+sending, c.Deadline-c.PerNode)
			c.totals.deliver(o)
			c.totals.observe(access, wait, wait+sending)
		}
	}
	return len(outcomes)
}

// addUsual counts packets for as long as they are delivered, have the usual size and had no access
// delay. Those differ only in their wait. It returns how many there were.
func (c *Collector) addUsual(r *run, outcomes []wire.Outcome) int {
	size, sending, hold := c.UsualSize, c.Send(c.UsualSize), c.Hold(c.UsualSize)
	outcomes, longest, last := r.usual(outcomes, size, hold)
	n := int64(len(outcomes))
	if n == 0 {
		return 0
	}
	for i, deadline := 0, c.Deadline-c.PerNode-sending; longest > deadline && i < len(outcomes); i++ {
		r.late += above(outcomes[i].Start-outcomes[i].At, deadline)
	}
	for i := 0; c.Wavelengths > 1 && i < len(outcomes); i++ {
		r.converted += outcomes[i].Marks.Count(wire.Converted)
	}
	waits, contended := c.totals.deliverUsual(outcomes, longest)
	r.finish = max(r.finish, last+sending)
	r.packets, r.bytes, r.last = r.packets+n, r.bytes+n*int64(size), max(r.last, last+hold)
	r.waits, r.sendings, r.contended = r.waits+waits, r.sendings+units.Time(n)*sending, r.contended+contended
	return len(outcomes)
}

// usual returns the first outcomes that addUsual may count, their longest wait and their last start.
func (r *run) usual(outcomes []wire.Outcome, size uint32, hold units.Time) (_ []wire.Outcome, longest, last units.Time) {
	from, births, starts := r.from, uint64(r.to-r.from), uint64(max(r.ends-hold+1, 0))
	for i := range outcomes {
		o := &outcomes[i]
		// One comparison finds a packet that is plain and delivered.
		if o.Size != size || o.At != o.Born || uint64(o.At-from) >= births || uint64(o.Start) >= starts ||
			uint16(o.Marks)|uint16(o.Fate)<<8 > uint16(plainMarks) {
			return outcomes[:i], longest, last
		}
		longest, last = max(longest, o.Start-o.At), max(last, o.Start)
	}
	return outcomes, longest, last
}

// above returns 1 if t is above limit, and otherwise 0, without a branch.
func above(t, limit units.Time) int64 { return int64(uint64(limit-t) >> 63) }

func (t *Totals) deliver(o *wire.Outcome) {
	t.Inputs[o.Input].Delivered++
	t.Outputs[o.Output].Delivered++
}

func (t *Totals) deliverUsual(outcomes []wire.Outcome, longest units.Time) (waits units.Time, contended int64) {
	t.usual.Expect(longest)
	inputs, outputs, histogram := t.Inputs, t.Outputs, t.usual // copies that stay in registers
	for i := range outcomes {
		o := &outcomes[i]
		inputs[o.Input].Delivered++
		outputs[o.Output].Delivered++
		wait := o.Start - o.At
		waits += wait
		contended += above(wait|units.Time(o.Marks&wire.Contended), 0)
		histogram.AddExpected(wait)
	}
	return waits, contended
}
