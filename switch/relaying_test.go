package opswitch

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A relayScene is a scene whose ports relay. It stands in for their fabric, and notes every hop.
type relayScene struct {
	*scene
	delay    units.Time
	node     wire.Node
	journeys slab.Slab[wire.Journey]
	ways     map[slab.Handle][]hop // by the packet's index
	dropped  map[slab.Handle]bool
}

type hop struct {
	from, to, wavelength int
	start                units.Time
}

// drawRelays draws a schedule in which each uplink has peers of its own. One row is a ring, so every port
// can reach every other.
func drawRelays(t *rapid.T, routing Routing) *relayScene {
	s := &relayScene{scene: &scene{seed: rapid.Uint64().Draw(t, "seed")}, delay: oneOf[units.Time](t, 0, 2, 9)}
	s.Inputs, s.Wavelengths = number[units.Count](t, 2, 6), number[units.Count](t, 1, 2)
	s.Outputs, s.Circuit = s.Inputs, &Circuit{Schedule: FromFile, Routing: routing}
	s.circuits.Guard = number[units.Time](t, 0, 3)
	s.circuits.Slot = s.circuits.Guard + number[units.Time](t, 6, 20)
	source, ports, uplinks := rand.New(rand.NewPCG(s.seed, 2)), int(s.Inputs), int(s.Wavelengths)
	for row := range number(t, 1, 5) {
		peers := make([]int, ports*uplinks)
		for w := range uplinks {
			for port, peer := range source.Perm(ports) {
				if row+w == 0 {
					peer = (port + 1) % ports
				} else if peer == port || source.IntN(4) == 0 {
					peer = dark
				}
				peers[port*uplinks+w] = peer
			}
		}
		s.circuits.Rows = append(s.circuits.Rows, peers)
	}
	for range oneOf(t, 0, 0, 1, 3) {
		o := Outage{Output: number(t, 0, s.Outputs-1), From: number[units.Time](t, 0, 100)}
		o.To, o.Wavelength = o.From+oneOf[units.Time](t, 1, 15, 400), oneOf(t, nil, new(number(t, 0, s.Wavelengths-1)))
		s.Outages = append(s.Outages, o)
	}
	if routing == Earliest {
		s.Circuit.MaxHops = number(t, s.Inputs-1, s.Inputs+1)
	}
	return s
}

func (s *relayScene) Journey(p *wire.Packet) *wire.Journey {
	if p.Marks&wire.Travelling == 0 {
		p.Tag, p.Marks = s.journeys.Add(wire.Journey{Packet: *p, Way: wire.Way{Via: wire.Nowhere}}), wire.Travelling
	}
	return s.journeys.At(p.Tag)
}

func (s *relayScene) Carry(o *wire.Outcome, port int) bool {
	j := s.Journey(&o.Packet)
	s.ways[j.Tag] = append(s.ways[j.Tag], hop{int(o.Input), port, int(o.Wavelength), o.Start})
	if j.Hops++; int(j.Via) == port {
		j.Via = wire.Nowhere
	}
	o.At, o.Input = o.Start+units.Time(o.Size)+s.delay, uint16(port)
	return port != int(j.Output) || j.Via != wire.Nowhere
}

func (s *relayScene) Relay(o *wire.Outcome, via int, goesOn units.Time, _ int64) {
	s.Carry(o, via)
	o.Start = goesOn
	s.Carry(o, int(o.Output))
}

func (s *relayScene) relay(t failer) wire.Backlog {
	s.ways, s.dropped = map[slab.Handle][]hop{}, map[slab.Handle]bool{}
	out := &wire.Outbox{Carrier: s, Receive: func(outcomes []wire.Outcome) {
		for _, o := range outcomes {
			if o.Fate != wire.Delivered {
				s.dropped[s.Journey(&o.Packet).Tag] = true
			} else if s.Carry(&o, int(o.Output)) {
				t.Fatalf("%+v is delivered before it has been to the port that it drew", o)
			}
		}
	}}
	shape := wire.Fabric{Inputs: int(s.Inputs), Outputs: int(s.Outputs), Wavelengths: int(s.Wavelengths), Timing: wire.Timing{PerByte: 1}}
	blueprint, err := s.Traits().Build(part.Site{Fabric: shape, Circuits: s.circuits, Delay: s.delay})
	if err != nil {
		t.Fatalf("%v", err)
	}
	s.node = blueprint.New(random.Seed{Design: s.seed}.Stream(random.Node, 0), out)
	if err := s.node.Advance(slices.Clone(s.arrivals), units.Second); err != nil {
		t.Fatalf("%v", err)
	}
	out.Flush()
	backlog, _ := s.node.Backlog()
	return backlog
}

