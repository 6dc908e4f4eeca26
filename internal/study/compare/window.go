package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A window is the time that the designs of a lineup share.
type window struct {
	warmup, span units.Time // of each replication
	replications int
}

// widestWindow returns the longest warm-up, the longest span and the most replications of any result.
func widestWindow(results []*opsemu.Result) (w window) {
	for _, r := range results {
		w = w.cover(window{*cmp.Or(r.Design.Run.Warmup, new(units.Time)), r.Window.Duration.Time(), r.Window.Replications})
	}
	return w
}

// replicationsFor returns how many replications of a span measure as long as any result does.
// A design that is slow to settle has few and long ones.
func replicationsFor(span units.Time, results []*opsemu.Result) (replications int) {
	for _, r := range results {
		share := float64(r.Window.Duration.Time()) / float64(max(span, 1))
		replications = max(replications, int(math.Ceil(share*float64(r.Window.Replications))))
	}
	return replications
}

func (w window) cover(other window) window {
	return window{max(w.warmup, other.warmup), max(w.span, other.span), max(w.replications, other.replications)}
}

// fix gives the window to a design. Traffic that plays once takes only what it has a use for.
func (w window) fix(d *opsemu.Design) error {
	source := d.Traffic.Traits()
	d.Run.Warmup = &w.warmup
	if !source.Once || w.replications > 1 {
		d.Run.Replications = units.Count(w.replications)
	}
	if source.Once || source.SomeOnce {
		return nil
	}
	if w.span > units.MaxTime/units.Time(w.replications) {
		return fault.Key("run.packets",
			"the replications together would last past the limit of 100 days of simulated time").
			Advise("lower it, or raise traffic.load")
	}
	d.Run.Packets, d.Run.Duration = 0, w.span*units.Time(w.replications)
	return nil
}

// shareWindow gives every design the widest window of any.
func (l *Lineup) shareWindow(ctx context.Context) error {
	var alone []*opsemu.Result
	var durations []units.Time
	for _, d := range l.Designs {
		r, err := opsemu.Predict(ctx, d)
		if err != nil {
			return err
		}
		alone, durations = append(alone, r), append(durations, r.Design.Run.Duration)
	}
	if slices.Contains(durations, 0) { // one plays its traffic to the end
		durations = []units.Time{0}
	}
	l.asked = slices.Clone(l.Designs)
	shared := widestWindow(alone)
	shared.replications = replicationsFor(shared.span, alone)
	for _, d := range l.Designs {
		shared.replications = max(shared.replications, int(d.Run.Replications))
	}
	for i := range l.Designs {
		d := &l.Designs[i]
		d.Run.Duration = slices.Max(durations)
		if err := shared.fix(d); err != nil {
			return err
		}
		if _, err := d.Resolve(ctx); err != nil {
			return err
		}
	}
	return nil
}
