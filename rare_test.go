package opsemu_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

// rareDesign has too few unsplit packets to settle any loss.
const rareDesign = `switch: {inputs: 16}
traffic: {load: 0.5}
run: {method: rare, packets: 1k}
`

// Changes to rareDesign, with spaces between them.
const (
	withSlots       = "framing.slot=128ns "
	withBernoulli   = withSlots + "traffic.model=bernoulli "
	withBursts      = withSlots + "traffic.model=onoff traffic.burst=4 "
	withExponential = "traffic.size_distribution=exponential "
	withVoids       = "switch.fdl.scheduler=void-filling "
	withRange       = "switch.conversion.mode=limited "
	withShared      = "switch.buffer.placement=shared "
	withClasses     = `traffic.classes=[{"name":"gold","share":0.3,"priority":1},{"name":"bulk","share":0.7}] `
	withConversion  = "switch.conversion.mode=full "
)

func runRare(t testing.TB, changes string) *opsemu.Result {
	t.Helper()
	return designtest.Run(t, rareDesign, strings.Fields(changes)...)
}

// runSplit is runRare for a design whose loss splitting must measure.
func runSplit(t testing.TB, changes string) (loss opsemu.Metric, standardError float64) {
	t.Helper()
	r := runRare(t, changes)
	if s := r.Splitting; s.Packets == 0 || s.PlainPackets == nil {
		t.Fatalf("%s: splitting measured nothing: %q", changes, r.Warnings)
	}
	loss = r.Metrics[opsemu.Loss]
	return loss, (loss.CI95[1] - loss.CI95[0]) / 4
}

func TestRareLossMatchesTheExactModels(t *testing.T) {
	for _, changes := range []string{
		withBernoulli + "switch.fdl.lines=12",
		withBernoulli + withVoids + "switch.fdl.delays=[128ns,256ns,512ns,1024ns] traffic.load=0.3",
		withBernoulli + withConversion + "switch.wavelengths=64 traffic.load=0.6",
		withBernoulli + "switch.wavelengths=4 switch.buffer.packets=12 traffic.skip_self=true",
		withBernoulli + "switch.fdl.lines=20 traffic.load=0.99",
		withExponential + "switch.buffer.packets=14",
		"traffic.size_distribution=imix switch.buffer.packets=12 framing.guard=5ns",
		withConversion + "switch.wavelengths=8 traffic.load=0.2",
		withExponential + withShared + "switch.inputs=4 switch.buffer.packets=24",
		withExponential + withConversion + "switch.wavelengths=16 switch.conversion.converters=8 traffic.load=0.15",
		withBernoulli + withConversion + "switch.wavelengths=16 switch.conversion.converters=6 traffic.load=0.2",
		withBernoulli + withRange + "switch.wavelengths=8 switch.conversion.range=2 switch.conversion.choice=matching traffic.load=0.1",
	} {
		loss, standardError := runSplit(t, changes+" run.precision=20%")
		designtest.Near(t, changes, *loss.Measured, *loss.Exact, standardError)
	}
}

func TestRareLossMatchesPlainEmulationWhereNoModelIsExact(t *testing.T) {
	for _, changes := range []string{
		withExponential + withVoids + "switch.fdl.lines=8",
		withExponential + withVoids + withConversion + "switch.wavelengths=4 switch.fdl.lines=2 traffic.load=0.6",
		withExponential + "switch.buffer.bytes=12kB switch.wavelengths=2",
		withSlots + "switch.fdl.lines=3 traffic.load=0.6",
		withSlots + withConversion + "switch.wavelengths=8",
		withBursts + "traffic.size_distribution=imix switch.buffer.bytes=4kB",
		withBernoulli + withShared + "switch.inputs=4 switch.buffer.packets=6",
		withExponential + withRange + "switch.wavelengths=8 switch.conversion.range=1 traffic.load=0.2",
		withBernoulli + withConversion + "switch.wavelengths=4 switch.conversion.converters=1 switch.fdl.lines=2",
		withBernoulli + withRange + "switch.wavelengths=8 switch.conversion.range=1 switch.conversion.converters=2 switch.fdl.lines=1",
	} {
		loss, standardError := runSplit(t, changes+" run.precision=10%")
		plain := runRare(t, changes+" run.method=plain run.packets=250k").Metrics[opsemu.Loss]
		designtest.Near(t, changes, *loss.Measured, *plain.Measured, math.Hypot(standardError, (plain.CI95[1]-plain.CI95[0])/4))
	}
}