// allows reports whether the schedule has a circuit throughout a hop, by looking at each of its instants.
func (s *relayScene) allows(h hop, size uint32) bool {
	rows, slot := s.circuits.Rows, s.circuits.Slot
	peer := func(row units.Time) int {
		return rows[(int(row)+len(rows))%len(rows)][h.from*int(s.Wavelengths)+h.wavelength]
	}
	if len(rows[0]) == int(s.Inputs) {
		peer = func(row units.Time) int { return rows[(int(row)+len(rows))%len(rows)][h.from] }
	}
	for t := h.start; t < h.start+units.Time(size); t++ {
		if peer(t/slot) != h.to || peer(t/slot-1) != h.to && t%slot < s.circuits.Guard {
			return false
		}
	}
	return !slices.ContainsFunc(s.Outages, func(o Outage) bool {
		return int(o.Output) == h.to && (o.Wavelength == nil || int(*o.Wavelength) == h.wavelength) && o.From <= h.start && h.start < o.To
	})
}

func TestEveryHopKeepsToTheSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawRelays(t, oneOf(t, Shortest, Spray, Earliest))
		if oneOf(t, false, true) {
			s.Circuit.ShortFlows = &ShortFlows{Below: 3, Routing: oneOf(t, Shortest, Spray, Earliest)}
		}
		if oneOf(t, false, false, true) {
			s.Buffer = &Buffer{Packets: number[units.Limit](t, 1, 6), Placement: oneOf(t, AtOutput, Shared)}
		}
		s.drawArrivals(t, 0)
		for i := range s.arrivals {
			if p := &s.arrivals[i]; p.Output == p.Input {
				p.Output = (p.Input + 1) % uint16(s.Inputs)
			}
		}
		backlog := s.relay(t)
		sending, waiting := map[hop]bool{}, map[hop]units.Size{} // by port and instant
		for _, p := range s.arrivals {
			at, ready := int(p.Input), p.At
			for _, h := range s.ways[p.Tag] {
				if h.from != at || h.start < ready || !s.allows(h, p.Size) {
					t.Fatalf("%+v is at port %d from %d, and cannot make the hop %+v", p, at, ready, h)
				}
				for now := ready; now < h.start; now++ {
					waiting[hop{from: at, start: now}] += units.Size(p.Size)
				}
				for now := h.start; now < h.start+units.Time(p.Size); now++ {
					instant := hop{from: at, wavelength: h.wavelength, start: now}
					if sending[instant] {
						t.Fatalf("two packets share %+v", instant)
					}
					sending[instant] = true
				}
				at, ready = h.to, h.start+units.Time(p.Size)+s.delay
			}
			if at != int(p.Output) && !s.dropped[p.Tag] || s.dropped[p.Tag] && s.Buffer == nil {
				t.Fatalf("%+v ends at port %d", p, at)
			}
			if limit := int(s.Circuit.MaxHops); s.Circuit.ShortFlows == nil && limit > 0 && len(s.ways[p.Tag]) > limit {
				t.Fatalf("%+v makes the hops %v", p, s.ways[p.Tag])
			}
		}
		var most units.Size
		for _, bytes := range waiting {
			most = max(most, bytes)
		}
		if s.Buffer == nil && backlog.PortBytes != most {
			t.Fatalf("at most %d bytes wait at a port, and the node says %d", most, backlog.PortBytes)
		}
	})
}

// soonest tries every way of at most so many hops. It returns when the best has its last start, and its hops.
func (s *relayScene) soonest(p wire.Packet, at int, ready units.Time, hopsLeft int, visited uint) (last units.Time, hops int) {
	const patience = 700
	last = wire.Never
	for to := 0; hopsLeft > 0 && to < int(s.Inputs); to++ {
		h := hop{from: at, to: to, start: ready}
		opens := func() bool {
			for h.wavelength = range int(s.Wavelengths) {
				if s.allows(h, p.Size) {
					return true
				}
			}
			return false
		}
		joined := func(row []int) bool { return slices.Contains(row[at*int(s.Wavelengths):][:s.Wavelengths], to) }
		if visited>>to&1 == 1 || !slices.ContainsFunc(s.circuits.Rows, joined) {
			continue
		}
		for h.start < ready+patience && !opens() {
			h.start++
		}
		start, more := h.start, 0
		if to != int(p.Output) {
			start, more = s.soonest(p, to, h.start+units.Time(p.Size)+s.delay, hopsLeft-1, visited|1<<to)
		}
		if start < last || start == last && more+1 < hops {
			last, hops = start, more+1
		}
	}
	return last, hops
}

