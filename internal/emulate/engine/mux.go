package engine

import (
	"cmp"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A mux lets classes share an input channel, one packet or slot at a time, highest priority first.
// Each class's framer dates its packets as if it had the channel alone, and they wait here from then.
type mux struct {
	timing  wire.Timing
	waiters []waiter
	free    units.Time
}

type waiter struct {
	wire.Framer
	class, level int
	flows        bool          // its packets are in flows
	head         []wire.Packet // its next, if it has been taken from the framer
}

func (w *waiter) next() units.Time {
	if len(w.head) > 0 {
		return w.head[0].At
	}
	return w.Next()
}

// since returns when the waiter's packet began to wait. That of a flow did so when its turn came.
func (w *waiter) since() units.Time {
	if w.flows {
		return w.head[0].At
	}
	return w.head[0].Born
}

func (m *mux) Next() units.Time {
	next := wire.Never
	for i := range m.waiters {
		next = min(next, m.waiters[i].next())
	}
	return max(next, m.free)
}

func (m *mux) Fill(batch []wire.Packet, end units.Time, limit int) []wire.Packet {
	for len(batch) < limit {
		for i := range m.waiters {
			if w := &m.waiters[i]; len(w.head) == 0 {
				w.head = w.Fill(w.head, end, 1)
			}
		}
		now := m.Next()
		if now >= end {
			break
		}
		w := m.first(now)
		batch = append(batch, w.head[0])
		batch[len(batch)-1].At, m.free = now, wire.Later(now, m.timing.Hold(w.head[0].Size))
		w.head = w.head[:0]
	}
	return batch
}

// first returns the highest priority that is ready, and of those the one whose packet has waited longest.
func (m *mux) first(now units.Time) (first *waiter) {
	for i := range m.waiters {
		w := &m.waiters[i]
		if len(w.head) == 0 || w.head[0].At > now {
			continue
		}
		if first == nil || cmp.Or(cmp.Compare(w.level, first.level), cmp.Compare(w.since(), first.since())) < 0 {
			first = w
		}
	}
	return first
}
