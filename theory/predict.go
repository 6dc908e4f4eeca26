package theory

import (
	"cmp"
	"context"
	"fmt"

	"opsemu.example/opsemu/units"
)

// Prediction is what the models say about a System.
type Prediction struct {
	Exact, Approx *Model   // nil if there is none
	Notes         []string // why an exact model, or a figure of one, was left out
	TooLarge      bool     // an exact model holds, but would cost more than Work allows
}

// Model is the answer of one model. A figure that it does not give is nil.
type Model struct {
	Name   string
	Params map[string]float64 // such as rho, mu, p_sched and mu_eff; in seconds and per second

	Loss       *float64       // the share of packets that are dropped
	Contention *float64       // the share that find their own channel taken, or wanted at the same instant
	Throughput *float64       // the share of output channel time in use
	Goodput    *float64       // the share of a rotor's capacity that carries packets
	Wait       *units.Seconds // the mean, from arrival to the start of sending, of delivered packets
	Converted  *float64       // the share of offered packets that leave on another wavelength
	ByteLoss   *float64       // under segmentation: the share of bytes that are dropped
	Segmented  *float64       // under segmentation: the share of packets that lose their head and go on

	// Classes holds the same figures for each of System.Classes, with no Name or Params. A class's
	// Throughput is its part of the whole.
	Classes []Model
	// Fibres and Routes hold the figures of each of a Network's.
	Fibres, Routes []Part
}

// Predict returns the exact model of s, if it has one that s.Work allows, and its usual
// approximation. It fails only if s is malformed or ctx ends.
func Predict(ctx context.Context, s System) (Prediction, error) {
	if err := ctx.Err(); err != nil {
		return Prediction{}, err
	}
	if err := s.check(); err != nil {
		return Prediction{}, fmt.Errorf("theory: %w", err)
	}
	s = s.normalized()
	p := s.solve(ctx, s.chooseExact())
	p.Approx = s.approximate(ctx)
	// Solvers give up when ctx ends, and what they return then means nothing.
	if err := ctx.Err(); err != nil {
		return Prediction{}, err
	}
	return p, nil
}

// normalized returns s in the form that the models expect.
func (s System) normalized() System {
	s.Work = cmp.Or(s.Work, 1)
	s.Service = s.Service.normalized()
	if len(s.Classes) > 0 {
		s.Classes = s.normalizedClasses()
		s.Service = mixture(s.Classes)
	}
	return s
}
