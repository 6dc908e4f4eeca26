package opswitch

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

type route struct{ from, to int }

// A slowCircuits looks up each transmitter's peer at every instant.
type slowCircuits struct {
	*slowRun
	peer             func(slot units.Time, input, wavelength int) int
	waiting, sending map[route][]wire.Packet
	busy             map[[2]int]units.Time // until, by input and wavelength
}

func drawCircuits(t *rapid.T, c Circuit) *scene {
	s := drawScene(t)
	s.Inputs = max(s.Inputs, s.Outputs)
	s.Outputs, s.Timing, s.Circuit = s.Inputs, wire.Timing{}, &c
	if rapid.Bool().Draw(t, "limited") {
		s.drawBuffer(t)
	}
	s.circuits.Guard = number[units.Time](t, 0, 3)
	s.circuits.Slot = s.circuits.Guard + number[units.Time](t, 6, 12)
	s.drawArrivals(t, 0)
	for i := range s.arrivals {
		if p := &s.arrivals[i]; p.Output == p.Input {
			p.Output = (p.Input + 1) % uint16(s.Inputs)
		}
	}
	if c.Schedule == FromFile {
		s.drawRows()
	}
	return s
}

// drawRows mixes a rotor's rows, which connect every pair, with repeats and random matchings.
func (s *scene) drawRows() {
	source, ports, rows := rand.New(rand.NewPCG(s.seed, 1)), int(s.Inputs), &s.circuits.Rows
	for shift := 1; shift < ports; shift++ {
		rotor, other := make([]int, ports), source.Perm(ports)
		for port := range ports {
			if rotor[port] = (port + shift) % ports; other[port] == port {
				other[port] = -1
			}
		}
		*rows = append(*rows, [][]int{rotor, other, rotor}[:1+source.IntN(3)]...)
	}
	source.Shuffle(len(*rows), func(i, j int) { (*rows)[i], (*rows)[j] = (*rows)[j], (*rows)[i] })
}

func (s *scene) followCircuits(t *rapid.T) *slowCircuits {
	c := &slowCircuits{slowRun: s.follow(t), waiting: map[route][]wire.Packet{}, sending: map[route][]wire.Packet{}, busy: map[[2]int]units.Time{}}
	c.peer = func(slot units.Time, input, wavelength int) int {
		rows := cmp.Or(len(s.circuits.Rows), int(s.Inputs)-1)
		row := (int(slot) + rows + wavelength*rows/int(s.Wavelengths)) % rows
		if s.Circuit.Schedule == Rotor {
			return (input + 1 + row) % int(s.Inputs)
		}
		return s.circuits.Rows[row][input]
	}
	return c
}

// open reports whether a transmitter reaches a port throughout a packet that starts at some time.
func (c *slowCircuits) open(r route, wavelength int, start units.Time, p wire.Packet) bool {
	length := c.circuits.Slot
	for t := start; t < start+c.length(p); t++ {
		changed := c.Circuit.Schedule == Rotor || c.peer(t/length-1, r.from, wavelength) != r.to
		crosses := t > start && t%length == 0 && c.Circuit.Schedule != FromFile
		if crosses || c.peer(t/length, r.from, wavelength) != r.to || changed && t%length < c.circuits.Guard {
			return false
		}
	}
	return !c.shut(uint16(r.to), start)
}

func (c *slowCircuits) arrive(arrivals []wire.Packet) {
	for r, sending := range c.sending {
		c.sending[r] = c.unfinished(sending)
	}
	for _, p := range arrivals {
		if r := (route{int(p.Input), int(p.Output)}); c.fits(p, c.sharingWith(r)...) {
			c.waiting[r] = append(c.waiting[r], p)
		} else {
			c.settle(p, wire.BufferFull)
		}
	}
}

// sharingWith returns the packets that count against the limit of a pair's queue.
func (c *slowCircuits) sharingWith(r route) (held [][]wire.Packet) {
	for to := range int(c.Outputs) {
		if other := (route{r.from, to}); other == r || c.placed(Shared) {
			held = append(held, c.waiting[other], c.sending[other])
		}
	}
	return held
}

func (c *slowCircuits) mostAtAPort() units.Size {
	bytes := make([]units.Size, c.Inputs)
	for r, queue := range c.waiting {
		for _, p := range queue {
			bytes[r.from] += units.Size(p.Size)
		}
	}
	return slices.Max(bytes)
}

