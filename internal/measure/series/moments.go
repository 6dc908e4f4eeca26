package series

import (
	"cmp"
	"math/big"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

const (
	mostMoments = 5
	remembered  = 32 // packets that each output last sent, among which a lost one's rivals are sought
	mostOpen    = 16 // moments of one output that take losses, which queues at the inputs bring out of order of birth
	mostFlows   = 64 // of a moment, past which its filter names no addresses
)

// moments finds the short stretches in which outputs lost most. It passes over packets that end at the
// edge, which meet no others, and are reported ahead of their time.
type moments struct {
	timing  *wire.Timing
	longest units.Time // from a moment's first loss to its last
	// unordered says that packets end at several nodes, in an order that depends on the engine's windows.
	// Moments then lie on a fixed grid, and hold no rivals.
	unordered bool
	outputs   []output
	worst     []moment // of those that have ended, the worst first
}

type output struct {
	recent [remembered]sent
	count  uint      // packets sent
	open   []*moment // the oldest first
}

type sent struct {
	born, start units.Time
	size, flow  uint32
	input       uint16
}

// A moment is losses at one output, with the packets that the lost ones met there.
type moment struct {
	output      int
	from, end   units.Time // the births of its first packet and its last
	first, last units.Time // and of those that were lost
	judged      uint       // the output's sent packets that were tried as rivals
	dropped     int64
	drops       [wire.Fates]int64
	inputs      *big.Int // a bit for each
	flows       []uint32 // in a capture; at most one more than mostFlows
}

func sentOf(o *wire.Outcome) sent { return sent{o.Born, o.Start, o.Size, uint32(o.Tag), o.Input} }

// takes reports whether a lost packet of a given birth belongs to a moment.
func (ms *moments) takes(m *moment, born units.Time) bool {
	if ms.unordered {
		return born/(ms.longest+1) == m.first/(ms.longest+1)
	}
	return max(m.last, born)-min(m.first, born) <= ms.longest
}

func (ms *moments) deliver(o *wire.Outcome) {
	if o.Marks&wire.AtEdge != 0 || ms.unordered {
		return
	}
	out := &ms.outputs[o.Output]
	s := &out.recent[out.count%remembered]
	s.born, s.start = o.Born, o.Start
	s.size, s.flow, s.input = o.Size, uint32(o.Tag), o.Input
	out.count++
}

func (ms *moments) lose(o *wire.Outcome) {
	if o.Marks&wire.AtEdge != 0 {
		return
	}
	out := &ms.outputs[o.Output]
	i := slices.IndexFunc(out.open, func(m *moment) bool { return ms.takes(m, o.Born) })
	if i < 0 {
		if len(out.open) == mostOpen {
			ms.rank(out.open[0])
			out.open = slices.Delete(out.open, 0, 1)
		}
		i = len(out.open)
		out.open = append(out.open, &moment{output: int(o.Output), from: o.Born, first: o.Born, inputs: new(big.Int)})
	}
	m := out.open[i]
	m.first = min(m.first, o.Born)
	m.last = max(m.last, o.Born)
	m.dropped++
	m.drops[o.Fate]++
	m.include(sentOf(o))
	for i := max(m.judged, max(out.count, remembered)-remembered); i < out.count; i++ {
		if rival := out.recent[i%remembered]; rival.born <= o.Start && rival.start+ms.timing.Hold(rival.size) > o.At {
			m.include(rival)
		}
	}
	m.judged = out.count
}

func (m *moment) include(s sent) {
	m.from = min(m.from, s.born)
	m.end = max(m.end, s.born)
	if m.inputs.Bit(int(s.input)) == 0 {
		m.inputs.SetBit(m.inputs, int(s.input), 1)
	}
	if len(m.flows) <= mostFlows && !slices.Contains(m.flows, s.flow) {
		m.flows = append(m.flows, s.flow)
	}
}

// rank keeps a moment that has ended, if it is among the worst.
func (ms *moments) rank(m *moment) {
	place, _ := slices.BinarySearchFunc(ms.worst, *m, func(a, b moment) int {
		return cmp.Or(cmp.Compare(b.dropped, a.dropped), cmp.Compare(a.first, b.first), a.output-b.output)
	})
	if place < mostMoments {
		ms.worst = slices.Insert(ms.worst, place, *m)
		ms.worst = ms.worst[:min(len(ms.worst), mostMoments)]
	}
}

func (ms *moments) finish() []moment {
	for i := range ms.outputs {
		for _, m := range ms.outputs[i].open {
			ms.rank(m)
		}
	}
	return ms.worst
}

// reason returns the commonest reason for its losses.
func (m *moment) reason() wire.Fate {
	return wire.Fate(slices.Index(m.drops[:], slices.Max(m.drops[:])))
}

func (m *moment) inputCount() (n int) {
	for input := range m.inputs.BitLen() {
		n += int(m.inputs.Bit(input))
	}
	return n
}
