package theory

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"opsemu.example/opsemu/units"
)

// planLines plans the chain on the delay of accepted packets, for one unslotted channel with
// Poisson arrivals and horizon scheduling.
func planLines(rho float64, service Service, delays []units.Time) plan {
	const perTerm = 40
	n := float64(len(delays))
	lambda := rho / float64(service.mean())
	return plan{cost{nanoseconds: perTerm * n * n / 2 * float64(len(service.Lengths))}, func(ctx context.Context) figures {
		pi := delayShares(ctx, lambda, service, delays)
		var lost, wait float64 // per accepted packet
		for i, d := range delays {
			lost += pi[i] * lambda * service.excess(delays[len(delays)-1]-d)
			wait += pi[i] * float64(d.Seconds())
		}
		return figures{
			loss:       lost / (1 + lost),
			contention: (lost + floats.Sum(pi[1:])) / (1 + lost),
			throughput: rho / (1 + lost),
			wait:       units.Seconds(wait),
		}
	}}
}

// delayShares returns the share of accepted packets that take each delay.
//
// The chain is dense, but its elimination can be done on paper. Arrivals have no memory, so a
// horizon that has come down to d[k] goes on to d[k−1] with no arrival with chance exp(−λ·step),
// wherever it came from. Removing the states above k therefore leaves
//
//	π[k]·exp(−λ·step) = Σ π[i]·P(an arrival while the horizon of packet i falls through the step)
//
// over i < k, which like GTH has no subtraction.
func delayShares(ctx context.Context, lambda float64, service Service, d []units.Time) []float64 {
	pi := make([]float64, len(d))
	pi[0] = 1
	for k := 1; k < len(d) && ctx.Err() == nil; k++ {
		step := float64((d[k] - d[k-1]).Seconds())
		for i, p := range pi[:k] {
			if p > 0 {
				pi[k] += p * service.arrivalWithin(lambda, d[k-1]-d[i], step)
			}
		}
		if pi[k] < negligible*negligible {
			break
		}
		floats.Scale(math.Exp(-lambda*step), pi[:k])
		floats.Scale(1/floats.Sum(pi), pi)
	}
	return pi
}

// arrivalWithin returns the chance of an arrival in a time of min((L − skip)⁺, most) seconds.
func (s Service) arrivalWithin(lambda float64, skip units.Time, most float64) float64 {
	chance, e := 0.0, float64(s.Exponential)
	for _, l := range s.Lengths {
		over := float64((l.Time - skip).Seconds())
		sure := min(max(over, 0), most)
		p := -math.Expm1(-lambda * sure)
		if e > 0 && sure < most {
			// The exponential part races the arrival through the rest of the time.
			reached := math.Exp(min(over, 0)/e - lambda*sure)
			p -= reached * lambda * e / (lambda*e + 1) * math.Expm1(-(lambda+1/e)*(most-sure))
		}
		chance += l.Share * p
	}
	return chance
}
