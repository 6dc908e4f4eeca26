//go:build unix

package main

import (
	"cmp"
	"path/filepath"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

func load(t testing.TB, workload string, packets units.Count) opsemu.Design {
	change := "run.packets=" + packets.String()
	if workload == "all-reduce" || workload == "two-hop-job" {
		change = "traffic.iterations=1"
	}
	if workload == "pcap" {
		path := filepath.Join(t.TempDir(), "capture.pcap")
		if err := writeCapture(path, packets/10); err != nil {
			t.Fatal(err)
		}
		change = "traffic.file=" + path
	}
	design, err := opsemu.Load(filepath.Join("workloads", workload+".yaml"), change)
	if err != nil {
		t.Fatal(err)
	}
	return design
}

func TestTheCheckOnLossTellsTheBaselineFromANearMiss(t *testing.T) {
	for places, want := range map[string]bool{"8": true, "9": false} {
		design, err := load(t, "baseline", 1e6).With("switch.buffer.packets=" + places)
		if err != nil {
			t.Fatal(err)
		}
		r, err := opsemu.Run(t.Context(), design)
		if err != nil {
			t.Fatal(err)
		}
		if got := (trial{packets: r.Packets.Offered, loss: units.Ratio(*r.Metrics[opsemu.Loss].Measured)}); got.agrees() != want {
			t.Errorf("with %s places, a loss of %v agrees: %v", places, got.loss, !want)
		}
	}
}

func TestEveryWorkloadResolves(t *testing.T) {
	for _, name := range workloads {
		if _, err := load(t, name, 1e5).Resolve(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

// dearPackets keeps the workloads whose packets cost most from filling the profile.
var dearPackets = map[string]units.Count{"opera": 200e3, "shale": 2e6, "two-hop": 5e6, "network": 5e6}

// BenchmarkProfile runs the workloads in this process, for -cpuprofile.
func BenchmarkProfile(b *testing.B) {
	for _, name := range workloads {
		b.Run(name, func(b *testing.B) {
			design := load(b, name, cmp.Or(dearPackets[name], 10e6))
			for b.Loop() {
				if _, err := opsemu.Run(b.Context(), design); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
