package theory

import (
	"cmp"
	"context"
	"errors"

	"opsemu.example/opsemu/units"
)

// OPSSpec is an optical packet switch with uniform traffic and delay lines at its outputs.
type OPSSpec struct {
	Inputs, Outputs int
	Wavelengths     int     // among which a packet can be converted; 0 means 1
	Load            float64 // per input channel
	PacketTime      units.Time
	MaxDelay        units.Time // the longest line; 0 if there is none
}

// OPSResult holds the first-order figures of an optical packet switch.
type OPSResult struct {
	PCont  float64       // 1 − (1 − p/M)^N
	PSched float64       // 1 − exp(−μ·dmax): the chance that some delay covers an exponential conflict
	MuEff  float64       // μ·PSched, per second
	Wait   units.Seconds // that of M/M/1 at the rate MuEff, and at most MaxDelay
}

// OPS evaluates the formulas that specifications quote for an optical packet switch. They can be
// wrong by orders of magnitude: [Predict] gives exact figures beside them.
func OPS(o OPSSpec) (OPSResult, error) {
	if o.PacketTime <= 0 || o.MaxDelay < 0 {
		return OPSResult{}, errors.New("theory: the packet time must be above 0, and the longest delay 0 or more")
	}
	s := System{
		Inputs: o.Inputs, Outputs: o.Outputs, Wavelengths: cmp.Or(o.Wavelengths, 1), Load: o.Load,
		Slot: o.PacketTime, Conversion: FullConversion,
	}
	if o.MaxDelay > 0 {
		s.Delays = []units.Time{0, o.MaxDelay}
	}
	p, err := Predict(context.Background(), s)
	if err != nil {
		return OPSResult{}, err
	}
	return OPSResult{s.wanted(), p.Approx.Params["p_sched"], p.Approx.Params["mu_eff"], *p.Approx.Wait}, nil
}
