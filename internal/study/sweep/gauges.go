package sweep

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/show"
)

// readGauges returns those that a flag names, each once, or nil.
func (s Sweep) readGauges(g *grid, flag string, names []string) (gauges []show.Gauge, err error) {
	for _, name := range names {
		figure, err := gauge.Parse(name, g.derived()...)
		if err == nil {
			err = s.checkGauge(g, figure)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %w", flag, err)
		}
		if !slices.Contains(gauges, show.Gauge(figure)) {
			gauges = append(gauges, show.Gauge(figure))
		}
	}
	return gauges, nil
}

// derived returns the names of the figures that the grid's designs derive.
func (g *grid) derived() (names []string) {
	for _, d := range g.designs {
		names = append(names, gauge.DerivedNames(d.Derived)...)
	}
	if len(g.points) > 0 { // a plan has only points, and a sweep may vary an expression
		first, _ := g.points[0].design() // checking has made it before
		names = append(names, gauge.DerivedNames(first.Derived)...)
	}
	return names
}

// chooses reports whether the user has named figures.
func (s Sweep) chooses() bool { return len(s.Metrics)+len(s.Targets)+len(s.Pareto) > 0 }

// suitedGauges returns what leads a study of these points, and then the loss and the wait, so far as
// a table has room for them. The derived figures follow.
func suitedGauges(points []report.Point) []show.Gauge {
	const most = 4
	leading := show.Leading(results(points))
	gauges := append(leading, show.Gauge{Quantity: opsemu.Loss}, show.Gauge{Quantity: opsemu.LatQ})
	return append(gauges[:min(len(gauges), max(len(leading), most))], show.Derived(results(points)...)...)
}

// results returns that of each point, or nil for it.
func results(points []report.Point) (all []*opsemu.Result) {
	for _, p := range points {
		all = append(all, p.Result)
	}
	return all
}

// checkGauge refuses a figure that no point can have.
func (s Sweep) checkGauge(g *grid, figure gauge.Gauge) (err error) {
	if s.ModelOnly && figure.Quantile != "" {
		return fault.Input("%v: the models give no quantiles", figure).Advise("name a mean, or drop --model-only")
	}
	for _, p := range g.points {
		d, _ := p.design() // checking has made it before
		sections := spec.Design{Traffic: d.Traffic}
		if err = figure.CheckClass(sections.ClassNames()); err == nil {
			break
		}
	}
	return err
}

// absentGauges explains each column that the user asked for and that stays empty.
func (s Sweep) absentGauges(gauges []show.Gauge, points []report.Point) (notes []string) {
	for _, g := range gauges {
		switch {
		case g.InAny(results(points)):
		case s.ModelOnly:
			notes = append(notes, fmt.Sprintf("No model gives %v at any point. A sweep that emulates does.", g))
		case s.chooses():
			notes = append(notes, fmt.Sprintf("No point has a figure for %v.", g))
		}
	}
	return notes
}
