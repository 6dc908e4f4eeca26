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

// collectRun counts outcomes while they are of the first one's batch, and returns how many.
func (c *Collector) collectRun(outcomes []wire.Outcome) int {
	b, from, to := c.batchAt(outcomes[0].Born)
	from = max(from, outcomes[0].Born-shortSpan/2)
	ends := from + min(shortSpan, units.MaxTime-from)
	if !c.Once {
		ends = min(ends, to)
	}
	var n, bytes, contended, late int64
	var waits, accesses, sendings, last units.Time
	totals, usual, deadline := c.totals, c.UsualSize, c.Deadline-c.PerNode
	i := 0
	for ; i < len(outcomes); i++ {
		o := &outcomes[i]
		if uint64(o.Born-from) >= uint64(to-from) {
			break
		}
		sending := c.Send(o.Size)
		end := o.Start + max(sending+c.Guard, c.Slot)
		if !plain(o) || uint64(end) > uint64(ends) {
			c.record(o)
			continue
		}
		if o.Fate != wire.Delivered {
			b.Moved, b.MovedLost = b.Moved+1, b.MovedLost+1
			c.lose(b, o)
			continue
		}
		access, wait := o.At-o.Born, o.Start-o.At
		n, bytes, last = n+1, bytes+int64(o.Size), max(last, end)
		waits, accesses, sendings = waits+wait, accesses+access, sendings+sending
		contended += int64(uint64(-(wait | units.Time(o.Marks))) >> 63)
		late += int64(uint64(deadline-wait-sending) >> 63)
		totals.Inputs[o.Input].Delivered++
		totals.Outputs[o.Output].Delivered++
		if access == 0 && o.Size == usual {
			totals.usual.Add(wait)
		} else {
			totals.observe(access, wait, wait+sending)
		}
	}
	b.Fates[wire.Delivered] += n
	b.Moved, b.Nodes = b.Moved+n, b.Nodes+n
	b.Bytes, b.Contended, b.Late = b.Bytes+bytes, b.Contended+contended, b.Late+late
	b.Access.Add(accesses)
	b.Wait.Add(waits)
	b.Sending.Add(sendings)
	b.Asked.Add(sendings)
	b.Good.Add(sendings)
	if c.Slot == 0 {
		b.Busy.Add(sendings)
	}
	b.Busy.AddTimes(c.Slot+c.Guard, n)
	c.last = max(c.last, last)
	return i
}
