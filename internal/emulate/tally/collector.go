package tally

import (
	"cmp"
	"math"
	"math/rand/v2"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Collector reads the outcomes of one class in one replication.
type Collector struct {
	Rules
	*Shared
	Incomplete int64 // measured flows that lost a packet

	class         Class
	totals        *Totals
	batches       []Batch
	trip          wire.Trip                    // the one being recorded, kept here so that none is allocated
	episodes      []units.Time                 // when each place's episode of loss ends: the input channels, then the links
	orders        Pairs[wire.Order]            // of the packets in no flow
	conversations map[conversation]*wire.Order // of a capture's packets in a network

	// Packets with long delays are born in one batch and sent in another, so each has its own cursor.
	born, sent cursor

	trains trains

	finish units.Time // the last bit of its measured packets, or else their last birth
}

// A cursor is the batch that was last asked for, and its bounds.
type cursor struct {
	batch    *Batch
	from, to units.Time
}

// batchAt returns the batch of a measured time of birth.
func (c *Collector) batchAt(t units.Time) *Batch {
	if !c.born.holds(t) {
		c.born = c.seek(t)
	}
	return c.born.batch
}

func (k *cursor) holds(t units.Time) bool { return uint64(t-k.from) < uint64(k.to-k.from) }

func (k *cursor) covers(start, length units.Time) bool { return k.holds(start) && length <= k.to-start }

func (c *Collector) seek(t units.Time) cursor {
	i := min((t-c.From)/c.width, units.Time(c.Batches-1))
	k := cursor{&c.batches[i], c.From + i*c.width, c.Until}
	if i < units.Time(c.Batches-1) {
		k.to = min(k.from+c.width, c.Until)
	}
	return k
}

// record takes any outcome of a user's packet at a lone node. collect does the same faster for the common ones.
func (c *Collector) record(o *wire.Outcome) {
	if c.Overruns(o.Start) {
		return
	}
	if o.Marks&wire.AtEdge == 0 {
		c.moved(o, 0)
	}
	c.Alone(o, &c.trip)
	c.Count(&c.trip)
}

// Moved takes a packet, a slot or a burst that has left the last node. It reports false if that was
// past the longest time that can be simulated.
func (c *Collector) Moved(t *wire.Trip) bool {
	if c.Ordering != Unwatched {
		c.leaveTrip(t)
	}
	if c.Overruns(t.Start) {
		return false
	}
	if t.Marks&wire.AtEdge == 0 {
		c.moved(&t.Outcome, t.Cut)
	}
	return true
}

// Arrived is Moved and then Count, for a user's packet that the last node has delivered. Most are not measured,
// or are born and sent in the batches that were last asked for. It counts those faster, and reports false for any other.
func (c *Collector) Arrived(t *wire.Trip) bool {
	sending := c.Send(t.Size)
	hold := cmp.Or(c.Slot, sending+c.Guard)
	switch {
	case t.Cut > 0 || t.Start > units.MaxTime:
		return false
	case c.born.holds(t.Born) && c.sent.covers(t.Start, hold) && !t.Deflected && c.Trace == nil:
		c.countUsual(t, sending, hold)
	case c.measures(t.Born) || t.Start+hold > c.From && t.Start < c.Until:
		return false
	}
	if c.Ordering != Unwatched {
		c.leaveTrip(t)
	}
	return true
}

func (c *Collector) countUsual(t *wire.Trip, sending, hold units.Time) {
	c.sent.batch.Busy.Add(hold)
	c.sent.batch.Good.Add(sending)
	c.last = max(c.last, t.Start+hold)
	b := c.born.batch
	b.Moved++
	b.Asked.Add(sending)
	c.deliver(b, t, c.Delay(t))
}

// Unpacked counts the packets that had a part in a slot or a burst.
func (c *Collector) Unpacked(slot *wire.Trip, packets int64) {
	if c.measures(slot.Born) {
		b := c.batchAt(slot.Born)
		b.MovedPackets += packets
		b.MovedBytes += int64(slot.Size - c.Header)
	}
}

// Relayed counts the channel time of packets on a circuit that does not end their way.
func (c *Collector) Relayed(first *wire.Outcome, packets int64) {
	c.credit(first, 0, units.Time(packets)*c.Hold(first.Size), busy)
}

// A use is what a sending time counts as.
type use uint8

const (
	busy use = iota // a channel's time
	good            // that of useful bits
)

func (b *Batch) time(u use) *stats.Sum {
	if u == busy {
		return &b.Busy
	}
	return &b.Good
}

// moved counts what the node did with one of its own units, which may have lost a head of some length.
func (c *Collector) moved(o *wire.Outcome, cut units.Time) {
	hold := c.Hold(o.Size)
	if o.Fate == wire.Delivered {
		c.credit(o, cut, hold, busy)
	}
	if !c.measures(o.Born) {
		return
	}
	b := c.batchAt(o.Born)
	b.Moved++
	if o.Fate != wire.Delivered {
		b.MovedLost++
	} else {
		b.Segmented += above(cut, 0)
		c.last = max(c.last, o.Start+hold)
	}
}

// credit shares a sending time, less what was cut off its head, among the batches that it overlaps. When
// traffic plays once, all of it goes to the packet's own batch.
func (c *Collector) credit(o *wire.Outcome, cut, length units.Time, u use) {
	if cut == 0 && c.sent.covers(o.Start, length) {
		c.sent.batch.time(u).Add(length)
		return
	}
	if c.Once {
		if c.measures(o.Born) {
			c.batchAt(o.Born).time(u).Add(max(length-cut, 0))
		}
		return
	}
	for t, end := max(o.Start+cut, c.From), min(o.Start+length, c.Until); t < end; {
		if !c.sent.holds(t) {
			c.sent = c.seek(t)
		}
		c.sent.batch.time(u).Add(min(c.sent.to, end) - t)
		t = c.sent.to
	}
}

// Count takes a user's packet at the end of its way.
func (c *Collector) Count(t *wire.Trip) {
	o, sending := &t.Outcome, c.Send(t.Size)
	if o.Fate == wire.Delivered && o.Marks&wire.AtEdge == 0 {
		c.credit(o, t.Cut, sending, good)
	}
	if !c.measures(o.Born) {
		return
	}
	if c.Trace != nil {
		c.Trace(t)
	}
	b := c.batchAt(o.Born)
	if t.Deflected {
		b.Deflected++
	}
	if o.Fate != wire.Delivered {
		c.lose(b, o, t.Last)
		return
	}
	if o.Marks&wire.AtEdge == 0 {
		b.Asked.Add(sending)
	}
	c.deliver(b, t, c.Delay(t))
}

func (c *Collector) deliver(b *Batch, t *wire.Trip, delay Delay) {
	b.Contended += above(delay.Wait|units.Time(t.Marks&wire.Contended), 0)
	b.Fates[wire.Delivered]++
	b.Bytes += int64(t.Size)
	if t.Cut > 0 { // The nearest whole number of bytes has no bias.
		lost := min(int64(float64(t.Cut)/c.PerByte+0.5), int64(t.Size))
		b.Bytes -= lost
		b.DroppedBytes += lost
	}
	if t.Marks&wire.AtEdge == 0 {
		b.Nodes += int64(t.Hops)
	}
	b.Access.Add(delay.Access)
	b.Wait.Add(delay.Wait)
	b.Sending.Add(delay.Sending)
	b.Late += above(delay.Total(), c.Deadline)
	b.LateForClass += above(delay.Total(), c.class.Deadline)
	b.meet(t.Marks)
	c.finish = max(c.finish, t.Born+delay.EndToEnd())
	c.totals.deliver(&t.Outcome)
	if t.Delays == c.Direct {
		b.Direct++
	} else {
		b.Fibre.Add(t.Fibre)
		b.Switching.Add(t.Switching)
		b.Processing.Add(t.Processing)
	}
	if c.Graph != nil {
		c.totals.Routes.at(int(t.Input), int(t.Output)).Delivered++
	}
	if delay.Access == 0 && delay.Total()-delay.Wait == c.Send(c.UsualSize)+c.Offset() && t.Hops == 1 {
		c.totals.usual.Add(delay.Wait)
	} else {
		c.totals.observe(delay.Access, delay.Wait, delay.Total()-c.Offset())
	}
}

// meet counts the remedies that a packet's marks tell of.
func (b *Batch) meet(marks wire.Marks) {
	b.Converted += marks.Count(wire.Converted)
	b.Electronic += marks.Count(wire.Electronic)
}

func (t *Totals) observe(access, wait, total units.Time) {
	t.Wait.Expect(wait)
	t.Wait.AddExpected(wait)
	if access == 0 {
		t.prompt.Expect(total)
		t.prompt.AddExpected(total)
		return
	}
	t.Access.Add(access)
	t.Total.Add(total)
	t.EndToEnd.Add(access + total)
}

// lose counts a packet that was dropped at the edge, or else at the given place.
func (c *Collector) lose(b *Batch, o *wire.Outcome, inNode int) {
	b.Fates[o.Fate]++
	b.DroppedBytes += int64(o.Size)
	b.Asked.Add(c.Send(o.Size))
	c.totals.Inputs[o.Input].Dropped++
	c.totals.Outputs[o.Output].Dropped++
	b.meet(o.Marks)
	c.finish = max(c.finish, o.Born)
	if c.Graph != nil {
		c.totals.Routes.at(int(o.Input), int(o.Output)).Dropped++
	}
	place := int(o.Input)*c.Wavelengths + int(o.Wavelength)
	if o.Fate != wire.Policed {
		b.Contended++
		place = c.Inputs*c.Wavelengths + inNode
	}
	sent := o.Born
	if o.Marks&wire.InFlow != 0 { // The packet may have waited long for its turn.
		sent = o.At
	}
	if end := &c.episodes[place]; sent >= *end {
		*end = wire.Later(sent, c.Episode)
		b.Episodes++
	}
}

func (c *Collector) close(gauss *rand.Rand) []Batch {
	c.fileWaits()
	for i := range c.batches {
		b := &c.batches[i]
		width, rest := c.width, c.Span
		if c.Once { // it lasts until the last departure, and no batch more than another
			rest = max(c.last-c.From, 1)
			width = rest / units.Time(c.Batches)
		}
		rest -= min(units.Time(i)*width, rest)
		if i < c.Batches-1 {
			rest = min(width, rest)
		}
		b.Span.Add(rest)
		sent := b.Moved - b.MovedLost
		if c.Slack < 0 {
			b.Violations = sent
		}
		for ; c.Slack >= 0 && c.Jitter > 0 && sent > 0; sent-- {
			if math.Abs(gauss.NormFloat64())*float64(c.Jitter) > float64(c.Slack) {
				b.Violations++
			}
		}
	}
	return c.batches
}
