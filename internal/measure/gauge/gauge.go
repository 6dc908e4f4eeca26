// Package gauge names the figures of a result, derives new ones from them, and holds them to limits.
package gauge

import (
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
)

// A Gauge is a figure of a result that a user can name: a metric, a quantile of a delay, or a
// figure that the design derives.
type Gauge struct {
	Class    string // empty for all the traffic
	Quantity result.Quantity
	Quantile string // empty for the metric itself
}

func (g Gauge) String() string {
	name := string(g.Quantity)
	if g.Quantile != "" {
		name += "_" + g.Quantile
	}
	if g.Class != "" {
		name = g.Class + "." + name
	}
	return name
}

// all holds the gauges of all the traffic, and names their names.
var all, names = list()

func list() (gauges []Gauge, names []string) {
	for _, q := range result.Quantities() {
		gauges = append(gauges, Gauge{Quantity: q})
	}
	for _, q := range result.Delays() {
		for _, quantile := range result.QuantileNames {
			gauges = append(gauges, Gauge{Quantity: q, Quantile: quantile})
		}
	}
	for _, g := range gauges {
		names = append(names, g.String())
	}
	return gauges, names
}

// All returns the gauges of all the traffic that any design may have, the metrics first.
func All() []Gauge { return slices.Clone(all) }

// Names returns the names of [All].
func Names() []string { return slices.Clone(names) }

var spelling = strings.NewReplacer("99.9", "999", "-", "_", " ", "_", ".", "_")

// Parse reads a name such as loss or gold.lat_q_p99, or that of a derived figure. It also takes one
// as a sweep's column or a table has it: lat_q_p99_s, lat_q p99.9.
func Parse(text string, derived ...string) (Gauge, error) {
	text = strings.TrimSpace(text)
	name := spelling.Replace(strings.ToLower(text))
	if i := slices.Index(names, strings.TrimSuffix(name, "_s")); i >= 0 {
		return all[i], nil
	}
	if own := strings.TrimPrefix(keys.Path(text), "derived."); slices.Contains(derived, own) {
		return Gauge{Quantity: result.Quantity(own)}, nil
	}
	if class, rest, found := strings.Cut(text, "."); found && class != "" {
		if g, err := Parse(rest); err == nil && g.Class == "" {
			g.Class = class
			return g, nil
		}
		name = strings.ToLower(rest)
	}
	return Gauge{}, fault.Input("%.40q is no metric, quantile or derived figure%s Write one such as loss, lat_q_p99 "+
		"or gold.loss. A quantile is a delay's name and one of _%s",
		text, keys.Hint(name, slices.Concat(derived, names)), strings.Join(result.QuantileNames, ", _"))
}

// CheckClass refuses the gauge of a class that is not among a design's.
func (g Gauge) CheckClass(classes []string) error {
	switch {
	case g.Class == "" || slices.ContainsFunc(classes, g.isOf):
		return nil
	case classes == nil:
		return fault.Input("%v is the figure of a class, and the design has no traffic.classes", g).
			Advise("leave out %s.", g.Class)
	}
	return fault.Input("%v: traffic.classes has no %s", g, g.Class).Advise("write one of %s", strings.Join(classes, ", "))
}

func (g Gauge) isOf(class string) bool { return keys.Path(class) == keys.Path(g.Class) }

// Part returns the figures of the traffic that the gauge is about. They are empty if f lacks it.
func (g Gauge) Part(f *result.Figures) result.Class {
	for _, class := range f.Parts() {
		if g.isOf(class.Name) {
			return *class
		}
	}
	return result.Class{}
}

// Of returns the gauge in all its forms. A quantile has only a measured one, unless it is endless.
func (g Gauge) Of(f *result.Figures) result.Metric {
	class := g.Part(f)
	if g.Quantile == "" {
		return class.Metrics[g.Quantity]
	}
	all, measured := class.Quantiles[g.Quantity]
	quantile := all.List()[slices.Index(result.QuantileNames, g.Quantile)]
	if !measured || quantile.IsEndless() {
		return result.Metric{}
	}
	m := result.Metric{Measured: new(float64(quantile))}
	if interval, known := f.QuantileCI95[result.NameOf(&class, g.Quantity)+"_"+g.Quantile]; known {
		m.CI95 = &interval
	}
	return m
}
