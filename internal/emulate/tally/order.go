package tally

import (
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A packet is reordered if one that has an earlier place in its flow starts after it. A packet takes its place
// when it reaches the node, or when the node pulls it. Packets in no flow count as one flow for each input, output and class.

func (c *Collector) orderOf(p *wire.Packet) *wire.Order {
	if p.Marks&wire.InFlow != 0 {
		return &c.inputs[p.Input].Flows.Reader.At(p.Tag).Order
	}
	if c.Graph != nil && p.Tag != 0 {
		return entry(&c.conversations, conversation{p.Tag, p.Input, p.Output})
	}
	return c.orders.at(int(p.Input), int(p.Output))
}

// A conversation is the packets of a capture that have one 5-tuple. A network takes them for a flow.
type conversation struct {
	tag           slab.Handle
	input, output uint16
}

// enter gives a packet its place at a time, where Ordering is Tracked.
func (c *Collector) enter(p *wire.Packet, at units.Time) {
	order := c.orderOf(p)
	if order.Judged > len(order.Passages)/2 { // The next packets can use their room.
		order.Passages = append(order.Passages[:0], order.Passages[order.Judged:]...)
		order.Judged, order.Follows = 0, order.Follows-order.Judged
	}
	order.Passages = append(order.Passages, wire.Passage{Born: p.Born, At: at, Size: p.Size, Start: wire.Never})
}

// leaveTrip is leave for a trip. In a network the last fibres of two packets may differ, so each goes by
// when its first bit arrives.
func (c *Collector) leaveTrip(t *wire.Trip) {
	o := t.Outcome
	if c.Graph != nil && o.Fate == wire.Delivered {
		o.Start = t.Born + c.Delay(t).EndToEnd() - c.timingOf(t.Last).Send(t.Size)
	}
	c.leave(&o, t.Entered)
}

// leave notes the outcome of a packet, or of the first of a train, and judges those of its flow whose forerunners all have one.
func (c *Collector) leave(o *wire.Outcome, entered units.Time) {
	if o.Marks&wire.AtEdge != 0 {
		return
	}
	order, start := c.orderOf(&o.Packet), o.Start
	if o.Fate != wire.Delivered {
		start = -1
	}
	if c.Ordering == OnArrival {
		c.judge(order, wire.Passage{Born: o.Born, At: o.At, Start: start})
		return
	}
	inside := order.Passages[order.Judged:]
	place := find(inside, max(order.Follows-order.Judged, 0), wire.Passage{Born: o.Born, At: entered, Start: wire.Never, Size: o.Size})
	inside[place].Start, order.Follows = start, order.Judged+place+1
	for i := 0; i < len(inside) && inside[i].Start != wire.Never; i++ {
		c.judge(order, inside[i])
		order.Judged++
	}
}

// find returns the place of a packet that is still inside. Packets tend to leave in trains, so it looks
// first at the likely place.
func find(inside []wire.Passage, likely int, p wire.Passage) int {
	matches := func(q wire.Passage) bool {
		q.Followers = 0
		return q == p
	}
	if likely < len(inside) && matches(inside[likely]) {
		return likely
	}
	from := sort.Search(len(inside), func(i int) bool { return inside[i].At >= p.At })
	return from + slices.IndexFunc(inside[from:], matches)
}

func (c *Collector) judge(order *wire.Order, p wire.Passage) {
	if p.At > order.At {
		order.At, order.Before = p.At, order.Latest
	}
	order.Latest = max(order.Latest, p.Start)
	if uint64(p.Start) < uint64(order.Before) && c.measures(p.Born) {
		c.batchAt(p.Born).Reordered++
	}
	if p.Followers > 0 {
		c.judgeFollowers(order, p)
	}
}

// judgeFollowers judges the rest of a train, whose packets entered and started a sending time apart.
func (c *Collector) judgeFollowers(order *wire.Order, p wire.Passage) {
	each, followers := c.Send(p.Size), int64(p.Followers)
	if c.measures(p.Born) {
		c.batchAt(p.Born).Reordered += followers - later(p.Start+each, each, followers, order.Latest-1)
	}
	last := units.Time(followers) * each
	order.At, order.Before = p.At+last, max(order.Latest, p.Start+last-each)
	order.Latest = max(order.Latest, p.Start+last)
}
