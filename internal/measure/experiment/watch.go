package experiment

import (
	"context"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/series"
	"opsemu.example/opsemu/traffic"
)

// watch returns the engine's observer. It traces only a run that is sure to be the last.
func (e *experiment) watch(traces bool) (o engine.Observer) {
	if e.Progress != nil || e.Settling != nil {
		o.Progress = e.report
	}
	if e.ports != nil {
		o.Played = e.ports.Add
	}
	if !traces {
		return o
	}
	if e.Trace != nil {
		e.traceFrames(&o)
	}
	if e.Flow != nil {
		o.Flow = func(f tally.FlowEnd) { e.flows = append(e.flows, f) }
	}
	if e.Series != nil || e.hasCourse() {
		o.Watch = func(s *engine.Setup) engine.Watcher {
			e.watcher = series.New(&e.plan.Plan, s, e.Interval)
			return e.watcher
		}
	}
	return o
}

// hasCourse reports whether the result tells the run over time.
func (e *experiment) hasCourse() bool {
	return (e.plan.Source.Once || e.plan.HasEvents()) && !e.plan.Source.Calls
}

// traceFrames has the trips traced, those of a capture with the numbers of their frames.
func (e *experiment) traceFrames(o *engine.Observer) {
	capture := e.plan.Capture()
	if capture == nil {
		o.Trace = func(t *wire.Trip) error { return e.Trace(t, 0) }
		return
	}
	e.frames = &series.Frames{Classes: capture.Classes, Pass: e.Trace}
	o.Trace = e.frames.Add
	played := o.Played
	o.Played = func(file int, packets []traffic.Packet) {
		if e.setup.Files[file].Lead == capture.Classes[0] {
			e.frames.Played(packets)
		}
		if played != nil {
			played(file, packets)
		}
	}
}

// finishWatching passes on the last trips and the series, and adds the run's course to its figures.
func (e *experiment) finishWatching(ctx context.Context, figures *result.Figures) error {
	if e.frames != nil {
		if err := e.frames.Flush(); err != nil {
			return err
		}
	}
	if e.watcher == nil {
		return nil
	}
	err := e.watcher.Finish()
	if err == nil && e.Series != nil {
		err = e.watcher.Rows(e.Series)
	}
	if err == nil && e.hasCourse() {
		err = e.watcher.Describe(ctx, figures)
	}
	return err
}
