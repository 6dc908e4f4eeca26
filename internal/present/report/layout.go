package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
)

// These bound a sweep's figures, however large it is.
const (
	mostPanels     = 6
	mostMarkers    = 1500 // of one gauge, over all its panels
	mostPerCurve   = 200
	mostCategories = 16
)

// A layout shares out a lattice's dimensions: one along X, some among the curves of a plot, and the
// rest among plots.
type layout struct {
	lattice
	x, curves, panels selection
}

// A selection is some combinations of the values of some dimensions. The cell of a point is the sum
// of an offset from each selection of a layout.
type selection struct {
	dimensions []*dimension
	offsets    []int
	all        int // how many combinations there are
}

// offsets returns the combinations of some dimensions' values that some point has, in order. Keys that
// are tied leave out the others.
func (l lattice) offsets(dimensions []*dimension) []int {
	offsets := make([]int, len(l.cells))
	for i, cell := range l.cells {
		for _, d := range dimensions {
			offsets[i] += d.index(cell) * d.stride
		}
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

// spread selects at most so many combinations, evenly, with the first and the last.
func (l lattice) spread(dimensions []*dimension, most int) selection {
	offsets := l.offsets(dimensions)
	s := selection{dimensions: dimensions, all: len(offsets)}
	count := min(s.all, most)
	for i := range count {
		s.offsets = append(s.offsets, offsets[(i*(s.all-1)+(count-1)/2)/max(count-1, 1)])
	}
	return s
}

func newLayout(l lattice) layout {
	rest := slices.Clone(l.dimensions)
	take := func(claim func(*dimension) int) []*dimension {
		if len(rest) == 0 {
			return nil
		}
		first := slices.MaxFunc(rest, func(a, b *dimension) int { return cmp.Compare(claim(a), claim(b)) })
		rest = slices.DeleteFunc(rest, func(d *dimension) bool { return d == first })
		return []*dimension{first}
	}
	x := take(claimToX)
	curves, panels := rest, []*dimension(nil)
	if len(l.offsets(rest)) > figure.MaxSeries {
		curves = take(func(d *dimension) int { return min(len(d.values), figure.MaxSeries) })
		panels = rest
	}
	out := layout{lattice: l, curves: l.spread(curves, figure.MaxSeries), panels: l.spread(panels, mostPanels)}
	most := mostCategories
	if x != nil && x[0].numbers != nil {
		most = min(mostPerCurve, mostMarkers/max(len(out.curves.offsets)*len(out.panels.offsets), 1))
	}
	out.x = l.spread(x, most)
	return out
}

// claimToX ranks numbers above names, and then by their count. Load is what readers expect there,
// so it yields only to a key with too many values for a curve each, or if it has just two itself.
func claimToX(d *dimension) int {
	n := 2 * len(d.values)
	switch {
	case d.numbers == nil:
		return -1e6 + n
	case d.key == "traffic.load" && len(d.values) > 2:
		return max(n, 2*figure.MaxSeries) + 1
	case d.key == "traffic.load":
		return n + 1
	}
	return n
}

// names returns the values of a cell in a selection's dimensions, and heading what they are values of.
func (s selection) names(cell int) string {
	return s.join(func(d *dimension) string { return strings.Join(d.valuesAt(cell), ", ") })
}

func (s selection) heading() string {
	var titles []string
	for _, d := range s.dimensions {
		for _, key := range d.keys() {
			titles = append(titles, keyTitle(key))
		}
	}
	return strings.Join(titles, ", ")
}

func (s selection) keys() string { return s.join((*dimension).name) }

func (s selection) join(word func(*dimension) string) string {
	var words []string
	for _, d := range s.dimensions {
		words = append(words, word(d))
	}
	return strings.Join(words, ", ")
}

// figure plots a gauge in one panel.
func (l layout) figure(g show.Gauge, panel int) figure.Figure {
	var x figure.Axis
	var numbers []float64
	if d := l.x.dimensions; d != nil && d[0].numbers != nil {
		x, numbers = d[0].axis, d[0].numbers
	} else {
		x.Label = l.x.heading()
		for _, offset := range l.x.offsets {
			x.Categories = append(x.Categories, cmp.Or(l.x.names(offset), l.points[l.cells[0]].Design))
		}
	}
	var curves []figure.Series
	for _, curve := range l.curves.offsets {
		s := figure.Series{Name: l.curves.names(curve)}
		for i, offset := range l.x.offsets {
			if l.points[panel+curve+offset] == nil {
				continue
			}
			at := float64(i)
			if numbers != nil {
				at = numbers[l.x.dimensions[0].index(offset)]
			}
			s.Points = append(s.Points, point(at, g.Of(l.result(panel+curve+offset))))
		}
		if s.Points != nil {
			curves = append(curves, s)
		}
	}
	legend := l.curves.heading()
	if l.panels.dimensions != nil { // a picture's file must say which panel it is
		legend = l.panels.heading() + ": " + l.panels.names(panel) + ". " + legend
	}
	return figureOf(g, x, legend, curves)
}

// plotted returns the cells that a panel shows.
func (l layout) plotted(panel int) (cells []int) {
	for _, curve := range l.curves.offsets {
		for _, offset := range l.x.offsets {
			cells = append(cells, panel+curve+offset)
		}
	}
	return cells
}

// plot adds a gauge's panels to a section.
func (l layout) plot(s *section, g show.Gauge, panels []int) {
	for i, panel := range panels {
		file, caption := g.String()+".svg", subject(g)
		if i > 0 {
			file = fmt.Sprintf("%s-%d.svg", g.String(), i+1)
		}
		if l.x.dimensions != nil {
			caption += " against " + l.x.keys()
		}
		if l.panels.dimensions != nil {
			caption += ", with " + describe(panel, l.panels.dimensions)
		}
		f := l.figure(g, panel)
		if l.modelOnly {
			s.plot(file, f, caption+", by the models.")
		} else {
			s.plot(file, f, caption+"."+unmarked(f, l.results(l.plotted(panel))...))
		}
	}
}

// omissions says what the plots leave out.
func (l layout) omissions() string {
	var parts []string
	for _, s := range []selection{l.x, l.curves, l.panels} {
		if len(s.offsets) < s.all {
			var names []string
			for _, d := range s.dimensions {
				names = append(names, d.name())
			}
			parts = append(parts, fmt.Sprintf("%d of the %s values of %s",
				len(s.offsets), show.Count(int64(s.all)), strings.Join(names, " with ")))
		}
	}
	if parts == nil {
		return ""
	}
	return "To stay readable, the plots show " + show.List(parts) + ", evenly spread. results.csv has every point."
}
