package fabric

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Circuits is a circuit switch whose ports may relay, and may have a packet switch beside it.
//
// All the ports are one node, since their schedule is one and RotorLB looks at its neighbour's queue.
// Link j is the circuit into port j, and so leads back to that node. In a hybrid, link N + i is port
// i's link to the packet switch.
type Circuits struct {
	Ports  wire.Blueprint
	Delays wire.Delays // of each circuit, and of the way through the packet switch

	PacketSwitch *PacketSwitch // nil without one
}

// A PacketSwitch is the electronic half of a hybrid.
type PacketSwitch struct {
	wire.Blueprint
	PerByte float64 // picoseconds, on each of its links
}

// Layout returns the ports, and then any packet switch, as a chain.
func (c Circuits) Layout(shape wire.Fabric, classes wire.Classes) *Layout {
	l := newLayout(shape, classes)
	links := toPorts(parallel(shape.Outputs, Link{Delays: c.Delays, Lag: c.Delays.Total(), PerByte: shape.PerByte, Stores: true}))
	l.NewRouter = func(Play) wire.Router { return toOutput{} }
	if c.PacketSwitch == nil {
		l.add(Site{Blueprint: c.Ports}, links)
		return l
	}
	perByte := c.PacketSwitch.PerByte
	l.add(Site{Blueprint: c.Ports}, append(links, parallel(shape.Inputs, Link{PerByte: perByte, To: 1, Access: true})...))
	l.add(Site{Blueprint: c.PacketSwitch.Blueprint},
		toPorts(parallel(shape.Outputs, Link{Delays: c.Delays, PerByte: perByte, To: Outside})))
	return l
}

// toPorts makes the ith link reach port i.
func toPorts(links []Link) []Link {
	for i := range links {
		links[i].Port = i
	}
	return links
}

// toOutput is the router of a switch whose outputs are the destinations.
type toOutput struct{}

func (toOutput) Exit(_ int, j *wire.Journey, _ units.Time) int {
	return int(j.Output)
}

// Journey implements wire.Carrier.
func (f *Fabric) Journey(p *wire.Packet) *wire.Journey {
	if p.Marks&wire.Travelling == 0 {
		p.Tag, _ = f.begin(p)
		p.Marks = p.Marks&wire.Segmented | wire.Travelling
	}
	return f.journeys.At(p.Tag)
}

// Carry implements wire.Carrier.
func (f *Fabric) Carry(o *wire.Outcome, link int) (relayed bool) {
	j := f.Journey(&o.Packet)
	arrival, goesOn := f.forward(j, o, link)
	switch next := &f.Links[link]; {
	case !goesOn:
		f.end(o.Tag, o, link)
	case next.To != f.serving.index:
		f.events.Push(arrival, event{o.Tag, uint16(next.To), next.Input})
	default:
		f.observer.Relayed(o, 1)
		o.At, o.Input = arrival, next.Input
		return true
	}
	return false
}

// Relay implements wire.Carrier. The way is over at once, so it needs no journey.
func (f *Fabric) Relay(first *wire.Outcome, _ int, goesOn units.Time, packets int64) {
	f.observer.Relayed(first, packets)
	t, link := &f.trip, &f.Links[first.Output] // All the circuits are alike.
	t.Packet, t.Start, t.Last = first.Packet, goesOn, int(first.Output)
	t.Way = wire.Way{} // A literal would be built on the stack and copied.
	t.Delays, t.Entered, t.Hops, t.Via = link.Delays, first.At, 2, wire.Nowhere
	t.Delays.Add(link.Delays)
	t.Resending = f.Send(first.Size)
	t.Transit = link.Lag + t.Resending
	if f.Classes[first.Class].Pulled {
		t.Entered = first.Start
	}
	if packets > 1 {
		f.train(t, packets)
	} else {
		f.observer.Ended(t)
	}
}

// takeTrain ends the way of a train that has crossed one circuit.
func (f *Fabric) takeTrain(first *wire.Outcome, packets int64) {
	f.forward(f.Journey(&first.Packet), first, int(first.Output))
	f.train(f.tripOf(first.Tag, first, int(first.Output)), packets)
}
