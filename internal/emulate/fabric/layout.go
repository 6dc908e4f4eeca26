// Package fabric plays nodes that are joined by links. A path, a network, circuits that relay, a
// hybrid and the links of hosts are all layouts of it, each with a router. To the engine a fabric is one node.
//
// Delays and rates belong to the links, and a packet's journey adds them up as it goes.
package fabric

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Layout is a design compiled to nodes, links and a router. All replications share it.
type Layout struct {
	wire.Timing
	Wavelengths int
	Classes     wire.Classes

	Sites []Site
	Links []Link // by site, and then by output
	// Entries are the sites at which the inputs' packets enter. Without them the layout is a chain:
	// the first site has the design's own inputs, and each site feeds only later ones.
	Entries []int

	NewRouter func(Play) wire.Router
	// OffsetPerHop is by how much a packet's header leads it for each hop still to go, beyond its class's offset.
	OffsetPerHop units.Time
	// Admit, if set, explains why a packet cannot enter at its entry.
	Admit   func(*wire.Packet) error
	MaxHops int  // that a packet may cross where it has a choice of outputs
	Calls   bool // the traffic takes whole routes at once
}

// A Play is what a fabric must know of its replication.
type Play struct {
	random.Seed
	Inputs  []wire.InputState                     // where a router can look up the flow of a packet
	Senders []wire.Sender                         // for a node that pulls flows
	Train   func(first *wire.Trip, packets int64) // as in wire.Outbox
	// Tried hears the outcomes at a site, whose outputs count from its first link. A chain may have none.
	Tried func(firstLink int, outcomes []wire.Outcome)

	Journeys *slab.Store[wire.Journey] // memory, which may come from an earlier replication
}

// A Site is the place of one node.
type Site struct {
	wire.Blueprint
	First, Outputs int  // of its links
	Converts       bool // a call may change its wavelength here
}

// A Link leaves one output of a site.
type Link struct {
	wire.Delays
	// Lag is the part of the delays that passes on the engine's clock. The clock leaves out what
	// changes no order: delays that all packets share, and those that slotted nodes are aligned to.
	Lag     units.Time
	PerByte float64 // picoseconds
	Stores  bool    // the far end has a packet only when its last bit has arrived
	Access  bool    // the link leads to a switch, so the wait for it is access delay

	To    int    // the site at the far end, or Outside
	Input uint16 // of that site
	Port  int    // the destination that the link reaches, or Outside if it reaches none
}

// Outside is beyond the fabric.
const Outside = -1

// Send returns the time that size bytes take on the link.
func (l *Link) Send(size uint32) units.Time { return units.Time(float64(size)*l.PerByte + 0.5) }

// add appends a site with its links.
func (l *Layout) add(site Site, links []Link) {
	site.First, site.Outputs = len(l.Links), len(links)
	l.Sites = append(l.Sites, site)
	l.Links = append(l.Links, links...)
}

// step returns the time within which no site can affect another.
func (l *Layout) step() units.Time {
	step := wire.Never
	for i := range l.Links {
		step = min(step, l.Links[i].Lag)
	}
	return step
}

// lead returns by how much a journey's header is ahead of its packet. One that has been rerouted may
// use up its offset, and then travels with its packet.
func (l *Layout) lead(j *wire.Journey) units.Time {
	lead := l.Classes[j.Class].Offset + l.OffsetPerHop*units.Time(max(j.Planned, j.Hops)-j.Hops)
	if lead == 0 {
		return 0
	}
	return lead + j.Cut // The header is no later for what the packet has lost.
}

// sizeLeft returns the whole bytes that segmentation has left of a packet, and at least one.
func (l *Layout) sizeLeft(j *wire.Journey) uint32 {
	if j.Cut == 0 {
		return j.Size
	}
	return uint32(max(float64(l.Send(j.Size)-j.Cut)/l.PerByte, 1))
}

// stranded returns the Last of a trip that ended at a site for want of a route. It is past all the links.
func (l *Layout) stranded(site int) int { return len(l.Links) + site }

// cross takes a journey over a link on which it starts at a given time. It returns when the packet
// is at the far end, or false if its journey ends there.
func (l *Layout) cross(j *wire.Journey, link *Link, start units.Time) (arrival units.Time, goesOn bool) {
	j.Delays.Add(link.Delays)
	if link.Port == int(j.Via) {
		j.Via = wire.Nowhere
	}
	arrived := link.Port == int(j.Output) && j.Via == wire.Nowhere
	if arrived || link.To == Outside || start > units.MaxTime {
		if link.PerByte != l.PerByte {
			j.Resending += link.Send(l.sizeLeft(j)) - l.Send(l.sizeLeft(j))
		}
		return 0, false
	}
	transit := link.Lag
	if link.Stores {
		j.Resending += link.Send(l.sizeLeft(j))
	}
	if link.Stores && l.Slot == 0 {
		transit += link.Send(l.sizeLeft(j))
	}
	j.Transit += transit
	return start + transit, true
}

func newLayout(shape wire.Fabric, classes wire.Classes) *Layout {
	return &Layout{Timing: shape.Timing, Wavelengths: shape.Wavelengths, Classes: classes}
}

// parallel returns n copies of a link, of which the ith feeds input i and reaches no destination.
func parallel(n int, link Link) []Link {
	links := make([]Link, n)
	for i := range links {
		links[i] = link
		links[i].Input, links[i].Port = uint16(i), Outside
	}
	return links
}

// LeastPerByte returns the least picoseconds that a byte takes, on one wavelength, over all the links
// into one destination together.
func (l *Layout) LeastPerByte() float64 {
	rates := map[int]float64{}
	fastest := 1 / l.PerByte
	for i := range l.Links {
		if link := &l.Links[i]; link.Port != Outside {
			rates[link.Port] += 1 / link.PerByte
			fastest = max(fastest, rates[link.Port])
		}
	}
	return 1 / fastest
}
