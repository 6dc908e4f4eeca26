package fabric

import (
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A station is the node at a site, with the packets that reach it in one step. Within the node a
// packet has its journey for a Tag, and one of the site's links for an Output.
type station struct {
	wire.Node
	*Site
	index   int
	arbiter *merge.Arbiter
	alarm   units.Time // of its last wake-up

	listed      bool // among the fabric's due stations
	arrived     []wire.Packet
	first, last units.Time // of those
}

func (f *Fabric) newStation(index int, seed random.Seed) *station {
	st := &station{Site: &f.Sites[index], index: index, first: wire.Never}
	shape := wire.Fabric{Outputs: st.Outputs, Wavelengths: f.Wavelengths}
	st.arbiter = merge.NewArbiter(shape, nil, seed.Stream(random.Ties, index+1))
	st.Node = st.New(seed.Stream(random.Node, index), &f.outbox)
	return st
}

func (f *Fabric) arrive(at units.Time, e event) {
	st := f.stations[e.site]
	if !st.listed {
		st.listed = true
		f.due = append(f.due, st)
	}
	if e.journey == 0 {
		return
	}
	st.first = min(st.first, at)
	st.last = max(st.last, at)
	st.arrived = append(st.arrived, wire.Packet{})
	p := &st.arrived[len(st.arrived)-1] // A literal would be built on the stack and copied.
	p.At, p.Tag, p.Input, p.Marks = at, e.journey, e.input, wire.Travelling
}

func (f *Fabric) setAlarm(st *station) {
	if next := st.Next(); next != st.alarm && next != wire.Never {
		st.alarm = next
		f.events.Push(next, event{site: uint16(st.index)})
	}
}

// serve takes a station through a step.
func (f *Fabric) serve(st *station, until units.Time) (err error) {
	f.serving = st
	_, deflects := f.router.(Deflector)
	for packets, tied := f.takeArrivals(st); len(packets) > 0 && err == nil; {
		taken := 1
		for taken < len(packets) && packets[taken].At == packets[0].At {
			taken++
		}
		switch {
		case taken > 1:
			err = f.serveTie(st, packets[:taken])
		case deflects: // Deflection places one instant at a time.
			err = f.offer(st, f.route(st, packets[:1]))
		default:
			if taken = len(packets); tied {
				taken = merge.Untied(packets)
			}
			err = f.offer(st, f.route(st, packets[:taken]))
		}
		packets = packets[taken:]
	}
	if err == nil {
		err = st.Advance(nil, until)
	}
	f.outbox.Flush()
	return err
}

// takeArrivals returns a station's packets in order of time, and whether any two may have one time. Sorting
// them here is cheaper than in the queue of events.
func (f *Fabric) takeArrivals(st *station) (packets []wire.Packet, tied bool) {
	packets = st.arrived
	if len(packets) > 1 {
		packets, tied = f.sorter.Sort(packets, st.first, st.last)
	}
	st.arrived, st.listed = st.arrived[:0], false
	st.first, st.last = wire.Never, 0
	// The journeys are far apart in memory. A loop that does nothing else fetches several at once.
	for i := range packets {
		p, j := &packets[i], f.journeys.At(packets[i].Tag)
		p.Born, p.Size = j.Born, f.sizeLeft(j)
		p.Output = j.Via // The router overwrites it. Reading it fetches the journey's far end too.
		p.Wavelength, p.Class = min(j.Wavelength, uint8(f.Wavelengths-1)), j.Class+j.Demotion
	}
	return packets, tied
}

// route gives each packet its output, and drops those that have none.
func (f *Fabric) route(st *station, packets []wire.Packet) []wire.Packet {
	routed := 0
	for i := range packets {
		p := &packets[i]
		exit := f.router.Exit(st.index, f.journeys.At(p.Tag), p.At)
		if exit == wire.NoExit {
			f.drop(*p, wire.NoRoute)
			continue
		}
		p.Output = uint16(exit)
		if routed < i {
			packets[routed] = *p
		}
		routed++
	}
	return packets[:routed]
}

// rank orders the packets of an instant: by priority, and then those in transit before new ones.
func (f *Fabric) rank(p *wire.Packet) int { return 2*f.Classes[p.Class].Level + int(p.Input/added) }

// serveTie offers the packets of one instant, rank by rank and in random order.
func (f *Fabric) serveTie(st *station, packets []wire.Packet) (err error) {
	// The order in which different sites sent the packets here depends on the steps, and must not matter.
	slices.SortStableFunc(packets, func(a, b wire.Packet) int { return int(a.Input) - int(b.Input) })
	packets = f.route(st, packets)
	if f.Entries == nil { // The packets that stay in different racks have one input.
		slices.SortStableFunc(packets, func(a, b wire.Packet) int { return int(a.Output) - int(b.Output) })
	}
	st.arbiter.BreakTies(packets)
	slices.SortStableFunc(packets, func(a, b wire.Packet) int { return f.rank(&a) - f.rank(&b) })
	if f.Entries == nil { // The nodes of a chain may queue at their inputs, and must see a slot's packets together.
		return f.offer(st, packets)
	}
	for len(packets) > 0 && err == nil {
		equals := sort.Search(len(packets), func(i int) bool { return f.rank(&packets[i]) > f.rank(&packets[0]) })
		err = f.offer(st, packets[:equals])
		packets = packets[equals:]
	}
	return err
}

func (f *Fabric) offer(st *station, packets []wire.Packet) error {
	if deflector, ok := f.router.(Deflector); ok {
		return f.deflect(st, deflector, packets)
	}
	if len(packets) == 0 {
		return nil
	}
	return st.Advance(packets, packets[len(packets)-1].At+1)
}

// drop ends the journey of a packet that a station's node was not given, or has refused.
func (f *Fabric) drop(p wire.Packet, fate wire.Fate) {
	p.At += f.lead(f.journeys.At(p.Tag))
	f.outbox.Drop(&p, fate)
}
