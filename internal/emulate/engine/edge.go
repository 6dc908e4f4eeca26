package engine

import (
	"cmp"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file is the edge of the switch: how a port takes a packet from its source, through the
// shaper and the framer, to its batch.

func byArrival(a, b wire.Packet) int {
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Class, b.Class))
}

// fillChannel adds a channel's packets to the batch. Ready is how far all that feeds the framers has
// come: packets from then on may yet share a slot, a bucket or the channel with those that wait.
func (p *port) fillChannel(c *channel, ready units.Time) {
	for class := range c.stages {
		switch st := &c.stages[class]; {
		case st.source == nil:
		case st.framer == nil:
			p.births.addPackets(p.draw(st.source, p.end, p.limit))
		default:
			p.fresh = st.source.Fill(p.fresh[:0], p.end, p.limit)
			p.births.addPackets(p.fresh)
			for i := range p.fresh {
				p.offer(c, &p.fresh[i])
			}
			ready = min(ready, st.source.Next())
		}
	}
	if c.sorts {
		slices.SortStableFunc(c.pending, byArrival)
	}
	if c.turns != nil {
		ready = p.sendFlows(c, ready)
	}
	p.admitPending(c, ready)
	for _, outlet := range c.outlets {
		p.draw(outlet, ready, p.limit)
	}
}

// draw adds at most limit packets of a stream to the batch, and returns them.
func (p *port) draw(stream wire.Stream, end units.Time, limit int) []wire.Packet {
	before := len(p.batch)
	p.batch = stream.Fill(p.batch, end, before+limit)
	if len(p.batch) > before {
		p.last = max(p.last, p.batch[len(p.batch)-1].At)
	}
	return p.batch[before:]
}

// sendFlows lets the flows of a channel take their turns before end, and returns how far they came.
func (p *port) sendFlows(c *channel, end units.Time) units.Time {
	usual := p.Occupancy(p.UsualSize)
	for left := p.limit; ; left-- {
		now := c.turns.next()
		if now >= end || left == 0 {
			return min(now, end)
		}
		if c.mux != nil {
			p.catchUp(c, now)
		}
		p.batch = append(p.batch, wire.Packet{})
		packet := &p.batch[len(p.batch)-1]
		if c.turns.cut(now, packet) == nil {
			p.batch = p.batch[:len(p.batch)-1]
			continue
		}
		length := usual
		if packet.Size != p.UsualSize {
			length = p.Occupancy(packet.Size)
		}
		c.turns.free = wire.Later(now, length)
		if c.stages[packet.Class].framer == nil {
			p.last = max(p.last, now)
			continue
		}
		p.batch = p.batch[:len(p.batch)-1]
		p.admitTurn(c, packet)
	}
}

// catchUp plays the mux up to now. A class whose last packet still waits there sends no other, so its
// flows wait in their turns and not in one line.
func (p *port) catchUp(c *channel, now units.Time) {
	p.admitPending(c, now+1)
	if p.Packed { // A full slot or burst must not keep the next from filling.
		return
	}
	p.draw(c.mux, now, math.MaxInt32)
	for i := range c.mux.waiters {
		if w := &c.mux.waiters[i]; w.flows && w.next() < now {
			c.turns.pause(w.class, c.mux.Next()+1)
		}
	}
}

// admitTurn admits the packet of a flow. If that must wait for tokens, the classes of its bucket wait
// with it, and the others may use the channel.
func (p *port) admitTurn(c *channel, packet *wire.Packet) {
	now, own := packet.At, c.stages[packet.Class].bucket
	if c.sorts {
		p.admitPending(c, now+1)
	}
	if !p.admit(c, packet) {
		return
	}
	c.turns.free = now
	for class := range c.stages {
		if c.stages[class].bucket == own {
			c.turns.pause(class, wire.Later(packet.At, p.Occupancy(packet.Size)))
		}
	}
}

// offer admits a packet, at once or when those of the other classes are known.
func (p *port) offer(c *channel, packet *wire.Packet) {
	if c.sorts {
		c.pending = append(c.pending, *packet)
	} else {
		p.admit(c, packet)
	}
}

func (p *port) admitPending(c *channel, end units.Time) {
	for ; len(c.pending) > 0 && c.pending[0].At < end; c.pending = c.pending[1:] {
		p.admit(c, &c.pending[0])
	}
}

// admit takes a packet through its class's bucket to its framer. It reports whether the packet waits for tokens.
func (p *port) admit(c *channel, packet *wire.Packet) (held bool) {
	st := &c.stages[packet.Class]
	p.work++
	if p.staysHome(packet) {
		p.endAtEdge(*packet, wire.Delivered)
		return false
	}
	if st.bucket == nil {
		p.frame(st, packet)
		return false
	}
	st.bucket.Note(packet.At, packet.Size)
	// Tokens are taken when the channel can send, so what reaches the node keeps to the bucket.
	ready := max(packet.At, st.framer.Free(packet.At), st.bucket.free)
	at, ok := st.bucket.Admit(ready, packet.Size)
	if !ok {
		p.endAtEdge(*packet, wire.Policed)
		return false
	}
	packet.At = at
	p.frame(st, packet)
	st.bucket.free = st.framer.Free(at)
	return at > ready
}

func (p *port) frame(st *stage, packet *wire.Packet) {
	// Past the limit the run is lost. Stop here, since one window of long packets could fill the memory.
	if p.state.Waiting.Len() <= BacklogLimit {
		st.framer.Push(packet)
	}
}

func (p *port) endAtEdge(packet wire.Packet, fate wire.Fate) {
	packet.Fate = fate
	packet.Marks |= wire.AtEdge
	p.ended = append(p.ended, wire.Outcome{Packet: packet, Start: packet.At})
}
