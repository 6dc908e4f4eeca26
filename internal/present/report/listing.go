package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu/internal/present/show"
)

// These keep a table of points short, and no wider than the page.
const (
	mostRows       = 200
	mostKeyColumns = 4
	mostColumns    = 8 // of keys and figures
)

// listing gives the points in tables.
func (l lattice) listing(gauges []show.Gauge) section {
	s := section{Heading: "The points"}
	listed := l.cells[:min(len(l.cells), mostRows)]
	if len(listed) < len(l.cells) {
		s.Text = []string{fmt.Sprintf("These are the first %d of %s. results.csv has them all.",
			mostRows, show.Plural(len(l.cells), "point"))}
	}
	perTable := (mostColumns - min(len(l.keys()), mostKeyColumns)) / 2
	for some := range slices.Chunk(gauges, perTable) {
		var columns []show.Column
		for _, g := range some {
			columns = append(columns, g.Columns(l.modelOnly)...)
		}
		t := table{l.headings(columns)}
		for _, at := range listed {
			t = append(t, l.row(at, columns))
		}
		s.tabulate(t)
	}
	return s
}

func (l lattice) keys() (all []string) {
	for _, d := range l.dimensions {
		all = append(all, d.keys()...)
	}
	return all
}

func (l lattice) headings(columns []show.Column) (row []cell) {
	keys := l.keys()
	if len(keys) > mostKeyColumns {
		keys = []string{"Point"}
	}
	for _, key := range keys {
		row = append(row, cell{Text: key, Label: true})
	}
	for _, c := range columns {
		heading := cell{Text: c.Gauge.String(), Remark: string(c.Form)}
		if c.HasInterval() {
			heading.Remark += " (95%)"
		}
		row = append(row, heading)
	}
	if l.targets {
		row = append(row, cell{Text: "Targets", Label: true})
	}
	return append(row, cell{Text: "Does not meet", Label: true})
}

func (l lattice) row(at int, columns []show.Column) []cell {
	row := l.labels(at)
	first := len(row)
	for _, c := range columns {
		row = append(row, cell{Text: c.Cell(c.Gauge.Of(l.result(at)))})
	}
	if l.points[at].Failure != "" {
		row[first] = cell{Text: "failed", Class: "fail"}
	} else if l.points[at].Unsettled() {
		row[first].Remark = "not settled"
	}
	if l.points[at].Meets {
		row = append(row, cell{Text: "met", Class: "pass", Label: true})
	} else if l.targets {
		row = append(row, cell{Text: absent, Label: true})
	}
	return append(row, cell{Text: cmp.Or(strings.Join(l.failedContracts(at), ", "), absent), Label: true})
}

// labels returns the cells that say which point a row is.
func (l lattice) labels(at int) (row []cell) {
	if len(l.keys()) > mostKeyColumns {
		return []cell{{Text: describe(at, l.dimensions), Class: "prose", Label: true}}
	}
	for _, d := range l.dimensions {
		for _, value := range d.valuesAt(at) {
			row = append(row, valueLabel(value))
		}
	}
	return row
}

// valueLabel holds a key's value. Only a long one that is no number may break across lines.
func valueLabel(value string) cell {
	if _, err := strconv.ParseFloat(value, 64); err != nil && len(value) > 14 {
		return cell{Text: value, Class: "name", Label: true}
	}
	return cell{Text: value, Class: "piece", Label: true}
}

func (l lattice) failedContracts(at int) (names []string) {
	for _, c := range show.Failed(l.points[at].resultOrEmpty()) {
		names = append(names, string(c.Name))
	}
	return names
}
