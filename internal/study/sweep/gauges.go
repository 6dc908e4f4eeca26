package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/show"
)

// chosenGauges returns those that --metric names, each once, or nil.
func (s Sweep) chosenGauges() (gauges []show.Gauge, err error) {
	for _, name := range s.Metrics {
		g, err := show.ParseGauge(name)
		if err != nil {
			return nil, fmt.Errorf("--metric %w", err)
		}
		if s.ModelOnly && g.Quantile != "" {
			return nil, fault.Input("--metric %v: the models give no quantiles", g).
				Advise("name a mean, or drop --model-only")
		}
		if !slices.Contains(gauges, g) {
			gauges = append(gauges, g)
		}
	}
	return gauges, nil
}

// suitedGauges returns what leads a study of these points, and then the loss and the wait, so far as
// a table has room for them.
func suitedGauges(points []report.Point) []show.Gauge {
	const most = 4
	leading := show.Leading(results(points))
	gauges := append(leading, show.Gauge{Quantity: opsemu.Loss}, show.Gauge{Quantity: opsemu.LatQ})
	return gauges[:min(len(gauges), max(len(leading), most))]
}

// results returns that of each point, or nil for it.
func results(points []report.Point) (all []*opsemu.Result) {
	for _, p := range points {
		all = append(all, p.Result)
	}
	return all
}

// checkGauges refuses the figure of a class that no design has.
func (g *grid) checkGauges(gauges []show.Gauge) error {
	for _, gauge := range gauges {
		fits := func(p *point) bool {
			d, err := p.design()
			return err != nil || gauge.Check(d) == nil
		}
		if len(g.designs) > 0 && len(g.points) > 0 && !slices.ContainsFunc(g.points, fits) {
			return fmt.Errorf("--metric %w", cmp.Or(gauge.Check(g.designs[0]),
				fault.Input("%v: no point has that class", gauge).Advise("name one of traffic.classes")))
		}
	}
	return nil
}

// absentGauges explains each column that the user asked for and that stays empty.
func (s Sweep) absentGauges(gauges []show.Gauge, points []report.Point) (notes []string) {
	for _, g := range gauges {
		switch {
		case g.InAny(results(points)):
		case s.ModelOnly:
			notes = append(notes, fmt.Sprintf("No model gives %v at any point. A sweep that emulates does.", g))
		case len(s.Metrics) > 0:
			notes = append(notes, fmt.Sprintf("No point has a figure for %v.", g))
		}
	}
	return notes
}
