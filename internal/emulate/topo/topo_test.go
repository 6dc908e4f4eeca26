package topo

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"opsemu.example/opsemu/units"
)

// drawGraph returns a small network with one-way and parallel fibres, hosts, a fibre that is down, and many ties.
func drawGraph(random *rand.Rand) *Graph {
	nodes := make([]Node, 6)
	for range 2 {
		nodes[random.IntN(len(nodes))].Tier = Host
	}
	var fibres []Fibre
	for range 8 + random.IntN(16) {
		from := random.IntN(len(nodes))
		to := (from + 1 + random.IntN(len(nodes)-1)) % len(nodes)
		fibres = append(fibres, Fibre{From: from, To: to, Delay: units.Time(1 + random.IntN(3))})
	}
	g := New(nodes, fibres, []int{0, 1, 2, 3, 4, 5}, Rule{ByLength: random.IntN(2) == 0})
	return g.Without([]int{random.IntN(len(fibres))})
}

// A path is written out in full.
type path struct {
	nodes, fibres []int
	cost, delay   units.Time
}

// allPaths lists every loopless path, in the order of alternate routes.
func allPaths(g *Graph, from, to int) (paths []path) {
	var extend func(p path)
	extend = func(p path) {
		node := p.nodes[len(p.nodes)-1]
		if node == to {
			paths = append(paths, p)
			return
		}
		for i, f := range g.Fibres {
			forwards := node == from || g.Nodes[node].Tier != Host
			if f.From == node && forwards && !g.down[i] && !slices.Contains(p.nodes, f.To) {
				extend(path{append(slices.Clone(p.nodes), f.To), append(slices.Clone(p.fibres), i), p.cost + g.cost(&f), p.delay + f.Delay})
			}
		}
	}
	extend(path{nodes: []int{from}})
	slices.SortFunc(paths, func(a, b path) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), slices.Compare(a.nodes, b.nodes), slices.Compare(a.fibres, b.fibres))
	})
	return paths
}

func TestRoutesAgreeWithAListOfAllPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 150 {
		g := drawGraph(random)
		var mostHops int
		var longest units.Time
		for pair := range 36 {
			from, to := pair/6, pair%6
			if from == to {
				continue
			}
			paths := allPaths(g, from, to)
			var best [][]int
			var exits []uint16
			hops := 0
			for _, p := range paths {
				best = append(best, p.fibres)
				if p.cost == paths[0].cost {
					exits = append(exits, uint16(p.fibres[0]-g.first[from]))
					hops, longest = max(hops, len(p.fibres)), max(longest, p.delay)
				}
			}
			mostHops = max(mostHops, hops)
			slices.Sort(exits)
			if got := g.RoutesTo(to).Exits(from); !slices.Equal(got, slices.Compact(exits)) || g.Hops(from, to) != hops || g.Reaches(from, to) != (hops > 0) {
				t.Fatalf("from %d to %d the exits are %v, with %d hops; the paths are %v", from, to, got, g.Hops(from, to), paths)
			}
			if got := g.Loopless(from, to, 7); !slices.EqualFunc(got, best[:min(len(best), 7)], slices.Equal) {
				t.Fatalf("from %d to %d the best paths are %v, want the first of %v", from, to, got, best)
			}
		}
		if hops, delay := g.Longest(); hops != mostHops || delay != longest {
			t.Fatalf("the longest routes have %d hops and %v, want %d and %v", hops, delay, mostHops, longest)
		}
	}
}

// Node 0 reaches node 3 by way of 1, over either of two fibres, or by way of 2.
func TestLoadSplitsEvenlyAtEachNode(t *testing.T) {
	for lowestNext, want := range map[bool][]float64{false: {2, 2, 2, 5, 2}, true: {3, 3, 0, 7, 0}} {
		fibres := []Fibre{{From: 0, To: 1}, {From: 0, To: 1}, {From: 0, To: 2}, {From: 1, To: 3}, {From: 2, To: 3}}
		g := New(make([]Node, 4), fibres, []int{0, 3}, Rule{LowestNext: lowestNext})
		loads := make([]float64, len(fibres))
		g.Carry(1, []float64{6, 1, 0, 0}, loads)
		if !slices.EqualFunc(loads, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("with the lowest next node %v, the loads are %v, want %v", lowestNext, loads, want)
		}
	}
}
