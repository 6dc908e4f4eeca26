package tally

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A trainWaits is the waits of a train's packets, which rise by their sending time.
type trainWaits struct {
	first   units.Time
	rest    units.Time // of each packet's lat_total
	size    uint32
	packets int64
}

// trains holds back the waits of the last train, since the ranks of a job often send the same.
type trains struct {
	waits  trainWaits
	copies int64
}

// Train counts delivered packets of one resident flow that a circuit has sent back to back. It gives
// the same totals as their outcomes would, one by one.
func (c *Collector) Train(first *wire.Trip, packets int64) {
	if c.Ordering == Tracked {
		c.leaveTrip(first)
	}
	sending, delay := c.Send(first.Size), c.Delay(first)
	length := units.Time(packets) * sending
	if c.Overruns(first.Start + length - sending) {
		return
	}
	c.credit(&first.Outcome, 0, length, busy)
	c.credit(&first.Outcome, 0, length, good)
	if !c.measures(first.Born) {
		return
	}
	b := c.batchAt(first.Born)
	b.Fates[wire.Delivered] += packets
	b.Moved += packets
	b.Nodes += packets * int64(first.Hops)
	b.Bytes += packets * int64(first.Size)
	b.Contended += packets - 1 + above(delay.Wait, 0)
	b.Asked.Add(length)
	b.Sending.AddTimes(delay.Sending, packets)
	b.Wait.AddTimes(delay.Wait, packets)
	b.Wait.AddTimes(sending, packets*(packets-1)/2)
	b.Late += later(delay.Total(), sending, packets, c.Deadline)
	b.LateForClass += later(delay.Total(), sending, packets, c.class.Deadline)
	if first.Delays == c.Direct {
		b.Direct += packets
	} else {
		b.Fibre.AddTimes(first.Fibre, packets)
		b.Processing.AddTimes(first.Processing, packets)
	}
	c.last = max(c.last, first.Start+length)
	c.finish = max(c.finish, first.Born+delay.EndToEnd()+length-sending)
	c.totals.Inputs[first.Input].Delivered += packets
	c.totals.Outputs[first.Output].Delivered += packets
	if waits := (trainWaits{delay.Wait, delay.Total() - delay.Wait - c.Offset(), first.Size, packets}); waits != c.trains.waits {
		c.fileWaits()
		c.trains.waits = waits
	}
	c.trains.copies++
}

// later returns how many of n delays, which rise from first by step, are above a deadline.
func later(first, step units.Time, n int64, deadline units.Time) int64 {
	if first > deadline {
		return n
	}
	return n - 1 - min(int64((deadline-first)/step), n-1)
}

// fileWaits adds the trains that were held back to the histograms.
func (c *Collector) fileWaits() {
	w, copies := c.trains.waits, c.trains.copies
	c.trains.copies = 0
	switch sending := c.Send(w.size); {
	case copies == 0:
	case w.rest == c.Send(c.UsualSize):
		c.totals.usual.AddRun(w.first, sending, w.packets, copies)
	default:
		c.totals.Wait.AddRun(w.first, sending, w.packets, copies)
		c.totals.prompt.AddRun(w.first+w.rest, sending, w.packets, copies)
	}
}
