package fifo

import (
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Line remembers the starts of the latest packets. Starts only rise, so at least k packets wait
// exactly when the kth latest has not started: one look, and nothing to count.
type Line struct {
	starts []units.Time // a ring, a power of two long and longer than Peak.Max
	joined uint
	Peak   wire.Backlog
}

func (l *Line) latest(k uint) *units.Time { return &l.starts[(l.joined-k)&uint(len(l.starts)-1)] }

// AtLeast reports whether k packets or more wait now. k is at least 1.
func (l *Line) AtLeast(k int64, now units.Time) bool {
	return k <= int64(l.Peak.Max) && *l.latest(uint(k)) > now
}

// Waiting returns how many packets wait now.
func (l *Line) Waiting(now units.Time) int {
	return sort.Search(l.Peak.Max, func(k int) bool { return !l.AtLeast(int64(k+1), now) })
}

// Join adds a packet that arrives now.
func (l *Line) Join(now, start units.Time) {
	if l.push(now, start) {
		l.newPeak(now, start)
	}
}

// push is the part of Join that is small enough to be inlined. It reports a new peak.
func (l *Line) push(now, start units.Time) bool {
	starts, last := l.starts, uint(len(l.starts)-1)
	starts[l.joined&last] = start
	if now <= l.Peak.Until {
		l.Peak.Until = start
	}
	l.joined++
	return starts[(l.joined-uint(l.Peak.Max)-1)&last] > now
}

func (l *Line) newPeak(now, start units.Time) {
	l.Peak = wire.Backlog{Max: l.Peak.Max + 1, From: now, Until: start}
	if l.Peak.Max == len(l.starts) {
		old := *l
		l.starts = make([]units.Time, 2*len(old.starts))
		for k := uint(1); k <= uint(len(old.starts)); k++ {
			*l.latest(k) = *old.latest(k)
		}
	}
}
