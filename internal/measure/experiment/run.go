package experiment

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/estimate"
	"opsemu.example/opsemu/internal/measure/judge"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/series"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/units"
)

// An Observer watches a run. Each of its functions may be nil.
type Observer struct {
	Progress func(done units.Ratio)
	Settling func(done units.Ratio)                 // hears of reruns and trials, in place of Progress
	Trace    func(t *wire.Trip, frame uint32) error // the first replication's measured packets, in order of birth
	Flow     func(id string, f tally.FlowEnd) error // and its flows, in order of start
	Series   func(result.Interval) error            // and its intervals
	Interval units.Time                             // of those; 0 lets the run choose
}

// Run emulates a plan, and returns its figures as measured and as modelled. It also returns the plan
// that gives them again, which is a longer one if the first did not settle.
func Run(ctx context.Context, first *sizing.Sized, o Observer) (*result.Figures, *sizing.Sized, error) {
	if err := series.Check(&first.Plan, o.Interval); err != nil {
		return nil, nil, err
	}
	e := &experiment{Observer: o, ports: plan.NewPortTimes(&first.Plan)}
	if err := e.settle(ctx, first); err != nil {
		return nil, nil, explain(first, err)
	}
	figures, err := e.measure(ctx)
	if err != nil {
		return nil, nil, explain(first, err)
	}
	// Only the whole series of tries shows a growth or a doubt, or spends the budget as it was spent.
	if e.reran && (!figures.Window.Settled || figures.WarningDetails.Has(estimate.GaveUp)) {
		again := *e.plan
		again.Run = first.Asked()
		return figures, &again, nil
	}
	return figures, e.plan, nil
}

type experiment struct {
	Observer
	ports   *plan.PortTimes // nil without a file
	flows   []tally.FlowEnd
	frames  *series.Frames  // nil unless a capture is traced
	watcher *series.Watcher // nil unless the run is followed over time

	verdict  estimate.Verdict
	reran    bool // the first try did not do
	settling bool // the run under way is a trial of the steady traffic, or a rerun

	// Of the last run:
	plan    *sizing.Sized
	setup   *engine.Setup
	run     *engine.Run
	planned int // replications
	traced  bool
}

// report passes on how many replications are done.
func (e *experiment) report(replications float64) {
	done := units.Ratio(min(replications/float64(e.planned), 1))
	switch {
	case e.settling && e.Settling != nil:
		e.Settling(done)
	case e.Progress != nil:
		e.Progress(done)
	}
}

func (e *experiment) measure(ctx context.Context) (*result.Figures, error) {
	p := e.plan
	figures, err := predict(ctx, p)
	if err != nil {
		return nil, err
	}
	m := estimate.New(figures, p, e.run, e.verdict)
	for m.Update(); m.ReplicationsNeeded() > e.planned; m.Update() {
		e.planned = m.ReplicationsNeeded()
		if err := e.run.Add(ctx, e.planned-len(e.run.Replications)); err != nil {
			return nil, err
		}
	}
	m.Finish()
	if e.ports != nil {
		figures.WarningDetails = append(figures.WarningDetails, e.ports.Warnings()...)
	}
	if p.Run.Method == spec.Rare {
		if err := m.Split(ctx, e.Progress); err != nil {
			return nil, err
		}
	}
	judge.Judge(figures, p, judge.Evidence{Batches: m.Batches(), Growing: m.Growing, Ports: e.ports})
	if err := e.trace(ctx); err != nil {
		return nil, err
	}
	return figures, e.finishWatching(ctx, figures)
}

// trace plays the first replication again for those who watch it, if it was not known to be the last,
// and passes on its flows.
func (e *experiment) trace(ctx context.Context) error {
	p := e.plan
	if !e.traced && (e.Trace != nil || e.Flow != nil || e.Series != nil || e.hasCourse()) {
		observer := e.watch(true)
		observer.Progress = nil
		if err := engine.New(e.setup, observer).Add(ctx, 1); err != nil {
			return err
		}
	}
	slices.SortFunc(e.flows, func(a, b tally.FlowEnd) int {
		return cmp.Or(cmp.Compare(a.At, b.At), int(a.Class)-int(b.Class), cmp.Compare(a.ID, b.ID),
			int(a.Input)-int(b.Input), int(a.Output)-int(b.Output), cmp.Compare(a.Finish, b.Finish))
	})
	names := map[*plan.Member]func(uint32) string{}
	for row, f := range e.flows {
		m, id := p.MemberOf(int(f.Class)), strconv.Itoa(row)
		if _, known := names[m]; !known {
			var err error
			if names[m], err = m.FlowNames(); err != nil {
				return err
			}
		}
		if names[m] != nil {
			id = names[m](f.ID)
		}
		if err := cmp.Or(e.Flow(id, f), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
