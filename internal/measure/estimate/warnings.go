package estimate

import (
	"fmt"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
)

// GaveUp is the kind of warning of a run that stopped short of its precision.
const GaveUp fault.Kind = "precision-missed"

// WithdrawDelays says that a queue has no steady state, and withdraws the delays that it feeds.
func WithdrawDelays(r *result.Figures, p *plan.Plan, queue sizing.Queue) {
	cause := "its backlog kept growing"
	if queue.Load > 0 {
		cause = fmt.Sprintf("it is offered %.3g times what it can carry", queue.Load)
	}
	r.WarningDetails.Add(fault.NoSteadyState, "",
		"The queue at %s has no steady state: %s, so its delays are not given.", queue.Name, cause).
		Advise("%s", queue.Remedy)
	voidDelays(r, p, queue)
}

// voidDelays withdraws the delays that only say how long the run was.
func voidDelays(r *result.Figures, p *plan.Plan, queue sizing.Queue) {
	voided := []result.Quantity{result.LatAccess}
	if !queue.AtEdge {
		voided = []result.Quantity{result.LatQ, result.LatTotal}
		for i := range r.Hops {
			r.Hops[i].LatQ, r.Hops[i].Quantiles = nil, nil
		}
	}
	voided = append(voided, result.LatEndToEnd, result.FCT, result.Slowdown)
	holdsUpAJob := func(m *plan.Member) bool { return m.Traits.Once && !queue.Spares(p, int(m.Classes[0])) }
	if p.Any(holdsUpAJob) {
		voided = append(append(voided, result.CompletionTime), result.JobTimes()...)
	}
	for i, class := range r.Parts() {
		if i > 0 && queue.Spares(p, i-1) {
			continue
		}
		class.FlowSizes = nil
		for _, q := range voided {
			if _, ok := class.Metrics[q]; ok {
				class.Metrics[q] = result.Metric{}
			}
			delete(class.Quantiles, q)
			delete(class.Tails, q)
		}
	}
}

func (m *Measurement) warnOfSettling() {
	switch {
	case m.Growing != nil:
	case m.drifts():
		more := "or lower the load"
		if float64(m.Window.Emulated) > float64(m.plan.Run.MaxPackets)/4 {
			more = "and raise run.max_packets"
		}
		m.WarningDetails.Add(fault.Unsettled, "run.warmup", "The run had not settled: "+
			"%s still drifted after a warm-up of %v, so the figures may be far off, and have no intervals.",
			m.verdict.Drift, m.plan.Setup.From.Seconds()).
			Advise("Set run.warmup to %v or more, %s.", m.plan.AdvisedWarmup(), more)
	case m.plan.Short != nil:
		m.WarningDetails = append(m.WarningDetails, m.plan.Short...)
	}
}

// warnOfFlows says how many flows did not complete, and why a job did not finish.
func (m *Measurement) warnOfFlows() {
	if m.Flows == nil || m.Flows.Incomplete+m.Flows.NeverStarted == 0 {
		return
	}
	if m.Flows.Incomplete > 0 {
		remedy := "Set traffic.resend_after, or give the switch more room."
		if m.plan.Resends() {
			remedy = "Give the switch more room, and set traffic.resend_after in any class that lacks it."
		}
		m.WarningDetails.Add("incomplete-flows", "traffic.resend_after",
			"%d of %d flows lost a packet and never completed. They count as endless: a quantile that falls among them "+
				"is not given, nor is a mean if they hold over %v%% of the bytes.",
			m.Flows.Incomplete, m.Flows.Started, 100*negligibleBytes).
			Advise("%s", remedy)
	}
	for _, r := range m.run.Replications {
		for class, share := range r.Classes {
			if stall := share.Stall; stall.Flows > 0 {
				name, _ := m.plan.MemberOf(class).FlowNames() // a job's names are in memory
				m.WarningDetails.Add("stalled-job", "completion_time", "The job did not finish, "+
					"so it has no completion_time: %d flows never started. Flow %.40s waited for flow %.40s.",
					stall.Flows, name(stall.First), name(stall.For))
				return
			}
		}
	}
}

