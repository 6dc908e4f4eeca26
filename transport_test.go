package opsemu_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/sched"
	"opsemu.example/opsemu/units"
)

// runJob runs a design in which FILE stands for a flow list.
func runJob(t *testing.T, design, file string, changes ...string) *opsemu.Result {
	t.Helper()
	return designtest.Run(t, strings.ReplaceAll(design, "FILE", designtest.Write(t, "job.txt", file)), changes...)
}

const (
	withQueues = "switch: {inputs: 9, buffer: {packets: unlimited}}\n"
	listedJob  = "traffic: {model: flow-list, file: FILE"
	// Rank 0 computes twice and then sends 120 µs of data, after which rank 1 computes.
	twoRankJob = "num_ranks 2\nrank 0 {\na: calc 1000\nb: calc 2000\nc: send 1500000b to 1\nc requires a\nc requires b\n}\n" +
		"rank 1 {\na: recv 1b from 0\nb: calc 7000\nb requires a\n}\n"
)

// eager is a program's matcher that gives each input the first output that it has bytes for.
type eager struct{}

func (eager) Match(_ units.Time, queues sched.Queues, peers []int) units.Time {
	for input := range peers {
		peers[input] = -1
		for output := range peers {
			if queues.Bytes(input, output) > 0 && !slices.Contains(peers[:input], output) && peers[input] < 0 {
				peers[input] = output
			}
		}
	}
	return 0
}

func init() {
	sched.RegisterMatcher("eager", func(sched.Fabric) (sched.Matcher, error) { return eager{}, nil })
}

