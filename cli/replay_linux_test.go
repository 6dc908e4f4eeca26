package cli

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"opsemu.example/opsemu/internal/designtest"
)

// BenchmarkRecords gives the peak of memory for captures of 3 and 30 million packets, with every
// output on. It needs 8 GB of disk.
func BenchmarkRecords(b *testing.B) {
	program := filepath.Join(binaryDir(b), "opsemu")
	peak := func(packets int64) float64 {
		draw := rand.New(rand.NewPCG(1, 1))
		path := designtest.WriteCapture(b, func(yield func(designtest.Frame) bool) {
			for i := range packets {
				if !yield(designtest.Frame{At: 8 * i, Size: 64 + draw.IntN(1400), From: draw.IntN(5000), To: draw.IntN(5000)}) {
					return
				}
			}
		})
		design := fmt.Sprintf("{switch: {inputs: 16, fdl: {lines: 8}}, traffic: {model: pcap, file: %q}}", path)
		cmd := exec.Command(program, "run", designtest.Write(b, "d.yaml", design),
			"--series", "s.csv", "--frames", "f.pcapng", "--departures", "d.csv", "--out", "out")
		cmd.Dir = b.TempDir()
		if said, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(said), "lost most") {
			b.Fatalf("%v\n%s", err, said)
		}
		return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	}
	for b.Loop() {
		small, large := peak(3e6), peak(30e6)
		b.ReportMetric(large, "MiB")
		b.ReportMetric(large/small, "large/small")
	}
}
