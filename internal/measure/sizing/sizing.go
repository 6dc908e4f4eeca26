// Package sizing chooses how long a plan warms up and measures, from rough estimates of its queues.
// The estimates size the run and word its warnings. No figure of a result comes from them.
package sizing

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/spec"
)

// A Sized plan has its measured time, and the run section that says so.
type Sized struct {
	plan.Plan
	Replications int
	Trial        Trial
	Queues       Queues
	Short        fault.Warnings // one that the run looks too short, or none

	needs   needs
	asked   spec.RunConfig // before any choice
	planned fault.Warnings // the warnings before any of its own
}

// New sizes a copy of a plan. Its errors are bad input.
func New(from *plan.Plan) (*Sized, error) {
	p := &Sized{Plan: *from, asked: from.Run}
	p.Warnings = slices.Clip(p.Warnings)
	p.planned = p.Warnings
	p.Queues = p.findQueues()
	p.Setup.Workers = p.workers()
	if err := p.chooseLength(); err != nil {
		return nil, err
	}
	return p, nil
}

// RunSetup returns the setup of the run, in which outages count from the end of a warm-up of steady traffic.
func (p *Sized) RunSetup() (engine.Setup, error) {
	if p.Source.Once {
		return p.Setup, nil
	}
	return p.Staged(p.Setup.From)
}

// TrialSetup returns the setup of the trial of a plan that has events.
func (p *Sized) TrialSetup() (engine.Setup, error) {
	trial := p.Plan
	trial.Setup = p.Trial.Setup
	return trial.Steady()
}

// workers returns how many replications may run at once. Each has a node and ports of its own, and
// together they should stay near a gigabyte.
func (p *Sized) workers() int {
	s := &p.Setup
	state := 400*float64(max(s.Inputs, s.Outputs)*s.Wavelengths*s.Hops) + 20e3*float64(s.Inputs)
	if p.Node.Circuits {
		state += float64(s.Inputs*s.Inputs) * float64(200+8*s.Wavelengths)
	}
	if s.Graph != nil {
		state += 400*float64(len(s.Graph.Fibres)*s.Wavelengths) + 16*float64(min(s.Inputs*s.Inputs, 1<<23)*len(s.Classes)) + 80*p.Queues.Backlog
	}
	state += 40 * p.Queues.Backlog
	if p.Queues.Growing != nil {
		state += 20 * engine.BacklogLimit
	}
	return int(math.Ceil(1e9 / (state + 1e6)))
}
