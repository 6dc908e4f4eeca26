package theory

import (
	"context"
	"fmt"
	"math"

	"opsemu.example/opsemu/units"
)

// rounding is how far a load may miss a limit through floating-point error alone.
const rounding = 1e-12

// An exactModel solves one output at a time.
type exactModel struct {
	name string
	plan func(OutputGroup) plan
}

// A plan is a calculation whose cost is known before it starts.
type plan struct {
	cost
	solve func(context.Context) figures
}

// A cost is judged from sizes alone, so that what is left out does not depend on the machine.
type cost struct{ nanoseconds, bytes float64 }

var (
	budget   = cost{nanoseconds: 2e9, bytes: 200 << 20}
	tooLarge = plan{cost: cost{nanoseconds: math.Inf(1)}}
)

// formula is the plan of a calculation that costs next to nothing.
func formula(f func() figures) plan {
	return plan{solve: func(context.Context) figures { return f() }}
}

// figures describe one output.
type figures struct {
	loss, contention float64
	throughput       float64
	wait             units.Seconds
	unstable         bool // the wait grows without end
	contentionOpen   bool // the model does not settle contention
}

// overloaded describes an unlimited queue that is offered all it can send, or more.
var overloaded = figures{contention: 1, throughput: 1, unstable: true}

// chooseExact returns the model whose assumptions s meets, or nil.
func (s System) chooseExact() *exactModel {
	b := s.Buffer
	switch {
	case s.Disturbed, s.Rotor != nil, s.Recirculating && s.hasLines(), s.Conversion == PartialConversion:
		return nil
	case b != nil && (b.AtInput || b.Policy == Block || b.Packets < units.Limit(s.Wavelengths)):
		return nil
	case s.Slot == 0 && s.Arrivals == Poisson:
		return s.poissonModel()
	case s.Slot > 0 && (s.Arrivals == Bernoulli || s.Arrivals == OnOff):
		return s.slottedModel()
	}
	return nil
}

// evicts reports whether a packet can be dropped after it has begun to wait.
func (s System) evicts() bool {
	b := s.Buffer
	return b != nil && b.Policy == DropOldest && b.Packets != units.Unlimited && b.Packets > units.Limit(s.Wavelengths)
}

func (s System) exact(ctx context.Context) (*Model, []string) {
	model := s.chooseExact()
	if model == nil {
		return nil, nil
	}
	var groups []OutputGroup
	var plans []plan
	var work float64
	for _, g := range s.groups() {
		if g.Outputs == 0 || g.load() < negligible || ctx.Err() != nil {
			continue
		}
		p := model.plan(g)
		if work += p.nanoseconds; work > budget.nanoseconds || p.bytes > budget.bytes {
			return nil, []string{fmt.Sprintf("the exact model (%s) is too large to solve in about two seconds, and is left out", model.name)}
		}
		groups, plans = append(groups, g), append(plans, p)
	}
	var sum totals
	for i, p := range plans {
		if ctx.Err() != nil {
			return nil, nil
		}
		sum.add(groups[i], p.solve(ctx))
	}
	return sum.model(model.name, s)
}

// totals weigh outputs by their packets: the offered ones, or for the wait the delivered ones.
type totals struct {
	offered, lost, contended, carried, waited float64
	unstable, contentionOpen                  bool
}

func (t *totals) add(g OutputGroup, f figures) {
	offered, carried := float64(g.Outputs)*g.load(), float64(g.Outputs)*f.throughput
	t.offered += offered
	t.lost += offered * f.loss
	t.contended += offered * f.contention
	t.carried += carried
	t.waited += carried * float64(f.wait)
	t.unstable = t.unstable || f.unstable
	t.contentionOpen = t.contentionOpen || f.contentionOpen
}

func (t totals) model(name string, s System) (m *Model, notes []string) {
	m = &Model{
		Name:       name,
		Params:     s.params(),
		Loss:       new(min(ratio(t.lost, t.offered), 1)),
		Throughput: new(min(t.carried/float64(s.Outputs), 1)),
	}
	if !t.contentionOpen {
		m.Contention = new(min(ratio(t.contended, t.offered), 1))
	}
	switch {
	case t.unstable:
		notes = []string{"an unlimited queue is offered a load of 1 or more, so it has no mean wait"}
	case s.evicts():
		notes = []string{"with drop-oldest the exact model gives the loss, but not the wait"}
	default:
		m.Wait = new(units.Seconds(ratio(t.waited, t.carried)))
	}
	return m, notes
}

// ratio returns part/whole, or 0 if there is no whole.
func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}
