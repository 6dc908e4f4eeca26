// Package judge holds finished figures to their contracts.
package judge

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/measure/contract"
	"opsemu.example/opsemu/internal/measure/estimate"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/units"
)

const defaultTolerance = 0.05

// Evidence is what a run knows beyond its figures.
type Evidence struct {
	Batches [][]tally.Batch // of all the traffic, and then of each class; nil without a run
	Growing []sizing.Queue  // that have no steady state
	Ports   *plan.PortTimes // nil without a file
}

type judge struct {
	*result.Figures
	Evidence
	plan   *sizing.Sized
	limits spec.Limits
}

// Judge is the last step of a run or a prediction. It adds the derived figures, the indicators and the
// contracts.
func Judge(f *result.Figures, p *sizing.Sized, e Evidence) {
	j := judge{Figures: f, Evidence: e, plan: p, limits: p.Limits()}
	gauge.Derive(&p.Design, f)
	f.SLIs, f.Contracts = indicators(f), nil
	for i, c := range []struct {
		name result.ContractName
		contract.Verdict
	}{
		{result.ModelGapContract, j.modelGap()},
		{result.GuardContract, j.guard()},
		{result.StabilityContract, j.stability()},
		{result.ContentionContract, j.contention()},
		{result.DimensionsContract, audit(f, p.Node.Receivers).Dimensions()},
		{result.CoverageContract, j.coverage()},
	} {
		f.Contracts = append(f.Contracts, result.Contract{
			ID: fmt.Sprintf("C60-%d", 1001+i), Name: c.name, Status: result.Status(c.Status.String()),
			Value: c.Value, Limit: c.Limit, Figure: c.Figure, Unit: string(c.Unit), Reason: c.Reason,
			Enforced: p.Contracts != nil && (c.name != result.ModelGapContract || j.limits.Tolerance != nil),
		})
	}
}

// modelOf returns the value that a measurement is held against: the exact one if there is one.
func modelOf(m result.Metric) *float64 { return cmp.Or(m.Exact, m.Approx) }

// estimateOf returns the measurement, or nil.
func estimateOf(m result.Metric) *contract.Estimate {
	switch {
	case m.Measured == nil:
		return nil
	case m.CI95 == nil:
		return new(contract.Unbounded(*m.Measured))
	}
	return &contract.Estimate{Value: *m.Measured, Low: m.CI95[0], High: m.CI95[1]}
}

// fewPackets are too few for a verdict on a model.
const fewPackets = 1000

func (j judge) modelGap() contract.Verdict {
	tolerance := float64(*cmp.Or(j.limits.Tolerance, new(units.Ratio(defaultTolerance))))
	var pairs []contract.Pair
	for _, class := range j.Parts() {
		for _, q := range []result.Quantity{result.Loss, result.ByteLoss, result.PCont, result.LatQ, result.LatTotal,
			result.CompletionTime} {
			m := class.Metrics[q]
			if m.Measured == nil || modelOf(m) == nil || j.tooRare(class, q, tolerance) {
				continue
			}
			pair := contract.Pair{
				Figure: result.NameOf(class, q), Unit: contract.Ratio, Model: *modelOf(m), Exact: m.Exact != nil, Measured: *estimateOf(m),
			}
			if q.IsTime() {
				pair.Unit = contract.Seconds
			}
			if q == result.LatTotal && j.SLIs != nil && class.Name == "" {
				pair.Spread = (*float64)(j.SLIs.DeltaFormQueueP95)
			}
			pairs = append(pairs, pair)
		}
	}
	verdict := contract.ModelGap(pairs, tolerance)
	switch {
	case pairs == nil:
	case j.Packets.Offered < fewPackets && !j.plan.Setup.Once && j.plan.Run.Method != spec.Rare:
		verdict.Status, verdict.Reason = contract.Inconclusive, fmt.Sprintf("%d packets are too few to judge a "+
			"model by", j.Packets.Offered)
	case j.bias() != "":
		verdict.Status, verdict.Reason = contract.Inconclusive, j.bias()+", so it cannot judge a model"
	}
	return verdict
}

// drifts reports whether the run was on its way to a steady state, for all that is known.
func (j judge) drifts() bool { return !j.Window.Settled && j.Growing == nil }

// bias says why a run's figures may lie below the long-run ones, or is "".
func (j judge) bias() string {
	switch {
	case j.drifts():
		return "the run had not settled"
	case j.plan.Short != nil && j.Packets != nil && j.plan.Run.Method != spec.Rare:
		return "the run is too short"
	}
	return ""
}

// tooRare reports whether the run saw too few events to measure q, and its model promised no more.
func (j judge) tooRare(class *result.Class, q result.Quantity, tolerance float64) bool {
	m := class.Metrics[q]
	if m.Measured == nil || modelOf(m) == nil {
		return false
	}
	few := *m.Measured == 0
	switch q {
	case result.LatQ:
		return few && j.tooRare(class, result.PCont, tolerance)
	case result.Loss:
		few = few || j.plan.Run.Method != spec.Rare && *class.LossEpisodes < estimate.EnoughEpisodes
	}
	return few && *modelOf(m)*(1-tolerance) <= estimateOf(m).High
}

func (j judge) guard() contract.Verdict {
	budget, ok := j.plan.GuardBudget()
	if !ok {
		return contract.Skip("there is no guard, and nothing needs one")
	}
	return contract.Guard(j.plan.Framing.Guard, budget.Needed, budget.Reach, j.Metrics[result.GuardViolation].Measured)
}

