package pcap

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/reorder"
)

// Warnings tells, after io.EOF, what was untidy about the file and what to do about it.
func (r *Reader) Warnings() (warnings fault.Warnings) {
	t := r.timeline
	name := filepath.Base(t.path)
	has := func(count int64, noun string, kind fault.Kind, key, what, remedy string) {
		if count > 0 {
			warnings.Add(kind, key, "%s has %s %s", name, counted(count, noun), what).Advise("%s", remedy)
		}
	}
	if t.file.Truncated() {
		warnings.Add("cut-off", "traffic.file", "%s is cut off after %s, and played up to the cut",
			name, counted(t.records, "record")).
			Advise("copy it again if there should be more")
	}
	const crowded = "which played at the time of the record before and so may add contention"
	has(t.sorter.OutOfOrder(), "record", "out-of-order", "traffic.file", "out of order, which played in order of time",
		"if several clocks stamped the file, check that they agree")
	has(t.farOut, "record", "unsorted", "traffic.file",
		fmt.Sprintf("too far out of order to sort (by over %d places), %s", reorder.Window, crowded),
		"sort the file with reordercap")
	has(t.untimed, "record", "untimed", "traffic.file", "without a time, "+crowded, "capture again with timestamps")
	warnings = append(warnings, t.silenceWarnings(name)...)
	has(t.unknownLink, "record", "unknown-link", "traffic.file",
		"of an unknown link type ("+unknown(t.file.LinkTypes())+"), which played by time and length on random ports",
		"capture as Ethernet or raw IP to place traffic by address")
	has(t.empty, "record", "empty-records", "traffic.file", "of zero length, which played as 1 byte each",
		"check the tool that wrote the file")
	has(r.slivers, "frame", "slivers", "traffic.mtu", "only just above traffic.mtu, which left a sliver when split",
		"that size includes the link header, so Ethernet needs 1514B or more")
	if r.mtu == 0 {
		has(t.offloaded, "frame", "offloaded", "traffic.mtu",
			fmt.Sprintf("larger than any link carries, as segmentation offload records them, which a run splits at %v", t.segment()),
			"to split at another size, set traffic.mtu")
	}
	has(t.repeats.count, "packet", "seen-twice", "traffic.file",
		"seen twice, on another interface or in the other direction, which played once", "")
	has(t.file.Mirrored(), "record", "mirrored", "traffic.file", "in ERSPAN, which played as the packets inside", "")
	has(int64(len(r.repairs.strays)), "silence", "stray-timestamps", "traffic.load",
		"around stray timestamps, cut to a hundredth of the rest in all so that the rest plays at traffic.load",
		"to play the file as it is, set traffic.speedup instead")
	if dropped := t.file.Dropped(); dropped > 0 {
		warnings.Add("capture-dropped", "traffic.file", "%s says that the capture itself dropped %s, "+
			"beside the %d that it holds, so its load and its bursts are too low", name, counted(dropped, "packet"), t.records).
			Advise("capture again with a larger buffer or a shorter snap length")
	}
	if r.decapsulate && t.file.Decapsulated() == 0 {
		warnings.Add("no-tunnel", "traffic.decapsulate", "%s has no packet in a tunnel, so traffic.decapsulate has no effect", name).
			Advise("remove the key, or capture with a longer snap length")
	}
	return append(warnings, t.census.warnings(name, t.records)...)
}

// silenceWarnings advises a longer traffic.max_gap only where silences do not set the pace already.
func (t *timeline) silenceWarnings(name string) (warnings fault.Warnings) {
	longest, dominant := t.longest.dominant(t.packets, t.now)
	switch strays := t.longest.strays(t.packets, t.now); {
	case len(strays) > 0:
		warnings.Add("stray-timestamps", "traffic.load", "%s spends most of its played time in %s around stray timestamps",
			name, counted(int64(len(strays)), "silence")).
			Advise("set traffic.load, which cuts them")
	case dominant:
		warnings.Add("mostly-silent", "traffic.max_gap", "%s spends %.4g%% of its played time in %s, "+
			"so traffic.load plays the rest %.0f times as fast as it asks",
			name, 100*float64(longest.time)/float64(t.now), counted(longest.count, "silence"),
			float64(t.now)/float64(max(t.now-longest.time, 1))).
			Advise("lower traffic.max_gap, such as to %v", longest.saneGap(t.now))
	}
	if t.silences > 0 {
		cut := warnings.Add("silences-cut", "traffic.max_gap", "%s has %s longer than %v (up to %v), cut to that length",
			name, counted(t.silences, "silence"), t.maxGap, t.longestSilence)
		if !dominant {
			cut.Advise("raise traffic.max_gap to keep more")
		}
	}
	return warnings
}

func (c *census) warnings(name string, records int64) (warnings fault.Warnings) {
	has := func(count int64, kind fault.Kind, key, what string) *fault.Warning {
		amount := fmt.Sprint(count)
		if c.estimated {
			amount = fmt.Sprint("about ", min(count, records))
		}
		return warnings.Add(kind, key, "%s has %s of its %s %s", name, amount, counted(records, "record"), what)
	}
	if c.lacksAddresses() {
		has(c.addressless, "no-addresses", "traffic.file", "without an address, which played on random ports").
			Advise("check that its link type is right, and that its snap length holds the IP header")
	}
	if c.repeats() {
		has(c.repeated, "repeats", "traffic.file", "repeating a packet that was forwarded, which so played twice").
			Advise("capture on one interface, or in one direction as with tcpdump -Q in")
	}
	if c.inOneTunnel() {
		has(c.inBusiest, "one-tunnel", "traffic.decapsulate",
			fmt.Sprintf("in one %v tunnel, whose two ends stand for all the hosts", c.busiest)).
			Advise("set traffic.decapsulate: true to play the packets inside")
	}
	return warnings
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// unknown lists the numbers of the first few link types that cannot be read.
func unknown(types []capture.LinkType) string {
	types = slices.DeleteFunc(types, capture.LinkType.Known)
	var numbers []string
	for _, t := range types[:min(len(types), 8)] {
		numbers = append(numbers, fmt.Sprint(uint16(t)))
	}
	return strings.Join(numbers, ", ")
}
