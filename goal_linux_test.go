package opsemu_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"opsemu.example/opsemu/internal/designtest"
)

// writeRing writes a GOAL file in which 64 ranks compute, send to the next and receive, over and over.
func writeRing(b *testing.B, operations int) string {
	const ranks = 64
	file, err := os.Create(filepath.Join(b.TempDir(), "ring.goal"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "num_ranks", ranks)
	for rank := range ranks {
		fmt.Fprintf(w, "rank %d {\n", rank)
		for step := range operations/ranks/3 + 1 {
			fmt.Fprintf(w, "c%d: calc %d\ns%[1]d: send 3000b to %[3]d tag %[1]d\ns%[1]d requires c%[1]d\nr%[1]d: recv 3000b from %[4]d tag %[1]d\n",
				step, 500+(rank*7+step*13)%100, (rank+1)%ranks, (rank+ranks-1)%ranks)
			if step > 0 {
				fmt.Fprintf(w, "c%d requires r%d\nr%[1]d requires r%[2]d\n", step, step-1)
			}
		}
		fmt.Fprintln(w, "}")
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// BenchmarkGoal reads and runs five million operations, and half a million. It gives the ratio of their
// processor times for each operation, and the peak of memory, which must stay within 1 GiB.
func BenchmarkGoal(b *testing.B) {
	var before, after syscall.Rusage
	perOperation := func(operations int) float64 {
		path := writeRing(b, operations)
		syscall.Getrusage(syscall.RUSAGE_SELF, &before)
		r := designtest.Run(b, "switch: {inputs: 64, buffer: {packets: 64}}\ntraffic: {model: flow-list}", "traffic.file="+path)
		syscall.Getrusage(syscall.RUSAGE_SELF, &after)
		if r.Flows.Completed < int64(operations/3) {
			b.Fatalf("only %d sends completed", r.Flows.Completed)
		}
		return float64(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano()) / float64(operations)
	}
	for b.Loop() {
		short, long := perOperation(500_000), perOperation(5_000_000)
		b.ReportMetric(long, "ns/operation")
		b.ReportMetric(long/short, "long/short")
	}
	b.ReportMetric(float64(after.Maxrss)/1024, "MiB")
	if after.Maxrss > 1<<20 {
		b.Error("the peak of memory is above 1 GiB")
	}
}
