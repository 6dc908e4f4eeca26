package opsemu_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

// byteTime is how long a byte takes at the default rate, 100 Gb/s.
const byteTime = 80 * units.Picosecond

// replayTrace plays packets through a design, and returns what became of each, in the order given.
// Only their Time, Size, Input and Output are read. No two may share a time and an input.
func replayTrace(t *testing.T, design string, packets []opsemu.Departure) []opsemu.Departure {
	t.Helper()
	byTime := func(a, b opsemu.Departure) int { return cmp.Compare(a.Time, b.Time) }
	_, departures := designtest.Record(t, design, traceOf(t, slices.SortedFunc(slices.Values(packets), byTime))...)
	if len(departures) != len(packets) {
		t.Fatalf("%d packets were offered, and %d left", len(packets), len(departures))
	}
	ordered := make([]opsemu.Departure, len(packets))
	for i, p := range packets {
		same := func(d opsemu.Departure) bool { return d.Time == p.Time && d.Input == p.Input }
		ordered[i] = departures[slices.IndexFunc(departures, same)]
	}
	return ordered
}

// A slowDeflector is a bufferless network of one wavelength. Deflection makes random choices, so the
// model tries them all, and tells whether any leads to the departures that were seen.
type slowDeflector struct {
	lengths    [][]units.Time // 0 where there is no link
	hops       [][]int        // of the shortest path between two nodes
	maxHops    int
	free       map[[2]int]units.Time // when each fibre is
	deflection bool                  // whether the explanation that was found has one
}

// A wanderer is a packet that waits to be placed at a node.
type wanderer struct {
	seen       opsemu.Departure
	at         units.Time
	node, hops int
	refused    bool // by all the shortest paths from this node
}

// placedBefore orders packets by time and node. There, those in transit come before new ones, and
// among each, all try the shortest paths before any is deflected.
func placedBefore(a, b wanderer) int {
	stage := func(w wanderer) (stage int) {
		if w.hops == 0 {
			stage = 2
		}
		if w.refused {
			stage++
		}
		return stage
	}
	return cmp.Or(cmp.Compare(a.at, b.at), a.node-b.node, stage(a)-stage(b))
}

func (n *slowDeflector) explains(packets []wanderer) bool {
	if len(packets) == 0 {
		return true
	}
	first := slices.MinFunc(packets, placedBefore)
	for i, w := range packets {
		if placedBefore(w, first) == 0 && n.place(w, slices.Concat(packets[:i], packets[i+1:])) {
			return true
		}
	}
	return false
}

// place tries each thing that could happen to w next.
func (n *slowDeflector) place(w wanderer, others []wanderer) bool {
	if w.hops == n.maxHops {
		return w.seen.Drop == "hop-limit" && n.explains(others)
	}
	blocked := true
	for next, length := range n.lengths[w.node] {
		shortest := n.hops[next][w.seen.Output] < n.hops[w.node][w.seen.Output]
		if length == 0 || shortest == w.refused || n.free[[2]int{w.node, next}] > w.at {
			continue
		}
		blocked = false
		if n.send(w, next, others) {
			n.deflection = n.deflection || w.refused
			return true
		}
	}
	if blocked && !w.refused {
		w.refused = true
		return n.explains(append(others, w))
	}
	return blocked && w.seen.Drop == "no-channel" && n.explains(others)
}

func (n *slowDeflector) send(w wanderer, next int, others []wanderer) bool {
	fibre := [2]int{w.node, next}
	sending := byteTime * units.Time(w.seen.Size)
	defer func(was units.Time) { n.free[fibre] = was }(n.free[fibre])
	n.free[fibre] = w.at + sending
	w = wanderer{seen: w.seen, at: w.at + n.lengths[w.node][next], node: next, hops: w.hops + 1}
	if next == w.seen.Output {
		return w.seen.LastBit == w.at+sending && n.explains(others)
	}
	late := w.seen.Drop == "" && w.at > w.seen.LastBit
	return !late && n.explains(append(slices.Clone(others), w))
}

