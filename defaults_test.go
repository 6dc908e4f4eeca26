package opsemu_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

// These tests hold designs with no optional key to values that were found by other means.

func TestOnlyAPacketWithARivalIsConverted(t *testing.T) {
	r := designtest.Run(t, "switch: {inputs: 4, wavelengths: 4, conversion: {mode: full}}\ntraffic: {load: 0.1}\nrun: {packets: 100k}")
	// A packet finds its own wavelength in use as often as each is busy, and is then converted or lost.
	loss := math.Pow(0.4, 4) / 24 / (1 + 0.4 + 0.4*0.4/2 + math.Pow(0.4, 3)/6 + math.Pow(0.4, 4)/24)
	converted := 0.1*(1-loss) - loss
	designtest.Measured(t, r, opsemu.Converted, converted)
	designtest.Near(t, "the exact share converted", *r.Metrics[opsemu.Converted].Exact, converted, 0)
}

func TestAPoolThatCannotRunOutIsUnlimited(t *testing.T) {
	const design = "switch: {inputs: 4, wavelengths: 4, conversion: {mode: full}, fdl: {lines: 2}}\ntraffic: {load: 0.8}\nrun: {packets: 40k}"
	unlimited, pooled := designtest.Run(t, design).Packets, designtest.Run(t, design, "switch.conversion.converters=1000").Packets
	if unlimited.Dropped == 0 || pooled.Dropped != unlimited.Dropped {
		t.Errorf("the pool drops %d packets, and unlimited converters %d", pooled.Dropped, unlimited.Dropped)
	}
}

const assembled = "switch: {inputs: 4, rate: 10Gbps, fdl: {lines: 6}}\ntraffic: {load: 0.5}\nframing: {fill: pack, burst_size: 50kB, timeout: 1ms}\n"

func TestTheDefaultStepIsAMeanBurst(t *testing.T) {
	for _, change := range []string{"seed=1", "framing.timeout=100us", "framing.timeout=300us", "traffic.size_distribution=exponential"} {
		r := designtest.Run(t, assembled, "run.packets=60k", change)
		burst := r.Bursts.MeanBytes * 800 // picoseconds
		designtest.Near(t, change+": the step", float64(r.Design.Switch.FDL.Step), burst, burst/100)
	}
}

func TestTheBoundOnAnUnseenLossCountsBursts(t *testing.T) {
	r := designtest.Run(t, assembled, "traffic.load=0.2", "run.packets=100k")
	if bound := r.Metrics[opsemu.Loss].CI95[1]; r.Packets.Dropped > 0 || bound < 3/float64(r.Bursts.Count) {
		t.Errorf("%d bursts lost %d packets, and bound the loss by %v", r.Bursts.Count, r.Packets.Dropped, bound)
	}
}

// Each of two inputs holds the output for a fifth of each timeout. At independent phases their bursts
// overlap with a chance of 0.4, and one of the two is then lost. In step, half of all would be.
func TestAssemblyTimersStartOutOfStep(t *testing.T) {
	r := designtest.Run(t, "switch: {inputs: 2, outputs: 1}\nframing: {fill: pack, timeout: 40us}\ntraffic: {load: 0.2}\n",
		fmt.Sprintf("run={duration: %v, replications: 400, warmup: 120us}", 400*80*units.Microsecond))
	designtest.Measured(t, r, opsemu.Loss, 0.2)
}

func TestASectionWithNothingAfterItIsRefused(t *testing.T) {
	const rest = "framing: {slot: 10us}\ntraffic:\n  load: 0.3\n"
	for text, key := range map[string]string{
		"switch:\n  inputs: 4\n  circuit:\n" + rest:                             "switch.circuit",
		"switch.inputs: 4\nSwitch.Circuit.Packet-Switch: # soon\n" + rest:       "switch.circuit.packet_switch",
		"switch: {inputs: 4}\n" + rest + "  classes:\n  - name: a\n    shaper:": "shaper",
	} {
		designtest.Refused(t, designtest.Write(t, "blank.yaml", text), nil, key, "{}", "null")
	}
	if r := designtest.Run(t, "switch:\n  inputs: 4\n  circuit: null\n  conversion:\nrun: {packets: 10k}\n"+rest); r.Design.Switch.Circuit != nil {
		t.Error("null left the circuits in")
	}
}

