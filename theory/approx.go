package theory

import (
	"context"
	"math"

	"opsemu.example/opsemu/units"
)

// approximate evaluates the usual first-order formula for s as it is written, right or wrong. It
// returns nil if there is none.
func (s System) approximate(ctx context.Context) *Model {
	if s.Segments {
		return s.approximateSegmentation()
	}
	if len(s.Classes) > 0 {
		return s.approximateClasses(ctx)
	}
	m := &Model{Params: s.params()}
	rho, b := s.rho(), s.Buffer
	switch {
	case s.Rotor != nil && s.Dimensions > 0:
		s.approximateShale(m)
	case s.Rotor != nil:
		s.approximateRotor(m)
	case s.hasLines():
		s.approximateLines(m)
	case b != nil && b.AtInput:
		return s.approximateInputQueues()
	case s.sharesPlaces() && b.Policy != Block:
		s.Groups = nil
		return s.borrow(ctx, &exactModel{"shared Markov queues", s.planShared})
	case b != nil && (b.Packets == units.Unlimited || b.Policy == Block): // blocking loses nothing either
		s.approximateUnlimited(m)
	case b != nil:
		f := markovQueue(rho, s.holding(), 1, b.Packets)
		m.Name, m.Loss, m.Wait = "M/M/1/K", &f.loss, &f.wait
	case s.Conversion != NoConversion:
		loss, _ := erlangB(s.Wavelengths, float64(s.Wavelengths)*rho)
		m.Name, m.Loss, m.Wait = "Erlang B", &loss, new(units.Seconds)
	default:
		m.Name, m.Loss, m.Contention, m.Wait = "output occupancy", new(s.wanted()), new(s.wanted()), new(units.Seconds)
	}
	return m
}

// borrow takes the losses and waits of an exact model whose assumptions s need not meet. It returns
// nil if that would not be quick.
func (s System) borrow(ctx context.Context, model *exactModel) *Model {
	s.Groups, s.Work = nil, s.Work/10
	m := s.solve(ctx, model).Exact
	if m == nil {
		return nil
	}
	m.Throughput, m.Contention = nil, nil
	for c, class := range m.Classes {
		m.Classes[c] = Model{Loss: class.Loss, Wait: class.Wait}
	}
	return m
}

// approximateClasses picks the formula for what sets the classes furthest apart.
func (s System) approximateClasses(ctx context.Context) *Model {
	tiers, b := s.tiers(byPriority), s.Buffer
	reserves := tiers[len(tiers)-1].reserve > 0
	isolated := s.preemptors(tiers) > 0 || s.Slot > 0 && len(tiers) > 1 && !reserves
	switch {
	case s.Rotor != nil, s.hasLines(), b != nil && (b.AtInput || b.Packets == units.Unlimited || b.Policy == Block):
	case b == nil && len(s.tiers(byOffset)) > 1:
		return s.borrow(ctx, s.isolationModel("Erlang B with isolated classes", s.tiers(byOffset)))
	case s.sharesPlaces() && (reserves || s.preemptors(tiers) > 0):
		return nil
	case isolated && (b == nil || s.preemptors(tiers) > 0):
		return s.borrow(ctx, s.isolationModel("Markov queue with isolated classes", tiers))
	case reserves:
		return s.borrow(ctx, s.reserveModel(tiers))
	}
	whole := s
	whole.Classes = nil
	m := whole.approximate(ctx)
	if m == nil {
		return nil
	}
	m.Classes = make([]Model, len(s.Classes))
	for _, t := range tiers {
		for _, c := range t.classes {
			m.Classes[c] = whole.approximateTier(ctx, *m, t)
		}
	}
	if s.hasLines() && reserves {
		s.averageClasses(m)
	}
	return m
}

// approximateTier adapts the approximation of the whole to the classes of one priority.
func (s System) approximateTier(ctx context.Context, whole Model, t tier) Model {
	m := Model{Loss: whole.Loss, Contention: whole.Contention, Wait: whole.Wait}
	switch rho := s.rho(); {
	case t.share >= 1-rounding:
	case s.hasLines():
		s.Delays = s.Delays[:max(len(s.Delays)-t.reserve, 1)]
		shorter := s.approximate(ctx)
		m.Loss, m.Wait = shorter.Loss, shorter.Wait
	case s.Buffer == nil: // bufferless, or a rotor at vanishing load: there is nobody to overtake
	case m.Wait == nil, rho >= 1-rounding, s.Buffer.AtInput:
		m.Wait = nil
	default:
		m.Wait = new(*m.Wait * units.Seconds((1-rho)*t.stretch(rho)))
	}
	return m
}

