package fabric

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// An Observer hears what happens in a fabric. Nothing that it does steers the packets.
type Observer interface {
	// Relayed hears of packets that a port of a circuit switch has sent to another, which will send them on.
	Relayed(first *wire.Outcome, packets int64)
	// Ended hears of a packet that has left the fabric, or was dropped in it.
	Ended(*wire.Trip)
}

// A Fabric plays a layout in one replication.
//
// A chain advances site by site. Any other layout advances in steps of at most its shortest link. A step begins
// at the next event and visits only the sites that have one, so short links cost little more than long ones.
type Fabric struct {
	*Layout
	observer Observer
	tried    func(firstLink int, outcomes []wire.Outcome)
	train    func(first *wire.Trip, packets int64)
	router   wire.Router
	stations []*station // by site; nil for one that no link leaves
	journeys *slab.Store[wire.Journey]
	events   ladder.Queue[event]

	step, longestStep units.Time
	leads             bool // some headers are ahead of their packets

	due     []*station // in this step
	serving *station
	outbox  wire.Outbox // of the station that is being served
	sorter  merge.Sorter
	exits   []int
	ending  []*wire.Outcome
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

// stepPackets are about what a step should hold. Their journeys, and those that end meanwhile and make
// room for the next, then stay in the processor's cache.
const stepPackets = 1536

// New returns the node that plays a layout.
func New(l *Layout, p Play, o Observer) wire.Node {
	if l.Calls {
		return newCalls(l, p, o)
	}
	return NewFabric(l, p, o)
}

// NewFabric returns the node that plays a layout for packets.
func NewFabric(l *Layout, p Play, o Observer) *Fabric {
	f := &Fabric{Layout: l, observer: o, tried: p.Tried, router: l.NewRouter(p), journeys: p.Journeys, step: units.Picosecond, longestStep: l.step()}
	f.journeys.Clear()
	f.outbox = wire.Outbox{Receive: f.receiveAll, Inputs: p.Inputs, Senders: p.Senders, Carrier: f}
	if p.Train != nil {
		f.train, f.outbox.Train = p.Train, f.takeTrain
	}
	f.leads = l.OffsetPerHop > 0 || l.Classes.Offsets()
	if f.leads {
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
			if err := f.enter(&arrivals[0]); err != nil {
				return err
			}
		}
		f.events.Drain(until, f.arrive)
		packets := 0
		for _, st := range f.due {
			packets += len(st.arrived)
			if err := f.serve(st, until); err != nil {
				return err
			}
			f.setAlarm(st)
		}
		f.due = f.due[:0]
		f.fitStep(until-start, packets)
	}
}

// fitStep chooses the length of the next step, from that of the last and its packets.
func (f *Fabric) fitStep(last units.Time, packets int) {
	switch wanted := max(stepPackets, 32*len(f.Sites)); {
	case packets > 2*wanted:
		f.step = max(last/units.Time(packets/wanted), units.Picosecond)
	case packets < wanted && last == f.step:
		f.step += min(f.step, f.longestStep-f.step)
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

func (f *Fabric) enter(p *wire.Packet) error {
	if f.Admit != nil {
		if err := f.Admit(p); err != nil {
			return err
		}
	}
	site := f.Entries[p.Input]
	tag, j := f.begin(p)
	if f.OffsetPerHop > 0 {
		j.Planned = uint16(f.router.(*routes).plannedHops(p))
	}
	if f.leads {
		j.At += f.lead(j)
	}
	j.Marks &^= wire.Contended // Packets for one destination are rivals only where they meet.
	f.arrive(p.At, event{tag, uint16(site), added})
	return nil
}

// receiveAll sends packets on over the links that a node has given them, and then ends the journeys of
// the others. Ending one at once would read its latest changes back too soon, which stalls the processor.
func (f *Fabric) receiveAll(outcomes []wire.Outcome) {
	st, ending := f.serving, f.ending[:0]
	if f.trial.tag != 0 {
		outcomes = slices.DeleteFunc(outcomes, f.trial.refuses)
	}
	if f.tried != nil {
		f.tried(st.First, outcomes)
	}
	for i := range outcomes {
		if o := &outcomes[i]; !f.sendOn(o, st.First+int(o.Output)) {
			ending = append(ending, o)
		}
	}
	for _, o := range ending {
		last := st.First + int(o.Output)
		if o.Fate == wire.NoRoute {
			last = f.stranded(st.index)
		}
		f.end(o.Tag, o, last)
	}
	f.ending = ending
}

// sendOn takes a packet over a link to the next site, or reports false if its journey ends.
func (f *Fabric) sendOn(o *wire.Outcome, index int) bool {
	if o.Fate == wire.NoRoute {
		return false
	}
	j, link := f.Journey(&o.Packet), &f.Links[index]
	arrival, goesOn := f.forward(j, o, index)
	if !goesOn {
		return false
	}
	if f.leads {
		arrival -= f.lead(j)
	}
	f.events.Push(arrival, event{o.Tag, uint16(link.To), link.Input})
	return true
}

// forward adds an outcome at a link to a journey. It returns when the packet is at the far end, or
// false if the journey ends.
func (f *Fabric) forward(j *wire.Journey, o *wire.Outcome, index int) (arrival units.Time, goesOn bool) {
	link := &f.Links[index]
	if f.Classes[j.Class].Pulled && j.Hops == 0 {
		j.Entered = o.Start
	}
	if link.Access {
		j.At = o.Start
		j.Marks |= wire.Electronic
	}
	j.Marks = j.Marks&^wire.Segmented | o.Marks&wire.Met
	j.Cut += o.Head()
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
	f.observer.Ended(f.tripOf(tag, last, link))
}

// tripOf ends a journey. The trip holds until the next call.
func (f *Fabric) tripOf(tag slab.Handle, last *wire.Outcome, link int) *wire.Trip {
	t, j := &f.trip, f.journeys.Release(tag)
	t.Packet = j.Packet
	t.Way = j.Way
	t.Start, t.Fate, t.Last = last.Start-j.Cut, last.Fate, link
	return t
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
