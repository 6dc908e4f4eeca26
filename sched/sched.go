// Package sched is how a program adds its own algorithms to opsemu.
//
// The program registers a [Scheduler] or a [Matcher] under a name, and calls cli.Main. The name is
// then a value of switch.fdl.scheduler, switch.circuit.schedule or switch.buffer.scheduler, and the
// numbers in switch.options reach the function that builds it.
//
// Each replication builds its own schedulers, and calls each from one goroutine. Replications run
// at the same time, so schedulers must share no state, and must draw only from the Random that they
// are given. Every answer is checked: one that breaks a rule, or a panic, ends the run with an error.
// Package schedtest makes the same checks in a test.
package sched

import (
	"math/rand/v2"

	"opsemu.example/opsemu/units"
)

// A Scheduler books the wavelengths of one output, through its delay lines.
type Scheduler interface {
	// Schedule books a place for a packet, or returns false to drop it. Requests come in order of
	// Now. Those of one instant come highest priority first, and otherwise in random order.
	//
	// A grant must use one of the output's delays and a wavelength in [From, To), and must overlap
	// no earlier grant on that wavelength. It cannot be taken back.
	Schedule(Request) (Grant, bool)
}

// A Request is a packet that wants an output.
type Request struct {
	Now     units.Time
	Arrival units.Time // Now plus the packet's offset
	Length  units.Time // for which it holds a wavelength: with its guard, or the slot

	Priority   int
	Wavelength int // the packet's own
	From, To   int // it may take those in [From, To): only its own if no converter is free
}

// A Grant is a packet's place on an output.
type Grant struct {
	Start      units.Time // Arrival plus one of the delays
	Wavelength int
}

// Output is what a Scheduler is built for. The scheduler may keep and change all of it.
type Output struct {
	Wavelengths int
	Delays      []units.Time       // rising, from 0
	Options     map[string]float64 // switch.options, with names in lower case and _ for -
	Random      *rand.Rand
}

// A Matcher chooses the matchings of one wavelength: a circuit switch's, or each slot's for virtual
// output queues.
type Matcher interface {
	// Match sets peers[input] to an output, or to -1. On entry it holds the matching in force.
	// It returns how long the matching lasts, guard included; 0 is one slot.
	//
	// It is called when the last matching ends, and sees the packets that arrive at that instant. Only
	// circuits that change pay the guard. Calls are skipped while no packet waits: when one next
	// comes, a matcher that last returned 0 is asked for the slot under way, and any other at once.
	// Virtual output queues ask in each slot that has packets, whatever it returns.
	//
	// A matching may use each output once. While packets wait and no more come, one of every 10,000
	// matchings must send something. Queues and peers are valid only during the call.
	Match(now units.Time, queues Queues, peers []int) units.Time
}

// Queues tells a Matcher what waits.
type Queues interface {
	// Bytes returns how much waits at an input for an output, apart from what is being sent. With
	// switch.circuit.anticipate, a flow whose start is known may count too.
	Bytes(input, output int) units.Size
}

// Fabric is what a Matcher is built for. The matcher may keep and change all of it.
type Fabric struct {
	Inputs, Outputs int
	Rate            units.Rate // of one wavelength
	Slot, Guard     units.Time
	Options         map[string]float64 // switch.options, with names in lower case and _ for -
	Random          *rand.Rand
}
