package demand

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// MaxJobFlows is the most flows in a job.
const MaxJobFlows = 10_000_000

// A Graph is the flows of a file, with the triggers through which they wait for each other. It is a Script.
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

// Name implements Script.
func (g *Graph) Name(id uint32) string { return g.Names[id] }

// All implements Script.
func (g *Graph) All() iter.Seq[wire.FlowStart] {
	flows := slices.Clone(g.Flows)
	for _, tie := range g.Starts {
		flows[tie.Flow].At = wire.Never
	}
	slices.SortFunc(flows, func(a, b wire.FlowStart) int { return cmp.Compare(a.At, b.At) })
	for i := 1; len(g.Starts) > 0 && i < len(flows); i++ {
		flows[i].At = flows[0].At
	}
	return slices.Values(flows)
}

// Play implements Script.
func (g *Graph) Play(speedup float64) Job {
	return &graphJob{Graph: g, speedup: speedup, fired: make([]int32, len(g.Triggers)), states: make([]state, len(g.Flows))}
}

type graphJob struct {
	*Graph
	agenda  Agenda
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

func (j *graphJob) Begin(agenda Agenda) {
	j.agenda = agenda
	for _, tie := range j.Starts {
		j.states[tie.Flow] = waiting
	}
	for id, state := range j.states {
		if state == started {
			j.release(int32(id), 0, 0)
		}
	}
}

func (j *graphJob) release(id int32, at units.Time, cause uint32) {
	f := j.Flows[id]
	if j.speedup != 1 {
		f.At = wire.Picoseconds(float64(f.At) / j.speedup)
	}
	f.At, j.states[id] = wire.Later(at, f.At), started
	j.agenda.Start(f, cause)
}

// Deadlock returns nil, since a graph that could have one is refused when it is read.
func (j *graphJob) Deadlock() error { return nil }

func (j *graphJob) Complete(ids []uint32, at units.Time) {
	for _, id := range ids {
		j.fire(id, at)
	}
}

func (j *graphJob) fire(id uint32, at units.Time) {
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
			j.release(tie.Flow, at, id)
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