// Each of these has a loss that one crowded slot brings about, which the levels must lead to.
func TestSplittingFindsTheLossOfManyWavelengthsWithLines(t *testing.T) {
	const short = withBernoulli + "switch.inputs=8 run.precision=40% run.max_packets=20M "

	// A separate program lost 937 of 15G packets here, and played every one.
	loss, standardError := runSplit(t, short+withConversion+
		"switch.wavelengths=32 switch.conversion.converters=15 switch.fdl.lines=2 traffic.load=0.8")
	designtest.Near(t, "a pool", *loss.Measured, 937/15e9, standardError)

	gold := runRare(t, short+withConversion+withClasses+"switch.wavelengths=16 switch.fdl.lines=2 traffic.load=0.95").
		Classes[0].Metrics[opsemu.Loss]
	if gold.CI95[0] == 0 {
		t.Errorf("the higher priority has only a bound: %v", *gold.CI95)
	}
	designtest.Near(t, "the higher priority", *gold.Measured, *gold.Exact, (gold.CI95[1]-gold.CI95[0])/4)

	for _, changes := range []string{
		withRange + "switch.wavelengths=16 switch.conversion.range=1 switch.fdl.lines=3 traffic.load=0.6",
		withRange + withClasses + "switch.wavelengths=8 switch.conversion.range=2 traffic.load=0.1",
		withConversion + withClasses + "switch.wavelengths=16 switch.conversion.converters=4 traffic.load=0.2",
	} {
		if r := runRare(t, short+changes); r.Splitting.PlainPackets == nil || r.Splitting.Packets > 4e6 {
			t.Errorf("%s took %d packets: %q", changes, r.Splitting.Packets, r.Warnings)
		}
	}
}

func TestEachClassHasItsOwnRareLoss(t *testing.T) {
	for _, changes := range []string{
		withExponential + withConversion + "switch.wavelengths=16 traffic.classes[gold].reserve=5",
		withBernoulli + "switch.fdl.lines=8 traffic.load=0.8 traffic.classes[gold].reserve=3",
		withBernoulli + "switch.buffer.packets=6 traffic.classes[gold].reserve=2",
		withBernoulli + withConversion + "switch.wavelengths=8",
	} {
		r := runRare(t, withClasses+changes+" run.precision=20%")
		for _, class := range append(r.Classes, opsemu.Class{Metrics: r.Metrics}) {
			loss := class.Metrics[opsemu.Loss]
			if precision := (loss.CI95[1] - loss.CI95[0]) / 2 / *loss.Exact; precision > 0.4 {
				t.Errorf("%s: %q has only %v", changes, class.Name, *loss.CI95)
			}
			designtest.Near(t, changes+" "+class.Name, *loss.Measured, *loss.Exact, (loss.CI95[1]-loss.CI95[0])/4)
		}
	}
}

// coverageDesigns have exact models, and lose about 1e-9 when their last key has the given size.
var coverageDesigns = []struct {
	name, changes string
	size          int
}{
	{"slotted", withBernoulli + "traffic.load=0.8 switch.fdl.lines", 41},
	{"bursty", withBursts + "switch.inputs=4 traffic.load=0.3 switch.fdl.lines", 60},
	{"exponential", withExponential + "traffic.load=0.3 switch.fdl.lines", 36},
	{"shared", withExponential + withShared + "switch.inputs=4 switch.buffer.packets", 39},
	{"pool", withBernoulli + withConversion + "switch.wavelengths=32 traffic.load=0.2 switch.conversion.converters", 10},
	{"range", withBernoulli + withRange + "switch.wavelengths=16 switch.conversion.choice=matching traffic.load=0.085 switch.conversion.range", 4},
	{"class", withClasses + withExponential + withConversion + "switch.wavelengths=32 traffic.load=0.6 traffic.classes[gold].reserve", 12},
}

