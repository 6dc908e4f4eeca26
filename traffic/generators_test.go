package traffic_test

import (
	"fmt"
	"math"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

// At 8 Gb/s a byte takes a nanosecond, so a packet of this design takes a microsecond.
const oneInput = `switch: {inputs: 1, outputs: 4, rate: 8Gbps}
traffic: {load: 0.4, size: 1000B}
run: {packets: 40k, replications: 1}
`

const ns, us = units.Nanosecond, units.Microsecond

// gapsOf returns the microseconds from each packet to the next.
func gapsOf(packets []opsemu.Departure) (gaps []float64) {
	for i := 1; i < len(packets); i++ {
		gaps = append(gaps, float64(packets[i].Time-packets[i-1].Time)/float64(us))
	}
	return gaps
}

func above(limit float64) func(float64) bool { return func(x float64) bool { return x > limit } }

func TestPoissonGapsAreExponentialWhateverTheOutput(t *testing.T) {
	for _, load := range []float64{0.4, 3} {
		_, packets := designtest.Record(t, oneInput, fmt.Sprint("traffic.load=", load))
		gaps := gapsOf(packets)
		designtest.Mean(t, "the mean gap", gaps, 1/load)
		var afterFirstOutput []float64
		for i, gap := range gaps {
			if packets[i].Output == 0 {
				afterFirstOutput = append(afterFirstOutput, gap)
			}
		}
		for _, x := range []float64{0.05, 1, 4} {
			designtest.Share(t, "the share of long gaps", gaps, above(x/load), math.Exp(-x))
			designtest.Share(t, "that share after output 0", afterFirstOutput, above(x/load), math.Exp(-x))
		}
	}
}

func TestBernoulliFillsEachSlotIndependently(t *testing.T) {
	for _, load := range []float64{0.001, 0.7, 1} {
		_, packets := designtest.Record(t, oneInput, "traffic.model=bernoulli", "framing.slot=2us", fmt.Sprint("traffic.load=", load))
		gaps := gapsOf(packets)
		designtest.Share(t, "the share off a boundary", packets, func(p opsemu.Departure) bool { return p.Time%(2*us) != 0 }, 0)
		designtest.Mean(t, "the mean gap", gaps, 2/load)
		for _, slots := range []float64{0, 1, 3} {
			designtest.Share(t, "the share of long gaps", gaps, above(2*slots), math.Pow(1-load, slots))
		}
	}
}

func TestSizes(t *testing.T) {
	sizesOf := func(distribution string) (sizes []float64) {
		result, packets := designtest.Record(t, oneInput, "traffic.size_distribution="+distribution)
		designtest.Measured(t, result, opsemu.Rho, 0.4/4)
		for _, p := range packets {
			sizes = append(sizes, float64(p.Size))
		}
		return sizes
	}
	is := func(size float64) func(float64) bool { return func(x float64) bool { return x == size } }
	designtest.Share(t, "the share of the fixed size", sizesOf("fixed"), is(1000), 1)
	mix, exponential := sizesOf("imix"), sizesOf("exponential")
	for size, twelfths := range map[float64]float64{40: 7, 576: 4, 1500: 1} {
		designtest.Share(t, fmt.Sprint("imix's share of ", size), mix, is(size), twelfths/12)
	}
	designtest.Mean(t, "the mean size", exponential, 1000)
	for _, size := range []float64{100, 1000, 4000} {
		designtest.Share(t, "the share of large packets", exponential, above(size), math.Exp(-(size+0.5)/1000))
	}
}

func TestEachPairGetsItsLoad(t *testing.T) {
	const design = "switch: {inputs: 3, rate: 8Gbps}\ntraffic: {size: 1000B}\nrun: {duration: 15ms, replications: 1}"
	const matrix = "destinations: matrix, matrix: [[0.1, 0.2, 0.5], [0, 0, 0], [0.3, 0, 0.1]]"
	file := designtest.Write(t, "matrix.csv", "input,output,weight\n0,2,0.5\n1,0,0.25\n")
	for keys, want := range map[string][3][3]float64{
		"load: 0.6":                            {{0.2, 0.2, 0.2}, {0.2, 0.2, 0.2}, {0.2, 0.2, 0.2}},
		"load: 0.6, skip_self: true":           {{0, 0.3, 0.3}, {0.3, 0, 0.3}, {0.3, 0.3, 0}},
		"load: 0.6, destinations: permutation": {{0, 0.6, 0}, {0, 0, 0.6}, {0.6, 0, 0}},

		"load: 1, destinations: hotspot, hot_share: 60%":                  {{0.6, 0.2, 0.2}, {0.6, 0.2, 0.2}, {0.6, 0.2, 0.2}},
		"load: 1, destinations: hotspot, hot_share: 0":                    {{0, 0.5, 0.5}, {0, 0.5, 0.5}, {0, 0.5, 0.5}},
		"load: 1, destinations: hotspot, hot_share: 60%, skip_self: true": {{0, 0.5, 0.5}, {0.6, 0, 0.4}, {0.6, 0.4, 0}},

		matrix:                       {{0.1, 0.2, 0.5}, {}, {0.3, 0, 0.1}},
		matrix + ", load: 0.2":       {{0.05, 0.1, 0.25}, {}, {0.15, 0, 0.05}},
		matrix + ", skip_self: true": {{0, 0.2, 0.5}, {}, {0.3, 0, 0}},

		"destinations: matrix, matrix_file: '" + file + "'": {{0, 0, 0.5}, {0.25, 0, 0}},
	} {
		_, packets := designtest.Record(t, design, "traffic={size: 1000B, "+keys+"}")
		var counts [3][3]float64
		for _, p := range packets {
			counts[p.Input][p.Output]++
		}
		for i := range want {
			for j, load := range want[i] {
				designtest.Near(t, fmt.Sprintf("%s: the count from %d to %d", keys, i, j), counts[i][j], load*15e3, math.Sqrt(load*15e3))
			}
		}
	}
}

func TestASwitchLeavesTheArrivalsAlone(t *testing.T) {
	const design = "switch: {inputs: 4}\ntraffic: {model: onoff, burst: 4, load: 0.7}\nrun: {duration: 100us, warmup: 0, replications: 1}"
	_, plain := designtest.Record(t, design)
	_, buffered := designtest.Record(t, design, "switch.buffer.packets=4")
	if len(plain) != len(buffered) || len(plain) == 0 {
		t.Fatalf("%d packets without a buffer, %d with one", len(plain), len(buffered))
	}
	for i, p := range plain {
		if q := buffered[i]; p.Time != q.Time || p.Input != q.Input || p.Output != q.Output {
			t.Fatalf("packet %d is %+v without a buffer, %+v with one", i, p, q)
		}
	}
}

func TestCallsAreBlockedAsErlangSays(t *testing.T) {
	const design = `switch: {inputs: 2, wavelengths: 3, conversion: {mode: full}}
traffic: {model: calls, holding: 2s, load: 1.2}
run: {packets: 100k}`
	result := designtest.Run(t, design)
	const erlangs = 3 * 1.2
	all := erlangs * erlangs * erlangs / 6
	designtest.Measured(t, result, opsemu.Loss, all/(1+erlangs+erlangs*erlangs/2+all))
	designtest.Measured(t, result, opsemu.LatSer, 2)
	designtest.Measured(t, result, opsemu.Rho, 1.2)
}
