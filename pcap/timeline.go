package pcap

import (
	"io"
	"math"

	"opsemu.example/opsemu/internal/capture"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/reorder"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// undated is the time of records ahead of the first that has one. They play together with it.
var undated = capture.Stamp{Seconds: math.MinInt64}

// An entry is a record waiting to be sorted.
type entry struct {
	at            capture.Stamp
	size          uint32
	input, output int32
}

// A timeline turns a file's records into packets in order of time, from 0.
type timeline struct {
	path   string
	file   *capture.Reader
	ports  *ports
	maxGap units.Time

	record capture.Record
	sorter *reorder.Sorter[entry]
	ended  bool
	read   capture.Stamp // of the last record read
	played capture.Stamp // of the last packet given out
	now    units.Time
	clock  clock

	records, untimed, farOut, empty, unknownLink, silences int64
	longestSilence                                         units.Seconds
}

func newTimeline(path string, file *capture.Reader, ports *ports, maxGap units.Time) *timeline {
	if ports.single {
		file.SkipHeaders()
	}
	return &timeline{
		path: path, file: file, ports: ports, maxGap: maxGap, read: undated, played: undated,
		sorter: reorder.New(reorder.Window, func(a, b entry) bool { return a.at.Before(b.at) }),
	}
}

func (t *timeline) next(p *traffic.Packet) error {
	for !t.ended && !t.sorter.Full() {
		switch err := t.file.Next(&t.record); err {
		case nil:
			t.add(&t.record)
		case io.EOF:
			t.ended = true
		default:
			return err
		}
	}
	e, ok := t.sorter.Pop()
	if !ok {
		return io.EOF
	}
	gap := t.gapTo(e.at)
	if gap > units.MaxTime-t.now {
		return t.tooLong()
	}
	t.now += gap
	*p = traffic.Packet{Time: t.now, Size: units.Size(e.size), Input: int(e.input), Output: int(e.output)}
	return nil
}

func (t *timeline) add(record *capture.Record) {
	t.records++
	e := entry{at: record.Time, size: uint32(max(record.Length, 1))}
	if !t.ports.single {
		e.input, e.output = t.ports.of(&record.Headers, t.records)
	}
	if record.Length == 0 {
		t.empty++
	}
	if !record.Link.Known() {
		t.unknownLink++
	}
	if !record.Timed {
		t.untimed++
		e.at = t.read
	}
	if !t.sorter.Push(e) {
		t.farOut++
		e.at = t.read
		t.sorter.Push(e)
	}
	t.read = e.at
}

// gapTo moves on to a packet's stamp, and returns the time to play before it.
func (t *timeline) gapTo(at capture.Stamp) units.Time {
	last := t.played
	t.played = at
	if last == undated {
		return 0
	}
	gap := at.Sub(last)
	t.clock.observe(gap)
	if t.maxGap > 0 && gap > t.maxGap {
		t.silences++
		t.longestSilence = max(t.longestSilence, at.Since(last))
		return t.maxGap
	}
	return gap
}

func (t *timeline) tooLong() error {
	return fault.Input("%s would play for more than the limit of 100 days; set a shorter traffic.max_gap to cut its silences", t.path)
}
