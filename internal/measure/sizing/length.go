package sizing

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/units"
)

const (
	defaultPackets = 10e6
	unsplitPackets = 1e6 // the default of a rare run, whose loss comes from splitting
	mostByDefault  = 500e6
	freeWarmup     = 5e6 // packets that a warm-up may cost, however short the run

	// A replication starts empty. What is left of that after six relaxation times is a quarter of a
	// percent, and twenty of them make its mean about normal.
	warmupRelaxations  = 6
	measureRelaxations = 20
	// warmupTransits fill a network's fibres.
	warmupTransits = 1.5

	// TimeBatches is how many batches give the intervals when there is only one replication.
	TimeBatches = 20
	// trendBatches are enough, with several, to see a backlog grow.
	trendBatches = 4
)

func (p *Sized) chooseLength() error {
	s, q := &p.Setup, &p.Queues
	s.Episode = wire.Picoseconds(q.Relaxation)
	if q.Growing == nil && q.Backlog > engine.BacklogLimit {
		return fault.Key("switch",
			"the design is too large: its queues would hold about %.3g packets, past the limit of 20 million",
			q.Backlog).Advise("use fewer ports, shorter slots or messages, or a lower load")
	}
	if s.Once {
		return p.playOnce()
	}
	repeat, transit := float64(max(p.pause(), p.Period)), p.transit()
	warmup := max(warmupRelaxations*q.Relaxation, 2*repeat) + warmupTransits*transit
	needed := max(measureRelaxations*q.Relaxation, 4*repeat)
	if repeat > 3*q.Relaxation {
		q.Slowest = "the cycle"
	}
	span := p.chooseSpan(max(needed, 1.25*float64(p.lastOutage())))
	if p.Run.Warmup == nil {
		free := freeWarmup / p.Rate / float64(p.Replications*s.Hops)
		chosen := min(warmup, max(span, free)+warmupTransits*transit)
		if first, any := p.firstOutage(); any { // an outage is there to be measured
			chosen = min(chosen, float64(first))
		}
		p.Run.Warmup = new(p.align(wire.Picoseconds(roundUp(chosen))))
	}
	s.From, s.Span = *p.Run.Warmup, max(wire.Picoseconds(span), 1)
	s.Batches = trendBatches
	if p.Run.Duration == 0 || p.onGrid() { // else designs with unlike slots can share one duration
		s.Span = p.align(s.Span)
	}
	p.measureWholeCycles()
	s.Until = wire.Later(s.From, s.Span)
	if s.Until > units.MaxTime {
		return fault.Key(p.LengthKey(), "a replication would last past the limit of 100 days of simulated time").
			Advise("shorten the run, or raise traffic.load")
	}
	if packets := p.Rate * float64(s.Until) * float64(p.Replications); packets > 1e15 {
		return fault.Key(p.LengthKey(), "with its warm-up the run would take %.3g packets, past the limit of 1e15",
			packets).Advise("shorten it")
	}
	if p.Replications == 1 {
		s.Batches = TimeBatches
	}
	p.warnOfLength(warmup, needed, transit)
	return nil
}

// chooseSpan returns the measured time of a replication, and records the packets if it chose them.
func (p *Sized) chooseSpan(needed float64) float64 {
	l, replications := &p.Run, float64(p.Replications)
	if l.Duration > 0 {
		return float64(l.Duration) / replications
	}
	if p.Mixed() { // the engine finds the true time
		return float64(p.longestOnce())
	}
	if l.Packets == 0 {
		least := defaultPackets
		if l.Method == spec.Rare {
			least = unsplitPackets
		}
		packets := min(max(least, roundUp(needed*p.Rate*replications)), mostByDefault)
		if l.MaxPackets > 0 {
			packets = min(packets, float64(l.MaxPackets))
		}
		// At a tiny load, settle for the packets that fit the limit on time.
		l.Packets = units.Count(max(min(packets, float64(units.MaxTime)/4*p.Rate*replications), 1))
	}
	return float64(l.Packets) / p.Rate / replications
}

func (p *Sized) longestOnce() (lasts units.Time) {
	for _, m := range p.Members {
		if m.Traits.Once {
			lasts = max(lasts, m.Lasts)
		}
	}
	return lasts
}

