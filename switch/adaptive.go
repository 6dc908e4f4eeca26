package opswitch

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/matching"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A chooser picks the matchings of one wavelength of a circuit switch.
type chooser interface {
	// choose changes peers, the matching in force, into the next. It returns how long that lasts,
	// guard included, or 0 for one slot.
	choose(now units.Time, n *circuitSwitch, wavelength int, peers []int) (units.Time, error)
}

type newChooser func() (chooser, error)

// adaptive asks each wavelength's chooser for a matching when the last one ends, unless no packet
// waits. Only circuits that change pay the guard.
type adaptive struct {
	wire.Circuits
	wire.CircuitSlots
	node      *circuitSwitch
	matchings []matchingInForce // by wavelength
	next      units.Time        // the earliest of their ends
}

type matchingInForce struct {
	chooser
	peers   []int
	end     units.Time
	offGrid bool // it chose its own length
}

func newAdaptive(n *circuitSwitch, slots wire.CircuitSlots, carries wire.Circuits, newChooser newChooser) (*adaptive, error) {
	a := &adaptive{Circuits: carries, CircuitSlots: slots, node: n}
	for range n.Wavelengths {
		c, err := newChooser()
		if err != nil {
			return nil, err
		}
		a.matchings = append(a.matchings, matchingInForce{chooser: c, peers: slices.Repeat([]int{-1}, n.Inputs)})
	}
	return a, nil
}

func (a *adaptive) opening(_, _ int, _ units.Time) units.Time { return wire.Never }

func (a *adaptive) lag() units.Time { return 0 }

func (a *adaptive) aim(t *transmitter, _ units.Time) { t.window.to = a.matchings[t.wavelength].end }

// resume makes up for the idle slots that were skipped: it asks for the matching of the slot under
// way, as it would have been asked for at its start. A chooser with lengths of its own starts afresh.
func (a *adaptive) resume(now units.Time) error {
	if a.next >= now || a.node.wantsMatching() {
		return nil
	}
	for w := range a.matchings {
		m := &a.matchings[w]
		if m.end >= now || m.offGrid {
			continue
		}
		m.end = now - (now-m.end)%a.Slot
		if m.end < now {
			if err := a.rematch(w, m.end); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *adaptive) plan(now units.Time) (units.Time, error) {
	if !a.node.wantsMatching() {
		return wire.Never, nil
	}
	if now < a.next {
		return a.next, nil
	}
	a.next = wire.Never
	for w := range a.matchings {
		if a.matchings[w].end <= now {
			if err := a.rematch(w, now); err != nil {
				return wire.Never, err
			}
		}
		a.next = min(a.next, a.matchings[w].end)
	}
	return a.next, nil
}

func (a *adaptive) rematch(wavelength int, now units.Time) error {
	n, m := a.node, &a.matchings[wavelength]
	lasts, err := m.choose(now, n, wavelength, m.peers)
	n.matched()
	m.end, m.offGrid = wire.Later(now, cmp.Or(lasts, a.Slot)), lasts != 0
	for input, peer := range m.peers {
		if channel := input*n.Wavelengths + wavelength; n.transmitters[channel].peer != peer {
			n.redirect(channel, peer, now+a.Guard)
		}
	}
	return err
}

// A solver finds heaviest matchings of a circuit switch's ports.
type solver struct {
	*matching.Solver
	wire.CircuitSlots
	before []int  // scratch: the matching that was in force
	taken  []bool // scratch, by output
}

func newSolver(ports int, slots wire.CircuitSlots) *solver {
	return &solver{Solver: matching.New(ports, ports), CircuitSlots: slots, taken: make([]bool, ports)}
}

// replace makes peers the heaviest matching of the pairs added. A circuit that this does not disturb
// stays up, and saves a guard if its pair has packets again.
func (s *solver) replace(peers []int) {
	s.before = append(s.before[:0], peers...)
	s.Solve(peers)
	clear(s.taken)
	for _, peer := range peers {
		if peer >= 0 {
			s.taken[peer] = true
		}
	}
	for input, peer := range s.before {
		if peers[input] < 0 && peer >= 0 && !s.taken[peer] {
			peers[input] = peer
		}
	}
}

// heaviest is the schedule max-weight. All wavelengths share it, and are matched in turn.
type heaviest struct {
	*solver
	slot    units.Time           // being matched
	carried map[*edge]units.Size // in it, by the wavelengths before
}

func (h *heaviest) choose(now units.Time, n *circuitSwitch, wavelength int, peers []int) (units.Time, error) {
	if now != h.slot {
		h.slot = now
		clear(h.carried)
	}
	for e := range n.claims(n.demands(), wavelength, now+h.Guard, now+h.Slot-1) {
		h.Add(e.input, e.output, int64(e.demand().bytes-h.carried[e]))
	}
	h.replace(peers)
	for input := 0; n.Wavelengths > 1 && input < len(peers); input++ {
		if peers[input] >= 0 {
			h.carried[n.bulk.edges[input*n.Outputs+peers[input]]] += units.Size(float64(h.Slot-h.Guard) / n.PerByte)
		}
	}
	return 0, nil
}
