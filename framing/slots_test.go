package framing_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

// A byte takes a nanosecond, so a slot carries 1000 − 2·50 − 100 = 800 of them.
const slotted = `switch: {inputs: 2, outputs: 3, rate: 8Gbps}
framing: {slot: 1us, guard: 50ns, gaps: 2, header: 100B}
traffic: {model: trace}
`

// An arrival is a row of a trace, with its time in nanoseconds.
type arrival struct{ at, size, input, output int }

const dropped = -1

// play returns the nanosecond of each packet's last bit.
func play(t testing.TB, arrivals []arrival, changes ...string) (result *opsemu.Result, ends []int) {
	var rows strings.Builder
	for _, a := range arrivals {
		fmt.Fprintf(&rows, "%de-9 %d %d %d\n", a.at, a.size, a.input, a.output)
	}
	result, packets := designtest.Record(t, slotted, append(changes, "traffic.file="+designtest.Write(t, "trace.txt", rows.String()))...)
	for _, p := range packets {
		if ends = append(ends, int(p.LastBit/units.Nanosecond)); p.Drop != "" {
			ends[len(ends)-1] = dropped
		}
	}
	return result, ends
}

func TestFramingByHand(t *testing.T) {
	pack := []string{"framing.fill=pack", "framing.timeout=2500ns"}
	for _, c := range []struct {
		name     string
		changes  []string
		arrivals []arrival
		want     []int
	}{
		{"a packet on a boundary uses that slot", nil, []arrival{{0, 800, 0, 0}, {2001, 10, 0, 0}, {5000, 10, 0, 0}}, []int{800, 3010, 5010}},
		{"a byte too many takes another slot", nil, []arrival{{0, 801, 0, 0}, {10, 40, 0, 1}}, []int{1001, 2040}},
		{"small packets do not share", nil, []arrival{{0, 40, 0, 0}, {1, 40, 0, 0}, {2, 40, 0, 0}}, []int{40, 1040, 2040}},
		{"an unslotted guard follows each packet", []string{"framing.slot=null"},
			[]arrival{{0, 100, 0, 0}, {10, 100, 0, 1}, {149, 100, 1, 0}, {300, 100, 1, 1}}, []int{100, 250, dropped, 400}},
		{"a full slot leaves", pack, []arrival{{0, 400, 0, 0}, {500, 400, 0, 0}}, []int{1400, 1400}},
		{"the first packet starts the timeout", pack, []arrival{{0, 100, 0, 0}, {2500, 100, 0, 0}, {2501, 100, 0, 0}}, []int{3100, 3100, 6100}},
		{"outputs do not share", pack, []arrival{{0, 400, 0, 0}, {100, 400, 0, 1}}, []int{3400, 4400}},
		{"what spills over waits anew", pack, []arrival{{0, 500, 0, 0}, {1000, 500, 0, 0}}, []int{1500, 4200}},
		{"the timeout is 8 slots", pack[:1], []arrival{{0, 100, 0, 0}}, []int{8100}},
		{"a timeout of 0 sends at once", append(pack, "framing.timeout=0"), []arrival{{0, 100, 0, 0}, {1, 100, 0, 0}}, []int{100, 1100}},
	} {
		if _, got := play(t, c.arrivals, c.changes...); !slices.Equal(got, c.want) {
			t.Errorf("%s: last bits at %v ns, want %v", c.name, got, c.want)
		}
	}
}

func TestAPacketIsLostWithAnyOfItsSlots(t *testing.T) {
	result, ends := play(t, []arrival{{0, 2400, 0, 0}, {3000, 800, 0, 0}}, "switch.outages=[{output: 0, from: 1us, to: 2us}]")
	if !slices.Equal(ends, []int{dropped, 3800}) {
		t.Errorf("last bits at %v ns", ends)
	}
	measured := func(q opsemu.Quantity) float64 { return *result.Metrics[q].Measured }
	designtest.Near(t, "loss", measured(opsemu.Loss), 1./2, 0)
	designtest.Near(t, "slot_loss", measured(opsemu.SlotLoss), 1./4, 0)
	designtest.Near(t, "useful bits over slots in use", measured(opsemu.Goodput)/measured(opsemu.Throughput), 800./3000, 0)
}

