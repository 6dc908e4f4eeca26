package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/figure"
	"opsemu.example/opsemu/internal/show"
	"opsemu.example/opsemu/internal/stats"
)

// mostPortGroups bounds a plot of ports. Each group shows its best and its worst port.
const mostPortGroups = 128

func ports(r *opsemu.Result) section {
	s := section{Heading: "Loss per port"}
	if len(r.Outputs) == 0 {
		return s
	}
	if r.Packets.Dropped == 0 {
		s.Text = []string{"No port was seen to lose a " + item(r.Design) + "."}
		return s
	}
	for _, side := range []struct {
		name  string
		ports []opsemu.Port
	}{{"Output", r.Outputs}, {"Input", r.Inputs}} {
		points, name := portPoints(r, side.ports, 0), strings.ToLower(side.name)
		if len(points) == 0 {
			continue
		}
		worst := slices.MaxFunc(points, byLoss)
		caption := fmt.Sprintf("Loss at each %s. The worst is %[1]s %.0f, with %s.", name, worst.X, show.Ratio(*worst.Measured))
		if idle := len(side.ports) - len(points); idle > 0 {
			caption += fmt.Sprintf(" Left out: %s with no traffic.", show.Plural(idle, name))
		}
		if len(points) > 2*mostPortGroups {
			size := (len(points) + mostPortGroups - 1) / mostPortGroups
			points, caption = extremes(points, size), caption+fmt.Sprintf(" Of every %d ports, the best and the worst are shown.", size)
		}
		s.plot("", figure.Figure{
			X: figure.Axis{Label: side.name + " port", Whole: true}, Y: gauge{quantity: opsemu.Loss}.axis(),
			Series: []figure.Series{{Style: figure.Apart, Points: points}},
			Rule:   &figure.Rule{Name: "all ports", Value: *r.Metrics[opsemu.Loss].Measured},
		}, caption)
	}
	return s
}

// portPoints returns the loss of each port that was offered packets, numbered from first. A port
// that lost none gets a bound, which takes its losses to come in clumps as large as the others'.
func portPoints(r *opsemu.Result, ports []opsemu.Port, first int) (points []figure.Point) {
	_, episodes := stats.PoissonBounds(0)
	clump := 1.0
	if n := r.LossEpisodes; n != nil && *n > 0 {
		clump = max(float64(r.Packets.Dropped)/float64(*n), 1)
	}
	for i, port := range ports {
		if port.Offered == 0 {
			continue
		}
		p := figure.Point{X: float64(first + i), Measured: new(float64(port.Dropped) / float64(port.Offered))}
		if port.Dropped == 0 {
			p.Interval = &[2]float64{0, min(episodes*clump/float64(port.Offered), 1)}
		}
		points = append(points, p)
	}
	return points
}

func byLoss(a, b figure.Point) int { return cmp.Compare(*a.Measured, *b.Measured) }

// extremes keeps the least and the greatest of each group of points, so that no hot spot is hidden.
func extremes(points []figure.Point, size int) (kept []figure.Point) {
	for group := range slices.Chunk(points, size) {
		kept = append(kept, slices.MinFunc(group, byLoss), slices.MaxFunc(group, byLoss))
	}
	slices.SortStableFunc(kept, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
	return kept
}

func hops(r *opsemu.Result) section {
	s := section{Heading: "Hop by hop"}
	var nodes []opsemu.Port
	mean, p95 := figure.Series{Name: "mean"}, figure.Series{Name: "p95"}
	waits := false
	for i, hop := range r.Hops {
		if nodes = append(nodes, hop.Port); hop.LatQ != nil {
			mean.Points = append(mean.Points, figure.Point{X: float64(i + 1), Measured: new(float64(*hop.LatQ))})
			p95.Points = append(p95.Points, figure.Point{X: float64(i + 1), Measured: new(float64(hop.Quantiles.P95))})
			waits = waits || *hop.LatQ > 0
		}
	}
	x := figure.Axis{Label: "Hop", Whole: true}
	if r.Packets.Dropped > 0 {
		losses := []figure.Series{{Points: portPoints(r, nodes, 1)}}
		s.plot("", figure.Figure{X: x, Y: gauge{quantity: opsemu.Loss}.axis(), Series: losses}, "The share of the packets reaching each node that it loses.")
	}
	if waits {
		y := figure.Axis{Label: titles[opsemu.LatQ], Unit: figure.Seconds}
		s.plot("", figure.Figure{X: x, Y: y, Series: []figure.Series{mean, p95}}, "The wait at each node.")
	}
	return s
}
