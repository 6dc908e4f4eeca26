package network_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

const (
	ns       = units.Nanosecond
	lineStep = 70_001 * units.Picosecond
	far      = math.MaxInt32
)

// A slowFabric has one wavelength, and at each output two delay lines or else an unlimited queue. Its
// routing makes random choices, so it tries them all, and tells whether any leads to what was seen.
type slowFabric struct {
	nodes                        []opsemu.Node
	endpoints                    []int
	fibres                       []*slowFibre
	queues, lowestNext, byLength bool
	rerouteAfter                 units.Time
}

type slowFibre struct {
	from, to             int
	delay, perByte, free units.Time
	fails, works         units.Time
}

func (f *slowFibre) down(at units.Time) bool { return f.fails <= at && at < f.works }

// A traveller is a packet that has reached a node.
type traveller struct {
	seen opsemu.Departure
	at   units.Time
	node int
}

// exits finds the shortest paths afresh, without the fibres that the routes know to be down.
func (s *slowFabric) exits(p traveller) (exits []*slowFibre) {
	destination := s.endpoints[p.seen.Output]
	distances := slices.Repeat([]units.Time{far}, len(s.nodes))
	distances[destination] = 0
	by := func(f *slowFibre) units.Time {
		switch {
		case f.down(p.at-s.rerouteAfter) || s.nodes[f.to].Tier == "host" && f.to != destination:
			return far
		case s.byLength:
			return f.delay + distances[f.to]
		}
		return 1 + distances[f.to]
	}
	for range s.nodes {
		for _, f := range s.fibres {
			distances[f.from] = min(distances[f.from], by(f))
		}
	}
	for _, f := range s.fibres {
		wanted := !s.lowestNext || exits == nil || exits[0].to == f.to
		if f.from == p.node && by(f) < far && by(f) == distances[p.node] && wanted {
			exits = append(exits, f)
		}
	}
	return exits
}

// explains moves the earliest packet one hop, in each way that it could go.
func (s *slowFabric) explains(packets []traveller) bool {
	if len(packets) == 0 {
		return true
	}
	packets = slices.SortedFunc(slices.Values(packets), func(a, b traveller) int { return cmp.Compare(a.at, b.at) })
	exits := s.exits(packets[0])
	if exits == nil {
		return packets[0].seen.Drop == "no-route" && s.explains(packets[1:])
	}
	return slices.ContainsFunc(exits, func(f *slowFibre) bool { return s.send(packets[0], f, packets[1:]) })
}

func (s *slowFabric) send(p traveller, f *slowFibre, others []traveller) bool {
	start, sending := max(p.at, f.free), f.perByte*units.Time(p.seen.Size)
	if !s.queues {
		start = p.at + (start-p.at+lineStep-1)/lineStep*lineStep
	}
	switch {
	case !s.queues && start > p.at+2*lineStep:
		return p.seen.Drop == "no-line" && s.explains(others)
	case !s.queues && f.down(start):
		return p.seen.Drop == "outage" && s.explains(others)
	case f.down(start):
		start = f.works
	}
	defer func(was units.Time) { f.free = was }(f.free)
	f.free = start + sending
	p.at, p.node = start+f.delay, f.to
	if f.to == s.endpoints[p.seen.Output] {
		return p.seen.LastBit == p.at+sending && s.explains(others)
	}
	if s.queues { // The next node takes in the whole packet.
		p.at += sending
	}
	late := p.seen.Drop == "" && p.at > p.seen.LastBit
	return !late && s.explains(append(slices.Clone(others), p))
}

// drawLinks joins four nodes in a ring, with chords and parallel links. Between queues some are slower or faster.
func drawLinks(random *rand.Rand, queues bool) (section string, perByte map[[2]string]units.Time) {
	perByte = map[[2]string]units.Time{}
	var links []string
	for i := range 7 {
		a, b := i%4, (i+1)%4
		if i >= 4 {
			b = (a + 1 + random.IntN(2)) % 4
		}
		from, to := fmt.Sprint(min(a, b)), fmt.Sprint(max(a, b))
		if perByte[[2]string{from, to}] == 0 {
			time := units.Time(80)
			if queues {
				time = 20 << random.IntN(4)
			}
			perByte[[2]string{from, to}], perByte[[2]string{to, from}] = time, time
		}
		links = append(links, fmt.Sprintf(`{from: "%s", to: "%s", length: %dns, rate: %dGbps}`,
			from, to, 50*(1+random.IntN(3)), 8000/perByte[[2]string{from, to}]))
	}
	return "links: [" + strings.Join(links, ", ") + "]", perByte
}

