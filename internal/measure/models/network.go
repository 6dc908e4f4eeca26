package models

import (
	"context"
	"slices"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/theory"
)

const (
	// mostRoutes of the model, one for each exit of each node toward each port, take about 300 MB.
	mostRoutes = 2_500_000
	// mostWork is the run.model_work beyond which more routes would not fit in 4 GiB.
	mostWork = 12

	tooManyRoutes = "the network has too many routes for its models, which are left out; run.model_work, up to 12, allows more"
)

// solveNetwork describes alike nodes and their routes to the models.
func (p modeller) solveNetwork(ctx context.Context) (theory.Prediction, error) {
	s, g := &p.Setup, p.Setup.Graph
	n := theory.Network{Service: p.service(&p.Stream), Calls: p.Source.Calls, Arrivals: p.arrivals(),
		Work: float64(p.Run.ModelWork)}
	if s.Slot > 0 {
		n.Service = theory.Service{Lengths: []theory.Length{{Time: s.Slot, Share: 1}}}
	}
	if s.Treats.Yield() {
		n.Arrivals = theory.Other // which rules out the exact model
	}
	each := theory.Fibre{Wavelengths: s.Wavelengths, Converts: p.Node.Converts}
	if p.Node.StoreAndForward {
		each.Places = p.Node.Limits.Packets
	}
	for _, fibre := range g.Fibres {
		each.Delay = fibre.Delay
		n.Fibres = append(n.Fibres, each)
	}
	erlangs := slices.Repeat([]float64{p.Hold / p.Offer.Gap * float64(s.Wavelengths)}, s.Inputs)
	count := 1
	for port, sent := range p.SentTo(erlangs) {
		for _, node := range passedNodes(g, port, sent) {
			count += len(g.RoutesTo(port).Exits(node))
		}
		if float64(count) > mostRoutes*min(max(n.Work, 1), mostWork) {
			return theory.Prediction{Notes: []string{tooManyRoutes}}, nil
		}
	}
	n.Routes = append(make([]theory.Route, 0, count), theory.Route{Fibre: theory.NoFibre})
	for port, sent := range p.SentTo(erlangs) {
		n.Routes = appendRoutes(n.Routes, g, port, sent)
	}
	return theory.PredictNetwork(ctx, n)
}

// passedNodes returns the nodes that send or forward traffic to a port, each after those that it sends to.
func passedNodes(g *topo.Graph, port int, sent []float64) []int {
	passing := slices.Clone(sent)
	g.Carry(port, passing, make([]float64, len(g.Fibres)))
	nodes := slices.DeleteFunc(g.RoutesTo(port).FarthestFirst(), func(node int) bool { return passing[node] == 0 })
	slices.Reverse(nodes)
	return nodes
}

// appendRoutes adds a route for each exit by which traffic goes to a port. Those of one node fork from
// each other, so that each takes an equal share. The first of all routes is the empty one.
func appendRoutes(all []theory.Route, g *topo.Graph, port int, sent []float64) []theory.Route {
	routes := g.RoutesTo(port)
	starts := make([]int, len(g.Nodes)) // the route from each node
	for _, node := range passedNodes(g, port, sent) {
		first, _ := g.Out(node)
		for earlier, exit := range routes.Exits(node) {
			fibre := first + int(exit)
			all = append(all, theory.Route{
				Fibre: fibre, Rest: starts[g.Fibres[fibre].To],
				Fork: float64(earlier) / float64(earlier+1), Other: starts[node],
			})
			starts[node] = len(all) - 1
		}
		all[starts[node]].Erlangs = sent[node]
	}
	return all
}
