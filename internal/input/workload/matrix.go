package workload

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
)

var (
	listLayout = table.Layout{
		Columns: []table.Column{inputColumn, outputColumn,
			column(table.Share, "weight load share probability prob pdf fraction percent demand rate traffic volume "+
				"value bytes w p")},
		Orders:  map[int][]int{3: {0, 1, 2}, 4: {1, 2, 3}},
		Usage:   "[id] input output weight",
		Lenient: true,
	}
	pairLayout = table.Layout{Columns: listLayout.Columns[:2]}
)

// ReadMatrix reads a traffic matrix: dense, with or without labels, or as a list of rows of
// "[id] input output weight". It returns the entries above 0, by input and then output.
// With no inputs, the matrix may have any size, but a dense one must be square or labelled.
func ReadMatrix(path string, o Options) (entries []demand.Entry, warnings fault.Warnings, err error) {
	r, err := table.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	ports, named := &portReader{Reader: r, Options: &o}, r.Names(pairLayout)
	entries, err = readList(ports, named)
	if named {
		entries, err = positive(path, entries, err)
		return entries, append(r.Warnings(), ports.numbering(path)...), err
	}
	entries, err = listOrDense(path, o.Inputs, o.Outputs, entries, err)
	return entries, nil, err
}

// listOrDense takes what came of reading a file without a header as a list, and decides what it is.
func listOrDense(path string, inputs, outputs int, list []demand.Entry, listErr error) ([]demand.Entry, error) {
	dense, denseErr := readDense(path, inputs, outputs)
	switch {
	case listErr == nil && dense.guessed && len(list) == len(dense.rows): // a list in order, with no idle pair
		return list, nil
	case listErr == nil && denseErr == nil && !dense.labelled:
		return nil, fault.Input("%s is ambiguous: it reads both as a dense matrix and as rows of %q; "+
			`put the header "input output weight" above a list ("id" first, if it has one), or a label such as in0 before each row of a matrix`, path, listLayout.Usage)
	case denseErr == nil:
		return positive(path, dense.entries, nil)
	case listErr == nil:
		return positive(path, list, nil)
	case dense.mayBeList(inputs, outputs):
		return nil, listErr
	}
	return nil, denseErr
}

func positive(path string, entries []demand.Entry, err error) ([]demand.Entry, error) {
	if err == nil && len(entries) == 0 {
		err = fault.Input("%s: every weight is 0", path).Advise("give some input traffic to some output")
	}
	return entries, err
}

// readList is told whether a header says that the file is a list.
func readList(r *portReader, named bool) (entries []demand.Entry, err error) {
	layout := listLayout
	layout.Words = named && r.Names(layout)
	fields, err := r.Select(layout)
	if err != nil {
		return nil, err
	}
	inputs, outputs := cmp.Or(r.Inputs, maxPorts), cmp.Or(r.Outputs, maxPorts)
	seen := make([]bool, inputs*outputs)
	ids := map[int64]bool{}
	for first := true; r.Next(); first = false {
		if first {
			r.learn(fields[0], fields[1])
		}
		e := demand.Entry{Input: r.port(fields[0], inputs), Output: r.port(fields[1], outputs),
			Weight: readWeight(r.Reader, fields[2])}
		if seen[e.Input*outputs+e.Output] {
			r.Fail("input %d to output %d is given twice; keep one row, with the sum if both are meant", e.Input, e.Output)
		}
		seen[e.Input*outputs+e.Output] = true
		// The ids of the first rows are enough to tell a list from a narrow dense matrix.
		if !named && r.Width() == 4 && len(ids) <= maxPorts {
			id := r.Int(table.Field{Name: "id"})
			if ids[id] {
				r.Fail("the id %d is given twice; name the columns in a header, as in %q", id, "id input output weight")
			}
			ids[id] = true
		}
		if e.Weight > 0 {
			entries = append(entries, e)
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b demand.Entry) int { return cmp.Or(a.Input-b.Input, a.Output-b.Output) })
	return entries, nil
}

func readWeight(r *table.Reader, f table.Field) float64 {
	const largest = 1e100 // so that no sum overflows
	weight := r.Float(f)
	if weight < 0 || weight > largest {
		r.Fail("the weight %g in column %d is out of range; write one from 0 to %g", weight, f.Index+1, largest)
	}
	return weight
}
