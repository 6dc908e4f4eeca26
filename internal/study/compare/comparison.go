// Package compare plays the same arrivals through several switches, and pairs their figures.
package compare

import (
	"maps"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
)

// format is the version of Comparison's JSON form.
const format = 1

// A Comparison is what the same arrivals gave in each of several designs.
type Comparison struct {
	Format      int              `json:"format"`
	Version     string           `json:"version"`
	Names       []string         `json:"names"`       // of the designs, all different
	Results     []*opsemu.Result `json:"results"`     // in the same order
	Differences []Difference     `json:"differences"` // by design, and then with the leading figures first
	Warnings    []string         `json:"warnings"`    // on the comparison; each result has its own too

	// Goodputs holds each design's delivered bits, over a time and a capacity that are the same for all.
	// The differences in goodput are between these, and not between the results' own.
	Goodputs []opsemu.Metric `json:"goodputs"`
}

// common are the gauges that mean the same in every kind of switch.
var common = []show.Gauge{{Quantity: opsemu.Loss}, {Quantity: opsemu.LatEndToEnd}, {Quantity: opsemu.Goodput}}

// leading returns the gauges that the comparison is about.
func (c *Comparison) leading() []show.Gauge {
	return slices.Concat(show.Leading(c.Results), common, show.Derived(c.Results...))
}

// A Difference is one design's measured figure less the first design's. There is none where
// either lacks the figure.
type Difference struct {
	Design  int             `json:"design"` // an index of Results, from 1
	Metric  opsemu.Quantity `json:"metric"` // or a class's, such as gold.loss
	Value   float64         `json:"difference"`
	CI95    *[2]float64     `json:"ci95"` // nil if the runs were too short to give one
	Verdict Verdict         `json:"verdict"`

	gauge show.Gauge
}

// A Verdict says where a figure stands beside the first design's.
type Verdict string

// The verdicts.
const (
	Lower       Verdict = "lower"
	Higher      Verdict = "higher"
	WithinNoise Verdict = "within noise" // the interval holds 0, or there is none
	Same        Verdict = "same"         // in every replication
)

// compared returns the results with their Goodputs in place of their own.
func (c *Comparison) compared() []*opsemu.Result {
	var results []*opsemu.Result
	for i, r := range c.Results {
		copied := *r
		copied.Metrics = maps.Clone(r.Metrics)
		copied.Metrics[opsemu.Goodput] = c.Goodputs[i]
		results = append(results, &copied)
	}
	return results
}

// Difference returns the difference of a design in a gauge, if there is one.
func (c *Comparison) Difference(design int, g show.Gauge) (Difference, bool) {
	for _, d := range c.Differences {
		if d.Design == design && d.gauge == g {
			return d, true
		}
	}
	return Difference{}, false
}
