package sweep

import (
	"context"
	"fmt"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/present/report"
)

// gather reads what came of each point. Fresh and resumed sweeps both pass through the records, so
// they cannot differ.
func (f folder) gather(ctx context.Context, points []*point, mishaps map[string]string) ([]report.Point, error) {
	gathered := make([]report.Point, len(points))
	return gathered, each(ctx, len(points), pool.Size, func(_ context.Context, i int) error {
		p := points[i]
		r, found := f.read(p.hash)
		if !found {
			r.Failure = mishaps[p.hash]
			if r.Failure == "" {
				return fmt.Errorf("%s was removed during the sweep; run the command again", f.path(recordName(p.hash)))
			}
		}
		gathered[i] = report.Point{Design: p.name, Values: p.values, Result: p.brief(r.Result), Failure: r.Failure}
		return nil
	})
}

// brief keeps what tables and plots need. The rest grows with the ports.
func (p *point) brief(r *opsemu.Result) *opsemu.Result {
	if r == nil {
		return nil
	}
	d := r.Design
	d.Name, d.Traffic.Matrix = p.name, nil // the hash does not cover the name
	for i := range r.Classes {
		r.Classes[i].Tails = nil
	}
	all := opsemu.Class{Packets: r.Packets, Metrics: r.Metrics, Quantiles: r.Quantiles}
	return &opsemu.Result{Design: d, Warnings: r.Warnings, Figures: opsemu.Figures{
		WarningDetails: r.WarningDetails, Class: all, Classes: r.Classes,
		Window: r.Window, Models: r.Models, Contracts: r.Contracts,
		Derived: r.Derived, QuantileCI95: r.QuantileCI95,
	}}
}
