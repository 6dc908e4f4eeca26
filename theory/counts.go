package theory

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// A count's distribution is a slice of probabilities, indexed by the count.

// unimodal returns the distribution with the given mode in which P(k+1)/P(k) is rise(k).
// Working outwards from the mode needs no factorial, and cannot overflow.
func unimodal(mode int, rise func(k float64) float64) []float64 {
	p := make([]float64, mode+1)
	p[mode] = 1
	for k := mode; k > 0 && p[k] > negligible; k-- {
		p[k-1] = p[k] / rise(float64(k-1))
	}
	for k := mode; p[k] > negligible; k++ {
		p = append(p, p[k]*rise(float64(k)))
	}
	floats.Scale(1/floats.Sum(p), p)
	return trimmed(p)
}

func binomial(n int, chance float64) []float64 {
	if chance >= 1 {
		return append(make([]float64, n), 1)
	}
	mode := min(int(float64(n+1)*chance), n)
	return unimodal(mode, func(k float64) float64 { return (float64(n) - k) / (k + 1) * chance / (1 - chance) })
}

func poisson(mean float64) []float64 {
	return unimodal(int(mean), func(k float64) float64 { return mean / (k + 1) })
}

// poissonReach estimates from above the largest count, of those with a chance that is not
// negligible, of independent rare events with this mean.
func poissonReach(mean float64) float64 { return mean + 27*math.Sqrt(mean) + 120 }

// convolve returns the distribution of the sum of two counts. It is quickest if b is sparse or short.
func convolve(ctx context.Context, a, b []float64) []float64 {
	sum := make([]float64, len(a)+len(b))
	for k, p := range b {
		if p > 0 && ctx.Err() == nil {
			floats.AddScaled(sum[k:k+len(a)], p, a)
		}
	}
	return trimmed(sum)
}

// plusGeometric returns the distribution of a count plus a geometric one of the given mean.
func plusGeometric(p []float64, mean float64) []float64 {
	var sum []float64
	for k, last := 0, 0.0; k < len(p) || last > negligible; k++ {
		last *= mean / (1 + mean)
		if k < len(p) {
			last += p[k] / (1 + mean)
		}
		sum = append(sum, last)
	}
	return trimmed(sum)
}
