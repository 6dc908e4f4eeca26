package opsemu_test

import (
	"strings"
	"testing"

	"opsemu.example/opsemu/internal/designtest"
)

// plainDesign is what each feature changes.
const plainDesign = "switch: {inputs: 4}\ntraffic: {load: 0.3}\nrun: {replications: 20, max_packets: 300k}"

// A feature is some keys that TestRelations combines at random with those of other parts. To test a new
// key, add a line. A combination that is refused is passed over.
type feature struct {
	part    string // a design has at most one feature of each
	changes string // as for --set, parted by "; "
	except  string // relations that rightly fail with it, as "split", or for one figure, as "split:p_cont"
}

const (
	full     = "switch.wavelengths=2; switch.conversion.mode=full"
	circuits = "framing={slot: 1.32us, guard: 120ns}; switch.circuit="
	joined   = "switch.inputs=null; link.length=240ns; network="
	ring     = joined + "{topology: ring, nodes: 4"
)

var features = []feature{
	{"node", "switch.fdl.lines=4", ""},
	{"node", "switch.fdl={lines: 4, scheduler: void-filling}", ""},
	{"node", "switch.fdl={lines: 4, placement: recirculating, loops: 2}", ""},
	{"node", "switch.buffer.packets=4", ""},
	{"node", "switch.buffer={packets: 4, overflow: drop-oldest}", ""},
	{"node", "switch.buffer={packets: 4, overflow: block}", ""},
	{"node", "switch.buffer={packets: 8, placement: shared}", ""},
	{"node", "switch.buffer={packets: unlimited, placement: input}", ""},
	{"node", "switch.buffer={packets: 8, placement: fallback, receivers: 1}", ""},
	{"node", "framing.slot=120ns; switch.buffer={packets: 16, placement: voq}", ""},
	{"node", circuits + "{}", ""},
	{"node", circuits + "{routing: two-hop}", ""},
	{"node", circuits + "{schedule: shale, routing: shortest}", ""},
	{"node", "switch.buffer={packets: 40, placement: shared}; " + circuits + "{routing: spray}", ""},
	{"node", "switch.wavelengths=3; " + circuits + "{schedule: opera, routing: earliest, max_hops: 3}", ""},
	{"node", circuits + "{short_flows: {below: 1kB}}", ""},
	{"node", circuits + "{schedule: max-weight, anticipate: true}", ""},
	{"node", circuits + "{schedule: demand, packet_switch: {rate: 50Gbps, below: 1kB}}", ""},

	{"conversion", full, ""},
	{"conversion", full + "; switch.conversion.converters=1", ""},
	{"conversion", "switch.wavelengths=4; switch.conversion={mode: limited, range: 1, choice: min-gap}", ""},
	{"conversion", "switch.awgr.receivers=2", ""},
	{"segmentation", "switch.segmentation=true", ""},

	{"framing", "framing.slot=120ns", ""},
	{"framing", "framing.guard=20ns", ""},
	// Each class fills slots and bursts of its own.
	{"framing", "framing={slot: 480ns, fill: pack, timeout: 1us}", "split"},
	{"framing", "framing={fill: pack, burst_size: 6kB, timeout: 2us}", "split"},

	{"traffic", "framing.slot=120ns; traffic.model=bernoulli", ""},
	{"traffic", "traffic.model=onoff; traffic.burst=3", "split"}, // two sources of bursts can meet
	{"traffic", "traffic.model=flows; traffic.file=SIZES", "split:p_cont split:converted"},
	{"traffic", "traffic.model=flows; traffic.file=SIZES; traffic.resend_after=1us", "split"},
	{"traffic", "traffic.model=flows; traffic.file=SIZES; traffic.window=3kB", "split:p_cont split:converted"},
	{"traffic", "traffic.model=calls; traffic.holding=200ns", ""},
	{"sizes", "traffic.size_distribution=imix", ""},
	{"destinations", "traffic.destinations=hotspot; traffic.hot_share=0.3", "link"},
	{"resending", "traffic.resend_after=1.2us", "split"},
	{"shaper", "traffic.shaper={rate: 60Gbps, bucket: 6kB}", ""},

	{"classes", "traffic.classes=[{name: a, share: 0.3, priority: 1}, {name: b, share: 0.7}]", ""},
	{"classes", "traffic.classes=[{name: a, share: 0.3, offset: 1.2us}, {name: b, share: 0.7}]", ""},

	{"way", "link.hops=2; switch.processing_time=50ns", "link"},
	{"way", ring + "}", ""},
	{"way", ring + ", routing: spray}", ""},
	{"way", ring + ", routing: deflection}", ""},
	{"way", ring + ", routing: alternate}; traffic.model=calls; traffic.holding=200ns", ""},
	{"way", ring + ", outages: [{link: ['0', '1'], from: 1us, to: 5us}], reroute_after: 1us}", ""},
	{"way", joined + "{topology: leaf-spine, leaves: 3, spines: 2}", ""},
	{"way", joined + "{topology: fat-tree, radix: 2, routing: shortest}", ""},
	{"way", joined + "{topology: clos, leaves: 2, spines: 2, hosts: 2}", ""},
	{"way", joined + "{topology: benes, hosts: 4}", ""},
	{"way", "switch.buffer.packets=8; " + joined + "{links: [{from: '0', to: '1'}, {from: '0', to: '1'}, {from: '1', to: '2', rate: 80Gbps}]}", ""},
	{"outage", "switch.outages=[{output: 1, from: 1us, to: 5us}]", ""},
	{"outage", "switch.outages=[{output: 1, wavelength: 0, from: 1us, to: 5us}]", ""},
}

// featureFiles writes the files that features name in capitals.
func featureFiles(t testing.TB) *strings.Replacer {
	return strings.NewReplacer("SIZES", designtest.Write(t, "sizes.txt", "500 0\n3000 0.7\n12000 1\n"))
}
