package fabric

import (
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Deflector is a router whose packets try one output after another until the node takes them.
// A loss is counted against the output that it tried first.
type Deflector interface {
	wire.Router
	// Choices appends, in the order in which to try them, the outputs on shortest paths, or else
	// the others that lead to the packet's destination.
	Choices(into []int, node int, j *wire.Journey, at units.Time, shortest bool) []int
}

// A trial offers a packet to one output of a node. If the node drops it at once, the fabric hears
// of that here, and may try another.
type trial struct {
	tag   slab.Handle // 0 outside a trial
	fate  wire.Fate   // of the packet, if it was dropped
	offer [1]wire.Packet
}

func (t *trial) refuses(o wire.Outcome) bool {
	if o.Tag != t.tag || o.Fate == wire.Delivered {
		return false
	}
	t.fate = o.Fate
	return true
}

// deflect lets each packet of an instant try the shortest paths, and then lets those that are left
// try any output.
func (f *Fabric) deflect(st *station, router Deflector, packets []wire.Packet) error {
	left := packets[:0]
	for _, p := range packets {
		if int(f.journeys.At(p.Tag).Hops) >= f.MaxHops {
			f.drop(p, wire.HopLimit)
			continue
		}
		placed, err := f.try(st, router, &p, true)
		if err != nil {
			return err
		}
		if !placed {
			left = append(left, p)
		}
	}
	for _, p := range left {
		placed, err := f.try(st, router, &p, false)
		if err != nil {
			return err
		}
		if !placed {
			f.drop(p, p.Fate)
		}
	}
	return nil
}

// try offers p to each of one kind of choices. If none takes it, p's Fate says why the last did not.
func (f *Fabric) try(st *station, router Deflector, p *wire.Packet, shortest bool) (placed bool, err error) {
	j := f.journeys.At(p.Tag)
	before := j.Deflected
	f.exits = router.Choices(f.exits[:0], st.index, j, p.At, shortest)
	if shortest {
		p.Output = uint16(f.exits[0])
	}
	for _, output := range f.exits {
		j.Deflected = before || !shortest
		f.trial = trial{tag: p.Tag, offer: [1]wire.Packet{*p}}
		f.trial.offer[0].Output, f.trial.offer[0].Fate = uint16(output), wire.Delivered
		err = st.Advance(f.trial.offer[:], p.At+units.Picosecond)
		f.outbox.Flush()
		f.trial.tag = 0
		if err != nil || f.trial.fate == wire.Delivered {
			return true, err
		}
		p.Fate = f.trial.fate
		p.Marks |= wire.Contended
	}
	j.Deflected = before
	return false, nil
}
