package workload

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A label names a row or a column of a dense matrix.
type label struct {
	text string
	line int
}

func numberLabels(numbers []float64, line int) (labels []label) {
	for _, number := range numbers {
		labels = append(labels, label{strconv.FormatFloat(number, 'f', -1, 64), line})
	}
	return labels
}

// mayBeLabels reports whether some numbers count up from 0 or 1, or are nodes. Where the file marks
// them as labels, any whole numbers that differ will do.
func (r *portReader) mayBeLabels(numbers []float64, marked bool) bool {
	countUp, nodes := len(numbers) > 0 && (numbers[0] == 0 || numbers[0] == 1), true
	seen := map[float64]bool{}
	for i, number := range numbers {
		if seen[number] || number != math.Trunc(number) {
			return false
		}
		_, isNode := r.nodes.byNumber[int64(number)]
		seen[number], countUp, nodes = true, countUp && number == numbers[0]+float64(i), nodes && isNode
	}
	return len(numbers) > 0 && (marked || countUp || nodes)
}

// portsOf returns the port of each row and of each column. In a square matrix, the labels of one
// side serve for a side that has none.
func (r *portReader) portsOf(rows, columns []label, height, width int) (inputs, outputs []int) {
	if height == width && rows == nil {
		rows = columns
	} else if height == width && columns == nil {
		columns = rows
	}
	if r.Graph != nil && (rows == nil && height != r.Inputs || columns == nil && width != r.Outputs) {
		r.Fail("the matrix has %d rows of %d values, and the network has %d endpoints; label its rows and its columns",
			height, width, r.Inputs)
	}
	inputs = r.side("row", rows, height, r.Inputs)
	outputs = r.side("column", columns, width, r.Outputs)
	if _, numbered := labelNumbers(rows); r.Graph != nil || numbered {
		return inputs, outputs
	}
	// On a single switch, names are numbered in the order of the rows.
	portOf := map[string]int{}
	for port, row := range rows {
		portOf[strings.ToLower(row.text)], r.order = port, append(r.order, row.text)
	}
	allKnown := len(portOf) == width && !slices.ContainsFunc(columns, func(column label) bool {
		_, known := portOf[strings.ToLower(column.text)]
		return !known
	})
	for i, column := range columns {
		if port, known := portOf[strings.ToLower(column.text)]; allKnown {
			outputs[i] = port
		} else if known && port != i {
			r.FailAt(column.line, "%.40q labels column %d but row %d; give the rows and the columns the same labels",
				column.text, i+1, port+1)
		}
	}
	r.checkOnce("column", columns, outputs)
	if !allKnown {
		r.order = nil // the two sides have names of their own
	}
	return inputs, outputs
}

// side returns the ports of n rows or columns, on a side that has count ports.
func (r *portReader) side(what string, labels []label, n, count int) []int {
	ports := make([]int, n)
	numbers, numbered := labelNumbers(labels)
	var first int64
	if numbered && slices.Min(numbers) == 1 && slices.Max(numbers) == int64(n) {
		first = 1
	}
	for i := range ports {
		switch {
		case labels != nil && r.Graph != nil:
			r.SetLine(labels[i].line)
			ports[i] = r.endpoint(what, []byte(labels[i].text))
		case numbered && numbers[i]-first >= int64(cmp.Or(count, maxPorts)):
			r.FailAt(labels[i].line, "the %s %d is no port; count them from 0 or from 1", what, numbers[i])
		case numbered:
			ports[i] = int(numbers[i] - first)
		default:
			ports[i] = i
		}
	}
	r.checkOnce(what, labels, ports)
	return ports
}

func (r *portReader) checkOnce(what string, labels []label, ports []int) {
	seen := map[int]bool{}
	for i, l := range labels {
		if seen[ports[i]] {
			r.FailAt(l.line, "the %s %.40q is given twice; keep one", what, l.text)
		}
		seen[ports[i]] = true
	}
}

// labelNumbers returns the labels' values, if they all are whole numbers from 0.
func labelNumbers(labels []label) (numbers []int64, ok bool) {
	for _, l := range labels {
		number, ok := wholeNumber(l.text)
		if !ok || number < 0 {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, numbers != nil
}
