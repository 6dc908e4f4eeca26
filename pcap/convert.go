package pcap

import (
	"slices"

	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/reorder"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// This file makes a packet of each record that is to play, all but its time, and puts them in order.

// convert returns the records that are to play, and fills a packet for each.
// Each step has a loop of its own, which is faster than one loop for all.
func (t *timeline) convert(records []capture.Record, packets []traffic.Packet) ([]capture.Record, error) {
	if !t.window.admitsAll() || t.watch != nil || t.file.AnyLink(capture.LinkType.Cooked) {
		records = t.sift(records)
	}
	t.measure(records, packets)
	if t.file.AnyLink(isUnknown) {
		t.countUnknown(records)
	}
	if t.flows {
		t.place(records, packets)
	}
	if t.classes != nil {
		return records, t.classify(records, packets)
	}
	return records, nil
}

// sift keeps the records that lie in the window, repeat no other, and pass the watchlist.
func (t *timeline) sift(records []capture.Record) []capture.Record {
	kept := records[:0]
	for i := range records {
		r := &records[i]
		switch {
		case !t.window.admits(r):
		case r.Link.Cooked() && r.Timed && t.repeats.isRepeat(r):
		case t.watch != nil && !t.watch.admits(&r.Headers):
		default:
			kept = append(kept, *r)
		}
	}
	return kept
}

// measure gives the packets their sizes, and counts the unusual records. One without a time becomes undated.
func (t *timeline) measure(records []capture.Record, packets []traffic.Packet) {
	packets = packets[:len(records)]
	for i := range records {
		record, p := &records[i], &packets[i]
		*p = traffic.Packet{}
		p.Size, p.Frame = record.Length, uint32(record.Number)
		if !record.Timed {
			record.Time = undated
			t.untimed++
		}
		switch {
		case record.Length == 0:
			p.Size = 1
			t.empty++
		case record.Length < ethernetFrame:
		case record.Length <= largestJumbo:
			t.fullSizes[record.Length-ethernetFrame]++
		default:
			t.offloaded++
		}
	}
}

func isUnknown(link capture.LinkType) bool { return !link.Known() }

func (t *timeline) countUnknown(records []capture.Record) {
	for i := range records {
		if isUnknown(records[i].Link) {
			t.unknownLink++
		}
	}
}

// place gives the packets their flows and their ports.
func (t *timeline) place(records []capture.Record, packets []traffic.Packet) {
	ports, packets := t.ports, packets[:len(records)]
	for i := range records {
		h, p := &records[i].Headers, &packets[i]
		if ports.byAddressAlone && h.IP && !h.Source.V6 { // This is all that the calls below would do.
			p.Flow = flowOfLow(h, transportOf(h))
			p.Input, p.Output = ports.pick(mix(ports.key, h.Source.Low), mix(ports.key, h.Destination.Low))
			continue
		}
		p.Flow = flowOf(h)
		if !ports.single {
			p.Input, p.Output = ports.of(h, records[i].Number)
		}
	}
}

// sort passes a batch through the sorter, which may keep all of it, or gives up what it holds once the file has
// ended. It returns the records of the packets that it puts in their place, of which only the times are right.
func (t *timeline) sort(records []capture.Record, packets []traffic.Packet, ended bool) []capture.Record {
	t.items = slices.Grow(t.items[:0], batchSize)[:len(records)]
	for i := range records {
		key := reorder.Key{High: records[i].Time.Seconds, Low: int64(records[i].Time.Fraction)}
		t.items[i] = item{Key: key, Record: packets[i]}
	}
	released := t.items[:t.sorter.Rotate(t.items)]
	release := func() bool {
		key, packet, ok := t.sorter.Pop()
		if ok {
			released = append(released, item{Key: key, Record: packet})
		}
		return ok
	}
	for _, next := range t.items[len(released):] {
		t.hold(next)
		if t.sorter.Full() {
			release()
		}
	}
	for ended && len(released) < batchSize {
		ended = release()
	}
	for i, next := range released {
		t.batch[i].Time, packets[i] = capture.Stamp{Seconds: next.Key.High, Fraction: units.Time(next.Key.Low)}, next.Record
	}
	return t.batch[:len(released)]
}

// hold gives the sorter an item. One that is undated, or too far out of order, goes with the one before.
func (t *timeline) hold(next item) {
	if next.Key == reorder.Least {
		next.Key = t.sorter.Previous()
	}
	if !t.sorter.Push(next.Key, next.Record) {
		t.farOut++
		t.sorter.Push(t.sorter.Previous(), next.Record)
	}
}
