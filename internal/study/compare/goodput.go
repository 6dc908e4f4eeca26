package compare

import (
	"opsemu.example/opsemu"
)

// commonGoodputs puts the delivered bits of every design over the first one's capacity, and over one time.
//
// A result's own goodput cannot be compared. It is a share of its own capacity, so a faster switch has
// less of it. And traffic that plays once is timed to its last departure, so a switch that drops most
// of a job, and ends early, has as much of it as one that delivers all.
func commonGoodputs(results []*opsemu.Result) []opsemu.Metric {
	var longest float64
	for _, r := range results {
		longest = max(longest, measuredTime(r))
	}
	var goodputs []opsemu.Metric
	for _, r := range results {
		own := r.Metrics[opsemu.Goodput]
		factor := fabricOf(r.Design).capacity() / fabricOf(results[0].Design).capacity()
		if r.Design.Traffic.Traits().Once && own.Measured != nil {
			whole := *own.Measured * factor * measuredTime(r) / longest
			goodputs = append(goodputs, fromLoss(whole, r.Metrics[opsemu.Loss]))
		} else {
			goodputs = append(goodputs, scaled(own, factor))
		}
	}
	return goodputs
}

// measuredTime returns the seconds that a result's own goodput is taken over.
func measuredTime(r *opsemu.Result) float64 {
	var channelSeconds float64
	for _, s := range r.Metrics[opsemu.Goodput].Samples {
		channelSeconds += s.Weight
	}
	return channelSeconds / float64(len(r.Outputs)) / float64(r.Design.Switch.Wavelengths)
}

// fromLoss gives its doubt to the goodput of traffic that plays once. What is offered and the time are
// fixed, so only the share that is delivered is in doubt, however unevenly the traffic fills the time.
func fromLoss(goodput float64, loss opsemu.Metric) opsemu.Metric {
	if loss.Measured == nil {
		return opsemu.Metric{Measured: &goodput}
	}
	delivered := opsemu.Metric{Measured: new(1 - *loss.Measured)}
	if loss.CI95 != nil {
		delivered.CI95 = &[2]float64{1 - loss.CI95[1], 1 - loss.CI95[0]}
	}
	for _, s := range loss.Samples {
		delivered.Samples = append(delivered.Samples, opsemu.Sample{Sum: s.Weight - s.Sum, Weight: s.Weight})
	}
	if *delivered.Measured == 0 {
		return scaled(delivered, 0)
	}
	return scaled(delivered, goodput / *delivered.Measured)
}

// scaled returns every form of a metric times a factor.
func scaled(m opsemu.Metric, factor float64) opsemu.Metric {
	times := func(x *float64) *float64 {
		if x == nil {
			return nil
		}
		return new(*x * factor)
	}
	out := opsemu.Metric{Measured: times(m.Measured), Exact: times(m.Exact), Approx: times(m.Approx)}
	if m.CI95 != nil {
		out.CI95 = &[2]float64{m.CI95[0] * factor, m.CI95[1] * factor}
	}
	for _, s := range m.Samples {
		out.Samples = append(out.Samples, opsemu.Sample{Sum: s.Sum * factor, Weight: s.Weight})
	}
	return out
}
