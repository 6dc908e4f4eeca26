package opsemu

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/contract"
	"opsemu.example/opsemu/units"
)

// GapSpec is a mean delay in both its forms.
type GapSpec struct {
	Model     units.Seconds
	Measured  []units.Seconds // the means of independent trials of equal length
	Tolerance units.Ratio     // as a share of Model
}

// A Gap is how far a measured delay is from its model.
type Gap struct {
	Mean     units.Seconds     // of the trials
	CI95     *[2]units.Seconds // its interval, or nil for a single trial
	Delta    units.Seconds     // from Mean to the model: delta_form_queue
	DeltaP95 units.Seconds     // the 95th percentile of the trials' own distances
	Status   Status
}

// ModelGap judges measured delays, such as a testbed's, as the contract model_gap judges lat_total.
// They fail if the interval of their mean is wholly outside the tolerance, and pass if that interval
// and DeltaP95 are inside it.
func ModelGap(spec GapSpec) (Gap, error) {
	if len(spec.Measured) == 0 {
		return Gap{}, fault.Input("there are no delays to hold against the model").Advise("give the mean of each trial")
	}
	var means []float64
	var samples []stats.Sample
	for _, mean := range spec.Measured {
		means, samples = append(means, float64(mean)), append(samples, stats.Sample{Sum: float64(mean), Weight: 1})
	}
	model, tolerance := float64(spec.Model), float64(spec.Tolerance)
	if slices.ContainsFunc(append(means, model, tolerance), func(x float64) bool { return !(0 <= x && x <= 1e100) }) {
		return Gap{}, fault.Input("the delays and the tolerance must be numbers from 0 to 1e100")
	}
	mean, spread := contract.Student(samples), contract.Spread(means, model)
	verdict := contract.Gap(contract.Pair{Model: model, Measured: mean, Spread: &spread}, tolerance)
	gap := Gap{
		Mean: units.Seconds(mean.Value), Delta: units.Seconds(math.Abs(mean.Value - model)),
		DeltaP95: units.Seconds(spread), Status: Status(verdict.Status.String()),
	}
	if len(means) > 1 {
		gap.CI95 = &[2]units.Seconds{units.Seconds(mean.Low), units.Seconds(mean.High)}
	}
	return gap, nil
}
