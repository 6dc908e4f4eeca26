//go:build unix

package designtest

import (
	"syscall"
	"time"
)

// Usage returns the processor time and the peak of memory of this process so far, for benchmarks.
func Usage() (cpu time.Duration, peakMiB float64) {
	var u syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &u)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), float64(u.Maxrss) / 1024
}
