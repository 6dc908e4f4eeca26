package opsemu_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

func ExampleMeasureLatency() {
	const ns = units.Nanosecond
	latency, err := opsemu.MeasureLatency(slices.Values([]opsemu.Timestamps{
		{Arrival: 0, Departure: 100 * ns},
		{Arrival: 40 * ns, Departure: 220 * ns},
		{Arrival: 50 * ns, Lost: true},
		{Arrival: 80 * ns, Departure: 340 * ns},
	}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("loss %v, mean delay %v, longest %v\n", latency.Loss, latency.Mean, latency.Quantiles.Max)
	// Output: loss 0.25, mean delay 180 ns, longest 260 ns
}

func TestMeasureLatencyAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delays := rapid.SliceOfN(rapid.Int64Range(0, 1e12), 1, 200).Draw(t, "delays")
		var packets []opsemu.Timestamps
		for i, delay := range delays {
			packets = append(packets, opsemu.Timestamps{Arrival: units.Time(i), Departure: units.Time(int64(i) + delay)})
		}
		got, err := opsemu.MeasureLatency(slices.Values(packets))
		if err != nil {
			t.Fatal(err)
		}
		slices.Sort(delays)
		for percent, quantile := range map[int]units.Seconds{50: got.Quantiles.P50, 95: got.Quantiles.P95, 99: got.Quantiles.P99, 100: got.Quantiles.Max} {
			want := float64(delays[(percent*len(delays)+99)/100-1])
			if math.Abs(float64(quantile.Time())-want) > 1e-3*want {
				t.Fatalf("p%d is %v, want %v ps", percent, quantile, want)
			}
		}
	})
}

func TestMeasureLatencyWithoutDelays(t *testing.T) {
	got, err := opsemu.MeasureLatency(slices.Values([]opsemu.Timestamps{{Arrival: 5, Lost: true}}))
	if want := (opsemu.Latency{Offered: 1, Dropped: 1, Loss: 1}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, packets := range [][]opsemu.Timestamps{nil, {{Arrival: 5, Departure: 4}}, {{Arrival: -units.MaxTime, Departure: units.MaxTime}}} {
		if _, err := opsemu.MeasureLatency(slices.Values(packets)); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%v: got %v", packets, err)
		}
	}
}
