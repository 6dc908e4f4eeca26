package tally

import (
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Rules say what is measured, and how.
type Rules struct {
	wire.Fabric
	From, Until units.Time // packets born in between are measured
	Span        units.Time // what is cut into batches; the last one runs on to Until
	Batches     int
	Cycle       units.Time // of which each batch has a whole number; 0 if there is none
	Once        bool       // all sending counts, not just that in measured time

	Hops    int         // nodes in series
	Links   int         // of the fabric, or the outputs of a lone node
	Direct  wire.Delays // of a lone node and the link that leaves it; in a network, none
	PerNode units.Time  // their total
	// Crossing, in a network, returns the least time that a packet of a given size takes to its last bit,
	// and the rate of the slowest link on the widest route.
	Crossing     func(input, output int, size uint32) (units.Time, units.Rate)
	FibreTimings []wire.Timing // nil unless some fibre of a network has a rate of its own

	UsualSize uint32
	Episode   units.Time // losses at one place within this time are one episode
	Deadline  units.Time // for a packet's total delay, or Never

	Classes  []Class
	Graph    *topo.Graph // nil for a single switch
	Ordering Ordering

	Jitter, Slack units.Time // a timing error violates the guard if its size is above Slack
}

// A Class is how one class of traffic is measured.
type Class struct {
	Deadline units.Time // its own; 0 if it has none
	Once     bool       // it ends by itself
	Speeds   []Speed    // that one of its flows could have
}

// Ordering says how packets that overtake others are found.
type Ordering int

// The orderings.
const (
	Unwatched Ordering = iota
	OnArrival          // the node reports packets in the order in which they came
	Tracked            // it may report them in any
)

// measures reports whether packets that are born at some time are measured.
func (r *Rules) measures(born units.Time) bool { return r.From <= born && born < r.Until }

func (r *Rules) timingOf(fibre int) *wire.Timing {
	if r.FibreTimings != nil {
		return &r.FibreTimings[fibre]
	}
	return &r.Timing
}

// Offset returns the part of the total delay that every packet has.
func (r *Rules) Offset() units.Time { return r.PerNode * units.Time(r.Hops) }

// Alone makes the trip of a packet that has passed only a lone node, or none.
func (r *Rules) Alone(o *wire.Outcome, into *wire.Trip) {
	into.Outcome, into.Last = *o, int(o.Output)
	into.Way = wire.Way{} // A literal would be built on the stack and copied.
	into.Delays, into.Entered, into.Cut, into.Hops = r.Direct, o.At, o.Head(), 1
	into.Start -= into.Cut
	into.Marks &^= wire.Segmented
}

// A Delay is the parts of a delivered packet's time from its birth to its last bit.
type Delay struct {
	Access  units.Time // before the first node
	Wait    units.Time
	Sending units.Time // once, or at each node that stores and forwards
	Fixed   units.Time // fibre, switching and processing
}

// Total returns lat_total.
func (d Delay) Total() units.Time { return d.Wait + d.Sending + d.Fixed }

// EndToEnd returns lat_end_to_end.
func (d Delay) EndToEnd() units.Time { return d.Access + d.Total() }

// Delay takes a trip apart.
func (r *Rules) Delay(t *wire.Trip) Delay {
	return Delay{
		Access: t.At - t.Born, Wait: max(t.Start-t.At-t.Transit, 0), Sending: r.Send(t.Size) + t.Resending, Fixed: t.Total(),
	}
}
