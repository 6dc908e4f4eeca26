package theory

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An island is fibres that calls join, and is independent of all others.
type island struct {
	fibres []int
	routes []int // those with traffic
}

// islands divides up the fibres that carry calls.
func (r routing) islands() []island {
	parent := make([]int, len(r.Fibres))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	used := make([]bool, len(r.Routes))
	for _, i := range slices.Backward(r.order) {
		if route := r.Routes[i]; used[i] || route.Erlangs > 0 {
			used[route.Rest] = true
			if next := r.Routes[route.Rest].Fibre; next != NoFibre {
				parent[root(route.Fibre)] = root(next)
			}
			if route.Fork > 0 {
				used[route.Other] = true
				parent[root(route.Fibre)] = root(r.Routes[route.Other].Fibre)
			}
		}
	}
	islands := make([]island, len(r.Fibres))
	for f := range r.Fibres {
		at := &islands[root(f)]
		at.fibres = append(at.fibres, f)
	}
	for _, i := range r.order {
		if at := &islands[root(r.Routes[i].Fibre)]; r.Routes[i].Erlangs > 0 {
			at.routes = append(at.routes, i)
		}
	}
	return slices.DeleteFunc(islands, func(i island) bool { return i.routes == nil })
}

// productForm solves calls with full conversion exactly. A route with no traffic gets no figures.
func (r routing) productForm(ctx context.Context) Prediction {
	const name = "product form"
	islands := r.islands()
	ways := slices.Repeat([]float64{1}, len(r.Routes)) // that each route can go
	for _, i := range r.order {
		ways[i] = ways[r.Routes[i].Rest]
		if r.Routes[i].Fork > 0 {
			ways[i] += ways[r.Routes[i].Other]
		}
	}
	var spent cost
	for _, is := range islands {
		states, calls := 1.0, 0.0
		for _, i := range is.routes {
			calls += ways[i]
		}
		for _, f := range is.fibres {
			states *= float64(r.Fibres[f].Wavelengths + 1)
		}
		spent = cost{spent.nanoseconds + states*(60+8*calls), 16 * states}
		if !spent.within(r.Work) {
			return spent.leftOut(name, r.Work)
		}
	}
	fibres, routes := make([]Part, len(r.Fibres)), make([]Part, len(r.Routes))
	carried := make([]float64, len(r.Fibres))
	for _, is := range islands {
		calls, ok := r.callsOn(is)
		if !ok {
			return Prediction{}
		}
		full := r.fullFibres(ctx, is, calls)
		for k, f := range is.fibres {
			fibres[f].Loss, _ = blocking(ctx, full, 1<<k)
		}
		for _, c := range calls {
			blocked, served := blocking(ctx, full, c.fibres)
			erlangs := r.Routes[c.route].Erlangs * c.share * served
			routes[c.route].Loss += c.share * blocked
			routes[c.route].Carried += erlangs
			for rest := c.fibres; rest != 0; rest &= rest - 1 {
				carried[is.fibres[bits.TrailingZeros(rest)]] += erlangs
			}
		}
	}
	for f := range fibres {
		fibres[f].Carried = carried[f]
	}
	return Prediction{Exact: r.model(name, fibres, routes, carried)}
}

// A call is one way that a route of an island can go. A state of the island is the busy wavelengths of
// each of its fibres, as the digits of one number.
type call struct {
	route      int
	share      float64 // of the route's load
	fibres     uint    // a bit for each
	stride     int     // what one more such call adds to the state
	logErlangs float64
}

// callsOn describes an island's routes, or fails if one crosses a fibre twice.
func (r routing) callsOn(is island) (calls []call, ok bool) {
	strides := []int{1}
	for k, f := range is.fibres {
		strides = append(strides, strides[k]*(r.Fibres[f].Wavelengths+1))
	}
	ok = true
	var follow func(c call, route int)
	follow = func(c call, route int) {
		if r.Routes[route].Fibre == NoFibre {
			c.logErlangs = math.Log(r.Routes[c.route].Erlangs * c.share)
			calls = append(calls, c)
			return
		}
		for branch, share := range r.branches(route) {
			k := slices.Index(is.fibres, branch.Fibre)
			ok = ok && c.fibres>>k&1 == 0
			follow(call{route: c.route, share: c.share * share, fibres: c.fibres | 1<<k, stride: c.stride + strides[k]}, branch.Rest)
		}
	}
	for _, i := range is.routes {
		follow(call{route: i, share: 1}, i)
	}
	return calls, ok
}

// fullFibres returns the chance of each set of fibres being the ones that are full.
//
// By the recursion of Kaufman and Roberts, a state's weight times the busy wavelengths of any one fibre
// is the sum, over the routes through that fibre, of their Erlangs times the weight with one such call
// fewer. Weights span too much for a float, so their logarithms are kept.
func (r routing) fullFibres(ctx context.Context, is island, calls []call) []float64 {
	states := 1
	for _, f := range is.fibres {
		states *= r.Fibres[f].Wavelengths + 1
	}
	weights := make([]float64, states)
	byFull := slices.Repeat([]float64{math.Inf(-1)}, 1<<len(is.fibres))
	byFull[0] = 0
	busy := make([]int, len(is.fibres))
	var inUse, full uint
	var terms []float64
	for state := 1; state < states && (state%4096 != 1 || ctx.Err() == nil); state++ {
		k := bits.TrailingZeros(^full) // the digit that goes up, as the full ones below it return to 0
		clear(busy[:k])
		busy[k]++
		inUse, full = inUse>>k<<k|1<<k, full>>k<<k
		if busy[k] == r.Fibres[is.fibres[k]].Wavelengths {
			full |= 1 << k
		}
		terms = append(terms[:0], math.Inf(-1))
		for _, c := range calls {
			if c.fibres>>k&1 == 1 && c.fibres&^inUse == 0 {
				terms = append(terms, c.logErlangs+weights[state-c.stride])
			}
		}
		weights[state] = floats.LogSumExp(terms) - math.Log(float64(busy[k]))
		byFull[full] = floats.LogSumExp([]float64{byFull[full], weights[state]})
	}
	total := floats.LogSumExp(byFull)
	for set, weight := range byFull {
		byFull[set] = math.Exp(weight - total)
	}
	return byFull
}

// blocking returns the chances that some of these fibres are full, and that none is.
func blocking(ctx context.Context, full []float64, fibres uint) (blocked, served float64) {
	if ctx.Err() != nil {
		return 0, 0
	}
	for set, p := range full {
		if uint(set)&fibres != 0 {
			blocked += p
		} else {
			served += p
		}
	}
	return min(blocked, 1), served
}
