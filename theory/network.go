package theory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"opsemu.example/opsemu/units"
)

// Network is fibres, and traffic on routes over them.
type Network struct {
	Fibres  []Fibre
	Routes  []Route
	Service Service // how long a packet or a call holds a wavelength; the slot, if there are slots

	// Calls take their whole route at once. Packets take one fibre after another.
	Calls bool
	// Arrivals must be Poisson for an exact model.
	Arrivals Arrivals
	// Work is as in System.
	Work float64
}

// Fibre is one direction of a link, and the output that feeds it.
type Fibre struct {
	Wavelengths int
	Converts    bool        // a packet may take any wavelength; a buffer implies it
	Places      units.Limit // of an output buffer, those being sent included; 0 if there is none
	Delay       units.Time  // fixed, from the output to the next node
}

// Route is a list of fibres: its first, and then those of another route. Routes to one destination
// share their ends, so a table of next hops gives a Route for each pair of nodes, however far apart.
type Route struct {
	Erlangs float64 // offered at its start; 0 if it is only the end of others
	Fibre   int     // its first, or NoFibre
	Rest    int     // the route that goes on from there; ignored with NoFibre

	// Where routes fork, a share of the load takes route Other instead, which may fork again.
	Fork  float64
	Other int // ignored if Fork is 0
}

// branches yields the route and those that fork from it, each with the share of the load that it keeps.
func (n Network) branches(route int) iter.Seq2[Route, float64] {
	return func(yield func(Route, float64) bool) {
		for share := 1.0; share > 0; {
			r := n.Routes[route]
			if !yield(r, share*(1-r.Fork)) {
				return
			}
			route, share = r.Other, share*r.Fork
		}
	}
}

// NoFibre marks the empty route, with which every other ends.
const NoFibre = -1

// Part is what a model says of one fibre or one route. It means nothing for a route with no traffic.
type Part struct {
	Loss    float64       // of what reaches it; for calls at a fibre, the share of time that it is full
	Carried float64       // in Erlangs
	Wait    units.Seconds // in queues; infinite behind one that grows without end
}

// PredictNetwork returns the models of n. Their Loss and Wait are end to end, and their Throughput is
// that of the mean wavelength. Params holds the means, over what is delivered, of the fibres crossed
// (hops) and of their summed Delay (delay). It fails only if n is malformed or ctx ends.
func PredictNetwork(ctx context.Context, n Network) (Prediction, error) {
	if err := n.check(); err != nil {
		return Prediction{}, fmt.Errorf("theory: %w", err)
	}
	order, err := n.order()
	if err != nil {
		return Prediction{}, fmt.Errorf("theory: %w", err)
	}
	n.Service, n.Work = n.Service.normalized(), cmp.Or(n.Work, 1)
	r := routing{n, order}
	var p Prediction
	if n.Calls && slices.ContainsFunc(n.Fibres, func(f Fibre) bool { return f.servers() < f.Wavelengths }) {
		return p, ctx.Err() // calls that keep one wavelength along a route have neither model
	}
	if n.Calls && n.Arrivals == Poisson {
		p = r.productForm(ctx)
	}
	if p.Approx = r.fixedPoint(ctx); p.Approx == nil {
		p.Notes = append(p.Notes, "the fixed point did not converge in the work allowed, and is left out")
	}
	if err := ctx.Err(); err != nil {
		return Prediction{}, err
	}
	return p, nil
}

func (n Network) check() error {
	for i, f := range n.Fibres {
		if !between(f.Wavelengths, 1, maxCount) || f.Places < 0 || f.Delay < 0 {
			return fmt.Errorf("fibre %d needs from 1 to %d wavelengths, and places and a delay of 0 or more", i, maxCount)
		}
		if n.Calls && f.Places > 0 {
			return fmt.Errorf("fibre %d has a buffer, but calls cannot wait", i)
		}
	}
	for i, r := range n.Routes {
		switch {
		case !between(r.Erlangs, 0, maxLoad):
			return fmt.Errorf("route %d is offered %g Erlangs, but must be from 0 to %g", i, r.Erlangs, maxLoad)
		case r.Fibre == NoFibre && r.Erlangs > 0:
			return fmt.Errorf("route %d has traffic, but no fibre", i)
		case r.Fibre != NoFibre && !(between(r.Fibre, 0, len(n.Fibres)-1) && between(r.Rest, 0, len(n.Routes)-1)):
			return fmt.Errorf("route %d names a fibre or a route that does not exist", i)
		case !(r.Fork >= 0 && r.Fork < 1) || r.Fork > 0 && !(n.crossesFibre(i) && n.crossesFibre(r.Other)):
			return fmt.Errorf("route %d must fork a share from 0 to below 1, between two routes that have fibres", i)
		}
	}
	return errors.Join(n.Service.check(), checkWork(n.Work))
}

func (n Network) crossesFibre(route int) bool {
	return between(route, 0, len(n.Routes)-1) && n.Routes[route].Fibre != NoFibre
}

// order lists the routes that are not empty, each after its rest and after the route that forks from it.
func (n Network) order() ([]int, error) {
	order := make([]int, 0, len(n.Routes))
	seen, listed := make([]bool, len(n.Routes)), make([]bool, len(n.Routes))
	var list func(i int) (ends bool)
	list = func(i int) bool {
		r := &n.Routes[i]
		if r.Fibre == NoFibre || seen[i] {
			return r.Fibre == NoFibre || listed[i]
		}
		seen[i] = true
		listed[i] = list(r.Rest) && (r.Fork == 0 || list(r.Other))
		order = append(order, i)
		return listed[i]
	}
	for i := range n.Routes {
		if !list(i) {
			return nil, fmt.Errorf("route %d never ends", i)
		}
	}
	return order, nil
}

// servers returns how many wavelengths a packet can choose from.
func (f Fibre) servers() int {
	if f.Converts || f.Places > 0 {
		return f.Wavelengths
	}
	return 1
}

// A routing is a checked network, with the order in which to work along its routes.
type routing struct {
	Network
	order []int
}

// model sums up the figures of the fibres and the routes. Useful is, for each fibre, the Erlangs
// that it carries and that are delivered in the end.
func (r routing) model(name string, fibres, routes []Part, useful []float64) *Model {
	var offered, lost, carried, crossed, delayed, waited float64
	for _, i := range r.order {
		offered += r.Routes[i].Erlangs
		lost += r.Routes[i].Erlangs * routes[i].Loss
		carried += routes[i].Carried
	}
	for i, erlangs := range useful {
		if erlangs > 0 {
			crossed += erlangs
			delayed += erlangs * float64(r.Fibres[i].Delay.Seconds())
			waited += erlangs * float64(fibres[i].Wait)
		}
	}
	var busy, wavelengths float64
	for i, f := range r.Fibres {
		busy += fibres[i].Carried
		wavelengths += float64(f.Wavelengths)
	}
	m := &Model{
		Name: name, Params: map[string]float64{"hops": ratio(crossed, carried), "delay": ratio(delayed, carried)},
		Loss: new(min(ratio(lost, offered), 1)), Throughput: new(min(ratio(busy, wavelengths), 1)),
		Fibres: fibres, Routes: routes,
	}
	if !math.IsInf(waited, 0) {
		m.Wait = new(units.Seconds(ratio(waited, carried)))
	}
	return m
}
