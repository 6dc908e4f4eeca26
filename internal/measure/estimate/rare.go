package estimate

import (
	"context"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/models"
	"opsemu.example/opsemu/internal/measure/rare"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// OutOfReach is the kind of warning of a loss that no more splitting would find.
const OutOfReach fault.Kind = "splitting-bound"

// Split measures the loss of each class by splitting, unless the unsplit packets have settled it already.
func (m *Measurement) Split(ctx context.Context, progress func(units.Ratio)) error {
	m.Splitting = &result.Splitting{Replications: m.Window.Replications}
	if m.plan.Lossless() {
		m.WarningDetails.Add("nothing-rare", "run.method",
			"The buffer is unlimited, so loss is 0 and run.method rare has nothing to measure.").
			Advise("Limit it with switch.buffer.packets.")
		return nil
	}
	config, system := m.plan.Run, models.Output(m.plan)
	goal := rare.Goal{Seed: m.plan.Seed, Replications: int(config.Replications), Precision: float64(config.Precision)}
	classes := m.series[min(1, len(m.series)-1):]
	left := max(int64(config.MaxPackets)-m.Window.Emulated, int64(config.MaxPackets)/10)
	var estimates []rare.Estimate
	for i, s := range classes {
		system.Class, goal.MaxWork = uint8(i), max(left/int64(len(classes)), 1)
		if progress != nil {
			goal.Progress = func(done float64) { progress(units.Ratio((float64(i) + done) / float64(len(classes)))) }
		}
		e, err := m.splitClass(ctx, s, &system, goal)
		if err != nil {
			return err
		}
		estimates = append(estimates, e)
	}
	if len(classes) < len(m.series) && m.Splitting.Packets > 0 && !m.precise(m.series[0]) {
		m.series[0].adopt(rare.Mix(estimates, system.Shares))
	}
	if !slices.ContainsFunc(estimates, func(e rare.Estimate) bool { return !e.Firm }) {
		plain := float64(m.Packets.Offered)
		for i, e := range estimates {
			if e.Work > 0 {
				plain = max(plain, math.Round(e.PlainPackets()/system.ShareOf(i)))
			}
		}
		m.Splitting.PlainPackets = &plain
	}
	return nil
}

// precise reports whether the unsplit packets give a loss as well as was asked.
func (m *Measurement) precise(s *series) bool {
	return s.sum.Episodes >= EnoughEpisodes && result.Precision(s.Metrics[result.Loss]) <= float64(m.plan.Run.Precision)
}

// splitClass returns the better of a class's plain and split estimates.
func (m *Measurement) splitClass(ctx context.Context, s *series, system *rare.System, goal rare.Goal) (rare.Estimate, error) {
	loss, plain := s.Metrics[result.Loss], rare.Estimate{High: 1, Firm: m.precise(s)}
	if loss.CI95 != nil {
		plain.Loss, plain.Low, plain.High = *loss.Measured, loss.CI95[0], loss.CI95[1]
	}
	if plain.Firm {
		return plain, nil
	}
	e, err := rare.Measure(ctx, system, goal)
	if err != nil {
		return e, err
	}
	m.Splitting.Packets += e.Work
	m.Window.Emulated += e.Work
	if e.Firm || e.High < plain.High || loss.CI95 == nil {
		s.adopt(e)
		m.Splitting.Replications = e.Replications
	} else {
		e.Loss, e.High = plain.Loss, plain.High
	}
	m.warnOfSplitting(s, e)
	return e, nil
}

// adopt puts an estimate in place of the unsplit packets' loss. In a design that can be split, every
// loss is a block, and a packet is a slot.
func (s *series) adopt(e rare.Estimate) {
	for _, q := range []result.Quantity{result.Loss, result.PBlock, result.SlotLoss} {
		if metric, ok := s.Metrics[q]; ok {
			metric.Measured, metric.CI95 = new(e.Loss), &[2]float64{e.Low, e.High}
			s.Metrics[q] = metric
		}
	}
}

func (m *Measurement) warnOfSplitting(s *series, e rare.Estimate) {
	config, loss := m.plan.Run, "loss"
	if s.Name != "" {
		loss = s.Name + ".loss"
	}
	switch {
	case e.Firm && e.Exhausted:
		m.WarningDetails.Add(GaveUp, "run.precision",
			"The run gave up on a run.precision of %.3g%% for %s at run.max_packets (%v).",
			100*config.Precision, loss, config.MaxPackets).
			Advise("Raise that, or ask for less.")
	case e.Firm:
	case e.Exhausted:
		m.WarningDetails.Add(GaveUp, loss,
			"Splitting saw too little %s within run.max_packets (%v), and shows only that it is below %.2g.",
			loss, config.MaxPackets, e.High).
			Advise("Raise that.")
	default:
		m.WarningDetails.Add(OutOfReach, loss,
			"Splitting shows only that %s is below %.2g. It is 0, or too small to reach.", loss, e.High).
			Advise("To see some, raise the load or shorten the buffer.")
	}
}

// rareAdvice suggests splitting to a run that saw too few losses, if its design allows that.
func (m *Measurement) rareAdvice() string {
	if models.CheckRare(m.plan.Design) != nil {
		return ""
	}
	if m.plan.Queues.OutputLoad > 0.95 { // splitting then takes minutes
		return ""
	}
	return " Or set run.method to rare, which measures most small losses in seconds."
}
