package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

const us = units.Microsecond

// playFlows runs a design on rows of input, output, bytes and start in nanoseconds, and perhaps a class.
// It returns the flows in order of start.
func playFlows(t *testing.T, design, rows string, changes ...string) (flows []opsemu.Flow, packets []opsemu.Departure, r *opsemu.Result) {
	t.Helper()
	header := "src,dst,bytes,start_ns"
	if first, _, _ := strings.Cut(rows, " "); strings.Count(first, ",") == 4 {
		header += ",class"
	}
	file := designtest.Write(t, "flows.csv", header+"\n"+strings.ReplaceAll(rows, " ", "\n"))
	d := designtest.Load(t, design, append([]string{"traffic.model=flow-list", "traffic.file=" + file}, changes...)...)
	r, err := opsemu.Runner{
		Flows:      func(f opsemu.Flow) error { flows = append(flows, f); return nil },
		Departures: func(p opsemu.Departure) error { packets = append(packets, p); return nil },
	}.Run(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	return flows, packets, r
}

func TestFlowsByHand(t *testing.T) {
	const (
		queues = "switch: {inputs: 4, buffer: {packets: unlimited}}\n"
		racks  = "switch: {inputs: 2, wavelengths: 4, buffer: {packets: unlimited}}\n"
		rotor  = "switch: {inputs: 4, circuit: {}}\nframing: {slot: 10us, guard: 1us}\n"
		twoHop = "switch: {inputs: 4, circuit: {routing: two-hop}}\nframing: {slot: 10us, guard: 1us}\n"
		ring   = "switch: {inputs: 3, wavelengths: 2, circuit: {}}\nframing: {slot: 10us, guard: 1us}\n"
	)
	for name, c := range map[string]struct {
		design, rows string
		finishes     []units.Time // in nanoseconds
	}{
		"classes of equal priority take turns": {queues + "traffic: {classes: [{name: a}, {name: b}]}",
			"0,1,15000,0,a 0,2,15000,0,a 0,3,3000,0,b", []units.Time{2520, 2640, 720}},
		"a higher priority goes first": {queues + "traffic: {classes: [{name: a}, {name: b, priority: 1}]}",
			"0,1,15000,0,a 0,3,3000,130,b", []units.Time{1440, 480}},
		"flows take turns at a shaper": {queues + "traffic: {shaper: {rate: 10Gbps, bucket: 1500B}}",
			"0,1,15000,0 0,2,1500,2000", []units.Time{12120, 3720}},
		"classes share the outer bucket": {queues + "traffic: {shaper: {rate: 10Gbps, bucket: 1500B}, classes: [{name: a}, {name: b}]}",
			"0,1,3000,0,a 0,2,3000,0,b", []units.Time{2520, 3720}},
		"resident flows take turns for a circuit": {rotor, "0,2,150000,0 0,2,1500,5000", []units.Time{44120, 11240}},
		"paced flows take turns for a circuit": {rotor + "traffic: {resident: false}",
			"0,2,150000,0 0,2,1500,9000", []units.Time{44120, 11240}},
		"a circuit pays its switching time once": {strings.Replace(rotor, "circuit", "switching_time: 2us, circuit", 1),
			"0,1,3000,0", []units.Time{2240}},
		"a relay misses its window":      {twoHop + "link: {length: 15us}", "0,2,1500,0", []units.Time{46120}},
		"a relay waits for the last bit": {twoHop + "link: {length: 9500ns}", "0,3,1500,0", []units.Time{20620}},
		"a relay processes the packet": {strings.Replace(twoHop, "circuit", "processing_time: 10us, circuit", 1),
			"0,3,1500,0", []units.Time{21240}},
		"a host sends at its rate": {racks + "traffic: {hosts_per_port: 4, host_rate: 25Gbps}",
			"0,4,3000,0 0,5,3000,0", []units.Time{1440, 1920}},
		"a host receives at its rate": {racks + "traffic: {hosts_per_port: 4}",
			"0,4,1500,0 1,4,1500,10 2,4,1500,20 3,5,1500,30", []units.Time{120, 240, 360, 150}},
		"a fast host waits for the last bit": {racks + "traffic: {hosts_per_port: 4, host_rate: 400Gbps}",
			"0,4,1500,0", []units.Time{120}},
		"a host's link limits it within its rack": {rotor + "traffic: {hosts_per_port: 2, host_rate: 25Gbps}",
			"0,1,4500,0", []units.Time{1440}},
		"a host's flows take turns for different circuits": {ring + "traffic: {hosts_per_port: 2}",
			"0,2,4500,0 0,4,4500,10", []units.Time{1600, 1720}},
		"a busy host does not hold up a circuit": {rotor + "traffic: {hosts_per_port: 2, host_rate: 50Gbps}",
			"0,2,3000,0 1,3,3000,10", []units.Time{1480, 1600}},
		"a host's link is shared with the packet switch": {
			strings.Replace(rotor, "{}", "{packet_switch: {rate: 100Gbps, below: 4kB}}", 1) + "traffic: {hosts_per_port: 2}",
			"0,2,4500,1000 0,4,3000,1010", []units.Time{1600, 1480}},
	} {
		t.Run(name, func(t *testing.T) {
			flows, _, _ := playFlows(t, c.design, c.rows)
			var got []units.Time
			for _, f := range flows {
				got = append(got, *f.Finish/ns)
			}
			if !slices.Equal(got, c.finishes) {
				t.Errorf("the flows end at %d ns, want %d", got, c.finishes)
			}
		})
	}
}

func TestAPacketIsBornAsIfItsFlowWereAlone(t *testing.T) {
	_, packets, r := playFlows(t, "switch: {inputs: 3, buffer: {packets: 9}}", "0,1,3000,0 0,2,3000,0")
	var births []units.Time
	for _, p := range packets {
		births = append(births, p.Time/ns)
	}
	// They leave at 0, 120, 240 and 360 ns.
	if access := *r.Metrics[opsemu.LatAccess].Measured; !slices.Equal(births, []units.Time{0, 0, 120, 120}) || !near(access, 120e-9) {
		t.Errorf("the packets were born at %d ns, and waited %g s at the input", births, access)
	}
}

func TestTheQueueForAHostIsAQueueLikeAnyOther(t *testing.T) {
	_, _, r := playFlows(t, "switch: {inputs: 2, wavelengths: 4, buffer: {packets: 4}}\ntraffic: {hosts_per_port: 8, host_rate: 1Gbps}",
		"0,8,1500,0 1,8,1500,1000 2,8,1500,2000 3,8,1500,3000 4,8,1500,4000")
	if wait := *r.Metrics[opsemu.LatQ].Measured; r.Packets.Drops["buffer-full"] != 1 || r.Backlog.Max != 3 || !near(wait, 16.5e-6) {
		t.Errorf("got drops %v, a backlog of %d and a wait of %g s", r.Packets.Drops, r.Backlog.Max, wait)
	}
}

func TestAFlowAloneHasASlowdownOfOne(t *testing.T) {
	const wide = "switch: {inputs: 2, wavelengths: 4, buffer: {packets: unlimited}}\nlink: {length: 1us}\n"
	const line = "network: {topology: line, nodes: 4, endpoints: ['0', '3']}\nlink: {length: 1us}\nswitch: {buffer: {packets: 99}}\n"
	for design, rate := range map[string]float64{
		wide:                               100e9,
		wide + "traffic: {resident: true}": 400e9,
		wide + "traffic: {hosts_per_port: 1, host_rate: 25Gbps}":                                            25e9,
		"switch: {inputs: 2, rate: 10Gbps, circuit: {packet_switch: {rate: 40Gbps}}}\nframing: {slot: 1ms}": 40e9,
		line: 100e9,
		line + "traffic: {hosts_per_port: 1, host_rate: 10Gbps}": 10e9,
	} {
		for _, size := range []int{100, 1500, 6001, 7000, 9000} {
			to := 1
			if strings.HasPrefix(design, "network") {
				to = 3
			}
			flows, _, r := playFlows(t, design, fmt.Sprintf("0,%d,%d,0", to, size))
			if !near(float64(flows[0].Slowdown), 1) || r.IdealRate != rate {
				t.Errorf("%s\n%d B have a slowdown of %v against %g b/s", design, size, flows[0].Slowdown, r.IdealRate)
			}
		}
	}
}

// Whatever the switch, no host's link may carry two packets at once. Each flow has a size of its own,
// which tells its packets from the others'.
func TestNoHostPassesItsRate(t *testing.T) {
	const perPort, hostTime = 3, 160 // picoseconds for a byte
	rapid.Check(t, func(rt *rapid.T) {
		node := rapid.SampledFrom([]string{
			"buffer: {packets: unlimited}}", "circuit: {}}", "circuit: {routing: two-hop}}", "circuit: {schedule: demand}}",
			"circuit: {packet_switch: {rate: 100Gbps, below: 700B}}}",
		}).Draw(rt, "node")
		if strings.HasPrefix(node, "circuit") {
			node += "\nframing: {slot: 1us, guard: 100ns}"
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		ends, rows := map[units.Size][2]int{}, []string{}
		for i := range 40 {
			size, from, to := units.Size(500+10*i), random.IntN(3*perPort), random.IntN(3*perPort)
			ends[size], rows = [2]int{from, to}, append(rows, fmt.Sprintf("%d,%d,%d,%d", from, to, int64(size), 5*i))
		}
		_, packets, _ := playFlows(t, "switch: {inputs: 3, wavelengths: 2, "+node, strings.Join(rows, " "),
			fmt.Sprint("traffic.hosts_per_port=", perPort), "traffic.host_rate=50Gbps")
		slices.SortFunc(packets, func(a, b opsemu.Departure) int { return cmp.Compare(a.LastBit, b.LastBit) })
		var sent, received [3 * perPort]units.Time
		for _, p := range packets {
			from, to, length := ends[p.Size][0], ends[p.Size][1], hostTime*units.Time(p.Size)
			sent[from] += length
			if p.LastBit < received[to]+length || p.LastBit < sent[from]-hostTime*900 {
				rt.Fatalf("%+v ends too soon: its hosts are busy until %v and %v", p, sent[from], received[to])
			}
			received[to] = p.LastBit
		}
	})
}

// A class of packets leaves its share of the input to flows, and a small flow among those waits only for its turn.
func TestFlowsTakeTurnsBesideOtherTraffic(t *testing.T) {
	file := designtest.Write(t, "flows.csv", "src,dst,bytes,start_ns\n0,1,1500000,0\n0,1,1500,100000\n")
	var small opsemu.Flow
	_, err := opsemu.Runner{Flows: func(f opsemu.Flow) error { small = f; return nil }}.Run(t.Context(), designtest.Load(t, `
switch: {inputs: 2, buffer: {packets: unlimited}}
framing: {slot: 120ns}
traffic: {classes: [{name: job, model: flow-list, file: `+file+`}, {name: rest, model: bernoulli, load: 0.5, destinations: permutation}]}
run: {replications: 1, warmup: 0}`))
	if err != nil {
		t.Fatal(err)
	}
	if took := *small.Finish - *small.Start; small.Size != 1500 || took > 3*us {
		t.Errorf("a flow of %v took %v", small.Size, took)
	}
}

func TestALostPacketIsSentAgainBeforeAFlowThatStartsThen(t *testing.T) {
	_, packets := designtest.Record(t, "switch: {inputs: 3, outages: [{output: 1, from: 0, to: 1ns}]}\n"+
		"traffic: {model: flow-list, resend_after: 1us}",
		"traffic.file="+designtest.Write(t, "flows.csv", "src,dst,bytes,start_ns\n0,1,1500,0\n0,2,1500,1000"))
	for _, p := range packets {
		if want := []units.Time{1: 1000 * ns, 2: 1120 * ns}[p.Output]; p.Drop == "" && p.FirstBit != want {
			t.Errorf("the packet for output %d starts at %v, want %v", p.Output, p.FirstBit, want)
		}
	}
	if len(packets) != 3 {
		t.Errorf("the packets are %+v", packets)
	}
}

// The second packet must wait a slot for the channel, and by then the bucket is full again.
func TestClassesTakeTokensWhenTheChannelCanSend(t *testing.T) {
	r := designtest.Run(t, "switch: {inputs: 2}\nframing: {slot: 1us}\n"+
		"traffic: {model: trace, classes: [{name: a}, {name: b}], shaper: {rate: 800Mbps, bucket: 100B, action: police}}",
		"traffic.file="+designtest.Write(t, "trace.csv", "time_ns,size,input,output,class\n0,100,0,1,a\n0,100,0,1,b"))
	if r.Packets.Delivered != 2 {
		t.Errorf("the packets are %+v", r.Packets)
	}
}
