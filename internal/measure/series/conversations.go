package series

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/pcap"
	"opsemu.example/opsemu/units"
)

const (
	mostConversations = 20
	mostCounted       = 1 << 16 // conversations whose losses are counted at one time
	mostAddresses     = 6       // in a filter
)

// losers counts the lost packets of each conversation. When there are too many it forgets the half
// that lost least, so a conversation that it meets again after that has too low a count.
type losers struct {
	counts map[uint32]loser // by the hash of the conversation
	forgot bool
}

type loser struct {
	dropped int64
	late    bool // it came after some were forgotten
}

func (l *losers) add(flow uint32) {
	count, known := l.counts[flow]
	if !known && len(l.counts) == mostCounted {
		for _, least := range l.ranked()[mostCounted/2:] {
			delete(l.counts, least)
		}
		l.forgot = true
	}
	l.counts[flow] = loser{count.dropped + 1, count.late || !known && l.forgot}
}

// ranked returns the conversations, those that lost most first.
func (l *losers) ranked() []uint32 {
	type entry struct {
		flow    uint32
		dropped int64
	}
	entries := make([]entry, 0, len(l.counts))
	for flow, count := range l.counts {
		entries = append(entries, entry{flow, count.dropped})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.dropped, a.dropped), cmp.Compare(a.flow, b.flow)) })
	flows := make([]uint32, len(entries))
	for i, e := range entries {
		flows[i] = e.flow
	}
	return flows
}

func (l *losers) describe(flows []uint32, found map[uint32]*pcap.Conversation) []result.Conversation {
	conversations := []result.Conversation{}
	for _, flow := range flows {
		c, count := found[flow], l.counts[flow]
		conversations = append(conversations, result.Conversation{
			Source: c.Source, Destination: c.Destination, Protocol: c.Protocol,
			SourcePort: c.SourcePort, DestinationPort: c.DestinationPort,
			Offered: max(c.Packets, count.dropped), Dropped: count.dropped, Approximate: count.late,
		})
	}
	return conversations
}

// filter returns the display filter of Wireshark that shows a moment's frames. It goes by their times
// and, if those are few, by their destinations.
func (m *moment) filter(clock replay.Clock, found map[uint32]*pcap.Conversation) string {
	blur := clock.Blur(m.end)
	from := clock.FileTime(m.from).Add(-blur).Floor(units.Nanosecond)
	to := clock.FileTime(m.end).Add(blur + units.Nanosecond - 1).Floor(units.Nanosecond)
	filter := fmt.Sprintf("frame.time_relative >= %s && frame.time_relative <= %s", decimal(from), decimal(to))
	destinations := map[netip.Addr]bool{}
	for _, flow := range m.flows {
		destinations[found[flow].Destination] = true
	}
	if len(m.flows) > mostFlows || len(destinations) > mostAddresses || destinations[netip.Addr{}] {
		return filter
	}
	var tests []string
	for _, address := range slices.SortedFunc(maps.Keys(destinations), netip.Addr.Compare) {
		field := "ip.dst"
		if address.Is6() {
			field = "ipv6.dst"
		}
		tests = append(tests, field+" == "+address.String())
	}
	if len(tests) == 1 {
		return filter + " && " + tests[0]
	}
	return filter + " && (" + strings.Join(tests, " || ") + ")"
}

// decimal writes a time in seconds, with all its digits and no more.
func decimal(s capture.Stamp) string {
	sign := ""
	if s.Seconds < 0 {
		sign = "-"
		s = capture.Stamp{Seconds: -s.Seconds}.Add(-s.Fraction)
	}
	text := fmt.Sprintf("%s%d.%012d", sign, s.Seconds, int64(s.Fraction))
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
