package tally

import (
	"cmp"
	"math/rand/v2"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Tally reads the outcomes of one replication, with a collector for each class.
type Tally struct {
	Shared
	Classes []*Collector
	rules   *Rules
	sorted  [][]wire.Outcome // scratch, by class
}

// Shared is what the collectors of a replication have in common.
type Shared struct {
	Trace     func(*wire.Trip) // if set, it sees each measured packet
	TraceFlow func(FlowEnd)    // and each measured flow
	Overran   bool             // an outcome lay past the longest time that can be simulated

	inputs []wire.InputState
	width  units.Time // of a batch
	last   units.Time // when the last measured departure ends
}

// Overruns notes, and reports, whether an outcome lies past the longest time that can be simulated.
func (s *Shared) Overruns(t units.Time) bool {
	s.Overran = s.Overran || uint64(t) > uint64(units.MaxTime)
	return s.Overran
}

// New returns a tally that adds to each class's totals, and finds flows in the inputs' state.
func New(r *Rules, totals []*Totals, inputs []wire.InputState) *Tally {
	t := &Tally{rules: r, sorted: make([][]wire.Outcome, len(r.Classes))}
	t.inputs, t.width = inputs, max(r.Span/units.Time(r.Batches), 1)
	if r.Cycle > 0 && t.width >= r.Cycle {
		t.width -= t.width % r.Cycle
	}
	for i, class := range r.Classes {
		class.Deadline = cmp.Or(class.Deadline, wire.Never)
		t.Classes = append(t.Classes, &Collector{
			Rules: *r, Shared: &t.Shared, class: class, totals: totals[i], batches: make([]Batch, r.Batches),
			episodes: make([]units.Time, r.Inputs*r.Wavelengths+r.Links), orders: newPairs[wire.Order](r.Inputs, r.Outputs),
		})
	}
	return t
}

// Enter hears of packets as they reach the node.
func (t *Tally) Enter(packets []wire.Packet) {
	for i := 0; t.rules.Ordering == Tracked && i < len(packets); i++ {
		if p := &packets[i]; !p.Resident() {
			t.Classes[p.Class].enter(p, p.At)
		}
	}
}

// EnterAt hears of a packet that the node has pulled.
func (t *Tally) EnterAt(p *wire.Packet, now units.Time) {
	if t.rules.Ordering == Tracked {
		t.Classes[p.Class].enter(p, now)
	}
}

// Follow hears that more packets follow the last that the node pulled of a flow, or fewer.
func (t *Tally) Follow(p *wire.Packet, packets int64) {
	if t.rules.Ordering == Tracked {
		passages := t.Classes[p.Class].orderOf(p).Passages
		passages[len(passages)-1].Followers += int32(packets)
	}
}

// Collect counts the outcomes of users' packets at a lone node.
func (t *Tally) Collect(outcomes []wire.Outcome) {
	switch {
	case len(t.Classes) == 1:
		t.Classes[0].collect(outcomes)
	case t.Trace != nil: // it must see them in the node's order
		for i := range outcomes {
			t.Classes[outcomes[i].Class].collect(outcomes[i : i+1])
		}
	default:
		for i := range outcomes {
			class := &t.sorted[outcomes[i].Class]
			*class = append(*class, outcomes[i])
		}
		for class, own := range t.sorted {
			t.Classes[class].collect(own)
			t.sorted[class] = own[:0]
		}
	}
}

// Ended returns how many measured packets of a class have been delivered or dropped.
func (c *Collector) Ended() (packets int64) {
	for i := range c.batches {
		packets += c.batches[i].Ended()
	}
	return packets
}

// Delivered returns how many of those arrived whole.
func (c *Collector) Delivered() (packets int64) {
	for i := range c.batches {
		packets += c.batches[i].Delivered()
	}
	return packets
}

// Finish returns when the last bit of its measured packets arrived.
func (c *Collector) Finish() units.Time { return c.finish }

// Close returns the batches of each class. Each unit that was sent draws its timing error from jitter.
func (t *Tally) Close(jitter random.Stream) (classes [][]Batch) {
	gauss := rand.New(&jitter)
	for _, c := range t.Classes {
		classes = append(classes, c.close(gauss))
	}
	return classes
}
