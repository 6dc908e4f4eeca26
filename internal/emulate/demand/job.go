package demand

import (
	"iter"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Job is flows that wait for each other, in one replication. It hands each to start once it may begin.
type Job interface {
	// Begin starts the flows that wait for none.
	Begin(start func(wire.FlowStart))
	// Complete hears of each flow that completes, in order of time.
	Complete(id uint32, at units.Time, start func(wire.FlowStart))
	// Waiting yields the flows that have not started, each with the id of one that it waits for.
	Waiting() iter.Seq2[wire.FlowStart, uint32]
}

// MaxJobFlows is the most flows in a job.
const MaxJobFlows = 10_000_000

// A Graph is the flows of a file, with the triggers through which they wait for each other.
type Graph struct {
	Flows    []wire.FlowStart // by ID. The start of one that waits counts from its trigger.
	Names    []string         // the file's ids of the flows
	Ports    []string         // its names of the ports, if it has names
	Triggers []Trigger
	Fires    []Tie // a flow's completion fires a trigger. They are in order of flow.
	Starts   []Tie // a trigger starts a flow. They are in order of trigger, and then of the file.
}

// A Trigger starts all its flows at its Count-th firing or, if Count is 0, one of them at each firing.
type Trigger struct{ Count int32 }

// A Tie joins a flow and a trigger.
type Tie struct{ Flow, Trigger int32 }

// tiesOf returns the ties that have a key, among some in order of it.
func tiesOf(ties []Tie, key int32, of func(Tie) int32) []Tie {
	from := sort.Search(len(ties), func(i int) bool { return of(ties[i]) >= key })
	to := from + sort.Search(len(ties)-from, func(i int) bool { return of(ties[from+i]) > key })
	return ties[from:to]
}

// Play returns a job of the graph's flows, whose times are divided by speedup.
func (g *Graph) Play(speedup float64) Job {
	return &graphJob{Graph: g, speedup: speedup, fired: make([]int32, len(g.Triggers)), states: make([]state, len(g.Flows))}
}

type graphJob struct {
	*Graph
	speedup float64
	fired   []int32 // by trigger
	states  []state // by flow
}

type state uint8

const (
	started state = iota
	waiting
	completed
)

func (j *graphJob) Begin(start func(wire.FlowStart)) {
	for _, tie := range j.Starts {
		j.states[tie.Flow] = waiting
	}
	for id, state := range j.states {
		if state == started {
			j.release(int32(id), 0, start)
		}
	}
}

func (j *graphJob) release(id int32, at units.Time, start func(wire.FlowStart)) {
	f := j.Flows[id]
	if j.speedup != 1 {
		f.At = wire.Picoseconds(float64(f.At) / j.speedup)
	}
	f.At, j.states[id] = wire.Later(at, f.At), started
	start(f)
}

func (j *graphJob) Complete(id uint32, at units.Time, start func(wire.FlowStart)) {
	j.states[id] = completed
	for _, fire := range tiesOf(j.Fires, int32(id), func(t Tie) int32 { return t.Flow }) {
		j.fired[fire.Trigger]++
		fired, count := j.fired[fire.Trigger], j.Triggers[fire.Trigger].Count
		if count != 0 && fired != count {
			continue
		}
		flows := tiesOf(j.Starts, fire.Trigger, func(t Tie) int32 { return t.Trigger })
		if count == 0 {
			flows = flows[min(int(fired)-1, len(flows)):min(int(fired), len(flows))]
		}
		for _, tie := range flows {
			j.release(tie.Flow, at, start)
		}
	}
}

// Waiting first yields those that wait for a flow that has started, which are nearest to the cause.
func (j *graphJob) Waiting() iter.Seq2[wire.FlowStart, uint32] {
	causes := slices.Repeat([]int32{-1}, len(j.Triggers))
	for _, fire := range j.Fires {
		if cause := &causes[fire.Trigger]; *cause < 0 || j.states[fire.Flow] < j.states[*cause] {
			*cause = fire.Flow
		}
	}
	return func(yield func(wire.FlowStart, uint32) bool) {
		for _, direct := range []bool{true, false} {
			for _, tie := range j.Starts {
				cause := causes[tie.Trigger]
				if cause < 0 {
					cause = tie.Flow
				}
				if j.states[tie.Flow] == waiting && (j.states[cause] == started) == direct &&
					!yield(j.Flows[tie.Flow], uint32(cause)) {
					return
				}
			}
		}
	}
}