// packSlowly looks at every nanosecond, and returns the start of each packet's last slot.
func packSlowly(arrivals []arrival, timeout int) []int {
	type slot struct {
		output, opened, bytes int
		packets               []int
	}
	var open []*slot
	starts, free := make([]int, len(arrivals)), 0
	send := func(s *slot, now int) {
		start := max(free, (now+999)/1000*1000)
		for _, i := range s.packets {
			starts[i] = start
		}
		free, open = start+1000, slices.DeleteFunc(open, func(o *slot) bool { return o == s })
	}
	for now, next := 0, 0; next < len(arrivals) || len(open) > 0; now++ {
		for ; next < len(arrivals) && arrivals[next].at == now; next++ {
			for range arrivals[next].size {
				i := slices.IndexFunc(open, func(s *slot) bool { return s.output == arrivals[next].output })
				if i < 0 {
					i, open = len(open), append(open, &slot{output: arrivals[next].output, opened: now})
				}
				s := open[i]
				if s.bytes, s.packets = s.bytes+1, append(s.packets, next); s.bytes == 800 {
					send(s, now)
				}
			}
		}
		for len(open) > 0 && open[0].opened+timeout == now {
			send(open[0], now)
		}
	}
	return starts
}

func TestPackingAgreesWithMovingSingleBytes(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		timeout := 250 * rapid.IntRange(0, 20).Draw(t, "timeout")
		arrivals := make([]arrival, rapid.IntRange(1, 25).Draw(t, "packets"))
		for i, at := 0, 0; i < len(arrivals); i, at = i+1, at+250*rapid.IntRange(1, 8).Draw(t, "gap") {
			arrivals[i] = arrival{at: at, size: 100 * rapid.IntRange(1, 20).Draw(t, "size"), output: rapid.IntRange(0, 2).Draw(t, "output")}
		}
		_, ends := play(outer, arrivals, "framing.fill=pack", fmt.Sprintf("framing.timeout=%dns", timeout))
		for i, start := range packSlowly(arrivals, timeout) {
			if ends[i] <= start || ends[i] > start+800 {
				t.Fatalf("packet %d ends at %d ns, outside the slot at %d ns", i, ends[i], start)
			}
		}
	})
}

func TestLoadCountsTheSlotsThatPacketsNeed(t *testing.T) {
	const poisson = "traffic={load: 0.2, size: 1000B}"
	for change, slots := range map[string]float64{
		"traffic.size_distribution=fixed":                            2,
		"traffic.size_distribution=exponential":                      1 / (1 - math.Exp(-0.8)),
		"framing={slot: 1us, header: 200B, fill: pack, timeout: 1s}": 1000. / 800,
	} {
		result := designtest.Run(t, slotted, poisson, "run.packets=40k", change)
		designtest.Measured(t, result, opsemu.Rho, 0.2*slots*2/3)
	}
}

// A slot waits for 19 more packets than its first, so a packet waits 9.5 gaps on average, and then half
// a slot for a boundary. Neither the empty start nor the end of a replication may show.
func TestASlotThatFillsNeverFeelsTheTimeout(t *testing.T) {
	result := designtest.Run(t, slotted, "traffic={load: 0.001, size: 40B, destinations: permutation}",
		"framing.fill=pack", "framing.timeout=10s", "run.packets=40k")
	designtest.Measured(t, result, opsemu.LatAccess, 9.5*40e-6+0.5e-6)
	if designtest.Warns(result, "steady state") || designtest.Warns(result, "too short") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
}

func TestSlotsThatCannotWorkAreRefused(t *testing.T) {
	path := designtest.Write(t, "slots.yaml", slotted)
	for change, phrases := range map[string][]string{
		"framing.guard=500ns":  {"framing.guard", "framing.slot"},
		"framing.header=900B":  {"framing.header", "900 B"},
		"framing.symbol=7ns":   {"framing.symbol", "1.003us"},
		"switch.rate=8Mbps":    {"framing.slot", "less than a byte"},
		"traffic.size=801B":    {"traffic.size", "800 B"},
		"framing.timeout=1us":  {"framing.timeout", "pack"},
		"framing.slot=null":    {"bernoulli", "framing.slot"},
		"traffic.load=100.1 %": {"traffic.load", "1 or less"},
	} {
		designtest.Refused(t, path, []string{"traffic={model: bernoulli, load: 0.5, size: 800B}", change}, phrases...)
	}
}
