package opsemu_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
)

// linesDesign loses about one packet in 20, and delays none by more than 376 ns in all.
const linesDesign = `switch: {inputs: 4, fdl: {lines: 2}}
framing: {slot: 128ns, guard: 8ns}
traffic: {model: bernoulli, load: 0.8}
run: {packets: 200k}
`

const queueDesign = `switch: {inputs: 4, buffer: {packets: unlimited}}
traffic: {load: 0.5}
run: {packets: 40k}
`

const rotorDesign = `switch: {inputs: 4, circuit: {schedule: rotor}}
framing: {slot: 2us, guard: 500ns}
traffic: {load: 0.3}
run: {packets: 20k}
`

// traceDesign plays trace.txt, in which inputs 0 and 1 send to output 0 in bursts of ten.
const traceDesign = `switch: {inputs: 2, buffer: {packets: unlimited}}
traffic: {model: trace, file: trace.txt}
`

func loadChanged(t testing.TB, text, changes string) opsemu.Design {
	t.Helper()
	folder := t.TempDir()
	var trace strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&trace, "%de-9 1500 %d 0\n", i/20*12000+i%20/2*120, i%2)
	}
	saveDesign(t, folder, "trace.txt", trace.String())
	d, err := opsemu.Load(saveDesign(t, folder, "design.yaml", text), strings.Fields(changes)...)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func runChanged(t testing.TB, text, changes string) *opsemu.Result {
	t.Helper()
	r, err := opsemu.Run(t.Context(), loadChanged(t, text, changes))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func contractNamed(r *opsemu.Result, name opsemu.ContractName) opsemu.Contract {
	return r.Contracts[slices.IndexFunc(r.Contracts, func(c opsemu.Contract) bool { return c.Name == name })]
}

// A verdictCase is a design with changes, and how one contract should fare.
type verdictCase struct {
	design, changes string
	name            opsemu.ContractName
	want            opsemu.Status
	reason          string
}

func (c verdictCase) check(t *testing.T, r *opsemu.Result) {
	t.Helper()
	if got := contractNamed(r, c.name); got.Status != c.want || !strings.Contains(got.Reason, c.reason) {
		t.Errorf("with %q, %s is %s (%s); want %s (%s)", c.changes, c.name, got.Status, got.Reason, c.want, c.reason)
	}
	if got := contractNamed(r, opsemu.DimensionsContract); got.Status != opsemu.Pass {
		t.Errorf("with %q: %s", c.changes, got.Reason)
	}
}

func TestVerdictsOfRuns(t *testing.T) {
	const (
		gap, guard, stability = opsemu.ModelGapContract, opsemu.GuardContract, opsemu.StabilityContract
		contention, coverage  = opsemu.ContentionContract, opsemu.CoverageContract
		pass, fail, unsure    = opsemu.Pass, opsemu.Fail, opsemu.Inconclusive
		jittery               = "switch.switching_time=5ns link.jitter=1ns link.cd=400ps link.pmd=100ps run.packets=20k "
	)
	for _, c := range []verdictCase{
		{linesDesign, "contracts.tolerance=15%", gap, pass, "within 15%"},
		{linesDesign, "contracts.tolerance=0.001%", gap, unsure, "interval"},
		{linesDesign, "switch.fdl.lines=30 traffic.load=0.6", gap, pass, ""}, // the loss is too rare to measure
		{linesDesign, "traffic.destinations=permutation", gap, pass, ""},
		{traceDesign, "link.length=100km", gap, fail, "Trust the measured form"},
		{rotorDesign, "switch.circuit.schedule=demand", gap, opsemu.NotApplicable, ""},

		{linesDesign, jittery, guard, pass, "guard_violation is 0.01"},
		{linesDesign, jittery + "link.hops=4", guard, fail, "10.8 ns of guard is needed, and there is 8 ns, which runs out at hop 2"},
		{linesDesign, jittery + "contracts.guard_min=8001ps", guard, fail, ""},
		{queueDesign, "switch.switching_time=1ns", guard, fail, ""},
		{queueDesign, "", guard, opsemu.NotApplicable, ""},

		{linesDesign, "switch.inputs=10 traffic.load=1 run.packets=2000", stability, fail, "load of 1,"},
		{queueDesign, "traffic.destinations=hotspot traffic.hot_share=0.6", stability, fail, "load of 1.2,"},
		{queueDesign, "switch.buffer.placement=input traffic.load=0.9", stability, fail, "keeps growing"},
		{queueDesign, "traffic.shaper.rate=10Gbps traffic.shaper.bucket=3kB", stability, fail, "the shaper of input"},
		{rotorDesign, "", stability, pass, "below 0.75"},
		{rotorDesign, "traffic.load=0.8 switch.buffer.packets=50", stability, fail, "below 0.75"},
		{rotorDesign, "traffic.destinations=permutation", stability, fail, "the circuit from input"},
		{traceDesign, "", stability, pass, "load of 0.2"},
		{traceDesign, "traffic.speedup=6", stability, fail, "load of 1.2"},
		{queueDesign, "traffic.model=incast traffic.message=30kB", stability, opsemu.NotApplicable, ""},

		{linesDesign, "", contention, opsemu.NotApplicable, ""},
		{linesDesign, "contracts.loss_max=10% contracts.p_cont_max=90% contracts.lat_p95_max=376ns", contention, pass, "lat_total_p95 is 376 ns"},
		{linesDesign, "contracts.loss_max=1% contracts.p_cont_max=90%", contention, fail, "loss is"},
		{linesDesign, "contracts.loss_max=10% contracts.p_cont_max=10%", contention, fail, "p_cont is"},
		{linesDesign, "contracts.lat_p95_max=375ns", contention, fail, "above the limit of 375 ns"},
		{linesDesign, "contracts.lat_p95_max=1ms run.packets=100", contention, unsure, "late packets"},
		{linesDesign, "contracts.loss_max=1e-12 switch.fdl.lines=60 traffic.load=0.3", contention, unsure, "loss is 0"},
		{queueDesign, "contracts.loss_max=0", contention, pass, ""},
		{queueDesign, "contracts.lat_p95_max=1s traffic.load=1.1", contention, fail, "keeps growing"},
		{traceDesign, "contracts.lat_p95_max=2us", contention, pass, ""},

		{traceDesign, "contracts.coverage_min=100%", coverage, pass, "100% of the file"},
		{traceDesign, "run.duration=600us", coverage, fail, "50% of the file"},
		{queueDesign, "traffic.model=all-to-all traffic.message=31kB contracts.coverage_min=1", coverage, pass, "100% of the messages"},
		{queueDesign, "run.duration=1ms contracts.window_max=50us", coverage, pass, ""},
		{queueDesign, "run.duration=1ms contracts.window_max=49us", coverage, fail, "window is 50 µs"},
	} {
		c.check(t, runChanged(t, c.design, c.changes))
	}
}

func TestVerdictsWithoutARun(t *testing.T) {
	for _, c := range []verdictCase{
		{linesDesign, "", opsemu.ModelGapContract, opsemu.NotApplicable, ""},
		{linesDesign, "link.cd=9ns", opsemu.GuardContract, opsemu.Fail, ""},
		{linesDesign, "switch.outputs=2", opsemu.StabilityContract, opsemu.Fail, ""},
		{queueDesign, "", opsemu.StabilityContract, opsemu.Pass, ""},
		{queueDesign, "switch.buffer.placement=input", opsemu.StabilityContract, opsemu.Inconclusive, "only a run"},
		{traceDesign, "traffic.speedup=20", opsemu.StabilityContract, opsemu.Fail, ""},
		{linesDesign, "contracts.loss_max=1e-12 switch.fdl.lines=60 traffic.load=0.3", opsemu.ContentionContract, opsemu.Pass, ""},
		{linesDesign, "contracts.loss_max=1e-3", opsemu.ContentionContract, opsemu.Fail, ""},
		{linesDesign, "contracts.loss_max=0.5 link.hops=2", opsemu.ContentionContract, opsemu.Inconclusive, "not measured"},
		{linesDesign, "contracts.window_max=1us", opsemu.CoverageContract, opsemu.Fail, ""},
	} {
		r, err := opsemu.Predict(t.Context(), loadChanged(t, c.design, c.changes))
		if err != nil {
			t.Fatal(err)
		}
		c.check(t, r)
	}
}

func TestOnlyWhatIsWrittenIsEnforced(t *testing.T) {
	for changes, want := range map[string]string{
		"traffic.speedup=6":                        "",
		"traffic.speedup=6 contracts={}":           "C60-1003",
		"traffic.speedup=6 contracts.tolerance=5%": "C60-1001C60-1003",
		"contracts.loss_max=0":                     "",
	} {
		var got string
		for _, c := range runChanged(t, traceDesign, changes).Unmet() {
			got += c.ID
		}
		if got != want {
			t.Errorf("with %s, %q are unmet; want %q", changes, got, want)
		}
	}
}

// The share of late packets and the histogram are counted apart, on the quick path and the slow one.
func TestThePercentileLimitAgreesWithTheQuantile(t *testing.T) {
	for _, changes := range []string{"link.length=1km ", "link.length=1km link.hops=3 ", "framing.slot=50ns "} {
		p95 := runChanged(t, queueDesign, changes).Quantiles[opsemu.LatTotal].P95.Time()
		for limit, want := range map[string]opsemu.Status{(p95 - 100_000).String(): opsemu.Fail, (p95 + 150_000).String(): opsemu.Pass} {
			verdictCase{"", changes + limit, opsemu.ContentionContract, want, ""}.check(t, runChanged(t, queueDesign, changes+"contracts.lat_p95_max="+limit))
		}
	}
}

func TestIndicatorsDescribeTheReplications(t *testing.T) {
	r := runChanged(t, linesDesign, "")
	delay, rho := r.Metrics[opsemu.LatTotal], r.Metrics[opsemu.Rho]
	below := func(m opsemu.Metric, limit float64, of func(float64) float64) (n int) {
		for _, s := range m.Samples {
			n += max(cmp.Compare(limit*(1+1e-12), of(s.Sum/s.Weight)), 0)
		}
		return n
	}
	if n := below(delay, float64(*r.SLIs.DeltaFormQueueP95), func(x float64) float64 { return math.Abs(x - *delay.Exact) }); n != 19 {
		t.Errorf("%d of 20 replications are within delta_form_queue_p95", n)
	}
	if n := below(rho, float64(*r.SLIs.RhoP95), math.Abs); n < 19 || *r.SLIs.RhoP95 > 0.82 {
		t.Errorf("%d of 20 replications are within a rho_p95 of %v", n, *r.SLIs.RhoP95)
	}
	// Each replication's 12,500 slots are used as if by coins that come up 3 times in 4, or a little steadier.
	if got, coins := float64(1-*r.SLIs.ThroughputStability), math.Sqrt(1./3/12_500); got < coins/3 || got > 2*coins {
		t.Errorf("throughput varies by %g; want about %g", got, coins)
	}
}
