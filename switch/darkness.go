package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// darkness counts the time for which no circuit serves an edge, times the wavelengths. A flow's wait for
// circuits is what that gains while the flow is in the queue. Only differences matter, so the sums may wrap.
type darkness struct {
	servers int // transmitters that send its packets, or that wait for a host to give them one
	since   units.Time
	partly  units.Time // each wavelength that does not serve it, for flows that could use them all
	wholly  units.Time // while none does
}

// darkAt brings an edge's darkness up to now.
func (n *circuitSwitch) darkAt(e *edge, now units.Time) *darkness {
	d := &e.darkness
	gain := (now - d.since) * units.Time(n.Wavelengths-d.servers)
	d.since = now
	d.partly += gain
	if d.servers == 0 {
		d.wholly += gain
	}
	return d
}

// serve says which edge a transmitter works for from now on, if any.
func (n *circuitSwitch) serve(t *transmitter, e *edge, now units.Time) {
	if n.flows && t.serves != e {
		n.changeOver(t, e, now)
	}
}

func (n *circuitSwitch) changeOver(t *transmitter, e *edge, now units.Time) {
	if t.serves != nil {
		n.darkAt(t.serves, now).servers--
	}
	if e != nil {
		n.darkAt(e, now).servers++
	}
	t.serves = e
}

// A flow's entry in a queue:
const (
	enters units.Time = -1
	leaves units.Time = +1
)

// clock starts or stops the count of a flow's wait for circuits, as an entry of it enters or leaves an edge's queue.
func (n *circuitSwitch) clock(e *edge, entry *wire.Packet, now, move units.Time) {
	origin := n.origin(entry)
	if e.tier == nil || origin.Marks&wire.InFlow == 0 {
		return
	}
	d := n.darkAt(e, now)
	dark := d.wholly
	if entry.Resident() && !n.hosts {
		dark = d.partly
	}
	n.out.Flow(origin).Dark += move * dark
}
