// Package experiment takes a design through the steps of measurement, in order: check, plan, size,
// model, emulate, estimate and judge.
package experiment

import (
	"context"
	"slices"

	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/internal/measure/calculus"
	"opsemu.example/opsemu/internal/measure/estimate"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/measure/judge"
	"opsemu.example/opsemu/internal/measure/models"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
)

// Complete checks all that needs no file, and fills in the defaults that apply.
func Complete(d spec.Design) (spec.Design, error) {
	d, err := d.Complete()
	if err == nil {
		err = gauge.Check(&d)
	}
	if err == nil && d.Run.Method == spec.Rare {
		err = models.CheckRare(d)
	}
	return d, err
}

// Prepare makes every choice for a complete design. Surveys may be nil.
func Prepare(ctx context.Context, d spec.Design, surveys *replay.Surveys) (*sizing.Sized, error) {
	p, err := plan.New(ctx, d, surveys)
	if err != nil {
		return nil, err
	}
	sized, err := sizing.New(p)
	if err == nil {
		_, err = gauge.Constants(&sized.Design)
	}
	return sized, err
}

// Predict returns what the models say, without a run.
func Predict(ctx context.Context, p *sizing.Sized) (*result.Figures, error) {
	figures, err := predict(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, queue := range p.Queues.Growing {
		estimate.WithdrawDelays(figures, &p.Plan, queue)
	}
	judge.Judge(figures, p, judge.Evidence{Growing: p.Queues.Growing, Ports: plan.NewPortTimes(&p.Plan)})
	return figures, nil
}

func predict(ctx context.Context, p *sizing.Sized) (*result.Figures, error) {
	prediction, err := models.Predict(ctx, &p.Plan)
	if err != nil {
		return nil, err
	}
	f := &result.Figures{
		WarningDetails: slices.Clone(p.Warnings),
		Class:          prediction.All,
		Classes:        prediction.Classes,
		Models:         prediction.Models,
		Window: result.Window{Duration: p.Setup.Span.Seconds(), Replications: p.Replications,
			Settled: p.Queues.Growing == nil},
		Bounds: calculus.Bounds(&p.Plan),
	}
	if g := p.Setup.Graph; g != nil {
		for _, node := range g.Nodes {
			f.Nodes = append(f.Nodes, result.Node{Name: node.Name, Latitude: node.Latitude, Longitude: node.Longitude, Tier: node.Tier})
		}
		for _, node := range g.Endpoints {
			f.Nodes[node].Endpoint = true
		}
	}
	if p.Run.Warmup != nil {
		f.Window.Warmup = p.Run.Warmup.Seconds()
	}
	if p.Queues.Growing == nil {
		f.WarningDetails = append(f.WarningDetails, prediction.Notes...)
	}
	return f, nil
}
