package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

const (
	rotor  = "{switch: {inputs: 4, circuit: {schedule: rotor}}, framing: {slot: 2us, guard: 200ns}}"
	steady = "{model: bernoulli, load: 0.8}"
	smooth = "{model: poisson, load: 0.3}"
)

// lines is a slotted switch with delay lines, and any further keys.
func lines(count int, traffic string, more ...string) string {
	return fmt.Sprintf("{switch: {inputs: 4, fdl: {lines: %d}}, framing: {slot: 128ns}, traffic: %s, %s}",
		count, traffic, strings.Join(more, ", "))
}

// files saves designs as a.yaml, b.yaml and so on.
func files(t *testing.T, designs ...string) (paths []string) {
	for i, design := range designs {
		paths = append(paths, designtest.Write(t, fmt.Sprintf("%c.yaml", 'a'+i), design))
	}
	return paths
}

func compared(t *testing.T, paths []string, changes ...string) *Comparison {
	t.Helper()
	l, err := Load(t.Context(), paths, append([]string{"run.packets=20k"}, changes...)...)
	if err != nil {
		t.Fatal(err)
	}
	c, err := l.Run(t.Context(), func(units.Ratio) {})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func says(t *testing.T, c *Comparison, phrases ...string) {
	t.Helper()
	var page strings.Builder
	if err := Table(&page, c); err != nil {
		t.Fatal(err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(page.String()), " "), phrase) {
			t.Errorf("the table lacks %q:\n%s", phrase, &page)
		}
	}
}

// samePorts checks that every port was offered as many packets in each design.
func samePorts(t *testing.T, c *Comparison) {
	t.Helper()
	offered := func(r *opsemu.Result) (counts []int64) {
		for _, port := range slices.Concat(r.Inputs, r.Outputs) {
			counts = append(counts, port.Offered)
		}
		return counts
	}
	for _, r := range c.Results[1:] {
		if first := c.Results[0]; !slices.Equal(offered(r), offered(first)) || r.Window != first.Window {
			t.Errorf("%v in %+v, but the first design has %v in %+v",
				offered(r), r.Window, offered(first), first.Window)
		}
	}
}

func TestIdenticalDesignsDifferByNothing(t *testing.T) {
	for _, depth := range []int{1, 10, 64} { // much loss, a few losses, and none
		c := compared(t, files(t, lines(depth, steady), lines(depth, steady, "name: twin")))
		for _, d := range c.Differences {
			if d.Value != 0 || *d.CI95 != [2]float64{} || d.Verdict != Same {
				t.Errorf("%d lines: %s differs by %v", depth, d.Metric, d)
			}
		}
		says(t, c, "Beside a, b has the same loss, the same lat_end_to_end and the same goodput.")
	}
}

func TestALongerFibreAddsOnlyItsDelay(t *testing.T) {
	c := compared(t, files(t, lines(1, steady), lines(1, steady, "link: {length: 1ns}")))
	// Each design's own interval is far too wide to show this.
	if d, _ := c.Difference(1, show.Gauge{Quantity: opsemu.LatEndToEnd}); math.Abs(d.Value-1e-9) > 1e-18 || d.CI95[0] != d.CI95[1] ||
		d.Verdict != Higher {
		t.Errorf("got %v", d)
	}
	says(t, c, "has the same loss, a higher lat_end_to_end", "+1 ns")
}

func TestPairedIntervalsCoverTheExactDifference(t *testing.T) {
	const seeds = 60
	paths := files(t, lines(2, steady), lines(3, steady))
	covered, paired, apart := 0, 0.0, 0.0
	for seed := range seeds {
		c := compared(t, paths, fmt.Sprint("seed=", seed+1))
		a, b := c.Results[0].Metrics[opsemu.Loss], c.Results[1].Metrics[opsemu.Loss]
		d, _ := c.Difference(1, show.Gauge{Quantity: opsemu.Loss})
		if exact := *b.Exact - *a.Exact; d.CI95[0] <= exact && exact <= d.CI95[1] {
			covered++
		}
		paired, apart = paired+d.CI95[1]-d.CI95[0], apart+math.Hypot(a.CI95[1]-a.CI95[0], b.CI95[1]-b.CI95[0])
	}
	t.Logf("%d of %d intervals hold it, at %.2f of the unpaired width", covered, seeds, paired/apart)
	if covered < 51 || paired > apart/2 { // honest intervals fall short of 51 less than once in 1,000 tries
		t.Fail()
	}
}

func TestSeeingNoLossProvesNoDifference(t *testing.T) {
	says(t, compared(t, files(t, lines(1, steady), lines(64, steady))), "a lower loss (none seen against 0.1")
	c := compared(t, files(t, lines(40, steady), lines(64, steady)))
	if d, _ := c.Difference(1, show.Gauge{Quantity: opsemu.Loss}); d.Verdict != WithinNoise || d.CI95[0] >= 0 || d.CI95[1] <= 0 {
		t.Errorf("got %+v", d)
	}
	says(t, c, "a loss that is the same within noise", ", within noise")
}

