// Package series follows the first replication over time: its load, loss, wait and backlog in each
// interval, the worst moments, and the conversations of a capture that lost most. It only watches outcomes.
package series

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

const (
	mostInResult = 200
	mostInFile   = 1500 // of an interval that the user did not choose
	heldBack     = 1 << 15
)

// A Watcher is the engine.Watcher of one replication.
type Watcher struct {
	*engine.Setup
	plan    *plan.Plan
	capture *plan.Member // nil unless the traffic has exactly one

	grid     *grid
	inNode   crowd
	atInputs []crowd
	atInput  int64 // the most at any
	moments  moments
	losers   losers
}

// Check refuses an interval that is sure to give too many rows.
func Check(p *plan.Plan, interval units.Time) error {
	if interval > 0 && clockOf(p, &p.Setup).Unscale(p.Setup.Span)/interval >= MostRows {
		return tooFine(interval)
	}
	return nil
}

func tooFine(interval units.Time) error {
	return fault.Input("an interval of %v gives more than the limit of 10 million rows", interval).
		Advise("choose a longer --interval, or play a part of the file with traffic.start and traffic.end")
}

// clockOf returns the clock of the traffic's file, if it has exactly one.
func clockOf(p *plan.Plan, s *engine.Setup) replay.Clock {
	files := slices.DeleteFunc(slices.Clone(p.Members), func(m plan.Member) bool { return m.File == nil })
	switch {
	case len(files) == 1:
		return files[0].Clock(s)
	case s.Once:
		return replay.Clock{}
	}
	return replay.Clock{Shift: s.From}
}

// New returns a watcher of a plan, as a setup plays it. With an interval of 0, it chooses one.
func New(p *plan.Plan, s *engine.Setup, interval units.Time) *Watcher {
	w := &Watcher{
		Setup: s, plan: p, capture: p.Capture(),
		grid:     newGrid(clockOf(p, s), s.From, s.Span, interval),
		atInputs: make([]crowd, s.Inputs),
		losers:   losers{counts: map[uint32]loser{}},
		moments: moments{
			timing: &s.Timing, outputs: make([]output, s.Outputs),
			unordered: s.Layout != nil || s.Hosts.Layout != nil,
			longest:   max(s.Span/mostInResult, wire.Picoseconds(100*p.Hold)),
		},
	}
	w.inNode = crowd{lag: heldBack, peak: func(at units.Time, packets int64) {
		c := w.grid.at(at)
		c.peak = max(c.peak, packets)
	}}
	for i := range w.atInputs {
		w.atInputs[i] = crowd{lag: max(heldBack/s.Inputs, 256), peak: func(_ units.Time, packets int64) {
			w.atInput = max(w.atInput, packets)
		}}
	}
	return w
}

// Outcomes implements engine.Watcher.
func (w *Watcher) Outcomes(outcomes []wire.Outcome) {
	for len(outcomes) > 0 {
		if outcomes = outcomes[w.addPrompt(outcomes):]; len(outcomes) > 0 {
			w.add(&outcomes[0], outcomes[0].Start-outcomes[0].At)
			outcomes = outcomes[1:]
		}
	}
}

// addPrompt is add for as long as packets are delivered with no wait, in the same cell as the last. Most are.
// It returns how many there were.
func (w *Watcher) addPrompt(outcomes []wire.Outcome) (n int) {
	c := &w.grid.cells[w.grid.recent]
	from, length, bytes := c.from, uint64(max(min(c.until, w.Until)-c.from, 0)), c.bytes
	for ; n < len(outcomes); n++ {
		o := &outcomes[n]
		if o.Start != o.Born || o.Fate != wire.Delivered || uint64(o.Born-from) >= length {
			break
		}
		bytes += int64(o.Size)
		w.moments.deliver(o)
	}
	c.offered, c.bytes = c.offered+int64(n), bytes
	return n
}

// Trip implements engine.Watcher. The waits at several nodes count as one, from the arrival at the first.
func (w *Watcher) Trip(t *wire.Trip) { w.add(&t.Outcome, w.Delay(t).Wait) }

func (w *Watcher) add(o *wire.Outcome, wait units.Time) {
	if o.Born >= w.Until {
		return
	}
	if join, leave := max(o.At, w.From), o.At+wait; leave > join {
		w.grid.at(join).growth++
		w.grid.at(leave).growth--
		if !w.Treats[o.Class].Pulled { // such flows are there whole at their start, and would have to be held so
			w.inNode.add(join, leave)
		}
	}
	if o.Born < w.From {
		return
	}
	// All the sendings of a packet have its first birth, so only the last tells how long it waited.
	sentAgain := o.Fate != wire.Delivered && w.Sources[o.Class].ResendAfter > 0
	if o.At > o.Born && o.Marks&wire.InFlow == 0 && !sentAgain { // the rest of a flow waits in its sender, and is no queue
		w.atInputs[o.Input].add(o.Born, o.At)
	}
	c := w.grid.at(o.Born)
	c.offered++
	c.bytes += int64(o.Size)
	if o.Fate == wire.Delivered {
		c.waits.Add(wait)
		w.moments.deliver(o)
		return
	}
	c.dropped++
	w.moments.lose(o)
	if w.capture != nil && slices.Contains(w.capture.Classes, o.Class) {
		w.losers.add(uint32(o.Tag))
	}
}

