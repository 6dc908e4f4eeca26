package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
)

// mostPortGroups bounds a plot of ports. Past twice as many ports, they are shown in groups.
const mostPortGroups = 64

func ports(r *opsemu.Result) section {
	s := section{Heading: "Loss per port"}
	if len(r.Outputs) == 0 {
		return s
	}
	if r.Splitting != nil {
		s.Text = []string{"Only unsplit packets are counted here."}
	}
	if r.Packets.Dropped == 0 {
		s.Text = []string{strings.Join(append(s.Text, "No port was seen to lose a "+item(r.Design)+"."), " ")}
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
		caption := fmt.Sprintf("Loss at each %s. The worst is %[1]s %.0f, with %s.",
			name, worst.X, show.Ratio(*worst.Measured))
		if idle := len(side.ports) - len(points); idle > 0 {
			caption += fmt.Sprintf(" Left out: %s with no traffic.", show.Plural(idle, name))
		}
		series := []figure.Series{{Style: figure.Apart, Points: points}}
		if len(points) > 2*mostPortGroups {
			series = grouped(r, side.ports)
		}
		s.plot("", figure.Figure{
			X: figure.Axis{Label: side.name + " port", Whole: true}, Y: axisOf(gauge(opsemu.Loss)),
			Series: series, Rule: &figure.Rule{Name: "all ports", Value: *r.Metrics[opsemu.Loss].Measured},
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

// grouped returns the loss of each group of ports, and that of its worst, so that no hot spot is hidden.
func grouped(r *opsemu.Result, ports []opsemu.Port) []figure.Series {
	size := (len(ports) + mostPortGroups - 1) / mostPortGroups
	together := figure.Series{Name: fmt.Sprint(size, " ports together"), Style: figure.Apart}
	worst := figure.Series{Name: "the worst of them", Style: figure.Apart}
	for first := 0; first < len(ports); first += size {
		group := ports[first:min(first+size, len(ports))]
		var sum opsemu.Port
		for _, p := range group {
			sum.Offered, sum.Dropped = sum.Offered+p.Offered, sum.Dropped+p.Dropped
		}
		together.Points = append(together.Points, portPoints(r, []opsemu.Port{sum}, first+len(group)/2)...)
		if sum.Dropped > 0 {
			worst.Points = append(worst.Points, slices.MaxFunc(portPoints(r, group, first), byLoss))
		}
	}
	return []figure.Series{together, worst}
}

func hops(r *opsemu.Result) section {
	s := section{Heading: "Hop by hop"}
	var nodes []opsemu.Port
	mean, p95 := figure.Series{Name: "mean"}, figure.Series{Name: "p95"}
	waits := false
	for i, hop := range r.Hops {
		nodes = append(nodes, hop.Port)
		if hop.LatQ != nil {
			mean.Points = append(mean.Points, figure.Point{X: float64(i + 1), Measured: new(float64(*hop.LatQ))})
			p95.Points = append(p95.Points, figure.Point{X: float64(i + 1), Measured: new(float64(hop.Quantiles.P95))})
			waits = waits || *hop.LatQ > 0
		}
	}
	x := figure.Axis{Label: "Hop", Whole: true}
	if r.Packets.Dropped > 0 {
		losses := []figure.Series{{Points: portPoints(r, nodes, 1)}}
		s.plot("", figure.Figure{X: x, Y: axisOf(gauge(opsemu.Loss)), Series: losses},
			"The share of the packets reaching each node that it loses.")
	}
	if waits {
		series := []figure.Series{mean, p95}
		y := figure.Axis{Label: opsemu.LatQ.Definition().Title, Unit: figure.Seconds, Log: spansDecades(series)}
		s.plot("", figure.Figure{X: x, Y: y, Series: series}, "The wait at each node.")
	}
	return s
}
