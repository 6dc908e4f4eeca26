package goal

import (
	"opsemu.example/opsemu/internal/emulate/minheap"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A forecast plays a job ahead, as far as that needs no flow to complete, and announces the sends that
// it reaches. A calc that a later message makes ready may still take a cpu first, so a send may start
// at another time than was announced.
type forecast struct {
	*job
	marks    []marks      // by operation
	unknown  []int32      // by operation: its dependencies whose time is not known
	earliest []units.Time // by operation: when the others are met
	cpuFree  []units.Time
	recvs    []int32 // by message: the recvs of each channel, in the order in which they were foreseen
	inboxes  []inbox // by channel
	known    minheap.Heap[step]
}

type marks uint8

const (
	startKnown marks = 1 << iota
	endKnown
	announced
)

// An inbox counts the messages of a channel that have arrived, and its recvs whose start is known.
type inbox struct{ messages, recvs int32 }

func newForecast(j *job) *forecast {
	f := &forecast{
		job: j, marks: make([]marks, len(j.Operations)), unknown: j.allNeeds(), earliest: make([]units.Time, len(j.Operations)),
		cpuFree: make([]units.Time, j.CPUs), recvs: make([]int32, len(j.messages)), inboxes: make([]inbox, len(j.Channels)),
	}
	for op, unknown := range f.unknown {
		if unknown == 0 {
			f.known.Push(step{op: int32(op)})
		}
	}
	return f
}

// look follows all that has become known.
func (f *forecast) look() {
	for len(f.known) > 0 {
		s := f.known.Pop()
		at := max(s.at, f.now)
		switch o := &f.Operations[s.op]; {
		case f.marks[s.op]&startKnown != 0:
			continue
		case o.Kind == Calc:
			at = max(at, f.cpuFree[o.Uses])
			f.computes(s.op, wire.Later(at, f.duration(s.op)))
		case o.Kind == Send:
			f.marks[s.op] |= announced
			f.agenda.Foresee(f.flow(s.op, at))
		}
		f.starts(s.op, at)
	}
}

func (f *forecast) computes(calc int32, until units.Time) {
	free := &f.cpuFree[f.Operations[calc].Uses]
	*free = max(*free, until)
	f.ends(calc, until)
}

func (f *forecast) starts(op int32, at units.Time) {
	o := &f.Operations[op]
	if !f.learn(op, startKnown, at) || o.Kind != Recv {
		return
	}
	in := &f.inboxes[o.Uses]
	f.recvs[f.Channels[o.Uses].First+in.recvs] = op
	f.earliest[op] = at
	in.recvs++
	if in.recvs <= in.messages {
		f.ends(op, at)
	}
}

func (f *forecast) ends(op int32, at units.Time) { f.learn(op, endKnown, at) }

func (f *forecast) arrives(channel int32) {
	in := &f.inboxes[channel]
	if in.messages < in.recvs {
		recv := f.recvs[f.Channels[channel].First+in.messages]
		f.ends(recv, max(f.earliest[recv], f.now))
	}
	in.messages++
}

// learn tells an operation's followers when it starts or ends, and reports whether that was news.
func (f *forecast) learn(op int32, what marks, at units.Time) bool {
	if f.marks[op]&what != 0 {
		return false
	}
	f.marks[op] |= what
	for _, follower := range f.FollowersOf(op) {
		if follower.OfStart() != (what == startKnown) {
			continue
		}
		next := follower.Operation()
		f.earliest[next] = max(f.earliest[next], at)
		f.unknown[next]--
		if f.unknown[next] == 0 {
			f.known.Push(step{at: f.earliest[next], op: next})
		}
	}
	return true
}
