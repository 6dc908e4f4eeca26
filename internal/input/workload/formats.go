package workload

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/units"
)

// The places of the columns in every format's layout.
const (
	timeAt = iota
	sizeAt
	inputAt
	outputAt
	classAt
	wavelengthAt // or, in a flow list, idAt
	fateAt       // or afterAt

	idAt, afterAt = wavelengthAt, fateAt
)

// A format is a table of packets or of flows.
type format struct {
	layout    table.Layout
	flows     bool
	gaps      bool   // its times count from the row before
	fixedUnit bool   // the format says what unit its times have
	ours      bool   // a run wrote it, so it has more columns than are read, and its ports are no nodes' names
	inPackets bool   // its sizes count packets
	remark    string // what a format that begins with a count leaves out
	maxSize   units.Size
	limit     string // maxSize in words, and the remedy
}

var (
	classColumn = optional(column(table.Count, "class trafficclass"))
	fateColumn  = optional(column(table.Count, "fate"))

	trace = format{
		layout: table.Layout{
			Columns: []table.Column{
				column(table.Time, timeNames, startNames), sizeColumn, optional(inputColumn), optional(outputColumn),
				classColumn, optional(column(table.Count, "wavelength lambda")), fateColumn,
			},
			Orders: map[int][]int{2: {0, 1}, 4: {0, 1, 2, 3}},
			Usage:  "time size [input output]",
		},
		maxSize: 16 << 20,
		limit:   "16 MiB for a packet; if the rows are flows, read the file as a flow-list",
	}

	flowList = format{
		layout: table.Layout{
			Columns: []table.Column{
				column(table.Time, startNames, timeNames), sizeColumn, inputColumn, outputColumn,
				classColumn, optional(column(table.Count, "id flowid flow")), optional(column(table.Count,
					"after dependson deps")),
			},
			Orders: map[int][]int{4: {3, 2, 0, 1}},
			Usage:  "input output bytes start_ns",
		},
		flows:   true,
		maxSize: 1 << 50,
		limit:   "1 PiB for a flow; check the order of the columns",
	}.inUnit("ns")
)

// hpcc is the flow file of HPCC's simulator. It follows a line that holds the number of flows.
func hpcc() format {
	f := flowList.inUnit("s")
	f.layout.Orders, f.layout.Usage = map[int][]int{6: {5, 4, 0, 1}}, "input output group port bytes seconds"
	f.fixedUnit, f.remark = true, "HPCC's, without their priority groups and ports"
	return f
}

// ns3RDMA is the flow file of ns3-rdma, from which HPCC's grew.
func ns3RDMA() format {
	f := hpcc()
	f.layout.Orders, f.layout.Usage = map[int][]int{6: {4, 3, 0, 1}}, "input output group packets start stop"
	f.inPackets, f.remark = true, "ns3-rdma's, in packets of traffic.size and without their priority groups and stop times"
	return f
}

// flowRecords are what NetFlow's tools export. Their input and output are a router's, and yield to addresses.
func flowRecords() format {
	f := flowList.inUnit("s")
	for _, at := range []int{inputAt, outputAt} {
		f = f.with(at, func(c *table.Column) { c.Lesser = append(slices.Clip(c.Lesser), c.Names[0]) })
	}
	return f
}

// Each of these headers shows a format.
var (
	recordsHeader   = headerOf(column(table.Time, startNames, timeNames), sizeColumn, column(table.Count, packetsNames))
	flowsHeader     = headerOf(column(table.Time, "start"), column(table.Time, "finish"), column(table.Count, "slowdown"))
	departedHeader  = headerOf(column(table.Count, "fate"), column(table.Time, "firstbit"))
	wiresharkHeader = headerOf(column(table.Time, "time"), column(table.Count, "no protocol"))
)

func headerOf(columns ...table.Column) table.Layout { return table.Layout{Columns: columns} }

// variant returns the variant of a format that the file is in.
func (r *rows) variant(f format) format {
	switch records := r.Names(recordsHeader); {
	case records && f.flows:
		return flowRecords()
	case records:
		r.areFlows = true
	case f.flows && r.Names(flowsHeader):
		f = f.inUnit("s")
		f.fixedUnit, f.ours = true, true
	case r.Names(departedHeader):
		f.fixedUnit, f.ours = true, true
		f = f.inUnit("s")
	case !r.Names(f.layout) && r.Names(f.byGaps().layout):
		return f.byGaps()
	case f.flows:
		return r.afterCount(f)
	default:
		r.mayBeGaps = r.Names(wiresharkHeader)
	}
	return f
}

// afterCount takes away a count of flows, if the file begins with one, and tells the two formats that do.
// HPCC's fifth column is bytes, and ns3-rdma's is a start that comes before the sixth.
func (r *rows) afterCount(f format) format {
	count, line := r.LoneNumber()
	if line == 0 {
		return f
	}
	if r.stated = int64(count); count < 1 || count != float64(r.stated) {
		r.FailAt(line, "%g stands alone, and is no count of flows; mend the row, or put # before it", count)
	}
	const largestPort = 65535
	rows, surely := r.Preview(), false
	if r.Names(f.layout) || len(rows) == 0 || r.stated < 1 {
		return hpcc()
	}
	for _, row := range rows[:min(int64(len(rows)), r.stated)] {
		if len(row.Cells) != 6 {
			return hpcc()
		}
		fourth, _ := parseNumber(row.Cells[3])
		fifth, isNumber := parseNumber(row.Cells[4])
		sixth, _ := parseNumber(row.Cells[5])
		if !isNumber || fifth > sixth && fifth == math.Trunc(fifth) {
			return hpcc()
		}
		surely = surely || strings.ContainsAny(row.Cells[4], ".,") || fifth == 0 || fourth > largestPort
	}
	if !surely {
		r.FailAt(rows[0].Number, "the row reads both as HPCC's %q and as ns3-rdma's %q; "+
			"write a start with decimals, as 2.0, or name the columns in a header", hpcc().layout.Usage, ns3RDMA().layout.Usage)
	}
	return ns3RDMA()
}

// parseNumber reads a plain number, with a decimal point or comma.
func parseNumber(text string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil
}

// with returns the format with one column changed.
func (f format) with(at int, change func(*table.Column)) format {
	f.layout.Columns = slices.Clone(f.layout.Columns)
	change(&f.layout.Columns[at])
	return f
}

// inUnit returns the format for times in a unit, where the file states none.
func (f format) inUnit(unit string) format {
	return f.with(timeAt, func(c *table.Column) { c.Unit = cmp.Or(unit, c.Unit) })
}

// byGaps returns the format with a column of gaps in place of times.
func (f format) byGaps() format {
	f.gaps = true
	return f.with(timeAt, func(c *table.Column) { c.Names = strings.Fields(gapNames) })
}
