package sweep

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/show"
)

// resultsCSV has a row for each point. It ends with a column of failed contracts, and one of reasons
// for failed points, each only if some point has any.
func resultsCSV(varied []string, changed unasked, marks marks, points []report.Point) []byte {
	variedCells, changedCells := valueCells(varied), valueCells(changed.keys)
	gauges := columnsOf(results(points))
	header := slices.Concat([]string{"design"}, varied, figureNames(gauges), changed.keys, marks.columns())
	anyUnsettled := slices.ContainsFunc(points, report.Point.Unsettled)
	if anyUnsettled {
		header = append(header, "unsettled")
	}
	anyBreach := slices.ContainsFunc(points, func(p report.Point) bool { return failedContracts(p) != "" })
	if anyBreach {
		header = append(header, "failed_contracts")
	}
	if slices.ContainsFunc(points, func(p report.Point) bool { return p.Failure != "" }) {
		header = append(header, "failure")
	}
	var table bytes.Buffer
	w := csv.NewWriter(&table)
	w.Write(header)
	for i, p := range points {
		row := slices.Concat([]string{show.Cell(p.Design)}, variedCells(p.Values), figures(gauges, p.Result),
			changedCells(changed.values[i]))
		for _, marked := range marks.of(p) {
			row = append(row, strconv.FormatBool(marked))
		}
		if anyUnsettled {
			row = append(row, strconv.FormatBool(p.Unsettled()))
		}
		if anyBreach {
			row = append(row, failedContracts(p))
		}
		w.Write(append(row, show.Cell(p.Failure))[:len(header)])
	}
	w.Flush()
	return table.Bytes()
}

func failedContracts(p report.Point) string {
	if p.Result == nil {
		return ""
	}
	var names []string
	for _, c := range show.Failed(p.Result) {
		names = append(names, string(c.Name))
	}
	return strings.Join(names, " ")
}

func figureNames(gauges []show.Gauge) []string {
	names := []string{"offered"}
	for _, g := range gauges {
		name := g.Heading()
		names = append(names, name)
		if g.Quantile == "" {
			names = append(names, name+"_lo", name+"_hi", name+"_exact", name+"_approx")
		}
	}
	return names
}

// figures returns a cell for each of figureNames. The result may be nil.
func figures(gauges []show.Gauge, r *opsemu.Result) []string {
	cells := []string{""}
	if r != nil && r.Packets != nil {
		cells[0] = strconv.FormatInt(r.Packets.Offered, 10)
	}
	for _, g := range gauges {
		m := g.Of(r)
		if r != nil && g.Quantity.IsDerived() { // a cost needs no run
			m.Measured = r.Derived[g.String()]
		}
		cells = append(cells, numberCell(m.Measured))
		if g.Quantile != "" {
			continue
		}
		var low, high *float64
		if m.CI95 != nil {
			low, high = &m.CI95[0], &m.CI95[1]
		}
		cells = append(cells, numberCell(low), numberCell(high), numberCell(m.Exact), numberCell(m.Approx))
	}
	return cells
}

func numberCell(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'g', -1, 64)
}

// valueCells returns a function that gives the cells of a value for each of some keys.
func valueCells(keys []string) func(values []string) []string {
	fields := make([]reflect.Type, len(keys))
	for i, key := range keys {
		fields[i], _ = typeOf(key) // the grid has checked it, or a design has it
	}
	return func(values []string) (cells []string) {
		for i, value := range values {
			cells = append(cells, valueCell(fields[i], value))
		}
		return cells
	}
}

// valueCell gives a varied key's value as a plain number, where it is one.
func valueCell(field reflect.Type, value string) string {
	number := amount(field, value)
	switch {
	case number == nil:
		return show.Cell(value)
	case number.IsInt():
		return number.Num().String()
	}
	x, _ := number.Float64()
	return numberCell(&x)
}

// columnsOf returns the gauges that get columns. Scripts count on those of format 1, which are always
// there and keep their places. The others, and those of each class, follow where some point has them.
func columnsOf(results []*opsemu.Result) (gauges []show.Gauge) {
	quantities := opsemu.Quantities()
	always := quantities[:slices.Index(quantities, opsemu.LatEndToEnd)+1]
	var optional []show.Gauge
	for _, g := range show.Gauges() {
		if g.Quantile != "" || slices.Contains(always, g.Quantity) {
			gauges = append(gauges, g)
		} else {
			optional = append(optional, g)
		}
	}
	for _, leading := range show.Leading(results) {
		for _, g := range show.Gauges() {
			if g.Class = leading.Class; g.Class != "" {
				optional = append(optional, g)
			}
		}
	}
	optional = slices.DeleteFunc(optional, func(g show.Gauge) bool { return !g.InAny(results) })
	return slices.Concat(gauges, optional, show.Derived(results...))
}
