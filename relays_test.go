package opsemu_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

const sprayedShale = `
switch: {inputs: 9, circuit: {schedule: shale, routing: spray}}
framing: {slot: 1.32us, guard: 120ns}
traffic: {load: 0.31, destinations: permutation}
run: {packets: 60k, replications: 10}`

// Nine ports are two digits of base 3. A packet makes 8/3 hops, and 10/11 of the time is open.
func TestShaleCarriesWhatItsModelSays(t *testing.T) {
	r := designtest.Run(t, sprayedShale)
	designtest.Measured(t, r, opsemu.HopCount, 8.0/3)
	designtest.Measured(t, r, opsemu.Goodput, 0.31)
	r = designtest.Run(t, sprayedShale, "traffic.load=0.35", "run.packets=2k")
	if approx := *r.Metrics[opsemu.Goodput].Approx; math.Abs(approx-10.0/11*3/8) > 1e-9 || !designtest.Warns(r, "no steady state") {
		t.Errorf("past its capacity, the model carries %v, and the warnings are %q", approx, r.Warnings)
	}
}

func TestFlowsOverRelaysByHand(t *testing.T) {
	const rotor = "switch: {inputs: 8, circuit: {routing: earliest}}\nframing: {slot: 10us, guard: 1us}\nlink: {length: 100ns}\n"
	const operaSim = "4 1 2 4\n3 8000000 1000000 1000000\n1 3 2 0 3 1 0 2\n1 3 2 0 3 1 0 2\n1 -1 2 -1 3 -1 0 -1\n0\n0 1 1\n"
	short := []string{"switch.circuit={short_flows: {below: 100kB}}"}
	for name, c := range map[string]struct {
		flows   string
		changes []string
		first   float64 // microseconds, of the flow that is quickest
	}{
		"three hops now":              {"0,3,1500,2000", nil, 3 * 0.22},
		"one hop now and one later":   {"0,3,1500,2000", []string{"switch.circuit.max_hops=2"}, 9.22},
		"a flow at the limit is bulk": {"0,3,1500,2000", []string{"switch.circuit={short_flows: {below: 1500B}}"}, 19.22},
		"a short flow goes first":     {"0,1,3000000,0\n0,1,1500,2000", short, 0.08 + 0.22},
		// Two racks send at twice the rate of one host, whose queue holds about 4 µs of their packets by then.
		"and first at its host": {"0,2,3000000,0\n1,2,3000000,0\n3,2,1500,5000", append(short, "switch.wavelengths=7",
			"traffic.hosts_per_port=1"), 0.22},
		"an uplink fails": {"0,1,15000,2000", []string{"switch.inputs=2", "switch.wavelengths=2",
			"switch.outages=[{output: 1, wavelength: 1, from: 0, to: 1s}]"}, 1.3},
		"a topology of opera-sim": {"0,3,1500,9000", []string{"switch.inputs=4", "switch.wavelengths=2", "framing.guard=0",
			"switch.circuit.schedule=file", "switch.circuit.file=" + designtest.Write(t, "opera.txt", operaSim)}, 3 * 0.22},
	} {
		flows := designtest.Write(t, "flows.csv", "src,dst,bytes,start_ns\n"+c.flows)
		_, packets := designtest.Record(t, rotor+"traffic: {model: flow-list, file: '"+flows+"'}", c.changes...)
		last := map[[2]int64]float64{}
		for _, p := range packets {
			flow := [2]int64{int64(p.Input), int64(p.Time)}
			last[flow] = max(last[flow], float64(p.LastBit-p.Time)/1e6)
		}
		first := math.Inf(1)
		for _, took := range last {
			first = min(first, took)
		}
		if first < c.first-1e-9 || first > c.first+0.12*float64(len(last)/3)+1e-9 { // A host may be busy with one packet.
			t.Errorf("%s: the quickest flow takes %v µs, want %v", name, first, c.first)
		}
	}
}

func TestTwoHopsCarryAsMuchOverLongFibres(t *testing.T) {
	r := designtest.Run(t, `
switch: {inputs: 4, circuit: {routing: two-hop}}
framing: {slot: 1.32us, guard: 120ns}
link: {length: 10km}
traffic: {load: 0.5, destinations: permutation}
run: {packets: 40k, replications: 10}`)
	designtest.Measured(t, r, opsemu.Goodput, 0.5)
}

// Under a permutation, N ports carry N/(2(N−1)) of the open time.
func TestTwoHopsKeepTheirCapacityOnAnyFibreAndWavelengths(t *testing.T) {
	const saturated = `
switch: {inputs: 8, rate: 10Gbps, circuit: {routing: two-hop}}
framing: {slot: 5.8us, guard: 1us}
traffic: {load: 0.7, destinations: permutation}
run: {duration: 2ms, warmup: 1ms, replications: 1}`
	const capacity = 4.8 / 5.8 * 8 / 14
	for _, wavelengths := range []string{"1", "3", "7", "14"} {
		for _, fibre := range []string{"4us", "13us", "35us"} {
			r := designtest.Run(t, saturated, "switch.wavelengths="+wavelengths, "link.length="+fibre)
			if carried := *r.Metrics[opsemu.Goodput].Measured; math.Abs(carried/capacity-1) > 0.03 {
				t.Errorf("%s wavelengths over %s carry %.3f, want %.3f", wavelengths, fibre, carried, capacity)
			}
		}
	}
}

