// Package merge puts the ports' batches in order of arrival, and breaks ties.
package merge

import (
	"cmp"
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Sorter puts packets in order of time. It keeps its memory between calls.
//
// Arrivals are spread over their window, so cutting it into more buckets than there are packets
// nearly sorts them: a counting sort by bucket leaves an insertion pass little to do. Both are stable.
type Sorter struct {
	counts []uint32
	sorted []wire.Packet
	inner  *Sorter // for crowded buckets
}

// A grid cuts a span of time into equal buckets.
type grid struct {
	first units.Time
	scale uint64 // buckets to a picosecond, times 2^63
}

func newGrid(first, last units.Time, most int) (g grid, buckets int) {
	span := uint64(last-first) + 1
	n := min(uint64(most), span)
	scale, _ := bits.Div64(n>>1, n<<63, span)
	return grid{first, scale}, int(n)
}

// start returns the first time of a bucket, or of what would follow the last one.
func (g grid) start(bucket int) units.Time {
	offset, rest := bits.Div64(uint64(bucket)>>1, uint64(bucket)<<63, g.scale)
	return g.first + units.Time(min(offset+min(rest, 1), uint64(wire.Never-g.first)))
}

func (g grid) bucket(t units.Time) uint64 {
	bucket, _ := bits.Mul64(uint64(t-g.first)<<1, g.scale)
	return bucket
}

// Sort returns some packets, whose times lie in [first, last], in order of time and then as given. They
// hold until the next call. It also reports whether any two may have one time.
func (s *Sorter) Sort(packets []wire.Packet, first, last units.Time) (sorted []wire.Packet, tied bool) {
	s.sorted, tied = s.appendSorted(s.sorted[:0], packets, first, last)
	return s.sorted, tied
}

func (s *Sorter) appendSorted(into, packets []wire.Packet, first, last units.Time) (_ []wire.Packet, tied bool) {
	g, buckets := newGrid(first, last, 2*len(packets))
	s.counts = slices.Grow(s.counts[:0], buckets)[:buckets]
	clear(s.counts)
	into = slices.Grow(into, len(packets))[:len(into)+len(packets)]
	sorted := into[len(into)-len(packets):]
	g.count(packets, s.counts)
	accumulate(s.counts)
	g.scatter(packets, s.counts, sorted)
	return into, s.insert(sorted, g)
}

// Inlined, count and scatter would have too few registers for their loops.
//
//go:noinline
func (g grid) count(batch []wire.Packet, counts []uint32) {
	for i := range batch {
		counts[g.bucket(batch[i].At)]++
	}
}

// accumulate replaces each count with the sum of those before it.
func accumulate(counts []uint32) {
	var sum uint32
	i := 0
	for ; i+4 <= len(counts); i += 4 { // the loop would otherwise cost more than its work
		c := (*[4]uint32)(counts[i:])
		c[0], sum = sum, sum+c[0]
		c[1], sum = sum, sum+c[1]
		c[2], sum = sum, sum+c[2]
		c[3], sum = sum, sum+c[3]
	}
	for ; i < len(counts); i++ {
		counts[i], sum = sum, sum+counts[i]
	}
}

//go:noinline
func (g grid) scatter(batch []wire.Packet, places []uint32, sorted []wire.Packet) {
	for i := range batch {
		place := &places[g.bucket(batch[i].At)]
		n := *place
		*place = n + 1
		sorted[n] = batch[i]
	}
}

// farthest is how far the insertion pass moves a packet before it sorts the whole bucket afresh.
const farthest = 24

// insert is an insertion sort that also looks for a tie, until it has found one.
func (s *Sorter) insert(packets []wire.Packet, g grid) (tied bool) {
	closest := units.Time(1)
	for i := disorder(packets, 1, closest); i < len(packets); i = disorder(packets, i+1, closest) {
		p, j := packets[i], i
		if i >= farthest && packets[i-farthest].At > p.At {
			s.sortBucket(packets, i, g)
			closest = 0
			continue
		}
		for ; j > 0 && packets[j-1].At > p.At; j-- {
			packets[j] = packets[j-1]
		}
		packets[j] = p
		if j > 0 && packets[j-1].At == p.At {
			closest = 0
		}
	}
	return closest == 0
}

// disorder returns the first place from i on whose packet follows the one before by less than closest.
func disorder(packets []wire.Packet, i int, closest units.Time) int {
	before, rest := packets[i-1].At, packets[i:]
	for j := range rest {
		if rest[j].At-before < closest {
			return i + j
		}
		before = rest[j].At
	}
	return len(packets)
}

// sortBucket sorts the bucket that holds packets[i], on a grid of its own.
func (s *Sorter) sortBucket(packets []wire.Packet, i int, g grid) {
	from, to, bucket := i, i, g.bucket(packets[i].At)
	for from > 0 && g.bucket(packets[from-1].At) == bucket {
		from--
	}
	first, last := packets[from].At, packets[i-1].At
	for ; to < len(packets) && g.bucket(packets[to].At) == bucket; to++ {
		first, last = min(first, packets[to].At), max(last, packets[to].At)
	}
	if s.inner == nil {
		s.inner = &Sorter{}
	}
	sorted, _ := s.inner.Sort(packets[from:to], first, last)
	copy(packets[from:], sorted)
}

// ByChannel orders packets of equal time by input channel and class, as they would be had they all come
// in one window.
func ByChannel(packets []wire.Packet) {
	for tie := range ties(packets) {
		slices.SortStableFunc(tie, func(a, b wire.Packet) int {
			return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Wavelength, b.Wavelength),
				cmp.Compare(a.Class, b.Class))
		})
	}
}
