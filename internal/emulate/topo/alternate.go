package topo

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Loopless returns the best paths between two ports that pass no node twice, at most count of them.
// Each is a list of fibres. They come by the metric, then by their nodes' numbers, and then by their fibres'.
// The graph keeps them, so the caller must not change them.
func (g *Graph) Loopless(input, output, count int) [][]int {
	key := [3]int{input, output, count}
	paths, known := g.paths.Load(key)
	if !known {
		paths = g.findLoopless(input, output, count)
		g.paths.Store(key, paths)
	}
	return paths.([][]int)
}

// findLoopless is Yen's method: each later path follows an earlier one to some node, and there takes the best
// way on by a fibre that no path with the same beginning has taken. It makes one search for each hop
// of each path but the last.
func (g *Graph) findLoopless(input, output, count int) (paths [][]int) {
	var candidates [][]int
	offer := func(root []int, node int, closed []bool) {
		path := g.search(g.Endpoints[output], closed).extend(slices.Clone(root), node)
		known := slices.ContainsFunc(candidates, func(other []int) bool { return slices.Equal(path, other) })
		if path != nil && !known {
			candidates = append(candidates, path)
		}
	}
	offer(nil, g.Endpoints[input], g.down)
	for len(candidates) > 0 {
		slices.SortFunc(candidates, g.comparePaths)
		best := candidates[0]
		paths, candidates = append(paths, best), candidates[1:]
		if len(paths) == count {
			break
		}
		closed := slices.Clone(g.down)
		for hop, fibre := range best {
			for _, path := range paths {
				if len(path) > hop && slices.Equal(path[:hop], best[:hop]) {
					closed[path[hop]] = true
				}
			}
			node := g.Fibres[fibre].From
			offer(best[:hop], node, closed)
			for _, back := range g.into[node] {
				closed[back] = true
			}
		}
	}
	return paths
}

// extend appends the lowest of the shortest paths from a node. It returns nil if there is none.
func (s *search) extend(path []int, node int) []int {
	if s.distances[node] == wire.Never {
		return nil
	}
	for node != s.destination {
		fibre := s.first[node] + int(s.exits(nil, node, true)[0])
		path, node = append(path, fibre), s.Fibres[fibre].To
	}
	return path
}

func (g *Graph) comparePaths(a, b []int) int {
	length := func(path []int) (sum units.Time) {
		for _, fibre := range path {
			sum += g.cost(&g.Fibres[fibre])
		}
		return sum
	}
	byNode := func(a, b int) int { return g.Fibres[a].To - g.Fibres[b].To }
	return cmp.Or(cmp.Compare(length(a), length(b)), slices.CompareFunc(a, b, byNode), slices.Compare(a, b))
}
