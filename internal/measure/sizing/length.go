package sizing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/units"
)

// These are counts of packets.
const (
	defaultPackets = 10e6
	unsplitPackets = 1e6   // the default of a rare run, whose loss comes from splitting
	trialPackets   = 200e3 // that show whether steady traffic has settled before an event
	usualLimit     = 10e9  // of run.max_packets
	highestLimit   = 1e15
	freeWarmup     = 5e6 // that a warm-up may cost, however short the run
)

// These are counts of replications.
const (
	usualReplications = 20
	fewReplications   = 5   // where each has a long warm-up
	manyReplications  = 200 // where each keeps the phases that it began with
	trialReplications = 10
)

const (
	// TimeBatches is how many batches give the intervals when there is only one replication.
	TimeBatches = 20
	// trendBatches are enough, with several, to see a backlog grow.
	trendBatches = 4

	// overshoot is by how much a warm-up may take a run past run.max_packets, if its measured packets fit.
	overshoot = 1.1
	// slowestJob is how many times its ideal a job may take, if run.max_packets is not set.
	slowestJob = 100
)

func picoseconds(t float64) units.Time { return wire.Picoseconds(t) }

// chooseLength sets the replications, the measured time and the warm-up, as far as the design does not.
func (p *Sized) chooseLength() error {
	s, q := &p.Setup, &p.Queues
	s.Episode = picoseconds(max(q.Relaxation, q.Rhythm))
	if q.Growing == nil && q.Backlog > engine.BacklogLimit {
		return fault.Key("switch",
			"the design is too large: its queues would hold about %.3g packets, past the limit of 20 million",
			q.Backlog).Advise("use fewer ports, shorter slots or messages, or a lower load")
	}
	if s.Once {
		return p.playOnce()
	}
	p.Run.MaxPackets = cmp.Or(p.asked.MaxPackets, usualLimit)
	p.needs = p.findNeeds()
	p.Replications = p.chooseReplications()
	p.Run.Replications = units.Count(p.Replications)
	span := p.chooseSpan()
	warmup := p.chooseWarmup(span)
	p.setTimes(warmup, span)
	if p.asked.MaxPackets == 0 {
		p.Run.MaxPackets = p.chooseLimit()
	}
	for p.asked.Warmup == nil && p.work() > float64(p.Run.MaxPackets) && warmup > span/20 {
		warmup *= 0.8
		p.setTimes(warmup, span)
	}
	if s.Until > units.MaxTime {
		return fault.Key(p.LengthKey(), "a replication would last past the limit of 100 days of simulated time").
			Advise("shorten the run, or raise traffic.load")
	}
	if work := p.work(); work > overshoot*float64(p.Run.MaxPackets) {
		return fault.Key(p.LengthKey(), "with its warm-up the run would take %.3g packets, past run.max_packets (%v)",
			work, p.Run.MaxPackets).Advise("shorten the run or its run.warmup, or raise that")
	}
	s.Patience, s.Resendings = p.patience(), int64(p.Run.MaxPackets)
	p.Trial.Setup.Resendings = s.Resendings
	p.warnOfLength()
	return nil
}

// chooseLimit returns a run.max_packets that holds all that the design asks for.
func (p *Sized) chooseLimit() units.Count {
	work := p.work()
	if p.Mixed() {
		work *= slowestJob
	}
	return units.Count(min(max(roundUp(work), usualLimit), highestLimit))
}

// lengthIsSet reports whether the design says how much to measure.
func (p *Sized) lengthIsSet() bool { return p.asked.Packets > 0 || p.asked.Duration > 0 }

// budget returns the simulated time, over all replications, of a first try whose length is not set.
// It leaves as much again for reruns.
func (p *Sized) budget() float64 { return p.affordable() / 2 / p.Rate / float64(p.plays()) }

// wantedWarmup returns the warm-up that the design sets, or else the one that it needs.
func (p *Sized) wantedWarmup() float64 {
	if p.asked.Warmup != nil {
		return float64(*p.asked.Warmup)
	}
	return p.needs.warmup
}

// wantedTime returns the time to measure over so many replications, whatever it costs.
func (p *Sized) wantedTime(replications int) float64 {
	l, n := &p.asked, float64(replications)
	switch {
	case l.Duration > 0:
		return float64(l.Duration)
	case l.Packets > 0:
		return float64(l.Packets) / p.Rate
	case p.Mixed(): // the engine finds the true time
		return n * float64(p.longestOnce())
	}
	least := defaultPackets
	if l.Method == spec.Rare {
		least = unsplitPackets
	}
	return max(min(least/p.Rate, p.budget()/2), n*p.needs.span, n*p.outageSpan())
}

