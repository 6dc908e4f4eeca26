package opsemu_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/units"
)

// everyKey holds designs that between them write each key. Their files are those of designFolder.
var everyKey = []string{
	`name: Lines
seed: 18446744073709551615
conditions: 25 °C
switch: {inputs: 4, outputs: 3, wavelengths: 2, rate: 33.3Gbps, switching_time: 2ns, processing_time: 5ns,
  conversion: {mode: limited, range: 1, converters: 0, shared_by: node}, fdl: {delays: [73.5m, 1us], scheduler: void-filling},
  outages: [{output: 0, from: 0, to: 9us}]}
traffic: {model: onoff, burst: 3, burst_shape: 2.5, load: 0.3, size_distribution: imix, destinations: hotspot, hot_share: 0}
run: {packets: 2k, replications: 2, method: plain}
sweep: [{key: traffic.load, values: [0.1]}, {key: seed, from: 1, to: 3, step: 1}]`,
	`switch: {inputs: 3, fdl: {lines: 2, step: 256ns, placement: recirculating, loops: 2}}
framing: {slot: 128ns, guard: 2ns, gaps: 2, symbol: 4ns, slots_per_frame: 8, frames_per_epoch: 2, header: 16B}
link: {length: 2km, jitter: 0.5ns, cd: 10ps, pmd: 1ps, hops: 2}
traffic: {model: bernoulli, load: 80%, size: 1kB, skip_self: true}
run: {duration: 100us, warmup: 0, replications: 2}
derived: {cost: 2*switch.inputs}
contracts: {limits: [cost<=1000], tolerance: 10%, loss_max: 0.9, p_cont_max: 1, lat_p95_max: 1ms, guard_min: 1ps, coverage_min: 50%, window_max: 1s}`,
	`switch: {inputs: 2, buffer: {packets: 8, bytes: 9kB, placement: input, retry_after: 1us, stop_and_wait: true}}
framing: {slot: 1us, fill: pack, timeout: 3us}
traffic: {destinations: matrix, matrix: [[0.1, 0.2], [0.3, 0]], shaper: {rate: 20Gbps, bucket: 6kB, peak: 50Gbps, action: police}}
run: {packets: 1k, replications: 2, precision: 20%, max_packets: 4k}`,
	`switch: {inputs: 3, circuit: {schedule: file, file: schedule.txt, routing: two-hop}}
framing: {slot: 2us, guard: 100ns}
traffic: {model: flows, file: cdf.txt, file_unit: packets, interpolation: step, load: 0.2, destinations: matrix, matrix_file: matrix.txt}
run: {packets: 2k, replications: 2}`,
	`switch: {inputs: 4, outages: [{output: 1, wavelength: 0, from: 0, to: 1us}],
  circuit: {schedule: shale, dimensions: 2, routing: spray, max_hops: 3, short_flows: {below: 2kB, routing: earliest}}}
framing: {slot: 2us}
traffic: {model: incast, message: 9kB}`,
	`switch: {inputs: 3, circuit: {schedule: demand, control_delay: 1us, anticipate: true}}
framing: {slot: 2us}
traffic: {model: all-to-all, groups: [[2, 0]], window: 3kB, message: 4kB, period: 20us}
run: {packets: 1k, replications: 2}`,
	"switch: {inputs: 3, awgr: {receivers: 2}, segmentation: true}\ntraffic: {load: 0.3, resend_after: 1us}\nrun: {packets: 1k, replications: 2}",
	"switch: {inputs: 3, buffer: {packets: 4, overflow: drop-oldest}}\ntraffic: {model: incast, message: 9kB}",
	"switch: {inputs: 2, wavelengths: 2}\ntraffic: {model: calls, holding: 1ms, load: 0.5}\nrun: {packets: 1k, replications: 1}",
	"switch: {inputs: 3, fdl: {lines: 2}}\ntraffic: {model: trace, file: trace.txt, speedup: 3, start: 1ps, end: 1h}",
	"switch: {inputs: 3, buffer: {packets: 2, overflow: block}}\ntraffic: {model: flow-list, file: flows.txt, size: 500B}",
	`switch: {inputs: 3}
traffic: {model: pcap, file: capture.pcapng, ports_by: address, hosts: [{prefix: 10.0.0.0/8, port: 0}], max_gap: 1s, mtu: 1kB, load: 0.4,
  overhead: 24B, decapsulate: true}`,
	"network: {topology: clos, leaves: 2, spines: 2, hosts: 2}\nlink: {length: 1m}\ntraffic: {load: 0.5}\nrun: {packets: 1k, replications: 1}",
	"network: {topology: fat-tree, radix: 2, routing: alternate, paths: 2, outages: [{link: [t0, a0], from: 0, to: 1ms}], reroute_after: 1us}\n" +
		"link: {length: 1m}\ntraffic: {model: calls, holding: 1ms, load: 0.5}\nrun: {packets: 1k, replications: 1}",
	`switch: {wavelengths: 2, conversion: {mode: full, choice: random}}
network: {links: [{from: a, to: b, length: 1km}, {from: b, to: c}, {from: c, to: a}], directed: true, endpoints: [a, b], metric: length,
  offset_per_hop: 1us, overrides: [{nodes: [b], switch: {fdl: {lines: 2}}}]}
link: {length: 10m}
framing: {fill: pack, timeout: 1us, burst_size: 9kB}
traffic: {load: 0.5, classes: [{name: gold, share: 0.2, priority: 1, offset: 1us}, {name: bulk, share: 0.8, size: 500B}]}
run: {packets: 2k, replications: 2, model_work: 2}
contracts: {classes: [{name: gold, loss_max: 0.9, p_cont_max: 1, lat_p95_max: 1ms}]}`,
	`network: {topology: torus, nodes: 4, routing: deflection, max_hops: 9}
link: {length: 10m}
traffic: {model: all-reduce, algorithm: halving-doubling, message: 40kB, iterations: 2, compute: 1us, resident: true, resend_after: 2us}`,
	"network: {file: links.txt, length_unit: km}\ntraffic: {model: flow-list, file: flows.txt, time_unit: us, hosts_per_port: 1, host_rate: 50Gbps}",
	"switch: {inputs: 3, circuit: {packet_switch: {rate: 1Gbps, below: 1kB, packets: 4}}}\nframing: {slot: 2us}\ntraffic: {model: flow-list, file: flows.txt}",
	"switch: {inputs: 3, buffer: {packets: 4, placement: fallback, receivers: 1}}\ntraffic: {model: incast, message: 9kB}",
	"switch: {inputs: 3, buffer: {packets: 4, placement: voq, scheduler: pim, iterations: 2}}\nframing: {slot: 128ns}\ntraffic: {model: incast, message: 9kB}",
	"switch: {inputs: 3, fdl: {lines: 2, scheduler: earliest}, options: {most: 1}}\ntraffic: {model: incast, message: 9kB}",
}

