package opsemu_test

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

var coverageRuns = flag.Int("coverage-runs", 200, "seeds from which to measure the coverage of intervals")

const burstyLines = `switch: {inputs: 4, fdl: {lines: 4}}
framing: {slot: 128ns}
traffic: {model: onoff, burst: 16, load: 0.5}
run: {packets: 40k}
`

func TestIntervalsCoverTheExactLossUnderBursts(t *testing.T) {
	for _, c := range []struct {
		name        string
		changes     []string
		least, most float64 // coverage
	}{
		{"replications", nil, 0.95, 0.95},
		{"time batches", []string{"run.replications=1"}, 0.95, 0.98},
		{"few episodes", []string{"traffic.load=0.03", "run.packets=4k"}, 0.95, 1},
		{"Pareto bursts", []string{"switch.fdl=null", "traffic.burst_shape=1.2", "run.packets=10k"}, 0.95, 1},
	} {
		d, runs := designtest.Load(t, burstyLines, c.changes...), float64(*coverageRuns)
		// Without lines, loss depends on no burst's length, so geometric bursts give its exact value.
		geometric, err := opsemu.Predict(t.Context(), designtest.Load(t, burstyLines, append(c.changes, "traffic.burst_shape=null")...))
		if err != nil {
			t.Fatal(err)
		}
		exact := *geometric.Metrics[opsemu.Loss].Exact
		var covered, binomial, episodes float64
		for d.Seed = range uint64(runs) {
			r, err := opsemu.Run(t.Context(), d)
			if err != nil {
				t.Fatal(err)
			}
			loss := r.Metrics[opsemu.Loss]
			if loss.CI95[0] <= exact && exact <= loss.CI95[1] {
				covered++
			}
			if p := *loss.Measured; math.Abs(p-exact) <= 1.96*math.Sqrt(p*(1-p)/float64(r.Packets.Offered)) {
				binomial++
			}
			episodes += float64(*r.LossEpisodes)
		}
		t.Logf("%s: %.1f%% covered, by a binomial interval %.1f%%; %.1f episodes a run", c.name, 100*covered/runs, 100*binomial/runs, episodes/runs)
		if margin := 4.5 * math.Sqrt(c.least*(1-c.least)/runs); covered/runs < c.least-margin || covered/runs > c.most+margin || binomial/runs > 0.8 {
			t.Errorf("%s: %v of %v intervals cover the exact loss, and %v binomial ones", c.name, covered, runs, binomial)
		}
	}
}

func TestWarningsComeWhenTheyShould(t *testing.T) {
	const unlimited = "switch.fdl=null;switch.buffer.packets=unlimited;"
	for changes, phrase := range map[string]string{
		"seed=1":                       "",
		unlimited + "traffic.load=0.2": "", // it cannot lose, so no loss is no news
		"switch.fdl.lines=50;traffic={model: bernoulli, load: 0.2}":                  "No loss was seen",
		"traffic.load=0.03;run.packets=14k":                                          "episodes",
		"traffic.burst=5000":                                                         "too short",
		"traffic={load: 0.1, size: 2B, size_distribution: exponential};framing=null": "whole bytes",
		"run.warmup=0":                          "too short",
		"traffic.burst_shape=1.5":               "Pareto",
		"traffic.load=1e-6;run={duration: 1us}": "No packet arrived",

		unlimited + "switch.outputs=1":                               "output 0 has no steady state",
		"traffic={load: 0.6, size: 1601B}":                           "input 0 has no steady state",
		"traffic.shaper={rate: 10Gbps, bucket: 3kB}":                 "shaper of input 0 has no steady state",
		unlimited + "switch.buffer.placement=input;traffic.load=0.9": "its backlog kept growing",
	} {
		r := designtest.Run(t, burstyLines, strings.Split("run.replications=4;"+changes, ";")...)
		if phrase == "" && len(r.Warnings) > 0 || phrase != "" && !designtest.Warns(r, phrase) {
			t.Errorf("%s: the warnings are %q, want %q", changes, r.Warnings, phrase)
		}
		_, hasQuantiles := r.Quantiles[opsemu.LatEndToEnd]
		if designtest.Warns(r, "no steady state") && (r.Metrics[opsemu.LatEndToEnd].Measured != nil || hasQuantiles) {
			t.Errorf("%s: a queue that grows has a delay", changes)
		}
		if loss := r.Metrics[opsemu.Loss]; phrase == "No loss was seen" && loss.CI95[1] <= 3/float64(r.Packets.Offered) {
			t.Errorf("with no loss, the bound of %v allows for no bursts", loss.CI95[1])
		}
	}
}

func TestTheLengthThatAWarningAsksForIsEnough(t *testing.T) {
	short := designtest.Run(t, burstyLines, "traffic.burst=100", "run.warmup=0", "run.packets=4k", "run.replications=1")
	_, advice, _ := strings.Cut(strings.Join(short.Warnings, " "), "It needs ")
	var warmup string
	if _, err := fmt.Sscanf(advice, "a run.warmup of %s", &warmup); err != nil {
		t.Fatalf("%v in %q", err, short.Warnings)
	}
	if long := designtest.Run(t, burstyLines, "traffic.burst=100", "run.warmup="+warmup, "run.packets=400k"); len(long.Warnings) > 0 {
		t.Errorf("with a warm-up of %s, the warnings are %q", warmup, long.Warnings)
	}
}

func TestTheLengthCoversAllReplications(t *testing.T) {
	const design = "switch: {inputs: 4, rate: 8Gbps}\ntraffic: {load: 0.5, size: 1000B}\nrun: {replications: 5, warmup: 1ms}"
	for _, change := range []string{"run.packets=20k", "run.duration=10ms"} {
		r := designtest.Run(t, design, change)
		designtest.Near(t, change+": the packets", float64(r.Packets.Offered), 20e3, math.Sqrt(20e3))
		if want := (opsemu.Window{Warmup: 1e-3, Duration: 2e-3, Replications: 5, Settled: true, Emulated: r.Window.Emulated}); r.Window != want {
			t.Errorf("%s: the window is %+v, want %+v", change, r.Window, want)
		}
	}
}

func TestPrecisionAddsReplications(t *testing.T) {
	r := designtest.Run(t, burstyLines, "run.precision=2%")
	for _, q := range []opsemu.Quantity{opsemu.Loss, opsemu.LatQ} {
		if m := r.Metrics[q]; m.CI95[1]-*m.Measured > 0.02**m.Measured {
			t.Errorf("%s is %v in %v", q, *m.Measured, *m.CI95)
		}
	}
	if n := r.Window.Replications; n <= 20 || n%20 != 0 || len(r.Warnings) > 0 {
		t.Errorf("%d replications, with the warnings %q", n, r.Warnings)
	}
	for _, first := range []string{"run.packets=40k", "run.packets=null"} {
		r := designtest.Run(t, burstyLines, first, "run.precision=0.01%", "run.max_packets=100k")
		if n := r.Window.Emulated; n < 90e3 || n > 110e3 || !designtest.Warns(r, "gave up") {
			t.Errorf("%s: %d packets, with the warnings %q", first, n, r.Warnings)
		}
	}
}
