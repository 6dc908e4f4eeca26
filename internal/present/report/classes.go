package report

import (
	"math"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
)

// tableOf dresses rows whose first column names them.
func tableOf(rows [][]string) (t table) {
	for _, row := range rows {
		t = append(t, head(row[0], row[1:]...))
	}
	return t
}

// classes sets the classes of traffic side by side.
func classes(r *opsemu.Result) section {
	s := section{Heading: "Classes"}
	if r.Classes == nil {
		return s
	}
	var names []string
	var delays []figure.Series
	losses := figure.Series{Style: figure.Apart}
	for i, class := range r.Classes {
		names = append(names, class.Name)
		losses.Points = append(losses.Points, point(float64(i), class.Metrics[opsemu.Loss]))
		delays = append(delays, tail(class.Name, class.Tails[opsemu.LatEndToEnd]))
	}
	f := figureOf(gauge(opsemu.Loss), figure.Axis{Categories: names}, "", []figure.Series{losses})
	s.plot("", f, "The loss of each class."+unmarked(f))
	s.plot("", tails(opsemu.LatEndToEnd.Definition().Title, "packets", delays),
		"The share of each class's delivered packets whose whole delay is longer than a given time.")
	s.tabulate(tableOf(show.Classes(r)))
	return s
}

// flows plots slowdown against size, for all the traffic or else for each class.
func flows(r *opsemu.Result) section {
	s := section{Heading: "Flows by size"}
	if len(r.FlowSizes) < 2 {
		return s
	}
	curve := func(name string, sizes []opsemu.FlowSize, pick func(opsemu.Spread) *float64) figure.Series {
		series := figure.Series{Name: name}
		for _, size := range sizes {
			middle := math.Sqrt(float64(size.From) * float64(size.To))
			series.Points = append(series.Points, figure.Point{X: middle, Measured: pick(size.Slowdown)})
		}
		return series
	}
	mean := func(s opsemu.Spread) *float64 { return s.Mean }
	p99 := func(s opsemu.Spread) *float64 { return s.P99 }
	f := figure.Figure{
		X:      figure.Axis{Label: "Flow size", Unit: figure.Bytes, Log: true, Decades: true},
		Y:      figure.Axis{Label: opsemu.Slowdown.Definition().Title, Log: true, Whole: true},
		Series: []figure.Series{curve("mean", r.FlowSizes, mean), curve("p99", r.FlowSizes, p99)},
	}
	s.plot("", f, "A flow's completion time over what it would be alone on an ideal switch, for each decade of sizes, "+
		"drawn at its middle.")
	f.Series = nil
	for _, class := range r.Classes {
		if class.FlowSizes != nil {
			f.Series = append(f.Series, curve(class.Name, class.FlowSizes, mean))
		}
	}
	if len(f.Series) > 1 {
		s.plot("", f, "The mean slowdown of each class.")
	}
	s.tabulate(tableOf(show.FlowSizes(r.FlowSizes)))
	return s
}
