package goal

import (
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/minheap"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A job is a program in one replication.
type job struct {
	*Program
	speedup  float64
	agenda   demand.Agenda
	forecast *forecast // nil unless the switch anticipates

	phases    []phase // by operation
	needs     []int32 // by operation: its dependencies that are not met yet
	messageOf []int32 // by send
	messages  []message
	paired    []pairing // by channel
	cpus      []cpu
	running   int // calcs and sends

	now   units.Time
	steps minheap.Heap[step] // of this instant
}

type phase uint8

const (
	waiting phase = iota
	started
	ended
)

// A message is where a send meets its recv.
type message struct {
	recv             int32
	awaited, arrived bool
}

// A pairing counts the sends and the recvs of a channel that have a message.
type pairing struct {
	sends, recvs int32
	unclaimed    int32 // messages that have arrived, and have no recv yet
}

type cpu struct {
	busy  bool
	queue minheap.Heap[step] // by when they became ready
}

// A step is something to do with an operation.
type step struct {
	at    units.Time
	op    int32
	cause uint32 // the operation whose end led to it
	stage stage
}

// The stages of an instant. What takes no time comes first, since it may make an earlier line ready
// that must then win a tie.
type stage uint8

const (
	posting   stage = iota // a send or a recv starts
	receiving              // a recv takes its place, if a message is there
	skipping               // a calc of no length starts
	computing              // any other calc starts
	pairingUp              // a send or a recv takes its place in its channel
)

func (s step) Before(other step) bool {
	switch {
	case s.at != other.at:
		return s.at < other.at
	case s.stage != other.stage:
		return s.stage < other.stage
	}
	return s.op < other.op
}

// Play implements demand.Script.
func (p *Program) Play(speedup float64) demand.Job {
	return &job{
		Program: p, speedup: speedup, phases: make([]phase, len(p.Operations)), needs: p.allNeeds(),
		messageOf: make([]int32, len(p.Operations)), messages: make([]message, p.Sends),
		paired: make([]pairing, len(p.Channels)), cpus: make([]cpu, p.CPUs),
	}
}

func (p *Program) allNeeds() []int32 {
	needs := make([]int32, len(p.Operations))
	for op := range needs {
		needs[op] = p.Operations[op].Needs
	}
	return needs
}

func (j *job) Begin(agenda demand.Agenda) {
	j.agenda = agenda
	if agenda.Anticipates() {
		j.forecast = newForecast(j)
	}
	for op, needs := range j.needs {
		if needs == 0 {
			j.ready(int32(op), 0)
		}
	}
	j.finishInstant()
}

func (j *job) Complete(ids []uint32, at units.Time) {
	j.now = at
	j.running -= len(ids)
	for _, id := range ids {
		if o := &j.Operations[id]; o.Kind == Calc {
			j.free(o.Uses, id)
		} else {
			j.deliver(id)
		}
		j.end(int32(id), id)
	}
	j.finishInstant()
}

func (j *job) deliver(send uint32) {
	m := &j.messages[j.messageOf[send]]
	m.arrived = true
	if m.awaited {
		j.end(m.recv, send)
	} else {
		j.paired[j.Operations[send].Uses].unclaimed++
	}
	if j.forecast != nil {
		j.forecast.arrives(j.Operations[send].Uses)
	}
}

func (j *job) finishInstant() {
	for len(j.steps) > 0 {
		switch s := j.steps.Pop(); s.stage {
		case posting:
			j.post(s)
		case receiving:
			j.receive(s)
		case pairingUp:
			j.pair(s)
		default:
			j.compute(s)
		}
	}
	if j.forecast != nil {
		j.forecast.look()
	}
}

func (j *job) plan(stage stage, op int32, cause uint32) {
	j.steps.Push(step{op: op, cause: cause, stage: stage})
}

// ready takes an operation whose dependencies are met.
func (j *job) ready(op int32, cause uint32) {
	o := &j.Operations[op]
	if o.Kind != Calc {
		j.plan(posting, op, cause)
		return
	}
	c := &j.cpus[o.Uses]
	c.queue.Push(step{at: j.now, op: op})
	if !c.busy && c.queue[0].op == op {
		j.free(o.Uses, cause)
	}
}

// free offers a cpu to the first calc that waits for it.
func (j *job) free(cpu int32, cause uint32) {
	c := &j.cpus[cpu]
	c.busy = false
	switch {
	case len(c.queue) == 0:
	case j.duration(c.queue[0].op) == 0:
		j.plan(skipping, c.queue[0].op, cause)
	default:
		j.plan(computing, c.queue[0].op, cause)
	}
}

func (j *job) duration(calc int32) units.Time {
	if j.speedup == 1 {
		return units.Time(j.Operations[calc].Amount)
	}
	return wire.Picoseconds(float64(j.Operations[calc].Amount) / j.speedup)
}

func (j *job) compute(s step) {
	o := &j.Operations[s.op]
	c := &j.cpus[o.Uses]
	if c.busy || len(c.queue) == 0 || c.queue[0].op != s.op {
		return // An earlier line has become ready since the offer.
	}
	c.queue.Pop()
	c.busy = true
	j.start(s.op, s.cause)
	if s.stage == skipping {
		j.end(s.op, s.cause)
		j.free(o.Uses, s.cause)
		return
	}
	place, until := j.Places[o.Rank], wire.Later(j.now, j.duration(s.op))
	j.running++
	j.agenda.Compute(demand.Calc{Until: until, ID: uint32(s.op), Port: place.Port, Host: place.Host}, s.cause)
	if j.forecast != nil {
		j.forecast.computes(s.op, until)
	}
}

func (j *job) post(s step) {
	j.start(s.op, s.cause)
	if j.Operations[s.op].Kind == Recv {
		j.plan(receiving, s.op, s.cause)
	} else {
		j.plan(pairingUp, s.op, s.cause)
	}
}

func (j *job) receive(s step) {
	channel := j.Operations[s.op].Uses
	if j.paired[channel].unclaimed > 0 {
		j.pair(s)
	} else {
		j.plan(pairingUp, s.op, s.cause)
	}
}

// pair gives a send or a recv the next message of its channel.
func (j *job) pair(s step) {
	o := &j.Operations[s.op]
	first, paired := j.Channels[o.Uses].First, &j.paired[o.Uses]
	if o.Kind == Send {
		j.messageOf[s.op] = first + paired.sends
		paired.sends++
		flow := j.flow(s.op, j.now)
		flow.Foreseen = j.forecast != nil && j.forecast.marks[s.op]&announced != 0
		j.running++
		j.agenda.Start(flow, s.cause)
		return
	}
	m := &j.messages[first+paired.recvs]
	paired.recvs++
	m.recv, m.awaited = s.op, true
	if m.arrived {
		paired.unclaimed--
		j.end(s.op, s.cause)
	}
}

func (j *job) start(op int32, cause uint32) {
	j.phases[op] = started
	j.release(op, true, cause)
	if j.forecast != nil {
		j.forecast.starts(op, j.now)
	}
}

func (j *job) end(op int32, cause uint32) {
	j.phases[op] = ended
	j.release(op, false, cause)
	if j.forecast != nil {
		j.forecast.ends(op, j.now)
	}
}

// release meets the dependencies on an operation's start, or else those on its end.
func (j *job) release(op int32, ofStart bool, cause uint32) {
	for _, f := range j.FollowersOf(op) {
		if f.OfStart() != ofStart {
			continue
		}
		j.needs[f.Operation()]--
		if j.needs[f.Operation()] == 0 {
			j.ready(f.Operation(), cause)
		}
	}
}
