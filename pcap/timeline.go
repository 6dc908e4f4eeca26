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

type item = reorder.Item[traffic.Packet]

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
	spare    [batchSize]traffic.Packet // for a caller who asks for less than a batch
	ready    []traffic.Packet          // those of them that it has yet to take
	err      error                     // that follows them
	items    []item
	sorted   bool // the records are taken to be in order, and skip the sorter
	unsorted bool // and one was not
	sorter   *reorder.Sorter[traffic.Packet]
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
		sorter: reorder.New[traffic.Packet](o.Repairs.sortingWindow()),
		census: census{tunnels: map[tunnel]int64{}},
	}
}

// Read is like that of a traffic.Source, except that it fills packets unless it fails.
func (t *timeline) Read(packets []traffic.Packet) (n int, _ error) {
	for n < len(packets) {
		var more int
		switch {
		case len(t.ready) > 0:
			more = copy(packets[n:], t.ready)
			t.ready = t.ready[more:]
		case t.err != nil:
			return n, t.err
		case len(packets)-n >= batchSize:
			more, t.err = t.readBatch(packets[n:])
		default:
			var made int
			made, t.err = t.readBatch(t.spare[:])
			t.ready = t.spare[:made]
		}
		n += more
	}
	return n, nil
}

// readBatch reads a batch of records, and makes at most as many packets.
func (t *timeline) readBatch(packets []traffic.Packet) (int, error) {
	weight := t.census.nextWeight()
	t.file.SkipHeaders(weight == 0 && !t.flows && t.classes == nil)
	n, failure := t.file.Read(t.batch[:])
	t.records += int64(n)
	if weight > 0 {
		t.census.add(t.batch[:n], weight)
	}
	records, err := t.convert(t.batch[:n], packets)
	if err != nil {
		return 0, err
	}
	if !t.sorted {
		records = t.sort(records, packets, n == 0 && failure == io.EOF)
	}
	if played := t.play(records, packets); played < len(records) {
		return played, t.whyStopped()
	}
	if n+len(records) == 0 {
		return 0, failure
	}
	return len(records), nil
}

// play gives packets the times of their records. It stops short where moveTo does.
func (t *timeline) play(records []capture.Record, packets []traffic.Packet) (n int) {
	for n < len(records) {
		if n += t.playSteadily(records[n:], packets[n:]); n == len(records) || !t.moveTo(records[n].Time) {
			break
		}
		packets[n].Time = t.now + t.lead
		n++
	}
	return n
}

// playSteadily is play for as long as moveTo would only add each gap to the time, which is the usual case.
func (t *timeline) playSteadily(records []capture.Record, packets []traffic.Packet) (n int) {
	if len(t.cuts) > 0 {
		records = records[:min(int64(len(records)), t.cuts[0].packet-t.packets)]
	}
	if t.now+t.lead > units.MaxTime-units.Second {
		return 0
	}
	longest := min(t.longest.floor, cmp.Or(t.maxGap, units.Second))
	played, offset := t.played, t.now+t.lead-t.played.Fraction
	for packets = packets[:len(records)]; n < len(records); n++ {
		at := records[n].Time
		wait := at.Fraction - played.Fraction
		if at.Seconds != played.Seconds || uint64(wait) > uint64(longest) {
			break
		}
		t.clock.observe(wait)
		played.Fraction = at.Fraction
		packets[n].Time = at.Fraction + offset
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
