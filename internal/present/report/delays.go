package report

import (
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
)

// delays shows the distribution of a run's delays, and what their mean is made of.
func delays(r *opsemu.Result) section {
	s := section{Heading: "Delay"}
	t := table{head("Delay", "p50", "p95", "p99", "p99.9", "Longest")}
	for _, q := range result.Delays() {
		v, ok := r.Quantiles[q]
		if !ok || v.Max == 0 || !slices.Contains(show.Shown(r), q) {
			continue
		}
		t = append(t, append([]cell{named(q)}, cells(show.Quantiles(v)...)...))
	}
	distribution := func(q opsemu.Quantity, noun, caption string) {
		s.plot("", tails(q.Definition().Title, noun, []figure.Series{tail("", r.Tails[q])}), caption)
	}
	distribution(opsemu.LatQ, "packets",
		"The share of delivered packets that wait in the switch longer than a given time.")
	spread := func(q opsemu.Quantity) float64 { return float64(r.Quantiles[q].Max - r.Quantiles[q].P50) }
	// The whole delay gets a plot only if it is more than the wait plus a constant.
	if wait := spread(opsemu.LatQ); math.Abs(spread(opsemu.LatEndToEnd)-wait) > 0.1*wait {
		distribution(opsemu.LatEndToEnd, "packets",
			"The share of delivered packets whose whole delay is longer than a given time.")
	}
	s.plot("", parts(r), "The parts of the mean delay.")
	distribution(opsemu.FCT, "flows", "The share of flows that take longer than a given time, or never complete.")
	s.tabulate(t)
	return s
}

// tail returns a distribution's curve. A result keeps a point wherever the share has fallen by a
// quarter, so steeper falls show that the delays come in steps, such as whole slots.
func tail(name string, points []opsemu.TailPoint) figure.Series {
	s := figure.Series{Name: name, Style: figure.Curve}
	if len(points) == 0 {
		return s
	}
	s.Points = []figure.Point{{X: float64(points[0].Delay), Measured: new(1.0)}}
	head, steep := min(len(points)-1, 10), 0
	for i, p := range points {
		s.Points = append(s.Points, figure.Point{X: float64(p.Delay), Measured: new(float64(p.Longer))})
		if 0 < i && i <= head && p.Longer < 0.73*points[i-1].Longer {
			steep++
		}
	}
	if 2*steep >= head {
		s.Style = figure.Steps
	}
	return s
}

// tails plots distributions. The times get a log axis if a linear one would crush half of a curve
// against its start.
func tails(label, noun string, curves []figure.Series) figure.Figure {
	f := figure.Figure{
		X:      figure.Axis{Label: label, Unit: figure.Seconds},
		Y:      figure.Axis{Label: "Share of " + noun + " that take longer", Log: true},
		Series: curves,
	}
	shortest, longest := math.Inf(1), 0.0
	for _, c := range curves {
		for _, p := range c.Points {
			shortest, longest = min(shortest, p.X), max(longest, p.X)
		}
	}
	if shortest >= longest { // all take the same time, which the table says
		return figure.Figure{}
	}
	for _, c := range curves {
		middle := slices.IndexFunc(c.Points, func(p figure.Point) bool { return *p.Measured <= 0.5 })
		f.X.Log = f.X.Log || middle >= 0 && c.Points[middle].X > 0 && c.Points[middle].X < longest/100
	}
	return f
}

func parts(r *opsemu.Result) figure.Figure {
	f := figure.Figure{Y: figure.Axis{Label: "Mean delay", Unit: figure.Seconds}}
	bars := figure.Series{Style: figure.Bars}
	inOrder := []opsemu.Quantity{
		opsemu.LatAccess, opsemu.LatQ, opsemu.LatProc, opsemu.LatSw, opsemu.LatSer, opsemu.LatProp, opsemu.LatEndToEnd,
	}
	for _, q := range inOrder {
		m := r.Metrics[q]
		if m.Measured == nil {
			return figure.Figure{}
		}
		if *m.Measured > 0 {
			bar := figure.Point{X: float64(len(bars.Points)), Measured: m.Measured, Interval: m.CI95}
			bars.Points = append(bars.Points, bar)
			f.X.Categories = append(f.X.Categories, q.Definition().Meaning+"\n"+show.Value(q, m.Measured))
		}
	}
	f.Series = []figure.Series{bars}
	if spansDecades(f.Series) { // a bar needs a 0 to start from
		f.Y.Log = true
		f.Series[0].Style = figure.Apart
	}
	return f
}
