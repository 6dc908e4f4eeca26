package pool

import (
	"context"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"
)

// Allowance is the bytes that the running jobs may hold together. Beyond it, all but the oldest wait.
var Allowance uint64 = 384 << 20

// room is the jobs that are running, oldest first.
var room struct {
	sync.Mutex
	seats []*Seat
	base  uint64    // the heap when the first of them began, which is not theirs
	swept time.Time // when one last had the garbage collected
}

// A Seat is a running job's place in the order in which they may take more memory.
type Seat struct{ work int }

// Join seats a job. It must Leave when it ends.
func Join() *Seat {
	room.Lock()
	defer room.Unlock()
	if len(room.seats) == 0 {
		if heap("/gc/heap/live:bytes") > Allowance/4 { // That may count what the last jobs have since let go.
			runtime.GC()
		}
		room.base = heap("/gc/heap/live:bytes")
	}
	s := &Seat{}
	room.seats = append(room.seats, s)
	return s
}

// Leave gives up the seat.
func (s *Seat) Leave() {
	room.Lock()
	defer room.Unlock()
	room.seats = slices.DeleteFunc(room.seats, func(other *Seat) bool { return other == s })
}

// Worked hears how many packets a job has handled. Now and then it looks at the heap, and waits while
// that is too large. Waiting changes no result.
func (s *Seat) Worked(ctx context.Context, packets int) {
	s.work += packets
	if s.work < 1<<15 {
		return
	}
	s.work = 0
	for ctx.Err() == nil && s.crowded() {
		time.Sleep(20 * time.Millisecond)
	}
}

func (s *Seat) crowded() bool {
	room.Lock()
	defer room.Unlock()
	over := func() bool { return heap("/memory/classes/heap/objects:bytes") > room.base+Allowance }
	if room.seats[0] == s || !over() {
		return false
	}
	if time.Since(room.swept) > time.Second { // much of it may be garbage
		runtime.GC()
		room.swept = time.Now()
	}
	return over()
}

func heap(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
