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
	read   reorder.Key   // of the last record read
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
		path: path, file: file, ports: ports, maxGap: maxGap, read: reorder.Key{High: undated.Seconds}, played: undated,
		sorter: reorder.New[entry](reorder.Window),
	}
}

// Read is like that of a traffic.Source, except that it fills packets unless it fails.
func (t *timeline) Read(packets []traffic.Packet) (int, error) {
	for i := range packets {
		for !t.ended && !t.sorter.Full() {
			if err := t.file.Next(&t.record); err == nil {
				t.add(&t.record)
			} else if t.ended = err == io.EOF; !t.ended {
				return i, err
			}
		}
		key, e, ok := t.sorter.Pop()
		if !ok {
			return i, io.EOF
		}
		gap := t.gapTo(capture.Stamp{Seconds: key.High, Fraction: units.Time(key.Low)})
		if gap > units.MaxTime-t.now {
			return i, t.tooLong()
		}
		t.now += gap
		packets[i] = traffic.Packet{Time: t.now, Size: units.Size(e.size), Input: int(e.input), Output: int(e.output)}
	}
	return len(packets), nil
}

func (t *timeline) add(record *capture.Record) {
	t.records++
	e := entry{size: uint32(max(record.Length, 1))}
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
	} else if key := (reorder.Key{High: record.Time.Seconds, Low: int64(record.Time.Fraction)}); t.sorter.Push(key, e) {
		t.read = key
		return
	} else {
		t.farOut++
	}
	t.sorter.Push(t.read, e)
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