func (c *slowCircuits) send() {
	for r, queue := range c.waiting {
		for w := 0; w < int(c.Wavelengths); w++ {
			if transmitter := [2]int{r.from, w}; len(queue) > 0 && c.busy[transmitter] <= c.now && c.open(r, w, c.now, queue[0]) {
				c.settle(queue[0], wire.Delivered)
				c.busy[transmitter], c.sending[r], queue = c.now+c.length(queue[0]), append(c.sending[r], queue[0]), queue[1:]
				w = -1 // the next packet may fit where this one did not
			}
		}
		c.waiting[r] = queue
		c.observe(r, queue)
	}
}

func TestFixedSchedulesAgreeWithASlowOne(t *testing.T) {
	for _, schedule := range []Schedule{Rotor, FromFile} {
		t.Run(string(schedule), rapid.MakeCheck(func(t *rapid.T) {
			s := drawCircuits(t, Circuit{Schedule: schedule})
			if s.Buffer != nil {
				s.Buffer.Placement = oneOf(t, AtOutput, Shared)
			}
			c := s.followCircuits(t)
			var portBytes units.Size
			for arrivals := range c.instants {
				c.arrive(arrivals)
				c.send()
				portBytes = max(portBytes, c.mostAtAPort())
			}
			if c.backlog.PortBytes != portBytes {
				t.Fatalf("at most %d bytes wait at a port, and the node says %d", portBytes, c.backlog.PortBytes)
			}
		}))
	}
}

// match returns the peers of a slot, by wavelength and input, given those of the slot before.
func (c *slowCircuits) match(slot units.Time, before [][]int) (peers [][]int) {
	weights := map[route]int{}
	for r, queue := range c.waiting {
		if !c.shut(uint16(r.to), slot+c.circuits.Guard) || !c.shut(uint16(r.to), slot+c.circuits.Slot-1) {
			weights[r] = len(queue)
		}
	}
	for _, old := range before {
		row, chosen := slices.Clone(old), []route{}
		clash := func(a, b route) bool { return a.from == b.from || a.to == b.to }
		for {
			var heaviest []route
			for r, weight := range weights {
				switch {
				case weight <= 0 || slices.ContainsFunc(chosen, func(other route) bool { return clash(r, other) }):
				case heaviest == nil || weight > weights[heaviest[0]]:
					heaviest = []route{r}
				case weight == weights[heaviest[0]]:
					heaviest = append(heaviest, r)
				}
			}
			if heaviest == nil {
				break
			}
			r := heaviest[0]
			c.unsure = c.unsure || slices.ContainsFunc(heaviest[1:], func(other route) bool { return clash(r, other) })
			if owner := slices.Index(row, r.to); owner >= 0 {
				row[owner] = -1
			}
			row[r.from], chosen = r.to, append(chosen, r)
			weights[r] -= int((c.circuits.Slot - c.circuits.Guard) / c.length(c.waiting[r][0]))
		}
		peers = append(peers, row)
	}
	return peers
}

func TestDemandAgreesWithASlowOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawCircuits(t, Circuit{Schedule: Demand, ControlDelay: oneOf[units.Time](t, 0, 1, 12, 30)})
		c, length := s.followCircuits(t), s.circuits.Slot
		dark := slices.Repeat([][]int{slices.Repeat([]int{-1}, int(s.Inputs))}, int(s.Wavelengths))
		plans := slices.Repeat([][][]int{dark}, int(wire.RoundUp(s.Circuit.ControlDelay, length)/length)+1) // from slot -1 on
		c.peer = func(slot units.Time, input, wavelength int) int { return plans[slot+1][wavelength][input] }
		for arrivals := range c.instants {
			c.arrive(arrivals)
			if slot := c.now + s.Circuit.ControlDelay; slot%length == 0 {
				plans = append(plans, c.match(slot, plans[len(plans)-1]))
			}
			c.send()
		}
	})
}

