package report

import (
	"fmt"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
)

// A Comparison is several designs on the same arrivals, and how each differs from the first.
type Comparison struct {
	Source
	Names   []string
	Results []*opsemu.Result // in the same order
	Answer  []string
	Notes   []string
	Plotted []show.Gauge
	Rows    [][]Row // for each design after the first
}

// A Row is a gauge in the first design and in another, and the difference in words.
type Row struct {
	Gauge                    show.Gauge
	First, Other, Difference string
	Doubt                    string // says that the difference is within noise, or is empty
}

const distributionFile = "delay-distribution.svg"

// Plots returns the name of every plot that such a comparison can have, drawn or not.
func (c Comparison) Plots() []string {
	var names []string
	for _, g := range c.Plotted {
		names = append(names, g.String()+".svg")
	}
	return append(names, distributionFile, seriesFile)
}

// Compare returns report.html and the SVG files of a comparison. Their paths are relative to its folder.
func Compare(c Comparison) (files []save.File, err error) {
	p := page{
		Kind: "compare", Title: c.Names[0] + " against " + show.List(c.Names[1:]), Answer: c.Answer,
		Sections: []section{{Heading: "Warnings", Notes: c.Notes}, c.sideBySide(), c.course(), c.differences()},
	}
	if len(c.Names) > 3 {
		p.Title = c.Names[0] + " against " + show.Plural(len(c.Names)-1, "other design")
	}
	var designs []opsemu.Design
	for i, r := range c.Results {
		designs = append(designs, r.Design)
		p.About = append(p.About, c.Names[i]+": "+show.Switch(r.Design))
	}
	offered := show.Plural(c.Results[0].Packets.Offered, item(designs[0]))
	p.About = append(p.About, "The same arrivals for all: "+show.Traffic(designs[0])+"; "+offered)
	p.Recipe, err = newRecipe(c.Source, designs)
	if err != nil {
		return nil, err
	}
	return p.files()
}

func (c Comparison) sideBySide() section {
	s := section{Heading: "Side by side"}
	for i, g := range c.Plotted {
		series := figure.Series{Style: figure.Apart}
		for design, r := range c.Results {
			series.Points = append(series.Points, point(float64(design), g.Of(r)))
		}
		f := figureOf(g, figure.Axis{Categories: c.Names}, "", []figure.Series{series})
		s.plot(c.Plots()[i], f, subject(g)+" of each design."+unmarked(f, c.Results...))
	}
	var curves []figure.Series
	for i, r := range c.Results[:min(len(c.Results), figure.MaxSeries)] {
		if points := r.Tails[opsemu.LatEndToEnd]; len(points) > 0 {
			curves = append(curves, tail(c.Names[i], points))
		}
	}
	caption := "The share of delivered packets whose end-to-end delay is longer than a given time"
	if len(c.Results) > figure.MaxSeries {
		caption += fmt.Sprintf(", in the first %d designs", figure.MaxSeries)
	}
	s.plot(distributionFile, tails(opsemu.LatEndToEnd.Definition().Title, "packets", curves), caption+".")
	return s
}

func (c Comparison) course() section {
	s := section{Heading: "Over time"}
	n := min(len(c.Results), figure.MaxSeries)
	if strips, caption, ok := overTime(c.Names[:n], c.Results[:n]); ok {
		s.Plates = []plate{{file: seriesFile, picture: strips.Draw(), Caption: caption, Large: true}}
	}
	return s
}

func (c Comparison) differences() section {
	s := section{Heading: "Paired differences", Text: []string{
		"Each is a design's figure less that of " + c.Names[0] + ", on the same arrivals. Its ± is in its own unit. " +
			"It is within noise if its 95% interval holds 0.",
	}}
	for i, rows := range c.Rows {
		t := table{{
			{Text: "Figure", Label: true},
			{Text: c.Names[0], Class: "name"},
			{Text: c.Names[i+1], Class: "name"},
			{Text: "Difference (95%)"},
		}}
		for _, row := range rows {
			t = append(t, []cell{
				{Text: row.Gauge.String(), Remark: row.Gauge.Quantity.Definition().Meaning, Label: true},
				{Text: row.First}, {Text: row.Other}, {Text: row.Difference, Remark: row.Doubt},
			})
		}
		s.tabulate(t)
	}
	return s
}