// outageSpan returns a measured time that holds the outages which a default run can reach.
func (p *Sized) outageSpan() (span float64) {
	for _, end := range p.OutageEnds() {
		if needed := 1.25 * float64(end); needed*fewReplications < p.budget() {
			span = max(span, needed)
		}
	}
	return span
}

// chooseReplications takes fewer and longer ones where their warm-ups would be most of the work.
func (p *Sized) chooseReplications() int {
	l, warmup, n := &p.asked, p.wantedWarmup(), usualReplications
	_, heavyTails := p.TailIndex()
	switch {
	case l.Replications > 0:
		return int(l.Replications)
	case l.Precision > 0: // a few replications could stop it by chance
		return n
	}
	frozen := p.Queues.Rhythm > p.wantedTime(n)/float64(n)
	if frozen && !p.HasEvents() {
		n = int(min(max(p.wantedTime(n)/max(p.needs.span, warmup), usualReplications), manyReplications))
	}
	// A longer replication would dilute an outage, and give a job or a phase no more samples.
	mayMerge := !p.HasEvents() && !frozen && !heavyTails && p.Queues.Growing == nil
	tooCostly := func() bool { return !p.lengthIsSet() && p.wantedTime(n)+float64(n)*warmup > p.budget() }
	for n > fewReplications && (tooCostly() || mayMerge && p.wantedTime(n)/float64(n) < warmup) {
		n = max(n/2, fewReplications)
	}
	if mayMerge && !p.lengthIsSet() && fewReplications*warmup > p.budget() {
		return 1
	}
	return n
}

// chooseSpan returns the measured time of a replication, and records the packets if it chose them.
func (p *Sized) chooseSpan() float64 {
	n := float64(p.Replications)
	wanted := p.wantedTime(p.Replications)
	if p.lengthIsSet() || p.Mixed() {
		return wanted / n
	}
	time := min(wanted, max(p.budget()-n*p.wantedWarmup(), p.budget()/2))
	// At a tiny load, settle for the packets that fit the limit on time.
	packets := min(roundUp(time*p.Rate), float64(units.MaxTime)/4*p.Rate*n)
	p.Run.Packets = units.Count(max(math.Round(packets), 1))
	return float64(p.Run.Packets) / p.Rate / n
}

// chooseWarmup returns the warm-up that is needed, as far as the run can afford it.
func (p *Sized) chooseWarmup(span float64) float64 {
	n := float64(p.Replications)
	most := p.budget()/n - span
	if p.lengthIsSet() || p.Queues.Growing != nil {
		most = freeWarmup / p.costliness() / p.Rate / n
	}
	return min(max(p.needs.warmup, p.jobWarmup()), max(most, span)+p.needs.lead)
}

// jobWarmup returns the least warm-up before a job. A job meets the queues as they are at one moment, so
// it must not start within a rise that is too brief for the trial to see.
func (p *Sized) jobWarmup() float64 {
	if !p.Mixed() {
		return 0
	}
	return min(trialPackets/trialReplications/2/p.Rate, float64(units.MaxTime)/8)
}

// setTimes rounds a warm-up and a measured time to the design's slots and cycles, and makes them the run's.
func (p *Sized) setTimes(warmup, span float64) {
	if p.asked.Warmup == nil {
		p.Run.Warmup = new(p.alignWarmup(warmup))
	}
	measured := max(picoseconds(span), 1)
	if p.Run.Duration == 0 || p.onGrid() { // else designs with unlike slots can share one duration
		measured = p.align(measured)
	}
	p.measure(&p.Setup, measured, p.Replications, !p.Mixed())
	p.Trial = Trial{Setup: p.Setup, Replications: p.Replications}
	if p.HasEvents() {
		p.sizeTrial()
	}
}

// sizeTrial sets the length of the steady traffic's own run. It follows from the warm-up, so a resolved
// design is judged as its first run was.
func (p *Sized) sizeTrial() {
	t := &p.Trial
	t.Replications = min(p.Replications, trialReplications)
	each := func(packets float64) float64 { return packets / p.Rate / float64(t.Replications) }
	most := each(min(defaultPackets, p.affordable()/8))
	span := max(min(max(p.needs.span, each(trialPackets)), most), float64(p.Setup.From))
	p.measure(&t.Setup, p.align(max(picoseconds(min(span, float64(units.MaxTime)/4)), 1)), t.Replications, true)
}

