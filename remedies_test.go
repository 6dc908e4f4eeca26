package opsemu_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

const slottedSwitch = "switch: {inputs: 8}\nframing: {slot: 120ns}\ntraffic: {model: bernoulli, load: 0.7}\nrun: {packets: 40k, replications: 10}"

// meetsExact holds some measured figures to the exact ones of the same result.
func meetsExact(t *testing.T, r *opsemu.Result, quantities ...opsemu.Quantity) {
	t.Helper()
	for _, q := range quantities {
		if exact := r.Metrics[q].Exact; exact == nil {
			t.Errorf("%s has no exact value", q)
		} else {
			designtest.Measured(t, r, q, *exact)
		}
	}
}

func TestAnAWGRWithOneReceiverIsThePlainSwitch(t *testing.T) {
	for _, change := range []string{"switch.fdl.lines=2", "switch.buffer={packets: 4, placement: input}", "link.hops=2"} {
		var texts [2][]byte
		for i, awgr := range []string{"switch.awgr=null", "switch.awgr={receivers: 1}"} {
			texts[i], _ = json.Marshal(designtest.Run(t, slottedSwitch, change, awgr, "run.packets=5k").Figures)
		}
		if len(texts[0]) < 1000 || string(texts[0]) != string(texts[1]) {
			t.Errorf("with %s:\n%s\n%s", change, texts[0], texts[1])
		}
	}
}

func TestAWGRMeetsItsModels(t *testing.T) {
	r := designtest.Run(t, slottedSwitch, "switch.outputs=2", "switch.awgr.receivers=4")
	carried := 4 * (1 - math.Pow(1-0.7/2, 8/4))
	if exact := *r.Metrics[opsemu.Throughput].Exact; math.Abs(exact-carried) > 1e-12 {
		t.Errorf("the exact throughput is %v, want %v", exact, carried)
	}
	meetsExact(t, r, opsemu.Loss, opsemu.PCont, opsemu.Throughput, opsemu.Goodput, opsemu.Rho)
	for _, name := range []opsemu.ContractName{opsemu.DimensionsContract, opsemu.StabilityContract} { // Each receiver has a load of 0.7.
		if c := contractNamed(r, name); c.Status != opsemu.Pass {
			t.Error(c.Reason)
		}
	}
	for _, changes := range [][]string{
		{"switch.awgr.receivers=3", "switch.fdl.lines=1"},
		{"switch.awgr.receivers=2", "switch.buffer.packets=2", "traffic={model: onoff, load: 0.6, burst: 3}"},
		{"switch.awgr.receivers=2", "switch.buffer.packets=2", "traffic.skip_self=true"},
		{"switch.awgr.receivers=2", "switch.buffer={packets: 8, placement: shared}", "framing=null", "traffic={load: 0.7, size_distribution: exponential}"},
	} {
		meetsExact(t, designtest.Run(t, slottedSwitch, changes...), opsemu.Loss, opsemu.LatQ, opsemu.Throughput)
	}
	meetsExact(t, designtest.Run(t, slottedSwitch, "switch.awgr.receivers=2", "switch.fdl.lines=5", "run={method: rare, precision: 0.2}"), opsemu.Loss)
}

func TestSegmentationMeetsItsModel(t *testing.T) {
	const design = "switch: {inputs: 4, wavelengths: 2, segmentation: true, conversion: {mode: full}}\n" +
		"traffic: {load: 0.5}\nrun: {packets: 60k, replications: 10}"
	for _, sizes := range []string{"traffic.size=20B", "traffic.size_distribution=imix", "traffic.size_distribution=exponential"} {
		r := designtest.Run(t, design, sizes)
		// With a mean of 1, E[(X − 2)⁺] is 1 − 2 + 2·P(0) + P(1).
		if exact := *r.Metrics[opsemu.ByteLoss].Exact; math.Abs(exact-(3/math.E-1)) > 1e-9 {
			t.Errorf("with %s the exact byte_loss is %v", sizes, exact)
		}
		if interval := r.Metrics[opsemu.ByteLoss].CI95; interval[1]-interval[0] > 0.02 {
			t.Errorf("with %s the interval of byte_loss is %v", sizes, *interval)
		}
		meetsExact(t, r, opsemu.ByteLoss, opsemu.Loss, opsemu.Segmented, opsemu.PCont, opsemu.Throughput, opsemu.LatQ)
	}
}

// scatter returns packets at random times, no two of which overlap on an input.
func scatter(seed uint64, inputs int, output func(input int) int) (packets []opsemu.Departure) {
	random := rand.New(rand.NewPCG(seed, 0))
	for input := range inputs {
		var now units.Time
		for range 100 {
			now += units.Time(random.IntN(400_000))
			size := units.Size(100 + random.IntN(1400))
			packets = append(packets, opsemu.Departure{Time: now, Size: size, Input: input, Output: output(input)})
			now += units.Time(size) * byteTime
		}
	}
	slices.SortFunc(packets, func(a, b opsemu.Departure) int { return cmp.Compare(a.Time, b.Time) })
	return packets
}

