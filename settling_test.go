package opsemu_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

const (
	slots    = "framing: {slot: 120ns}\n"
	expSizes = "traffic: {load: %v, size_distribution: exponential}\n"
)

// A settlingDesign has a load to fill in, and a figure that is slow to settle near saturation.
type settlingDesign struct {
	name, text      string
	moderate, heavy float64
	packets         int // at the heavy load
	figure          opsemu.Quantity
}

const (
	bernoulli   = slots + "traffic: {model: bernoulli, load: %v}\n"
	inputQueues = "switch: {inputs: 16, buffer: {placement: input, packets: unlimited}}"
	rotorSlots  = "framing: {slot: 1.32us, guard: 120ns}\n"
)

var settlingDesigns = []settlingDesign{
	{"output queues", expSizes + "switch: {inputs: 4, buffer: {packets: unlimited}}", 0.6, 0.97, 2e6, opsemu.LatQ},
	{"delay lines", bernoulli + "switch: {inputs: 8, fdl: {lines: 64}}", 0.6, 0.98, 2e6, opsemu.LatQ},
	{"shared buffer", expSizes + "switch: {inputs: 4, buffer: {placement: shared, packets: 200}}", 0.6, 0.97, 1e6, opsemu.LatQ},
	{"input queues", bernoulli + inputQueues, 0.4, 0.59, 1e6, opsemu.LatQ},
	{"iSLIP", bernoulli + "switch: {inputs: 8, buffer: {placement: voq, packets: unlimited}}", 0.5, 0.95, 2e6, opsemu.LatQ},
	{"fallback buffer", expSizes + "switch: {inputs: 4, buffer: {placement: fallback, packets: unlimited}}", 0.5, 0.9, 500e3, opsemu.LatQ},
	{"rotor", rotorSlots + "traffic: {load: %v}\nswitch: {inputs: 4, circuit: {}}", 0.5, 0.88, 1e6, opsemu.LatQ},
	{"two-hop rotor", rotorSlots + "traffic: {load: %v, destinations: permutation}\nswitch: {inputs: 4, circuit: {routing: two-hop}}",
		0.3, 0.59, 400e3, opsemu.LatQ},
	{"network", expSizes + "network: {topology: line, nodes: 3}\nlink: {length: 100m}\nswitch: {buffer: {packets: unlimited}}",
		0.6, 0.95, 600e3, opsemu.LatQ},
	// The outage is too brief to move the wait, whose truth is then the same for any length of run.
	{"an outage", bernoulli + inputQueues + "\nswitch.outages: [{output: 0, from: 0, to: 120ns}]", 0.4, 0.59, 500e3, opsemu.LatQ},
	{"one replication", bernoulli + inputQueues + "\nrun.replications: 1", 0.4, 0.59, 1e6, opsemu.LatQ},
	{"a job over background", slots + "switch: {inputs: 8, buffer: {placement: input, packets: unlimited}}\n" +
		"traffic.classes: [{name: job, model: incast, message: 3kB}, {name: rest, model: bernoulli, load: %v}]",
		0.4, 0.58, 0, opsemu.CompletionTime},
	{"resending", "switch: {inputs: 4}\ntraffic: {model: flows, file: SIZES, load: %v, resend_after: 20us}", 0.25, 0.4, 100e3, opsemu.FCT},
	{"burst assembly", "switch: {inputs: 4}\nframing: {fill: pack, timeout: 100us}\ntraffic: {load: %v}", 0.2, 0.5, 500e3, opsemu.Loss},
}

// at returns the design at a load.
func (c settlingDesign) at(t testing.TB, load float64, changes ...string) opsemu.Design {
	return designtest.Load(t, featureFiles(t).Replace(fmt.Sprintf(c.text, load)), changes...)
}

// short returns the design at a load, with so many packets if it has a length.
func (c settlingDesign) short(t testing.TB, load float64, packets string, changes ...string) opsemu.Design {
	if c.figure != opsemu.CompletionTime {
		changes = append(changes, "run.packets="+packets)
	}
	return c.at(t, load, changes...)
}

// truth returns the exact figure, or else that of one run which is 25 times as long as those that it
// judges, and warms up for much longer.
func (c settlingDesign) truth(t testing.TB, load float64, packets int) float64 {
	predicted, err := opsemu.Predict(t.Context(), c.at(t, load))
	if err != nil {
		t.Fatal(err)
	}
	if exact := predicted.Metrics[c.figure].Exact; exact != nil {
		return *exact
	}
	run := fmt.Sprintf("run={packets: %d, replications: 5, warmup: %v}", 25*packets, units.Time(packets)*4*units.Nanosecond)
	switch c.figure {
	case opsemu.CompletionTime:
		run = "run={replications: 500, warmup: 480us}" // The job must begin with a slot, as it does by default.
	case opsemu.Loss: // the timers keep their phases, so it needs many replications
		run = fmt.Sprintf("run={packets: %d, replications: %d, warmup: 500us}", 25*packets, 2000)
	}
	r, err := opsemu.Run(t.Context(), c.at(t, load, "seed=1000", run))
	if err != nil {
		t.Fatal(err)
	}
	return *r.Metrics[c.figure].Measured
}

