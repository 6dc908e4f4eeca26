package engine

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A job joins a demand.Job to the senders' calendar. It gives each operation the chain of the one that
// made it start, so the last to end knows where all the time went.
type job struct {
	demand.Job
	*feedback
	lead  uint8
	shift units.Time // from the job's clock to the run's
	now   units.Time

	// The operations that end now, in order, and their chains.
	ended  []uint32
	chains []wire.Breakdown
}

var _ demand.Agenda = (*job)(nil)

func (f *feedback) beginJob(lead uint8) *job {
	j := &job{Job: f.Sources[lead].Job(), feedback: f, lead: lead, shift: f.Shift(lead), now: f.onset()}
	j.Begin(j)
	return j
}

// complete tells the job of all its operations that end in the same instant as a first.
func (j *job) complete(first item) {
	j.now = first.At
	j.ended, j.chains = append(j.ended[:0], first.ID), append(j.chains[:0], first.chain)
	for j.next() == j.now && j.due[0].kind == completion && j.due[0].Class == j.lead {
		next := j.due.Pop()
		j.ended, j.chains = append(j.ended, next.ID), append(j.chains, next.chain)
	}
	j.Complete(j.ended, j.now-j.shift)
}

// chainOf returns the chain of an operation that has just ended. At the job's beginning there is none.
func (j *job) chainOf(cause uint32) (chain wire.Breakdown) {
	if i, found := slices.BinarySearch(j.ended, cause); found {
		chain = j.chains[i]
	}
	return chain
}

// own puts one of the job's flows into the run's classes.
func (j *job) own(flow wire.FlowStart) wire.FlowStart {
	if j.Sources[flow.Class].Lead != j.lead { // The job knows of no classes.
		flow.Class = j.lead
	}
	return flow
}

func (j *job) Start(flow wire.FlowStart, cause uint32) {
	if j.Foresight && flow.At+j.shift > j.now {
		j.Foresee(flow)
		flow.Foreseen = true
	}
	flow = j.own(flow)
	flow.At += j.shift
	j.stories[flow.Class].Computes(j.rank(flow.Class, flow.Input, flow.Hosts.From), j.now, flow.At)
	j.due.Push(item{FlowStart: flow, kind: release, chain: j.chainOf(cause)})
}

func (j *job) Compute(c demand.Calc, cause uint32) {
	until, chain, story := c.Until+j.shift, j.chainOf(cause), &j.stories[j.lead]
	story.Computes(j.rank(j.lead, c.Port, c.Host), j.now, until)
	story.Ends(until, chain)
	j.due.Push(item{FlowStart: wire.FlowStart{At: until, ID: c.ID, Class: j.lead}, kind: completion, chain: chain})
}

func (j *job) Anticipates() bool { return j.Foresight }

func (j *job) Foresee(flow wire.FlowStart) {
	flow.At += j.shift
	j.intake.wake(int(flow.Input), j.now).announce(j.own(flow), j.now)
}

// stall counts the flows of a class that never started, and shows them to trace if that is not nil.
func (f *feedback) stall(class uint8, trace func(tally.FlowEnd)) (stall Stall) {
	j := f.jobs[f.Sources[class].Lead]
	if j == nil {
		return stall
	}
	for flow, cause := range j.Waiting() {
		if flow = j.own(flow); flow.Class != class {
			continue
		}
		if stall.Flows == 0 {
			stall.First, stall.For = flow.ID, cause
		}
		stall.Flows++
		if trace != nil {
			flow.At = wire.Never
			trace(tally.FlowEnd{FlowStart: flow, Finish: wire.Never})
		}
	}
	return stall
}

// deadlock returns the error of a job whose operations wait for each other.
func (f *feedback) deadlock() error {
	for _, j := range f.jobs {
		if j == nil {
			continue
		}
		if err := j.Deadlock(); err != nil {
			return err
		}
	}
	return nil
}

// rank returns the number of a class's host, or else of its port.
func (s *Setup) rank(class uint8, port, host uint16) int {
	if s.Sources[class].Hosted {
		return int(port)*s.Hosts.PerPort + int(host)
	}
	return int(port)
}

// onset returns from when the traffic that plays once is known. Beside steady classes, it waits for the warm-up.
func (s *Setup) onset() units.Time {
	if s.Once {
		return 0
	}
	return s.From
}

// newStories returns a story for each class. That of a job may also chart what its ranks do.
func newStories(s *Setup, charted bool) []tally.Story {
	stories := make([]tally.Story, len(s.Sources))
	for class, source := range s.Sources {
		if charted && source.Explained {
			stories[class].Activity = tally.NewActivity(source.Begins + s.Shift(uint8(class)))
		}
	}
	return stories
}