// drawTrace returns packets that do not overlap at an input, at times so fine that none tie.
func drawTrace(random *rand.Rand, endpoints int) string {
	trace := []string{"time_ps,size,input,output"}
	free := make([]int, endpoints)
	for now := 0; now < 2_500_000; now += 1 + random.IntN(150_000) {
		input, size := random.IntN(endpoints), 500+random.IntN(1000)
		if free[input] < now {
			free[input] = now + 80*size
			trace = append(trace, fmt.Sprintf("%d,%d,%d,%d", now, size, input, (input+1+random.IntN(endpoints-1))%endpoints))
		}
	}
	return strings.Join(trace, "\n")
}

func TestRandomFabricsAgreeWithASlowOne(t *testing.T) {
	shapes := []string{
		"", "", "topology: clos, leaves: 2, spines: 2, hosts: 2", "topology: benes, hosts: 4",
		"topology: leaf-spine, leaves: 2, spines: 2, hosts: 2", "topology: leaf-spine, leaves: 4, spines: 2", "topology: torus, nodes: 4",
	}
	drops := map[string]int64{}
	for seed := range 6 * len(shapes) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		routing, metric := []string{"ecmp", "spray", "shortest"}[seed%3], []string{"hops", "length"}[random.IntN(2)]
		slow := slowFabric{
			queues: seed%2 == 0, lowestNext: routing == "shortest", byLength: metric == "length",
			rerouteAfter: units.Time(random.IntN(400)) * ns,
		}
		shape, node := shapes[seed%len(shapes)], fmt.Sprintf("fdl: {lines: 2, step: %dps}", lineStep)
		var perByte map[[2]string]units.Time
		if shape == "" {
			shape, perByte = drawLinks(random, slow.queues)
		}
		if slow.queues {
			node = "buffer: {packets: unlimited}"
		}
		design := fmt.Sprintf("network: {%s, routing: %s, metric: %s}\nlink: {length: 50ns}\nswitch: {%s}\ntraffic: {model: trace, file: %q}",
			shape, routing, metric, node, designtest.Write(t, "trace.csv", drawTrace(random, 4)))
		whole := designtest.Run(t, design)
		outages := slow.build(random, whole, perByte)
		changes := []string{"network.outages=" + outages, fmt.Sprintf("network.reroute_after=%dps", slow.rerouteAfter)}
		result, departures := designtest.Record(t, design, changes...)
		var packets []traveller
		for _, d := range departures {
			packets = append(packets, traveller{d, d.Time, slow.endpoints[d.Input]})
		}
		if !slow.explains(packets) {
			t.Fatalf("no choices that the routing allows lead to %+v\nin %s\nwith %s", departures, design, changes)
		}
		for reason, count := range result.Packets.Drops {
			drops[reason] += count
		}
	}
	if min(drops["outage"], drops["no-route"]) < 10 {
		t.Errorf("the drops are %v, which tests too little", drops)
	}
}

// build takes the nodes and fibres of a result, and makes two links fail. It returns those outages in YAML.
func (s *slowFabric) build(random *rand.Rand, r *opsemu.Result, perByte map[[2]string]units.Time) string {
	s.nodes = r.Nodes
	place := map[string]int{}
	for i, node := range r.Nodes {
		place[node.Name] = i
		if node.Endpoint {
			s.endpoints = append(s.endpoints, i)
		}
	}
	for _, f := range r.Links {
		s.fibres = append(s.fibres, &slowFibre{
			from: place[f.From], to: place[f.To], delay: units.Time(math.Round(float64(f.Length) * 1e12)),
			perByte: cmp.Or(perByte[[2]string{f.From, f.To}], 80),
		})
	}
	var outages []string
	for len(outages) < 2 {
		link := s.fibres[random.IntN(len(s.fibres))]
		if link.works > 0 {
			continue
		}
		fails := units.Time(random.IntN(1500)) * ns
		works := fails + units.Time(1+random.IntN(1500))*ns
		for _, f := range s.fibres {
			if f.from == link.from && f.to == link.to || f.from == link.to && f.to == link.from {
				f.fails, f.works = fails, works
			}
		}
		outages = append(outages, fmt.Sprintf("{link: [%q, %q], from: %dps, to: %dps}", s.nodes[link.from].Name, s.nodes[link.to].Name, fails, works))
	}
	return "[" + strings.Join(outages, ", ") + "]"
}