// A standing counts the runs that covered the truth or were flagged, and those that were flagged.
type standing struct{ honest, flagged int }

func (c settlingDesign) standing(t testing.TB, d opsemu.Design, truth float64, seeds int) (s standing) {
	for d.Seed = range uint64(seeds) {
		r, err := opsemu.Run(t.Context(), d)
		if err != nil {
			t.Fatal(err)
		}
		interval := r.Metrics[c.figure].CI95
		flagged := !r.Window.Settled || r.WarningDetails.Has("short-run")
		if flagged {
			s.flagged++
		}
		if flagged || interval[0] <= truth && truth <= interval[1] {
			s.honest++
		}
	}
	return s
}

// This is BenchmarkSettling on two designs and a few seeds.
func TestShortRunsAreRightOrFlagged(t *testing.T) {
	const seeds = 10
	for _, i := range []int{0, 2} {
		c := settlingDesigns[i]
		heavy := c.standing(t, c.short(t, c.heavy, "20k", "run.warmup=20us"), c.truth(t, c.heavy, 0), seeds)
		moderate := c.standing(t, c.short(t, c.moderate, "200k"), c.truth(t, c.moderate, 0), seeds)
		if heavy.honest < seeds-3 || heavy.flagged == 0 || moderate.honest < seeds-3 || moderate.flagged > 2 {
			t.Errorf("%s: of %d runs, near saturation %+v, and at a moderate load %+v", c.name, seeds, heavy, moderate)
		}
	}
}

// On this seed the five replications' waits agree within 3%, while their batches of time differ far more.
func TestFewReplicationsThatAgreeByChanceGetNoNarrowInterval(t *testing.T) {
	r := designtest.Run(t, slots+"seed: 5\nswitch: {inputs: 16, buffer: {placement: input, packets: unlimited}}\n"+
		"traffic: {model: bernoulli, load: 0.595}\nrun: {packets: 1M, replications: 5, warmup: 3.9ms}")
	if wait := r.Metrics[opsemu.LatQ]; wait.CI95[1] < 1.06**wait.Measured {
		t.Errorf("the wait is %v, within %v", *wait.Measured, *wait.CI95)
	}
}

func TestPartsOfASlotAreNotTakenForDrift(t *testing.T) {
	for _, design := range []string{
		slots + "switch: {inputs: 16, wavelengths: 8}\nrun: {packets: 1k}",
		"framing: {slot: 12us}\nswitch: {inputs: 8, circuit: {schedule: max-weight}}\nrun: {packets: 1k}",
	} {
		r := designtest.Run(t, design, "traffic.load=0.4")
		if !r.Window.Settled || r.Window.Warmup > 1e-3 || !designtest.Warns(r, "too short") {
			t.Errorf("%s: %+v, with the warnings %q", design, r.Window, r.Warnings)
		}
	}
}

func TestARunThatDriftsIsLengthened(t *testing.T) {
	d := designtest.Load(t, fmt.Sprintf(settlingDesigns[4].text, 0.9), "run.packets=40k")
	first, err := d.Resolve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r, err := opsemu.Run(t.Context(), d)
	if err != nil || !r.Window.Settled || *r.Design.Run.Warmup < 2**first.Run.Warmup {
		t.Fatalf("from a warm-up of %v it came to %+v, %v", *first.Run.Warmup, r.Window, err)
	}
	runsAgain(t, r)
}

// BenchmarkSettling takes 100 seeds for each design and load. Run it with -benchtime 1x -timeout 0.
func BenchmarkSettling(b *testing.B) {
	for _, c := range settlingDesigns {
		for _, load := range []struct {
			name    string
			load    float64
			packets int
		}{{"moderate", c.moderate, 100_000}, {"heavy", c.heavy, c.packets}} {
			b.Run(c.name+"/"+load.name, func(b *testing.B) {
				for b.Loop() {
					s := c.standing(b, c.short(b, load.load, fmt.Sprint(load.packets)), c.truth(b, load.load, load.packets), 100)
					b.ReportMetric(float64(s.honest), "honest")
					b.ReportMetric(float64(s.flagged), "flagged")
				}
			})
		}
	}
}