// measureSeed returns one seed's loss over the exact one, and whether its interval covers that.
// With classes it is the first one's loss.
func measureSeed(t testing.TB, changes string, size, seed int, precision string) (ratio float64, covered bool) {
	r := runRare(t, fmt.Sprintf("%s=%d seed=%d run.precision=%s", changes, size, seed, precision))
	loss := append(r.Classes, opsemu.Class{Metrics: r.Metrics})[0].Metrics[opsemu.Loss]
	return *loss.Measured / *loss.Exact, loss.CI95[0] <= *loss.Exact && *loss.Exact <= loss.CI95[1]
}

// This is BenchmarkRareCoverage with a third of the size.
func TestRareIntervalsCoverTheExactLoss(t *testing.T) {
	const seeds = 5
	misses := 0
	for _, c := range coverageDesigns {
		var ratios []float64
		for seed := range seeds {
			ratio, covered := measureSeed(t, c.changes, c.size/3, seed, "20%")
			if ratios = append(ratios, ratio); !covered {
				misses++
			}
		}
		designtest.Mean(t, c.name+": measured over exact", ratios, 1)
	}
	if misses > 6 { // honest intervals do that once in 650 tries
		t.Errorf("%d of %d intervals miss the exact loss", misses, seeds*len(coverageDesigns))
	}
}

// BenchmarkRareCoverage takes a new seed each time. Run it with -benchtime 100x.
func BenchmarkRareCoverage(b *testing.B) {
	for _, c := range coverageDesigns {
		b.Run(c.name, func(b *testing.B) {
			var seeds, hits, ratios float64
			for ; b.Loop(); seeds++ {
				ratio, covered := measureSeed(b, c.changes, c.size, int(seeds), "15%")
				if ratios += ratio; covered {
					hits++
				}
			}
			b.ReportMetric(100*hits/seeds, "%-covered")
			b.ReportMetric(ratios/seeds, "measured/exact")
		})
	}
}

func TestARareResultKeepsCopiesOutOfItsCounts(t *testing.T) {
	const changes = withBernoulli + "switch.fdl.lines=12 run.packets=20k contracts.loss_max=1e-6"
	r, plain := runRare(t, changes), runRare(t, changes+" run.method=plain")
	if r.Packets.Offered != plain.Packets.Offered || r.Packets.Dropped != 0 || *r.Metrics[opsemu.LatQ].Measured != *plain.Metrics[opsemu.LatQ].Measured {
		t.Errorf("the packets are %+v, and in a plain run %+v", r.Packets, plain.Packets)
	}
	loss := r.Metrics[opsemu.Loss]
	precision := loss.CI95[1] / *loss.Measured - 1
	if precision > 0.1 || len(r.Warnings) > 0 || *r.Metrics[opsemu.PBlock].Measured != *loss.Measured {
		t.Errorf("the loss is %v in %v, with the warnings %q", *loss.Measured, *loss.CI95, r.Warnings)
	}
	if losses := *r.Splitting.PlainPackets * *loss.Measured; math.Abs(1.96/math.Sqrt(losses)-precision) > 1e-3 {
		t.Errorf("the %v losses of a plain run would not give a precision of %v", losses, precision)
	}
	if got, without := contractNamed(r, opsemu.ContentionContract).Status, contractNamed(plain, opsemu.ContentionContract).Status; got != opsemu.Pass || without != opsemu.Inconclusive {
		t.Errorf("the loss contract is %v, and in a plain run %v", got, without)
	}
	runsAgain(t, r)
}

func TestRareRunsThatSplitNothing(t *testing.T) {
	for changes, warning := range map[string]string{
		"run.packets=20k": "", // a third are lost
		"run.packets=20k switch.buffer.packets=unlimited": "nothing to measure",
	} {
		r := runRare(t, changes)
		if r.Splitting.Packets != 0 || warning == "" && len(r.Warnings) > 0 || warning != "" && !designtest.Warns(r, warning) {
			t.Errorf("%s: %+v, with the warnings %q", changes, r.Splitting, r.Warnings)
		}
	}
}