func TestARotorAgainstDelayLines(t *testing.T) {
	paths := files(t, lines(1, smooth), rotor)
	c := compared(t, paths)
	samePorts(t, c)
	says(t, c, "b has a lower loss", "a higher lat_end_to_end", "a higher goodput",
		"b is a circuit switch, so no port sends to itself")
	for i, q := range []opsemu.Quantity{opsemu.Loss, opsemu.LatEndToEnd, opsemu.Goodput} {
		if c.Differences[i].Metric != q {
			t.Errorf("difference %d is of %s, want %s", i, c.Differences[i].Metric, q)
		}
	}

	l, err := Load(t.Context(), paths, "run.packets=20k")
	if err != nil {
		t.Fatal(err)
	}
	var arrivals [2][]string
	for i, d := range l.Designs {
		arrivals[i] = arrivalsOf(t, d)
	}
	if !slices.Equal(arrivals[0], arrivals[1]) || len(arrivals[0]) < 500 {
		t.Errorf("the switches saw %d and %d packets, which are not the same", len(arrivals[0]), len(arrivals[1]))
	}
}

func TestANetworkAgainstSingleSwitches(t *testing.T) {
	const fabric = "{network: {topology: leaf-spine, leaves: 2, spines: 1, hosts: %d}, link: {length: 1m}, traffic: " + smooth + "}"
	paths := files(t, fmt.Sprintf(fabric, 2), rotor, "{switch: {inputs: 4}}")
	c := compared(t, paths)
	says(t, c, "b has a lower loss", "a is a network, so no port sends to itself")
	want := arrivalsOf(t, c.Results[0].Design)
	for _, r := range c.Results[1:] {
		if got := arrivalsOf(t, r.Design); !slices.Equal(got, want) || len(want) < 500 {
			t.Errorf("the network saw %d packets and the switch %d, which are not the same", len(want), len(got))
		}
	}
	job := compared(t, paths[:2], "traffic={model: all-reduce, message: 6kB}", "run=null")
	if answer := job.answer(1); !strings.Contains(answer, "completion_time") || strings.Contains(answer, "goodput") {
		t.Errorf("a job's answer is %q", answer)
	}
	for phrase, network := range map[string]string{
		"b.yaml: network.endpoints: this design has 6": fmt.Sprintf(fabric, 3),
		"cannot reach others":                          "{network: {topology: line, nodes: 4, directed: true}, link: {length: 1m}}",
	} {
		_, err := Load(t.Context(), files(t, lines(1, smooth), network))
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want bad input that says %q", err, phrase)
		}
	}
}

// arrivalsOf lists the packets of a design's first replication, none of which may be for its own port.
func arrivalsOf(t *testing.T, d opsemu.Design) (packets []string) {
	_, err := opsemu.Runner{Departures: func(p opsemu.Departure) error {
		packets = append(packets, fmt.Sprint(p.Time, p.Size, p.Input, p.Output))
		if p.Input == p.Output {
			return fmt.Errorf("port %d sends to itself", p.Input)
		}
		return nil
	}}.Run(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(packets)
	return packets
}

func TestAllTakeTheLongestWindow(t *testing.T) {
	l, err := Load(t.Context(), files(t,
		lines(1, steady, "run: {warmup: 1us, duration: 400us, replications: 4}"),
		lines(2, steady, "run: {warmup: 64us, duration: 60us, replications: 6}")))
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range l.Designs {
		if run := d.Run; *run.Warmup != 64*units.Microsecond || run.Replications != 6 ||
			run.Duration < 600*units.Microsecond || run.Duration > 601*units.Microsecond {
			t.Errorf("got %+v after %v", run, *run.Warmup)
		}
	}
}

func TestReplicationsThatPrecisionAddsArePaired(t *testing.T) {
	c := compared(t, files(t, lines(0, steady), lines(3, steady, "run: {precision: 4%}")))
	samePorts(t, c)
	if c.Results[0].Window.Replications <= 20 {
		t.Errorf("no replication was added: %+v", c.Results[0].Window)
	}
}

func TestTheFirstDesignsArrivalsReachAll(t *testing.T) {
	c := compared(t, files(t,
		"{seed: 7, switch: {inputs: 4}, traffic: {model: poisson, load: 0.6}}",
		"{seed: 8, switch: {inputs: 4}, traffic: {model: onoff, burst: 4, load: 0.1}}",
		"{switch: {inputs: 4, rate: 200Gbps}}"))
	samePorts(t, c)
	designtest.Measured(t, c.Results[2], opsemu.Loss, 0.3/1.3)
	says(t, c, "b: its own traffic and seed give way to those of a", "c: its ports carry 2 times as much",
		"traffic.load of 0.3")
}

func TestDesignsThatCannotShareArrivalsAreRefused(t *testing.T) {
	for phrase, other := range map[string]string{
		"b.yaml: switch.inputs":      "{switch: {inputs: 8}, framing: {slot: 128ns}}",
		"b.yaml: switch.wavelengths": "{switch: {inputs: 4, wavelengths: 2}, framing: {slot: 128ns}}",
		"b.yaml: framing.slot":       "{switch: {inputs: 4}, framing: {slot: 256ns}}",
		"b.yaml: run.method":         lines(2, steady, "run: {method: rare}"),
		"with the traffic of":        rotor,
	} {
		if _, err := Load(t.Context(), files(t, lines(1, steady), other)); !errors.Is(err, fault.ErrInput) ||
			!strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want bad input that says %q", err, phrase)
		}
	}
}