func TestALonePacketArrivesWhenASearchOfEveryWaySays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawRelays(t, Earliest)
		input, ports := number(t, 0, int(s.Inputs)-1), int(s.Inputs)
		s.add(number[units.Time](t, 0, 100), number(t, 1, 6), input, (input+number(t, 1, ports-1))%ports, 0)
		p := s.arrivals[0]
		s.Circuit.MaxHops = number[units.Count](t, 1, 5)
		want, hops := s.soonest(p, input, p.At, int(s.Circuit.MaxHops), 1<<input)
		if want == wire.Never {
			return
		}
		s.relay(t)
		if way := s.ways[0]; way[len(way)-1].start != want || len(way) != hops {
			t.Fatalf("%+v takes %+v, and the last of %d hops could start at %d", p, way, hops, want)
		}
	})
}

func TestShortestTakesTheFewestHops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawRelays(t, Shortest)
		s.Outages = nil
		s.add(number[units.Time](t, 0, 100), 2, 0, number(t, 1, int(s.Inputs)-1), 0)
		s.relay(t)
		p, way := s.arrivals[0], s.ways[0]
		if fewer, _ := s.soonest(p, 0, p.At, len(way)-1, 1); fewer != wire.Never {
			t.Fatalf("%+v takes %+v, and a shorter way exists", p, way)
		}
		for peer := range int(s.Inputs) {
			onward := p
			onward.Output = uint16(peer)
			first, _ := s.soonest(onward, 0, p.At, 1, 1)
			if rest, _ := s.soonest(p, peer, 0, len(way)-1, 1<<peer); rest != wire.Never && first < way[0].start {
				t.Fatalf("%+v takes %+v, and the circuit to port %d is open at %d", p, way, peer, first)
			}
		}
	})
}

// burstOn returns the ways of some packets of 4 bytes that come at once, under rows of 8 ps with no guard.
func burstOn(t *testing.T, routing Routing, rows [][]int, output, packets int) map[slab.Handle][]hop {
	ports := units.Count(len(rows[0]))
	s := &relayScene{scene: &scene{circuits: wire.CircuitSlots{Slot: 8, Rows: rows}}}
	s.Config = Config{Inputs: ports, Outputs: ports, Wavelengths: 1, Circuit: &Circuit{Schedule: FromFile, Routing: routing}}
	for range packets {
		s.add(0, 4, 0, output, 0)
	}
	s.relay(t)
	return s.ways
}

func TestAPacketThatMissesItsWindowChoosesAnew(t *testing.T) {
	ways := burstOn(t, Earliest, [][]int{{1, dark, dark}, {2, dark, 1}, {dark, dark, dark}}, 1, 3)
	if want := []hop{{0, 2, 0, 8}, {2, 1, 0, 12}}; !slices.Equal(ways[2], want) {
		t.Errorf("the third packet takes %v, want %v", ways[2], want)
	}
}

func TestShortestPassesOverWindowsThatAreFull(t *testing.T) {
	ways := burstOn(t, Shortest, shaleRows(4, 2), 3, 4)
	if first, third := ways[0][0], ways[2][0]; first.to != 1 || third.to != 2 {
		t.Errorf("a window holds two packets, and the first and the third begin with %v and %v", first, third)
	}
}

func TestOperaHoldsEachPairOnceAndStaysConnected(t *testing.T) {
	for _, shape := range [][2]int{{2, 3}, {5, 3}, {16, 3}, {16, 4}, {30, 4}, {108, 6}} {
		ports, uplinks := shape[0], shape[1]
		rows := operaRows(ports, uplinks, random.Seed{Design: 7}.Stream(random.Schedule, 0))
		slots := map[route]int{}
		for slot, row := range rows {
			steady, before := newPortGraph(ports), rows[(slot+len(rows)-1)%len(rows)]
			for column, peer := range row {
				changes := column%uplinks == slot%uplinks
				if !changes && peer != before[column] {
					t.Fatalf("%v: uplink %d changes in slot %d", shape, column%uplinks, slot)
				}
				if peer != dark {
					slots[route{column / uplinks, peer}]++
				}
				if peer != dark && !changes {
					steady.add(column/uplinks, peer)
				}
			}
			if slices.Contains(steady.hopsTo(0), unreachable) {
				t.Fatalf("%v: the ports are not connected in slot %d", shape, slot)
			}
		}
		for pair, count := range slots {
			if len(slots) != ports*(ports-1) || count != uplinks*len(rows)/ports {
				t.Fatalf("%v: %d pairs are joined, and %v in %d of %d slots", shape, len(slots), pair, count, len(rows))
			}
		}
	}
}
