package report

import (
	"slices"
	"strings"

	"opsemu.example/opsemu"
)

// A lattice finds the points of a Grid by their cells, which number all combinations of values.
type lattice struct {
	dimensions []*dimension // those with more than one value
	points     map[int]*Point
	cells      []int // of each of the Grid's points
	modelOnly  bool
	targets    bool
}

// A column holds a key's value at each point of a Grid.
type column struct {
	key    string
	values []string
	tied   []tiedKey
}

// distinct returns each value once, in the order of the points.
func (c column) distinct() []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(c.values), func(value string) bool {
		again := seen[value]
		seen[value] = true
		return again
	})
}

// tie makes other a companion of c, if c's value decides other's at every point.
func (c *column) tie(other column) bool {
	valueAt := map[string]string{}
	for i, value := range c.values {
		if known, seen := valueAt[value]; seen && known != other.values[i] {
			return false
		}
		valueAt[value] = other.values[i]
	}
	c.tied = append(c.tied, tiedKey{other.key, valueAt})
	return true
}

// freeColumns returns the design and the keys that vary, with keys that move in step joined into one.
func freeColumns(g Grid) []column {
	all := []column{{key: designKey}}
	for _, key := range g.Keys {
		all = append(all, column{key: key})
	}
	for _, p := range g.Points {
		for k, value := range append([]string{p.Design}, p.Values...) {
			all[k].values = append(all[k].values, value)
		}
	}
	// A key can decide only keys with no more values than its own, so those with the most are asked first.
	counts := map[string]int{}
	for _, c := range all {
		counts[c.key] = len(c.distinct())
	}
	slices.SortStableFunc(all, func(a, b column) int { return counts[b.key] - counts[a.key] })
	var free []column
	for _, c := range all {
		placed := counts[c.key] < 2
		for i := 0; !placed && c.key != designKey && i < len(free); i++ {
			placed = free[i].tie(c)
		}
		if !placed {
			free = append(free, c)
		}
	}
	slices.SortFunc(free, func(a, b column) int { return slices.Index(g.Keys, a.key) - slices.Index(g.Keys, b.key) })
	return free
}

func newLattice(g Grid) lattice {
	l := lattice{points: map[int]*Point{}, cells: make([]int, len(g.Points)), modelOnly: g.ModelOnly, targets: g.Targets}
	stride := 1
	for _, c := range slices.Backward(freeColumns(g)) {
		d := newDimension(c.key, c.distinct())
		d.stride, d.tied = stride, c.tied
		index := map[string]int{}
		for i, value := range d.values {
			index[value] = i
		}
		for i, value := range c.values {
			l.cells[i] += stride * index[value]
		}
		stride *= len(d.values)
		l.dimensions = slices.Insert(l.dimensions, 0, d)
	}
	for i, cell := range l.cells {
		l.points[cell] = &g.Points[i]
	}
	return l
}

// result returns that of a cell, or nil.
func (l lattice) result(cell int) *opsemu.Result {
	if p := l.points[cell]; p != nil {
		return p.Result
	}
	return nil
}

// results returns those that some cells have.
func (l lattice) results(cells []int) (results []*opsemu.Result) {
	for _, cell := range cells {
		if r := l.result(cell); r != nil {
			results = append(results, r)
		}
	}
	return results
}

// describe names a cell's values in some dimensions: traffic.load 0.8, switch.fdl.lines 4.
func describe(cell int, dimensions []*dimension) string {
	var parts []string
	for _, d := range dimensions {
		for i, value := range d.valuesAt(cell) {
			if value != "" { // a design need not vary every key
				parts = append(parts, d.keys()[i]+" "+value)
			}
		}
	}
	return strings.Join(parts, ", ")
}