func TestAShortRunPassesNoLimit(t *testing.T) {
	design := fmt.Sprintf(settlingDesigns[0].text, 0.995) // its true p95 is 72 µs
	r := designtest.Run(t, design, "run={packets: 4k, replications: 1, warmup: 0}", "contracts.lat_p95_max=1ms")
	for _, name := range []opsemu.ContractName{opsemu.ContentionContract, opsemu.ModelGapContract} {
		if c := contractNamed(r, name); c.Status != opsemu.Inconclusive {
			t.Errorf("%s is %v: %s", name, c.Status, c.Reason)
		}
	}
}

// Eight input queues carry 0.618.
const headOfLine = slots + "switch: {inputs: 8, buffer: {placement: input, packets: unlimited}}\n"

func overBackground(load float64) string {
	return fmt.Sprintf("traffic.classes: [{name: job, model: incast, message: 3kB}, {name: rest, model: bernoulli, load: %v}]\n", load)
}

func TestNothingHidesAnOverload(t *testing.T) {
	const steady = headOfLine + "traffic: {model: bernoulli, load: 0.65}\nrun.packets: 40k\n"
	for name, design := range map[string]string{
		"an outage":        steady + "switch.outages: [{output: 0, from: 50us, to: 51us}]",
		"one replication":  steady + "run.replications: 1",
		"two replications": steady + "run.replications: 2",
		"a job":            headOfLine + overBackground(0.7),
	} {
		r := designtest.Run(t, design, "run.max_packets=400k")
		if c := contractNamed(r, opsemu.StabilityContract); c.Status == opsemu.Pass || r.Window.Settled || r.Metrics[opsemu.LatQ].CI95 != nil {
			t.Errorf("%s: stability is %v, and the wait %+v, in %+v", name, c.Status, r.Metrics[opsemu.LatQ], r.Window)
		}
		if r.Window.Emulated > 440e3 || r.Window.Emulated < 50e3 {
			t.Errorf("%s: %d packets were played", name, r.Window.Emulated)
		}
	}
}

// The buffers let through only a part of this load, so each packet is sent many times.
const resentOverload = `
switch: {inputs: 9, circuit: {}, buffer: {bytes: 10kB, placement: shared}}
framing: {slot: 20us}
traffic: {load: 0.1, model: flows, resend_after: 50us}
run: {packets: 6000, replications: 2}`

func flowSizes(t *testing.T) string {
	return "traffic.file=" + designtest.Write(t, "sizes.txt", "100 0\n1000 0.2\n10000 0.7\n100000 0.95\n500000 1")
}

func TestFlowsThatOutlastARunDoNotReadAsSettled(t *testing.T) {
	const most = 2e6
	r := designtest.Run(t, resentOverload, flowSizes(t), fmt.Sprint("run.max_packets=", int(most)))
	if r.Window.Settled || r.Window.Emulated > most {
		t.Errorf("the window is %+v", r.Window)
	}
}

func TestResendingsEndAtTheLimitOnPackets(t *testing.T) {
	_, err := opsemu.Run(t.Context(), designtest.Load(t, resentOverload, flowSizes(t), "run.max_packets=50k"))
	if err == nil || !strings.Contains(err.Error(), "still being sent again at run.max_packets") {
		t.Errorf("got %v", err)
	}
}

func TestAJobMeetsSettledBackground(t *testing.T) {
	settling := 0
	r, err := opsemu.Runner{Settling: func(units.Ratio) { settling++ }}.Run(t.Context(), designtest.Load(t, headOfLine+overBackground(0.61)))
	if err != nil || settling == 0 {
		t.Fatalf("%v, after %d reports of settling", err, settling)
	}
	designtest.Measured(t, r, opsemu.CompletionTime, 10.3e-6) // from a separate simulation
	runsAgain(t, r)
}

// These queues take some 100 µs to fill, which is little beside a trial, and much beside the job.
func TestAJobWaitsOutABriefRise(t *testing.T) {
	d, err := designtest.Load(t, headOfLine+overBackground(0.58)).Resolve(t.Context())
	if err != nil || *d.Run.Warmup < 200*units.Microsecond {
		t.Errorf("%v, with the run %+v", err, d.Run)
	}
}

func TestAnOutageCountsFromTheEndOfTheWarmUp(t *testing.T) {
	const design = slots + "switch: {inputs: 1, outages: [{output: 0, from: 1.2us, to: 2.4us}]}\n" +
		"traffic: {model: bernoulli, load: 1}\nrun: {packets: 100, replications: 1, warmup: 12us}"
	_, packets := designtest.Record(t, design)
	dropped := slices.DeleteFunc(packets, func(p opsemu.Departure) bool { return p.Drop == "" })
	if len(dropped) != 10 || dropped[0].Time != 13200*units.Nanosecond {
		t.Errorf("it dropped %+v", dropped)
	}
}

