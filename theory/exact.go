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

// maxBytes is the most memory that any amount of work may use.
const maxBytes = 4 << 30

var tooLarge = plan{cost: cost{nanoseconds: math.Inf(1)}}

// within reports whether c is at most so many times the usual budget.
func (c cost) within(work float64) bool {
	return c.nanoseconds <= work*2e9 && c.bytes <= min(work*(200<<20), maxBytes)
}

// leftOut is the answer where an exact model holds, but costs too much.
func (c cost) leftOut(name string, work float64) Prediction {
	limit := fmt.Sprintf("about %g seconds", 2*work)
	if c.bytes > maxBytes {
		limit = "4 GiB, however long it may take"
	}
	note := fmt.Sprintf("the exact model (%s) is too large to solve in %s, and is left out", name, limit)
	return Prediction{TooLarge: true, Notes: []string{note}}
}

// formula is the plan of a calculation that costs next to nothing.
func formula(f func() figures) plan {
	return plan{solve: func(context.Context) figures { return f() }}
}

// figures describe one output.
type figures struct {
	loss, contention    float64
	throughput          float64
	wait                units.Seconds
	converted           *float64
	byteLoss, segmented float64 // only under segmentation
	unstable            bool    // the wait grows without end

	contentionOpen, throughputOpen, waitOpen bool // the model does not settle that figure

	classes []figures // nil if they all fare alike
}

// overloaded describes an unlimited queue that is offered all it can send, or more.
var overloaded = figures{contention: 1, throughput: 1, unstable: true}

// chooseExact returns the model whose assumptions s meets, or nil.
func (s System) chooseExact() *exactModel {
	if s.Segments {
		return s.segmentationModel()
	}
	model := s.chooseClassless()
	if model == nil || len(s.Classes) < 2 {
		return model
	}
	return s.classModel(model)
}

// chooseClassless returns the model that would hold if all packets were of one class, or nil.
func (s System) chooseClassless() *exactModel {
	b := s.Buffer
	switch {
	case s.Disturbed, s.Rotor != nil, s.Recirculating && s.hasLines():
		return nil
	case s.Conversion == PartialConversion:
		return s.partialConversionModel()
	case b != nil && (b.AtInput || b.Policy == Block || b.Packets < units.Limit(s.Wavelengths)):
		return nil
	case s.sharesPlaces():
		return s.sharedModel()
	case s.Slot == 0 && s.Arrivals == Poisson:
		return s.countingConversions(s.poissonModel())
	case s.Slot > 0 && (s.Arrivals == Bernoulli || s.Arrivals == OnOff):
		return s.countingConversions(s.slottedModel())
	}
	return nil
}

// evicts reports whether a packet can be dropped after it has begun to wait.
func (s System) evicts() bool {
	b := s.Buffer
	return b != nil && b.Policy == DropOldest && b.Packets != units.Unlimited && b.Packets > units.Limit(s.Wavelengths)
}

// solve applies a model, which may be nil, to every output.
func (s System) solve(ctx context.Context, model *exactModel) Prediction {
	if model == nil {
		return Prediction{}
	}
	all := s.groups()
	if s.sharesPlaces() { // the node is then solved as one, and gives the figures of its mean output
		all = []OutputGroup{{s.Outputs, []Feed{{1, s.offered() / float64(s.Outputs)}}}}
	}
	var groups []OutputGroup
	var plans []plan
	var spent cost
	for _, g := range all {
		if g.Outputs == 0 || g.load() < negligible || ctx.Err() != nil {
			continue
		}
		p := model.plan(g)
		spent = cost{spent.nanoseconds + p.nanoseconds, p.bytes}
		if !spent.within(s.Work) {
			return spent.leftOut(model.name, s.Work)
		}
		groups, plans = append(groups, g), append(plans, p)
	}
	var whole totals
	classes := make([]totals, len(s.Classes))
	for i, p := range plans {
		f := p.solve(ctx)
		if ctx.Err() != nil {
			return Prediction{}
		}
		whole.add(groups[i], f)
		for c := range classes {
			classes[c].add(groups[i], f.ofClass(c, s.Classes[c].Share))
		}
	}
	m, notes := whole.model(s)
	m.Name, m.Params = model.name, s.params()
	for _, t := range classes {
		class, _ := t.model(s)
		m.Classes = append(m.Classes, class)
	}
	return Prediction{Exact: &m, Notes: notes}
}

// offered returns the load of a channel, summed over the outputs.
func (s System) offered() float64 {
	sum := 0.0
	for _, g := range s.groups() {
		sum += float64(g.Outputs) * g.load()
	}
	return sum
}

// ofClass returns the figures of class c, which has that share of the load.
func (f figures) ofClass(c int, share float64) figures {
	if f.classes != nil {
		return f.classes[c]
	}
	f.throughput *= share
	return f
}

// totals weigh outputs by their packets: the offered ones, or for the wait the delivered ones.
type totals struct {
	offered, lost, contended, carried, waited, converted float64
	bytesLost, segmented                                 float64

	unstable, conversionsKnown               bool
	contentionOpen, throughputOpen, waitOpen bool
}

func (t *totals) add(g OutputGroup, f figures) {
	offered, carried := float64(g.Outputs)*g.load(), float64(g.Outputs)*f.throughput
	t.offered += offered
	t.lost += offered * f.loss
	t.contended += offered * f.contention
	t.bytesLost += offered * f.byteLoss
	t.segmented += offered * f.segmented
	t.carried += carried
	t.waited += carried * float64(f.wait)
	if f.converted != nil {
		t.converted += offered * *f.converted
		t.conversionsKnown = true
	}
	t.unstable = t.unstable || f.unstable
	t.contentionOpen = t.contentionOpen || f.contentionOpen
	t.throughputOpen = t.throughputOpen || f.throughputOpen
	t.waitOpen = t.waitOpen || f.waitOpen
}

func (t totals) model(s System) (m Model, notes []string) {
	m.Loss = new(min(ratio(t.lost, t.offered), 1))
	if !t.throughputOpen {
		m.Throughput = new(min(t.carried/float64(s.Outputs), 1))
	}
	if !t.contentionOpen {
		m.Contention = new(min(ratio(t.contended, t.offered), 1))
	}
	if s.Segments {
		m.ByteLoss, m.Segmented = new(min(ratio(t.bytesLost, t.offered), 1)), new(min(ratio(t.segmented, t.offered), 1))
	}
	if t.conversionsKnown {
		m.Converted = new(min(t.converted/t.offered, 1))
	}
	switch {
	case t.unstable:
		notes = []string{"an unlimited queue is offered a load of 1 or more, so it has no mean wait"}
	case s.evicts():
		notes = []string{"with drop-oldest the exact model gives the loss, but not the wait"}
	case !t.waitOpen:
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

// amended returns m with a change to the figures of each output.
func amended(m *exactModel, change func(OutputGroup, figures) figures) *exactModel {
	return &exactModel{m.name, func(g OutputGroup) plan {
		p := m.plan(g)
		return plan{p.cost, func(ctx context.Context) figures { return change(g, p.solve(ctx)) }}
	}}
}
