package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/show"
)

// Marks are what --target and --pareto ask of each point.
type marks struct {
	targets []gauge.Limit
	front   []show.Gauge // X and Y, or none
}

func (s Sweep) readMarks(g *grid) (m marks, err error) {
	for _, text := range s.Targets {
		limit, err := gauge.ParseLimit(text, g.derived()...)
		if err == nil {
			err = s.checkGauge(g, limit.Gauge)
		}
		if err != nil {
			return m, fmt.Errorf("--target %w", err)
		}
		m.targets = append(m.targets, limit)
	}
	if s.Pareto == nil {
		return m, nil
	}
	if m.front, err = s.readGauges(g, "--pareto", s.Pareto); err == nil && (len(s.Pareto) != 2 || len(m.front) != 2) {
		err = fault.Input("--pareto takes two different figures, once").Advise("write them as in --pareto cost,loss")
	}
	return m, err
}

// gauges returns those that the marks rest on, each once, or nil.
func (m marks) gauges() []show.Gauge {
	all := slices.Clone(m.front)
	for _, limit := range m.targets {
		if g := show.Gauge(limit.Gauge); !slices.Contains(all, g) {
			all = append(all, g)
		}
	}
	return all
}

// columns returns the names of the marks, in the order of [marks.of].
func (m marks) columns() (names []string) {
	if m.targets != nil {
		names = append(names, "meets")
	}
	if m.front != nil {
		names = append(names, "pareto")
	}
	return names
}

func (m marks) of(p report.Point) (marked []bool) {
	if m.targets != nil {
		marked = append(marked, p.Meets)
	}
	if m.front != nil {
		marked = append(marked, p.OnFront)
	}
	return marked
}

// mark sets the marks of each point, and says in words what they come to.
func (m marks) mark(points []report.Point) (findings []string) {
	if m.targets != nil {
		findings = append(findings, m.markTargets(points))
	}
	if m.front != nil {
		findings = append(findings, m.markFront(points))
	}
	return findings
}

func (m marks) markTargets(points []report.Point) string {
	var met, doubtful int64
	for i, p := range points {
		meets, misses := p.Result != nil, p.Result == nil
		for j := 0; j < len(m.targets) && !misses; j++ {
			r, known := evidence(m.targets[j], p.Result)
			meets = meets && known && m.targets[j].Meets(r)
			misses = known && m.targets[j].Misses(r)
		}
		if points[i].Meets = meets; meets {
			met++
		} else if !misses {
			doubtful++
		}
	}
	var texts []string
	for _, limit := range m.targets {
		texts = append(texts, limit.Text)
	}
	text := fmt.Sprintf("Shown to meet %s: %s of the %s.", show.List(texts), show.Count(met), show.Plural(len(points), "point"))
	if doubtful > 0 {
		text += fmt.Sprintf(" The figures cannot tell at %s more.", show.Count(doubtful))
	}
	return text
}

// evidence returns what a result shows of a limit's figure. Where a run saw none of it, an exact model decides.
func evidence(limit gauge.Limit, r *opsemu.Result) (gauge.Reading, bool) {
	reading, known := limit.Read(&r.Figures, r.Design.Traffic)
	if exact := limit.Of(&r.Figures).Exact; known && reading.Value == 0 && !limit.Meets(reading) && exact != nil {
		return gauge.Exactly(*exact), true
	}
	return reading, known
}

// markFront marks the points that no other beats in both gauges. It goes through them from the best
// X onwards, and keeps each whose Y is better than all before it.
func (m marks) markFront(points []report.Point) string {
	type place struct {
		x, y  float64 // less is better
		point *report.Point
	}
	var places []place
	for i, p := range points {
		x, hasX := demerit(m.front[0], p.Result)
		if y, hasY := demerit(m.front[1], p.Result); hasX && hasY {
			places = append(places, place{x, y, &points[i]})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })
	last, count := place{y: math.Inf(1)}, int64(0)
	for _, p := range places {
		if p.y < last.y || p.x == last.x && p.y == last.y {
			p.point.OnFront, last = true, p
			count++
		}
	}
	text := fmt.Sprintf("On the front of %v and %v: %s of the %s.", m.front[0], m.front[1], show.Count(count),
		show.Plural(len(points), "point"))
	if left := len(points) - len(places); left > 0 {
		text += fmt.Sprintf(" It leaves out %s with no exact or settled figure.", show.Count(int64(left)))
	}
	return text
}

// demerit returns a figure with the sign that makes less better, or false if r lacks it. r may be nil.
func demerit(g show.Gauge, r *opsemu.Result) (float64, bool) {
	if r == nil {
		return 0, false
	}
	reading, known := gauge.Gauge(g).Read(&r.Figures, r.Design.Traffic)
	if g.Quantity == opsemu.Throughput || g.Quantity == opsemu.Goodput {
		reading.Value = -reading.Value
	}
	return reading.Value, known && !reading.Drifting && !math.IsInf(reading.Value, 0)
}

// markFlags returns the words of the command that ask for the marks.
func (s Sweep) markFlags() []string {
	words := show.Flags("--target", s.Targets)
	if s.Pareto != nil {
		words = append(words, "--pareto", strings.Join(s.Pareto, ","))
	}
	return words
}
