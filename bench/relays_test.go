//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// hopsPerSecond returns how many hops a design plays for each second of processor time, warm-up included.
func hopsPerSecond(b *testing.B, design opsemu.Design) float64 {
	before, _ := designtest.Usage()
	r, err := opsemu.Run(b.Context(), design)
	if err != nil {
		b.Fatal(err)
	}
	after, _ := designtest.Usage()
	return float64(r.Window.Emulated) * *r.Metrics[opsemu.HopCount].Measured / (after - before).Seconds()
}

// operaWithHosts is Opera at its published size, with flows of up to 300 kB between 648 hosts and a few of 20 MB.
func operaWithHosts(b *testing.B) opsemu.Design {
	const hosts = 648
	draw, flows := rand.New(rand.NewPCG(1, 1)), []string{"src,dst,bytes,start_ns"}
	for i := range 20_000 {
		from, size := draw.IntN(hosts), 1+draw.IntN(300_000)
		if i%1000 == 0 {
			size = 20e6
		}
		flows = append(flows, fmt.Sprintf("%d,%d,%d,%d", from, (from+6+draw.IntN(hosts-12))%hosts, size, 2000*i))
	}
	file := designtest.Write(b, "flows.csv", strings.Join(flows, "\n"))
	design, err := opsemu.Load("workloads/opera.yaml", "run=null", fmt.Sprintf("traffic={model: flow-list, file: %q, hosts_per_port: 6}", file))
	if err != nil {
		b.Fatal(err)
	}
	return design
}

// BenchmarkRelays gives the speed of Opera and of Shale for each hop, over that of two-hop routing, and the peak of memory.
func BenchmarkRelays(b *testing.B) {
	shale, err := load(b, "shale", 2e6).With("switch.inputs=1024", "run.replications=2")
	if err != nil {
		b.Fatal(err)
	}
	for name, design := range map[string]opsemu.Design{"opera": operaWithHosts(b), "shale": shale} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(hopsPerSecond(b, design)/hopsPerSecond(b, load(b, "two-hop", 2e6)), "of-two-hop")
			}
			_, peak := designtest.Usage()
			b.ReportMetric(peak, "MiB")
		})
	}
}
