package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A port of a circuit switch may have two links that are always open: one to a hybrid's packet switch,
// and one between the hosts of its rack. Their transmitters follow those of the circuits, and their
// queues have no limit.

// addSideLinks gives each port a link that takes so many picoseconds a byte, and returns the first
// of their transmitters.
func (n *circuitSwitch) addSideLinks(perByte float64) (first int) {
	first = len(n.transmitters)
	for port := range n.Inputs {
		n.transmitters = append(n.transmitters, transmitter{input: port, side: &edge{input: port}, perByte: perByte})
	}
	return first
}

// sideFor returns the transmitter of the side link that a packet or a flow takes, or -1 if it takes a circuit.
func (n *circuitSwitch) sideFor(p *wire.Packet) int {
	switch {
	case p.Input == p.Output:
		return n.inRack + int(p.Input)
	case n.below > 0 && n.flowSize(p) < n.below:
		return n.uplinks + int(p.Input)
	}
	return -1
}

// flowSize returns the size of a packet's flow. A packet in none counts as a flow.
func (n *circuitSwitch) flowSize(p *wire.Packet) units.Size {
	if origin := n.origin(p); origin.Marks&wire.InFlow != 0 {
		return n.out.Flow(origin).Size
	}
	return units.Size(p.Size)
}

// transmitAside starts a packet on an idle side link. That within a rack takes no time of its own,
// since only the hosts' links limit it.
func (n *circuitSwitch) transmitAside(channel int, now units.Time) {
	t := &n.transmitters[channel]
	f := n.offers(&t.side.queue, now, wire.Never)
	if f == nil {
		n.wake(&t.alarm, n.hostDue, signal{retry, int32(channel)})
		return
	}
	n.takeTurn(t.side, f, now, &t.sending)
	n.occupy(channel, now+units.Time(float64(t.sending.Size)*t.perByte+0.5))
	if t.perByte == 0 {
		n.out.Add(&t.sending, now).Marks |= wire.AtEdge
		return
	}
	n.outcome = wire.Outcome{Packet: t.sending, Start: now}
	n.outcome.Wavelength = 0
	n.out.Carrier.Carry(&n.outcome, n.Outputs+t.input)
}
