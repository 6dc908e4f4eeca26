package wire

import "opsemu.example/opsemu/units"

// A Stream yields the packets of one input channel, in order of time.
type Stream interface {
	// Fill appends the packets that are due before end. It may stop once batch is limit long.
	Fill(batch []Packet, end units.Time, limit int) []Packet
	// Next returns a time before which no packet is due, or Never if none is left.
	Next() units.Time
}

// A FlowSender is a Stream that cuts the flows that it is given into packets.
type FlowSender interface {
	Stream
	// Start adds a flow. Flows are given in order of time, and none before the last end.
	Start(at units.Time, size units.Size, output int)
}

// A Framer is a Stream that holds packets until its input channel can carry them.
type Framer interface {
	Stream
	// Push takes a packet that is ready at p.At, no earlier than the one before.
	Push(p Packet)
	// Free returns when the channel will have sent all that it was given.
	Free() units.Time
}

// A Shaper is a token bucket.
type Shaper interface {
	// Admit returns when a packet may go that is ready at the given time, or false to drop it.
	Admit(ready units.Time, size uint32) (units.Time, bool)
}

// A Node resolves contention. It reports each packet to its Outbox exactly once, perhaps windows
// later but never after the packet's start.
type Node interface {
	// Advance takes the arrivals before end, in order, and does all that is due before end.
	Advance(arrivals []Packet, end units.Time) error
	// Held returns how many packets wait in the node at a time that it has advanced to.
	Held(now units.Time) int
	// Backlog returns the worst that any one queue has seen, if the node has queues.
	Backlog() (Backlog, bool)
}

// An Outbox passes outcomes on in batches that fit the processor's nearest cache.
type Outbox struct {
	Receive  func([]Outcome)
	n        uint
	outcomes [256]Outcome
}

// Add reports p, and returns the report for the caller to amend until the next call.
func (b *Outbox) Add(p *Packet, start units.Time) *Outcome {
	if b.n >= uint(len(b.outcomes)) {
		b.Flush()
	}
	o := &b.outcomes[uint8(b.n)]
	b.n++
	o.Packet, o.Start = *p, start
	return o
}

// Drop reports that p is lost.
func (b *Outbox) Drop(p *Packet, reason Fate) { b.Add(p, p.At).Fate = reason }

// Flush passes on what is waiting.
func (b *Outbox) Flush() {
	if b.n > 0 {
		b.Receive(b.outcomes[:b.n])
		b.n = 0
	}
}

// A Backlog is the most packets that waited at a queue, from when, and until when some waited.
type Backlog struct {
	Max         int
	From, Until units.Time
}

// Worse returns the larger backlog, or at equal size the one that took longer to drain.
func (b Backlog) Worse(other Backlog) Backlog {
	if other.Max > b.Max || other.Max == b.Max && other.Until-other.From > b.Until-b.From {
		return other
	}
	return b
}

// Observe notes that n packets wait from now on.
func (b *Backlog) Observe(now units.Time, n int) {
	if n > b.Max {
		*b = Backlog{Max: n, From: now, Until: Never}
	} else if n == 0 && b.Until == Never {
		b.Until = now
	}
}
