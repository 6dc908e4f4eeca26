package workload

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/input/table"
)

// A grid is a dense matrix as its file has it, labels and all.
type grid struct {
	Matrix
	rows     []gridRow
	labelled bool // by text or an empty corner
	guessed  bool // whether a row or a column was taken for labels only because it counts up
}

type gridRow struct {
	line  int
	named bool // whether its first cell is text or empty; that cell is then not in cells
	label string
	cells []float64
}

// readDense returns the rows that it read even with an error.
func readDense(path string, o Options) (g grid, err error) {
	file, err := table.Open(path)
	if err != nil {
		return g, err
	}
	defer file.Close()
	r := newPortReader(file, o)
	r.SkipTotals()
	above, comment := r.Above()
	hasTotals := len(above.Cells) > 2 && table.IsTotal([]byte(above.Cells[len(above.Cells)-1]))
	for limit := cmp.Or(o.Inputs, maxPorts); r.Next(); {
		if len(g.rows) > limit {
			return g, r.Fail("the matrix has more than %d rows; give one for each input", limit)
		}
		row := readGridRow(file)
		if hasTotals && len(row.cells) > 0 {
			row.cells = row.cells[:len(row.cells)-1]
		}
		g.rows = append(g.rows, row)
	}
	if g.Warnings = r.Warnings(); hasTotals {
		above.Cells = above.Cells[:len(above.Cells)-1]
		g.Warnings.Add("totals", "", "%s: its last column holds totals, and is left out", path)
	}
	if r.Err() == nil {
		g.interpret(&r, g.headings(&r, above, comment))
	}
	return g, r.Err()
}

func readGridRow(r *table.Reader) gridRow {
	row := gridRow{line: r.Line(), named: !r.IsNumber(table.Weight(0))}
	if row.named {
		row.label = fmt.Sprintf("%.100s", r.Text(table.Weight(0)))
	}
	if r.Width() > maxPorts+1 {
		r.Fail("the row is past the limit of %d outputs; give one column for each output", maxPorts)
		return row
	}
	row.cells = make([]float64, 0, r.Width())
	for i := range r.Width() {
		if i > 0 || !row.named {
			row.cells = append(row.cells, readWeight(r, table.Weight(i)))
		}
	}
	return row
}

// headings returns the labels of the columns, if the line above the rows has one for each.
// A comment counts only if all its words are nodes.
func (g *grid) headings(r *portReader, above table.Line, comment bool) (columns []label) {
	last := g.rows[len(g.rows)-1]
	width := len(last.cells)
	hasCorner := !comment && len(above.Cells) > 2 && above.Cells[0] == ""
	if hasCorner && !last.named { // the corner stands above numbers that are labels
		width--
	}
	if extra := len(above.Cells) - width; extra != 0 && extra != 1 {
		if hasCorner {
			r.FailAt(above.Number, "the header labels %d columns, and the last row has %d values; fill in every cell, with 0 for none",
				len(above.Cells)-1, width)
		}
		return nil
	}
	for _, cell := range above.Cells[len(above.Cells)-width:] {
		if _, isNode := r.nodes.byName[cell]; comment && !isNode {
			return nil
		}
		columns = append(columns, label{cell, above.Number})
	}
	return columns
}

// interpret takes off the labels, checks the shape, and makes the entries. Labels that are numbers are
// known by an empty corner, or by the row or column that they add.
func (g *grid) interpret(r *portReader, columns []label) {
	rows, inputs, outputs := g.rows, r.Inputs, r.Outputs
	top, last := rows[0], rows[len(rows)-1]
	corner := top.named != last.named || len(top.cells) == len(last.cells)-1 || top.named && top.label == ""
	if r.Graph != nil && (corner || last.named || columns != nil) { // labels may name only some of the nodes
		inputs, outputs = 0, len(columns)
	}
	if len(rows) > 1 && columns == nil && r.mayBeLabels(top.cells, corner) {
		if inputs == 0 && (corner || len(rows) == len(top.cells)+1) || len(rows) == r.Inputs+1 {
			rows, g.labelled = rows[1:], corner
			outputs = cmp.Or(outputs, len(top.cells))
			columns = numberLabels(top.cells[max(len(top.cells)-outputs, 0):], top.line)
		}
	}
	if g.labelled = g.labelled || last.named; last.named {
		outputs = cmp.Or(outputs, len(last.cells))
	}
	inputs, outputs = cmp.Or(inputs, len(rows)), cmp.Or(outputs, len(rows))
	numbered := len(last.cells) == outputs+1 && r.mayBeLabels(firstColumn(rows), len(columns) == outputs)
	g.guessed = !g.labelled && (numbered || len(rows) < len(g.rows))
	rows = slices.Clone(rows)
	var labels []label
	for i := range rows {
		row := &rows[i]
		switch {
		case row.named && !last.named:
			r.FailAt(row.line, "the first value is not a number; mend it, or give every row a label")
		case numbered:
			labels, row.cells = append(labels, numberLabels(row.cells[:1], row.line)...), row.cells[1:]
		case row.named:
			labels = append(labels, label{row.label, row.line})
		}
		if len(row.cells) != outputs {
			r.FailAt(row.line, "the row has %d values, where %d outputs need one each; mend it, or write rows of %q",
				len(row.cells), outputs, listLayout.Usage)
		}
	}
	if len(rows) != inputs {
		r.FailAt(last.line, "the matrix has %d rows, where %d inputs need one each; mend it, or write rows of %q",
			len(rows), inputs, listLayout.Usage)
	}
	if len(columns) != outputs {
		columns = nil
	}
	if r.Err() == nil {
		g.fill(r, rows, labels, columns)
	}
}

// fill makes the entries of rows that have their shape.
func (g *grid) fill(r *portReader, rows []gridRow, labels, columns []label) {
	inputs, outputs := r.portsOf(labels, columns, len(rows), len(rows[0].cells))
	g.Names = r.order
	g.Entries = make([]demand.Entry, 0, countPositive(rows))
	for i, row := range rows {
		for j, weight := range row.cells {
			if weight > 0 {
				g.Entries = append(g.Entries, demand.Entry{Input: inputs[i], Output: outputs[j], Weight: weight})
			}
		}
	}
}

func countPositive(rows []gridRow) (cells int) {
	for _, row := range rows {
		for _, weight := range row.cells {
			if weight > 0 {
				cells++
			}
		}
	}
	return cells
}

func firstColumn(rows []gridRow) (column []float64) {
	for _, row := range rows {
		if len(row.cells) == 0 {
			return nil
		}
		column = append(column, row.cells[0])
	}
	return column
}

// mayBeList says which complaint to show of a file that reads in neither way: the list's, if its
// rows start as a list's do and it has not the shape of the matrix.
func (g grid) mayBeList(inputs, outputs int) bool {
	if len(g.rows) == 0 {
		return false
	}
	first := g.rows[0]
	width := len(first.cells)
	if first.named || width != 3 && width != 4 || width == outputs && len(g.rows) == inputs {
		return false
	}
	return !slices.ContainsFunc(first.cells[:width-1], func(cell float64) bool { return cell != float64(int(cell)) })
}
