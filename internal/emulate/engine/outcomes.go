package engine

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file follows a packet from its outcome at the last node: out of its slots, over the link of
// its host, and to the tally and its sender.

// collect takes the outcomes of a lone node, or of the edge. Most need no trip, and are counted in bulk.
func (r *replication) collect(outcomes []wire.Outcome) {
	for len(outcomes) > 0 {
		n := r.inBulk(outcomes)
		if n == 0 {
			r.Ended(r.tripOf(&outcomes[0]))
			outcomes = outcomes[1:]
			continue
		}
		r.tally.Collect(outcomes[:n])
		if r.watcher != nil {
			r.watcher.Outcomes(outcomes[:n])
		}
		if r.heard {
			r.tellSenders(outcomes[:n])
		}
		outcomes = outcomes[n:]
	}
}

// inBulk returns how many of the first outcomes are those of users' packets at the end of their way.
func (r *replication) inBulk(outcomes []wire.Outcome) int {
	if r.hosts != nil {
		return 0
	}
	if r.framed || r.Segments {
		if n := slices.IndexFunc(outcomes, func(o wire.Outcome) bool { return o.Marks&(wire.Framed|wire.Segmented) != 0 }); n >= 0 {
			return n
		}
	}
	return len(outcomes)
}

func (r *replication) tellSenders(outcomes []wire.Outcome) {
	for i := range outcomes {
		switch o := &outcomes[i]; {
		case o.Marks&wire.InFlow == 0 && o.Fate == wire.Delivered && o.At == o.Born: // It was sent once.
		case o.Marks&wire.InFlow != 0 && o.Fate == wire.Delivered:
			f, lastBit := r.states[o.Input].Flows.Reader.At(o.Tag), o.Start+r.Send(o.Size)+r.PerNode
			if f.Pending > 1 && !f.Watched && r.plainFlows { // This is all that settle would do.
				f.End, f.Pending = max(f.End, lastBit), f.Pending-1
				continue
			}
			r.ports[o.Input].settle(&o.Packet, 1, lastBit, wire.Breakdown{Fibre: r.PerNode})
		default:
			r.ports[o.Input].hear(r.tripOf(o))
		}
	}
}

func (r *replication) tripOf(o *wire.Outcome) *wire.Trip {
	r.Alone(o, &r.trip)
	if o.Marks&wire.AtEdge == 0 {
		r.trip.Entered -= r.Treats[o.Class].Offset
	}
	return &r.trip
}

// takeTrain takes packets of one flow that the last node has sent back to back.
func (r *replication) takeTrain(first *wire.Trip, packets int64) {
	r.tally.Classes[first.Class].Train(first, packets)
	if r.watcher != nil {
		r.watcher.Train(first, packets)
	}
	r.ports[first.Input].hearTrain(first, packets)
}

// Relayed implements fabric.Observer.
func (r *replication) Relayed(o *wire.Outcome, packets int64) {
	r.tally.Classes[o.Class].Relayed(o, packets)
}

// Ended implements fabric.Observer. It takes a packet, a slot or a burst that has left the last node.
func (r *replication) Ended(t *wire.Trip) {
	collector := r.tally.Classes[t.Class]
	whole := t.Fate == wire.Delivered && t.Marks&(wire.Framed|wire.AtEdge) == 0
	switch {
	case whole && r.hosts == nil && collector.Arrived(t):
		r.tell(t)
	case !collector.Moved(t):
	case t.Marks&wire.Framed != 0:
		collector.Unpacked(t, r.states[t.Input].Reassemble(t, &r.Timing, r.land))
	default:
		r.land(t)
	}
}

// land takes a user's packet that has left the last node. One for a host joins the queue for its link
// with its first bit, or as much later as keeps a faster link from running dry.
func (r *replication) land(t *wire.Trip) {
	if t.Cut > 0 && t.Fate == wire.Delivered && r.Sources[t.Class].needsWhole() {
		t.Fate = wire.Cut
	}
	if t.Fate != wire.Delivered || !r.Sources[t.Class].Hosted {
		r.finish(t)
		return
	}
	host, flowSize := wire.HostsOf(&t.Packet).To, units.Size(t.Size)
	if t.Marks&wire.InFlow != 0 {
		flow := r.states[t.Input].Flows.Reader.At(t.Tag)
		host, flowSize = flow.Hosts.To, flow.Size
	}
	if r.Hosts.ShortBelow > 0 && flowSize >= r.Hosts.ShortBelow {
		t.Demotion = uint8(len(r.Treats))
	}
	lastBit := t.Born + r.Delay(t).EndToEnd()
	joins := max(lastBit-min(r.Send(t.Size), r.Hosts.Send(t.Size)), t.Start+t.Ahead)
	if r.Interrupts { // The node may have reported the packet as late as that.
		joins = lastBit
	}
	r.hosts.Resume(t, int(t.Output)*r.Hosts.PerPort+int(host), joins, lastBit)
}

func (r *replication) finish(t *wire.Trip) {
	r.tally.Classes[t.Class].Count(t)
	r.tell(t)
}

// tell gives the watcher and the sender a packet that has been counted.
func (r *replication) tell(t *wire.Trip) {
	if r.watcher != nil {
		r.watcher.Trip(t)
	}
	if r.heard {
		r.ports[t.Input].hear(t)
	}
}

// hostObserver observes the links that lead to the hosts. They are numbered after the switch's.
type hostObserver struct{ *replication }

var _ fabric.Observer = hostObserver{}

func (h hostObserver) Ended(t *wire.Trip) {
	t.Last += h.Links - len(h.Hosts.Layout.Links)
	if !h.tally.Overruns(t.Start) {
		h.finish(t)
	}
}
