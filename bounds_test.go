package opsemu_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

func TestBoundsFollowTheirFormulas(t *testing.T) {
	const shaped = "traffic.model=onoff traffic.burst=20 traffic.load=0.1 traffic.shaper.rate=20Gbps traffic.shaper.bucket=15kB run.packets=2000 "
	ns := func(s *units.Seconds) string {
		if s == nil {
			return "-"
		}
		return fmt.Sprintf("%.0f", *s*1e9)
	}
	for _, c := range []struct{ design, changes, want string }{ // d_max, its quoted form, and t_guard_budget
		{linesDesign, "run.packets=100 link.jitter=2ns", "256 - 260"},
		{linesDesign, "run.packets=100 switch.fdl.placement=recirculating switch.fdl.loops=3 link.hops=2", "1536 - 1536"},
		{linesDesign, "run.packets=100 switch.fdl.lines=0", "0 - 0"},
		{queueDesign, "", "- - -"},
		{queueDesign, shaped, "4800 24000 4800"},
		{queueDesign, shaped + "traffic.destinations=permutation", "1200 1500 1200"},
		{queueDesign, shaped + "framing.slot=128ns framing.guard=8ns", "5248 35037 5248"}, // 93.75 Gb/s, and one slot
		{queueDesign, shaped + "framing.slot=128ns framing.guard=8ns traffic.size=750B", "- 35037 -"},
		{queueDesign, shaped + "framing.guard=30ns", "6000 24000 6000"},
		{queueDesign, shaped + "traffic.shaper.rate=30Gbps", "- - -"},
		{queueDesign, shaped + "switch.buffer.placement=input", "- - -"},
		{rotorDesign, shaped, "9620 28500 9620"}, // 12 packets in each cycle of 6 µs, after 4.62 µs
	} {
		b := runChanged(t, c.design, c.changes).Bounds
		if got := ns(b.DMax) + " " + ns(b.DMaxApprox) + " " + ns(b.TGuardBudget); got != c.want {
			t.Errorf("with %s: got %s, want %s", c.changes, got, c.want)
		}
	}
}

// Each input of the trace sends ten packets back to back: 15 kB, less the 2.7 kB of tokens that come meanwhile.
func TestTheQuotedShaperDelayIsNoBound(t *testing.T) {
	r := runChanged(t, traceDesign, "traffic.shaper.rate=20Gbps traffic.shaper.bucket=3kB")
	b, longest := r.Bounds, r.Quantiles[opsemu.LatAccess].Max
	if *b.InputBurst != 12_300 || b.WShaper.Time() != 3720_000 || longest.Time() != 3720_000 || b.WShaperApprox.Time() != 300_000 || *b.BMax != 6000 {
		t.Errorf("a burst of %v B waited %v, under a bound of %v, quoted as %v; b_max is %v", *b.InputBurst, longest, b.WShaper, b.WShaperApprox, *b.BMax)
	}
}

// At light load no hop delays 5% of the packets, but the path does.
func TestAPathIsComposedFromItsHops(t *testing.T) {
	r := runChanged(t, linesDesign, "traffic.load=0.08 link.hops=4 run.packets=20k")
	path, wait := r.Bounds.Path, r.Metrics[opsemu.LatQ]
	if path.P95 != r.Quantiles[opsemu.LatQ].P95 || path.P95.Time() != 128_000 || path.P95Approx != 0 || !strings.Contains(path.Convention, "convolves") {
		t.Errorf("got %+v; the measured p95 is %v", path, r.Quantiles[opsemu.LatQ].P95)
	}
	if math.Abs(float64(path.Mean)-*wait.Measured) > wait.CI95[1]-*wait.Measured {
		t.Errorf("the hops' means add up to %v, and the measured is %g", path.Mean, *wait.Measured)
	}
}

