package show

import (
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

// Classes returns a table with a row for each class, and the columns that tell something of any.
func Classes(r *opsemu.Result) [][]string {
	rows := [][]string{{"class"}}
	for _, class := range r.Classes {
		rows = append(rows, []string{class.Name})
	}
	for _, c := range classColumns(r) {
		var cells []string
		for _, class := range r.Classes {
			c.Gauge.Class = class.Name
			cells = append(cells, c.Cell(c.Gauge.Of(r)))
		}
		c.Gauge.Class = ""
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "-" && cell != "0" }) {
			for i, cell := range slices.Insert(cells, 0, c.heading(r)) {
				rows[i] = append(rows[i], cell)
			}
		}
	}
	return rows
}

func (c Column) heading(r *opsemu.Result) string {
	switch {
	case c.Form == AsMeasured:
		return c.Gauge.String()
	case r.Packets == nil:
		return c.Gauge.String() + " (" + string(c.Form) + ")"
	}
	return string(c.Form) + " " + c.Gauge.String()
}

func classColumns(r *opsemu.Result) []Column {
	loss, wait := Gauge{Quantity: opsemu.Loss}, Gauge{Quantity: opsemu.LatQ}
	model := AsApproximated
	if slices.ContainsFunc(r.Classes, func(c opsemu.Class) bool { return c.Metrics[opsemu.Loss].Exact != nil }) {
		model = AsExact
	}
	columns := []Column{{loss, AsMeasured}, {loss, model}}
	if hasFlows(r) {
		if slices.ContainsFunc(r.Classes, func(c opsemu.Class) bool { return c.Flows == nil }) {
			columns = append(columns, Column{wait, AsMeasured})
		}
		return append(columns,
			Column{Gauge{Quantity: opsemu.CompletionTime}, AsMeasured},
			Column{Gauge{Quantity: opsemu.FCT}, AsMeasured},
			Column{Gauge{Quantity: opsemu.Slowdown}, AsMeasured})
	}
	return append(columns, Column{wait, AsMeasured}, Column{wait, AsExact},
		Column{Gauge{Quantity: opsemu.LatEndToEnd, Quantile: "p99"}, AsMeasured})
}

// FlowSizes returns a table with a row for each decade of bytes, if the flows span several.
func FlowSizes(sizes []opsemu.FlowSize) [][]string {
	rows := [][]string{{"flows of", "count", "fct", "fct p99", "slowdown", "slowdown p99"}}
	for i := 0; len(sizes) > 1 && i < len(sizes); i++ {
		s := sizes[i]
		count := Count(s.Flows)
		if s.Incomplete > 0 {
			count += " of " + Count(s.Flows+s.Incomplete)
		}
		rows = append(rows, []string{
			fmt.Sprintf("%v to %v", Size(units.Size(s.From)), Size(units.Size(s.To))), count,
			Value(opsemu.FCT, s.FCT.Mean), Value(opsemu.FCT, s.FCT.P99),
			Value(opsemu.Slowdown, s.Slowdown.Mean), Value(opsemu.Slowdown, s.Slowdown.P99),
		})
	}
	return rows
}
