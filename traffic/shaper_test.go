package traffic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

const policed = -1

// shaped plays rows of a time and a size through a bucket, and returns when each reaches the node.
func shaped(t testing.TB, rows string, changes ...string) (starts []units.Time) {
	const design = "switch: {inputs: 1, rate: 8Gbps}\ntraffic: {model: trace, shaper: {rate: 2Gbps, bucket: 2000B}}"
	_, packets := designtest.Record(t, design, append(changes, "traffic.file="+designtest.Write(t, "trace.txt", rows))...)
	for _, p := range packets {
		if starts = append(starts, p.FirstBit); p.Drop != "" {
			starts[len(starts)-1] = policed
		}
	}
	return starts
}

func TestBucketByHand(t *testing.T) {
	// A packet takes 1 µs to send and 4 µs to earn. By 30 µs the bucket is full again, and no fuller.
	const rows = "0 1000\n1e-6 1000\n2e-6 1000\n4e-6 1000\n30e-6 1000\n31e-6 1000\n32e-6 1000\n"
	for changes, want := range map[string][]units.Time{
		"action=shape":             {0, 1 * us, 4 * us, 8 * us, 30 * us, 31 * us, 34 * us},
		"peak=4Gbps":               {0, 2 * us, 4 * us, 8 * us, 30 * us, 32 * us, 34 * us},
		"action=police":            {0, 1 * us, policed, 4 * us, 30 * us, 31 * us, policed},
		"action=police peak=4Gbps": {0, policed, 2 * us, 4 * us, 30 * us, policed, 32 * us},
	} {
		keys := strings.Fields(changes)
		for i := range keys {
			keys[i] = "traffic.shaper." + keys[i]
		}
		if got := shaped(t, rows, keys...); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", changes, got, want)
		}
	}
}

// countTokens is the obvious bucket: a token each nanosecond, four to a byte.
func countTokens(times []units.Time, sizes []int, police bool) (starts []units.Time) {
	const full = 4 * 2000
	tokens, now := full, units.Time(0)
	tick := func() { now, tokens = now+ns, min(tokens+1, full) }
	for i, size := range sizes {
		for now < times[i] || !police && tokens < 4*size {
			tick()
		}
		if tokens < 4*size {
			starts = append(starts, policed)
			continue
		}
		starts, tokens = append(starts, now), tokens-4*size
		for range size {
			tick()
		}
	}
	return starts
}

func TestBucketAgreesWithCountingTokens(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 2000), 1, 30).Draw(t, "sizes")
		action := rapid.SampledFrom([]string{"shape", "police"}).Draw(t, "action")
		var times []units.Time
		var rows strings.Builder
		for at := units.Time(0); len(times) < len(sizes); at += ns * units.Time(rapid.IntRange(1, 9000).Draw(t, "gap")) {
			fmt.Fprintf(&rows, "%de-9 %d\n", at/ns, sizes[len(times)])
			times = append(times, at)
		}
		got, want := shaped(outer, rows.String(), "traffic.shaper.action="+action), countTokens(times, sizes, action == "police")
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// At this rate a byte costs 62.5 ps, so the bucket's depth and a packet's cost must round alike.
func TestABucketOfOnePacketPassesIt(t *testing.T) {
	for _, size := range []int{61, 63, 1501} {
		got := shaped(t, fmt.Sprintln(0, size), fmt.Sprintf("traffic.shaper={rate: 128Gbps, bucket: %dB, action: police}", size))
		if got[0] != 0 {
			t.Errorf("a packet of %d B was policed by a full bucket of its size", size)
		}
	}
}

func TestAPacketLargerThanTheBucketIsAlwaysPoliced(t *testing.T) {
	_, packets := designtest.Record(t, oneInput, "traffic.size_distribution=exponential", "run.packets=2k",
		"traffic.shaper={rate: 100Gbps, bucket: 2000B, action: police}")
	large := slices.DeleteFunc(packets, func(p opsemu.Departure) bool { return p.Size <= 2000 })
	if passed := slices.IndexFunc(large, func(p opsemu.Departure) bool { return p.Drop != "policed" }); passed >= 0 || len(large) < 100 {
		t.Errorf("of %d large packets, number %d was not policed", len(large), passed)
	}
}

// A bucket of one packet is busy for the time that it takes to refill: Erlang's system of one server.
func TestPolicedPacketsAreLostButNotBlocked(t *testing.T) {
	result := designtest.Run(t, oneInput, "traffic.shaper={rate: 2Gbps, bucket: 1000B, action: police}")
	designtest.Measured(t, result, opsemu.Loss, 1.6/(1+1.6))
	if blocked := *result.Metrics[opsemu.PBlock].Measured; blocked != 0 || result.Packets.Drops["policed"] != result.Packets.Dropped {
		t.Errorf("p_block is %v, and packets are %+v", blocked, result.Packets)
	}
}