// drawShaped returns changes that make a random design whose sources press hard on their buckets.
func drawShaped(t *rapid.T, trace string) []string {
	pick := func(choices ...string) string { return " " + rapid.SampledFrom(choices).Draw(t, "choice") }
	ports := rapid.IntRange(2, 5).Draw(t, "ports")
	rate := rapid.SampledFrom([]float64{0.02, 0.1, 0.3, 0.6, 0.75, 0.9, 1}).Draw(t, "share") * 100 / float64(ports)
	load := fmt.Sprintf(" traffic.load=%g", 0.9*rate/100)
	changes := fmt.Sprintf("seed=%d switch.inputs=%d traffic.shaper.rate=%gGbps", rapid.Uint64().Draw(t, "seed"), ports, rate) +
		pick("switch.wavelengths=1", "switch.wavelengths=2", "switch.wavelengths=6") +
		pick("traffic.shaper.bucket=1500B", "traffic.shaper.bucket=4kB", "traffic.shaper.bucket=20kB") +
		pick("", "", "traffic.shaper.action=police", "traffic.shaper.peak=60Gbps") +
		pick("", "", "switch.buffer.packets=12", "switch.buffer.packets=12 switch.buffer.overflow=drop-oldest", "switch.buffer.overflow=block") +
		pick("", "", "framing.guard=10ns", "framing.slot=128ns framing.guard=8ns", "framing.slot=50ns", "framing.slot=400ns framing.fill=pack",
			"framing.slot=1us framing.guard=100ns switch.circuit.schedule=rotor", "framing.slot=250ns switch.circuit.schedule=rotor",
			"switch.buffer=null switch.fdl.lines=3", "switch.buffer=null switch.fdl.lines=3 switch.fdl.placement=recirculating switch.fdl.loops=2 framing.slot=50ns")
	generated := load + pick("", "", "traffic.size=400B", "traffic.size_distribution=imix", "traffic.size=100B traffic.size_distribution=exponential") +
		pick("", "traffic.destinations=permutation", "traffic.destinations=hotspot traffic.hot_share=1", "link.hops=2")
	return strings.Fields(changes + pick(generated, generated+" traffic.model=onoff traffic.burst=30",
		"traffic.model=incast traffic.message=90kB", "traffic.model=all-to-all traffic.message=10kB", "traffic.model=trace traffic.file="+trace+load))
}

func TestNothingMeasuredExceedsItsBound(t *testing.T) {
	base := loadChanged(t, queueDesign, "run.packets=3000 run.replications=2 run.warmup=0")
	trace := loadChanged(t, traceDesign, "").Traffic.File
	checked := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		changes := drawShaped(t, trace)
		d, err := base.With(changes...)
		var r *opsemu.Result
		if err == nil {
			r, err = opsemu.Run(t.Context(), d)
		}
		if errors.Is(err, opsemu.ErrInput) {
			t.Skip("the draws do not go together")
		} else if err != nil {
			t.Fatal(err)
		}
		hold := func(name string, measured float64, bound *float64) {
			if bound == nil {
				return
			}
			if checked[name]++; measured > *bound*(1+1e-9) {
				t.Fatalf("%s is %g, but %g was measured with %v", name, *bound, measured, changes)
			}
		}
		hold("d_max", float64(r.Quantiles[opsemu.LatQ].Max), (*float64)(r.Bounds.DMax))
		hold("w_shaper", float64(r.Quantiles[opsemu.LatAccess].Max), (*float64)(r.Bounds.WShaper))
		if whole := d.Framing.Slot == 0 || d.Framing.Slot == 128_000 || d.Switch.Circuit != nil; whole && r.Backlog != nil && d.Traffic.SizeDistribution == "" && d.Traffic.Message != 10_000 {
			hold("b_max", float64(r.Backlog.Max)*float64(cmp.Or(d.Traffic.Size, 1500)), r.Bounds.BMax)
		}
		if c := contractNamed(r, opsemu.DimensionsContract); c.Status != opsemu.Pass {
			t.Fatalf("%s with %v", c.Reason, changes)
		}
	})
	if len(checked) < 3 {
		t.Errorf("only these bounds were put to the test: %v", checked)
	}
	t.Log(checked)
}
