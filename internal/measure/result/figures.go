// Package result defines the figures of a run. The root package gives its types to programs, by alias.
package result

import (
	"math"

	"opsemu.example/opsemu/internal/fault"
)

// Figures are a result apart from its design.
type Figures struct {
	// WarningDetails are the result's warnings as values. A result that 0.2.0 stored has none.
	WarningDetails fault.Warnings `json:"warning_details,omitempty"`

	Class                // of all the traffic, with no name
	Classes   []Class    `json:"classes,omitzero"`
	Bytes     *Bytes     `json:"bytes,omitzero"`
	Models    Models     `json:"models"`
	Window    Window     `json:"window"`
	Splitting *Splitting `json:"splitting,omitzero"` // when run.method is rare

	Inputs  []Port   `json:"inputs,omitzero"`
	Outputs []Port   `json:"outputs,omitzero"`
	Hops    []Hop    `json:"hops,omitzero"` // of a path of two or more
	Backlog *Backlog `json:"backlog,omitzero"`
	Bursts  *Bursts  `json:"bursts,omitzero"`

	Course

	// These describe a network.
	Nodes  []Node  `json:"nodes,omitzero"`
	Links  []Fibre `json:"links,omitzero"`
	Routes []Route `json:"routes,omitzero"` // that carried traffic; of more than 10,000, the worst
	// OtherRoutes are the sums of the routes that are not listed, by their hops. They have no From or To.
	OtherRoutes []Route `json:"other_routes,omitzero"`

	// Derived holds each figure of the design's derived section as measured or, without a run, as the
	// exact model gives it. Metrics has all its forms.
	Derived map[string]*float64 `json:"derived,omitzero"`
	// QuantileCI95 holds the interval of each quantile that has one, by a name such as gold.lat_q_p99.
	QuantileCI95 map[string][2]float64 `json:"quantile_ci95,omitempty"`

	SLIs      *SLIs      `json:"slis,omitzero"`
	Bounds    Bounds     `json:"bounds"`
	Contracts []Contract `json:"contracts"`
}

// Parts returns the figures of all the traffic, and then those of each class.
func (f *Figures) Parts() []*Class {
	parts := []*Class{&f.Class}
	for i := range f.Classes {
		parts = append(parts, &f.Classes[i])
	}
	return parts
}

// Endpoints counts the nodes of a network that send and receive. It is 0 for a single switch.
func (f *Figures) Endpoints() (count int) {
	for _, node := range f.Nodes {
		if node.Endpoint {
			count++
		}
	}
	return count
}

// NameOf returns how a class's quantity is named among all figures: loss, or gold.loss.
func NameOf(c *Class, q Quantity) string {
	if c.Name == "" {
		return string(q)
	}
	return c.Name + "." + string(q)
}

// Precision returns a metric's half-width over its value, and 0 if there is nothing to tighten.
func Precision(m Metric) float64 {
	switch {
	case m.Measured == nil:
		return 0
	case m.CI95 == nil:
		return math.Inf(1)
	case m.CI95[1] == m.CI95[0]:
		return 0
	}
	return (m.CI95[1] - m.CI95[0]) / 2 / *m.Measured
}
