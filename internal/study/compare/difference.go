package compare

import (
	"bytes"
	"encoding/json"
	"math"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/present/show"
)

// enoughEvents make Student's t a fair guide to a difference of shares.
const enoughEvents = 30

// Between returns b's figure less a's, or false if either lacks it. The runs have one seed.
func Between(a, b *opsemu.Result, g show.Gauge) (Difference, bool) {
	first, second := g.Of(a), g.Of(b)
	if first.Measured == nil || second.Measured == nil {
		return Difference{}, false
	}
	d := Difference{Metric: opsemu.Quantity(g.String()), gauge: g, Value: *second.Measured - *first.Measured,
		Verdict: WithinNoise}
	if first.CI95 == nil || second.CI95 == nil {
		return d, true
	}
	var below, above float64
	paired := len(first.Samples) == len(second.Samples) && len(first.Samples) > 1
	if paired {
		e := stats.Difference(samples(first), samples(second))
		d.Value = e.Value
		if !certain(first) || !certain(second) {
			below, above = e.HalfWidth(), e.HalfWidth()
		}
	}
	// A few events say nothing of their own spread, so each figure's own interval must stand in.
	if !paired || (sparse(a, g) || sparse(b, g)) && !twins(a.Design, b.Design) {
		below = max(below, math.Hypot(*second.Measured-second.CI95[0], first.CI95[1]-*first.Measured))
		above = max(above, math.Hypot(second.CI95[1]-*second.Measured, *first.Measured-first.CI95[0]))
	}
	d.CI95 = &[2]float64{d.Value - below, d.Value + above}
	switch {
	case d.CI95[0] > 0:
		d.Verdict = Higher
	case d.CI95[1] < 0:
		d.Verdict = Lower
	case d.CI95[0] == d.CI95[1]:
		d.Verdict = Same
	}
	return d, true
}

// certain reports whether a measurement has an interval of no width, as when nothing in its run is random.
func certain(m opsemu.Metric) bool { return m.CI95[0] == m.CI95[1] }

// twins reports whether two designs differ in name at most, so that no event could part them.
func twins(a, b opsemu.Design) bool {
	a.Name, b.Name = "", ""
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func samples(m opsemu.Metric) []stats.Sample {
	terms := make([]stats.Sample, len(m.Samples))
	for i, s := range m.Samples {
		terms[i] = stats.Sample(s)
	}
	return terms
}

// sparse reports whether g counts events, and r saw few of those that its traffic could bring.
func sparse(r *opsemu.Result, g show.Gauge) bool {
	if r.Design.Traffic.Traits().Once {
		return false
	}
	var events float64
	for _, s := range g.Of(r).Samples {
		events += s.Sum
	}
	switch episodes := g.Part(r).LossEpisodes; g.Quantity.Definition().Counts {
	case result.LossEvent:
		return events < enoughEvents || episodes != nil && *episodes < enoughEvents
	case result.ViolationEvent, result.OtherEvent:
		return events < enoughEvents
	}
	return false
}