// measureWholeCycles rounds the measured time up to whole cycles of the traffic or of a schedule, unless
// one is too long to afford. It gives each batch whole cycles, or else whole slots, since a packet's
// wait depends on where in one it is born.
func (p *Sized) measureWholeCycles() {
	if p.Mixed() {
		return
	}
	s, cycle := &p.Setup, p.Period
	if cycle == 0 && p.Node.Circuits {
		cycle = s.Node.Circuits.Cycle()
	}
	tooLong := cycle > 4*s.Span && float64(cycle)*p.Rate*float64(p.Replications) > defaultPackets
	if cycle > 0 && !tooLong {
		s.Span = wire.RoundUp(s.Span, cycle)
	}
	s.Cycle = cmp.Or(cycle, p.Framing.Slot)
	if s.Cycle > 0 {
		s.Batches = int(min(max(s.Span/s.Cycle, 1), trendBatches))
	}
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

func (p *Sized) warnOfLength(warmup, needed, transit float64) {
	s := &p.Setup
	// Too little warm-up matters only until a long run has drowned it.
	cold := float64(s.From) < warmup/2 && float64(s.Span) < 10*needed
	var needs []string
	if cold {
		needs = append(needs, fmt.Sprintf("a run.warmup of %v", wire.Picoseconds(roundUp(warmup))))
	}
	if float64(s.Span) < needed/4 && !p.Mixed() {
		needs = append(needs, fmt.Sprintf("run.packets of %v",
			units.Count(min(roundUp(needed*p.Rate*float64(p.Replications)), 1e18))))
	}
	if needs != nil && p.Queues.Growing == nil {
		p.Short.Add("short-run", p.LengthKey(), "The run is too short for %s, so its figures may be biased.",
			p.Queues.Slowest).
			Advise("It needs %s or more.", strings.Join(needs, " and "))
	}
	if spent := p.Rate * transit * float64(p.Replications); spent > defaultPackets && transit > 10*float64(s.Span) {
		p.Warnings.Add("long-fibres", "run.replications",
			"Filling the fibres takes about %v packets, over ten times what is measured, so the run is slow.",
			units.Count(roundUp(spent))).
			Advise("Lower run.replications to speed it up; a larger %s then costs little more.", p.LengthKey())
	}
	for i, o := range p.Switch.Outages {
		if o.From < s.From || o.To > s.Until {
			p.Warnings.Add("outage-unmeasured", "switch.outages",
				"switch.outages[%d] is not wholly within a replication's measured time, %v to %v.",
				i, s.From.Seconds(), s.Until.Seconds()).
				Advise("Change it, run.warmup or %s to measure all of it.", p.LengthKey())
			break
		}
	}
	if p.Any(func(m *plan.Member) bool { return m.Section.BurstShape > 0 && m.Section.BurstShape < 2 }) {
		p.Warnings.Add("heavy-tail", "traffic.burst_shape", "Pareto bursts with an index under 2 have no finite "+
			"variance, so the 95%% intervals cover the truth less often than that.").
			Advise("Treat them as too narrow, or raise traffic.burst_shape.")
	}
}

func (p *Sized) firstOutage() (first units.Time, any bool) {
	first = wire.Never
	for _, o := range p.Switch.Outages {
		first = min(first, o.From)
	}
	return first, len(p.Switch.Outages) > 0
}

// lastOutage returns when the last outage ends, if a default run can reach that.
func (p *Sized) lastOutage() (last units.Time) {
	for _, o := range p.Switch.Outages {
		if float64(o.To)*p.Rate*float64(p.Replications) < mostByDefault {
			last = max(last, o.To)
		}
	}
	return last
}

// playOnce measures traffic that ends by itself: all of it, unless the design says otherwise.
func (p *Sized) playOnce() error {
	s, l := &p.Setup, &p.Run
	p.Replications = 1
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
	return nil
}

// FullWarmup returns a warm-up that is long enough whatever the design asks for.
func (p *Sized) FullWarmup() units.Time {
	return max(p.Setup.From, wire.Picoseconds(warmupRelaxations*p.Queues.Relaxation))
}
