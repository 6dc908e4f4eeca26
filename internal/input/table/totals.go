package table

import (
	"bytes"
	"slices"
	"strings"
)

// totals are the lines with which a spreadsheet or a program ends a table.
type totals struct {
	expected     bool
	first, lines int
}

var totalsLabels = strings.Split("total,totals,grand total,subtotal,sum,summe,gesamt,summary", ",")

// IsTotal reports whether a cell labels a row or a column of totals.
func IsTotal(cell []byte) bool {
	cell = bytes.TrimSuffix(cell, []byte(":"))
	return len(cell) > 2 && !isDigit(cell[0]) && slices.ContainsFunc(totalsLabels, func(label string) bool {
		return len(label) == len(cell) && bytes.EqualFold(cell, []byte(label))
	})
}

// SkipTotals lets the table end in a row of totals. The caller must pass on the Warnings, which count it.
func (r *Reader) SkipTotals() { r.totals.expected = true }

// atTotals reports whether the row holds totals, and if so reads to the end of the file.
func (r *Reader) atTotals() bool {
	if !r.totals.expected || r.rows == 0 {
		return false
	}
	label := r.cells[slices.IndexFunc(r.cells, func(cell []byte) bool { return len(cell) > 0 })]
	if !IsTotal(label) {
		return false
	}
	name, headsMore := string(label), len(r.cells) == 1 // as nfdump's Summary does
	r.totals.first, r.totals.lines = r.line, 1
	for range r.Lines() {
		if r.totals.lines++; !headsMore || r.totals.lines > 3 {
			r.FailAt(r.totals.first, "%q looks like a row of totals, but more rows follow; "+
				"put # before it, or rename it if it is a name", name)
		}
	}
	return true
}
