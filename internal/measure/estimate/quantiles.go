package estimate

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// boundQuantiles gives each quantile an interval, by sectioning: the first replications' own quantiles
// are taken about that of the whole run, so that the bias of a short one only widens the interval.
func (s *series) boundQuantiles(totals *tally.Totals, intervals map[string][2]float64) {
	offset := s.plan.Setup.Offset()
	for q, delay := range map[result.Quantity]struct {
		histogram *stats.Histogram
		offset    units.Time
		section   func(tally.Section) []units.Time
	}{
		result.LatQ:        {&totals.Wait, 0, func(t tally.Section) []units.Time { return t.Wait }},
		result.LatTotal:    {&totals.Total, offset, func(t tally.Section) []units.Time { return t.Total }},
		result.LatAccess:   {&totals.Access, 0, func(t tally.Section) []units.Time { return t.Access }},
		result.LatEndToEnd: {&totals.EndToEnd, offset, func(t tally.Section) []units.Time { return t.EndToEnd }},
		result.FCT:         {&totals.Completion, 0, func(t tally.Section) []units.Time { return t.Completion }},
	} {
		all, measured := s.Quantiles[q]
		for i, quantile := range all.List()[:len(tally.Shares)] {
			if !measured || quantile.IsEndless() {
				break
			}
			centre := quantile.Time() - delay.offset
			var e stats.Estimate
			var squares float64
			var longest units.Time
			for _, share := range s.shares {
				if times := delay.section(share.Section); times != nil {
					squares += math.Pow(float64(times[i]-centre), 2)
					longest = max(longest, times[i])
					e.Samples++
				}
			}
			if e.Samples < 2 || longest == stats.Endless {
				break
			}
			e.Error = math.Sqrt(squares / float64(e.Samples-1) / float64(len(s.shares)))
			// Where delays come in whole slots, a quantile that is in doubt may be a whole slot off.
			reach := units.Time(min(e.HalfWidth()*s.tailFactor(), float64(units.MaxTime)))
			low, high := delay.histogram.Enclose(max(centre-reach, 0), centre+reach)
			name := result.NameOf(s.Class, q) + "_" + result.QuantileNames[i]
			intervals[name] = [2]float64{float64((low + delay.offset).Seconds()), float64((high + delay.offset).Seconds())}
		}
	}
}
