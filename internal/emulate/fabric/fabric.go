package fabric

import (
	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// An Observer hears what happens in a fabric. Nothing that it does steers the packets.
type Observer interface {
	// Tried hears the outcome of a packet at one link.
	Tried(link int, o *wire.Outcome)
	// Relayed hears of a packet that a port of a circuit switch has sent to another, which will send it on.
	Relayed(*wire.Outcome)
	// Ended hears of a packet that has left the fabric, or was dropped in it.
	Ended(*wire.Trip)
}

// A Fabric plays a layout in one replication.
//
// A chain advances site by site. Any other layout advances in steps of its shortest link. A step begins
// at the next event and visits only the sites that have one, so short links cost little more than long ones.
type Fabric struct {
	*Layout
	observer Observer
	router   wire.Router
	stations []*station // by site; nil for one that no link leaves
	journeys slab.Slab[wire.Journey]
	events   ladder.Queue[event]
	step     units.Time

	due     []*station // in this step
	serving *station
	outbox  wire.Outbox // of the station that is being served
	sorter  merge.Sorter
	exits   []int
	trial   trial
	trip    wire.Trip
}

// An event is a header that reaches an input of a site or, with no journey, a wake-up for that site.
type event struct {
	journey     slab.Handle
	site, input uint16
}

// added is the input of the packets that enter the fabric at a site.
const added = 1<<16 - 1

// New returns the node that plays a layout.
func New(l *Layout, p Play, o Observer) wire.Node {
	if l.Calls {
		return newCalls(l, p, o)
	}
	return NewFabric(l, p, o)
}

// NewFabric returns the node that plays a layout for packets.
func NewFabric(l *Layout, p Play, o Observer) *Fabric {
	f := &Fabric{Layout: l, observer: o, router: l.NewRouter(p), step: l.step()}
	f.outbox = wire.Outbox{Receive: f.receiveAll, Inputs: p.Inputs, Senders: p.Senders, Train: p.Train, Carrier: f}
	if l.OffsetPerHop > 0 {
		f.outbox.Lead = func(p *wire.Packet) units.Time { return l.lead(f.journeys.At(p.Tag)) }
	}
	f.stations = make([]*station, len(l.Sites))
	for i := range l.Sites {
		if l.Sites[i].Outputs > 0 {
			f.stations[i] = f.newStation(i, p.Seed)
		}
	}
	return f
}

// Advance implements wire.Node.
func (f *Fabric) Advance(arrivals []wire.Packet, end units.Time) error {
	if f.Entries == nil {
		return f.advanceChain(arrivals, end)
	}
	for {
		start := f.events.Next()
		if len(arrivals) > 0 {
			start = min(start, arrivals[0].At)
		}
		if start >= end {
			return nil
		}
		until := start + min(f.step, end-start)
		for ; len(arrivals) > 0 && arrivals[0].At < until; arrivals = arrivals[1:] {
			if err := f.Admit(&arrivals[0]); err != nil {
				return err
			}
			f.enter(&arrivals[0])
		}
		f.events.Drain(until, f.arrive)
		for _, st := range f.due {
			if err := f.serve(st, until); err != nil {
				return err
			}
			f.setAlarm(st)
		}
		f.due = f.due[:0]
	}
}

// advanceChain gives the first site the arrivals as they are. Their journeys begin when they leave it.
func (f *Fabric) advanceChain(arrivals []wire.Packet, end units.Time) error {
	f.serving = f.stations[0]
	if len(arrivals) > 0 {
		if err := f.serving.Advance(arrivals, end); err != nil {
			return err
		}
	}
	for _, st := range f.stations {
		f.events.Drain(end, f.arrive)
		if err := f.serve(st, end); err != nil {
			return err
		}
	}
	f.due = f.due[:0]
	return nil
}

// begin starts the journey of a packet that has none.
func (f *Fabric) begin(p *wire.Packet) (slab.Handle, *wire.Journey) {
	tag, j := f.journeys.New()
	j.Packet = *p
	j.Way = wire.Way{Entered: p.At, Via: wire.Nowhere}
	return tag, j
}

func (f *Fabric) enter(p *wire.Packet) {
	site := f.Entries[p.Input]
	tag, j := f.begin(p)
	if f.OffsetPerHop > 0 {
		j.Planned = uint16(f.router.(*routes).plannedHops(p))
	}
	j.At += f.lead(j)
	j.Marks &^= wire.Contended // Packets for one destination are rivals only where they meet.
	f.arrive(p.At, event{tag, uint16(site), added})
}

func (f *Fabric) receiveAll(outcomes []wire.Outcome) {
	for i := range outcomes {
		if o := &outcomes[i]; !f.trial.refuses(o) {
			f.receive(o, f.serving.First+int(o.Output))
		}
	}
}

// receive sends a packet on over the link that a node has given it, or ends its journey.
func (f *Fabric) receive(o *wire.Outcome, index int) {
	if o.Fate == wire.NoRoute {
		f.end(o.Tag, o, f.stranded(f.serving.index))
		return
	}
	j := f.Journey(&o.Packet)
	arrival, goesOn := f.forward(j, o, index)
	if link := &f.Links[index]; goesOn {
		f.events.Push(arrival-f.lead(j), event{o.Tag, uint16(link.To), link.Input})
	} else {
		f.end(o.Tag, o, index)
	}
}

// forward adds an outcome at a link to a journey. It returns when the packet is at the far end, or
// false if the journey ends.
func (f *Fabric) forward(j *wire.Journey, o *wire.Outcome, index int) (arrival units.Time, goesOn bool) {
	f.observer.Tried(index, o)
	link := &f.Links[index]
	if j.Hops == 0 && f.Classes[j.Class].Pulled {
		j.Entered = o.Start
	}
	if link.Access {
		j.At = o.Start
		j.Marks |= wire.Electronic
	}
	j.Marks |= o.Marks & wire.Met
	j.Hops++
	if o.Fate != wire.Delivered {
		return 0, false
	}
	if f.Wavelengths > 1 {
		j.Wavelength = o.Wavelength
	}
	return f.cross(j, link, o.Start)
}

func (f *Fabric) end(tag slab.Handle, last *wire.Outcome, link int) {
	t, j := &f.trip, f.journeys.Release(tag)
	t.Packet, t.Way = j.Packet, j.Way
	t.Start, t.Fate, t.Last = last.Start, last.Fate, link
	f.observer.Ended(t)
}

// Next implements wire.Node.
func (f *Fabric) Next() units.Time {
	next := f.events.Next()
	for i := 0; f.Entries == nil && i < len(f.stations); i++ {
		next = min(next, f.stations[i].Next())
	}
	return next
}

// Held implements wire.Node.
func (f *Fabric) Held(now units.Time) int {
	if f.Entries == nil { // The first node's packets may have no journey yet.
		return max(f.journeys.Len(), f.stations[0].Held(now))
	}
	return f.journeys.Len()
}

// Backlog implements wire.Node.
func (f *Fabric) Backlog() (worst wire.Backlog, queues bool) {
	for _, st := range f.stations {
		if st != nil {
			backlog, ok := st.Backlog()
			worst = worst.Worse(backlog)
			queues = queues || ok
		}
	}
	return worst, queues
}
