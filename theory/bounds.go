package theory

import (
	"errors"

	"opsemu.example/opsemu/units"
)

// FlowSpec is traffic held to a token bucket (σ, r), entering a FIFO server of rate R and latency T0.
type FlowSpec struct {
	Burst       units.Size // σ
	Rate        units.Rate // r
	ServiceRate units.Rate // R
	Latency     units.Time // T0
}

// FlowBounds are the worst cases of a FlowSpec.
type FlowBounds struct {
	Delay       units.Seconds  // σ/R + T0
	DelayApprox *units.Seconds // σ/(R − r) + T0, as commonly quoted; nil if r = R
	Backlog     float64        // σ + r·T0, in bytes
}

// NetworkCalculus bounds the delay and the backlog of f. If r is above R it returns [ErrUnstable].
func NetworkCalculus(f FlowSpec) (FlowBounds, error) {
	switch {
	case f.Burst < 0 || f.Latency < 0:
		return FlowBounds{}, errors.New("theory: burst and latency must be 0 or more")
	case !isRate(f.ServiceRate) || f.Rate != 0 && !isRate(f.Rate):
		return FlowBounds{}, errRate
	case f.Rate > f.ServiceRate:
		return FlowBounds{}, ErrUnstable
	}
	latency := f.Latency.Seconds()
	b := FlowBounds{
		Delay:   sendingTime(f.Burst, f.ServiceRate) + latency,
		Backlog: float64(f.Burst) + float64(f.Rate)/8*float64(latency),
	}
	if f.Rate < f.ServiceRate {
		b.DelayApprox = new(sendingTime(f.Burst, f.ServiceRate-f.Rate) + latency)
	}
	return b, nil
}

// ShaperSpec is a token bucket (σ, r) that sends at C, fed by traffic that keeps to (σin, r).
type ShaperSpec struct {
	Bucket     units.Size // σ
	Rate       units.Rate // r
	Peak       units.Rate // C
	InputBurst units.Size // σin
}

// ShaperBounds are the longest stays in a shaper.
type ShaperBounds struct {
	Delay       units.Seconds  // max((σin − σ)/r, σin/C)
	DelayApprox *units.Seconds // σ/(C − r), as commonly quoted, which is no bound; nil if r = C
}

// ShaperDelay bounds the delay in s. If r is above C it returns [ErrUnstable].
func ShaperDelay(s ShaperSpec) (ShaperBounds, error) {
	switch {
	case s.Bucket < 0 || s.InputBurst < 0:
		return ShaperBounds{}, errors.New("theory: bucket and input burst must be 0 or more")
	case !isRate(s.Rate) || !isRate(s.Peak):
		return ShaperBounds{}, errRate
	case s.Rate > s.Peak:
		return ShaperBounds{}, ErrUnstable
	}
	b := ShaperBounds{Delay: max(sendingTime(s.InputBurst-s.Bucket, s.Rate), sendingTime(s.InputBurst, s.Peak))}
	if s.Rate < s.Peak {
		b.DelayApprox = new(sendingTime(s.Bucket, s.Peak-s.Rate))
	}
	return b, nil
}

var errRate = errors.New("theory: a rate must be from 1e-30 to 1e30 bits per second")

func isRate(r units.Rate) bool { return between(r, 1e-30, 1e30) }

// sendingTime is Rate.Time without its rounding and its upper limit.
func sendingTime(size units.Size, rate units.Rate) units.Seconds {
	return units.Seconds(8 * float64(size) / float64(rate))
}
