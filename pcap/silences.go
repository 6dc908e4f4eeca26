package pcap

import (
	"cmp"
	"math"
	"slices"

	"opsemu.example/opsemu/units"
)

// keptGaps is how many of a replay's longest gaps are remembered.
const keptGaps = 2048

// A gap is the time before one packet.
type gap struct {
	packet int64 // counted from 0, in order of play
	length units.Time
}

// longestGaps collects gaps. The caller leaves out those that are not above the floor.
type longestGaps struct {
	gaps  []gap
	floor units.Time
}

func (l *longestGaps) add(g gap) {
	if l.gaps = append(l.gaps, g); len(l.gaps) == 2*keptGaps {
		l.gaps = l.sorted()[:keptGaps]
		l.floor = l.gaps[keptGaps-1].length
	}
}

// sorted returns the longest first.
func (l *longestGaps) sorted() []gap {
	slices.SortFunc(l.gaps, func(a, b gap) int {
		return cmp.Or(cmp.Compare(b.length, a.length), cmp.Compare(a.packet, b.packet))
	})
	return l.gaps
}

// A lull is several gaps together.
type lull struct {
	count int64
	time  units.Time
}

// dominant returns the longest gaps, if one in a thousand or a single one take most of the time.
func (l *longestGaps) dominant(packets int64, played units.Time) (longest lull, found bool) {
	const fewest = 16 // packets; among fewer, one gap is often half the time
	const shortest = 100 * units.Microsecond
	for _, g := range l.sorted() {
		if g.length < shortest {
			break
		}
		longest.count++
		longest.time += g.length
		if longest.time > played/2 {
			return longest, packets >= fewest && longest.count <= max(1, packets/1000)
		}
	}
	return longest, false
}

// saneGap returns a power of ten to which l can be cut so that it takes under a tenth of the time.
func (l lull) saneGap(played units.Time) units.Time {
	share := max(float64(played-l.time)/float64(10*l.count), 1)
	return units.Time(math.Pow10(int(math.Log10(share))))
}

// strays returns the silences that set apart under 1% of the packets at either end, if together they
// outlast the rest of the replay. They are in order of play, with the lengths to which they are cut.
func (l *longestGaps) strays(packets int64, played units.Time) (cuts []gap) {
	var atEnds []gap
	var silent units.Time
	for _, g := range l.sorted() {
		if setApart := min(g.packet, packets-g.packet); 100*setApart < packets {
			atEnds = append(atEnds, g)
			silent += g.length
		}
	}
	// The two ends hold 2% of the packets, so their ordinary gaps take about as much of the time.
	ordinary := (played - silent) / 50
	rest := played
	for _, g := range atEnds {
		if silent <= ordinary {
			break
		}
		cuts = append(cuts, g)
		silent -= g.length
		rest -= g.length
	}
	if rest == 0 || played-rest <= rest {
		return nil
	}
	for i := range cuts {
		cuts[i].length = min(cuts[i].length, rest/100/units.Time(len(cuts)))
	}
	slices.SortFunc(cuts, func(a, b gap) int { return cmp.Compare(a.packet, b.packet) })
	return cuts
}