// Which packet takes spare time is the node's choice, so this checks that every leg is legal, and
// that no transmitter idles while a packet for its peer waits at the head of a queue.
func TestTwoHopKeepsToTheSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCircuits(t, Circuit{Schedule: oneOf(t, Rotor, FromFile), Routing: TwoHop}).followCircuits(t)
		type leg struct {
			wire.Outcome
			route
			ready units.Time
		}
		var legs []leg
		for _, o := range c.outcomes {
			sent := c.arrivals[o.Tag]
			last := leg{o, route{int(sent.Input), int(o.Output)}, sent.At}
			if i := slices.IndexFunc(c.firstLegs, func(first wire.Outcome) bool { return first.Tag == o.Tag }); i >= 0 {
				first := c.firstLegs[i]
				legs = append(legs, leg{first, route{last.from, int(first.Output)}, sent.At})
				last.from, last.ready = int(first.Output), first.Start+c.length(first.Packet)
			}
			if relayed := last.from != int(sent.Input); relayed != (o.Marks&wire.Travelling != 0) || relayed && o.Fate != wire.Delivered {
				t.Fatalf("%+v ends its way from port %d", o, last.from)
			}
			if o.Fate == wire.Delivered {
				legs = append(legs, last)
			}
		}
		sends := func(now units.Time, from, wavelength int) (n int) {
			for _, l := range legs {
				if l.Start <= now && now < l.Start+c.length(l.Packet) && l.from == from && int(l.Wavelength) == wavelength {
					n++
				}
			}
			return n
		}
		for _, l := range legs {
			if w := int(l.Wavelength); l.Start < l.ready || !c.open(l.route, w, l.Start, l.Packet) || sends(l.Start, l.from, w) != 1 {
				t.Fatalf("%+v is early, outside its window or not alone", l)
			}
			direct, head := route{l.from, int(c.arrivals[l.Tag].Output)}, l.ready
			for _, other := range legs {
				if other.from == l.from && (other.Marks^l.Marks)&wire.Travelling == 0 && int(c.arrivals[other.Tag].Output) == direct.to && other.Start < l.Start {
					head = max(head, other.Start)
				}
			}
			for now := head; now < l.Start && c.Wavelengths == 1; now++ {
				if c.open(direct, 0, now, l.Packet) && sends(now, l.from, 0) == 0 {
					t.Fatalf("%+v could have gone straight at %d", l, now)
				}
			}
		}
	})
}

func TestCircuitsByHand(t *testing.T) {
	node := func(c Circuit, rows ...[]int) scene {
		return scene{Config: Config{Inputs: 3, Outputs: 3, Wavelengths: 1, Circuit: &c}, circuits: wire.CircuitSlots{Slot: 10, Guard: 2, Rows: rows}}
	}
	failing := func(s scene) scene {
		s.Outages = []Outage{{Output: 1, From: 0, To: 1e15}}
		return s
	}
	ring, dark := []int{1, 2, 0}, []int{-1, -1, -1}
	four := [][5]int{{0, 3, 0, 1}, {0, 3, 0, 1}, {0, 3, 0, 1}, {0, 3, 0, 1}}
	tell(t, map[string]story{
		"a rotor comes round":          {node(Circuit{}), four, []string{"2 5 22 25"}},
		"a circuit spans equal rows":   {node(Circuit{Schedule: FromFile}, ring, ring, dark), four, []string{"2 5 8 11"}},
		"a fixed circuit has no guard": {node(Circuit{Schedule: FromFile}, ring), four, []string{"0 3 6 9"}},
		"demand keeps a circuit":       {node(Circuit{Schedule: Demand}), four, []string{"2 5 10 13"}},
		"demand sees the past":         {node(Circuit{Schedule: Demand, ControlDelay: 11}), four[:1], []string{"22"}},
		"the longer queue goes first":  {node(Circuit{Schedule: Demand}), [][5]int{{0, 3, 0, 1}, {0, 3, 2, 1}, {0, 3, 2, 1}}, []string{"12 2 5"}},
		"demand favours no input":      {node(Circuit{Schedule: Demand}), [][5]int{{0, 3, 0, 1}, {0, 3, 2, 1}}, []string{"2 12", "12 2"}},
		"demand favours no output":     {node(Circuit{Schedule: Demand}), [][5]int{{0, 3, 0, 1}, {0, 3, 0, 2}}, []string{"2 12", "12 2"}},
		// The last two go to port 2 at 12 and 15, and that reaches port 1 in the odd slots.
		"spare time relays":       {node(Circuit{Routing: TwoHop}), four, []string{"2 5 15 32"}},
		"a relay bridges a gap":   {node(Circuit{Schedule: FromFile, Routing: TwoHop}, ring), [][5]int{{0, 3, 0, 2}}, []string{"3"}},
		"a rotor sleeps":          {failing(node(Circuit{})), four[:1], []string{"1000000000000002"}},
		"a two-hop rotor sleeps":  {failing(node(Circuit{Routing: TwoHop})), four[:1], []string{"1000000000000002"}},
		"demand sleeps and plans": {failing(node(Circuit{Schedule: Demand, ControlDelay: 35})), four[:1], []string{"1000000000000002"}},
	})
}
