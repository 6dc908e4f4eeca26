package opswitch

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// greedy is the schedule demand. It gives circuits to the longest queues first, as they stood a
// control delay earlier.
type greedy struct {
	onDemand
	node  *circuitSwitch
	delay units.Time
	next  units.Time // the next slot to plan
	plans []circuit  // made and not yet in force, in order of slot

	claims       []claim
	ranks, spare []*claim // scratch
	taken        []int    // for the inputs and then the outputs, the last matching that used each
	made         int      // matchings
	owners       []int    // for each output channel, the transmitter that reaches it, or -1
}

type circuit struct {
	slot              units.Time
	transmitter, peer int32
}

type claim struct {
	*edge
	packets int
}

func newGreedy(n *circuitSwitch, slots wire.CircuitSlots, delay units.Time) *greedy {
	return &greedy{
		onDemand: onDemand(slots), node: n, delay: delay,
		taken: make([]int, 2*n.Inputs), owners: slices.Repeat([]int{-1}, n.Inputs*n.Wavelengths),
	}
}

func (g *greedy) lag() units.Time         { return g.delay }
func (g *greedy) resume(units.Time) error { return nil }

func (g *greedy) opening(_, _ int, _ units.Time) units.Time { return wire.Never }

func (g *greedy) aim(t *transmitter, now units.Time) { t.window.to = now - now%g.Slot + g.Slot }

func (g *greedy) plan(now units.Time) (units.Time, error) {
	if !g.node.wantsMatching() {
		return wire.Never, nil
	}
	if g.next < now+g.delay { // there was nothing to plan for a while
		g.next = wire.RoundUp(now+g.delay, g.Slot)
	}
	if g.next == now+g.delay {
		g.match()
		g.next += g.Slot
	}
	for ; len(g.plans) > 0 && g.plans[0].slot <= now; g.plans = g.plans[1:] {
		g.connect(g.plans[0])
	}
	if len(g.plans) > 0 {
		return min(g.next-g.delay, g.plans[0].slot), nil
	}
	return g.next - g.delay, nil
}

// match is greedy on each wavelength in turn. Equal queues come in random order.
func (g *greedy) match() {
	n := g.node
	g.claims = g.claims[:0]
	for _, e := range n.demands() {
		g.claims = append(g.claims, claim{e, e.demand().packets})
	}
	random.Shuffle(&n.stream, g.claims)
	for w := range n.Wavelengths {
		g.made++
		n.matched()
		for _, c := range slices.Backward(g.ranked()) {
			input, output := &g.taken[c.input], &g.taken[n.Inputs+c.output]
			if *input == g.made || *output == g.made || n.failed(c.edge, w, g.next+g.Guard, g.next+g.Slot-1) {
				continue
			}
			*input, *output = g.made, g.made
			g.plans = append(g.plans, circuit{g.next, int32(c.input*n.Wavelengths + w), int32(c.output)})
			// The next wavelength sees the queue less what this one will carry.
			c.packets -= int((g.Slot - g.Guard) / n.firstLength(c.edge))
		}
	}
}

// ranked returns the claims that have packets, shortest first and otherwise as they were. It is a
// radix sort, since comparing them would take a wrong guess at a branch for each packet sent.
func (g *greedy) ranked() []*claim {
	const digitBits = 5
	const base = 1 << digitBits
	longest := 0
	g.ranks = g.ranks[:0]
	for i := range g.claims {
		if c := &g.claims[i]; c.packets > 0 {
			g.ranks, longest = append(g.ranks, c), max(longest, c.packets)
		}
	}
	for shift := 0; longest>>shift > 0; shift += digitBits {
		var places [base + 1]int
		for _, c := range g.ranks {
			places[c.packets>>shift&(base-1)+1]++
		}
		for digit := range base {
			places[digit+1] += places[digit]
		}
		g.spare = append(g.spare[:0], g.ranks...)
		for _, c := range g.spare {
			place := &places[c.packets>>shift&(base-1)]
			g.ranks[*place] = c
			*place++
		}
	}
	return g.ranks
}

// connect puts a circuit in force. One that it does not disturb stays up.
func (g *greedy) connect(c circuit) {
	n := g.node
	t := &n.transmitters[c.transmitter]
	if t.peer == int(c.peer) {
		return
	}
	if t.peer >= 0 {
		g.owners[t.peer*n.Wavelengths+t.wavelength] = -1
	}
	owner := &g.owners[int(c.peer)*n.Wavelengths+t.wavelength]
	if *owner >= 0 {
		n.transmitters[*owner].peer = -1
	}
	*owner = int(c.transmitter)
	n.redirect(*owner, int(c.peer), c.slot+g.Guard)
}