// traceOf returns the changes that make a design replay some packets.
func traceOf(t *testing.T, packets []opsemu.Departure) []string {
	rows := []string{"time_ps,size,input,output"}
	for _, p := range packets {
		rows = append(rows, fmt.Sprintf("%d,%d,%d,%d", p.Time, p.Size, p.Input, p.Output))
	}
	return []string{"traffic.model=trace", "traffic.file=" + designtest.Write(t, "trace.csv", strings.Join(rows, "\n"))}
}

func TestAPathKeepsWhatItsFirstNodeCutOff(t *testing.T) {
	const design = "switch: {inputs: 4, segmentation: true}\ntraffic: {load: 0.3}\nrun: {packets: 50k}"
	node, path := designtest.Run(t, design), designtest.Run(t, design, "link.hops=2")
	if wait := *path.Metrics[opsemu.LatQ].Measured; wait != 0 {
		t.Errorf("packets wait %g s on a path with no buffer", wait)
	}
	if one, two := *node.Metrics[opsemu.ByteLoss].Measured, *path.Metrics[opsemu.ByteLoss].Measured; two < 1.3*one {
		t.Errorf("two nodes lose %g of the bytes, where one loses %g", two, one)
	}
}

// Three nodes of a line send to the fourth. The slow model takes one link after another, and keeps
// each packet as the stretch of time that is left of it.
func TestSegmentationAlongALine(t *testing.T) {
	const fibre = 50 * units.Nanosecond
	type stretch struct {
		from, to, cut units.Time
		size          units.Size
	}
	packets := scatter(1, 3, func(int) int { return 3 })
	var passing []stretch
	for node := range 3 {
		for _, p := range packets {
			if p.Input == node {
				passing = append(passing, stretch{from: p.Time, to: p.Time + units.Time(p.Size)*byteTime, size: p.Size})
			}
		}
		slices.SortFunc(passing, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
		var sent []stretch
		var free units.Time
		for _, s := range passing {
			if s.to > free {
				sent = append(sent, stretch{max(s.from, free) + fibre, s.to + fibre, s.cut + max(free-s.from, 0), s.size})
				free = s.to
			}
		}
		passing = sent
	}
	var bytes, segmented float64
	for _, s := range passing {
		bytes += float64(s.size) - float64(s.cut)/float64(byteTime)
		segmented += float64(min(s.cut, 1))
	}
	r := designtest.Run(t, "switch: {segmentation: true}\nlink: {length: 50ns}\nnetwork: {topology: line, nodes: 4}", traceOf(t, packets)...)
	// Between nodes a packet is whole bytes, so each cut may be off by one.
	if r.Packets.Delivered != int64(len(passing)) || math.Abs(r.Bytes.Delivered-bytes) > segmented {
		t.Errorf("%d packets and %v B were delivered, want %d and %v", r.Packets.Delivered, r.Bytes.Delivered, len(passing), bytes)
	}
	if got := *r.Metrics[opsemu.Segmented].Measured * float64(len(packets)); segmented < 30 || math.Abs(got-segmented) > 1e-6 {
		t.Errorf("%v packets were segmented, want %v", got, segmented)
	}
	if wait := r.Quantiles[opsemu.LatQ].Max; wait != 0 {
		t.Errorf("a packet waited %v", wait)
	}
}

func TestACutBurstLosesItsFirstPackets(t *testing.T) {
	// Bursts of ten packets take 1.2 µs. The second comes 0.5 µs before the first ends, and the third lies within the second.
	var packets []opsemu.Departure
	for input, at := range []units.Time{0, 700 * units.Nanosecond} {
		packets = append(packets, slices.Repeat([]opsemu.Departure{{Time: at, Size: 1500, Input: input, Output: 3}}, 10)...)
	}
	packets = append(packets, opsemu.Departure{Time: 750 * units.Nanosecond, Size: 1500, Input: 2, Output: 3})
	const design = "switch: {inputs: 4, segmentation: true}\nframing: {fill: pack, burst_size: 15kB, timeout: 100ns}"
	r := designtest.Run(t, design, traceOf(t, packets)...)
	if want := map[string]int64{"cut": 5, "no-channel": 1}; !maps.Equal(r.Packets.Drops, want) {
		t.Errorf("the drops are %v, want %v", r.Packets.Drops, want)
	}
	if r.Bursts.Count != 3 || r.Bursts.Dropped != 1 || r.Bytes.Delivered != 15*1500 {
		t.Errorf("the bursts are %+v, and delivered %v B", r.Bursts, r.Bytes.Delivered)
	}
}

func TestRemediesRefuseWhatTheyCannotDo(t *testing.T) {
	path := designtest.Write(t, "design.yaml", "switch: {inputs: 4}\ntraffic: {load: 0.3}")
	for changes, keys := range map[string]string{
		"switch.awgr.receivers=5":                           "switch.awgr.receivers switch.inputs",
		"switch.awgr.receivers=2 switch.wavelengths=2":      "switch.awgr switch.wavelengths",
		"switch.awgr={} switch.circuit={} framing.slot=1us": "switch.awgr switch.circuit",
		"switch.awgr.receivers=2 link.hops=2":               "switch.awgr.receivers link.hops",
		"switch.awgr.receivers=3 run.method=rare":           "switch.awgr.receivers run.method",
		"traffic.resend_after=1us link.hops=2":              "traffic.resend_after link.hops",
		"switch.segmentation=true framing.slot=1us":         "switch.segmentation framing.slot",
		"switch.segmentation=true switch.buffer.packets=4":  "switch.segmentation switch.buffer",
		"switch.segmentation=true switch.fdl.lines=4":       "switch.segmentation switch.fdl",
		"switch.segmentation=true run.method=rare":          "switch.segmentation run.method",
	} {
		designtest.Refused(t, path, strings.Fields(changes), strings.Fields(keys)...)
	}
}

// The slow model has a FIFO at each input, which a lost packet joins again, and takes one sending after another.
func TestResendingAgreesWithASlowModel(t *testing.T) {
	const after = 700 * units.Nanosecond
	type sending struct {
		opsemu.Departure
		ready units.Time
	}
	packets := scatter(2, 3, func(input int) int { return input / 2 })
	var waiting []sending
	for _, p := range packets {
		waiting = append(waiting, sending{p, p.Time})
	}
	var inputs, outputs [3]units.Time // when each is free
	var want []opsemu.Departure
	for len(waiting) > 0 {
		start := func(s sending) units.Time { return max(s.ready, inputs[s.Input]) }
		s := slices.MinFunc(waiting, func(a, b sending) int { return cmp.Or(cmp.Compare(start(a), start(b)), cmp.Compare(a.ready, b.ready)) })
		waiting = slices.DeleteFunc(waiting, func(other sending) bool { return other == s })
		now, p := start(s), s.Departure
		inputs[p.Input] = now + units.Time(p.Size)*byteTime
		if outputs[p.Output] > now {
			waiting = append(waiting, sending{p, now + after})
			p.Drop = "no-channel"
		} else {
			outputs[p.Output] = inputs[p.Input]
			p.Waited, p.FirstBit, p.LastBit = now-p.Time, now, inputs[p.Input]
		}
		want = append(want, p)
	}
	r, got := designtest.Record(t, "switch: {inputs: 3}\ntraffic: {resend_after: 700ns}", traceOf(t, packets)...)
	order := func(a, b opsemu.Departure) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Drop, b.Drop))
	}
	if !slices.IsSortedFunc(got, func(a, b opsemu.Departure) int { return cmp.Compare(a.Time, b.Time) }) {
		t.Error("the departures are not in order of birth")
	}
	slices.SortFunc(got, order)
	slices.SortFunc(want, order)
	if len(want) < len(packets)+30 || !slices.Equal(got, want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
	if got, want := *r.Metrics[opsemu.Sendings].Measured, float64(len(want))/float64(len(packets)); math.Abs(got-want) > 1e-9 {
		t.Errorf("each packet took %v sendings, want %v", got, want)
	}
}

