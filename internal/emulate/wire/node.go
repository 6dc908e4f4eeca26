package wire

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/units"
)

// A Blueprint builds the nodes of a switch.
type Blueprint struct {
	New      func(stream random.Stream, out *Outbox) Node
	Limits   Limits   // of each queue
	Circuits Circuits // nil for a packet switch
	Trains   bool     // the nodes use their Outbox's Train, and may be given one
}

// Limits are what a buffer may hold, packets being sent included.
type Limits struct{ Packets, Bytes units.Limit }

// Admit reports whether a packet fits beside what the buffer holds.
func (l Limits) Admit(packets int, bytes int64, size uint32) bool {
	return units.Limit(packets) < l.Packets && units.Limit(bytes)+units.Limit(size) <= l.Bytes
}

// Unlimited reports whether everything fits.
func (l Limits) Unlimited() bool { return min(l.Packets, l.Bytes) == units.Unlimited }

// MaxScheduleCells is the most peers that the rows of a schedule may hold.
const MaxScheduleCells = 1 << 23

// CircuitSlots is the timing of a circuit switch, and the rows of its schedule file if it has one.
type CircuitSlots struct {
	Slot, Guard units.Time
	Rows        [][]int      // a peer, or -1, for each port, or else for each wavelength of each port
	Lengths     []units.Time // of the rows, guard included; nil if each lasts one slot
}

// Circuits tells what a schedule can carry.
type Circuits interface {
	// Cycle returns the time after which the schedule repeats, or 0 if it follows demand.
	Cycle() units.Time
	// Share returns the most of its time that a wavelength can spend on packets straight from input
	// to output. If they all have one length, what is left of each window is wasted.
	Share(input, output int, length units.Time, fixed bool) float64
	// Hops returns a lower bound on the mean number of circuits that a packet crosses from input to output.
	Hops(input, output int) float64
	// Transit returns about the longest that a packet takes from its first relay on, if each hop takes so long.
	Transit(hop units.Time) units.Time
	// Check explains why a packet of this length would never get from input to output.
	Check(input, output int, length units.Time) error
}

// A Scheduler books the wavelengths of one output through its delay lines. It is asked in order of
// arrival, and knows no port and no statistic.
type Scheduler interface {
	// Fit returns the earliest start for a packet on the wavelengths in [from, to). Of equal starts
	// it takes the one that leaves the smallest gap in front.
	Fit(at, length units.Time, from, to int) (start units.Time, wavelength int, ok bool)
	// Free reports whether the packet could start at once on the wavelength.
	Free(at, length units.Time, wavelength int) bool
	// AllFree appends the wavelengths in [from, to) that are Free, in any order.
	AllFree(free []uint8, at, length units.Time, from, to int) []uint8
	// Book takes a place that has just been found. No packet will be asked for that comes before now.
	Book(now, start, length units.Time, wavelength int)
	// Ends returns when each wavelength's last booking ends.
	Ends() []units.Time
	// Room returns how many packets of one length the voids between the bookings could still hold.
	Room(at, length units.Time) int
	// CopyFrom takes on the state of another scheduler of the same design.
	CopyFrom(Scheduler)
}

// FewWavelengths are faster to look through than to rank. A scheduler with so few, and no voids, keeps only its Ends.
const FewWavelengths = 12

// Ends are when each wavelength's last booking ends.
type Ends []units.Time

// LeastGap returns the wavelength that ends last by some start, or false if none ends by then.
// Inlined where its wavelength is an index, it would be compiled with branches taken at random.
//
//go:noinline
func (ends Ends) LeastGap(start units.Time) (wavelength int, ok bool) {
	// As an unsigned number, the gap to an end after start is larger than any real one.
	smallest := ^uint64(0)
	for w, end := range ends {
		if gap := uint64(start - end); gap < smallest {
			smallest, wavelength = gap, w
		}
	}
	return wavelength, int64(smallest) >= 0
}

// A Node resolves contention. It reports each packet to its Outbox exactly once, perhaps windows
// later but never after the packet's start, unless it preempts packets that are being sent.
type Node interface {
	// Advance takes the arrivals before end, in order of time and then of priority, and does all that
	// is due before end. It may
	// overwrite the arrivals. From call to call, end never falls.
	Advance(arrivals []Packet, end units.Time) error
	// Next returns a time before which it reports nothing unless packets arrive, or Never.
	Next() units.Time
	// Held returns how many packets wait in the node at a time that it has advanced to.
	Held(now units.Time) int
	// Backlog returns the worst that any one queue has seen, if the node has queues.
	Backlog() (Backlog, bool)
}

// An Outbox passes outcomes on in batches that fit the processor's nearest cache.
type Outbox struct {
	Receive func([]Outcome)
	Inputs  []InputState // where a node can look up the flow of a packet
	Senders []Sender     // by input
	Carrier Carrier      // nil outside a fabric
	// Train, if set, takes the report of packets of one flow that were sent back to back. It may come as
	// late as the end of the last, which must not be the last of its flow.
	Train func(first *Outcome, packets int64)
	// Lead, if set, returns by how much a packet's header leads it, in place of its class's offset.
	Lead     func(*Packet) units.Time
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

// Reserve returns room for the reports of at most n packets, and at least one. The caller fills all
// of it before the next call.
func (b *Outbox) Reserve(n int) []Outcome {
	b.Flush()
	b.n = uint(min(n, len(b.outcomes)))
	return b.outcomes[:b.n]
}

// Drop reports that p is lost.
func (b *Outbox) Drop(p *Packet, reason Fate) { b.Add(p, p.At).Fate = reason }

// Flow returns the flow of a packet that is InFlow.
func (b *Outbox) Flow(p *Packet) *Flow { return b.Inputs[p.Input].Flows.Reader.At(p.Tag) }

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
	PortBytes   units.Size // the most that waited at one port of a circuit switch, over all its queues
}

// Worse returns the larger backlog, or at equal size the one that took longer to drain.
func (b Backlog) Worse(other Backlog) Backlog {
	b.PortBytes = max(b.PortBytes, other.PortBytes)
	other.PortBytes = b.PortBytes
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
