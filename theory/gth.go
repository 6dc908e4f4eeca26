package theory

import (
	"context"

	"gonum.org/v1/gonum/floats"
)

// negligible is the probability below which a tail is cut. The product of two that are kept is
// still a normal float, on which arithmetic is fast.
const negligible = 1e-150

// A band is the shape of a Markov chain: no step goes more than down or up states.
type band struct{ states, down, up int }

// stationary returns the long-run distribution of a chain by the elimination of Grassmann, Taksar
// and Heyman. That never subtracts, so small probabilities keep their digits.
//
// fill adds the probabilities of leaving state i to row, where state j is row[j-i+down].
// Of several closed classes, the one that ends lowest is taken.
func (b band) stationary(ctx context.Context, fill func(i int, row []float64)) []float64 {
	// States are removed from 0 upwards. That touches only the next few rows, so a ring holds them.
	width := b.down + 1 + b.up
	ring := make([]float64, (b.down+1)*width)
	row := func(i int) []float64 { return ring[i%(b.down+1)*width:][:width] }
	entering := make([]float64, b.states*b.down) // per state, the chances of falling to it from those above
	leaving := make([]float64, b.states)         // per state, the chance of rising from it

	k, filled := 0, 0
	for ; ctx.Err() == nil; k++ {
		for ; filled <= min(k+b.down, b.states-1) && ctx.Err() == nil; filled++ {
			clear(row(filled))
			fill(filled, row(filled))
		}
		onward := trimmed(row(k)[b.down+1:])
		if len(onward) == 0 {
			break // nothing above k is ever reached
		}
		leaving[k] = floats.Sum(onward)
		floats.Scale(1/leaving[k], onward)
		for gap := 1; k+gap < filled && gap <= b.down; gap++ {
			r := row(k + gap)[b.down-gap:]
			if r[0] > 0 {
				entering[k*b.down+gap-1] = r[0]
				floats.AddScaled(r[1:1+len(onward)], r[0], onward)
			}
		}
	}
	return b.substitute(k, entering, leaving)
}

// substitute works back from the highest state reached, balancing the flow through each.
func (b band) substitute(top int, entering, leaving []float64) []float64 {
	pi := make([]float64, b.states+b.down)
	pi[top] = 1
	for k := top - 1; k >= 0; k-- {
		p := floats.Dot(pi[k+1:][:b.down], entering[k*b.down:][:b.down]) / leaving[k]
		if p > negligible*negligible {
			pi[k] = p
		}
		if p > 1e50 { // the next division could overflow
			floats.Scale(1/p, pi[k:top+1])
			top = k + len(trimmed(pi[k:top+1])) - 1
		}
	}
	floats.Scale(1/floats.Sum(pi), pi)
	return pi[:b.states]
}

// trimmed zeroes the negligible end of p, and returns the rest.
func trimmed(p []float64) []float64 {
	n := len(p)
	for n > 0 && p[n-1] < negligible {
		n--
	}
	clear(p[n:])
	return p[:n]
}
