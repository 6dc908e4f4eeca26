package opsemu_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Programs that follow the manual rest on these types, so the compiler holds them.
var (
	_ func(string, ...string) (opsemu.Design, error)               = opsemu.Load
	_ func(context.Context, opsemu.Design) (*opsemu.Result, error) = opsemu.Run
	_ func(context.Context, opsemu.Design) (*opsemu.Result, error) = opsemu.Predict

	_ []string                          = opsemu.Result{}.Warnings
	_ map[opsemu.Quantity]opsemu.Metric = opsemu.Result{}.Metrics
	_ *opsemu.Packets                   = opsemu.Result{}.Packets
	_ *int64                            = opsemu.Result{}.LossEpisodes
	_ []opsemu.Contract                 = opsemu.Result{}.Contracts

	_ = opsemu.Metric{Measured: new(0.5), CI95: &[2]float64{}, Exact: new(0.5), Approx: new(0.5)}
	_ = opsemu.Design{
		Traffic:   traffic.Config{Model: traffic.FromSource, Open: func() (traffic.Source, error) { return nil, nil }},
		Run:       opsemu.RunConfig{Packets: 1000, Method: opsemu.Rare},
		Contracts: &opsemu.Limits{LossMax: new(units.Ratio(0.1))},
	}
)

func TestWarningsAndErrorsAreValues(t *testing.T) {
	const design = "{switch: {inputs: 2, fdl: {lines: 30}}, traffic: {load: 0.1}, run: {packets: 2k}}"
	r := designtest.Run(t, design)
	if !r.WarningDetails.Has("no-loss") || !slices.Equal(r.Warnings, r.WarningDetails.Texts()) {
		t.Errorf("the warnings are %q, and as values %#v", r.Warnings, r.WarningDetails)
	}
	_, err := r.Design.With("traffic.classes=[{name: a, share: 1, model: onoff}]")
	e, ok := errors.AsType[*opsemu.Error](err)
	if !ok || e.Key != "traffic.classes[0].burst" || e.Remedy == "" || !errors.Is(err, opsemu.ErrInput) {
		t.Errorf("got %v, which holds %#v", err, e)
	}
}
