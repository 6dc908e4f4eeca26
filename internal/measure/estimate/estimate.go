// Package estimate turns the replications of a run into figures with intervals, and says where they
// rest on too little.
package estimate

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/sizing"
)

// EnoughEpisodes of loss make Student's t a fair guide. Fewer need an interval for small counts.
const EnoughEpisodes = 30

// A Verdict is what the tries before a run, and its own first round, have shown.
type Verdict struct {
	Drift  string         // a figure that had not settled
	Growth []sizing.Queue // that were seen to keep growing
	Spent  int64          // packets that were played before the run
}

// A Measurement adds what a run measures to the models' figures.
type Measurement struct {
	*result.Figures
	Growing []sizing.Queue // that have no steady state, once the run is finished

	plan    *sizing.Sized
	run     *engine.Run
	verdict Verdict
	series  []*series // of all the traffic, and then of each class
}

// A series is what the replications measured of all the traffic, or of one class.
type series struct {
	*result.Class
	plan    *sizing.Sized
	traits  part.Source
	classes []tally.Class
	shares  []engine.Share // by replication
	batches []tally.Batch  // independent: the replications, or the time batches of the only one
	sum     tally.Batch
}

// New returns the measurement of a run. Call Update after each round of replications, and then Finish.
func New(figures *result.Figures, p *sizing.Sized, run *engine.Run, v Verdict) *Measurement {
	m := &Measurement{Figures: figures, plan: p, run: run, verdict: v}
	for i, class := range figures.Parts() {
		s := &series{Class: class, plan: p, traits: p.Source, classes: p.Setup.Classes}
		if i > 0 {
			s.traits, s.classes = p.MemberOf(i-1).Traits, p.Setup.Classes[i-1:i]
		}
		m.series = append(m.series, s)
	}
	return m
}

// Batches returns the independent batches of all the traffic, and then those of each class.
func (m *Measurement) Batches() (batches [][]tally.Batch) {
	for _, s := range m.series {
		batches = append(batches, s.batches)
	}
	return batches
}

// Update gives each metric its value and its interval, from the replications so far.
func (m *Measurement) Update() {
	for i, s := range m.series {
		for _, r := range m.run.Replications[len(s.shares):] {
			share := r.Share
			if i > 0 {
				share = r.Classes[i-1]
			}
			s.shares = append(s.shares, share)
		}
		s.update()
	}
	m.Window.Emulated = m.verdict.Spent + m.run.Emulated()
	for _, queue := range m.plan.Queues.Growing {
		voidDelays(m.Figures, &m.plan.Plan, queue)
	}
}

// Finish adds all that follows the last replication.
func (m *Measurement) Finish() {
	all, classes := m.run.Totals()
	for i, s := range m.series {
		totals := all
		if i > 0 {
			totals = classes[i-1]
		}
		s.count(totals)
		s.distribute(totals)
	}
	m.count(all)
	m.countNetwork(all)
	m.chart()
	m.Growing = slices.Concat(m.plan.Queues.Growing, m.verdict.Growth)
	for _, queue := range m.Growing {
		WithdrawDelays(m.Figures, &m.plan.Plan, queue)
	}
	m.Window.Settled = m.verdict.Drift == "" && m.Growing == nil
	if m.Window.Settled {
		m.QuantileCI95 = map[string][2]float64{}
		for i, totals := range append([]*tally.Totals{all}, classes...)[:len(m.series)] {
			m.series[i].boundQuantiles(totals, m.QuantileCI95)
		}
	}
	m.boundMeasured(all)
	m.warnOfSettling()
	m.warnOfFlows()
	m.warnOfGivingUp()
	m.warnOfTails()
	if m.drifts() {
		m.withdrawIntervals()
	} else {
		m.warnOfSamples()
	}
}

// drifts reports whether the run was on its way to a steady state, for all that is known.
func (m *Measurement) drifts() bool { return m.verdict.Drift != "" && m.verdict.Growth == nil }

// withdrawIntervals leaves one only to the load and to the figures that never vary. A queue that still
// fills moves all the others.
func (m *Measurement) withdrawIntervals() {
	for _, s := range m.series {
		for q, metric := range s.Metrics {
			varies := metric.CI95 != nil && metric.CI95[0] < metric.CI95[1]
			if varies && (q != result.Rho || m.plan.Resends()) {
				metric.CI95 = nil
				s.Metrics[q] = metric
			}
		}
	}
}
