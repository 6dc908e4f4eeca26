package compare

import (
	"context"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// Run emulates each design, and pairs its figures with the first one's.
func (l *Lineup) Run(ctx context.Context, progress func(done units.Ratio)) (*Comparison, error) {
	c := &Comparison{
		Format: format, Version: opsemu.Version(), Names: l.names, Results: make([]*opsemu.Result, len(l.Designs)),
		Differences: []Difference{}, Warnings: append([]string{}, l.warnings...),
	}
	run := func(i int, d opsemu.Design) (err error) {
		c.Results[i], err = opsemu.Runner{Progress: func(done units.Ratio) {
			progress((units.Ratio(i) + done) / units.Ratio(len(l.Designs)))
		}}.Run(ctx, d)
		return err
	}
	for i, d := range l.Designs {
		if err := run(i, d); err != nil {
			return nil, err
		}
	}
	shared := widestWindow(c.Results)
	measured := shared.warmup + shared.span
	for i, d := range l.asked {
		if !c.Results[i].Window.Settled && d.Run.Warmup == nil { // alone, it lengthens itself until it settles
			shared.warmup = measured
			if err := run(i, d); err != nil {
				return nil, err
			}
		}
	}
	// Where one design needed more time, or more replications for run.precision, the others get them too.
	// A design may then round that time up to its cycles, so there is a second pass.
	for range 2 {
		widest := widestWindow(c.Results).cover(shared)
		for i, d := range l.Designs {
			own := widestWindow(c.Results[i : i+1])
			if source := d.Traffic.Traits(); source.Once || source.SomeOnce {
				own.span = widest.span // each takes as long as it needs
			}
			if own == widest {
				continue
			}
			d.Run.Precision, d.Run.MaxPackets = 0, 0
			if err := widest.fix(&d); err != nil {
				return nil, err
			}
			if err := run(i, d); err != nil {
				return nil, err
			}
		}
	}
	c.pair()
	return c, nil
}

func (c *Comparison) pair() {
	c.Goodputs = commonGoodputs(c.Results)
	results, gauges := c.compared(), c.leading()
	for _, class := range show.Parts(results[0]) {
		for _, q := range opsemu.Quantities() {
			if g := (show.Gauge{Class: class.Name, Quantity: q}); !slices.Contains(gauges, g) {
				gauges = append(gauges, g)
			}
		}
	}
	for design := 1; design < len(c.Results); design++ {
		for _, g := range gauges {
			if d, ok := Between(results[0], results[design], g); ok {
				d.Design = design
				c.Differences = append(c.Differences, d)
			}
		}
	}
}