// spinesUsed returns how many packets the first leaf sent to each spine.
func spinesUsed(r *opsemu.Result) (packets []int64) {
	for _, f := range r.Links {
		if f.From == "l0" {
			packets = append(packets, f.Offered)
		}
	}
	return packets
}

func TestAFlowKeepsToOneSpineUnlessItIsSprayed(t *testing.T) {
	const design = "network: {topology: leaf-spine, leaves: 2, spines: 4}\nlink: {length: 1m}\nswitch: {buffer: {packets: unlimited}}\n"
	flows := func(count int) string {
		return "traffic: {model: flow-list, file: " + designtest.Write(t, "flows.csv", "src,dst,bytes,start_us\n"+strings.Repeat("0,1,15000,0\n", count)) + "}"
	}
	for _, slot := range []string{"framing.slot=null", "framing.slot=40ns"} { // The second cuts each packet in three.
		if used := spinesUsed(designtest.Run(t, design+flows(1), slot)); slices.Sorted(slices.Values(used))[2] != 0 {
			t.Errorf("with %s, one flow used the spines %v", slot, used)
		}
	}
	if used := spinesUsed(designtest.Run(t, design+flows(1), "network.routing=spray", "traffic.size=100B")); slices.Min(used) == 0 {
		t.Errorf("one sprayed flow used the spines %v", used)
	}
	const many = 400
	hashed := spinesUsed(designtest.Run(t, design+flows(many)))
	for _, packets := range hashed {
		designtest.Near(t, "the flows of a spine", float64(packets)/10, many/4, math.Sqrt(many*3.0/16))
	}
	if slices.Equal(hashed, spinesUsed(designtest.Run(t, design+flows(many), "seed=2"))) {
		t.Errorf("another seed hashes the flows alike: %v", hashed)
	}
}

// A packet's size tells its conversation, and its delay tells its route.
func TestACapturesConversationKeepsToOneRoute(t *testing.T) {
	const design = `
network:
  links: [{from: a, to: x}, {from: x, to: b}, {from: a, to: y, length: 2us}, {from: y, to: b}]
  endpoints: [a, b]
link: {length: 1us}
traffic: {model: pcap, file: '%s', hosts: [{prefix: 10.0.0.0/32, port: 0}, {prefix: 10.0.0.128/25, port: 1}]}`
	const conversations = 20
	var frames []designtest.Frame
	for i := range 10 * conversations {
		frames = append(frames, designtest.Frame{At: 200 * int64(i), Size: 1000 + i%conversations, To: 128 + i%conversations})
	}
	file := designtest.WriteCapture(t, slices.Values(frames))
	for routing, want := range map[string]int{"ecmp": conversations, "spray": 2 * conversations} {
		result, packets := designtest.Record(t, fmt.Sprintf(design, file), "network.routing="+routing)
		ways, long := map[[2]int64]bool{}, 0
		for _, p := range packets {
			microseconds := int64((p.LastBit - p.Time) / units.Microsecond)
			ways[[2]int64{int64(p.Size), microseconds}] = true
			long += int(microseconds - 2)
		}
		if len(ways) != want || long == 0 || long == len(packets) {
			t.Errorf("under %s the conversations took %d ways, want %d, and %d packets the longer", routing, len(ways), want, long)
		}
		if reordered := *result.Metrics[opsemu.Reordered].Measured; reordered > 0 {
			t.Errorf("under %s, %v of the packets overtook one of their conversation, sent 4 µs before", routing, reordered)
		}
	}
}

func TestATracesPacketsForOneHostAreNoFlow(t *testing.T) {
	trace := "time_us,size,input,output\n"
	for i := range 100 {
		trace += fmt.Sprintf("%d,1000,0,3\n", i)
	}
	r := designtest.Run(t, "network: {topology: leaf-spine, leaves: 2, spines: 4}\nlink: {length: 1m}\n"+
		"traffic: {model: trace, hosts_per_port: 2, file: "+designtest.Write(t, "trace.csv", trace)+"}")
	if used := spinesUsed(r); slices.Min(used) == 0 {
		t.Errorf("the packets used the spines %v", used)
	}
}

