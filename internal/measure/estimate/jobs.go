package estimate

import (
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// isJobTime reports whether a quantity is completion_time or a part of it, of which a replication has one sample.
func isJobTime(q result.Quantity) bool { return q.Definition().Unit == result.Duration }

// jobTime returns one of those, or false if the replication has none.
func jobTime(q result.Quantity, share *engine.Share) (time units.Time, known bool) {
	chain := share.Chain
	switch {
	case q == result.CompletionTime || !share.Explained:
		return share.Took, q == result.CompletionTime
	case q == result.TimeSending:
		return chain.Sending, true
	case q == result.TimeCircuit:
		return chain.Circuit, true
	case q == result.TimeQueued:
		return chain.Queued, true
	case q == result.TimeFibre:
		return chain.Fibre, true
	}
	return share.Took - chain.Total(), true
}

// chart gives each job the activity of its ranks.
func (m *Measurement) chart() {
	for class, share := range m.run.Replications[0].Classes {
		if a := share.Chart; a.Duration > 0 {
			own := &m.Class
			if m.Classes != nil {
				own = &m.Classes[class]
			}
			own.Activity = &result.Activity{Interval: a.Interval.Seconds(), Duration: a.Duration.Seconds(), Ranks: a.Ranks}
		}
	}
}
