package goal

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
)

// none stands for no operation.
const none = -1

// blockers returns, for each operation, one that it waits for, or none.
func (j *job) blockers() []int32 {
	blockers := slices.Repeat([]int32{none}, len(j.Operations))
	senders := slices.Repeat([]int32{none}, len(j.Channels)) // the first send of each that has not started
	for op := int32(len(j.Operations)) - 1; op >= 0; op-- {
		for _, f := range j.FollowersOf(op) {
			if j.phases[op] == waiting || j.phases[op] == started && !f.OfStart() {
				blockers[f.Operation()] = op
			}
		}
		switch o := &j.Operations[op]; {
		case o.Kind != Send:
		case j.phases[op] == waiting:
			senders[o.Uses] = op
		case j.phases[op] == started && j.messages[j.messageOf[op]].awaited:
			blockers[j.messages[j.messageOf[op]].recv] = op
		}
	}
	for op := range blockers {
		if o := &j.Operations[op]; o.Kind == Recv && j.phases[op] == started && blockers[op] == none {
			blockers[op] = senders[o.Uses]
		}
	}
	return blockers
}

// Waiting gives each send the nearest send that it waits for, and first yields those for which that has started.
func (j *job) Waiting() iter.Seq2[wire.FlowStart, uint32] {
	return func(yield func(wire.FlowStart, uint32) bool) {
		if !slices.Contains(j.phases, waiting) {
			return
		}
		blockers := j.blockers()
		for _, direct := range []bool{true, false} {
			for op := range int32(len(j.Operations)) {
				if j.Operations[op].Kind != Send || j.phases[op] != waiting {
					continue
				}
				cause := j.nearestSend(op, blockers)
				if (j.phases[cause] == started) == direct && !yield(j.flow(op, 0), uint32(cause)) {
					return
				}
			}
		}
	}
}

// nearestSend follows an operation's blockers to a send, and shortens the way for the next search.
// Every cycle has a send, since no rank has a cycle of its own.
func (j *job) nearestSend(op int32, blockers []int32) int32 {
	send := blockers[op]
	for j.Operations[send].Kind != Send {
		send = blockers[send]
	}
	for op != send {
		next := blockers[op]
		blockers[op] = send
		op = next
	}
	return send
}

func (j *job) Deadlock() error {
	op := int32(slices.Index(j.phases, started))
	if j.running > 0 || op == none {
		return nil
	}
	blockers, seen := j.blockers(), make([]bool, len(j.Operations))
	for ; !seen[op]; op = blockers[op] {
		seen[op] = true
	}
	const longest = 8
	var cycle []string
	length := 1
	for next := blockers[op]; next != op; next = blockers[next] {
		if length++; length <= longest {
			cycle = append(cycle, j.Describe(next))
		}
	}
	closing := "the first"
	if length > longest {
		closing = fmt.Sprintf("the first, by way of %d more", length-longest)
	}
	return fault.Failed("%s: the job deadlocks at %v: %s waits for %s", j.Path, j.now.Seconds(), j.Describe(op),
		strings.Join(append(cycle, closing), ", which waits for ")).Advise("remove one of those dependencies")
}
