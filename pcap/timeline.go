package pcap

import (
	"io"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/reorder"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// undated is the time of records ahead of the first that has one. They play together with it.
var undated = capture.Stamp{Seconds: reorder.Least.High, Fraction: units.Time(reorder.Least.Low)}

// An entry is a record waiting to be sorted.
type entry struct {
	size, flow, frame uint32
	input, output     int32
	class             uint8
}

type item = reorder.Item[entry]

const batchSize = 128

// A timeline turns a file's records into packets in order of time, from 0.
type timeline struct {
	path    string
	file    *capture.Reader
	ports   *ports
	classes *classifier
	maxGap  units.Time
	cuts    []gap // the silences that are still to be cut, in order of play

	window window
	watch  *Watchlist
	lead   units.Time // is added to the played times
	flows  bool       // packets need their Flow, which a survey does without
	marks  []Mark

	batch  [batchSize]capture.Record
	items  [batchSize]item
	ready  []item // sorted and not yet played, at the front of items
	sorter *reorder.Sorter[entry]
	played capture.Stamp // of the last packet given out
	now    units.Time
	clock  clock
	census census

	longest   longestGaps
	repeats   repeats
	fullSizes [largestJumbo - ethernetFrame + 1]int64 // frames of each size, from Ethernet's upwards

	records, packets int64 // read, and played

	untimed, farOut, empty, offloaded, unknownLink, silences int64
	longestSilence                                           units.Seconds
}

func newTimeline(path string, file *capture.Reader, ports *ports, classes *classifier, o Options) *timeline {
	return &timeline{
		path: path, file: file, ports: ports, classes: classes, maxGap: o.MaxGap, cuts: o.Repairs.strays, played: undated,
		window: window{start: o.Start, end: o.End}, watch: o.Watch,
		flows:  o.Flows || o.Watch != nil || !ports.single,
		sorter: reorder.New[entry](o.Repairs.sortingWindow()),
		census: census{tunnels: map[tunnel]int64{}},
	}
}

// Read is like that of a traffic.Source, except that it fills packets unless it fails.
func (t *timeline) Read(packets []traffic.Packet) (n int, _ error) {
	for n < len(packets) {
		for len(t.ready) == 0 {
			if err := t.refill(); err != nil {
				return n, err
			}
		}
		items := t.ready[:min(len(t.ready), len(packets)-n)]
		played := t.play(items, packets[n:])
		if t.ready, n = t.ready[played:], n+played; played < len(items) {
			return n, t.tooLong()
		}
	}
	return n, nil
}

// play makes packets of sorted items. It stops short if they would pass the longest time.
func (t *timeline) play(items []item, packets []traffic.Packet) int {
	packets = packets[:len(items)]
	for i := range items {
		at, e := capture.Stamp{Seconds: items[i].Key.High, Fraction: units.Time(items[i].Key.Low)}, &items[i].Record
		wait, jumps := at.Fraction-t.played.Fraction, false
		if at.Seconds == t.played.Seconds && (wait <= t.maxGap || t.maxGap == 0) { // gapTo's usual case
			t.played = at
			t.clock.observe(wait)
		} else {
			wait, jumps = t.gapTo(at)
		}
		if len(t.cuts) > 0 && t.cuts[0].packet == t.packets {
			wait, t.cuts = t.cuts[0].length, t.cuts[1:]
			jumps = true
		}
		if wait > units.MaxTime-t.now-t.lead {
			return i
		}
		if wait > t.longest.floor {
			t.longest.add(gap{t.packets, wait})
		}
		t.now += wait
		t.packets++
		if jumps {
			t.mark(at)
		}
		p := &packets[i] // a literal would be built on the stack and copied
		p.Time, p.Size = t.now+t.lead, units.Size(e.size)
		p.Flow, p.Frame = e.flow, e.frame
		p.Input, p.Output = int(e.input), int(e.output)
		p.Class, p.Tuned = e.class, false
	}
	return len(items)
}

// refill passes a batch of records through the sorter, which may keep them all.
func (t *timeline) refill() error {
	weight := t.census.nextWeight()
	t.file.SkipHeaders(weight == 0 && !t.flows && t.classes == nil)
	n, err := t.file.Read(t.batch[:])
	if n == 0 && err == io.EOF {
		if t.ready = t.items[:0]; t.release() {
			return nil
		}
	}
	if n == 0 {
		return err
	}
	if weight > 0 {
		t.census.add(t.batch[:n], weight)
	}
	if t.classes != nil {
		if err := t.classify(t.batch[:n]); err != nil {
			return err
		}
	}
	n = t.convert(t.batch[:n])
	t.ready = t.items[:t.sorter.Rotate(t.items[:n])]
	for _, item := range t.items[len(t.ready):n] {
		if item.Key == reorder.Least {
			item.Key = t.sorter.Previous()
		}
		if !t.sorter.Push(item.Key, item.Record) {
			t.farOut++
			t.sorter.Push(t.sorter.Previous(), item.Record)
		}
		if t.sorter.Full() {
			t.release()
		}
	}
	return nil
}

func (t *timeline) release() bool {
	key, e, ok := t.sorter.Pop()
	if ok {
		t.ready = append(t.ready, item{Key: key, Record: e})
	}
	return ok
}

// convert makes an item of each record in the window that repeats no other, and returns how many it made.
// A record without a time gets the least key.
func (t *timeline) convert(records []capture.Record) (n int) {
	all := t.window.admitsAll()
	for i := range records {
		record, item := &records[i], &t.items[n]
		t.records++
		if !all && !t.window.admits(record) {
			continue
		}
		if record.Link.Cooked() && record.Timed && t.repeats.isRepeat(record) {
			continue
		}
		item.Key = reorder.Key{High: record.Time.Seconds, Low: int64(record.Time.Fraction)}
		item.Record.size, item.Record.frame = uint32(record.Length), uint32(t.records)
		item.Record.flow = 0
		if t.flows {
			item.Record.flow = flowOf(&record.Headers)
		}
		if t.watch != nil && !t.watch.admits(item.Record.flow, &record.Headers) {
			continue
		}
		item.Record.class = t.items[i].Record.class
		if !record.Timed {
			item.Key, t.untimed = reorder.Least, t.untimed+1
		}
		switch {
		case record.Length > largestJumbo:
			t.offloaded++
		case record.Length >= ethernetFrame:
			t.fullSizes[record.Length-ethernetFrame]++
		case record.Length == 0:
			item.Record.size, t.empty = 1, t.empty+1
		}
		if !record.Link.Known() {
			t.unknownLink++
		}
		if !t.ports.single {
			item.Record.input, item.Record.output = t.ports.of(&record.Headers, t.records)
		}
		n++
	}
	return n
}

// gapTo moves on to a packet's stamp, and returns the time to play before it. The file's clock jumps
// there if it is the first stamp, or the time was cut.
func (t *timeline) gapTo(at capture.Stamp) (wait units.Time, jumps bool) {
	last := t.played
	t.played = at
	if last == undated {
		return 0, true
	}
	gap := at.Sub(last)
	t.clock.observe(gap)
	if t.maxGap > 0 && gap > t.maxGap {
		t.silences++
		t.longestSilence = max(t.longestSilence, at.Since(last))
		return t.maxGap, true
	}
	return gap, false
}

// mark ties the present to a stamp. A window begins at its own time, so that outages stay in place.
func (t *timeline) mark(at capture.Stamp) {
	own := t.window.own(at)
	if t.window.start > 0 && t.marks == nil {
		t.lead = min(own.Sub(capture.Stamp{}), units.MaxTime)
	}
	t.marks = append(t.marks, Mark{t.now + t.lead, own})
}

func (t *timeline) tooLong() error {
	return fault.Input("%s would play for more than the limit of 100 days", t.path).
		Advise("set a shorter traffic.max_gap to cut its silences")
}
