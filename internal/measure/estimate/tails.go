package estimate

import (
	"slices"

	"opsemu.example/opsemu/internal/measure/result"
)

// Pareto bursts with an index under 2 have no finite variance. Most runs then miss the rare long bursts
// that carry much of the mean, and their replications agree too well.

// tailFactor returns by how much Student's interval must be widened. The formula bounds the factor that
// 20 or more samples need if each is itself a Pareto variate, which is the worst case.
func (s *series) tailFactor() float64 {
	if index, heavy := s.plan.TailIndex(); heavy {
		return 1 + 1.4/(index-1)
	}
	return 1
}

// endlessMean reports whether q includes the wait in a queue that such bursts can fill without limit.
// That wait may have no finite mean.
func (s *series) endlessMean(q result.Quantity) bool {
	if _, heavy := s.plan.TailIndex(); !heavy {
		return false
	}
	inNode, atEdge := s.plan.Node.Lossless, s.plan.Offer.Framed || len(s.plan.Members) > 1
	switch q {
	case result.LatQ, result.LatTotal:
		return inNode
	case result.LatAccess:
		return atEdge
	case result.LatEndToEnd, result.FCT, result.Slowdown, result.CompletionTime, result.TimeCircuit, result.TimeQueued:
		return inNode || atEdge
	}
	return false
}

// tailsForbid reports whether such bursts leave q no honest interval. One burst may span many batches of time.
func (s *series) tailsForbid(q result.Quantity) bool {
	_, heavy := s.plan.TailIndex()
	return heavy && len(s.shares) == 1 || s.endlessMean(q)
}

func (m *Measurement) warnOfTails() {
	const cause = "Pareto bursts with an index under 2 have no finite variance"
	add := func(format string, args ...any) {
		m.WarningDetails.Add("heavy-tail", "traffic.burst_shape", cause+format, args...)
	}
	switch all := m.series[0]; {
	case all.tailFactor() == 1:
	case len(all.shares) == 1:
		add(", so one replication gives no intervals.")
	case slices.ContainsFunc(result.Quantities(), all.endlessMean):
		add(", so the intervals are %.2g times Student's. The wait in an unlimited queue may have no mean, and gets no interval.",
			all.tailFactor())
	default:
		add(", so the intervals are %.2g times Student's.", all.tailFactor())
	}
}
