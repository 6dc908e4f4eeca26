package tally

import (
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
	order.Passages = append(order.Passages, wire.Passage{})
	last := &order.Passages[len(order.Passages)-1] // A literal would be built on the stack and copied.
	last.Born, last.At, last.Size, last.Start = p.Born, at, p.Size, wire.Never
}

// leaveTrip is leave for a trip. In a network the last fibres of two packets may differ, so each goes by
// when its first bit arrives.
func (c *Collector) leaveTrip(t *wire.Trip) {
	start := t.Start
	if c.Graph != nil && t.Fate == wire.Delivered {
		start = t.Born + c.Delay(t).EndToEnd() - c.timingOf(t.Last).Send(t.Size)
	}
	c.leave(&t.Packet, t.Entered, start)
}

// leave notes the start or the loss of a packet, or of the first of a train. It judges those of its flow whose
// forerunners have all left.
func (c *Collector) leave(p *wire.Packet, entered, start units.Time) {
	if p.Marks&wire.AtEdge != 0 {
		return
	}
	order := c.orderOf(p)
	if p.Fate != wire.Delivered {
		start = -1
	}
	if c.Ordering == OnArrival {
		c.judge(order, p.Born, p.At, start)
		return
	}
	place := find(order, p, entered)
	order.Passages[place].Start, order.Follows = start, place+1
	for ; order.Judged < len(order.Passages) && order.Passages[order.Judged].Start != wire.Never; order.Judged++ {
		next := &order.Passages[order.Judged]
		c.judge(order, next.Born, next.At, next.Start)
		if next.Followers > 0 {
			c.judgeFollowers(order, next)
		}
	}
}

// find returns the place of a packet that is still inside. Packets tend to leave in trains, so it looks
// first at the likely place.
func find(order *wire.Order, p *wire.Packet, entered units.Time) int {
	matches := func(place int) bool {
		q := &order.Passages[place]
		return q.At == entered && q.Born == p.Born && q.Size == p.Size && q.Start == wire.Never
	}
	place := max(order.Follows, order.Judged)
	if place < len(order.Passages) && matches(place) {
		return place
	}
	inside := order.Passages[order.Judged:]
	place = order.Judged + sort.Search(len(inside), func(i int) bool { return inside[i].At >= entered })
	for !matches(place) {
		place++
	}
	return place
}

func (c *Collector) judge(order *wire.Order, born, entered, start units.Time) {
	if entered > order.At {
		order.At, order.Before = entered, order.Latest
	}
	order.Latest = max(order.Latest, start)
	if uint64(start) < uint64(order.Before) && c.measures(born) {
		c.batchAt(born).Reordered++
	}
}

// judgeFollowers judges the rest of a train, whose packets entered and started a sending time apart.
func (c *Collector) judgeFollowers(order *wire.Order, p *wire.Passage) {
	each, followers := c.Send(p.Size), int64(p.Followers)
	if c.measures(p.Born) {
		c.batchAt(p.Born).Reordered += followers - later(p.Start+each, each, followers, order.Latest-1)
	}
	last := units.Time(followers) * each
	order.At, order.Before = p.At+last, max(order.Latest, p.Start+last-each)
	order.Latest = max(order.Latest, p.Start+last)
}