// averageClasses sets the loss and the wait of the whole from those of its classes.
func (s System) averageClasses(m *Model) {
	var lost, delivered, waited float64
	for c, class := range m.Classes {
		packets := s.packetShare(c)
		lost += packets * *class.Loss
		delivered += packets * (1 - *class.Loss)
		waited += packets * (1 - *class.Loss) * float64(*class.Wait)
	}
	m.Loss, m.Wait = new(min(lost, 1)), new(units.Seconds(ratio(waited, delivered)))
}

// wanted returns 1 − (1 − p/M)^N, the chance that some input wants an output.
func (s System) wanted() float64 {
	return -math.Expm1(float64(s.Inputs) * math.Log1p(-min(s.Load/float64(s.Outputs), 1)))
}

func (s System) approximateLines(m *Model) {
	longest := float64(s.Delays[len(s.Delays)-1].Seconds())
	if s.Recirculating {
		longest *= float64(max(s.Loops, 1))
	}
	mu := float64(s.servers()) / float64(s.holding())
	scheduled := -math.Expm1(-mu * longest)
	muEff, rhoEff := mu*scheduled, s.rho()/scheduled
	wait := longest
	if rhoEff < 1 {
		wait = min(rhoEff/(muEff*(1-rhoEff)), longest)
	}
	m.Name = "effective-rate M/M/1"
	m.Loss, m.Contention, m.Wait = new(math.Exp(-mu*longest)), new(s.wanted()), new(units.Seconds(wait))
	m.Params["p_sched"], m.Params["mu_eff"], m.Params["rho_eff"], m.Params["d_max"] = scheduled, muEff, rhoEff, longest
}

func (s System) approximateUnlimited(m *Model) {
	rho, factor := s.rho(), 1.0
	m.Name, m.Loss = "M/M/1", new(0.0)
	if s.Slot > 0 || s.Service.fixed() {
		m.Name, factor = "M/D/1 as quoted", rho/2
	}
	if rho < 1-rounding {
		m.Wait = new(s.holding() * units.Seconds(factor*rho/(1-rho)))
	}
}

func (s System) approximateRotor(m *Model) {
	slot, window := float64(s.Rotor.Slot.Seconds()), float64((s.Rotor.Slot - s.Rotor.Guard).Seconds())
	cycle, packet := float64(s.Inputs-1)*slot, float64(s.holding())
	// The wavelengths are staggered by whole slots. A packet that comes in the time shut before one of
	// their windows waits half of that on average.
	wait, rows := 0.0, s.Inputs-1
	for w := range s.Wavelengths {
		if gap := (w+1)*rows/s.Wavelengths - w*rows/s.Wavelengths; gap > 0 {
			shut := float64(gap)*slot - window + packet
			wait += shut * shut / (2 * cycle)
		}
	}
	m.Name = "rotor at vanishing load"
	m.Wait, m.Goodput = new(units.Seconds(wait)), new(min(s.Load, s.openShare()))
	m.Params["cycle"], m.Params["window"] = cycle, window
}

// openShare returns the share of a rotor's time that whole packets can fill.
func (s System) openShare() float64 {
	window, packet := float64((s.Rotor.Slot - s.Rotor.Guard).Seconds()), float64(s.holding())
	return math.Floor(window/packet*(1+rounding)) * packet / float64(s.Rotor.Slot.Seconds())
}

// approximateShale has each packet change each of h digits twice, unless the digit is right already
// (Amir et al., STOC 2022).
func (s System) approximateShale(m *Model) {
	dimensions := float64(s.Dimensions)
	base := math.Round(math.Pow(float64(s.Inputs), 1/dimensions))
	hops := 2 * dimensions * (base - 1) / base
	m.Name, m.Goodput = "Shale with spraying", new(min(s.Load, s.openShare()/hops))
	m.Params["hops"], m.Params["capacity"] = hops, s.openShare()/hops
}
