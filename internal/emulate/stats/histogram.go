package stats

import (
	"iter"
	"math"
	"math/bits"

	"opsemu.example/opsemu/units"
)

// Each doubling of time is cut into 2^precision buckets, which keeps three digits.
const precision = 10

// A Histogram counts times, to within 0.1%. Its maximum is exact. The zero value is empty.
type Histogram struct {
	counts  []int64
	max     units.Time // of those that end
	endless int64
}

// Endless is the time of something that never ends. It ranks above all others.
const Endless units.Time = math.MaxInt64

// AddEndless counts a time that never ends.
func (h *Histogram) AddEndless() { h.endless++ }

func bucket(t units.Time) int {
	shift := uint(bits.Len64(uint64(t)|1<<precision)-precision-1) & 63
	return int(shift<<precision) + int(t>>shift)
}

// Add counts t, which must not be negative.
func (h *Histogram) Add(t units.Time) {
	h.Expect(t)
	h.AddExpected(t)
}

// Expect prepares for times of which t is the longest.
func (h *Histogram) Expect(t units.Time) {
	if t > h.max || len(h.counts) == 0 {
		h.reach(t)
	}
}

// AddExpected is Add after Expect. It is small enough to be inlined in a loop.
func (h *Histogram) AddExpected(t units.Time) { h.counts[bucket(t)]++ }

// AddMany counts t, n times.
func (h *Histogram) AddMany(t units.Time, n int64) {
	if n > 0 {
		h.Add(t)
		h.counts[bucket(t)] += n - 1
	}
}

//go:noinline
func (h *Histogram) reach(t units.Time) {
	h.max = max(h.max, t)
	h.counts = append(h.counts, make([]int64, bucket(h.max)+1-len(h.counts))...)
}

// Clear empties the histogram, and keeps its memory.
func (h *Histogram) Clear() { *h = Histogram{counts: h.counts[:0]} }

// Merge counts the times of other, each made longer by shift.
func (h *Histogram) Merge(other *Histogram, shift units.Time) {
	h.endless += other.endless
	if len(other.counts) == 0 {
		return
	}
	h.reach(other.max + shift)
	if shift == 0 {
		for i, count := range other.counts {
			h.counts[i] += count
		}
		return
	}
	for t, count := range other.All() {
		h.counts[bucket(t+shift)] += count
	}
}

// All yields each occupied bucket in rising order, as a time that stands for it and a count. Endless
// times are in none.
func (h *Histogram) All() iter.Seq2[units.Time, int64] {
	return func(yield func(units.Time, int64) bool) {
		for i, count := range h.counts {
			if count > 0 && !yield(min(roundest(i), h.max), count) {
				return
			}
		}
	}
}

// roundest returns the time in a bucket that ends in the most zeros, so that a wait of exactly
// two 128 ns slots reads as 256 ns.
func roundest(bucket int) units.Time {
	shift := max(bucket>>precision-1, 0)
	low := units.Time(bucket-shift<<precision) << shift
	high := low + (1<<shift - 1)
	best := high
	for step := units.Time(10); step <= high/10 && high-high%step >= low; step *= 10 {
		best = high - high%step
	}
	return best
}

// Count returns how many times were added.
func (h *Histogram) Count() (total int64) {
	for _, count := range h.counts {
		total += count
	}
	return total + h.endless
}

// Max returns the longest time added.
func (h *Histogram) Max() units.Time {
	if h.endless > 0 {
		return Endless
	}
	return h.max
}

// Quantile returns the least time that a share q of the times do not exceed.
func (h *Histogram) Quantile(q float64) units.Time {
	total := h.Count()
	return h.Rank(int64(math.Ceil(q*float64(total) - 1e-9)))
}

// Quantiles returns the quantile of each of some rising shares, or nil if no time was added.
func (h *Histogram) Quantiles(shares []float64) (times []units.Time) {
	total := float64(h.Count())
	var reached int64
	for i, count := range h.counts {
		reached += count
		for count > 0 && len(times) < len(shares) && float64(reached) >= shares[len(times)]*total-1e-9 {
			times = append(times, min(roundest(i), h.max))
		}
	}
	for h.endless > 0 && len(times) < len(shares) {
		times = append(times, Endless)
	}
	return times
}

// Enclose returns the closest of the added times that have low and high between them. Where there
// is none beyond an end, it returns that end.
func (h *Histogram) Enclose(low, high units.Time) (below, above units.Time) {
	below = low
	for t := range h.All() {
		if t <= low {
			below = t
		}
		if t >= high {
			return below, t
		}
	}
	return below, high
}

// Rank returns the nth shortest time, counted from 1.
func (h *Histogram) Rank(n int64) units.Time {
	for t, count := range h.All() {
		if n -= count; n <= 0 {
			return t
		}
	}
	return h.Max()
}

// AddRun counts n times that rise from first by step, each so many times over. Its cost follows the
// buckets that they fill.
func (h *Histogram) AddRun(first, step units.Time, n, times int64) {
	h.Expect(first + units.Time(n-1)*step)
	for t := first; n > 0; {
		width := units.Time(1) << max(bits.Len64(uint64(t))-precision-1, 0)
		together := int64(1)
		if width > step {
			together = min(int64(((t|(width-1))-t)/max(step, 1))+1, n)
		}
		if step == 0 {
			together = n
		}
		h.counts[bucket(t)] += together * times
		t += units.Time(together) * step
		n -= together
	}
}
