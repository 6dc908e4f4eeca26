package estimate

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/spec"
)

// maxReplications bounds the memory of a run that seeks a precision.
const maxReplications = 100_000

// ReplicationsNeeded returns how many replications run.precision calls for, those done included.
// It depends on the results so far and on nothing else, so the rounds are the same on any machine.
func (m *Measurement) ReplicationsNeeded() int {
	config, done := m.plan.Run, len(m.run.Replications)
	excess := m.imprecision() / float64(config.Precision)
	if config.Precision == 0 || config.Method == spec.Rare || excess <= 1 || m.drifts() || m.outOfReach() {
		return done
	}
	round := float64(config.Replications)
	wanted := math.Ceil(float64(done)*min(1.1*excess*excess, 4)/round) * round
	affordable := float64(int64(config.MaxPackets)-m.verdict.Spent) / max(float64(m.run.Emulated()), 1) * float64(done)
	return max(int(min(wanted, affordable, maxReplications)), done)
}

// imprecision returns the larger of loss's and lat_q's half-width, each over its value.
func (m *Measurement) imprecision() float64 {
	loss := result.Precision(m.Metrics[result.Loss])
	if m.series[0].endlessMean(result.LatQ) {
		return loss
	}
	return max(loss, result.Precision(m.Metrics[result.LatQ]))
}

// patience is how many packets may pass without a loss before it is taken to be out of reach.
const patience = 100e6

// outOfReach reports whether run.max_packets cannot give loss the precision that is asked for, even
// if the loss is at the top of its interval.
func (m *Measurement) outOfReach() bool {
	config, all, loss := m.plan.Run, &m.series[0].sum, m.Metrics[result.Loss]
	if m.plan.Lossless() || all.Episodes >= EnoughEpisodes || loss.CI95 == nil {
		return false
	}
	if all.Episodes == 0 && (float64(all.Ended()) >= patience || all.Contended == 0 && all.Ended() >= 1e6) {
		return true
	}
	_, most := stats.PoissonBounds(all.Episodes)
	needed := math.Pow(1.96/float64(config.Precision), 2) // episodes
	return most*float64(config.MaxPackets)/float64(all.Ended()) < needed
}
