package demand

import (
	"iter"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Script is a job as a file describes it.
type Script interface {
	// Play returns the job for one replication. Its times are divided by speedup.
	Play(speedup float64) Job
	// All yields the flows in order of time, for a survey. Those that wait come with the first, since
	// only a run can tell their times.
	All() iter.Seq[wire.FlowStart]
	// Name returns the file's name for a flow.
	Name(id uint32) string
}

// A Job is flows and calcs that wait for each other, in one replication. Its clock begins at 0.
type Job interface {
	// Begin starts what waits for nothing. The job keeps the agenda.
	Begin(Agenda)
	// Complete hears of all that end in one instant, in order of time. The ids rise.
	Complete(ids []uint32, at units.Time)
	// Waiting yields the flows that have not started, each with the id of one that it waits for.
	Waiting() iter.Seq2[wire.FlowStart, uint32]
	// Deadlock says which operations wait for which, if nothing is under way and some have not ended.
	Deadlock() error
}

// An Agenda carries out what a job decides. A cause is the id, among those that have just ended, of the
// one that was waited for. During Begin it is ignored.
type Agenda interface {
	// Start starts a flow, now or after its rank has computed until the flow's At.
	Start(flow wire.FlowStart, cause uint32)
	// Compute starts a calc now.
	Compute(calc Calc, cause uint32)
	// Anticipates reports whether the switch has a use for Foresee.
	Anticipates() bool
	// Foresee tells of a flow that waits only for calcs. When the job starts it, it marks it Foreseen.
	Foresee(flow wire.FlowStart)
}

// A Calc is a time for which a rank computes. Its ID is no flow's.
type Calc struct {
	Until      units.Time
	ID         uint32
	Port, Host uint16
}
