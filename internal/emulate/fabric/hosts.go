package fabric

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Hosts are the links that lead from the far end of a switch or a network to the hosts in its racks.
type Hosts struct {
	Queues  wire.Blueprint // with an output for each host
	Count   int
	PerByte float64 // picoseconds
}

// Layout returns one site, at which journeys are resumed.
func (h Hosts) Layout(shape wire.Fabric, classes wire.Classes) *Layout {
	l := newLayout(shape, classes)
	l.Wavelengths = 1
	l.add(Site{Blueprint: h.Queues}, parallel(h.Count, Link{PerByte: h.PerByte, To: Outside}))
	l.NewRouter = func(Play) wire.Router { return toHost{} }
	return l
}

// toHost is the router of Hosts. A resumed journey has its host for a Via.
type toHost struct{}

func (toHost) Exit(_ int, j *wire.Journey, _ units.Time) int {
	return int(j.Via)
}

// Resume goes on with a trip whose last bit arrived at a given time. The packet joins its host's
// queue no later than that, and so overlaps its two sendings.
func (f *Fabric) Resume(t *wire.Trip, host int, joins, lastBit units.Time) {
	tag, j := f.journeys.New()
	j.Packet, j.Way = t.Packet, t.Way
	j.Via = uint16(host)
	j.Hops-- // A host's link is no hop.
	j.Transit += joins - t.Start
	j.Resending += joins + f.Send(t.Size) - lastBit
	input := uint16(t.Last)
	if t.Marks&wire.AtEdge != 0 {
		input = added
	}
	f.events.Push(joins, event{journey: tag, input: input})
}
