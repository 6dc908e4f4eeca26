package stats_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/units"
)

var anyTime = rapid.Map(rapid.Int64Range(0, int64(units.MaxTime)), func(n int64) units.Time { return units.Time(n) })

func TestQuantilesAgreeWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(anyTime, 1, 50).Draw(t, "times")
		var halves [2]stats.Histogram
		for i, time := range times {
			halves[i%2].Add(time)
		}
		h := &halves[0]
		h.Merge(&halves[1], 0)
		slices.Sort(times)
		if h.Count() != int64(len(times)) || h.Max() != slices.Max(times) {
			t.Fatalf("%d times, up to %v", h.Count(), h.Max())
		}
		for _, perMille := range []int{1, 500, 950, 999} {
			got, want := h.Quantile(float64(perMille)/1000), times[(perMille*len(times)-1)/1000]
			if math.Abs(float64(got-want)) > float64(want)/1000 {
				t.Fatalf("the quantile at %d‰ is %v, want %v", perMille, got, want)
			}
		}
	})
}

func TestRoundTimesStayRound(t *testing.T) {
	const slot = 128 * units.Nanosecond
	var h, shifted stats.Histogram
	h.AddMany(0, 50)
	h.AddMany(2*slot, 45)
	h.AddMany(3*slot+1, 5)
	h.AddMany(9*slot, 0)
	shifted.Merge(&h, slot)
	got := []units.Time{h.Quantile(0.5), h.Quantile(0.51), h.Quantile(0.95), h.Max(), shifted.Quantile(0.95), shifted.Max()}
	if want := []units.Time{0, 2 * slot, 2 * slot, 3*slot + 1, 3 * slot, 4*slot + 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSumsOutgrow64Bits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times, copies := rapid.SliceOf(anyTime).Draw(t, "times"), rapid.Int64Range(0, 1e15).Draw(t, "copies")
		var forward, backward, many stats.Sum
		total := new(big.Int)
		for i, time := range times {
			forward.Add(time)
			backward.Add(times[len(times)-1-i])
			many.AddTimes(time, copies)
			total.Add(total, big.NewInt(int64(time)))
		}
		many.Merge(forward)
		want, _ := total.Mul(total, big.NewInt(copies+1)).Float64()
		if got := float64(many.Seconds()) * 1e12; forward != backward || math.Abs(got-want) > 1e-15*want {
			t.Fatalf("the sum is %g ps, want %g; by order, %v and %v", got, want, forward, backward)
		}
	})
}

func TestIntervalsAgreeWithTables(t *testing.T) {
	near := func(name string, got, want float64) {
		if math.Abs(got-want) > 1e-3 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	// The ratio is 6/12, the residuals are 0, −1 and 1, and an empty sample counts for nothing.
	e := stats.Ratio([]stats.Sample{{Sum: 1, Weight: 2}, {Sum: 2, Weight: 6}, {}, {Sum: 3, Weight: 4}})
	near("the ratio", e.Value, 0.5)
	near("its error", e.Error, math.Sqrt(3)/12)
	near("t with 2 degrees of freedom", e.HalfWidth()/e.Error, 4.303)
	if one := stats.Ratio([]stats.Sample{{Sum: 1, Weight: 2}}); !math.IsInf(one.HalfWidth(), 1) {
		t.Errorf("one sample has an interval of ±%v", one.HalfWidth())
	}
	if constant := stats.Ratio([]stats.Sample{{Sum: 0.3, Weight: 3}, {Sum: 0.7, Weight: 7}}); constant.Error != 0 {
		t.Errorf("a constant has an error of %v", constant.Error)
	}
	for count, want := range map[int64][2]float64{0: {0, 3.689}, 1: {0.0253, 5.572}, 10: {4.795, 18.390}} {
		low, high := stats.PoissonBounds(count)
		near("the low bound on a count", low, want[0])
		near("the high bound on a count", high, want[1])
	}
}

// Each of five values lasts for four samples, so there are only five independent ones.
func TestSamplesThatAreAlikeCountAsFewer(t *testing.T) {
	var samples []stats.Sample
	for i := range 20 {
		samples = append(samples, stats.Sample{Sum: float64(i / 4), Weight: 1})
	}
	want := 2.7764 * math.Sqrt(2.5/5)
	if e := stats.SerialRatio(samples); e.Value != 2 || math.Abs(e.HalfWidth()-want) > 1e-3 {
		t.Errorf("got %v ± %v, want 2 ± %v", e.Value, e.HalfWidth(), want)
	}
}
