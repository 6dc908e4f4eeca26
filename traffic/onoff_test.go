package traffic_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// burstsOf returns the packets in each whole burst of oneInput, and the idle microseconds after it.
func burstsOf(t *testing.T, changes ...string) (lengths, pauses []float64) {
	_, packets := designtest.Record(t, oneInput, append(changes, "traffic.model=onoff", "traffic.burst=5")...)
	length := 1.0
	for i, gap := range gapsOf(packets) {
		switch {
		case gap > 1:
			lengths, pauses, length = append(lengths, length), append(pauses, gap-1), 1
		case gap < 1 || packets[i].Output != packets[i+1].Output:
			t.Fatalf("%+v and %+v overlap, or split a burst", packets[i], packets[i+1])
		default:
			length++
		}
	}
	return lengths[1:], pauses
}

func TestGeometricBursts(t *testing.T) {
	const idle = 5 * (1 - 0.4) / 0.4
	for slot, longerPause := range map[string]func(float64) float64{
		"null": func(x float64) float64 { return math.Exp(-x / idle) },
		"1us":  func(x float64) float64 { return math.Pow(1-1/idle, x) },
	} {
		lengths, pauses := burstsOf(t, "framing.slot="+slot)
		designtest.Mean(t, "the mean burst", lengths, 5)
		designtest.Mean(t, "the mean pause", pauses, idle)
		for _, x := range []float64{1, 5, 15} {
			designtest.Share(t, "the share of long bursts", lengths, above(x), math.Pow(0.8, x))
			designtest.Share(t, "the share of long pauses", pauses, above(x), longerPause(x))
		}
	}
}

func TestParetoBurstsKeepTheirMeanAndHaveAPowerTail(t *testing.T) {
	lengths, _ := burstsOf(t, "traffic.burst_shape=3", "run.packets=100k")
	designtest.Mean(t, "the mean burst", lengths, 5)
	for _, index := range []float64{1.5, 3} {
		lengths, _ := burstsOf(t, fmt.Sprint("traffic.burst_shape=", index))
		long := slices.DeleteFunc(lengths, func(length float64) bool { return length <= 4 })
		designtest.Share(t, "the share of long bursts that last twice as long", long, above(8), math.Pow(2, -index))
	}
}

// Sources that all began idle, or all at the start of a burst, would show it in their first microseconds.
func TestSourcesStartInTheirSteadyState(t *testing.T) {
	const design = `switch: {inputs: 16, wavelengths: 256, rate: 8Gbps}
traffic: {model: onoff, burst: 5, load: 0.4, size: 1000B}
run: {duration: 12us, warmup: 0, replications: 1}`
	for _, changes := range [][]string{{}, {"framing.slot=1us"}, {"traffic.burst_shape=1.3"}, {"traffic.burst_shape=3", "framing.slot=1us"}} {
		_, packets := designtest.Record(t, design, changes...)
		var sent [12]float64
		for _, p := range packets {
			sent[p.Time/us]++
		}
		for i, count := range sent {
			designtest.Near(t, fmt.Sprint(changes, " the count in microsecond ", i), count, 4096*0.4, math.Sqrt(4096*0.4*0.6))
		}
	}
}

func TestBurstsOfferTheirLoad(t *testing.T) {
	for _, changes := range [][]string{
		{"traffic.size_distribution=imix"},
		{"traffic.size_distribution=exponential"},
		{"traffic.burst=1"},
		{"traffic.burst=1", "traffic.burst_shape=2.5"},
		{"traffic.burst=4", "traffic.load=0.8", "framing.slot=3us"}, // the most that slots allow
		{"traffic.load=1"},
	} {
		result := designtest.Run(t, oneInput, append([]string{"traffic.model=onoff", "traffic.burst=5", "run.replications=40"}, changes...)...)
		designtest.Measured(t, result, opsemu.Rho, float64(result.Design.Traffic.Load)/4)
	}
}
