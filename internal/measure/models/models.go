// Package models describes a plan to package theory and to splitting, as far as they account for its
// keys, and carries their answers over to the users' packets.
package models

import (
	"context"
	"math"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/spec"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/theory"
	"opsemu.example/opsemu/units"
)

// A Prediction is what the models say of a plan.
type Prediction struct {
	Models  result.Models
	All     result.Class // with each metric that applies, with or without a value
	Classes []result.Class
	Notes   fault.Warnings
}

type modeller struct{ *plan.Plan }

// Predict solves the models that hold for a plan.
func Predict(ctx context.Context, p *plan.Plan) (Prediction, error) {
	m := modeller{p}
	solved, described, err := m.solve(ctx)
	if err != nil {
		return Prediction{}, err
	}
	prediction := Prediction{Models: result.Models{Exact: describe(solved.Exact), Approx: describe(solved.Approx)}}
	for _, note := range solved.Notes {
		if solved.TooLarge {
			prediction.Notes.Add(fault.ModelTooLarge, "run.model_work", "%s", note).
				Advise("run.model_work, such as 10, allows an exact model more time, and up to 4 GiB")
		} else {
			prediction.Notes.Add("model-incomplete", "", "%s", note)
		}
	}
	class := func(name string, stream *plan.Stream, traits part.Source, exact, approx *theory.Model) result.Class {
		var exactly, roughly figures
		if described {
			exactly, roughly = m.exactFigures(stream, exact), m.approxFigures(stream, approx)
		}
		c := result.Class{Name: name, Metrics: map[result.Quantity]result.Metric{}}
		for _, q := range result.Quantities() {
			if m.applies(traits, q) {
				c.Metrics[q] = result.Metric{Exact: exactly.get(q), Approx: roughly.get(q)}
			}
		}
		return c
	}
	prediction.All = class("", &p.Stream, p.Source, solved.Exact, solved.Approx)
	for i, name := range p.ClassNames() {
		member := p.MemberOf(i)
		described = described && !member.Shared
		prediction.Classes = append(prediction.Classes,
			class(name, &member.Stream, member.Traits, partOf(solved.Exact, i), partOf(solved.Approx, i)))
	}
	return prediction, m.addJobs(&prediction)
}

// solve also reports whether the models account for the design, if only for its fixed delays.
func (p modeller) solve(ctx context.Context) (solved theory.Prediction, described bool, err error) {
	switch {
	case p.Mixed(), p.Setup.Bursts():
	case p.Network != nil && granted(p.Design, networkKeys) && !p.Source.Once:
		solved, err = p.solveNetwork(ctx)
		return solved, true, err
	case granted(p.Design, approxKeys):
		if system, ok := p.system(); ok {
			solved, err = theory.Predict(ctx, system)
		}
		return solved, true, err
	}
	return solved, false, nil
}

// partOf returns what a model says of one class, or nil.
func partOf(m *theory.Model, class int) *theory.Model {
	if m == nil || class >= len(m.Classes) {
		return nil
	}
	return &m.Classes[class]
}

// applies reports whether a quantity means anything for some of a plan's traffic.
func (p modeller) applies(source part.Source, q result.Quantity) bool {
	switch q {
	case result.ByteLoss: // splitting counts only packets
		return !source.Calls && p.Run.Method != spec.Rare
	case result.SlotLoss:
		return p.Setup.Slot > 0
	case result.GuardViolation:
		return p.Guarded()
	case result.Converted:
		return p.Node.Converts
	case result.Electronic:
		return p.Node.Hybrid
	case result.Segmented:
		return p.Node.Segments
	case result.Sendings:
		return source.Resends
	case result.Deflected:
		return p.Deflects()
	case result.Reordered:
		return p.Setup.Ordering != tally.Unwatched
	case result.HopCount:
		return p.Network != nil || p.Node.Relays
	case result.FCT, result.Slowdown:
		return source.Flows
	case result.CompletionTime:
		return source.SomeOnce
	case result.TimeComputing, result.TimeSending, result.TimeCircuit, result.TimeQueued, result.TimeFibre:
		return source.SomeOnce && source.Flows
	}
	return true
}

func describe(m *theory.Model) *result.Model {
	if m == nil {
		return nil
	}
	return &result.Model{Name: m.Name, Params: m.Params}
}

// figures are one model's values for the whole design.
type figures map[result.Quantity]float64

func (f figures) get(q result.Quantity) *float64 {
	if value, ok := f[q]; ok {
		return &value
	}
	return nil
}