// The parts are worked by hand, in microseconds: computing, sending, waiting for a circuit, queued and fibre.
func TestWhereTheTimeWent(t *testing.T) {
	const (
		rotor = "switch: {inputs: 4, circuit: {}}\nframing: {slot: 130us, guard: 10us}\n"
		slow  = "switch: {inputs: 8, circuit: {schedule: %s, anticipate: true}}\nframing: {slot: 26ms, guard: 25ms}\n"
		train = "traffic: {model: all-reduce, message: 8MB, compute: 30ms}"
		quick = "switch: {inputs: 4, circuit: {schedule: eclipse, anticipate: true}}\nframing: {slot: 1s, guard: 100us}\n"
		two   = "0 1 1500000 0\n"
		// Rank 0 sends to 1, computes twice for 80 µs and sends to 2. Between its calcs it takes an early message.
		chain = "num_ranks 4 rank 3 { send 1500b to 0 }\nrank 0 { a: send 1500000b to 1\nb: calc 80000\nr: recv 1b from 3\n" +
			"c: calc 80000\nd: send 1500000b to 2\nb requires a\nr requires b\nc requires r\nd requires c }"
	)
	for name, c := range map[string]struct {
		design, file string
		want         [5]float64
	}{
		"calcs on one cpu":          {withQueues + listedJob + "}", twoRankJob, [5]float64{10, 120}},
		"calcs on two":              {withQueues + listedJob + "}", strings.Replace(twoRankJob, "2000", "2000 cpu 1", 1), [5]float64{9, 120}},
		"a start after a start":     {withQueues + listedJob + "}", strings.Replace(twoRankJob, "b requires a", "b irequires a", 1), [5]float64{3, 120}},
		"a job twice as fast":       {withQueues + listedJob + ", speedup: 2}", twoRankJob, [5]float64{5, 120}},
		"ranks that are hosts":      {withQueues + listedJob + ", hosts_per_port: 2, host_rate: 50Gbps}", twoRankJob, [5]float64{10, 240}},
		"ranks on a network":        {"network: {topology: fat-tree, radix: 4}\nlink: {length: 1us}\nswitch: {buffer: {packets: 9}}\n" + listedJob + "}", twoRankJob, [5]float64{10, 120.12, 0, 0, 2}},
		"two flows for one output":  {withQueues + listedJob + "}", two + "2 1 1500000 0\n", [5]float64{0, 120, 0, 120}},
		"a window on a long fibre":  {withQueues + "link: {length: 10us}\n" + listedJob + ", window: 15kB}", "0 1 150000 0\n", [5]float64{0, 12, 0, 0, 180.28}},
		"a window under one packet": {withQueues + "link: {length: 1us}\n" + listedJob + ", window: 1B}", "0 1 4500 0\n", [5]float64{0, 0.36, 0, 0, 5}},
		"a window between slow hosts on a network": {"network: {topology: line, nodes: 3}\nlink: {length: 1us}\nswitch: {buffer: {packets: 9}}\n" +
			listedJob + ", hosts_per_port: 1, host_rate: 1Gbps, window: 1500B}", "0 2 15000 0\n", [5]float64{0, 121.2, 0, 0, 38}},
		"a window on circuits": {rotor + "link: {length: 1us}\n" + listedJob + ", window: 1500B}", "0 1 4500 0\n", [5]float64{0, 0.36, 10, 0, 5}},
		"two groups": {withQueues + "link: {length: 1us}\ntraffic: {model: all-reduce, message: 6MB, groups: [[0, 1, 2, 3], [8, 6, 5]]}", "",
			[5]float64{0, 720, 0, 0, 6}},
		"an exchange in groups":    {withQueues + "traffic: {model: all-to-all, message: 1500B, skip_self: true, groups: [[3, 0, 2], [8, 1]]}", "", [5]float64{0, 0.12, 0, 0.12}},
		"a rotor's third slot":     {rotor + listedJob + "}", "0 3 1500000 0\n", [5]float64{0, 120, 270}},
		"two flows for one window": {rotor + listedJob + "}", "0 1 750000 0\n0 1 750000 0\n", [5]float64{0, 60, 10, 60}},
		"a host's link is no circuit": {rotor + listedJob + ", hosts_per_port: 2, host_rate: 50Gbps}", "0 2 15000 0\n0 3 15000 0\n",
			[5]float64{0, 2.4, 10, 2.4}},

		"max-weight anticipates":      {fmt.Sprintf(slow, "max-weight") + train, "", [5]float64{30000, 1120}},
		"eclipse anticipates":         {fmt.Sprintf(slow, "eclipse") + train, "", [5]float64{30000, 1120}},
		"demand anticipates":          {fmt.Sprintf(slow, "demand") + train, "", [5]float64{30000, 1120}},
		"a program's matcher does":    {fmt.Sprintf(slow, "eager") + strings.Replace(train, "30ms", "25ms", 1), "", [5]float64{25000, 1120, 0.04}},
		"a listed flow is known":      {quick + listedJob + "}", two + "0 2 1500000 500000\n", [5]float64{500, 120}},
		"a busy port does not change": {quick + listedJob + "}", two + "0 2 1500000 230000\n", [5]float64{230, 120, 90}},
		"only the earliest counts":    {quick + listedJob + "}", two + "0 2 1500 500000\n0 3 1500000 501000\n", [5]float64{501, 120, 99.12}},
		"an output's earliest too":    {quick + listedJob + "}", two + "1 2 1500 500000\n3 2 1500000 501000\n", [5]float64{501, 120, 99.12}},
		"a flow that awaits an acknowledgement keeps its circuit": {quick + "link: {length: 10us}\n" + listedJob + ", window: 1500B}",
			"0 1 4500 0\n0 2 1500 230000\n", [5]float64{230, 0.12, 10.36, 0, 10}},
		"calcs in a row are known": {quick + listedJob + "}", chain, [5]float64{160, 240, 100}},
	} {
		t.Run(name, func(t *testing.T) {
			r, whole := runJob(t, c.design, c.file), 0.0
			var got [5]float64
			for i, q := range []opsemu.Quantity{opsemu.TimeComputing, opsemu.TimeSending, opsemu.TimeCircuit, opsemu.TimeQueued, opsemu.TimeFibre} {
				got[i] = math.Round(*r.Metrics[q].Measured*1e12) / 1e6
				whole += *r.Metrics[q].Measured
			}
			if took := *r.Metrics[opsemu.CompletionTime].Measured; got != c.want || math.Abs(took-whole) > 1e-12 {
				t.Errorf("it took %v, of which %v, want %v", took, got, c.want)
			}
		})
	}
}

// Port 0 sends to port 1 every 2 ms and to port 2 every 3 ms. Only once in 6 ms do the two meet.
func TestARepeatedCollectiveIsAnticipated(t *testing.T) {
	const design = `
switch: {inputs: 3, circuit: {schedule: eclipse, anticipate: true}}
framing: {slot: 1s, guard: 100us}
traffic: {model: all-to-all, message: 1500B, classes: [{name: a, groups: [[0, 1]], period: 2ms}, {name: b, groups: [[0, 2]], period: 3ms}]}
run: {warmup: 12.5ms, duration: 12ms, replications: 1}`
	for anticipate, late := range map[string]bool{"true": false, "false": true} {
		r := designtest.Run(t, design, "switch.circuit.anticipate="+anticipate)
		if median := r.Quantiles[opsemu.FCT].P50; median > 100e-6 != late {
			t.Errorf("with anticipate %s, half the flows take %v", anticipate, median)
		}
	}
}

