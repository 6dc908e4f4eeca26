package report

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
)

// front plots one gauge against another at every point, and lists the points that no other beats in both.
func (l lattice) front(x, y show.Gauge) section {
	s := section{Heading: "The front"}
	beaten := figure.Series{Name: "Beaten", Style: figure.Apart}
	front := figure.Series{Name: "On the front"}
	var listed []int
	for i, at := range l.byValue(x) {
		p := point(*l.value(x.Of(l.result(at))), y.Of(l.result(at)))
		p.Measured, p.Exact, p.Approx = l.value(y.Of(l.result(at))), nil, nil
		if l.points[at].OnFront {
			front.Points, listed = append(front.Points, p), append(listed, at)
		} else if i%(len(l.cells)/mostMarkers+1) == 0 {
			if !unseen(y.Of(l.result(at))) { // the bars of so many would hide the front
				p.Interval = nil
			}
			beaten.Points = append(beaten.Points, p)
		}
	}
	across := axisOf(x)
	across.Decades = across.Log
	f := figureOf(y, across, "", []figure.Series{front, beaten})
	s.plot("front.svg", f, fmt.Sprintf("%s against %v. No point beats one on the front in both.", subject(y), x))
	columns := slices.Concat(x.Columns(l.modelOnly), y.Columns(l.modelOnly))
	t := table{l.headings(columns)}
	for _, at := range listed[:min(len(listed), mostRows)] {
		t = append(t, l.row(at, columns))
	}
	s.tabulate(t)
	return s
}

// byValue returns the cells that have a gauge, in rising order of it.
func (l lattice) byValue(g show.Gauge) []int {
	value := func(at int) *float64 { return l.value(g.Of(l.result(at))) }
	cells := slices.DeleteFunc(slices.Clone(l.cells), func(at int) bool { return value(at) == nil })
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(*value(a), *value(b)) })
	return cells
}
