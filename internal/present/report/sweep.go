package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
)

// A Grid is a sweep and what came of it.
type Grid struct {
	Source
	Designs []opsemu.Design
	Keys    []string
	Points  []Point      // design by design, the last key varying fastest
	Gauges  []show.Gauge // for the table and the plots
	// Chosen says that the user named the Gauges. If not, the report also plots whatever else varies.
	Chosen    bool
	ModelOnly bool

	Targets  bool         // the points that meet them are marked
	Front    []show.Gauge // X and Y, if the points on their front are marked
	Findings []string     // on the marks
}

// A Point is one run of a Grid.
type Point struct {
	Design string   // its name
	Values []string // one for each key, as typed
	// Result is nil if the point failed or was not run. What grows with the ports is not read.
	Result  *opsemu.Result
	Failure string

	Meets, OnFront bool // it is shown to meet the sweep's targets, and no other beats it in both gauges of its front
}

// Sweep returns report.html and the SVG files of a grid. Their paths are relative to its folder.
func Sweep(g Grid) (files []save.File, err error) {
	l := newLayout(newLattice(g))
	p := page{Kind: "sweep", Title: "A sweep of " + show.Plural(len(g.Points), "point"),
		Answer: slices.Concat(g.Findings, l.findings(g.Gauges))}
	if len(g.Designs) == 1 {
		p.Title = cmp.Or(g.Designs[0].Name, p.Title)
	}
	if first := slices.IndexFunc(g.Points, func(p Point) bool { return p.Result != nil }); first >= 0 {
		p.About = append(l.ranges(), "The first point: "+show.Headline(g.Points[first].Result.Design))
		if g.Front != nil {
			p.Sections = append(p.Sections, l.front(g.Front[0], g.Front[1]))
		}
		p.Sections = append(p.Sections, l.plots(g.Gauges, g.Chosen))
		if !g.Chosen {
			p.Sections = append(p.Sections, l.otherPlots(g.Gauges))
		}
	}
	p.Sections = append(p.Sections,
		section{Heading: "Failed points", Notes: l.digest(func(p *Point) fault.Warnings { return fault.Warnings{{Text: p.Failure}} })},
		section{Heading: "Failed contracts", Notes: l.digest(func(p *Point) fault.Warnings {
			return show.BreachesOf("A point", show.Failed(p.resultOrEmpty()))
		})},
		section{Heading: "Warnings", Notes: l.digest(func(p *Point) fault.Warnings { return show.WarningsOf(p.resultOrEmpty()) })},
		l.listing(g.Gauges),
	)
	var inputs []string
	for _, point := range g.Points {
		inputs = append(inputs, point.resultOrEmpty().Design.Files()...)
	}
	p.Recipe, err = newRecipe(g.Source, g.Designs, inputs...)
	if err != nil {
		return nil, err
	}
	return p.files()
}

// Unsettled reports whether the point was run, and had not reached a steady state.
func (p Point) Unsettled() bool {
	return p.Result != nil && p.Result.Packets != nil && !p.Result.Window.Settled
}

func (p *Point) resultOrEmpty() *opsemu.Result {
	if p.Result == nil {
		return &opsemu.Result{}
	}
	return p.Result
}

// ranges says what was varied.
func (l lattice) ranges() (lines []string) {
	for _, d := range l.dimensions {
		values := strings.Join(d.values, ", ")
		if n := len(d.values); n > 12 {
			values = fmt.Sprintf("%s, from %s to %s", show.Plural(n, "value"), d.values[0], d.values[n-1])
		}
		lines = append(lines, d.name()+": "+values)
	}
	return lines
}

// plots shows each gauge in every panel. One that is 0 throughout is left out, unless the user chose it.
func (l layout) plots(gauges []show.Gauge, chosen bool) section {
	s := section{Heading: "Plots", Text: sentences(l.omissions())}
	for _, g := range gauges {
		if _, most := l.span(l.cells, g.Of); chosen || most > 0 || g.Quantity.IsDerived() || len(s.Plates) == 0 {
			l.plot(&s, g, l.panels.offsets)
		}
	}
	l.plotClasses(&s, gauges)
	return s
}

// plotClasses draws the loss of every class in one plot, if a single curve shows each.
func (l layout) plotClasses(s *section, gauges []show.Gauge) {
	var joint figure.Figure
	var curves []figure.Series
	for _, g := range gauges {
		if g.Class != "" && g.Quantity == opsemu.Loss && len(l.dimensions) == 1 {
			joint = l.figure(g, 0)
			joint.Series[0].Name = g.Class
			curves = append(curves, joint.Series[0])
		}
	}
	if len(curves) > 1 {
		joint = figureOf(gauge(opsemu.Loss), joint.X, "Class", curves)
		s.plot("loss-by-class.svg", joint, "The loss of each class against "+l.x.keys()+".")
	}
}

// otherPlots shows, in the last panel, whatever else varies.
func (l layout) otherPlots(shown []show.Gauge) section {
	s := section{Heading: "What else varies"}
	last := l.panels.offsets[len(l.panels.offsets)-1]
	others := []show.Gauge{{Quantity: opsemu.LatQ, Quantile: "p99"}, {Quantity: opsemu.FCT, Quantile: "p99"}}
	for _, q := range opsemu.Quantities() {
		if q.Definition().Plotted {
			others = append(others, gauge(q))
		}
	}
	// A figure that merely follows another is left out.
	follows := map[opsemu.Quantity]opsemu.Quantity{opsemu.LatEndToEnd: opsemu.LatQ, opsemu.SlotLoss: opsemu.Loss}
	for _, other := range others {
		_, size := l.span(l.plotted(last), other.Of)
		least, most := l.span(l.plotted(last), func(r *opsemu.Result) opsemu.Metric {
			own, beside := l.value(other.Of(r)), l.value(r.Metrics[follows[other.Quantity]])
			if own != nil && beside != nil {
				own = new(*own - *beside)
			}
			return opsemu.Metric{Measured: own}
		})
		if most-least > 0.05*size && !slices.Contains(shown, other) {
			l.plot(&s, other, []int{last})
		}
	}
	return s
}

// value returns the measured form of a metric or, in a sweep of models, the best that it has.
func (l lattice) value(m opsemu.Metric) *float64 {
	if l.modelOnly {
		return cmp.Or(m.Measured, m.Exact, m.Approx)
	}
	return m.Measured
}

// span returns the least and the greatest value in some cells, or 0 for both.
func (l lattice) span(cells []int, read func(*opsemu.Result) opsemu.Metric) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, at := range cells {
		if r := l.result(at); r != nil {
			if v := l.value(read(r)); v != nil {
				least, most = min(least, *v), max(most, *v)
			}
		}
	}
	if least > most {
		return 0, 0
	}
	return least, most
}

const mostNotes = 12

// digest gathers the points' messages. Of those that differ only in their figures it quotes the first.
func (l lattice) digest(messages func(*Point) fault.Warnings) (notes []string) {
	remarks := show.Remarks(l.cells, func(cell int) fault.Warnings { return messages(l.points[cell]) })
	for _, r := range remarks[:min(len(remarks), mostNotes)] {
		where := describe(l.cells[r.First], l.dimensions)
		if r.Others > 0 {
			where += ", and likewise at " + show.Plural(r.Others, "other point")
		}
		if where != "" {
			r.Text += " (At " + where + ".)"
		}
		notes = append(notes, r.Text)
	}
	if len(remarks) > mostNotes {
		notes = append(notes, fmt.Sprintf("And %s.", show.Plural(len(remarks)-mostNotes, "other message")))
	}
	return notes
}
