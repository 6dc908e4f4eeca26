package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
)

// findings answers a sweep in words. They rest on every point, plotted or not.
func (l lattice) findings(gauges []show.Gauge) []string {
	var done []int
	failed := 0
	for _, cell := range l.cells {
		if p := l.points[cell]; p.Result != nil {
			done = append(done, cell)
		} else if p.Failure != "" {
			failed++
		}
	}
	var gaps []string
	if failed > 0 {
		gaps = append(gaps, show.Count(int64(failed))+" failed")
	}
	if left := len(l.cells) - len(done) - failed; left > 0 {
		gaps = append(gaps, show.Count(int64(left))+" did not run")
	}
	incomplete := ""
	if gaps != nil {
		incomplete = fmt.Sprintf("The sweep is incomplete: of %s, %s.",
			show.Plural(len(l.cells), "point"), show.List(gaps))
	}
	if len(done) == 0 {
		return []string{cmp.Or(incomplete, "The sweep has no points.")}
	}
	answer := []string{incomplete}
	if r := l.result(done[0]); len(done) == 1 && !l.modelOnly {
		answer = append(answer, lossInWords(r), delayInWords(r), modelsInWords(r))
		return sentences(append(answer, show.Breaches("It", r)...)...)
	}
	for _, g := range gauges {
		answer = append(answer, l.trends(done, g), l.extent(done, g))
		if g == gauge(opsemu.Loss) {
			answer = append(answer, l.unseenLoss(done))
		}
	}
	answer = append(answer, l.contracts(done))
	if l.modelOnly {
		answer = append(answer, "Nothing was emulated: these figures come from the models.")
	}
	if slices.Contains(gauges, gauge(opsemu.Loss)) {
		answer = append(answer, l.models(done))
	}
	return sentences(answer...)
}

// noun is a gauge at the start of a sentence.
func noun(g show.Gauge) string {
	switch g {
	case gauge(opsemu.Loss):
		return "Loss"
	case gauge(opsemu.LatQ):
		return "The mean wait"
	}
	return subject(g)
}

// contracts counts the points at which each contract is not met.
func (l lattice) contracts(done []int) string {
	count := map[string]int64{}
	for _, cell := range done {
		for _, c := range show.Failed(l.result(cell)) {
			count[c.ID+" "+string(c.Name)]++
		}
	}
	var clauses []string
	for _, name := range slices.Sorted(maps.Keys(count)) {
		clauses = append(clauses, name+" at "+show.Count(count[name]))
	}
	if clauses == nil {
		return ""
	}
	return fmt.Sprintf("Contracts are not met: %s of the %s.", show.List(clauses), show.Plural(len(done), "point"))
}

// order returns 1 if b is above a beyond doubt, -1 if it is below, and otherwise 0.
func order(a, b opsemu.Metric) int {
	if a.Measured == nil && b.Measured == nil && a.Exact == nil && b.Exact == nil { // a sweep of approximations
		a.Exact, b.Exact = a.Approx, b.Approx
	}
	switch {
	case a.Exact != nil && b.Exact != nil && math.Abs(*b.Exact-*a.Exact) > 1e-6**a.Exact:
		return cmp.Compare(*b.Exact, *a.Exact)
	case a.CI95 == nil || b.CI95 == nil:
		return 0
	case b.CI95[0] > a.CI95[1]:
		return 1
	case b.CI95[1] < a.CI95[0]:
		return -1
	}
	return 0
}

