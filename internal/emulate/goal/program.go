// Package goal plays the programs of GOAL files, in which ranks compute, send and receive.
//
// An operation starts when those that it requires have ended, and those that it irequires have started.
// Calcs take their cpu in the order in which they become ready. The sends and the recvs of a channel
// pair in the order in which they start. Ties go by line.
package goal

import (
	"fmt"
	"iter"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Program is the operations of all ranks. It is a demand.Script, and a send's flow has its index for an ID.
type Program struct {
	Path       string
	Operations []Operation // in order of line
	Channels   []Channel
	Places     []Place // by rank
	CPUs       int     // of all ranks together
	Sends      int
	Class      uint8

	// The operations that wait for operation i, and its label, lie between Ends[i] and Ends[i+1].
	Ends      []Offsets
	Followers []Follower
	Labels    []byte
}

// An Operation is a calc, a send or a recv.
type Operation struct {
	Amount int64 // a calc's picoseconds, or a send's bytes
	Uses   int32 // a calc's cpu, or else its channel
	Needs  int32 // how many dependencies it has
	Line   int32
	Rank   uint16
	Kind   Kind
}

// A Kind is what an operation does.
type Kind uint8

// The kinds of operation.
const (
	Calc Kind = iota
	Send
	Recv
)

func (k Kind) String() string { return [...]string{"calc", "send", "recv"}[k] }

// A Channel carries the messages of one tag from one rank to another.
type Channel struct {
	First int32 // of its messages, among those of all channels
	To    uint16
}

// A Place is where a rank runs.
type Place struct{ Port, Host uint16 }

// Offsets are positions in a program's Followers and Labels.
type Offsets struct{ Follower, Label uint32 }

// A Follower is an operation that waits for another, for its end or only for its start.
type Follower uint32

// NewFollower returns the follower that waits for a start, or else for an end.
func NewFollower(operation int32, ofStart bool) Follower {
	if ofStart {
		return Follower(operation)<<1 | 1
	}
	return Follower(operation) << 1
}

// Operation returns the index of the operation that waits.
func (f Follower) Operation() int32 { return int32(f >> 1) }

// OfStart reports whether it waits only for a start, as with irequires.
func (f Follower) OfStart() bool { return f&1 != 0 }

// FollowersOf returns the operations that wait for one.
func (p *Program) FollowersOf(op int32) []Follower {
	return p.Followers[p.Ends[op].Follower:p.Ends[op+1].Follower]
}

func (p *Program) label(op int32) []byte { return p.Labels[p.Ends[op].Label:p.Ends[op+1].Label] }

// Name implements demand.Script. It is the rank and the label, as in 3:l7, or else the rank and the line.
func (p *Program) Name(id uint32) string {
	o := &p.Operations[id]
	if label := p.label(int32(id)); len(label) > 0 {
		return fmt.Sprintf("%d:%s", o.Rank, label)
	}
	return fmt.Sprintf("%d:line-%d", o.Rank, o.Line)
}

// Describe names an operation for a message.
func (p *Program) Describe(op int32) string {
	o, name := &p.Operations[op], ""
	if label := p.label(op); len(label) > 0 {
		name = fmt.Sprintf(" %.40q", label)
	}
	return fmt.Sprintf("%v%s (rank %d, line %d)", o.Kind, name, o.Rank, o.Line)
}

// flow returns the flow of a send that starts at a given time.
func (p *Program) flow(send int32, at units.Time) wire.FlowStart {
	o := &p.Operations[send]
	from, to := p.Places[o.Rank], p.Places[p.Channels[o.Uses].To]
	return wire.FlowStart{
		At: at, Size: units.Size(o.Amount), ID: uint32(send), Input: from.Port, Output: to.Port,
		Hosts: wire.Hosts{From: from.Host, To: to.Host}, Class: p.Class,
	}
}

// All implements demand.Script. The job begins at 0, whenever its first send does.
func (p *Program) All() iter.Seq[wire.FlowStart] {
	return func(yield func(wire.FlowStart) bool) {
		for op := range p.Operations {
			if p.Operations[op].Kind == Send && !yield(p.flow(int32(op), 0)) {
				return
			}
		}
	}
}

// Computing returns the most time that the calcs of one rank add up to.
func (p *Program) Computing() units.Seconds {
	times := make([]units.Seconds, len(p.Places))
	for op := range p.Operations {
		if o := &p.Operations[op]; o.Kind == Calc {
			times[o.Rank] += units.Time(o.Amount).Seconds()
		}
	}
	return slices.Max(times)
}