func TestNamesStayApart(t *testing.T) {
	got := namesOf([]string{"old/a.yaml", "new/a.yaml", "x/b.toml", "x/b.toml"})
	if want := []string{"old/a.yaml", "new/a.yaml", "b", "b (4)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGoodputIsDeliveredBitsOverOneTimeAndCapacity(t *testing.T) {
	const incast = "{switch: {inputs: 16, buffer: {packets: %s}}, traffic: {model: incast, message: 300kB}}"
	l, err := Load(t.Context(), files(t, fmt.Sprintf(incast, "unlimited"), fmt.Sprintf(incast, "8")))
	if err != nil {
		t.Fatal(err)
	}
	job, err := l.Run(t.Context(), func(units.Ratio) {})
	if err != nil {
		t.Fatal(err)
	}
	const queue = "{switch: {inputs: 4, rate: %s, buffer: {packets: 2}}, traffic: {model: poisson, load: 0.8}}"
	faster := compared(t, files(t, fmt.Sprintf(queue, "100Gbps"), fmt.Sprintf(queue, "400Gbps")))
	for want, c := range map[Verdict]*Comparison{Lower: job, Higher: faster} {
		bits := c.Results[1].Bytes.Delivered / c.Results[0].Bytes.Delivered
		ratio := *c.Goodputs[1].Measured / *c.Goodputs[0].Measured
		if d, _ := c.Difference(1, show.Gauge{Quantity: opsemu.Goodput}); d.Verdict != want || math.Abs(ratio/bits-1) > 1e-3 {
			t.Errorf("%g times the bits give %g times the goodput, and %+v", bits, ratio, d)
		}
		says(t, c, fmt.Sprintf("a %s goodput", want))
	}
	says(t, job, "favours the design that drops more")
}

func TestAHeadlineShowsASmallDifferenceAndAFailedContract(t *testing.T) {
	c := compared(t, files(t, lines(2, steady, "link: {length: 100km}"),
		lines(2, steady, "link: {length: 100.0002km}", "contracts: {loss_max: 1%}")))
	says(t, c, "a slightly higher lat_end_to_end (by 979 ps, in", "b does not meet C60-1004 contention (fail): loss is")
}

func TestEachDesignKeepsItsPolicies(t *testing.T) {
	const node = "{switch: {inputs: 4, wavelengths: 4, conversion: {mode: full}}"
	const classes = node + ", traffic: {load: %v, classes: [{name: %s, share: 0.2, %s}, {name: bulk, share: 0.8}]}}"
	plain := fmt.Sprintf(classes, 0.7, "gold", "priority: 1")
	reserved := fmt.Sprintf(classes, 0.1, "gold", "priority: 1, reserve: 2")
	c := compared(t, files(t, plain, reserved, node+"}"))
	says(t, c, "b has a lower gold.loss", "a higher bulk.loss", "c has the same gold.loss", "keeps only its policies")
	if a, b := c.Results[0].Packets.Offered, c.Results[1].Packets.Offered; a != b {
		t.Errorf("they were offered %d and %d packets", a, b)
	}
	says(t, compared(t, files(t, reserved, plain), "traffic.load=0.7"), "b has a higher gold.loss")

	shaped := compared(t, files(t, lines(2, smooth), lines(2, "{shaper: {rate: 40Gbps, bucket: 1500B}}")))
	if d, _ := shaped.Difference(1, show.Gauge{Quantity: opsemu.LatAccess}); d.Verdict != Higher {
		t.Errorf("the second design's shaper made a difference of %+v", d)
	}
	if _, err := Load(t.Context(), files(t, plain, node+", traffic: {shapr: {}}}")); !errors.Is(err, fault.ErrInput) {
		t.Errorf("a misspelt policy gave %v", err)
	}
	_, err := Load(t.Context(), files(t, plain, fmt.Sprintf(classes, 0.7, "silver", "priority: 1")))
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "no class silver") {
		t.Errorf("a policy for a class that never arrives gave %v", err)
	}
}