func TestTwoHopsOffloadTheHighestPriorityFirst(t *testing.T) {
	const rotor = "switch: {inputs: 16, circuit: {routing: two-hop}}\nframing: {slot: 10us, guard: 1us}\n"
	urgent := "{name: urgent, priority: 1, model: flow-list, file: '" + designtest.Write(t, "urgent.csv", "src,dst,bytes,start_ns\n0,1,3000000,0") + "'}"
	bulk := "{name: bulk, model: flow-list, file: '" +
		designtest.Write(t, "bulk.csv", "src,dst,bytes,start_ns\n0,2,9000000,0\n0,3,9000000,0\n0,4,9000000,0") + "'}"
	r := designtest.Run(t, rotor+"traffic: {classes: ["+urgent+", "+bulk+"]}")
	// The flow needs 27 windows. The bulk keeps its own 3 of each 15, and the last packet waits a cycle at most.
	if took := *r.Classes[0].Metrics[opsemu.FCT].Measured; took > (27+6+15)*10e-6 {
		t.Errorf("the urgent flow takes %v s", took)
	}
}

func TestResidentFlowsEndBesidePacketsOfNoUsualSize(t *testing.T) {
	r := designtest.Run(t, `
switch: {inputs: 4, circuit: {}}
framing: {slot: 10us, guard: 1us}
traffic:
  classes:
    - {name: background, load: 0.1, size_distribution: exponential}
    - {name: job, model: all-reduce, message: 50kB}`)
	designtest.Measured(t, r, opsemu.TimeSending, 6e-6) // Six steps each send a quarter of the message.
}

func TestAPacketForItsOwnPortCrossesNoLink(t *testing.T) {
	trace := designtest.Write(t, "trace.txt", "0 1500 0 0\n0.001 1500 0 2")
	r := designtest.Run(t, "network: {topology: ring, nodes: 5}\nlink: {length: 1m}\ntraffic: {model: trace, file: '"+trace+"'}")
	if hops := *r.Metrics[opsemu.HopCount].Measured; hops != 1 {
		t.Errorf("ways of no link and of two have a mean of %v", hops)
	}
}

func TestAFileThatKeepsToItsOwnPortsIsWarnedOf(t *testing.T) {
	var rows strings.Builder
	for i := range 200 {
		fmt.Fprintf(&rows, "%g 1500 0 %d\n", float64(i)*1e-5, i%4)
	}
	design := "switch: {inputs: 4}\ntraffic: {model: trace, file: '" + designtest.Write(t, "trace.txt", rows.String()) + "'}"
	if r := designtest.Run(t, design, "switch.circuit={}", "framing={slot: 10us, guard: 1us}"); !designtest.Warns(r, "25% of the file") {
		t.Errorf("on circuits, the warnings are %q", r.Warnings)
	}
	if r := designtest.Run(t, design); designtest.Warns(r, "own port") {
		t.Errorf("a packet switch carries them all, and the warnings are %q", r.Warnings)
	}
}

// Port 1 reaches port 2 only on the wavelength that has failed.
func TestTwoHopsAvoidARelayThatIsCutOff(t *testing.T) {
	rows := designtest.Write(t, "rows.txt", "1 -1 -1 2 -1 -1\n2 -1 -1 -1 -1 -1")
	r := designtest.Run(t, `
switch: {inputs: 3, wavelengths: 2, outages: [{output: 2, wavelength: 1, from: 0, to: 1s}]}
framing: {slot: 10us, guard: 1us}
traffic: {model: flow-list}`, "switch.circuit={schedule: file, routing: two-hop, file: '"+rows+"'}",
		"traffic.file="+designtest.Write(t, "flows.csv", "src,dst,bytes,start_ns\n0,2,1500,0"))
	if took := *r.Metrics[opsemu.FCT].Measured; math.Abs(took-11.12e-6) > 1e-12 {
		t.Errorf("the packet takes %v s, and its own circuit would take 11.12 µs", took)
	}
}

func TestSchedulesThatCannotWorkAreRefused(t *testing.T) {
	design := designtest.Write(t, "design.yaml", sprayedShale)
	islands := "switch.circuit={schedule: file, routing: shortest, file: '" + designtest.Write(t, "rows.txt", "1 0 3 2") + "'}"
	designtest.Refused(t, design, []string{"switch.inputs=12"}, "switch.circuit.dimensions", "write 1 here, or 9")
	designtest.Refused(t, design, []string{"switch.circuit.schedule=opera"}, "switch.wavelengths", "write 3")
	designtest.Refused(t, design, []string{"switch.circuit.schedule=demand"}, "switch.circuit.routing", "follows demand")
	designtest.Refused(t, design, []string{"switch.circuit.routing=direct", "traffic.destinations=uniform"}, "write spray")
	designtest.Refused(t, design, []string{"switch.circuit.routing=earliest", "switch.circuit.max_hops=1"}, "max_hops", "write 2")
	designtest.Refused(t, design, []string{"switch.inputs=4", islands, "traffic.destinations=uniform"}, "no route")
}

func TestEarliestRoutingPastItsCapacityEndsSoon(t *testing.T) {
	const design = `
switch: {inputs: 4, circuit: {routing: earliest}}
framing: {slot: 1us, guard: 500ns}
traffic: {load: 0.45}`
	for _, model := range [][]string{nil, {"traffic.model=onoff", "traffic.burst=3"}} {
		_, err := opsemu.Run(t.Context(), designtest.Load(t, design, model...))
		if err == nil || !strings.Contains(err.Error(), "overloaded") {
			t.Errorf("with %v got %v, want an overload", model, err)
		}
		stable := designtest.Run(t, design, append(model, "traffic.load=0.15", "run.packets=20k")...)
		designtest.Measured(t, stable, opsemu.Goodput, 0.15)
	}
}
