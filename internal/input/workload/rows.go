package workload

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// sample is how many rows are enough to judge a file by.
const sample = 1000

// rows reads a format's rows in the file's order.
type rows struct {
	portReader
	format
	path   string
	fields []table.Field

	random    random.Stream
	addresses bool          // whether the file has addresses in place of ports
	clock     table.Instant // the sum of the gaps
	count     int64
	stated    int64 // rows, if the file says how many
	skipped   int   // lines after those
	unstarted int   // flows that a run recorded without a start
	widest    int
	areFlows  bool // the header says so, though the file is read as a trace
	mayBeGaps bool // it is Wireshark's, whose Time may count from the row before

	assumed     bool // the times' unit
	firstLine   int
	decimalLine int // the first whose time has decimals, or 0
}

func openRows(path string, o Options, f format) (*rows, error) {
	file, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	const wholeFile = -1 // a place that no port or hop has
	r := &rows{portReader: newPortReader(file, o), path: path}
	r.random = random.Seed{Design: o.Seed}.Stream(random.Routes, wholeFile)
	r.format = r.variant(f).inUnit(o.TimeUnit)
	r.positions = r.ours
	file.SkipTotals()
	if o.Classes == nil {
		r.format = r.with(classAt, func(c *table.Column) { c.Names = []string{"no class"} }) // which no heading matches
	}
	if r.fields, err = file.Select(r.layout); err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

func openTable(path string, layout table.Layout) (*table.Reader, []table.Field, error) {
	r, err := table.Open(path)
	if err != nil {
		return nil, nil, err
	}
	fields, err := r.Select(layout)
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, fields, nil
}

// next reads a row. The packet lacks its time. At the end, or after an error, ok is false.
func (r *rows) next() (at table.Instant, p traffic.Packet, ok bool) {
	if !r.advance() {
		return at, p, false
	}
	at, p.Size = r.time(), r.size()
	r.place(&p, r.host(r.fields[inputAt], r.Inputs), r.host(r.fields[outputAt], r.Outputs))
	p.Class = r.class()
	if f := r.fields[wavelengthAt]; !r.flows && f.Present() && !r.fields[fateAt].Present() {
		wavelength := r.Int(f)
		if most := int64(cmp.Or(r.Wavelengths, 256)) - 1; wavelength < 0 || wavelength > most {
			r.Fail("there is no wavelength %d; count them from 0 to %d, or raise switch.wavelengths", wavelength, most)
		}
		p.Tuned, p.Wavelength = true, uint8(wavelength)
	}
	return at, p, r.Err() == nil
}

func (r *rows) advance() bool {
	if r.stated > 0 && r.count == r.stated {
		for range r.Lines() {
			r.skipped++
		}
		return false
	}
	more := r.Next()
	for ; more && r.ours && len(r.Text(r.fields[timeAt])) == 0; more = r.Next() {
		r.unstarted++
	}
	if !more {
		if r.count < r.stated {
			r.Fail("the file ends after %d flows, and its first line says %d; mend that number", r.count, r.stated)
		}
		return false
	}
	if r.count++; r.count == 1 {
		r.checkFirst()
	}
	r.widest = max(r.widest, r.Width())
	return true
}

func (r *rows) checkFirst() {
	time, input, output := r.fields[timeAt], r.fields[inputAt], r.fields[outputAt]
	carriesUnit := time.Stated || r.HasUnit(time) || r.IsDate(time)
	switch {
	case r.areFlows:
		r.FailAt(r.HeaderLine(), "the header names both packets and bytes, so the rows are flows; "+
			"set traffic.model to flow-list, or rename the column of packets")
	case r.fields[sizeAt].InPackets():
		r.Fail("the header gives sizes in packets; convert them to bytes")
	case input.Present() != output.Present():
		r.Fail("the header names only one of input and output; name both, or neither to have them hashed")
	case len(r.Classes) > 1 && !r.fields[classAt].Present():
		r.Fail("the file has no class column, which traffic.classes needs; add one under a header, " +
			"or give the classes models of their own")
	case carriesUnit && r.TimeUnit != "":
		r.Fail("the times carry their unit, so traffic.time_unit would have no effect; remove the key")
	}
	r.assumed = !carriesUnit && r.TimeUnit == "" && !r.fixedUnit
	r.firstLine = r.Line()
	r.addresses = r.holdAddresses(input, output)
	if !r.addresses {
		r.learn(input, output)
	}
}

func (r *rows) time() table.Instant {
	f := r.fields[timeAt]
	if r.assumed && r.decimalLine == 0 && r.HasDecimals(f) {
		r.decimalLine = r.Line()
	}
	at := r.Instant(f)
	if !r.gaps {
		return at
	}
	if at.Seconds < 0 || at.Fraction < 0 {
		r.Fail("the gap is negative; give the time since the row before")
	}
	fraction := r.clock.Fraction + at.Fraction
	r.clock = table.Instant{Seconds: r.clock.Seconds + at.Seconds + int64(fraction/units.Second),
		Fraction: fraction % units.Second}
	return r.clock
}

func (r *rows) size() units.Size {
	size, unit := units.Size(r.Int(r.fields[sizeAt])), units.Size(1)
	if r.inPackets {
		unit = r.PacketSize
	}
	if size < 1 {
		r.Fail("the size is %d; give at least 1 byte, or remove the row", size)
	} else if size > r.maxSize/unit {
		r.Fail("the size %d is past the limit of %s", size, r.limit)
	}
	return size*unit + r.Overhead
}

func (r *rows) class() uint8 {
	f := r.fields[classAt]
	if !f.Present() {
		return r.Lead
	}
	class, known := r.Classes[string(r.Text(f))]
	if !known {
		class, known = r.Classes[strings.ToLower(string(r.Text(f)))]
	}
	if !known {
		r.Fail("the class %.40q is not one of this file's in traffic.classes; add it there, or write %s",
			r.Text(f), strings.Join(slices.Sorted(maps.Keys(r.Classes)), " or "))
	}
	return class
}

// warnings says, at the end of the file, what was left out of it or assumed.
func (r *rows) warnings() (warnings fault.Warnings) {
	if !r.ours && (r.flows || !r.fields[fateAt].Present()) { // departures are replayed by their first columns
		warnings = r.Warnings()
	}
	if r.unstarted > 0 {
		warnings.Add("unstarted", "traffic.file", "%s: %d flows have no start, and are left out", r.path, r.unstarted)
	}
	if !r.fields[inputAt].Present() && r.widest >= 4 {
		warnings.Add("hashed-ports", "traffic.file", "%s: no columns are named input and output, so ports are hashed",
			r.path).
			Advise("rename the columns if it has ports")
	}
	if r.stated > 0 {
		warnings.Add("counted-flows", "traffic.file", "%s: its %d flows are read as %s; %d lines after them are not read",
			r.path, r.stated, r.remark, r.skipped)
	}
	warnings = append(warnings, r.doubts...)
	return append(warnings, r.numbering(r.path)...)
}

// checkDecimals doubts nanoseconds that were only assumed, and have decimals.
func (r *rows) checkDecimals() {
	if r.decimalLine > 0 && r.assumes("ns") {
		r.doubtUnit(r.decimalLine, "the start has decimals and no unit, so it may not be in nanoseconds")
	}
}

// assumes reports whether the times are taken to be in a unit only because nothing says otherwise.
func (r *rows) assumes(unit string) bool {
	return r.assumed && cmp.Or(r.layout.Columns[timeAt].Unit, "s") == unit
}

// holdAddresses reports whether the row has addresses in place of ports. Beside an address, a name such
// as Broadcast stands for one. A network's nodes may be named by their addresses.
func (r *rows) holdAddresses(input, output table.Field) bool {
	if _, isNode := r.nodes.byName[string(r.Text(input))]; isNode || len(r.Text(input)) == 0 {
		return false
	}
	from, to := isAddress(r.Text(input)), isAddress(r.Text(output))
	return from && to || from && !r.IsNumber(output) || to && !r.IsNumber(input)
}

// isAddress recognises the IP and link addresses that a capture tool exports.
func isAddress(cell []byte) bool {
	return bytes.Count(cell, []byte(".")) == 3 || bytes.Count(cell, []byte(":")) >= 2
}

func (r *rows) host(f table.Field, count int) int {
	switch {
	case f.Present() && !r.addresses:
		return r.portReader.host(f, count)
	case count == 0:
		return 0
	case !f.Present():
		return r.random.IntN(count * r.HostsPerPort)
	}
	host := random.Seed{Design: r.Seed}.Stream(random.Routes, int(crc32.ChecksumIEEE(r.Text(f))>>1))
	return host.IntN(count * r.HostsPerPort)
}
