package stats

import "math"

// Difference estimates b's ratio of sums less a's, where the samples with one index share their
// random numbers. What moves both alike then cancels, and leaves the error of the difference alone.
// Both have the same number of samples.
func Difference(a, b []Sample) Estimate {
	ratioA, ratioB := Ratio(a), Ratio(b)
	e := Estimate{Samples: min(ratioA.Samples, ratioB.Samples)}
	if e.Samples == 0 {
		return e
	}
	// Figures that are equal must not differ by their rounding.
	rounding := 1e-12 * max(math.Abs(ratioA.Value), math.Abs(ratioB.Value))
	if math.Abs(ratioB.Value-ratioA.Value) > rounding {
		e.Value = ratioB.Value - ratioA.Value
	}
	var weightA, weightB, squares float64
	for i := range a {
		weightA, weightB = weightA+a[i].Weight, weightB+b[i].Weight
	}
	for i := range a {
		residual := (b[i].Sum-ratioB.Value*b[i].Weight)/weightB - (a[i].Sum-ratioA.Value*a[i].Weight)/weightA
		squares += residual * residual
	}
	if n := float64(e.Samples); n > 1 && math.Sqrt(squares) > rounding {
		e.Error = math.Sqrt(squares * n / (n - 1))
	}
	return e
}

// Unpaired estimates b's ratio of sums less a's, where all samples are independent. Its degrees of
// freedom are Welch's.
func Unpaired(a, b []Sample) Estimate {
	ratioA, ratioB := Ratio(a), Ratio(b)
	e := Estimate{Samples: min(ratioA.Samples, ratioB.Samples)}
	if e.Samples == 0 {
		return e
	}
	e.Value, e.Error = ratioB.Value-ratioA.Value, math.Hypot(ratioA.Error, ratioB.Error)
	if e.Samples > 1 && e.Error > 0 {
		weight := func(r Estimate) float64 { return math.Pow(r.Error/e.Error, 4) / float64(r.Samples-1) }
		e.Samples = 1 + int(math.Round(1/(weight(ratioA)+weight(ratioB))))
	}
	return e
}
