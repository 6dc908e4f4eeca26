package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/network"
)

const (
	mostFibresDrawn  = 4096
	mostFibresListed = 10
)

func fibreLoss(f opsemu.Fibre) float64 { return show.Share(f.Dropped, f.Offered) }

// topology draws a network, and shows where it loses most.
func topology(r *opsemu.Result) section {
	s := section{Heading: "The network"}
	if len(r.Links) == 0 {
		return s
	}
	worst := slices.SortedStableFunc(slices.Values(r.Links), func(a, b opsemu.Fibre) int {
		return cmp.Or(cmp.Compare(fibreLoss(b), fibreLoss(a)), cmp.Compare(b.Utilization, a.Utilization))
	})
	if len(r.Links) <= mostFibresDrawn || r.Design.Network.Topology.Tiered() {
		s.Plates = []plate{mapPlate(r, worst)}
	} else {
		s.Text = []string{"It has too many fibres to draw. result.json lists them."}
	}
	s.plot("", lossByHops(r), "The loss of the routes of each length.")
	if r.Design.Network.Topology.Tiered() {
		s.tabulate(tierTable(r))
	}
	t := table{head("Worst fibres", "Delay", "Offered", "Loss", "In use")}
	for _, f := range worst[:min(len(worst), mostFibresListed)] {
		name := cell{Text: f.From + " to " + f.To, Class: "name", Label: true}
		figures := cells(f.Length.String(), show.Count(f.Offered), show.Ratio(fibreLoss(f)),
			show.Ratio(float64(f.Utilization)))
		t = append(t, append([]cell{name}, figures...))
	}
	s.tabulate(t)
	s.tabulate(worstRoutes(r.Routes))
	return s
}

// mapPlate draws the fibres, which are given worst first. The worse lie on top.
func mapPlate(r *opsemu.Result, worst []opsemu.Fibre) plate {
	caption := "Each fibre runs on the right of its direction. The wider it is, the more it is in use."
	if f := worst[0]; f.Dropped > 0 {
		caption += fmt.Sprintf(" The worst runs from %s to %s, and loses %s.", f.From, f.To, show.Ratio(fibreLoss(f)))
	}
	drawn := slices.Clone(worst[:min(len(worst), mostFibresDrawn)])
	if len(drawn) < len(worst) {
		caption += fmt.Sprintf(" Only the worst %s of %s are drawn.", show.Count(mostFibresDrawn), show.Count(int64(len(worst))))
	}
	slices.Reverse(drawn)
	m := mapOf(r, drawn)
	m.Worst = len(drawn) - 1
	return plate{picture: m.Draw(), Caption: caption}
}

// worstRoutes lists the routes that lose the largest share.
func worstRoutes(routes []opsemu.Route) table {
	loss := func(r opsemu.Route) float64 { return show.Share(r.Dropped, r.Offered) }
	routes = slices.DeleteFunc(slices.Clone(routes), func(r opsemu.Route) bool { return r.Dropped == 0 })
	slices.SortStableFunc(routes, func(a, b opsemu.Route) int { return cmp.Compare(loss(b), loss(a)) })
	t := table{head("Worst routes", "Hops", "Offered", "Dropped", "Loss")}
	for _, r := range routes[:min(len(routes), mostFibresListed)] {
		name := cell{Text: r.From + " to " + r.To, Class: "name", Label: true}
		figures := cells(fmt.Sprint(r.Hops), show.Count(r.Offered), show.Count(r.Dropped), show.Ratio(loss(r)))
		t = append(t, append([]cell{name}, figures...))
	}
	return t
}

func mapOf(r *opsemu.Result, fibres []opsemu.Fibre) (m figure.Map) {
	index, located := map[string]int{}, true
	for i, node := range r.Nodes {
		index[node.Name] = i
		m.Names = append(m.Names, node.Name)
		located = located && node.Latitude != nil && node.Longitude != nil
	}
	for _, f := range fibres {
		m.Fibres = append(m.Fibres, figure.Fibre{From: index[f.From], To: index[f.To], Loss: fibreLoss(f),
			Use: float64(f.Utilization)})
	}
	if shape := r.Design.Network.Topology; shape.Tiered() {
		placeInTiers(&m, r.Nodes, shape.OneWay())
		return m
	}
	side := int(math.Sqrt(float64(len(r.Nodes))))
	for i, node := range r.Nodes {
		switch shape := r.Design.Network.Topology; {
		case located:
			m.Places = append(m.Places, [2]float64{*node.Longitude * math.Cos(*r.Nodes[0].Latitude*math.Pi/180),
				*node.Latitude})
		case shape == network.Torus:
			m.Places = append(m.Places, [2]float64{float64(i % side), -float64(i / side)})
			m.Wraps = true
		case shape != "":
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(r.Nodes)))
			m.Places = append(m.Places, [2]float64{sin, cos})
		}
	}
	return m
}

func lossByHops(r *opsemu.Result) figure.Figure {
	var byHops []opsemu.Port
	for _, route := range slices.Concat(r.Routes, r.OtherRoutes) {
		for len(byHops) <= route.Hops {
			byHops = append(byHops, opsemu.Port{})
		}
		byHops[route.Hops].Offered += route.Offered
		byHops[route.Hops].Dropped += route.Dropped
	}
	f := figure.Figure{X: figure.Axis{Label: "Hops on the shortest path", Whole: true}, Y: axisOf(gauge(opsemu.Loss))}
	if points := portPoints(r, byHops, 0); r.Packets.Dropped > 0 && len(points) > 1 {
		f.Series = []figure.Series{{Points: points}}
	}
	return f
}