// designFolder returns a folder with a small file of each kind that a design can name.
func designFolder(t testing.TB) string {
	var frames bytes.Buffer
	w, err := capture.NewWriter(&frames, 3)
	for i := 0; err == nil && i < 30; i++ {
		err = w.Write(units.Time(i)*units.Microsecond, units.Size(60+50*i), i%2, i%3)
	}
	err, folder := errors.Join(err, w.Flush()), t.TempDir()
	for name, text := range map[string]string{
		"schedule.txt": "1 2 0\n2 0 1\n", "cdf.txt": "1 0.5\n4 1\n", "matrix.txt": "input output weight\n0 1 2\n1 0 1\n",
		"links.txt": "from to length\n0 1 1km\n1 2 2km\n",
		"trace.txt": "0 1500 0 1\n1e-7 64 1 1\n2e-6 900 2 0\n", "flows.txt": "0 1 4000 0\n2 1 900 50\n", "capture.pcapng": frames.String(),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func saveDesign(t testing.TB, folder, name, text string) string {
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// runsAgain checks that the design in a result, saved elsewhere, gives that result.
func runsAgain(t *testing.T, first *opsemu.Result) {
	resolved, err := json.Marshal(first.Design)
	if err != nil {
		t.Fatal(err)
	}
	second := designtest.Run(t, string(resolved))
	first.Window.Emulated, second.Window.Emulated = 0, 0 // nor are the tries before the last
	first.WarningDetails, second.WarningDetails = nil, nil
	first.Warnings, second.Warnings = nil, nil // the notes on dropped keys are not repeated
	want, errFirst := json.Marshal(first)
	got, errSecond := json.Marshal(second)
	if err := errors.Join(errFirst, errSecond); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v: the resolved design gives\n%s\nand not\n%s", err, got, want)
	}
}

func TestEveryKeySurvivesBeingResolvedAndRunAgain(t *testing.T) {
	folder, written := designFolder(t), map[string]bool{}
	for _, text := range everyKey {
		d, err := opsemu.Load(saveDesign(t, folder, "design.yaml", text))
		if err != nil {
			t.Fatal(err)
		}
		result, err := opsemu.Run(t.Context(), d)
		if err != nil || result.Packets.Offered == 0 {
			t.Fatalf("%s\ngives %+v, %v", text, result, err)
		}
		for path := range keys.All(reflect.TypeFor[opsemu.Design]()) {
			if keys.IsSet(&d, path) && !keys.IsSet(&result.Design, path) && path != "sweep" {
				t.Errorf("%s is missing from the resolved design of\n%s", path, text)
			}
			written[path] = written[path] || keys.IsSet(&d, path)
		}
		runsAgain(t, result)
	}
	for path, used := range written {
		if !used && path != "extends" { // a loaded design has the keys of its base in place of it
			t.Errorf("no design in everyKey has %s", path)
		}
	}
}

func TestRefusedCombinationsNameBothKeys(t *testing.T) {
	const (
		circuit  = "switch.circuit={};framing.slot=10us;"
		calls    = "traffic.model=calls;traffic.holding=1ms;"
		hops     = "link.hops=2;"
		trace    = "traffic.model=trace;traffic.file=trace.txt;"
		looping  = "switch.fdl={lines: 2, placement: recirculating};"
		atInput  = "switch.buffer={packets: 4, placement: input};"
		converts = "switch.conversion.mode=full"
	)
	t.Chdir(designFolder(t))
	path := designtest.Write(t, "design.yaml", leastDesign)
	for changes, phrases := range map[string]string{
		"switch.fdl.lines=2;switch.buffer.packets=4":            "switch.fdl switch.buffer",
		"framing.slot=128ns;switch.fdl.delays=[250ns]":          "switch.fdl.delays[0] framing.slot 256ns",
		"framing.slot=128ns;switch.fdl={lines: 2, step: 1m}":    "switch.fdl.step framing.slot 128ns",
		"switch.fdl={lines: 2, delays: [1us]}":                  "switch.fdl.lines switch.fdl.delays",
		looping + "switch.fdl.scheduler=void-filling":           "switch.fdl.scheduler switch.fdl.placement",
		looping + "switch.conversion={mode: limited, range: 1}": "switch.conversion switch.fdl.placement",
		"switch.buffer.packets=4;" + converts:                   "switch.conversion switch.buffer",
		"switch.buffer.packets=4;switch.wavelengths=5":          "switch.buffer.packets switch.wavelengths",
		atInput + converts: "switch.conversion switch.buffer.placement",
		atInput + "switch.buffer.overflow=drop-oldest":                  "switch.buffer.overflow switch.buffer.placement",
		atInput + "switch.buffer.overflow=block":                        "switch.buffer.overflow switch.buffer.placement",
		"switch.circuit={}":                                             "switch.circuit framing.slot",
		circuit + "switch.fdl.lines=2":                                  "switch.circuit switch.fdl",
		circuit + converts:                                              "switch.circuit switch.conversion",
		circuit + "switch.buffer={packets: 4, overflow: block}":         "switch.circuit switch.buffer.overflow",
		circuit + "switch.outputs=3":                                    "switch.circuit switch.outputs",
		circuit + "traffic.model=bernoulli":                             "switch.circuit traffic.model",
		circuit + "framing.fill=pack":                                   "switch.circuit framing.fill",
		circuit + "link.hops=2":                                         "switch.circuit link.hops",
		circuit + "switch.circuit={schedule: demand, routing: two-hop}": "switch.circuit.routing switch.circuit.schedule",
		calls + "framing.slot=1us":                                      "traffic.model framing.slot",
		calls + "switch.fdl.lines=2":                                    "traffic.model switch.fdl",
		calls + "switch.buffer.packets=4":                               "traffic.model switch.buffer",
		circuit + calls + "seed=1":                                      "traffic.model switch.circuit",
		calls + "traffic.shaper={rate: 1Gbps, bucket: 9kB}":             "traffic.model traffic.shaper",
		hops + "switch.outputs=3":                                       "link.hops switch.outputs",
		hops + trace + "seed=1":                                         "link.hops traffic.model",
		hops + "traffic.model=flows;traffic.file=cdf.txt":               "link.hops traffic.model",
		hops + "framing.slot=100ns":                                     "link.hops framing.slot",
		hops + "framing={slot: 1us, fill: pack}":                        "link.hops framing.fill",
		hops + "switch.buffer={packets: 4, overflow: block}":            "link.hops switch.buffer.overflow",
		trace + "run.precision=1%":                                      "run.precision traffic.model",
		"traffic={model: trace, file: trace.txt, load: 1, speedup: 2}":  "traffic.speedup traffic.load",
		"run={packets: 1M, duration: 1ms}":                              "run.packets run.duration",
		"traffic.shaper={rate: 2Gbps, bucket: 9kB, peak: 1Gbps}":        "traffic.shaper.peak traffic.shaper.rate",
		"traffic.shaper={rate: 2Gbps, bucket: 1kB}":                     "traffic.shaper.bucket 1500B",
		"traffic={model: onoff, burst: 4, load: 0.9};framing.slot=1us":  "traffic.load traffic.burst 0.8",
	} {
		designtest.Refused(t, path, strings.Split(changes, ";"), strings.Fields(phrases)...)
	}
}
