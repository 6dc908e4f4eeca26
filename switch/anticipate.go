package opswitch

import (
	"cmp"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// foresight is what circuit.anticipate adds to a circuitSwitch. A flow whose start is known counts as
// queued for the matcher, if it is among the earliest of its input and of its output, and neither has
// anything else to carry.
//
// Such flows never leave a queue by being served. So while nothing else waits, each wavelength is matched
// only once after a change, and computing of any length costs no more than that.
type foresight struct {
	edges   []*edge // that have notices, or lately had
	demands []*edge // scratch
	owed    int     // matchings, since the last change

	// For the inputs, and then the outputs:
	underWay []int        // flows of which only a part has arrived
	earliest []units.Time // scratch: the first start that is known, or occupied
}

// A notice is a flow that an edge expects.
type notice struct {
	start  units.Time
	bytes  units.Size
	packet uint32 // the size of a full one
}

// occupied is the earliest of a port that has something to carry now.
const occupied units.Time = -1

func newForesight(ports int) *foresight {
	return &foresight{underWay: make([]int, 2*ports), earliest: make([]units.Time, 2*ports)}
}

// wantsMatching reports whether a controller has any reason to look at the queues.
func (n *circuitSwitch) wantsMatching() bool {
	return n.claimants > 0 || n.foresight != nil && n.foresight.owed > 0
}

// reconsider notes that other flows may count now.
func (n *circuitSwitch) reconsider() {
	if f := n.foresight; f != nil && len(f.edges) > 0 {
		f.owed = n.Wavelengths
	}
}

// matched notes that a wavelength's matching has been chosen.
func (n *circuitSwitch) matched() {
	if f := n.foresight; f != nil && f.owed > 0 {
		f.owed--
	}
}

// expect takes the notice of a flow.
func (n *circuitSwitch) expect(flow *wire.Share) error {
	if flow.Left < n.below { // It will take the packet switch.
		return nil
	}
	if err := n.control.resume(flow.At); err != nil {
		return err
	}
	e := n.edgeOf(n.bulk, int(flow.Input), int(flow.Output))
	if !e.expects {
		e.expects, n.foresight.edges = true, append(n.foresight.edges, e)
	}
	place := sort.Search(len(e.notices), func(i int) bool { return e.notices[i].start > flow.Born })
	e.notices = slices.Insert(e.notices, place, notice{flow.Born, flow.Left, flow.Size})
	n.lastChange = flow.At
	n.reconsider()
	return nil
}

// see follows the arrival of a flow's data. The first takes the place of the pair's first notice.
func (n *circuitSwitch) see(p *wire.Packet) {
	if p.Marks&wire.InFlow == 0 {
		return
	}
	flow, bytes := n.out.Flow(n.origin(p)), units.Size(p.Size)
	if p.Resident() {
		bytes = n.portions.At(p.Tag).Left
	}
	if e := n.edgeOf(n.bulk, int(p.Input), int(p.Output)); flow.Foreseen {
		flow.Foreseen, e.notices = false, e.notices[1:]
	}
	count := func(flows int) {
		if 0 < flow.Unseen && flow.Unseen < flow.Size {
			n.foresight.underWay[p.Input] += flows
			n.foresight.underWay[n.Inputs+int(p.Output)] += flows
		}
	}
	count(-1)
	flow.Unseen -= bytes
	count(+1)
}

// demands returns the edges that a matcher is to see. The result holds until the next call.
func (n *circuitSwitch) demands() []*edge {
	f := n.foresight
	if f == nil {
		return n.claimed()
	}
	f.demands = append(f.demands[:0], n.claimed()...)
	f.edges = slices.DeleteFunc(f.edges, func(e *edge) bool {
		e.expects, e.expected = len(e.notices) > 0, workload{}
		return !e.expects
	})
	f.findEarliest(n.Inputs)
	for _, e := range f.edges {
		start := e.notices[0].start
		if start != f.earliest[e.input] || start != f.earliest[n.Inputs+e.output] {
			continue
		}
		for i := 0; i < len(e.notices) && e.notices[i].start == start; i++ {
			n.addFlow(&e.expected, e.notices[i].bytes, e.notices[i].packet)
		}
		f.demands = append(f.demands, e)
	}
	// The order in which notices came must not decide between equal pairs.
	slices.SortFunc(f.demands[len(n.busy):], func(a, b *edge) int { return cmp.Or(a.input-b.input, a.output-b.output) })
	return f.demands
}

// findEarliest fills earliest, while demands holds only the edges that have packets.
func (f *foresight) findEarliest(inputs int) {
	for port, flows := range f.underWay {
		f.earliest[port] = wire.Never
		if flows > 0 {
			f.earliest[port] = occupied
		}
	}
	lower := func(e *edge, start units.Time) {
		f.earliest[e.input] = min(f.earliest[e.input], start)
		f.earliest[inputs+e.output] = min(f.earliest[inputs+e.output], start)
	}
	for _, e := range f.demands {
		lower(e, occupied)
	}
	for _, e := range f.edges {
		lower(e, e.notices[0].start)
	}
}

// demand returns what a matcher is to see at an edge.
func (e *edge) demand() *workload {
	if e.waiting > 0 {
		return &e.unsent
	}
	return &e.expected
}

// firstLength returns the time that the first packet of that takes.
func (n *circuitSwitch) firstLength(e *edge) units.Time {
	if e.waiting > 0 {
		return n.Hold(n.nextSize(n.head(&e.queue)))
	}
	return n.Hold(uint32(min(e.notices[0].bytes, units.Size(e.notices[0].packet))))
}