func TestArithmeticFindsAnOverloadOnEveryLink(t *testing.T) {
	const (
		slot   = "framing: {slot: 10us, guard: 1us}\n"
		hybrid = slot + "switch: {inputs: 4, circuit: {packet_switch: {below: 1kB}}}\n"
		relays = slot + "switch: {inputs: 4, circuit: {routing: two-hop}}\n"
	)
	var rows strings.Builder
	for i := range 200 { // 25 Gb/s from each of the four hosts
		fmt.Fprintf(&rows, "%d,%d,1250,%d\n", i%4, (i+2)%4, 100*i)
	}
	files := strings.NewReplacer("FLOWS", designtest.Write(t, "flows.csv", "src,dst,bytes,start_ns\n"+rows.String()))
	for _, c := range []struct {
		design       string // with a number to fill in
		under, above float64
	}{
		// Of imix's bytes 63.3% take the packet switch, whose links have a tenth of the rate.
		{hybrid + "traffic: {size_distribution: imix, load: %v}", 0.155, 0.161},
		{hybrid + "traffic: {size_distribution: exponential, size: 1kB, load: %v}", 0.37, 0.385}, // 1 − 2/e of them
		{hybrid + "switch.circuit.packet_switch.packets: 8\ntraffic: {size: 500B, destinations: matrix, matrix: [[0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]], load: %v}", 0.0245, 0.0255},
		{hybrid + "traffic: {size: 1250B, destinations: permutation, load: %v}", 0.29, 0.31}, // a third of 90% of the time
		{relays + "traffic: {size: 1250B, destinations: matrix, matrix: [[0, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], load: %v}", 0.22, 0.23},
		{"switch: {inputs: 2}\ntraffic: {model: flow-list, file: FLOWS, hosts_per_port: 2, host_rate: %vGbps}", 26, 24},
	} {
		for value, overloaded := range map[float64]bool{c.under: false, c.above: true} {
			design := files.Replace(fmt.Sprintf(c.design, value))
			r, err := opsemu.Predict(t.Context(), designtest.Load(t, design))
			if err != nil {
				t.Fatal(err)
			}
			if verdict := contractNamed(r, opsemu.StabilityContract); (verdict.Status == opsemu.Fail) != overloaded {
				t.Errorf("%s\nis judged %v: %s", design, verdict.Status, verdict.Reason)
			}
		}
	}
}

func TestTinyExponentialSizesKeepTheLoad(t *testing.T) {
	r := designtest.Run(t, "switch: {inputs: 2, rate: 1Gbps}\ntraffic: {load: 0.4, size: 2B, size_distribution: exponential}\nrun: {packets: 50k}")
	designtest.Measured(t, r, opsemu.Rho, 0.4)
}

// One bufferless link carries a/(1 + a) of a load a, by Erlang's formula.
func TestOnlyEndpointsThatCanReceiveAreOutputs(t *testing.T) {
	r := designtest.Run(t, "network: {links: [{from: a, to: b}], directed: true}\nlink: {length: 1m}\ntraffic: {load: 0.5}\nrun: {packets: 50k}")
	designtest.Measured(t, r, opsemu.Rho, 0.5)
	designtest.Measured(t, r, opsemu.Goodput, 0.5/1.5)
}

// Each of 200 flows takes 1 µs alone, and one more of a given size meets the first and loses a packet.
func TestAFlowThatNeverCompletesIsEndless(t *testing.T) {
	for size, mean := range map[int]bool{500: true, 2000: true, 3000: false} { // which holds over 1% of the bytes
		rows := fmt.Sprintf("src,dst,bytes,start_ns\n0,0,1000,0\n1,0,%d,500\n", size)
		for i := 1; i < 200; i++ {
			rows += fmt.Sprintf("0,0,1000,%d\n", 10_000*i)
		}
		r := designtest.Run(t, "switch: {inputs: 2, rate: 8Gbps}\ncontracts.limits: [slowdown<=2]\ntraffic: {model: flow-list, size: 1000B}",
			"traffic.file="+designtest.Write(t, "flows.csv", rows))
		text, err := json.Marshal(r)
		var stored opsemu.Result
		if err := cmp.Or(err, json.Unmarshal(text, &stored)); err != nil {
			t.Fatal(err)
		}
		if fct := stored.Quantiles[opsemu.FCT]; fct.P99.Time() != units.Microsecond || !fct.P999.IsEndless() || !fct.Max.IsEndless() {
			t.Errorf("%d B: the quantiles are %+v", size, fct)
		}
		fct, slowdown := r.Metrics[opsemu.FCT].Measured, r.Metrics[opsemu.Slowdown].Measured
		if verdict := contractNamed(r, opsemu.ContentionContract); (fct != nil) != mean || (slowdown != nil) != mean || (verdict.Status == opsemu.Fail) == mean {
			t.Errorf("%d B: the means are %v and %v, and %s", size, fct, slowdown, verdict.Reason)
		}
		own := r.FlowSizes[0] // of the size that has the lost flow
		if own.Incomplete != 1 || (own.FCT.Mean != nil) != (mean && own.Flows > 0) || (own.Slowdown.P99 != nil) != (own.Flows > 0) {
			t.Errorf("%d B: its size has %+v", size, own)
		}
	}
}
