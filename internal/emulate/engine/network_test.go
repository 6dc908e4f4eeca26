package engine_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A slowNetwork has one wavelength, and at each output some delay lines or else an unlimited queue.
type slowNetwork struct {
	lengths    [][]units.Time // 0 where there is no link
	delays     []units.Time   // nil for queues
	processing units.Time
	free       map[[2]int]units.Time
}

// next returns the lowest neighbour that is on a way of the fewest hops, and how many those are.
func (n *slowNetwork) next(from, to int, visited uint) (next, hops int) {
	if from == to {
		return to, 0
	}
	hops = math.MaxInt32
	for via, length := range n.lengths[from] {
		if length > 0 && visited>>via&1 == 0 {
			if _, rest := n.next(via, to, visited|1<<from); rest+1 < hops {
				next, hops = via, rest+1
			}
		}
	}
	return next, hops
}

// play moves the earliest packet one hop, again and again. It returns each one's last bit, or 0 if it was lost.
func (n *slowNetwork) play(packets []traffic.Packet) []units.Time {
	lastBits := make([]units.Time, len(packets))
	for {
		first := slices.MinFunc(packets, func(a, b traffic.Packet) int { return cmp.Compare(a.Time, b.Time) })
		if first.Time == wire.Never {
			return lastBits
		}
		i := slices.Index(packets, first)
		p := &packets[i]
		next, _ := n.next(p.Input, p.Output, 0)
		fibre, length := [2]int{p.Input, next}, 80*units.Time(p.Size)
		start := max(p.Time, n.free[fibre])
		if n.delays != nil {
			line := slices.IndexFunc(n.delays, func(delay units.Time) bool { return p.Time+delay >= start })
			if line < 0 {
				p.Time = wire.Never
				continue
			}
			start = p.Time + n.delays[line]
		}
		n.free[fibre] = start + length
		p.Time, p.Input = start+n.processing+n.lengths[p.Input][next], next
		if next == p.Output {
			lastBits[i], p.Time = p.Time+length, wire.Never
		} else if n.delays == nil { // a queue takes in the whole packet
			p.Time += length
		}
	}
}

func TestRandomNetworksAgreeWithASlowOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		nodes := 2 + random.IntN(5)
		slow := slowNetwork{processing: units.Time(random.IntN(9000)), free: map[[2]int]units.Time{}}
		d := opsemu.Design{Network: &network.Config{Routing: network.Shortest}, Switch: opswitch.Config{ProcessingTime: slow.processing}}
		for node := range nodes {
			slow.lengths = append(slow.lengths, make([]units.Time, nodes))
			for i, other := range random.Perm(node) {
				if i == 0 || random.IntN(3) == 0 {
					length := units.Time(1 + random.IntN(1<<(5+random.IntN(16))))
					slow.lengths[node][other], slow.lengths[other][node] = length, length
					d.Network.Links = append(d.Network.Links, network.Link{From: fmt.Sprint(node), To: fmt.Sprint(other), Length: units.Delay(length)})
				}
			}
		}
		if random.IntN(3) == 0 {
			d.Switch.Buffer = &opswitch.Buffer{Packets: units.Unlimited}
		} else {
			d.Switch.FDL = &fdl.Config{Lines: new(units.Count(random.IntN(3))), Step: 70_001}
			slow.delays = d.Switch.FDL.Set().Delays()
		}
		// No two packets overlap at an input, and times this fine all but rule out ties.
		var packets []traffic.Packet
		for input := range nodes {
			for now := units.Time(0); now < 3000*ns; {
				p := traffic.Packet{Time: now + units.Time(random.IntN(90_000)), Size: units.Size(64 + random.IntN(1400)), Input: input}
				p.Output = (input + 1 + random.IntN(nodes-1)) % nodes
				packets, now = append(packets, p), p.Time+80*units.Time(p.Size)+1
			}
		}
		slices.SortFunc(packets, func(a, b traffic.Packet) int { return cmp.Compare(a.Time, b.Time) })
		d.Traffic = traffic.Config{Model: traffic.FromSource, Open: play(packets...)}
		var got []units.Time
		keep := func(p opsemu.Departure) error {
			got = append(got, p.LastBit)
			return nil
		}
		if _, err := (opsemu.Runner{Departures: keep}).Run(t.Context(), d); err != nil {
			t.Fatal(err)
		}
		if want := slow.play(slices.Clone(packets)); !slices.Equal(got, want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	})
}

func TestANetworkOfOneLinkIsASingleOutput(t *testing.T) {
	const common = "link: {length: 1km}\ntraffic: {load: 0.8, size_distribution: exponential}\n"
	single := measure(t, common+"switch: {inputs: 1, fdl: {lines: 4}}")
	linked := measure(t, common+"switch: {fdl: {lines: 4}}\nnetwork: {topology: line, nodes: 2}")
	for _, q := range []opsemu.Quantity{opsemu.Loss, opsemu.LatQ} {
		agrees(t, linked, q, *single.Metrics[q].Exact, 0)
	}
}

func TestNetworksAgreeWithTheirModels(t *testing.T) {
	calls := measure(t, `
network: {topology: line, nodes: 3}
link: {length: 1km}
switch: {wavelengths: 4, conversion: {mode: full}}
traffic: {model: calls, load: 0.7, holding: 1ms}`)
	agrees(t, calls, opsemu.Loss, *calls.Metrics[opsemu.Loss].Exact, 0)
	// On a ring of five, two nodes are one hop away and two are two.
	ring := measure(t, "network: {topology: ring, nodes: 5}\nlink: {length: 10m}\nswitch: {buffer: {packets: unlimited}}\ntraffic: {load: 0.5}")
	agrees(t, ring, opsemu.HopCount, 1.5, 0)
}
