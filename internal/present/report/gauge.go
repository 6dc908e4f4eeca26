package report

import (
	"cmp"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// gauge returns the gauge of a quantity's metric.
func gauge(q opsemu.Quantity) show.Gauge { return show.Gauge{Quantity: q} }

func axisOf(g show.Gauge) figure.Axis {
	d := g.Quantity.Definition()
	a := figure.Axis{Label: d.Title}
	if g.Class != "" {
		a.Label += " of " + g.Class
	}
	switch {
	case d.Unit == result.Duration:
		a.Unit = figure.Seconds
	case d.Unit == result.Delay:
		a.Label += ", " + cmp.Or(g.Quantile, "mean")
		a.Unit = figure.Seconds
	case d.Counts == result.LossEvent || d.Counts == result.ViolationEvent:
		a.Log = true
		a.Event = string(d.Counts)
	}
	return a
}

// subject opens a caption.
func subject(g show.Gauge) string {
	if g.Quantity.IsTime() {
		return axisOf(g).Label + " (" + g.String() + ")"
	}
	return axisOf(g).Label
}

func point(x float64, m opsemu.Metric) figure.Point {
	return figure.Point{X: x, Measured: m.Measured, Interval: m.CI95, Exact: m.Exact, Approx: m.Approx}
}

// best returns the exact value, or else the measured one, or else 0.
func best(m opsemu.Metric) float64 { return *cmp.Or(m.Exact, m.Measured, new(0.0)) }

// unseen reports whether a run saw none of something that can happen.
func unseen(m opsemu.Metric) bool {
	return m.Measured != nil && *m.Measured == 0 && m.CI95 != nil && m.CI95[1] > 0
}

func seconds(s *units.Seconds) string {
	if s == nil {
		return absent
	}
	return s.String()
}

// figureOf returns a figure of series on a gauge's axis. Values that span decades get a log axis.
func figureOf(g show.Gauge, x figure.Axis, legend string, series []figure.Series) figure.Figure {
	f := figure.Figure{X: x, Y: axisOf(g), Legend: legend, Series: series}
	f.Y.Log = f.Y.Log || spansDecades(series)
	return f
}

// spansDecades reports whether a linear axis would crush the least of some values, and a log axis can show them all.
func spansDecades(series []figure.Series) bool {
	least, most := math.Inf(1), 0.0
	for _, s := range series {
		for _, p := range s.Points {
			if y := cmp.Or(p.Measured, p.Exact, p.Approx); y != nil {
				least = min(least, *y)
				most = max(most, *y)
			}
		}
	}
	return least > 0 && most > 50*least
}

// unmarked explains, for a caption, the points that have no marker in a figure of some results.
func unmarked(f figure.Figure, results ...*opsemu.Result) (text string) {
	var impossible, missing bool
	for _, s := range f.Series {
		for _, p := range s.Points {
			missing = missing || p.Measured == nil
			surelyNone := p.Measured != nil && p.Interval != nil && p.Interval[1] == 0
			impossible = impossible || f.Y.Event != "" && surelyNone
		}
	}
	if impossible {
		text += " There is no marker where no " + f.Y.Event + " can occur."
	}
	drifts := func(r *opsemu.Result) bool { return r.WarningDetails.Has(fault.Unsettled) }
	if slices.ContainsFunc(results, drifts) {
		text += " A marker with no interval is from a run that had not settled, and may be far off."
	}
	grows := func(r *opsemu.Result) bool { return r.WarningDetails.Has(fault.NoSteadyState) }
	if missing && slices.ContainsFunc(results, grows) {
		text += " There is no marker where nothing was measured, as when a queue grows without end."
	} else if missing {
		text += " There is no marker where nothing was measured."
	}
	return text
}
