package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A train is full packets that a transmitter sends back to back, from a resident flow that has its pair's
// queue to itself. It is booked as one event, and reported when it ends. It stops before anything could
// tell it from its packets: the window's end, the controller's next look at the queues, an arrival in
// its queue, and the flow's last packet.
type train struct {
	edge    *edge // nil if the transmitter has no train
	from    units.Time
	packets int64
}

// shortestTrain is the fewest packets that repay a train.
const shortestTrain = 3

// extend makes a train of the packet that a transmitter has just taken from an edge, if it can.
func (n *circuitSwitch) extend(t *transmitter, e *edge, now units.Time) bool {
	if e.waiting != 1 || !n.head(&e.queue).Resident() {
		return false
	}
	share, length := n.portions.At(n.head(&e.queue).Tag), n.Hold(t.sending.Size)
	if share.Tag != t.sending.Tag || share.Born != t.sending.Born || share.Size != t.sending.Size {
		return false // The packet was the last of another share.
	}
	packets := share.packets
	if n.Wavelengths > 1 { // Each of the others may take as many meanwhile, and one more.
		packets = packets/int64(n.Wavelengths) - 1
	}
	packets = min(packets, int64((t.window.to-now)/length), int64((n.alarm-now-1)/length)+1)
	if packets < shortestTrain {
		return false
	}
	t.train = train{edge: e, from: now, packets: 1}
	n.lengthen(t, packets-1)
	e.ahead += int(packets - 1)
	return true
}

// lengthen takes more packets from the flow of a transmitter's train, or gives some back.
func (n *circuitSwitch) lengthen(t *transmitter, packets int64) {
	e, size := t.train.edge, t.sending.Size
	t.train.packets += packets
	portion := n.portions.At(n.head(&e.queue).Tag)
	portion.packets -= packets
	portion.Left -= units.Size(packets) * units.Size(size)
	e.resident -= units.Size(packets) * units.Size(size)
	e.unsent.add(-int(packets), size, n.Hold(size))
}

func (n *circuitSwitch) trainEnd(t *transmitter) units.Time {
	return t.train.from + units.Time(t.train.packets)*n.Hold(t.sending.Size)
}

// stopTrains ends the trains of an edge with the packets that have started before now.
func (n *circuitSwitch) stopTrains(e *edge, now units.Time) {
	for w := 0; e.resident > 0 && w < n.Wavelengths; w++ {
		channel := e.input*n.Wavelengths + w
		t := &n.transmitters[channel]
		if t.train.edge != e {
			continue
		}
		started := int64((now-t.train.from-1)/n.Hold(t.sending.Size)) + 1
		n.lengthen(t, started-t.train.packets)
		t.ends = n.trainEnd(t)
		n.reportTrain(t)
		if t.ends == now {
			n.finish(channel, now)
		} else {
			n.events.Push(t.ends, signal{sent, int32(channel)})
		}
	}
}

func (n *circuitSwitch) reportTrain(t *transmitter) {
	n.outcome = wire.Outcome{Packet: t.sending, Start: t.train.from}
	n.out.Train(&n.outcome, t.train.packets)
	t.train.edge = nil
}
