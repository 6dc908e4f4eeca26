// Package merge puts the ports' batches in order of arrival, and breaks ties.
package merge

import (
	"cmp"
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/wire"
	"opsemu.example/opsemu/units"
)

// crowded is the most packets that a bucket may leave to the insertion pass.
const crowded = 24

// A Sorter merges batches. It keeps its memory between calls.
//
// Arrivals are spread over their window, so their top time bits nearly sort them: a counting sort
// on those bits leaves an insertion pass little to do. Both are stable.
type Sorter struct {
	counts []uint32
	crowds [][2]uint32 // the bounds of crowded buckets
	sorted []wire.Packet
	inner  *Sorter // for those buckets
}

// Sort returns the packets of all batches, whose times lie in [first, last], in order of time and
// then as given. The result holds until the next call.
func (s *Sorter) Sort(batches [][]wire.Packet, first, last units.Time) []wire.Packet {
	total := 0
	for _, batch := range batches {
		total += len(batch)
	}
	if total == 0 {
		return nil
	}
	shift := uint(max(bits.Len64(uint64(last-first))-bits.Len(uint(total))-1, 0)) & 63
	counts := s.count(batches, first, shift, int((last-first)>>shift)+1)
	s.sorted = slices.Grow(s.sorted[:0], total)[:total]
	sorted := s.sorted
	for _, batch := range batches {
		for i := range batch {
			next := &counts[(batch[i].At-first)>>shift]
			sorted[*next] = batch[i]
			*next++
		}
	}
	for _, crowd := range s.crowds {
		s.sortCrowd(sorted[crowd[0]:crowd[1]])
	}
	insert(sorted)
	return sorted
}

// count returns where each bucket starts, and notes the crowded ones.
func (s *Sorter) count(batches [][]wire.Packet, first units.Time, shift uint, buckets int) []uint32 {
	s.counts = slices.Grow(s.counts[:0], buckets)[:buckets]
	counts := s.counts
	clear(counts)
	for _, batch := range batches {
		for i := range batch {
			counts[(batch[i].At-first)>>(shift&63)]++
		}
	}
	s.crowds = s.crowds[:0]
	var start uint32
	for i, count := range counts {
		counts[i] = start
		if start += count; count > crowded {
			s.crowds = append(s.crowds, [2]uint32{start - count, start})
		}
	}
	return counts
}

func (s *Sorter) sortCrowd(packets []wire.Packet) {
	first, last := packets[0].At, packets[0].At
	for i := range packets {
		first, last = min(first, packets[i].At), max(last, packets[i].At)
	}
	if first == last {
		return
	}
	if s.inner == nil {
		s.inner = &Sorter{}
	}
	copy(packets, s.inner.Sort([][]wire.Packet{packets}, first, last))
}

func insert(packets []wire.Packet) {
	for i := 1; i < len(packets); i++ {
		if packets[i].At >= packets[i-1].At {
			continue
		}
		p, j := packets[i], i
		for ; j > 0 && packets[j-1].At > p.At; j-- {
			packets[j] = packets[j-1]
		}
		packets[j] = p
	}
}

// ByChannel orders packets of equal time by input channel, as they would be had they all come
// in one window.
func ByChannel(packets []wire.Packet) {
	for tie := range ties(packets) {
		slices.SortStableFunc(tie, func(a, b wire.Packet) int {
			return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Wavelength, b.Wavelength))
		})
	}
}
