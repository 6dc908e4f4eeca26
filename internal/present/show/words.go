package show

import (
	"fmt"
	"math"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// Meaning says in a few words what each quantity is.
var Meaning = map[opsemu.Quantity]string{
	opsemu.Loss: "packets dropped", opsemu.PBlock: "found no room", opsemu.PCont: "met a rival",
	opsemu.SlotLoss: "slots dropped", opsemu.Rho: "load per output", opsemu.Throughput: "outputs in use",
	opsemu.Goodput: "useful bits", opsemu.GuardViolation: "guard overrun",
	opsemu.LatTotal: "node and fibre", opsemu.LatProp: "fibre", opsemu.LatSer: "sending",
	opsemu.LatSw: "switching", opsemu.LatQ: "wait in the node", opsemu.LatProc: "processing",
	opsemu.LatAccess: "before the node", opsemu.LatEndToEnd: "all delays", opsemu.FCT: "flow completion",
	opsemu.Slowdown: "fct over the ideal", opsemu.CompletionTime: "start to last bit", opsemu.HopCount: "links crossed",
	opsemu.Converted: "passed a converter", opsemu.Electronic: "passed electronics",
	opsemu.Deflected: "left their route", opsemu.Reordered: "out of order",
}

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
	text := Value(q, m.Approx)
	for _, truth := range []*float64{m.Exact, m.Measured} {
		if m.Approx != nil && truth != nil {
			if gap := Gap(*m.Approx, *truth); gap != "" {
				text += " (" + gap + ")"
			}
			break
		}
	}
	return text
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
	return math.Abs(*m.Measured-value) > 2*reach+1e-4*value
}
