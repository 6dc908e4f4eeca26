package sizing

import (
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/units"
)

// This file lets a trial's replications judge whether it has settled.

const (
	// A run starts empty, so a figure that has not settled nearly always rises. These one-sided levels
	// flag a sound run about once in 30 over all the figures.
	riseLevel = 0.99
	fallLevel = 0.999

	doubtLevel = 0.9 // at which a rerun's figure lies above the last try's

	leastDrift  = 0.01   // of a figure. Less is real in a long run, and of no interest.
	leastGrowth = 0.0005 // of what was delivered, by which the packets held must grow
)

// JudgesDrift reports whether the trial can tell that the traffic has not settled. Traffic that plays
// once has nothing to settle, and a part of one slot or cycle says nothing of the next.
func (p *Sized) JudgesDrift() bool {
	s := &p.Trial.Setup
	if p.Source.Once {
		return false
	}
	if p.Trial.Replications == 1 {
		return s.Span >= trendBatches*s.Cycle
	}
	return s.Span >= s.Cycle
}

// These return the samples of a part of the measured time.
func (t Try) early() []tally.Batch { return t.part(0, max(t.Trial.Setup.Batches/4, 1)) }
func (t Try) late() []tally.Batch  { return t.part(t.Trial.Setup.Batches/2, t.Trial.Setup.Batches) }
func (t Try) whole() []tally.Batch { return t.part(0, t.Trial.Setup.Batches) }

// part returns one sample for each replication or, if they are too few, one for each of their batches.
func (t Try) part(from, to int) (samples []tally.Batch) {
	for _, r := range t.Played {
		if t.paired() {
			samples = append(samples, tally.Sum(r.Batches[from:to]))
		} else {
			samples = append(samples, r.Batches[from:to]...)
		}
	}
	return samples
}

func (t Try) paired() bool { return len(t.Played) >= fewReplications }

// trend returns by how much a figure rose from the start of the measured time to its later half, and the
// least change that is of interest.
func (t Try) trend(w watched) (change stats.Estimate, least float64) {
	early, late := w.samples(t.early()), w.samples(t.late())
	least = leastDrift * stats.Ratio(late).Value
	if t.paired() {
		return stats.Difference(early, late), least
	}
	return stats.Unpaired(early, late), least
}

// Drift returns a figure that differs between the start and the later half of the measured time, or "".
func (t Try) Drift() string {
	if !t.JudgesDrift() {
		return ""
	}
	for _, figure := range drifting {
		change, least := t.trend(figure)
		if change.Value > max(least, change.Margin(riseLevel)) || -change.Value > max(least, change.Margin(fallLevel)) {
			return figure.name
		}
	}
	if held := t.gain(); held.Value > max(leastGrowth, held.Margin(riseLevel)) {
		return "the number of packets held"
	}
	if t.outlasted() {
		return completion.name
	}
	return ""
}

// Doubt returns a figure with signs of a short warm-up that are too weak for Drift, or "". A transient can
// bias a mean by its standard error, and still hide in the noise of the first quarter.
func Doubt(tries []Try) string {
	last := tries[len(tries)-1]
	if !last.JudgesDrift() {
		return ""
	}
	held := last.gain()
	filling := held.Value > max(0, held.Margin(riseLevel))
	for _, figure := range drifting {
		if change, least := last.trend(figure); filling && change.Value > least {
			return figure.name
		}
		if len(tries) == 1 {
			continue
		}
		before := tries[len(tries)-2].whole()
		if len(tries) == 2 { // the start of the first try is known to be low
			before = tries[0].late()
		}
		change := stats.Unpaired(figure.samples(before), figure.samples(last.whole()))
		if change.Value > max(leastDrift*last.mean(figure), change.Margin(doubtLevel)) {
			return figure.name
		}
	}
	return ""
}

// outlasted reports whether the mean flow spent longer in the switch than the warm-up and the measured time
// together. A few replications may see no trend then, and yet most flows ended in a switch that was emptying.
func (t Try) outlasted() bool {
	s := &t.Trial.Setup
	fixed := float64(s.Hops) * float64(s.PerNode.Seconds())
	return t.mean(completion)-fixed > float64(s.Until.Seconds())
}

// gain returns what the switch and its senders gained over the measured time, as a share of what was
// delivered in the end.
func (t Try) gain() stats.Estimate { return t.gainIn(t.whole()) }

func (t Try) gainIn(samples []tally.Batch) stats.Estimate {
	var gains []stats.Sample
	for _, all := range samples {
		// Bytes count by their birth and Good by its sending, so they differ by what was gained.
		born := float64(all.Bytes) * t.Setup.PerByte / float64(units.Second)
		rounding := float64(all.Delivered()) / 2 / float64(units.Second)
		gains = append(gains, stats.Sample{Sum: born - float64(all.Good.Seconds()) - rounding, Weight: born})
	}
	return stats.Ratio(gains)
}

// A watched figure is a sum over a count.
type watched struct {
	name string
	of   func(*tally.Batch) (sum float64, count int64)
}

var (
	completion = watched{"fct", func(b *tally.Batch) (float64, int64) {
		return float64(b.Flows.Time.Seconds()), b.Flows.Completed
	}}
	drifting = []watched{
		{"the wait", func(b *tally.Batch) (float64, int64) {
			return float64(b.Wait.Seconds() + b.Access.Seconds()), b.Delivered()
		}},
		{"loss", func(b *tally.Batch) (float64, int64) { return float64(b.Dropped()), b.Ended() }},
		completion,
	}
)

func (w watched) samples(batches []tally.Batch) (samples []stats.Sample) {
	for i := range batches {
		sum, count := w.of(&batches[i])
		samples = append(samples, stats.Sample{Sum: sum, Weight: float64(count)})
	}
	return samples
}

func (t Try) mean(w watched) float64 { return stats.Ratio(w.samples(t.whole())).Value }

// waits returns a try's mean waits at the edge and in the node, in picoseconds.
func (t Try) waits() (edge, node float64) {
	sum := tally.Sum(t.whole())
	perPacket := float64(units.Second) / float64(max(sum.Delivered(), 1))
	return float64(sum.Access.Seconds()) * perPacket, float64(sum.Wait.Seconds()) * perPacket
}
