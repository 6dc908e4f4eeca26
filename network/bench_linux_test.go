package network_test

import (
	"fmt"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// BenchmarkFatTree sprays a permutation of 2 MB flows over 1,024 hosts, and over 16. It gives the ratio of
// their processor times for each packet and hop, planning included, and the peak of memory.
func BenchmarkFatTree(b *testing.B) {
	perHop := func(radix, runs int) float64 {
		hosts := radix * radix * radix / 4
		flows := []string{"src,dst,bytes,start_ns"}
		for host := range hosts {
			flows = append(flows, fmt.Sprintf("%d,%d,2000000,0", host, (host+hosts/2+5)%hosts))
		}
		design := fmt.Sprintf("network: {topology: fat-tree, radix: %d, routing: spray}\nlink: {length: 1us}\n"+
			"switch: {buffer: {packets: unlimited}}\ntraffic: {model: flow-list, file: %q}",
			radix, designtest.Write(b, "flows.csv", strings.Join(flows, "\n")))
		before, _ := designtest.Usage()
		var hops float64
		for range runs {
			r := designtest.Run(b, design)
			hops += float64(r.Packets.Delivered) * *r.Metrics[opsemu.HopCount].Measured
		}
		after, _ := designtest.Usage()
		return float64(after-before) / hops
	}
	for b.Loop() {
		small := perHop(4, 64)
		b.ReportMetric(perHop(16, 1)/small, "large/small")
	}
	_, peak := designtest.Usage()
	b.ReportMetric(peak, "MiB")
}
