package show

import (
	"maps"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/measure/gauge"
)

// A Gauge is a figure that a user can name, with the ways to read it from a whole result and to show it.
type Gauge gauge.Gauge

func (g Gauge) String() string { return gauge.Gauge(g).String() }

// Gauges returns those of all the traffic that any design may have, the metrics first.
func Gauges() (all []Gauge) {
	for _, g := range gauge.All() {
		all = append(all, Gauge(g))
	}
	return all
}

// Derived returns the gauges that the designs of some results derive. Nil results are passed over.
func Derived(results ...*opsemu.Result) (gauges []Gauge) {
	formulas := map[string]string{}
	for _, r := range results {
		if r != nil {
			maps.Copy(formulas, r.Design.Derived)
		}
	}
	for _, name := range gauge.DerivedNames(formulas) {
		gauges = append(gauges, Gauge{Quantity: opsemu.Quantity(name)})
	}
	return gauges
}

// Heading returns the gauge's name in a CSV file, which tells its unit.
func (g Gauge) Heading() string {
	if g.Quantity.IsTime() {
		return g.String() + "_s"
	}
	return g.String()
}

// Parts returns the figures of all the traffic, under no name, and then those of each class.
func Parts(r *opsemu.Result) []opsemu.Class {
	return append([]opsemu.Class{r.Class}, r.Classes...)
}

// Part returns the figures of the traffic that the gauge is about. They are empty if r lacks it, or is nil.
func (g Gauge) Part(r *opsemu.Result) opsemu.Class {
	if r == nil {
		return opsemu.Class{}
	}
	return gauge.Gauge(g).Part(&r.Figures)
}

// Leading returns the gauges that a study of some results is about, the most telling first: the time
// of a job, those of flows, the bytes lost to segmentation, and the loss of each class. Nil results are passed over.
func Leading(results []*opsemu.Result) (gauges []Gauge) {
	add := func(g Gauge) {
		if !slices.Contains(gauges, g) && g.InAny(results) {
			gauges = append(gauges, g)
		}
	}
	if slices.ContainsFunc(results, hasFlows) {
		add(Gauge{Quantity: opsemu.CompletionTime})
		add(Gauge{Quantity: opsemu.FCT})
		add(Gauge{Quantity: opsemu.Slowdown})
	}
	if slices.ContainsFunc(results, segments) {
		add(Gauge{Quantity: opsemu.ByteLoss})
	}
	for _, r := range results {
		for i := 0; r != nil && i < len(r.Classes); i++ {
			add(Gauge{Class: r.Classes[i].Name, Quantity: opsemu.Loss})
		}
	}
	return gauges
}

func hasFlows(r *opsemu.Result) bool { return r != nil && r.Design.Traffic.Traits().Flows }

// segments reports whether a result's packets may lose a part, which loss does not count.
func segments(r *opsemu.Result) bool {
	if r == nil {
		return false
	}
	_, applies := r.Metrics[opsemu.Segmented]
	return applies
}

// InAny reports whether some result has the gauge in some form.
func (g Gauge) InAny(results []*opsemu.Result) bool {
	return slices.ContainsFunc(results, func(r *opsemu.Result) bool {
		m := g.Of(r)
		return m.Measured != nil || m.Exact != nil || m.Approx != nil
	})
}

// Of reads the gauge. A quantile has only a measured form, and a nil result has none.
func (g Gauge) Of(r *opsemu.Result) opsemu.Metric {
	if r == nil {
		return opsemu.Metric{}
	}
	return gauge.Gauge(g).Of(&r.Figures)
}

// A Column is one form of a gauge, in a table of a sweep's points.
type Column struct {
	Gauge Gauge
	Form  Form
}

// A Form is a way to come by a figure.
type Form string

// The forms.
const (
	AsMeasured     Form = "measured"
	AsExact        Form = "exact"
	AsApproximated Form = "approximation"
)

// Columns returns those of a gauge: the best two forms that a sweep can have of it.
func (g Gauge) Columns(modelOnly bool) []Column {
	switch {
	case modelOnly && g.Quantity.IsDerived():
		return []Column{{g, AsExact}}
	case modelOnly:
		return []Column{{g, AsExact}, {g, AsApproximated}}
	case g.Quantile != "" || g.Quantity.IsDerived():
		return []Column{{g, AsMeasured}}
	}
	return []Column{{g, AsMeasured}, {g, AsExact}}
}

// HasInterval reports whether the column's figures come with a 95% interval.
func (c Column) HasInterval() bool { return c.Form == AsMeasured && c.Gauge.Quantile != "max" }

// Cell words the column's form of a metric.
func (c Column) Cell(m opsemu.Metric) string {
	switch c.Form {
	case AsExact:
		return Value(c.Gauge.Quantity, m.Exact)
	case AsApproximated:
		return Value(c.Gauge.Quantity, m.Approx)
	}
	return Measured(c.Gauge.Quantity, m)
}