// The figures come from a separate simulation, whose standard error is 0.0006.
func TestBufferlessFabricsLoseWhatTheyShould(t *testing.T) {
	const design = "link: {length: 128ns}\nframing: {slot: 128ns}\ntraffic: {model: bernoulli, load: 0.5}\nrun: {packets: 40k}\n"
	designtest.Measured(t, designtest.Run(t, design+"network: {topology: clos, leaves: 4, spines: 4, hosts: 4}"), opsemu.Loss, 0.37779)
	designtest.Measured(t, designtest.Run(t, design+"network: {topology: benes, hosts: 8}"), opsemu.Loss, 0.39691)
}

func erlangB(servers int, erlangs float64) float64 {
	blocked := 1.0
	for n := 1; n <= servers; n++ {
		blocked = erlangs * blocked / (float64(n) + erlangs*blocked)
	}
	return blocked
}

// Only a and b send. Their routes share no fibre, so n alternate routes are one group of n·W wavelengths.
func TestCallsOverflowToTheirAlternateRoutes(t *testing.T) {
	const design = `
network:
  links: [{from: a, to: b}, {from: a, to: c}, {from: c, to: b}, {from: a, to: d}, {from: d, to: e}, {from: e, to: b}]
  endpoints: [a, b]
  routing: alternate
link: {length: 1km}
switch: {wavelengths: 2}
traffic: {model: calls, load: 2, holding: 1ms}
run: {packets: 40k}`
	for paths, want := range map[int]float64{1: erlangB(2, 4), 2: erlangB(4, 4), 16: erlangB(6, 4)} {
		designtest.Measured(t, designtest.Run(t, design, fmt.Sprint("network.paths=", paths)), opsemu.Loss, want)
	}
	wide := designtest.Run(t, design, "network.paths=1", "switch.wavelengths=130", "traffic.load=1.2", "run.replications=8")
	designtest.Measured(t, wide, opsemu.Loss, erlangB(130, 156))
}

func TestTheModelsSplitLoadAsTheRoutingDoes(t *testing.T) {
	const ring = "network: {topology: ring, nodes: 4}\nlink: {length: 1m}\nrun: {packets: 40k}\n"
	calls := designtest.Run(t, ring+"traffic: {model: calls, load: 0.5, holding: 1ms}")
	designtest.Measured(t, calls, opsemu.Loss, *calls.Metrics[opsemu.Loss].Exact)
	designtest.Measured(t, calls, opsemu.HopCount, *calls.Metrics[opsemu.HopCount].Exact)

	const leaves = "network: {topology: leaf-spine, leaves: 2, spines: 2, hosts: 4}\n"
	const slower = "network: {links: [{from: a, to: b}, {from: a, to: b, rate: 25Gbps}]}\n"
	for network, want := range map[string]float64{leaves: 4 * 0.4 * 4 / 7 / 2, slower: 0.4 / 2 * 4} {
		r, err := opsemu.Predict(t.Context(), designtest.Load(t, network+"link: {length: 1m}\nswitch: {buffer: {packets: unlimited}}\ntraffic: {load: 0.4}"))
		if err != nil {
			t.Fatal(err)
		}
		stability := r.Contracts[slices.IndexFunc(r.Contracts, func(c opsemu.Contract) bool { return c.Name == "stability" })]
		designtest.Near(t, "the busiest fibre's load", *stability.Value, want, 0)
	}
}

// A thousand packets take 120 ns each at the source, 480 ns on the slower link and 30 ns on the faster.
func TestTheSlowestLinkSetsAFlowsIdealAndIsFullyUsed(t *testing.T) {
	r := designtest.Run(t, "network: {links: [{from: a, to: b, rate: 400Gbps}, {from: b, to: c, rate: 25Gbps}]}\nlink: {length: 1us}\n"+
		"switch: {buffer: {packets: unlimited}}\ntraffic: {model: flow-list, file: "+designtest.Write(t, "f.csv", "src,dst,bytes,start_us\na,c,1500000,0")+"}")
	designtest.Near(t, "the completion time", *r.Metrics[opsemu.FCT].Measured, 482.03e-6, 0)
	designtest.Near(t, "the slowdown", *r.Metrics[opsemu.Slowdown].Measured, 1, 0)
	faster, slower := r.Links[0], r.Links[2]
	designtest.Near(t, "the ratio of use", float64(slower.Utilization/faster.Utilization), faster.Rate/slower.Rate, 0)
}