// trends says which way a quantity goes with each key that is a number. Along every line of the
// grid, each point is held against the last that clearly differed, so that small steps add up.
func (l lattice) trends(done []int, g show.Gauge) string {
	type trend struct{ rises, falls bool }
	keys := map[trend][]string{}
	if g.Quantile == "max" { // it has no interval to tell a trend from noise
		return ""
	}
	for _, d := range l.dimensions {
		if d.numbers == nil {
			continue
		}
		var t trend
		alone := false // some line of the grid varies this key and no other
		others := slices.DeleteFunc(slices.Clone(l.dimensions), func(other *dimension) bool { return other == d })
		for _, start := range l.offsets(others) {
			var last opsemu.Metric
			points := 0
			for i := range d.values {
				if l.points[start+i*d.stride] != nil {
					points++
				}
				m := g.Of(l.result(start + i*d.stride))
				if way := order(last, m); way != 0 || l.value(last) == nil {
					last, t = m, trend{t.rises || way > 0, t.falls || way < 0}
				}
			}
			alone = alone || points > 1
		}
		if alone {
			keys[t] = append(keys[t], d.name())
		}
	}
	var clauses []string
	say := func(t trend, verb string) {
		if keys[t] != nil {
			clauses = append(clauses, verb+" with "+show.List(keys[t]))
		}
	}
	say(trend{rises: true}, "rises")
	say(trend{falls: true}, "falls")
	say(trend{true, true}, "both falls and rises")
	say(trend{}, "shows no clear change")
	for _, cell := range done {
		if m := g.Of(l.result(cell)); clauses != nil && *cmp.Or(m.Exact, l.value(m), new(0.0)) > 0 {
			return noun(g) + " " + strings.Join(clauses, ", and ") + "."
		}
	}
	return ""
}

// extent says where a quantity is lowest and highest.
func (l lattice) extent(done []int, g show.Gauge) string {
	low, high := -1, -1
	value := func(cell int) *float64 { return l.value(g.Of(l.result(cell))) }
	for _, cell := range done {
		if v := value(cell); v != nil && (g.Quantity != opsemu.Loss || !unseen(g.Of(l.result(cell)))) {
			if low < 0 || *v < *value(low) {
				low = cell
			}
			if high < 0 || *v > *value(high) {
				high = cell
			}
		}
	}
	at := func(cell int) string {
		text := show.Value(g.Quantity, value(cell))
		if m := g.Of(l.result(cell)); m.Measured == nil && m.Exact == nil {
			text += " by the approximation"
		}
		if len(l.dimensions) == 0 {
			return text
		}
		return text + " (" + describe(cell, l.dimensions) + ")"
	}
	subject := noun(g)
	if !l.modelOnly {
		subject += ", as measured,"
	}
	switch {
	case low < 0:
		return ""
	case low == high && *value(low) == 0:
		return subject + " is 0 throughout."
	case low == high:
		return subject + " is " + at(low) + "."
	}
	return subject + " runs from " + at(low) + " to " + at(high) + "."
}

func (l lattice) unseenLoss(done []int) string {
	count, bound := 0, 0.0
	for _, cell := range done {
		if m := l.result(cell).Metrics[opsemu.Loss]; unseen(m) {
			count, bound = count+1, max(bound, m.CI95[1])
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("No loss was seen at %s of the %s. There it is below %s, with 95%% confidence.",
		show.Count(int64(count)), show.Plural(len(done), "point"), show.Ratio(bound))
}

// models says how the exact loss and the approximate one stand beside the measured.
func (l lattice) models(done []int) (text string) {
	var compared, inside int64
	worst, widest := -1, 0.0
	for _, cell := range done {
		m := l.result(cell).Metrics[opsemu.Loss]
		if m.Exact != nil && m.CI95 != nil && m.CI95[1] > 0 {
			compared++
			if m.CI95[0] <= *m.Exact && *m.Exact <= m.CI95[1] {
				inside++
			}
		}
		if m.Approx != nil && *m.Approx > 0 && show.Gap(*m.Approx, best(m)) != "" {
			if gap := math.Abs(math.Log(*m.Approx) - math.Log(best(m))); gap > widest {
				worst, widest = cell, gap
			}
		}
	}
	if compared > 0 {
		text = fmt.Sprintf("The exact loss lies within the measured 95%% interval at %s of %s. ",
			show.Count(inside), show.Plural(compared, "point"))
	}
	if worst >= 0 {
		m := l.result(worst).Metrics[opsemu.Loss]
		text += fmt.Sprintf("At its worst, the usual approximation gives a loss of %s, at %s.",
			show.Approximated(opsemu.Loss, m), describe(worst, l.dimensions))
	}
	return strings.TrimSpace(text)
}