func TestALossOutOfReachIsBounded(t *testing.T) {
	for _, c := range []struct {
		changes, warning string
		below            float64
	}{
		{"switch.fdl.lines=100 traffic.load=0.3", "too small to reach", 1e-20},
		{"switch.fdl.lines=4 switch.inputs=1 run.max_packets=1M", "only that it is below", 0.1}, // one input never contends
		{"switch.fdl.lines=56 traffic.load=0.8 run.max_packets=200k", "run.max_packets", 0.1},
		{"switch.fdl.lines=56 run.max_packets=2k", "run.max_packets", 0.1},
	} {
		r := runRare(t, withBernoulli+c.changes)
		loss := r.Metrics[opsemu.Loss]
		if top := loss.CI95[1]; loss.CI95[0] != 0 || top <= *loss.Exact || top > c.below || r.Splitting.PlainPackets != nil || !designtest.Warns(r, c.warning) {
			t.Errorf("%s: %v is within %v, with the warnings %q", c.changes, *loss.Exact, *loss.CI95, r.Warnings)
		}
	}
}

func TestARareRunGivesUpOnAPrecision(t *testing.T) {
	r := runRare(t, withBernoulli+"switch.fdl.lines=4 run.precision=0.1% run.max_packets=500k")
	designtest.Measured(t, r, opsemu.Loss, *r.Metrics[opsemu.Loss].Exact)
	if r.Splitting.Packets > 600e3 || !designtest.Warns(r, "gave up") {
		t.Errorf("%d packets, with the warnings %q", r.Splitting.Packets, r.Warnings)
	}
}

func TestRareRefusesWhatItCannotSplit(t *testing.T) {
	path := designtest.Write(t, "design.yaml", rareDesign)
	for changes, key := range map[string]string{
		"traffic.model=onoff traffic.burst=4":                                              "traffic.model",
		"traffic.model=calls traffic.holding=1us":                                          "traffic.model",
		"traffic.destinations=permutation":                                                 "traffic.destinations",
		"traffic.skip_self=true switch.outputs=8":                                          "traffic.skip_self",
		"traffic.shaper.rate=90Gbps traffic.shaper.bucket=3kB":                             "traffic.shaper",
		withBursts + "traffic.burst_shape=1.5":                                             "traffic.burst_shape",
		"link.hops=2":                                                                      "link.hops",
		"switch.fdl.lines=2 switch.fdl.placement=recirculating":                            "switch.fdl.placement",
		"switch.buffer.packets=8 switch.buffer.placement=input":                            "switch.buffer.placement",
		"switch.buffer.packets=8 switch.buffer.overflow=drop-oldest":                       "switch.buffer.overflow",
		withConversion + "switch.conversion.converters=2 switch.conversion.shared_by=node": "switch.conversion.shared_by",
		withSlots + withConversion + "switch.conversion.converters=2":                      "traffic.model",
		withClasses + "traffic.classes[gold].size=64B":                                     "traffic.classes.size",
		withSlots + "framing.fill=pack":                                                    "framing.fill",
		withSlots + withExponential:                                                        "traffic.size_distribution",
		withSlots + "traffic.size=9kB traffic.load=0.1":                                    "traffic.size",
	} {
		designtest.Refused(t, path, strings.Fields(changes), key+": run.method rare needs", "set run.method to plain")
	}
}

func TestAPlainRunSuggestsSplittingWhereItApplies(t *testing.T) {
	for changes, want := range map[string]bool{
		"switch.fdl.lines=20":             true,
		"switch.fdl.lines=20 link.hops=2": false,
		"switch.fdl.lines=1":              false, // it sees enough losses
	} {
		r := runRare(t, withBernoulli+"run.method=plain run.packets=20k "+changes)
		if designtest.Warns(r, "run.method to rare") != want || r.Splitting != nil {
			t.Errorf("%s: the warnings are %q", changes, r.Warnings)
		}
	}
}

func TestSplittingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last units.Ratio
	runner := opsemu.Runner{Progress: func(done units.Ratio) {
		if done < last { // the unsplit packets are done
			cancel()
		}
		last = done
	}}
	d := designtest.Load(t, rareDesign, strings.Fields(withBernoulli+"switch.fdl.lines=800 traffic.load=0.99")...)
	if _, err := runner.Run(ctx, d); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