// Train implements engine.Watcher.
func (w *Watcher) Train(first *wire.Trip, packets int64) {
	if first.Born >= w.Until {
		return
	}
	pace, wait := w.Send(first.Size), w.Delay(first).Wait
	if first.Born >= w.From {
		c := w.grid.at(first.Born)
		c.offered += packets
		c.bytes += packets * int64(first.Size)
		c.waits.AddTimes(wait, packets)
		c.waits.AddTimes(pace, packets*(packets-1)/2)
	}
	w.grid.at(max(first.At, w.From)).growth += packets
	for leave := first.At + wait; packets > 0; {
		c := w.grid.at(max(leave, w.From))
		leaving := min(packets, int64((c.until-1-leave)/pace)+1)
		c.growth -= leaving
		packets -= leaving
		leave += units.Time(leaving) * pace
	}
}

// Finish ends the watch. Call it once, before Rows and Describe.
func (w *Watcher) Finish() error {
	w.inNode.finish()
	for i := range w.atInputs {
		w.atInputs[i].finish()
	}
	var backlog int64
	for i := range w.grid.cells {
		c := &w.grid.cells[i]
		c.peak = max(c.peak, backlog, backlog+c.growth)
		backlog += c.growth
	}
	if w.grid.overrun {
		return tooFine(w.grid.interval)
	}
	return nil
}

// Rows gives each interval to add: those that the user chose, or else about a thousand of a round length.
func (w *Watcher) Rows(add func(result.Interval) error) error {
	if w.grid.fixed {
		return w.rows(MostRows, add)
	}
	return w.rows(mostInFile, add)
}

func (w *Watcher) rows(most int, add func(result.Interval) error) error {
	cells, interval := w.grid.within(most)
	capacity := float64(w.Inputs*w.Wavelengths) * float64(interval) / cmp.Or(w.grid.clock.Speedup, 1)
	var backlog int64
	for _, c := range cells {
		backlog += c.growth
		row := result.Interval{
			Time: seconds(c.start), Duration: interval.Seconds(),
			Offered: c.offered, OfferedBytes: c.bytes, Dropped: c.dropped, Backlog: backlog, PeakBacklog: c.peak,
		}
		row.Load = units.Ratio(float64(c.bytes) * w.PerByte / capacity)
		if delivered := c.offered - c.dropped; delivered > 0 {
			row.LatQ = new(c.waits.Seconds() / units.Seconds(delivered))
		}
		if err := add(row); err != nil {
			return err
		}
	}
	return nil
}

// seconds returns the number that is nearest to a stamp, so that 7.01 s prints as that.
func seconds(s capture.Stamp) units.Seconds {
	number, _ := strconv.ParseFloat(decimal(s), 64)
	return units.Seconds(number)
}

// Describe adds what was seen to a run's figures. If a capture lost packets, it reads the capture
// again to name the conversations and to count what they offered.
func (w *Watcher) Describe(ctx context.Context, f *result.Figures) error {
	if slices.ContainsFunc(w.plan.Members, func(m plan.Member) bool { return !m.Traits.Flows }) {
		if f.Backlog == nil {
			f.Backlog = &result.Backlog{}
		}
		f.Backlog.AtInput = new(w.atInput)
	}
	f.Window.Speedup = w.grid.clock.Speedup
	w.rows(mostInResult, func(row result.Interval) error {
		f.Series = append(f.Series, row)
		return nil
	})
	for _, outage := range w.plan.OutageTimes() {
		onset := w.From
		if w.Once {
			onset = 0
		}
		f.Outages = append(f.Outages, w.stretch(wire.Later(onset, outage[0]), wire.Later(onset, outage[1])))
	}
	worst := w.moments.finish()
	for _, m := range worst {
		f.WorstMoments = append(f.WorstMoments, result.Moment{
			Stretch: w.stretch(m.from, m.end), Output: m.output, Inputs: m.inputCount(), Dropped: m.dropped,
			Reason: m.reason().String(),
		})
	}
	if w.capture == nil {
		return nil
	}
	return w.describeCapture(ctx, f, worst)
}

func (w *Watcher) stretch(from, to units.Time) result.Stretch {
	clock := w.grid.clock
	return result.Stretch{From: seconds(clock.FileTime(from)), To: seconds(clock.FileTime(min(to, units.MaxTime)))}
}

func (w *Watcher) describeCapture(ctx context.Context, f *result.Figures, worst []moment) error {
	losers := w.losers.ranked()
	losers = losers[:min(len(losers), mostConversations)]
	wanted := slices.Clone(losers)
	for _, m := range worst {
		wanted = append(wanted, m.flows...)
	}
	clock := w.capture.Clock(w.Setup)
	var measured func(played units.Time) bool
	if file := w.capture.File; file.First+clock.Shift < w.From || file.Last+clock.Shift >= w.Until {
		measured = func(played units.Time) bool {
			born := clock.Rescale(played)
			return w.From <= born && born < w.Until
		}
	}
	found, err := w.capture.Files.Conversations(ctx, wanted, measured)
	if err != nil {
		return err
	}
	f.Conversations = w.losers.describe(losers, found)
	// Copies play at other times than the file's.
	for i := 0; i < len(worst) && w.capture.Section.PortsBy != traffic.ByCopies; i++ {
		f.WorstMoments[i].Filter = worst[i].filter(clock, found)
	}
	return nil
}
