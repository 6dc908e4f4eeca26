package examples

import (
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/measure/gauge"
)

// These are shorter runs than the manual's. Each figure is the paper's, or its formula's.
func TestThePublishedResultsComeOut(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		example, figure, changes string
		want                     float64
	}{
		{"karol", "throughput", "switch.inputs=2 run.packets=200k", 0.75},
		{"karol", "throughput", "run.packets=200k", 0.6184},
		{"knockout", "loss", "run.packets=10k", 3.548e-7},
		{"mckeown", "throughput", "run.packets=1M run.replications=8 run.warmup=4ms traffic.load=0.95", 0.95},
		{"thakur", "completion_time", "", 2*4*1e-6 + 2*15./16*12e6*8/100e9},
		{"patel", "loss", "run.packets=100k", 0.48346},
		{"pim", "throughput", "run.packets=200k run.replications=5 run.warmup=1.5ms", 1 - math.Pow(15./16, 16)},
		{"kamoun", "loss", "run.packets=400k", 0.026316},
		{"yoo", "high.loss", "run.packets=200k", 0.056469},
		{"rotornet", "goodput", "run.packets=100k", 12 / 13.2 * 16 / 30},
	} {
		example, _ := Find(c.example)
		if _, err := example.Write(); err != nil {
			t.Fatal(err)
		}
		design, err := opsemu.Load(c.example+".yaml", strings.Fields(c.changes)...)
		if err != nil {
			t.Fatal(err)
		}
		result, err := opsemu.Run(t.Context(), design)
		if err != nil {
			t.Fatal(err)
		}
		figure, _ := gauge.Parse(c.figure)
		m, standardError := figure.Of(&result.Figures), 0.0
		if m.CI95 != nil {
			standardError = (m.CI95[1] - m.CI95[0]) / 4
		}
		designtest.Near(t, c.example, *m.Measured, c.want, standardError)
	}
}