// nodeFigures carries a model of one node's own units over to the users' packets and the path.
func (p modeller) nodeFigures(stream *plan.Stream, m *theory.Model) figures {
	f, hops := figures{}, float64(p.Setup.Hops)
	if m == nil {
		return f
	}
	anywhere := func(share float64) float64 {
		if hops == 1 {
			return share
		}
		return -math.Expm1(hops * math.Log1p(-share))
	}
	if m.Loss != nil {
		f[result.SlotLoss] = anywhere(*m.Loss)
		if p.Whole() {
			f[result.Loss], f[result.PBlock] = f[result.SlotLoss], f[result.SlotLoss]
		}
	}
	if m.Contention != nil {
		f[result.PCont] = anywhere(*m.Contention)
	}
	if m.ByteLoss != nil && hops == 1 {
		f[result.ByteLoss] = *m.ByteLoss
	}
	if m.Segmented != nil && hops == 1 {
		f[result.Segmented] = *m.Segmented
	}
	if m.Converted != nil && hops == 1 && p.Whole() {
		f[result.Converted] = *m.Converted
	}
	if m.Throughput != nil && hops == 1 && p.Network == nil {
		f[result.Throughput] = *m.Throughput * float64(p.Node.Receivers)
		if p.Whole() {
			f[result.Goodput] = f[result.Throughput] * p.Sending(stream) / stream.Hold
		}
	}
	if m.Goodput != nil {
		f[result.Goodput] = *m.Goodput
	}
	if m.Wait != nil {
		f[result.LatQ] = hops * float64(*m.Wait)
	}
	return f
}

// addDelays puts the fixed parts of the delay beside lat_q, and sums them.
func (p modeller) addDelays(f figures, stream *plan.Stream, m *theory.Model) {
	hops := float64(p.Setup.Hops)
	f[result.LatProp] = hops * float64(units.Time(p.Link.Length).Seconds())
	if p.Network != nil {
		hops, f[result.LatProp] = m.Params["hops"], m.Params["delay"]
		f[result.HopCount] = hops
	}
	if p.Node.Relays && m != nil {
		hops = m.Params["hops"]
		f[result.HopCount], f[result.LatProp] = hops, hops*f[result.LatProp]
	}
	f[result.LatSw] = hops * float64(p.Switch.SwitchingTime.Seconds())
	if p.Node.Circuits {
		f[result.LatSw] = 0
	}
	f[result.LatProc] = hops * float64(p.Switch.ProcessingTime.Seconds())
	f[result.LatSer] = p.Sending(stream) / float64(units.Second)
	if p.Node.StoreAndForward {
		f[result.LatSer] *= hops
	}
	if wait, ok := f[result.LatQ]; ok {
		f[result.LatTotal] = f[result.LatProp] + f[result.LatSer] + f[result.LatSw] + wait + f[result.LatProc]
	}
}

func (p modeller) approxFigures(stream *plan.Stream, m *theory.Model) figures {
	f := p.nodeFigures(stream, m)
	if m != nil {
		p.addDelays(f, stream, m)
	}
	return f
}

func (p modeller) exactFigures(stream *plan.Stream, m *theory.Model) figures {
	s, f := &p.Setup, p.nodeFigures(stream, m)
	if p.Network != nil && m == nil {
		return f
	}
	p.addDelays(f, stream, m)
	_, modelled := f[result.LatQ]
	uneven := p.Node.Segments || p.Traffic.Classes != nil && !p.Lossless() && (stream == &p.Stream || s.Treats.Preempt())
	if (!modelled || uneven) && (!stream.Offer.Sizes.Fixed() || !p.Source.Independent) { // loss may favour some sizes
		delete(f, result.LatSer)
		delete(f, result.LatTotal)
		delete(f, result.Goodput)
	}
	if p.Node.Relays { // a relayed packet pays each twice
		for _, q := range []result.Quantity{result.LatProp, result.LatSer, result.LatSw, result.LatProc} {
			delete(f, q)
		}
	}
	if b := p.Switch.Buffer; b != nil && b.Overflow == opswitch.DropOldest && s.Wavelengths > 1 {
		delete(f, result.PCont) // an evicted packet met a rival, whatever it found on arrival
	}
	if !p.Offer.Framed && p.Source.Independent && !p.Offsets() &&
		(p.Traffic.Classes == nil || p.Source.Process != part.Unknown) {
		f[result.LatAccess], f[result.Rho] = 0, stream.Load*float64(s.Inputs)/float64(p.Receivers)/p.Capacity()
		if total, ok := f[result.LatTotal]; ok {
			f[result.LatEndToEnd] = total
		}
	}
	f[result.GuardViolation] = theory.GuardViolation(theory.GuardSpec{
		Guard: p.Framing.Guard, Switching: p.Switch.SwitchingTime, CD: p.Link.CD, PMD: p.Link.PMD, Jitter: p.Link.Jitter,
	})
	return f
}
