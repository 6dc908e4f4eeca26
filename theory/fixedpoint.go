package theory

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"opsemu.example/opsemu/units"
)

// fixedPoint takes the fibres for independent Markov queues. Each is offered the load of its routes,
// less what is lost upstream and, for calls, downstream too. It returns nil if it does not converge.
//
// Plain substitution oscillates when routes are long. So the logarithms of the loads move only part
// of the way, by the secant step of Barzilai and Borwein.
func (r routing) fixedPoint(ctx context.Context) *Model {
	const tolerance, rounds = 1e-9, 1000
	t, n := r.newThinning(), len(r.Fibres)
	loads, gap, lastGap, moved := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	for i, erlangs := range t.offered() {
		loads[i] = math.Log(min(erlangs, float64(r.Fibres[i].Wavelengths)) + negligible)
	}
	for round := 0.0; round < rounds*max(r.Work, 1) && ctx.Err() == nil; round++ {
		for i, f := range r.Fibres {
			_, t.passes[i] = f.offer(math.Exp(loads[i]), r.Service)
		}
		offered := t.offered()
		for i, erlangs := range offered {
			gap[i] = math.Log(erlangs+negligible) - loads[i]
		}
		if floats.Norm(gap, math.Inf(1)) < tolerance {
			return t.fixedPointModel(offered)
		}
		step := 0.5
		floats.Sub(lastGap, gap)
		if along := floats.Dot(moved, lastGap); along > 0 {
			step = min(along/floats.Dot(lastGap, lastGap), 1)
		}
		floats.ScaleTo(moved, min(step, 1/floats.Norm(gap, math.Inf(1))), gap)
		floats.Add(loads, moved)
		copy(lastGap, gap)
	}
	return nil
}

// offer returns the figures of a fibre that is offered so many Erlangs, and the share that passes.
func (f Fibre) offer(erlangs float64, service Service) (p Part, passes float64) {
	w, servers, mean := float64(f.Wavelengths), f.servers(), service.mean()
	q := markovQueue(erlangs/w, mean, servers, max(f.Places, units.Limit(servers)))
	p = Part{Loss: q.loss, Carried: q.throughput * w, Wait: q.wait}
	switch {
	case q.unstable:
		p.Wait = units.Seconds(math.Inf(1))
	case f.Places == units.Unlimited: // as in Pollaczek-Khinchine, the wait follows the spread of the sizes
		p.Wait *= units.Seconds(service.meanSquare()) / (2 * mean * mean)
	}
	if q.loss > 0.5 {
		return p, p.Carried / erlangs
	}
	return p, 1 - q.loss
}

// A thinning carries the routes' loads through fibres that each pass a share.
type thinning struct {
	routing
	passes          []float64 // per fibre
	reaching, after []float64 // per route: the Erlangs at its start, and the share of them that reach its end
}

func (r routing) newThinning() thinning {
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	return thinning{r, ones(len(r.Fibres)), make([]float64, len(r.Routes)), ones(len(r.Routes))}
}

// offered returns the Erlangs offered to each fibre.
func (t thinning) offered() []float64 {
	for _, i := range t.order {
		route := &t.Routes[i]
		t.reaching[i] = route.Erlangs
		if t.Calls {
			t.after[i] = route.blend(t.passes[route.Fibre]*t.after[route.Rest], t.after)
		}
	}
	offered := make([]float64, len(t.Fibres))
	for _, i := range slices.Backward(t.order) {
		route := &t.Routes[i]
		kept := t.reaching[i] * (1 - route.Fork)
		offered[route.Fibre] += kept * t.after[route.Rest]
		t.reaching[route.Rest] += flushed(kept * t.passes[route.Fibre])
		if route.Fork > 0 {
			t.reaching[route.Other] += flushed(t.reaching[i] * route.Fork)
		}
	}
	return offered
}

// blend returns a figure's mean over a route's load, from its value by the route's own first fibre
// and its values for the other routes.
func (r *Route) blend(own float64, others []float64) float64 {
	if r.Fork == 0 {
		return flushed(own)
	}
	return flushed((1-r.Fork)*own + r.Fork*others[r.Other])
}

func (t thinning) fixedPointModel(offered []float64) *Model {
	r := t.routing
	name := "reduced-load fixed point"
	fibres, passes := make([]Part, len(r.Fibres)), make([]float64, len(r.Fibres))
	for i, f := range r.Fibres {
		fibres[i], passes[i] = f.offer(offered[i], r.Service)
		if f.Places > 0 {
			name = "independent queues"
		}
	}
	if r.Calls {
		name = "Erlang fixed point"
	}
	// The shares lost and delivered are kept apart, since either may be too small to be 1 less the other.
	lost, delivered := make([]float64, len(r.Routes)), slices.Repeat([]float64{1}, len(r.Routes))
	routes, useful := make([]Part, len(r.Routes)), make([]float64, len(r.Fibres))
	for _, i := range r.order {
		route := &r.Routes[i]
		own := passes[route.Fibre] * delivered[route.Rest]
		delivered[i] = route.blend(own, delivered)
		lost[i] = min(route.blend(fibres[route.Fibre].Loss+passes[route.Fibre]*lost[route.Rest], lost), 1)
		useful[route.Fibre] += t.reaching[i] * (1 - route.Fork) * own
		wait := fibres[route.Fibre].Wait + routes[route.Rest].Wait
		if forked := route.Fork; forked > 0 && delivered[route.Other] > 0 && delivered[i] > 0 {
			share := units.Seconds(min(forked*delivered[route.Other]/delivered[i], 1-1e-16))
			wait = (1-share)*wait + share*routes[route.Other].Wait
		}
		routes[i] = Part{Loss: lost[i], Carried: route.Erlangs * delivered[i], Wait: wait}
	}
	return r.model(name, fibres, routes, useful)
}
