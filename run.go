package opsemu

import (
	"context"

	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/experiment"
	"opsemu.example/opsemu/units"
)

// Run emulates a design on all cores, and returns its figures as measured and as modelled.
// If ctx ends first, so does the run, with ctx's error.
func Run(ctx context.Context, d Design) (*Result, error) { return Runner{}.Run(ctx, d) }

// A Runner is a way to watch a run. Each of its functions may be nil, and is called from one
// goroutine at a time.
type Runner struct {
	// Progress hears what share of the work is done. The share falls when run.precision asks for more.
	Progress func(done units.Ratio)
	// Settling, if set, hears in place of Progress while the run is settling: it is being made again with a
	// longer warm-up, or its steady traffic is being tried before a job or an outage.
	Settling func(done units.Ratio)
	// Departures gets each measured packet of the first replication, in order of Time.
	// An error from it ends the run.
	Departures func(Departure) error
	// Flows gets each measured flow of the first replication, in order of Start. An error from it ends the run.
	Flows func(Flow) error
	// Series gets the first replication interval by interval, after the run. An error from it is the run's.
	Series func(Interval) error
	// Interval is the length of those intervals, on the file's own clock. If it is 0, there are about 1,000.
	Interval units.Time
}

// A Flow is what became of one flow.
type Flow struct {
	ID            string // its file's, or else a number
	Input, Output int
	Class         string // "" without classes
	Size          units.Size
	Start         *units.Time // nil if a flow that it waited for did not complete
	Finish        *units.Time // its last bit; nil if it did not complete
	Slowdown      units.Ratio // if it did
}

// A Departure is what became of one offered packet.
type Departure struct {
	Time          units.Time // when its source sent it
	Size          units.Size
	Input, Output int
	Class         string // "" without classes
	Drop          string // the reason, or "" if it was delivered
	Frame         int64  // Wireshark's number of its frame, if the traffic has one capture and it is from that

	// The rest describe a delivered packet.
	Wavelength int        // that it left on
	Waited     units.Time // before the node and in its queues
	FirstBit   units.Time // when the last node began to send it, without the fixed delays
	LastBit    units.Time // Time plus its lat_end_to_end
}

// Run is like the function [Run].
func (r Runner) Run(ctx context.Context, d Design) (*Result, error) {
	result, err := r.run(ctx, d)
	return result, d.blame(err)
}

func (r Runner) run(ctx context.Context, d Design) (*Result, error) {
	if r.Departures != nil && d.Traffic.Traits().Calls {
		return nil, fault.Key("traffic.model", "calls are no packets, so they have no departures").
			Advise("ask for none")
	}
	if r.Series != nil && d.Traffic.Traits().Calls {
		return nil, fault.Key("traffic.model", "calls are no packets, so they have no series").Advise("ask for none")
	}
	if r.Flows != nil && !d.Traffic.Traits().Flows {
		return nil, fault.Key("traffic.model", "this traffic has no flows to list").
			Advise("ask for none, or write a model such as flows or flow-list")
	}
	p, err := d.prepare(ctx)
	if err != nil {
		return nil, err
	}
	classes := append(p.ClassNames(), "")
	observer := experiment.Observer{Progress: r.Progress, Settling: r.Settling, Series: r.Series, Interval: r.Interval}
	if r.Departures != nil {
		observer.Trace = func(t *wire.Trip, frame uint32) error {
			d := departure(t, classes[t.Class], p.Setup.Delay(t))
			d.Frame = int64(frame)
			return r.Departures(d)
		}
	}
	if r.Flows != nil {
		observer.Flow = func(id string, f tally.FlowEnd) error { return r.Flows(flow(id, classes[f.Class], f)) }
	}
	figures, ran, err := experiment.Run(ctx, p, observer)
	if err != nil {
		return nil, err
	}
	return newResult(d.resolvedBy(ran), figures), nil
}

func flow(id, class string, end tally.FlowEnd) Flow {
	f := Flow{ID: id, Input: int(end.Input), Output: int(end.Output), Class: class, Size: end.Size}
	if end.At != wire.Never {
		f.Start = &end.At
	}
	if end.Finish != wire.Never {
		f.Finish, f.Slowdown = &end.Finish, units.Ratio(end.Slowdown)
	}
	return f
}

func departure(t *wire.Trip, class string, delay tally.Delay) Departure {
	d := Departure{Time: t.Born, Size: units.Size(t.Size), Input: int(t.Input), Output: int(t.Output), Class: class}
	if t.Fate != wire.Delivered {
		d.Drop = t.Fate.String()
		return d
	}
	d.Waited = delay.Access + delay.Wait
	d.Wavelength = int(t.Wavelength)
	d.FirstBit, d.LastBit = t.Start, t.Born+delay.EndToEnd()
	return d
}

// Predict returns what the models say of a design, without emulating it: a Result with no measured
// values.
func Predict(ctx context.Context, d Design) (*Result, error) {
	p, err := d.prepare(ctx)
	if err != nil {
		return nil, d.blame(err)
	}
	figures, err := experiment.Predict(ctx, p)
	if err != nil {
		return nil, d.blame(err)
	}
	return newResult(d.resolvedBy(p), figures), nil
}
