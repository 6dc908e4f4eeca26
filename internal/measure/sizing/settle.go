package sizing

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/units"
)

// The estimates are a first try. This file lengthens a run that has not settled.

const (
	maxReruns    = 6
	rerunPackets = 100e6 // plain ones, that a rerun may take if that is over four times the first try

	// growthReruns are the doublings through which a backlog must have grown to have no steady state.
	growthReruns = 3
)

// A Trial is the run that shows whether a plan's steady traffic has settled. Where the plan has no
// outage and no job, that is the plan's own run.
type Trial struct {
	Setup        engine.Setup
	Replications int
}

// A Try is a plan on the way to a settled one, with the replications of its trial.
type Try struct {
	*Sized
	Played   []engine.Replication
	Emulated int64 // their packets, measured or not
}

func (t Try) packets() float64 { return t.expected() * t.sendings() }

// expected returns the packets that the sources of the trial make on average.
func (t Try) expected() float64 { return t.packetsOf(&t.Trial.Setup, t.Trial.Replications) }

// sendings returns how often the trial played each packet, which nothing tells beforehand.
func (t Try) sendings() float64 {
	if !t.Resends() {
		return 1
	}
	return max(float64(t.Emulated)/t.expected(), 1)
}

// middle returns the middle of the trial's measured time.
func (t Try) middle() float64 { return float64(t.Trial.Setup.From) + float64(t.Trial.Setup.Span)/2 }

// Longer returns the next plan after some that drifted. Its warm-up is at least all the time of the last.
// It returns nil if the user has fixed the warm-up, the budget is spent, or a long run has shown that
// no run will settle.
func Longer(tries []Try) *Sized {
	first, last := tries[0], tries[len(tries)-1]
	if first.asked.Warmup != nil || len(tries) > maxReruns {
		return nil
	}
	if last.packets() > defaultPackets/last.costliness() && Growth(tries) != nil {
		return nil
	}
	next := last.Plan
	next.Warnings = first.planned
	next.Run.Warmup, next.Run.Replications = new(last.nextWarmup()), first.asked.Replications
	if !last.mayMerge() {
		next.Run.Replications = last.Run.Replications
	}
	if !first.lengthIsSet() && len(tries) > 1 && !last.HasEvents() {
		next.Run.Packets *= 2
	}
	p, err := New(&next)
	if err != nil || !p.affordsRerun(tries) {
		return nil
	}
	edge, node := last.waits()
	if held := p.Rate * (edge + node) * float64(p.Trial.Setup.Until) / last.middle(); held > engine.BacklogLimit/2 {
		return nil
	}
	return p
}

// mayMerge reports whether a rerun may have fewer and longer replications.
func (p *Sized) mayMerge() bool {
	return p.asked.Replications == 0 && p.asked.Precision == 0 && p.Replications > fewReplications && !p.HasEvents()
}

// affordsRerun reports whether the plan may be played after some tries.
func (p *Sized) affordsRerun(tries []Try) bool {
	first, work := tries[0], p.work()*tries[len(tries)-1].sendings()
	firstWork, total := first.work()*first.sendings(), work
	for _, try := range tries {
		total += try.packets()
	}
	most := float64(p.Run.MaxPackets)
	if !first.lengthIsSet() {
		most = min(most, max(p.affordable(), 2*firstWork))
	}
	return total <= most && work <= max(rerunPackets/p.costliness(), 4*firstWork)
}

// nextWarmup returns the warm-up to try if the trial drifts. Many short replications see little of a slow
// rise, so they take a longer step if they can afford it.
func (p *Sized) nextWarmup() units.Time {
	s := &p.Trial.Setup
	next := float64(max(2*s.From, s.Until))
	if n := p.Trial.Replications; n > fewReplications && p.packetsOf(s, n) < freeWarmup/p.costliness() {
		next *= 2
	}
	return p.alignWarmup(next)
}

// AdvisedWarmup returns the warm-up to suggest if the run drifts. One under the estimate would only
// bring another warning.
func (p *Sized) AdvisedWarmup() units.Time {
	return max(p.nextWarmup(), p.alignWarmup(p.needs.warmup))
}

// Asked returns the run section before any choice was written in.
func (p *Sized) Asked() spec.RunConfig { return p.asked }

// Growth returns the queues whose backlog kept growing in step with time, through the last tries.
func Growth(tries []Try) (growing []Queue) {
	if slices.ContainsFunc(tries, Try.fallsShort) {
		return []Queue{{Name: "the inputs", AtEdge: true, Remedy: tries[0].edgeRemedy()}}
	}
	if len(tries) <= growthReruns {
		return nil
	}
	first := tries[0]
	atEdge, inNode, inFlows := true, first.Node.Lossless, first.Resends()
	for i := len(tries) - growthReruns + 1; i < len(tries); i++ {
		before, after := tries[i-1], tries[i]
		// A queue at the very edge of stability grows as the square root of time, and one beyond it in proportion.
		factor := math.Pow(after.middle()/before.middle(), 0.75)
		edgeBefore, nodeBefore := before.waits()
		edgeAfter, nodeAfter := after.waits()
		atEdge = atEdge && edgeAfter > factor*edgeBefore
		inNode = inNode && nodeAfter > factor*nodeBefore
		inFlows = inFlows && after.mean(completion) > factor*before.mean(completion)
	}
	if atEdge || inFlows && !inNode {
		growing = append(growing, Queue{Name: "the inputs", AtEdge: true, Remedy: first.edgeRemedy()})
	}
	if inNode {
		growing = append(growing, Queue{Name: "the node", Remedy: nodeRemedy})
	}
	return growing
}

// fallsShort reports whether packets that are never finally lost got through slower than they came, by as
// much in the later half of a long try as at its start. At the very edge of stability the shortfall would shrink.
// Flows are left to their completion times, since a few large ones can hide a shortfall or feign one.
func (t Try) fallsShort() bool {
	s := &t.Trial.Setup
	if !t.resendsAll() || t.Source.Flows || s.Span < max(4*s.From, measureRelaxations*t.retry(t.Driving())) {
		return false
	}
	early, late := t.gainIn(t.early()), t.gainIn(t.late())
	return late.Value-late.Margin(fallLevel) > max(leastDrift, 0.8*early.Value)
}

// edgeRemedy allows for what else than the input's own packets may hold it up.
func (p *Sized) edgeRemedy() string {
	switch {
	case p.Resends():
		return "Lower the load, or give the switch more room, so that fewer packets are sent again."
	case p.Node.Hybrid:
		return packetSwitchRemedy
	}
	return inputRemedy
}
