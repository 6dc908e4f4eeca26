package opswitch

import (
	"math"

	"opsemu.example/opsemu/units"
)

// Where the relays book their packets, a train may go to a relay, and is booked there as one.
//
// A port's queues are read by the one port that sends to it in the same row. So a train keeps within its
// row, and starts only if that port would find the same with or without it.

// unseenByRelays returns how many of an edge's own packets a transmitter may send as a train.
func (n *circuitSwitch) unseenByRelays(t *transmitter, e *edge, now units.Time) int64 {
	packets := n.leftInRow(t, e, now)
	if n.sought(e, now) { // The edge must stay too full to accept anything.
		spare := e.resident - units.Size(float64(n.relayRoom(e, n.Hold(t.sending.Size)))/n.PerByte)
		packets = min(packets, int64(spare)/int64(t.sending.Size)-1)
	}
	if t.peer == e.output {
		return packets
	}
	if e.tier.own[t.input] > 1 { // The destinations take turns.
		return 0
	}
	onward, length := n.relayAt(t.peer, &t.sending), n.Hold(t.sending.Size)
	lands := now + length + n.cycle.delay
	if onward == nil || !n.foreseen(onward.relay, lands) {
		return 0
	}
	window := n.room(onward.relay, lands, length)
	packets = min(packets, int64((onward.relay.closed.to-lands)/length), int64((window.to-window.from)/length))
	return min(packets, int64((n.relayRoom(onward, length)-n.relayLoad(onward, n.bookedBytes(onward, now)))/(length+1))+1)
}

// leftInRow returns how many packets like a transmitter's fit into the rest of its row. It returns 0 while
// booked packets are on their way to their edge.
func (n *circuitSwitch) leftInRow(t *transmitter, e *edge, now units.Time) int64 {
	if e.relay != nil && n.relayNow(e, now).expected > 0 {
		return 0
	}
	_, _, end := n.cycle.rowAt(0, now)
	return min(int64((min(end, t.window.to)-now)/n.Hold(t.sending.Size)), math.MaxInt32)
}

// sought reports whether the port that now sends to an edge's port may ask it for room.
func (n *circuitSwitch) sought(e *edge, now units.Time) bool {
	sender := n.cycle.sender(e.input, now)
	if sender == dark {
		return false
	}
	own := e.tier.edges[sender*n.Outputs+e.output]
	return own != nil && own.waiting > 0
}

// stopNeighbours ends the trains of a port at which something arrives, of its peer and of its sender.
func (n *circuitSwitch) stopNeighbours(port int, now units.Time) {
	row, _, _ := n.cycle.rowAt(0, now)
	for _, channel := range [...]int{port, n.cycle.peer(row, port, 0), n.cycle.sender(port, now)} {
		if channel != dark {
			n.stopTrain(channel, now)
		}
	}
}

// bookTrain books the first packet of a train that goes to a relay.
func (n *circuitSwitch) bookTrain(t *transmitter, now units.Time) {
	t.train.onward = n.relayAt(t.peer, &t.sending)
	t.train.goesOn = n.bookAhead(t.train.onward, now+n.Hold(t.sending.Size)+n.cycle.delay, t.sending.Size)
}

// rebook adds packets to the booking of a train, or takes some off. It is the last of its relay's landings,
// of which at least one packet has yet to be observed.
func (n *circuitSwitch) rebook(onward *edge, packets int64) {
	landings := n.ports[onward.input].landing
	l := &landings[len(landings)-1]
	l.packets += uint32(packets)
	onward.held.add(int(packets), l.size)
	onward.relay.expected += int(packets)
	onward.relay.rest.from = l.end()
}
