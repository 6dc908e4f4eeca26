package workload

import (
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/table"
)

// A Kind is a format of text file.
type Kind string

// The kinds that Detect tells apart.
const (
	KindTrace      Kind = "trace"
	KindFlowList   Kind = "flow-list"
	KindFlowSizes  Kind = "flow-sizes"
	KindMatrix     Kind = "matrix"
	KindDepartures Kind = "departures"
	KindSchedule   Kind = "schedule"
)

// Detect returns the kind that a file's header shows or, without one, every kind that it can be
// read as.
func Detect(path string) ([]Kind, error) {
	r, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.Begins(connectionsStart) || isGoal(r) {
		return []Kind{KindFlowList}, nil
	}
	// Any of these names shows that the rows are flows.
	starts := flowList.with(timeAt, func(c *table.Column) { c.Names = strings.Fields(startNames) }).layout
	sized := flowList.with(sizeAt, func(c *table.Column) {
		c.Names = strings.Fields("flowsize flowbytes " +
			"messagesize msgsize")
	}).layout
	waiting := flowList.with(afterAt, func(c *table.Column) { c.Optional = false }).layout
	for _, known := range []struct {
		kind   Kind
		layout table.Layout
	}{
		{KindFlowList, recordsHeader}, {KindDepartures, departuresLayout},
		{KindFlowList, starts}, {KindFlowList, sized}, {KindFlowList, waiting},
		{KindTrace, trace.layout}, {KindTrace, trace.byGaps().layout},
		{KindFlowSizes, flowSizesLayout}, {KindMatrix, listLayout},
	} {
		if r.Names(known.layout) {
			return []Kind{known.kind}, nil
		}
	}
	return byShape(path), nil
}

func byShape(path string) (kinds []Kind) {
	rising, last := risingColumns(path)
	numbered := len(rising) == 3 && rising[0] && rising[1] // as a count, a time and a size are
	if startsAs(path, trace) || numbered && last[1] > 2*last[0] {
		kinds = append(kinds, KindTrace)
	}
	if startsAs(path, flowList) {
		kinds = append(kinds, KindFlowList)
	}
	reversed := len(rising) == 2 && rising[0] && rising[1] && (last[0] == 1 || last[0] == 100)
	if _, err := ReadFlowSizes(path); err == nil || reversed {
		kinds = append(kinds, KindFlowSizes)
	}
	if _, err := ReadMatrix(path, Options{}); err == nil {
		kinds = append(kinds, KindMatrix)
	}
	ports, wavelengths, err := ScheduleShape(path)
	if err == nil && ports > 1 && ReadSchedule(path, ports, wavelengths, &wire.CircuitSlots{}) == nil {
		kinds = append(kinds, KindSchedule)
	}
	return kinds
}

// risingColumns returns which columns of a short table rise from each row to the next, and its last row.
func risingColumns(path string) (rising []bool, last []float64) {
	r, err := table.Open(path)
	if err != nil {
		return nil, nil
	}
	defer r.Close()
	rows := 0
	for ; rows < sample && r.Next(); rows++ {
		if rising == nil {
			rising, last = slices.Repeat([]bool{true}, r.Width()), slices.Repeat([]float64{-1}, r.Width())
		}
		for i := range rising {
			value := r.Float(table.Weight(i))
			rising[i], last[i] = rising[i] && value > last[i], value
		}
	}
	if r.Err() != nil || rows < 3 {
		return nil, nil
	}
	return rising, last
}

// startsAs reports whether the first rows suit f, on the largest switch.
func startsAs(path string, f format) bool {
	r, err := openRows(path, Options{Inputs: maxPorts, Outputs: maxPorts}, f)
	if err != nil {
		return false
	}
	defer r.Close()
	for ok := true; ok && r.count < sample; {
		_, _, ok = r.next()
	}
	return r.Err() == nil
}
