package theory

import (
	"math"

	"opsemu.example/opsemu/units"
)

// GuardSpec is a guard time, and what uses it up.
type GuardSpec struct {
	Guard, Switching units.Time
	CD, PMD          units.Time // residual dispersion
	Jitter           units.Time // the standard deviation of a Gaussian timing error
}

// GuardViolation returns the share of slots in which the size of the timing error, the dispersion
// and the switching time add up to more than the guard.
func GuardViolation(g GuardSpec) float64 {
	margin := float64(g.Guard) - float64(g.Switching) - float64(g.CD) - float64(g.PMD)
	switch {
	case margin < 0:
		return 1
	case g.Jitter == 0:
		return 0
	}
	return math.Erfc(margin / (math.Sqrt2 * math.Abs(float64(g.Jitter))))
}