func (j judge) stability() contract.Verdict {
	p, ran := j.plan, j.Packets != nil
	load, ok := j.outputLoad()
	if !ok {
		return contract.Skip("the traffic ends by itself, and has no steady load to judge")
	}
	judged := ran && (p.Source.Once || p.JudgesDrift() && p.Short == nil)
	q := contract.Queues{Load: load, Capacity: p.Duty(), Unseen: !judged && !p.Foreseeable(), Drifting: j.drifts(), Place: "output"}
	if p.Network != nil {
		q.Place = "fibre"
	} else if p.Node.Receivers > 1 {
		q.Place = "receiver"
	}
	side := p.Queues.SideLink
	if j.Ports != nil {
		side = j.Ports.SideLink()
	}
	if side.Load > q.Load/q.Capacity {
		q.Place, q.Load, q.Capacity = side.Kind, side.Load, 1
	}
	for _, queue := range j.Growing {
		q.Growing = append(q.Growing, queue.Name)
	}
	return contract.Stability(q)
}

func (j judge) contention() contract.Verdict {
	limits, _ := gauge.Limits(&j.plan.Design) // completing the design has checked them
	var verdicts []contract.Verdict
	for i, class := range j.Parts() {
		own := spec.ClassLimits{LossMax: j.limits.LossMax, PContMax: j.limits.PContMax, LatP95Max: j.limits.LatP95Max}
		if i > 0 {
			own = j.plan.LimitsOf(i - 1)
		}
		limits = slices.Concat(limits, atMost(class, result.Loss, own.LossMax), atMost(class, result.PCont, own.PContMax))
		if own.LatP95Max > 0 {
			verdicts = append(verdicts, contract.Percentile(result.NameOf(class, result.LatTotal), j.tail(i), own.LatP95Max))
		}
	}
	noisy := verdicts != nil
	for _, limit := range limits {
		reading, known := limit.Read(j.Figures, j.plan.Traffic)
		verdicts = append(verdicts, contract.Hold(limit, reading, known))
		noisy = noisy || !reading.Exact
	}
	if verdicts == nil {
		return contract.Skip("no limit is set")
	}
	verdict := contract.Worst(verdicts...)
	if bias := j.bias(); verdict.Status == contract.Pass && noisy && bias != "" {
		verdict.Status, verdict.Reason = contract.Inconclusive, verdict.Reason+", but "+bias
	}
	return verdict
}

// atMost returns the limit on a share, if it has one.
func atMost(class *result.Class, q result.Quantity, most *units.Ratio) []gauge.Limit {
	if most == nil {
		return nil
	}
	return []gauge.Limit{{Gauge: gauge.Gauge{Class: class.Name, Quantity: q}, Bound: float64(*most)}}
}

// tail estimates the share of packets later than their lat_p95_max, which the run counted. Part 0 is
// all the traffic, and the others are the classes.
func (j judge) tail(part int) contract.Tail {
	quantiles, ok := j.Parts()[part].Quantiles[result.LatTotal]
	if !ok {
		return contract.Tail{Endless: slices.ContainsFunc(j.Growing, func(q sizing.Queue) bool {
			return !q.AtEdge && (part == 0 || !q.Spares(&j.plan.Plan, part-1))
		})}
	}
	var samples []stats.Sample
	var late, delivered float64
	for _, b := range j.Batches[part] {
		sample := stats.Sample{Sum: float64(b.Late), Weight: float64(b.Delivered())}
		if part > 0 {
			sample.Sum = float64(b.LateForClass)
		}
		samples, late, delivered = append(samples, sample), late+sample.Sum, delivered+sample.Weight
	}
	t := contract.Tail{P95: new(float64(quantiles.P95)), Late: contract.Student(samples)}
	switch clump := j.plan.Clump(); {
	case j.plan.Setup.Once: // it is judged as it was played
		t.Late = contract.Exactly(late / delivered)
	case late < estimate.EnoughEpisodes*clump:
		// Late packets come in clumps, and a short run may have missed them all.
		_, most := stats.PoissonBounds(int64(late / clump))
		t.Late.High = min(max(t.Late.High, most*clump/delivered), 1)
	}
	return t
}

func (j judge) coverage() contract.Verdict {
	verdict := contract.Skip("nothing was measured")
	if j.Packets != nil {
		measured, asked, what := j.covered(j.Packets.Offered, j.Bytes.Offered)
		verdict = contract.Covered(measured, asked, what, float64(*j.limits.CoverageMin))
	}
	if j.limits.WindowMax == 0 {
		return verdict
	}
	return contract.Worst(verdict, contract.Window(j.Window.Duration, j.limits.WindowMax))
}

// outputLoad returns the load on each channel of the busiest output. It returns false for a job, and
// for traffic that starts all at once and then ends.
func (j judge) outputLoad() (float64, bool) {
	switch p := j.plan; {
	case !p.Setup.Once:
		return p.Queues.OutputLoad, true
	case j.Ports == nil || p.Scripted() || p.File.First == p.File.Last || p.Network != nil:
		return 0, false
	}
	return j.Ports.OutputLoad(), true
}

// covered takes the packets and the bytes that a run measured. It returns how much that is, and how
// much was asked for, in one unit, and words for the latter.
func (j judge) covered(packets int64, bytes float64) (measured, asked float64, what string) {
	p, s := j.plan, &j.plan.Setup
	switch {
	case p.Mixed():
		return float64(min(packets, 1)), 1, "the traffic that plays once"
	case p.File != nil && p.Source.Flows:
		return bytes, p.File.Bytes, "the file"
	case p.File != nil:
		return float64(packets), float64(p.File.Packets), "the file"
	case s.Once:
		return bytes, p.Bytes, "the messages"
	case p.Run.Duration > 0:
		return float64(min(packets, 1)), 1, "run.duration" // it is always run to its end
	}
	return float64(packets), float64(p.Run.Packets), "run.packets"
}
