package merge

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

func init() { flag.Set("rapid.seed", "1") }

// The times lie in clusters of any width, from one instant to the whole of a run.
func TestSortAgreesWithAStableSort(t *testing.T) {
	var window Window // reused, as in a replication
	rapid.Check(t, func(t *rapid.T) {
		source := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		within := func(bits int) units.Time { return units.Time(source.Int64N(1 << bits)) }
		first, spread := within(61), rapid.IntRange(0, 61).Draw(t, "spread")
		batches, last := make([][]wire.Packet, rapid.IntRange(1, 6).Draw(t, "batches")), first
		most := rapid.SampledFrom([]int{200, 200, 200, 3 * Piece}).Draw(t, "most")
		for _, width := range rapid.SliceOfN(rapid.IntRange(0, spread), 0, 6).Draw(t, "widths") {
			centre := first + within(spread)
			for range source.IntN(most) {
				p, batch := wire.Packet{At: centre + within(width), Size: source.Uint32()}, &batches[source.IntN(len(batches))]
				*batch, last = append(*batch, p), max(last, p.At)
			}
		}
		want := slices.Concat(batches...)
		slices.SortStableFunc(want, func(a, b wire.Packet) int { return cmp.Compare(a.At, b.At) })
		window.Open(first, first+(last-first)/units.Time(1+source.IntN(2)), rapid.IntRange(1, 9*Piece).Draw(t, "expected"))
		for _, batch := range batches {
			window.Add(append(window.Lend(), batch...))
		}
		var got []wire.Packet
		for piece := range window.Pieces() {
			sorted, tied := window.AppendSorted(nil, piece, last)
			if !tied && repeat(sorted, 1) < len(sorted) {
				t.Fatalf("a tie went unnoticed in %v", sorted)
			}
			if len(got) > 0 && len(sorted) > 0 && got[len(got)-1].At == sorted[0].At {
				t.Fatalf("two pieces share the instant %v", sorted[0].At)
			}
			got = append(got, sorted...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("in pieces, got %v\nwant %v", got, want)
		}
	})
}

func TestByChannelOrdersOnlyTies(t *testing.T) {
	packets := []wire.Packet{{At: 1, Input: 3}, {At: 2, Input: 2}, {At: 2, Input: 1, Wavelength: 1, Size: 9}, {At: 2, Input: 1, Wavelength: 1}, {At: 2, Input: 1}, {At: 3}}
	want := []wire.Packet{packets[0], packets[4], packets[2], packets[3], packets[1], packets[5]}
	if ByChannel(packets); !slices.Equal(packets, want) {
		t.Errorf("got %v, want %v", packets, want)
	}
}

func newArbiter() *Arbiter {
	return NewArbiter(wire.Fabric{Inputs: 8, Outputs: 2, Wavelengths: 2}, nil, random.Seed{}.Stream(random.Ties, 0))
}

func TestArbiterMarksRivals(t *testing.T) {
	packets := []wire.Packet{
		{At: 1, Input: 0},
		{At: 2, Input: 1}, {At: 2, Input: 2}, {At: 2, Input: 3, Wavelength: 1}, {At: 2, Input: 4, Output: 1},
		{At: 3, Input: 5}, {At: 3, Input: 6, Output: 1},
	}
	newArbiter().BreakTies(packets)
	for i, p := range packets {
		if rival := p.Input == 1 || p.Input == 2; (p.Marks == wire.Contended) != rival || i > 0 && p.At < packets[i-1].At {
			t.Errorf("packet %d is %+v", i, p)
		}
	}
}

func TestArbiterDrawsEveryOrderEqually(t *testing.T) {
	const orders, rounds = 24, 24000
	arbiter, seen := newArbiter(), map[[4]wire.Packet]int{}
	for range rounds {
		tie := [4]wire.Packet{{Input: 0}, {Input: 1}, {Input: 2}, {Input: 3}}
		arbiter.BreakTies(tie[:])
		seen[tie]++
	}
	for order, count := range seen {
		if len(seen) != orders || math.Abs(float64(count)-rounds/orders) > 5*math.Sqrt(rounds/orders) {
			t.Errorf("of %d orders, %v came %d times in %d", len(seen), order, count, rounds)
		}
	}
}
