package pcap

import (
	"cmp"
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

func stampOf(i *item) capture.Stamp {
	return capture.Stamp{Seconds: i.Key.High, Fraction: units.Time(i.Key.Low)}
}

// fill writes a packet in place. A literal would be built on the stack and copied.
func (e *entry) fill(p *traffic.Packet, at units.Time) {
	p.Time, p.Size = at, units.Size(e.size)
	p.Flow, p.Frame = e.flow, e.frame
	p.Input, p.Output = int(e.input), int(e.output)
	p.Class, p.Tuned = e.class, false
}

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

	batch    [batchSize]capture.Record
	items    [batchSize]item
	ready    []item // sorted and not yet played, at the front of items
	sorted   bool   // the records are taken to be in order, and skip the sorter
	unsorted bool   // and one was not
	sorter   *reorder.Sorter[entry]
	played   capture.Stamp // of the last packet given out
	now      units.Time
	clock    clock
	census   census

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
		sorted: o.Repairs.sorted,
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
			return n, t.whyStopped()
		}
	}
	return n, nil
}

// play makes packets of sorted items. It stops short where moveTo does.
func (t *timeline) play(items []item, packets []traffic.Packet) (n int) {
	for n < len(items) {
		if n += t.playSteadily(items[n:], packets[n:]); n == len(items) || !t.moveTo(stampOf(&items[n])) {
			break
		}
		items[n].Record.fill(&packets[n], t.now+t.lead)
		n++
	}
	return n
}

// playSteadily is play for as long as moveTo would only add each gap to the time, which is the usual case.
func (t *timeline) playSteadily(items []item, packets []traffic.Packet) (n int) {
	if len(t.cuts) > 0 {
		items = items[:min(int64(len(items)), t.cuts[0].packet-t.packets)]
	}
	if t.now+t.lead > units.MaxTime-units.Second {
		return 0
	}
	longest := min(t.longest.floor, cmp.Or(t.maxGap, units.Second))
	played, offset := t.played, t.now+t.lead-t.played.Fraction
	packets = packets[:len(items)]
	for ; n < len(items); n++ {
		item := &items[n]
		at := stampOf(item)
		wait := at.Fraction - played.Fraction
		if at.Seconds != played.Seconds || uint64(wait) > uint64(longest) {
			break
		}
		t.clock.observe(wait)
		played.Fraction = at.Fraction
		item.Record.fill(&packets[n], at.Fraction+offset)
	}
	t.now += played.Fraction - t.played.Fraction
	t.played = played
	t.packets += int64(n)
	return n
}

// moveTo brings the time to that of the next packet, unless that would go back, or pass the longest.
func (t *timeline) moveTo(at capture.Stamp) bool {
	if at.Before(t.played) {
		t.unsorted = true
		return false
	}
	wait, jumps := t.gapTo(at)
	if len(t.cuts) > 0 && t.cuts[0].packet == t.packets {
		wait, t.cuts = t.cuts[0].length, t.cuts[1:]
		jumps = true
	}
	if wait > units.MaxTime-t.now-t.lead {
		return false
	}
	if wait > t.longest.floor {
		t.longest.add(gap{t.packets, wait})
	}
	t.now += wait
	t.packets++
	if jumps {
		t.mark(at)
	}
	return true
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
	if t.sorted {
		t.ready = t.items[:n]
		return nil
	}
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

// convert makes an item of each record that is to play, and returns how many it made.
// Each step has a loop of its own, which is faster than one loop for all.
func (t *timeline) convert(records []capture.Record) int {
	sifts := !t.window.admitsAll() || t.watch != nil || t.file.AnyLink(capture.LinkType.Cooked)
	before := t.records
	for i := range t.items[:len(records)] {
		t.items[i].Record.frame = uint32(before) + uint32(i) + 1
	}
	t.records += int64(len(records))
	if sifts {
		records = t.sift(records)
	}
	t.measure(records)
	if t.flows {
		t.place(records, before)
	}
	return len(records)
}

// place gives the items their flows and their ports. So many records were read before this batch.
func (t *timeline) place(records []capture.Record, before int64) {
	items, ports := t.items[:len(records)], t.ports
	for i := range records {
		h, e := &records[i].Headers, &items[i].Record
		e.flow = flowOf(h)
		switch {
		case ports.single:
		case ports.byAddressAlone && h.IP && !h.Source.V6: // This is all that of would do.
			e.input, e.output = ports.pick(mix(ports.key, h.Source.Low), mix(ports.key, h.Destination.Low))
		default:
			e.input, e.output = ports.of(h, before+int64(e.frame-uint32(before))) // The frame has the number's low bits.
		}
	}
}

// sift keeps the records that lie in the window, repeat no other, and pass the watchlist. Their items move with them.
func (t *timeline) sift(records []capture.Record) []capture.Record {
	kept := records[:0]
	for i := range records {
		r := &records[i]
		switch {
		case !t.window.admits(r):
		case r.Link.Cooked() && r.Timed && t.repeats.isRepeat(r):
		case t.watch != nil && !t.watch.admits(&r.Headers):
		default:
			t.items[len(kept)] = t.items[i]
			kept = append(kept, *r)
		}
	}
	return kept
}

// measure gives the items their sizes and keys, and counts the unusual records. One without a time gets the least key.
func (t *timeline) measure(records []capture.Record) {
	items := t.items[:len(records)]
	for i := range records {
		record, item := &records[i], &items[i]
		item.Key = reorder.Key{High: record.Time.Seconds, Low: int64(record.Time.Fraction)}
		item.Record.size = uint32(record.Length)
		if !record.Timed {
			item.Key = reorder.Least
			t.untimed++
		}
		switch {
		case record.Length > largestJumbo:
			t.offloaded++
		case record.Length >= ethernetFrame:
			t.fullSizes[record.Length-ethernetFrame]++
		case record.Length == 0:
			item.Record.size = 1
			t.empty++
		}
	}
	if !t.file.AnyLink(func(link capture.LinkType) bool { return !link.Known() }) {
		return
	}
	for i := range records {
		if !records[i].Link.Known() {
			t.unknownLink++
		}
	}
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

func (t *timeline) whyStopped() error {
	if t.unsorted {
		return fault.Input("%s: %w", t.path, ErrUnsorted).Advise("let nothing write to it during a run")
	}
	return t.tooLong()
}

func (t *timeline) tooLong() error {
	return fault.Input("%s would play for more than the limit of 100 days", t.path).
		Advise("set a shorter traffic.max_gap to cut its silences")
}
