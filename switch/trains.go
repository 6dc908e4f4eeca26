package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A train is full packets of one resident flow that a transmitter sends back to back. It is booked as one
// event, and reported when it ends. It stops before anything could tell it from its packets: the window's
// end, the controller's next look at the queues, an arrival in its queue, and the last packet of its entry.
//
// This file has the trains of a flow that has its pair's queue to itself. relaytrains.go adds those of two-hop routing.
type train struct {
	edge    *edge // nil if the transmitter has no train
	from    units.Time
	packets int64

	onward *edge      // at the relay to which it goes, if it does
	goesOn units.Time // from there
}

// shortestTrain is the fewest packets that repay a train.
const shortestTrain = 3

// extend makes a train of the packet that a transmitter has just taken, if it can.
func (n *circuitSwitch) extend(t *transmitter, now units.Time) bool {
	if t.sending.Marks&wire.Travelling != 0 {
		return false
	}
	e, length := t.serves, n.Hold(t.sending.Size)
	packets := min(n.behindIt(t, e), int64((t.window.to-now)/length), int64((n.alarm-now-1)/length)+1)
	if packets >= shortestTrain && n.offloads {
		packets = min(packets, n.unseenByRelays(t, e, now))
	}
	if packets < shortestTrain {
		return false
	}
	t.train = train{edge: e, from: now, packets: 1}
	if t.peer != e.output {
		n.bookTrain(t, now)
	}
	n.lengthen(t, packets-1)
	e.ahead += int(packets - 1)
	return true
}

// behindIt returns how long a train the flow of a transmitter's packet could give it.
func (n *circuitSwitch) behindIt(t *transmitter, e *edge) (packets int64) {
	if e.waiting != 1 || !n.head(&e.queue).Resident() {
		return 0
	}
	portion := n.portions.At(n.head(&e.queue).Tag)
	switch {
	case portion.Tag != t.sending.Tag || portion.Born != t.sending.Born || portion.Size != t.sending.Size:
		return 0 // The packet was the last of another share.
	case n.Wavelengths > 1: // Each of the others may take as many meanwhile, and one more.
		return portion.packets/int64(n.Wavelengths) - 1
	}
	return portion.packets
}

// lengthen takes more packets from the flow of a transmitter's train, or gives some back.
func (n *circuitSwitch) lengthen(t *transmitter, packets int64) {
	e, size := t.train.edge, t.sending.Size
	t.train.packets += packets
	portion := n.portions.At(n.head(&e.queue).Tag)
	portion.packets -= packets
	n.out.Senders[e.input].PullMore(portion.Share, packets)
	e.resident -= units.Size(packets) * units.Size(size)
	e.unsent.add(-int(packets), size, n.Hold(size))
	if t.train.onward != nil {
		n.rebook(t.train.onward, packets)
	}
}

func (n *circuitSwitch) trainEnd(t *transmitter) units.Time {
	return t.train.from + units.Time(t.train.packets)*n.Hold(t.sending.Size)
}

// stopTrains ends the trains that an arrival at an edge concerns.
func (n *circuitSwitch) stopTrains(e *edge, now units.Time) {
	if n.offloads {
		n.stopNeighbours(e.input, now)
		return
	}
	for w := 0; e.resident > 0 && w < n.Wavelengths; w++ {
		if channel := e.input*n.Wavelengths + w; n.transmitters[channel].train.edge == e {
			n.stopTrain(channel, now)
		}
	}
}

// stopTrain ends a transmitter's train, if it has one, with the packets that have started before now.
func (n *circuitSwitch) stopTrain(channel int, now units.Time) {
	t := &n.transmitters[channel]
	if t.train.edge == nil {
		return
	}
	started := int64((now-t.train.from-1)/n.Hold(t.sending.Size)) + 1
	n.lengthen(t, started-t.train.packets)
	t.ends = n.trainEnd(t)
	n.reportTrain(t)
	if t.ends == now {
		n.finish(channel, now)
	} else {
		n.ends.Push(t.ends, int32(channel))
	}
}

func (n *circuitSwitch) reportTrain(t *transmitter) {
	o, sent := &n.outcome, t.train
	*o = wire.Outcome{Packet: t.sending, Start: sent.from}
	t.train.edge = nil
	n.out.Flush() // Its forerunners must be reported first.
	if sent.onward != nil {
		n.out.Carrier.Relay(o, sent.onward.input, sent.goesOn, sent.packets)
	} else {
		n.out.Train(o, sent.packets)
	}
}
