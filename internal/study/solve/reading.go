package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/estimate"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/internal/study/compare"
	"opsemu.example/opsemu/units"
)

// A reading is a goal's figure in one result.
type reading struct {
	gauge.Reading
	at     float64 // the key's value, in a search of one
	effort int     // how many times as long as the design's own its run was
	result *opsemu.Result

	glanced bool // the run was cut down to a glance
}

// errNoExact is bad input so that a search passes over the value.
var errNoExact = fault.Input("no exact model")

// read returns the goal's figure in a run, or in a prediction.
func (g Goal) read(r *opsemu.Result, effort int) (reading, error) {
	figure, known := g.figure.Read(&r.Figures, r.Design.Traffic)
	switch {
	case known:
		return reading{Reading: figure, effort: effort, result: r}, nil
	case r.Packets == nil:
		return reading{}, errNoExact
	}
	return reading{}, fault.Input("its run measured no %v", g.figure)
}

// rivalled reports whether noise may hide that another reading is as good as the best.
func (g Goal) rivalled(best, other reading) bool {
	if other.Low == other.High && best.Low == best.High {
		return false
	}
	if d, paired := compare.Between(best.result, other.result, show.Gauge(g.figure)); paired && !best.Exact && !other.Exact {
		return d.Verdict == compare.WithinNoise || g.sign*d.Value < 0
	}
	return other.Low <= best.High && best.Low <= other.High
}

func (g Goal) valueText(value float64) string {
	if math.IsInf(value, 0) {
		return "unbounded"
	}
	return show.Value(g.figure.Quantity, &value)
}

// describe words a reading, as in: loss is 8.95e-3 (8.28e-3 to 9.62e-3).
func (g Goal) describe(r reading) string {
	text := fmt.Sprintf("%v is %s", g.figure, g.valueText(r.Value))
	if r.Low < r.High && !math.IsInf(r.High, 1) {
		text += fmt.Sprintf(" (%s to %s)", g.valueText(r.Low), g.valueText(r.High))
	}
	return text
}

// These bound a run that a search has lengthened: in times the design's own length, and in packets.
const (
	mostEffort  = 64
	raceEffort  = 16 // to tell the best from its rivals
	mostPackets = 200e6
)

// canLengthen reports whether a run like r's could be made four times as long, and stay within most.
func canLengthen(r *opsemu.Result, effort, most int) bool {
	if r.Packets == nil {
		return false
	}
	packets := r.Packets.Offered
	if r.Splitting != nil {
		packets += r.Splitting.Packets
	}
	return !r.Design.Traffic.Traits().Once && 4*effort <= most &&
		r.Design.Run.Duration <= units.MaxTime/64 && 4*float64(packets) <= mostPackets
}

// emulate runs a design for some goals, effort times as long as it asks. A run that cannot end is
// bad input, since other values may still do.
func emulate(ctx context.Context, d opsemu.Design, goals []Goal, effort int, progress func(units.Ratio)) (*opsemu.Result, error) {
	resolved, err := d.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	if effort > 1 {
		warmup := d.Run.Warmup
		d.Run = lengthened(resolved.Run, effort, !slices.ContainsFunc(goals, func(g Goal) bool { return !g.isLoss() }))
		d.Run.Warmup = warmup // if it is unset, the run may still lengthen it
	}
	// A quantile's interval comes from the spread between replications.
	const enoughReplications = 5
	isQuantile := func(g Goal) bool { return g.figure.Quantile != "" }
	if resolved.Run.Replications == 1 && !d.Traffic.Traits().Once && slices.ContainsFunc(goals, isQuantile) {
		d.Run.Replications = max(d.Run.Replications, enoughReplications)
	}
	result, err := opsemu.Runner{Progress: progress}.Run(ctx, d)
	if errors.Is(err, engine.ErrOverloaded) || errors.Is(err, engine.ErrTooLong) {
		return nil, fault.Input("%w", err)
	}
	return result, err
}

// lengthened returns a resolved run at some effort.
func lengthened(run opsemu.RunConfig, effort int, onlyLoss bool) opsemu.RunConfig {
	if run.Precision > 0 { // an interval shrinks with the root of the length
		run.Precision = max(run.Precision/units.Ratio(math.Sqrt(float64(effort))), 1e-6)
	}
	if run.Packets == 0 && run.Duration == 0 { // each replication lasts until a class has played
		run.Replications *= units.Count(effort)
	}
	if run.Method != opsemu.Rare || !onlyLoss { // splitting goes by its precision alone
		run.Packets *= units.Count(effort)
		run.Duration *= units.Time(effort)
	}
	return run
}

// remedy says how to make runs decide more than they did at r, which is a reading of design d.
func (g Goal) remedy(d opsemu.Design, r reading) string {
	if r.result.WarningDetails.Has(estimate.OutOfReach) {
		return "The loss there is 0, or too small for splitting to reach. Widen --range to designs that lose more."
	}
	text := "Raise run.packets"
	if run := r.result.Design.Run; run.Packets == 0 && run.Duration == 0 {
		text = "Raise run.replications"
	} else if run.Precision > 0 {
		text = "Lower run.precision"
	} else if run.Duration > 0 {
		text = "Raise run.duration"
	}
	if r.effort > 1 {
		text = fmt.Sprintf("They were made %d times as long. %s", r.effort, text)
	}
	if _, err := d.With("run.method=rare"); err == nil && g.isLoss() && r.Value < 1e-4 && d.Run.Method != opsemu.Rare {
		return text + ", or try run.method=rare."
	}
	return text + "."
}
