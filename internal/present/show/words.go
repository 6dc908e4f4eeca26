package show

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// leading are the quantities that the models are judged by.
var leading = []opsemu.Quantity{opsemu.Loss, opsemu.SlotLoss, opsemu.PCont, opsemu.LatQ}

// Exact names the exact model, and says whether the emulation agrees with it.
func Exact(r *opsemu.Result) string {
	switch {
	case r.Models.Exact != nil:
	case r.WarningDetails.Has(fault.ModelTooLarge):
		return "a model holds, but is too large to solve; see the warning."
	default:
		return "no model holds for this design."
	}
	text, compared := r.Models.Exact.Name+".", false
	for _, class := range Parts(r) {
		for _, q := range leading {
			m := class.Metrics[q]
			if m.CI95 == nil || m.Exact == nil {
				continue
			}
			if Disagrees(m, *m.Exact) {
				return fmt.Sprintf("%s The emulation disagrees with it on %v; try a longer run and warm-up.",
					text, Gauge{Class: class.Name, Quantity: q})
			}
			compared = true
		}
	}
	if compared {
		text += " The emulation agrees with it."
	}
	return text
}

// Approx names the approximation, with the figures that it rests on.
func Approx(r *opsemu.Result) string {
	m := r.Models.Approx
	if m == nil {
		return "none is usual for this design."
	}
	if scheduled, ok := m.Params["p_sched"]; ok {
		return fmt.Sprintf("%s, with p_sched %s and mu_eff %s/s.", m.Name, Ratio(scheduled), Ratio(m.Params["mu_eff"]))
	}
	return m.Name + "."
}

// Approximated gives an approximate value, with its gap to the exact one or else the measured one.
func Approximated(q opsemu.Quantity, m opsemu.Metric) string {
	if gap := ApproxGap(m); gap != "" {
		return Value(q, m.Approx) + " (" + gap + ")"
	}
	return Value(q, m.Approx)
}

// ApproxGap is the [Gap] from an approximate value to the exact one, or else to the measured one.
func ApproxGap(m opsemu.Metric) string {
	truth := cmp.Or(m.Exact, m.Measured)
	if m.Approx == nil || truth == nil {
		return ""
	}
	return Gap(*m.Approx, *truth)
}

// List joins words as a sentence does: a, b and c.
func List(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// Disagrees reports whether a measurement with an interval rules out a value. One 95% interval in
// twenty misses, so only twice its reach counts.
func Disagrees(m opsemu.Metric, value float64) bool {
	reach := max(m.CI95[1]-*m.Measured, *m.Measured-m.CI95[0])
	return math.Abs(*m.Measured-value) > 2*reach+1e-4*math.Abs(value)
}
