package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Sample is what one replication, or one time batch, adds to a ratio of sums.
type Sample struct{ Sum, Weight float64 }

// An Estimate is a value with its standard error.
type Estimate struct {
	Value   float64
	Error   float64
	Samples int // that had any weight; an interval needs two
}

// Ratio estimates ΣSum/ΣWeight from independent samples. The error is that of the residuals
// Sum − Value·Weight (the delta method). A mean of the samples' own ratios would be biased.
func Ratio(samples []Sample) Estimate {
	var e Estimate
	var sum, weight, squares float64
	for _, s := range samples {
		sum, weight = sum+s.Sum, weight+s.Weight
		if s.Weight > 0 {
			e.Samples++
		}
	}
	if e.Samples == 0 {
		return e
	}
	e.Value = sum / weight
	for _, s := range samples {
		// A quantity that never varies must not get an interval from rounding.
		if residual := s.Sum - e.Value*s.Weight; math.Abs(residual) > 1e-13*math.Abs(s.Sum) {
			squares += residual * residual
		}
	}
	if n := float64(e.Samples); n > 1 {
		e.Error = math.Sqrt(squares*n/(n-1)) / weight
	}
	return e
}

// SerialRatio is Ratio for samples in order of time, whose neighbours may be alike. It also joins them
// in fours, and takes the error that gives the wider interval.
func SerialRatio(samples []Sample) Estimate {
	joined := make([]Sample, (len(samples)+3)/4)
	for i, s := range samples {
		joined[i/4].Sum += s.Sum
		joined[i/4].Weight += s.Weight
	}
	e := Ratio(samples)
	if long := Ratio(joined); long.Samples > 2 && long.HalfWidth() > e.HalfWidth() {
		e.Error, e.Samples = long.Error, long.Samples
	}
	return e
}

// HalfWidth returns half the width of the 95% interval.
func (e Estimate) HalfWidth() float64 { return e.Margin(0.975) }

// Margin returns what the estimate's error stays below with a given chance, by Student's t.
func (e Estimate) Margin(chance float64) float64 {
	if e.Samples < 2 {
		return math.Inf(1)
	}
	return e.Error * distuv.StudentsT{Sigma: 1, Nu: float64(e.Samples - 1)}.Quantile(chance)
}

// PoissonBounds returns the 95% interval on the mean of a count of independent events.
func PoissonBounds(count int64) (low, high float64) {
	if count > 0 {
		low = distuv.Gamma{Alpha: float64(count), Beta: 1}.Quantile(0.025)
	}
	return low, distuv.Gamma{Alpha: float64(count + 1), Beta: 1}.Quantile(0.975)
}
