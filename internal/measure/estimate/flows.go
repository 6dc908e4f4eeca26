package estimate

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// A flow that never completes is endless. To leave it out would flatter a switch that loses the long ones.

// negligibleBytes is the share that such flows may hold, for the mean of the others to stand for all.
const negligibleBytes = 0.01

// haveMean reports whether the flows of some sizes have a mean completion time.
func haveMean(sizes ...*tally.FlowSize) bool {
	var all, incomplete float64
	for _, size := range sizes {
		all += float64(size.Bytes)
		incomplete += float64(size.IncompleteBytes)
	}
	return incomplete <= negligibleBytes*all
}

// countFlows counts the flows, describes them by size, and withdraws the means that they do not have.
func (s *series) countFlows(totals *tally.Totals) {
	s.Flows = &result.Flows{Completed: s.sum.Flows.Completed}
	for _, share := range s.shares {
		s.Flows.Incomplete += share.Incomplete
		s.Flows.NeverStarted += share.Stall.Flows
	}
	s.Flows.Started = s.Flows.Completed + s.Flows.Incomplete
	s.IdealRate = float64(tally.IdealRate(s.classes...))
	var sizes []*tally.FlowSize
	for decade := range totals.FlowSizes {
		if size := &totals.FlowSizes[decade]; size.Times.Count() > 0 {
			sizes = append(sizes, size)
			s.FlowSizes = append(s.FlowSizes, describeSize(size, decade))
		}
	}
	if !haveMean(sizes...) {
		s.Metrics[result.FCT], s.Metrics[result.Slowdown] = result.Metric{}, result.Metric{}
	}
}

func describeSize(size *tally.FlowSize, decade int) result.FlowSize {
	spread := func(sum stats.Sum, h *stats.Histogram, read func(units.Seconds) float64) result.Spread {
		quantile := func(share float64) *float64 {
			if t := h.Quantile(share); t != stats.Endless {
				return new(read(t.Seconds()))
			}
			return nil
		}
		s := result.Spread{P50: quantile(0.5), P99: quantile(0.99)}
		if haveMean(size) && size.Completed > 0 {
			s.Mean = new(read(sum.Seconds()) / float64(size.Completed))
		}
		return s
	}
	from := int64(math.Pow10(decade))
	return result.FlowSize{
		From: from, To: 10 * from, Flows: size.Completed, Incomplete: size.Times.Count() - size.Completed,
		FCT:      spread(size.Time, &size.Times, func(t units.Seconds) float64 { return float64(t) }),
		Slowdown: spread(size.Slowdown, &size.Slowdowns, slowdown),
	}
}