func TestTheSlowestLinkSetsAnAllReducesModel(t *testing.T) {
	r := designtest.Run(t, "network: {links: [{from: a, to: b, rate: 25Gbps}]}\nlink: {length: 1us}\n"+
		"switch: {buffer: {packets: unlimited}}\ntraffic: {model: all-reduce, message: 300kB}")
	const want = 2 * (1e-6 + 150e3*8/25e9)
	designtest.Near(t, "the α-β time", *r.Metrics[opsemu.CompletionTime].Approx, want, 0)
	designtest.Near(t, "the measured time", *r.Metrics[opsemu.CompletionTime].Measured, want, 0)
}

// Each of a packet's two slots draws one of two parallel fibres, so three packets in four have a part on the longer.
func TestAPacketArrivesWithItsSlowestSlot(t *testing.T) {
	_, packets := designtest.Record(t, "network: {links: [{from: a, to: b, length: 600ns}, {from: a, to: b, length: 6us}], directed: true}\n"+
		"framing: {slot: 60ns}\ntraffic: {load: 0.001}\nrun: {packets: 400, replications: 1}")
	delay := func(p opsemu.Departure) units.Time { return p.LastBit - p.Time }
	designtest.Share(t, "the late packets", packets, func(p opsemu.Departure) bool { return delay(p) > 6000*ns }, 0.75)
	// If only its first slot went the long way, a packet is whole a slot sooner.
	designtest.Share(t, "the packets that wait for their first slot", packets,
		func(p opsemu.Departure) bool { return (delay(p)-1)/(60*ns) == 101 }, 0.25)
}

// The packets use some 25,000 of the routes among 270 hosts, and fewer than 10,000 lose any.
func TestALargeResultListsItsWorstRoutesAndSumsTheRest(t *testing.T) {
	r := designtest.Run(t, "network: {topology: leaf-spine, leaves: 3, spines: 8, hosts: 90}\n"+
		"link: {length: 1m}\ntraffic: {load: 0.01}\nrun: {packets: 30k, replications: 2}")
	var offered, dropped int64
	for _, route := range slices.Concat(r.Routes, r.OtherRoutes) {
		offered += route.Offered
	}
	for _, route := range r.Routes {
		dropped += route.Dropped
	}
	if len(r.Routes) != 10_000 || offered != r.Packets.Offered || dropped != r.Packets.Dropped || dropped == 0 {
		t.Errorf("%d routes list %d drops, and with the others %d packets, of %+v", len(r.Routes), dropped, offered, r.Packets)
	}
}

func TestAnIdleRingDropsNothingForItsHops(t *testing.T) {
	r := designtest.Run(t, "network: {topology: ring, nodes: 140, routing: deflection}\nlink: {length: 1m}\n"+
		"traffic: {load: 1e-5}\nrun: {packets: 500, replications: 1}")
	if r.Packets.Drops["hop-limit"] > 0 || r.Design.Network.MaxHops != 70+64 {
		t.Errorf("the drops are %v, with a limit of %d hops", r.Packets.Drops, r.Design.Network.MaxHops)
	}
}

func TestBadLinksAreRefusedWithWhatWouldDo(t *testing.T) {
	const rates = "links: [{from: a, to: b}, {from: b, to: c, rate: 25Gbps}]"
	for network, phrases := range map[string][]string{
		rates: {"network.links[1].rate", "write 100Gbps"},
		"topology: ring, nodes: 4, outages: [{link: [0, 2], from: 0, to: 1ms}]":     {"outages[0].link", `["0", "1"]`},
		"topology: ring, nodes: 4, outages: [{link: [0, x], from: 0, to: 1ms}]":     {"outages[0].link", `no node "x"`},
		"topology: ring, nodes: 4, outages: [{link: [0], from: 0, to: 1ms}]":        {"outages[0].link", "two ends"},
		"topology: ring, nodes: 4, outages: [{link: [0, 1], from: 1ms, to: 1ms}]":   {"outages[0].to", "after 1ms"},
		"topology: benes, hosts: 4, outages: [{link: [s0-0, h1], from: 0, to: 1s}]": {`["h1", "s0-0"]`},
		"topology: ring, nodes: 4, routing: alternate":                              {"network.routing", "calls"},
	} {
		designtest.Refused(t, designtest.Write(t, "design.yaml", "link: {length: 1m}\ntraffic: {load: 0.5}\nnetwork: {"+network+"}"), nil, phrases...)
	}
}