func TestResendingBeyondWhatTheSwitchCarries(t *testing.T) {
	// Eight saturated inputs carry 0.656. At a load of 0.8 only a run can tell, and with two outputs arithmetic can.
	for _, change := range []string{"traffic.load=0.8", "switch.outputs=2"} {
		r := designtest.Run(t, slottedSwitch, "traffic.resend_after=240ns", "run={packets: 5k, max_packets: 200k}", change)
		if !designtest.Warns(r, "no steady state") || r.Metrics[opsemu.LatEndToEnd].Measured != nil {
			t.Errorf("with %s the warnings are %q", change, r.Warnings)
		}
	}
}

func TestAPacketThatNeverGetsThroughGivesUp(t *testing.T) {
	packets := []opsemu.Departure{{Size: 1500, Output: 1}, {Time: 1, Size: 64, Input: 1}}
	r := designtest.Run(t, "switch: {inputs: 2, outages: [{output: 1, from: 0, to: 1s}]}\ntraffic: {resend_after: 1us}", traceOf(t, packets)...)
	if r.Packets.Delivered != 1 || r.Packets.Dropped != 100_101 || !designtest.Warns(r, "1 gave up") {
		t.Errorf("the packets are %+v, and the warnings %q", r.Packets, r.Warnings)
	}
}

func TestAPacketThatNoBufferCanHoldIsNotSentAgain(t *testing.T) {
	trace := designtest.Write(t, "trace.txt", "0 2000 0 1\n0.001 2001 2 1\n0.001 2000 0 0\n0.001 2000 1 0")
	r := designtest.Run(t, "switch: {inputs: 3, buffer: {bytes: 2000B}}\ntraffic: {model: trace, resend_after: 1us, file: '"+trace+"'}")
	// One packet never fits, and one of the last two is lost once.
	if r.Packets.Offered != 5 || r.Packets.Delivered != 3 || !designtest.Warns(r, "1 gave up") {
		t.Errorf("the packets are %+v, and the warnings %q", r.Packets, r.Warnings)
	}
}
