package opswitch

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// drawRotations gives a scene a row for each shift of its ports, and some more that are short or differ little from the last.
func (s *relayScene) drawRotations(source *rand.Rand) {
	ports := int(s.Inputs)
	add := func(shift int, window units.Time) {
		row := make([]int, ports)
		for port := range row {
			row[port] = (port + shift) % ports
		}
		s.circuits.Rows = append(s.circuits.Rows, row)
		s.circuits.Lengths = append(s.circuits.Lengths, s.circuits.Guard+window)
	}
	for _, shift := range source.Perm(ports - 1) {
		add(shift+1, units.Time(6+source.IntN(30)))
		switch source.IntN(4) {
		case 0:
			add(shift+1, 10)
			row := s.circuits.Rows[len(s.circuits.Rows)-1]
			a, b := source.IntN(ports), source.IntN(ports)
			if row[a] != b && row[b] != a {
				row[a], row[b] = row[b], row[a]
			}
		case 1:
			add(1+source.IntN(ports-1), 1)
		}
	}
}

// drawStreams adds bursts of packets that are mostly of one size. Each port keeps to an output for a while.
func (s *relayScene) drawStreams(t *rapid.T, source *rand.Rand) {
	ports, usual := int(s.Inputs), number[uint32](t, 1, 4)
	odds, gaps := oneOf(t, 3, 30, 1000), oneOf(t, 2, 3, 6)
	outputs := make([]int, ports)
	var now units.Time
	for len(s.arrivals) < 400 {
		now += units.Time(source.IntN(gaps))
		input, size := source.IntN(ports), usual
		if source.IntN(odds) == 0 {
			size = 1 + source.Uint32N(6)
		}
		if source.IntN(odds) == 0 || outputs[input] == 0 {
			outputs[input] = 1 + source.IntN(ports-1)
		}
		for range 1 + source.IntN(8)/7*source.IntN(12) {
			s.arrivals = append(s.arrivals, wire.Packet{
				At: now, Born: now, Size: size, Tag: slab.Handle(len(s.arrivals)), Input: uint16(input), Output: uint16((input + outputs[input]) % ports),
			})
		}
	}
}

// backlogs returns that of each pair of ports at which a packet has waited.
func (s *relayScene) backlogs() map[[2]int]wire.Backlog {
	all := map[[2]int]wire.Backlog{}
	switch n := s.node.(type) {
	case *circuitSwitch:
		for _, e := range n.used {
			all[[2]int{e.input, e.output}] = e.backlog
		}
	case *timetable:
		for i, q := range n.pairs {
			if q != nil {
				all[[2]int{i / n.Outputs, i % n.Outputs}] = q.peak
			}
		}
	}
	maps.DeleteFunc(all, func(_ [2]int, b wire.Backlog) bool { return b.Max == 0 })
	return all
}

// A port whose shared buffer has a limit books nothing, and has an event for each packet.
func TestBookedPacketsGoAsQueuedOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &relayScene{scene: &scene{seed: rapid.Uint64().Draw(t, "seed")}, delay: oneOf[units.Time](t, 0, 0, 3, 20, 300)}
		source := rand.New(rand.NewPCG(s.seed, 3))
		s.Inputs, s.Wavelengths = number[units.Count](t, 3, 6), 1
		s.Outputs, s.Circuit = s.Inputs, &Circuit{Schedule: FromFile, Routing: oneOf(t, TwoHop, TwoHop, TwoHop, Direct)}
		s.circuits.Guard, s.circuits.Slot = number[units.Time](t, 0, 3), 12
		s.drawRotations(source)
		s.drawStreams(t, source)
		worst, ways, backlogs := s.relay(t), s.ways, s.backlogs()
		s.Buffer = &Buffer{Packets: 1e6, Placement: Shared}
		wantWorst := s.relay(t)
		for _, p := range s.arrivals {
			if !slices.Equal(ways[p.Tag], s.ways[p.Tag]) {
				t.Fatalf("%+v makes the hops %v, want %v", p, ways[p.Tag], s.ways[p.Tag])
			}
		}
		for pair, want := range s.backlogs() {
			if backlogs[pair] != want {
				t.Fatalf("the backlog of %v is %v, want %v", pair, backlogs[pair], want)
			}
		}
		if worst.PortBytes != wantWorst.PortBytes {
			t.Fatalf("the most at a port is %v, want %v", worst.PortBytes, wantWorst.PortBytes)
		}
	})
}

// Port 1 has 2 ps for its output in each cycle of 18, and port 0 has time to spare.
func TestARelayTakesNoPacketThatFitsNoneOfItsWindows(t *testing.T) {
	s := &relayScene{scene: &scene{arrivals: []wire.Packet{{Size: 5, Output: 2}}}, delay: 100}
	s.Inputs, s.Outputs, s.Wavelengths = 3, 3, 1
	s.Circuit = &Circuit{Schedule: FromFile, Routing: TwoHop}
	s.circuits = wire.CircuitSlots{Slot: 8, Rows: [][]int{{1, dark, dark}, {dark, 2, dark}, {2, dark, dark}}, Lengths: []units.Time{8, 2, 8}}
	s.relay(t)
	if want := []hop{{from: 0, to: 2, start: 10}}; !slices.Equal(s.ways[0], want) {
		t.Errorf("the packet makes the hops %v, want %v", s.ways[0], want)
	}
}
