package theory

import (
	"math"

	"opsemu.example/opsemu/units"
)

// approximate evaluates the usual first-order formula for s as it is written, right or wrong.
func (s System) approximate() *Model {
	m := &Model{Params: s.params()}
	rho, b := s.rho(), s.Buffer
	switch {
	case s.Rotor != nil:
		s.approximateRotor(m)
	case s.hasLines():
		s.approximateLines(m)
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
	shut := cycle - window + packet
	perWindow := math.Floor(window / packet * (1 + rounding))
	m.Name = "rotor at vanishing load"
	m.Wait, m.Goodput = new(units.Seconds(shut*shut/(2*cycle))), new(min(s.Load, perWindow*packet/slot))
	m.Params["cycle"], m.Params["window"] = cycle, window
}
