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
	widest    int
	decimals  bool // some time has them
	assumed   bool // the times' unit
}

func openRows(path string, o Options, f format) (*rows, error) {
	file, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	const wholeFile = -1 // a place that no port or hop has
	r := &rows{portReader: portReader{Reader: file, Options: &o}, path: path}
	r.random = random.Seed{Design: o.Seed}.Stream(random.Routes, wholeFile)
	r.format = r.choose(f).inUnit(o.TimeUnit)
	if o.Classes == nil {
		r.format = r.with(classAt, func(c *table.Column) { c.Names = []string{"no class"} }) // which no heading matches
	}
	if r.fields, err = file.Select(r.layout); err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

// choose returns the variant of a format that the file is in.
func (r *rows) choose(f format) format {
	if !r.Names(f.layout) && r.Names(f.byGaps().layout) {
		return f.byGaps()
	}
	if !f.flows {
		return f
	}
	count, line := r.LoneNumber()
	if line == 0 {
		return f
	}
	if r.stated = int64(count); count < 1 || count != float64(r.stated) {
		r.FailAt(line, "%g stands alone, and is no count of flows; mend the row, or put # before it", count)
	}
	return hpcc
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
	at, p.Size = r.time(), r.size(r.Int(r.fields[sizeAt]))
	p.Input, p.Output = r.port(r.fields[inputAt], r.Inputs), r.port(r.fields[outputAt], r.Outputs)
	r.checkRoute(p.Input, p.Output)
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
	if !r.Next() {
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
	r.assumed = !carriesUnit && r.TimeUnit == "" && r.stated == 0
	r.addresses = isAddress(r.Text(input)) && isAddress(r.Text(output))
	if !r.addresses {
		r.learn(input, output)
	}
}

func (r *rows) time() table.Instant {
	f := r.fields[timeAt]
	if r.assumed && r.count <= sample {
		r.decimals = r.decimals || r.HasDecimals(f)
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

func (r *rows) size(bytes int64) units.Size {
	if bytes < 1 {
		r.Fail("the size is %d; give at least 1 byte, or remove the row", bytes)
	} else if units.Size(bytes) > r.maxSize {
		r.Fail("the size %d is past the limit of %s", bytes, r.limit)
	}
	return units.Size(bytes) + r.Overhead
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
	if r.flows || !r.fields[fateAt].Present() { // departures are replayed by their first columns
		warnings = r.Warnings()
	}
	if !r.fields[inputAt].Present() && r.widest >= 4 {
		warnings.Add("hashed-ports", "traffic.file", "%s: no columns are named input and output, so ports are hashed",
			r.path).
			Advise("rename the columns if it has ports")
	}
	if r.stated > 0 {
		warnings.Add("hpcc", "traffic.file", "%s: it is read as HPCC's %d flows, "+
			"without their priority groups and ports; %d lines after them are not read", r.path, r.stated, r.skipped)
	}
	if r.assumed && r.flows && r.decimals {
		warnings.Add("assumed-unit", "traffic.time_unit",
			"%s: its start times have decimals, and are read as nanoseconds", r.path).
			Advise("%s", unitAdvice)
	}
	return append(warnings, r.numbering(r.path)...)
}

const unitAdvice = "if they are in another unit, set traffic.time_unit, or name it in a header, as in start_s or time_ns"

// isAddress recognises the IP and link addresses that a capture tool exports.
func isAddress(cell []byte) bool {
	return bytes.Count(cell, []byte(".")) == 3 || bytes.Count(cell, []byte(":")) >= 2
}

func (r *rows) port(f table.Field, count int) int {
	switch {
	case f.Present() && !r.addresses:
		return r.portReader.port(f, count)
	case count == 0:
		return 0
	case !f.Present():
		return r.random.IntN(count)
	}
	host := random.Seed{Design: r.Seed}.Stream(random.Routes, int(crc32.ChecksumIEEE(r.Text(f))>>1))
	return host.IntN(count)
}