// drawDeflector returns a connected network whose lengths are whole steps, and its links as YAML.
func drawDeflector(random *rand.Rand, step units.Time, steps int) (*slowDeflector, string) {
	nodes := 4 + random.IntN(2)
	n := &slowDeflector{maxHops: 3 + random.IntN(2), free: map[[2]int]units.Time{}}
	var links []string
	for node := range nodes {
		n.lengths = append(n.lengths, make([]units.Time, nodes))
		n.hops = append(n.hops, slices.Repeat([]int{nodes}, nodes))
		n.hops[node][node] = 0
		for i, other := range random.Perm(node) {
			if i == 0 || random.IntN(2) == 0 {
				length := step * units.Time(1+random.IntN(steps))
				n.lengths[node][other], n.lengths[other][node] = length, length
				n.hops[node][other], n.hops[other][node] = 1, 1
				links = append(links, fmt.Sprintf(`{from: "%d", to: "%d", length: %dps}`, node, other, length))
			}
		}
	}
	for via := range nodes {
		for from := range nodes {
			for to := range nodes {
				n.hops[from][to] = min(n.hops[from][to], n.hops[from][via]+n.hops[via][to])
			}
		}
	}
	return n, strings.Join(links, ", ")
}

func TestDeflectionAgreesWithASlowModel(t *testing.T) {
	const slot, networks = 128 * units.Nanosecond, 30
	deflecting := 0
	for seed := range uint64(networks) {
		random := rand.New(rand.NewPCG(seed, 0))
		step, steps, framing := units.Picosecond, 200_000, ""
		if seed%2 == 0 {
			step, steps, framing = slot, 2, "\nframing: {slot: 128ns}"
		}
		slow, links := drawDeflector(random, step, steps)
		nodes := len(slow.lengths)
		var packets []opsemu.Departure
		for input := range nodes {
			start := step * units.Time(random.IntN(steps))
			for i := range units.Time(3) {
				output := (input + 1 + random.IntN(nodes-1)) % nodes
				packets = append(packets, opsemu.Departure{Time: start + i*slot, Size: 1500, Input: input, Output: output})
			}
		}
		design := fmt.Sprintf("network: {routing: deflection, max_hops: %d, links: [%s]}%s", slow.maxHops, links, framing)
		departures := replayTrace(t, design, packets)
		var wanderers []wanderer
		for _, d := range departures {
			wanderers = append(wanderers, wanderer{seen: d, at: d.Time, node: d.Input})
		}
		if !slow.explains(wanderers) {
			t.Fatalf("no choices that deflection allows lead to %+v\nin %s", departures, design)
		}
		if slow.deflection {
			deflecting++
		}
	}
	if deflecting < networks/2 {
		t.Errorf("only %d of %d networks deflected a packet, which tests too little", deflecting, networks)
	}
}

// Node 1 reaches node 4 by way of 2 or 3, and node 0 directly. The fibres' lengths tell the ways apart.
func TestDeflectionDrawsEvenlyAmongEqualOutputs(t *testing.T) {
	const design = `
network:
  routing: deflection
  links: [{from: "5", to: "1"}, {from: "1", to: "0"}, {from: "1", to: "2"}, {from: "1", to: "3", length: 2us},
          {from: "2", to: "4"}, {from: "3", to: "4"}]
link: {length: 1us}`
	const gap, sending = 10 * units.Microsecond, 1500 * byteTime
	var alone, behind []opsemu.Departure
	for i := range units.Time(400) {
		alone = append(alone, opsemu.Departure{Time: i * gap, Size: 1500, Input: 1, Output: 4})
		// The first of these holds the fibre from 1 to 0, so the second goes to 2, 3 or 5 and back.
		behind = append(behind, opsemu.Departure{Time: i * gap, Size: 1500, Input: 5, Output: 0},
			opsemu.Departure{Time: i*gap + units.Microsecond + 1, Size: 1500, Input: 1, Output: 0})
	}
	takes := func(delay units.Time) func(opsemu.Departure) bool {
		return func(d opsemu.Departure) bool { return d.LastBit-d.Time == delay+sending }
	}
	designtest.Share(t, "the share by node 3", replayTrace(t, design, alone), takes(3*units.Microsecond), 0.5)
	deflected := slices.DeleteFunc(replayTrace(t, design, behind), func(d opsemu.Departure) bool { return d.Input == 5 })
	designtest.Share(t, "the share deflected to node 3", deflected, takes(5*units.Microsecond), 1.0/3)
}
