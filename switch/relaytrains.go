package opswitch

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Under two-hop routing on one wavelength, a train may go to a relay. It waits there as a run: one entry with
// one journey, and a count of followers. The relay sends a run on as a train too.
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
	onward, length := n.edgeOf(e.tier, t.peer, e.output), n.Hold(t.sending.Size)
	lands := now + length + n.cycle.delay
	window, _ := n.cycle.next(n.cycle.windowsOf(onward.input, onward.output, 0), 0, lands, 1)
	room := n.relayRoom(onward, length) - n.relayLoad(onward)
	return min(packets, int64((window.from-lands)/length), int64(room/(length+1))+1)
}

// leftInRow returns how many packets like a transmitter's fit into the rest of its row. It returns 0 if they
// would not keep pace with the node's other trains, or while a train is landing at their edge.
func (n *circuitSwitch) leftInRow(t *transmitter, e *edge, now units.Time) int64 {
	if n.trainSize == 0 {
		n.trainSize = t.sending.Size
	}
	if t.sending.Size != n.trainSize || n.ports[e.input].expects(e) {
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

// expectTrain tells a relay's memory of the train that a transmitter begins. All its packets but the last
// land without an event.
func (n *circuitSwitch) expectTrain(t *transmitter, now units.Time) {
	onward := n.edgeOf(n.bulk, t.peer, t.train.edge.output)
	t.train.landing = &ramp{edge: onward, next: now + n.Hold(t.sending.Size) + n.cycle.delay}
	n.ports[t.peer].landing = append(n.ports[t.peer].landing, t.train.landing)
}

// carryTrain gives the fabric a train for a relay, where it becomes a run when its last packet lands.
func (n *circuitSwitch) carryTrain(t *transmitter) {
	o, followers := &n.outcome, t.train.packets-1
	if !n.out.Carrier.Carry(o, t.train.landing.edge.input, t.train.packets) {
		return
	}
	if followers > 0 {
		n.followers[o.Tag] = followers
	}
	n.events.Push(o.At+units.Time(followers)*n.Hold(o.Size), signal{lands, int32(n.store.Add(o.Packet))})
}

// takeRelayed gives a transmitter the first packet of one of the priorities that an edge relays.
func (n *circuitSwitch) takeRelayed(e *edge, f *fifoQueue, t *transmitter) {
	head := n.store.Front(&f.Queue)
	if e.following == 0 || n.followers[head.Tag] == 0 {
		t.sending, t.train.run = *n.pop(&e.relayed, f), nil
		return
	}
	run := n.out.Carrier.Journey(head)
	twin := run.Packet
	*n.out.Carrier.Journey(&twin) = *run
	t.sending, t.train.run = *head, head
	t.sending.Tag = twin.Tag
	n.shorten(head, 1)
	e.following--
}

// shorten takes packets off the front of a run.
func (n *circuitSwitch) shorten(run *wire.Packet, packets int64) {
	n.out.Carrier.Journey(run).Entered += units.Time(packets) * n.Hold(run.Size)
	if n.followers[run.Tag] -= packets; n.followers[run.Tag] == 0 {
		delete(n.followers, run.Tag)
	}
}

// extendRun is extend for a packet that a relay sends on.
func (n *circuitSwitch) extendRun(t *transmitter, e *edge, now units.Time) bool {
	run, length := t.train.run, n.Hold(t.sending.Size)
	if run == nil {
		return false
	}
	packets := min(n.followers[run.Tag]+1, n.leftInRow(t, e, now))
	if packets < shortestTrain || n.sought(e, now) {
		return false
	}
	t.train = train{edge: e, from: now, packets: packets, run: run}
	n.ports[e.input].leaving = ramp{edge: e, next: now + length, packets: packets - 1}
	return true
}

// endRun takes the followers that a relay's train has sent off their run, and out of its buffer.
func (n *circuitSwitch) endRun(t *transmitter, now units.Time) {
	port, followers := &n.ports[t.input], t.train.packets-1
	n.catchUp(port, now-1)
	port.leaving.packets = 0
	n.shorten(t.train.run, followers)
	t.train.edge.held.add(-int(followers), t.sending.Size)
}
