package workload

import (
	"cmp"
	"io"
	"slices"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/reorder"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Stream plays the rows of a trace or a flow list in order of time.
// It is a traffic.Source.
//
// Times keep the file's clock, unless the earliest is negative or an epoch (a day or more):
// then they count from the earliest.
type Stream struct {
	path   string
	rows   *rows
	sorter *reorder.Sorter[traffic.Packet] // its times count from first
	ended  bool

	first            table.Instant // of the first row
	earliest, latest units.Time    // since first
	shift            units.Time    // from the sorter's clock to the caller's
	started          bool          // whether shift is known

	bytes    float64
	inputs   int // that it has used
	previous units.Time
	tick     units.Time
	steps    int // times that the clock moved
}

// OpenTrace opens rows of "time size [input output]", in seconds and bytes.
// Rows without ports get them from a hash.
func OpenTrace(path string, o Options) (*Stream, error) {
	return open(path, o, trace)
}

// OpenFlowList opens rows of "input output bytes start_ns". Each Packet is a whole flow.
func OpenFlowList(path string, o Options) (*Stream, error) {
	return open(path, o, flowList)
}

func open(path string, o Options, f format) (*Stream, error) {
	rows, err := openRows(path, o, f)
	if err != nil {
		return nil, err
	}
	return &Stream{path: path, rows: rows, sorter: reorder.New[traffic.Packet](reorder.Window), tick: units.Second}, nil
}

// Close closes the file.
func (s *Stream) Close() error { return s.rows.Close() }

// Read implements traffic.Source.
func (s *Stream) Read(packets []traffic.Packet) (int, error) {
	for n := range packets {
		for !s.ended && !s.sorter.Full() {
			s.pushRow()
		}
		if !s.started {
			s.setClock()
		}
		if s.latest > units.MaxTime-max(s.shift, 0) {
			s.failSpan()
		}
		if err := s.rows.Err(); err != nil {
			return n, err
		}
		_, next, ok := s.sorter.Pop()
		if !ok {
			return n, io.EOF
		}
		next.Time += s.shift
		packets[n] = next
	}
	return len(packets), nil
}

func (s *Stream) pushRow() {
	at, row, ok := s.rows.next()
	if s.ended = !ok; !ok {
		s.checkGaps()
		s.checkUnit()
		return
	}
	if s.rows.count == sample {
		s.checkGaps()
	}
	if s.rows.count == 1 {
		s.first = at
	}
	row.Time, ok = at.Sub(s.first)
	s.bytes, s.inputs = s.bytes+float64(row.Size), max(s.inputs, row.Input+1)
	s.earliest, s.latest = min(s.earliest, row.Time), max(s.latest, row.Time)
	if !ok || s.latest-units.MaxTime > s.earliest {
		s.failSpan()
	} else if !s.sorter.Push(reorder.Key{Low: int64(row.Time)}, row) {
		s.rows.Fail("the row belongs more than %d rows earlier; sort the file by time", reorder.Window)
	}
	if row.Time != s.previous {
		s.previous = row.Time
		s.steps++
		for row.Time%s.tick != 0 {
			s.tick /= 10
		}
	}
}

// checkGaps asks about Wireshark's Time where it goes back and forth.
func (s *Stream) checkGaps() {
	if r := s.rows; r.mayBeGaps && 10*s.OutOfOrder() > r.count {
		r.FailAt(r.HeaderLine(), "Time goes back in %d of %d rows, as the time since the previous packet does; "+
			"rename the column to gap if it is that, or to timestamp if the rows are only out of order", s.OutOfOrder(), r.count)
	}
}

// checkUnit doubts an assumed unit of time that makes the whole file implausible.
func (s *Stream) checkUnit() {
	const fastest = 10e12 // bits per second of any input
	r, span := s.rows, (s.latest - s.earliest).Seconds()
	switch {
	case r.decimalLine > 0 || span == 0:
		r.checkDecimals()
	case r.assumes("s"):
		r.doubtUnit(r.firstLine, "the times are whole numbers with no unit, and as seconds they would last %v", span)
	case r.assumes("ns") && 8*s.bytes/float64(span) > fastest*float64(s.inputs):
		r.doubtUnit(r.firstLine, "the starts have no unit, and as nanoseconds they would all lie within %v", span)
	}
}

func (s *Stream) failSpan() {
	s.rows.Fail("the times span more than the limit of 100 days; if they are in a smaller unit, " +
		"set traffic.time_unit, or say so in a header, as in time_ns")
}

// setClock is called once the sorter holds the earliest row.
func (s *Stream) setClock() {
	const day = 86400 * units.Second
	s.started, s.shift = true, -s.earliest
	if first, ok := s.first.Sub(table.Instant{}); ok && first >= -s.earliest && first+s.earliest < day {
		s.shift = first
	}
}

// Tick returns the coarsest decimal clock that could have given the times, or 0 if they are too
// few to tell. It is valid after io.EOF.
func (s *Stream) Tick() units.Time {
	const enough = 16
	if s.steps < enough {
		return 0
	}
	return s.tick
}

// OutOfOrder counts the rows that are earlier than the row before. It is valid after io.EOF.
func (s *Stream) OutOfOrder() int64 { return s.sorter.OutOfOrder() }

// Hashed reports whether the ports come from a hash, because the file gives none, or gives
// addresses. It is valid after io.EOF.
func (s *Stream) Hashed() bool { return !s.rows.fields[inputAt].Present() || s.rows.addresses }

// Names returns the file's name for each port, or nil if it has numbers. It is valid after io.EOF.
func (s *Stream) Names() []string { return s.rows.order }

// Warnings is valid after io.EOF.
func (s *Stream) Warnings() (warnings fault.Warnings) {
	if n := s.OutOfOrder(); n > 0 {
		warnings.Add("out-of-order", "traffic.file", "%s: rows were out of order (%d of %d), and are sorted by time",
			s.path, n, s.rows.count).
			Advise("check that its times are not gaps between rows")
	}
	warnings = append(warnings, s.rows.warnings()...)
	const largestFrame = 100e3 // bytes
	r := s.rows
	if mean := s.bytes / float64(r.count); !r.flows && mean > largestFrame {
		warnings.Add("large-rows", "traffic.model", "%s: each row is played as one packet, of %.0f B on average",
			s.path, mean).
			Advise("if the rows are flows, set traffic.model to flow-list")
	}
	return warnings
}

// FlowIDs returns the ids of a flow list's rows in order of play, or nil if it has none.
func FlowIDs(path string, o Options) ([]string, error) {
	r, err := openRows(path, o, flowList)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	type row struct {
		at table.Instant
		id string
	}
	var rows []row
	for r.fields[idAt].Present() {
		at, _, ok := r.next()
		if !ok {
			break
		}
		rows = append(rows, row{at, string(r.Text(r.fields[idAt]))})
	}
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.at.Seconds, b.at.Seconds), cmp.Compare(a.at.Fraction, b.at.Fraction))
	})
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.id)
	}
	return ids, r.Err()
}