func TestResentPacketsLoadTheMeasuredTime(t *testing.T) {
	design := featureFiles(t).Replace("switch: {inputs: 4}\ntraffic: {model: flows, file: SIZES, load: 0.4, resend_after: 200us}\nrun: {packets: 40k}")
	designtest.Measured(t, designtest.Run(t, design), opsemu.Goodput, 0.4)
}

// The longest flows take eight round trips of 200 µs. Until then too few of them are under way.
func TestAWindowLengthensTheWarmUp(t *testing.T) {
	design := featureFiles(t).Replace("switch: {inputs: 2}\nlink: {length: 100us}\ntraffic: {model: flows, file: SIZES, load: 0.01, window: 1500B}")
	d, err := designtest.Load(t, design).Resolve(t.Context())
	if err != nil || *d.Run.Warmup < 1600*units.Microsecond {
		t.Errorf("%v, with the run %+v", err, d.Run)
	}
}

func TestTheRunSuitsTheDesign(t *testing.T) {
	resolve := func(design string) opsemu.RunConfig {
		d, err := designtest.Load(t, design).Resolve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return d.Run
	}
	for _, c := range []struct {
		design       string
		fewest, most units.Count // replications
		packets      units.Count // at most
	}{
		{"switch: {inputs: 4}\ntraffic: {load: 0.5}", 20, 20, 10e6},
		{"network: {topology: line, nodes: 2}\nlink: {length: 1000km}\ntraffic: {load: 0.5}\nrun: {packets: 100k}", 5, 5, 100e3},
		{"switch: {inputs: 4}\nframing: {fill: pack, timeout: 1ms}\ntraffic: {load: 0.2}", 50, 200, 10e6},
		{"network: {topology: ring, nodes: 256}\nlink: {length: 10m}\ntraffic: {load: 0.002}", 20, 20, 1e6},
		{"switch: {inputs: 256, circuit: {schedule: eclipse}}\nframing: {slot: 12us, guard: 1.2us}\ntraffic: {load: 0.3}", 1, 1, 1e6},
	} {
		if run := resolve(c.design); run.Replications < c.fewest || run.Replications > c.most || run.Packets > c.packets {
			t.Errorf("%s\nhas the run %+v", c.design, run)
		}
	}
	path := designtest.Write(t, "long.yaml", "switch: {inputs: 4}\ntraffic: {load: 0.5}\nrun: {packets: 2M, max_packets: 1M}")
	designtest.Refused(t, path, nil, "run.packets", "run.max_packets")
}

func TestParetoBurstsGiveNoIntervalThatCannotHold(t *testing.T) {
	for change, withheld := range map[string]opsemu.Quantity{"run.replications=1": opsemu.Loss, "switch.buffer.packets=unlimited": opsemu.LatQ} {
		r := designtest.Run(t, burstyLines, "switch.fdl=null", "traffic.burst_shape=1.5", "run.warmup=1ms", "run.packets=10k", change)
		if m := r.Metrics[withheld]; m.Measured == nil || m.CI95 != nil {
			t.Errorf("%s: %s is %+v", change, withheld, m)
		}
	}
}

func TestAJobThatCannotEndIsGivenUp(t *testing.T) {
	const design = slots + "switch: {inputs: 2, buffer: {packets: 8}}\nrun: {replications: 2, max_packets: 200k}\n" +
		"traffic.classes: [{name: job, model: incast, message: %s}, {name: rest, model: bernoulli, load: %v, priority: 1}]"
	for want, text := range map[string]string{
		"higher priority (rest)": fmt.Sprintf(design, "3kB", 1),
		"run.max_packets":        fmt.Sprintf(design, "10MB", 0.9),
	} {
		_, err := opsemu.Run(t.Context(), designtest.Load(t, text))
		if err == nil || errors.Is(err, opsemu.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\nends with %v", text, err)
		}
	}
	// Neither computing nor an outage starves a job.
	const patient = slots + "switch: {inputs: 2, buffer: {packets: unlimited}}\nrun: {replications: 1, max_packets: 200k}\n" +
		"traffic.classes: [{name: job, model: all-reduce, message: 3kB}, {name: rest, model: bernoulli, load: 0.5}]"
	for _, change := range []string{"traffic.classes[0].compute=8ms", "switch.outages=[{output: 0, from: 0, to: 4ms}]"} {
		if r := designtest.Run(t, patient, change); r.Metrics[opsemu.CompletionTime].Measured == nil {
			t.Errorf("%s: the job did not end", change)
		}
	}
}
