package show

import (
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// A Gauge is a figure of a result that a user can name: a metric, or a quantile of a delay.
type Gauge struct {
	Class    string // empty for all the traffic
	Quantity opsemu.Quantity
	Quantile string // empty for the metric itself
}

func (g Gauge) String() string {
	name := strings.TrimSuffix(string(g.Quantity)+"_"+g.Quantile, "_")
	return strings.TrimPrefix(g.Class+"."+name, ".")
}

var quantileNames = []string{"p50", "p95", "p99", "p999", "max"}

// Gauges returns those of all the traffic, the metrics first.
func Gauges() (all []Gauge) {
	for _, q := range opsemu.Quantities() {
		all = append(all, Gauge{Quantity: q})
	}
	for _, q := range result.Delays() {
		for _, quantile := range quantileNames {
			all = append(all, Gauge{Quantity: q, Quantile: quantile})
		}
	}
	return all
}

// GaugeNames returns the names of [Gauges].
func GaugeNames() (names []string) {
	for _, g := range Gauges() {
		names = append(names, g.String())
	}
	return names
}

// Heading returns the gauge's name in a CSV file, which tells its unit.
func (g Gauge) Heading() string {
	if g.Quantity.IsTime() {
		return g.String() + "_s"
	}
	return g.String()
}

var gaugeSpelling = strings.NewReplacer("99.9", "999", "-", "_", " ", "_", ".", "_")

// ParseGauge reads a name such as loss or gold.lat_q_p99. It also takes one as a sweep's column or a
// table has it: lat_q_p99_s, lat_q p99.9.
func ParseGauge(text string) (Gauge, error) {
	text = strings.TrimSpace(text)
	name := gaugeSpelling.Replace(strings.ToLower(text))
	if i := slices.Index(GaugeNames(), strings.TrimSuffix(name, "_s")); i >= 0 {
		return Gauges()[i], nil
	}
	if class, rest, found := strings.Cut(text, "."); found && class != "" {
		if g, err := ParseGauge(rest); err == nil && g.Class == "" {
			g.Class = class
			return g, nil
		}
		name = strings.ToLower(rest)
	}
	return Gauge{}, fault.Input("%.40q is no metric or quantile%s Write one such as loss, lat_q_p99 or gold.loss. "+
		"A quantile is a delay's name and one of _%s",
		text, keys.Hint(name, GaugeNames()), strings.Join(quantileNames, ", _"))
}

// Check refuses the gauge of a class that a design lacks.
func (g Gauge) Check(d opsemu.Design) error {
	var names []string
	for _, class := range d.Traffic.Classes {
		names = append(names, class.Name)
	}
	switch {
	case g.Class == "" || slices.ContainsFunc(names, g.names):
		return nil
	case names == nil:
		return fault.Input("%v is the figure of a class, and the design has no traffic.classes", g).
			Advise("leave out %s.", g.Class)
	}
	return fault.Input("%v: traffic.classes has no %s", g, g.Class).Advise("write one of %s", strings.Join(names, ", "))
}

func (g Gauge) names(class string) bool { return keys.Path(class) == keys.Path(g.Class) }

// Parts returns the figures of all the traffic, under no name, and then those of each class.
func Parts(r *opsemu.Result) []opsemu.Class {
	return append([]opsemu.Class{r.Class}, r.Classes...)
}

// Part returns the figures of the traffic that the gauge is about. They are empty if r lacks it, or is nil.
func (g Gauge) Part(r *opsemu.Result) opsemu.Class {
	if r == nil {
		return opsemu.Class{}
	}
	for _, class := range Parts(r) {
		if g.names(class.Name) {
			return class
		}
	}
	return opsemu.Class{}
}

// Leading returns the gauges that a study of some results is about, the most telling first: the time
// of a job, those of flows, and the loss of each class. Nil results are passed over.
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
	for _, r := range results {
		for i := 0; r != nil && i < len(r.Classes); i++ {
			add(Gauge{Class: r.Classes[i].Name, Quantity: opsemu.Loss})
		}
	}
	return gauges
}

func hasFlows(r *opsemu.Result) bool { return r != nil && part.SourceOf(r.Design.Traffic).Flows }

// InAny reports whether some result has the gauge in some form.
func (g Gauge) InAny(results []*opsemu.Result) bool {
	return slices.ContainsFunc(results, func(r *opsemu.Result) bool {
		m := g.Of(r)
		return m.Measured != nil || m.Exact != nil || m.Approx != nil
	})
}

// Of reads the gauge. A quantile has only a measured form, and a nil result has none.
func (g Gauge) Of(r *opsemu.Result) opsemu.Metric {
	if g.Quantile == "" {
		return g.Part(r).Metrics[g.Quantity]
	}
	q, measured := g.Part(r).Quantiles[g.Quantity]
	if !measured {
		return opsemu.Metric{}
	}
	delays := []units.Seconds{q.P50, q.P95, q.P99, q.P999, q.Max}
	return opsemu.Metric{Measured: new(float64(delays[slices.Index(quantileNames, g.Quantile)]))}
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
	case modelOnly:
		return []Column{{g, AsExact}, {g, AsApproximated}}
	case g.Quantile != "":
		return []Column{{g, AsMeasured}}
	}
	return []Column{{g, AsMeasured}, {g, AsExact}}
}

// HasInterval reports whether the column's figures come with a 95% interval.
func (c Column) HasInterval() bool { return c.Form == AsMeasured && c.Gauge.Quantile == "" }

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