// warnOfGivingUp tells of the packets in no flow that stayed lost, which loss does not set apart from the rest.
func (m *Measurement) warnOfGivingUp() {
	var packets int64
	for _, r := range m.run.Replications {
		packets += r.GivenUp
	}
	if packets > 0 && m.Growing == nil {
		m.WarningDetails.Add("given-up", "traffic.resend_after",
			"Of the packets that were sent again, %d gave up without getting through. The delays cover only the others.", packets).
			Advise("See packets.drops for what stops them.")
	}
}

// warnOfSamples says where the run saw too little.
func (m *Measurement) warnOfSamples() {
	config, loss := m.plan.Run, m.Metrics[result.Loss]
	more := "Raise " + m.plan.LengthKey() + "."
	if m.plan.Setup.Once {
		more = "Longer traffic would say more."
	}
	switch episodes := m.series[0].sum.Episodes; {
	case loss.Measured == nil:
		m.WarningDetails.Add("no-packets", m.plan.LengthKey(),
			"No packet arrived in the measured time, so nothing was measured.").
			Advise("%s", more)
	case m.series[0].tailsForbid(result.Loss):
	case loss.CI95 == nil:
		m.WarningDetails.Add("one-batch", "",
			"All packets arrived in one batch of time, so the figures have no intervals.")
	case m.plan.Lossless() || m.plan.Scripted() || config.Method == spec.Rare:
	case episodes == 0 && m.series[0].sum.Segmented > 0: // Packets of one size lose only their heads.
	case episodes == 0:
		m.WarningDetails.Add("no-loss", "loss", "No loss was seen, which shows only that it is below %.2g.",
			loss.CI95[1]).
			Advise("%s", more+m.rareAdvice())
	case episodes < EnoughEpisodes:
		m.WarningDetails.Add("few-episodes", "loss",
			"Loss came in only %d of the %d or so episodes that a firm interval needs.", episodes, EnoughEpisodes).
			Advise("%s", more+m.rareAdvice())
	default:
		m.warnOfClasses(more)
	}
	m.warnOfPrecision()
}

func (m *Measurement) warnOfClasses(more string) {
	for _, s := range m.series[1:] {
		if loss := s.Metrics[result.Loss]; loss.CI95 != nil && s.sum.Episodes < EnoughEpisodes {
			m.WarningDetails.Add("few-episodes", s.Name+".loss", "Class %s had %d of the %d or so episodes of loss "+
				"that a firm interval needs, so the run shows only that its loss is below %.2g.",
				s.Name, s.sum.Episodes, EnoughEpisodes, loss.CI95[1]).
				Advise("%s", more+m.rareAdvice())
		}
	}
}

func (m *Measurement) warnOfPrecision() {
	switch config := m.plan.Run; {
	case config.Precision == 0 || config.Method == spec.Rare || m.imprecision() <= float64(config.Precision):
	case m.outOfReach():
		m.WarningDetails.Add("precision-out-of-reach", "run.precision", "The run gave up early on a run.precision of "+
			"%.3g%%: the loss is 0, or too small to reach within run.max_packets (%v).",
			100*config.Precision, config.MaxPackets).
			Advise("%s", strings.TrimSpace(m.rareAdvice()))
	default:
		limit := fmt.Sprintf("run.max_packets (%v)", config.MaxPackets)
		key := "that"
		if len(m.run.Replications) >= maxReplications {
			limit = fmt.Sprintf("%d replications", maxReplications)
			key = m.plan.LengthKey()
		}
		m.WarningDetails.Add(GaveUp, "run.precision", "The run gave up on a run.precision of %.3g%% at %s.",
			100*config.Precision, limit).
			Advise("Raise %s, or ask for less.", key)
	}
}