// measure gives a setup its measured time and its batches. With wholeCycles it rounds that time up to
// whole cycles of the traffic or of a schedule, unless one is too long to afford. Each batch then has
// whole cycles, or else whole slots, since a packet's wait depends on where in one it is born.
func (p *Sized) measure(s *engine.Setup, span units.Time, replications int, wholeCycles bool) {
	s.From, s.Span, s.Batches = *p.Run.Warmup, span, trendBatches
	if replications < fewReplications { // so few cannot judge a drift without their batches
		s.Batches *= (TimeBatches/trendBatches + replications - 1) / replications
	}
	if wholeCycles {
		cycle := p.cycle()
		cost := float64(cycle) * p.Rate * float64(replications)
		if tooLong := cycle > 4*span && cost > defaultPackets || cost > p.affordable()/4; cycle > 0 && !tooLong {
			s.Span = wire.RoundUp(span, cycle)
		}
		s.Cycle = cmp.Or(cycle, p.Framing.Slot)
	}
	if s.Cycle > 0 && replications > 1 {
		s.Batches = int(min(max(s.Span/s.Cycle, 1), units.Time(s.Batches)))
	}
	s.Until, s.Cooldown = wire.Later(s.From, s.Span), p.cooldown(s.From, s.Span)
}

// cycle returns the time after which the traffic or the schedule repeats, or 0.
func (p *Sized) cycle() units.Time {
	if p.Period == 0 && p.Node.Circuits {
		return p.Setup.Node.Circuits.Cycle()
	}
	return p.Period
}

// roundUp keeps two digits, so that what was chosen reads well.
func roundUp(x float64) float64 {
	if x <= 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(x))-1)
	return math.Ceil(x/unit-1e-9) * unit
}

// onGrid reports whether packets are born on the boundaries of slots or periods.
func (p *Sized) onGrid() bool {
	return p.Period > 0 || p.Setup.Slot > 0 && p.Source.FillsSlots
}

// align rounds a time up to whole periods or slots, so that none is measured in part.
func (p *Sized) align(t units.Time) units.Time {
	if period := p.Period; period > 0 {
		return wire.RoundUp(t, period)
	}
	if slot := p.Framing.Slot; slot > 0 && (!p.Node.Circuits || t >= slot) {
		return wire.RoundUp(t, slot)
	}
	return t
}

// alignWarmup rounds up a chosen warm-up. An event then meets a schedule at the start of its cycle,
// however long the warm-up is.
func (p *Sized) alignWarmup(warmup float64) units.Time {
	aligned := p.align(picoseconds(roundUp(warmup)))
	if cycle := p.cycle(); p.HasEvents() && cycle > 0 && aligned >= cycle {
		return wire.RoundUp(aligned, cycle)
	}
	return aligned
}

func (p *Sized) warnOfLength() {
	s, n := &p.Setup, p.needs
	// Too little warm-up matters only until a long run has drowned it.
	cold := float64(s.From) < n.warmup/2 && (float64(s.Span) < 10*max(n.span, n.warmup) || p.HasEvents())
	var lacks []string
	if cold {
		lacks = append(lacks, fmt.Sprintf("a run.warmup of %v", picoseconds(roundUp(n.warmup))))
	}
	if float64(s.Span) < n.span/4 && !p.Mixed() {
		lacks = append(lacks, fmt.Sprintf("run.packets of %v",
			units.Count(min(roundUp(n.span*p.Rate*float64(max(p.Replications, p.fewestReplications()))), 1e18))))
	}
	if lacks != nil && p.Queues.Growing == nil {
		p.Short.Add("short-run", p.LengthKey(), "The run is too short for %s, so its figures may be biased.", n.cause).
			Advise("It needs %s or more.", strings.Join(lacks, " and "))
	}
	if ends := p.OutageEnds(); ends != nil && slices.Max(ends) > s.Span && !p.Mixed() {
		p.Warnings.Add("outage-unmeasured", p.LengthKey(), "An outage ends at %v, and a replication measures only %v.",
			slices.Max(ends).Seconds(), s.Span.Seconds()).
			Advise("Raise %s to measure all of it.", p.LengthKey())
	}
}

// fewestReplications returns how few the run could have if its length were set.
func (p *Sized) fewestReplications() int { return cmp.Or(int(p.asked.Replications), fewReplications) }

// playOnce measures traffic that ends by itself: all of it, unless the design says otherwise.
func (p *Sized) playOnce() error {
	s, l := &p.Setup, &p.Run
	p.Replications = max(int(l.Replications), 1)
	s.Batches, s.Until = TimeBatches, wire.Never
	s.From, s.Span = p.Begins, p.Lasts
	if l.Warmup != nil && *l.Warmup > 0 {
		if *l.Warmup >= s.Span {
			return fault.Key("run.warmup", "the traffic lasts only %v, so nothing would be measured", s.Span).Advise("shorten the warm-up")
		}
		s.From, s.Span = s.From+*l.Warmup, s.Span-*l.Warmup
	}
	if l.Duration > 0 {
		s.Until, s.Span = wire.Later(s.From, l.Duration), min(s.Span, l.Duration)
	}
	s.Episode = min(s.Episode, s.Span/100+1)
	s.Cooldown = p.cooldown(s.From, s.Span)
	return nil
}