func TestARanksActivity(t *testing.T) {
	r := runJob(t, "switch: {inputs: 2, circuit: {}}\nframing: {slot: 1ms, guard: 33us}\n"+listedJob+"}", twoRankJob)
	times := func(rank int, letter string) float64 {
		return float64(strings.Count(r.Activity.Ranks[rank], letter)) * float64(r.Activity.Interval) * 1e6
	}
	got := []float64{times(0, "c"), times(0, "w"), times(0, "s"), times(0, "."), times(1, "."), times(1, "c")}
	for i, want := range []float64{3, 30, 120, 7, 153, 7} {
		if math.Abs(got[i]-want) > float64(r.Activity.Interval)*1e6 || r.Activity.Interval > 160e-6/64 {
			t.Errorf("got %v µs from %+v, want %v at place %d", got, r.Activity, want, i)
		}
	}
}

func TestAFlowWithAWindowHasOneTurn(t *testing.T) {
	for design, want := range map[string]float64{
		withQueues: 160e-9, // The packet under way has 40 ns left.
		"switch: {inputs: 2, circuit: {}}\nframing: {slot: 1ms}\n": 280e-9, // There its flow has gone to the back already.
	} {
		r := runJob(t, design+listedJob+", window: 75kB}", "0 1 1500000 0\n0 1 1500 20000\n")
		if got := r.FlowSizes[0].FCT.Mean; math.Abs(*got-want) > 1e-12 {
			t.Errorf("%s: the small flow took %v, want %v", design, *got, want)
		}
	}
}

func TestWindowsAndLosses(t *testing.T) {
	const incast = "switch: {inputs: 8, buffer: {packets: %d}}\nlink: {length: 100ns}\ntraffic: {model: incast, message: 150kB, window: 3kB}"
	if r := designtest.Run(t, fmt.Sprintf(incast, 16)); r.Packets.Dropped > 0 || math.Abs(*r.Metrics[opsemu.CompletionTime].Measured-96.1e-6) > 1e-9 {
		t.Errorf("eight windows of two packets should fit 16 places and keep the output busy: %+v", r.Packets)
	}
	if r := designtest.Run(t, fmt.Sprintf(incast, 4)); r.Packets.Offered != 800 || r.Packets.Dropped == 0 {
		t.Errorf("a loss must not close a window: %+v", r.Packets)
	}
	// The second flow's first packet is lost at 10 ns. It holds the window for a round trip, or until it is sent again and acknowledged.
	for change, want := range map[string]units.Time{"seed=1": 2130, "traffic.resend_after=5us": 7130} {
		_, packets := designtest.Record(t, "switch: {inputs: 3}\nlink: {length: 1us}\n"+listedJob+", window: 1500B}", change,
			"traffic.file="+designtest.Write(t, "two.txt", "0 2 1500 0\n1 2 3000 10\n"))
		if got := packets[len(packets)-1].Time; got != want*units.Nanosecond {
			t.Errorf("with %s the last packet was born at %v, want %d ns", change, got, want)
		}
	}
}

func TestAGoalJobThatCannotEndSaysWhy(t *testing.T) {
	const circle = "num_ranks 2\nrank 0 {\na: recv 1b from 1\nb: send 1b to 1\nb requires a\n}\n" +
		"rank 1 {\nc: recv 1b from 0\nd: send 1b to 0\nd requires c\n}\n"
	d := designtest.Load(t, withQueues+listedJob+"}", "traffic.file="+designtest.Write(t, "job.goal", circle))
	_, err := opsemu.Run(t.Context(), d)
	const want = `recv "a" (rank 0, line 3) waits for send "d" (rank 1, line 9), which waits for recv "c" (rank 1, line 8), ` +
		`which waits for send "b" (rank 0, line 4), which waits for the first`
	if err == nil || errors.Is(err, opsemu.ErrInput) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	r := runJob(t, "switch: {inputs: 3}\n"+listedJob+"}", "num_ranks 3 rank 0 { send 1500b to 2 } rank 1 { c: calc 10 s: send 1b to 2 s requires c }\n"+
		"rank 2 { r: recv 1b from 1 t: send 1b to 0 t requires r }")
	if r.Metrics[opsemu.CompletionTime].Measured != nil || !designtest.Warns(r, "Flow 2:t waited for flow 1:s") {
		t.Errorf("a job that lost a packet has the warnings %q", r.Warnings)
	}
}

func TestGroupsAreChecked(t *testing.T) {
	path := designtest.Write(t, "design.yaml", withQueues+"traffic: {model: all-reduce, message: 6MB}")
	for groups, phrase := range map[string]string{"[[0, 1], [2, 9]]": "no port 9", "[[0, 1, 0]]": "twice", "[[0]]": "two or more"} {
		designtest.Refused(t, path, []string{"traffic.groups=" + groups}, "traffic.groups[", phrase)
	}
	designtest.Refused(t, path, []string{"traffic.groups=[[0, 1, 2]]", "traffic.algorithm=halving-doubling"}, "power of two", "traffic.groups")
}
