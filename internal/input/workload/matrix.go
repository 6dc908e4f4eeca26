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

// A Matrix is who sends how much to whom.
type Matrix struct {
	Entries  []demand.Entry // those above 0, by input and then output
	Names    []string       // of the ports, if the file has names and is read for no network
	Warnings fault.Warnings
}

// ReadMatrix reads a traffic matrix: dense, with or without labels, or as a list of rows of
// "[id] input output weight". With no inputs, the matrix may have any size, but a dense one must
// be square or labelled.
func ReadMatrix(path string, o Options) (Matrix, error) {
	r, err := table.Open(path)
	if err != nil {
		return Matrix{}, err
	}
	defer r.Close()
	ports, named := newPortReader(r, o), r.Names(pairLayout)
	var m Matrix
	m.Entries, err = readList(&ports, named)
	m.Names, m.Warnings = ports.order, append(r.Warnings(), ports.numbering(path)...)
	if !named {
		m, err = listOrDense(path, o, m, err)
	}
	if err == nil && len(m.Entries) == 0 {
		err = fault.Input("%s: every weight is 0", path).Advise("give some input traffic to some output")
	}
	slices.SortFunc(m.Entries, func(a, b demand.Entry) int { return cmp.Or(a.Input-b.Input, a.Output-b.Output) })
	return m, err
}

// listOrDense takes what came of reading a file without a header as a list, and decides what it is.
func listOrDense(path string, o Options, list Matrix, listErr error) (Matrix, error) {
	dense, denseErr := readDense(path, o)
	switch {
	case listErr == nil && dense.guessed && len(list.Entries) == len(dense.rows): // a list in order, with no idle pair
		return list, nil
	case listErr == nil && denseErr == nil && !dense.labelled:
		return Matrix{}, fault.Input("%s is ambiguous: it reads both as a dense matrix and as rows of %q", path, listLayout.Usage).
			Advise(`put the header "input output weight" above a list ("id" first, if it has one), ` +
				"or a label before each row of a matrix")
	case denseErr == nil:
		return dense.Matrix, nil
	case listErr == nil:
		return list, nil
	case dense.mayBeList(o.Inputs, o.Outputs), dense.rows == nil && o.Graph != nil:
		return Matrix{}, listErr
	}
	return Matrix{}, denseErr
}

// readList is told whether a header says that the file is a list.
func readList(r *portReader, named bool) (entries []demand.Entry, err error) {
	layout := listLayout
	layout.Words = named && r.Names(layout) || !named && r.Graph != nil
	r.SkipTotals()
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
		e := demand.Entry{Input: r.host(fields[0], inputs), Output: r.host(fields[1], outputs),
			Weight: readWeight(r.Reader, fields[2])}
		if seen[e.Input*outputs+e.Output] {
			r.Fail("input %.40s to output %.40s is given twice; keep one row, with the sum if both are meant",
				r.Text(fields[0]), r.Text(fields[1]))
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
	return entries, r.Err()
}

func readWeight(r *table.Reader, f table.Field) float64 {
	const largest = 1e100 // so that no sum overflows
	weight := r.Float(f)
	if weight < 0 || weight > largest {
		r.Fail("the weight %g in column %d is out of range; write one from 0 to %g", weight, f.Index+1, largest)
	}
	return weight
}
