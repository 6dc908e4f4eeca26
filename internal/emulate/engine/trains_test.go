package engine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// histograms prints every bucket of a run's delays.
func histograms(run *engine.Run) string {
	totals, _ := run.Totals()
	var text strings.Builder
	for _, h := range []*stats.Histogram{&totals.Wait, &totals.Total, &totals.Access, &totals.EndToEnd, &totals.Completion} {
		fmt.Fprintln(&text, maps.Collect(h.All()))
	}
	return text.String()
}

// drawJob returns the traffic section of a job, whose flows start on multiples of 40 ns and so often meet
// a train at the end of one of its packets.
func drawJob(t *testing.T, random *rand.Rand, ports int) string {
	switch random.IntN(4) {
	case 0:
		return fmt.Sprintf("{model: all-reduce, message: %dB, iterations: 2, compute: 1us}", 1000+random.IntN(400_000))
	case 1:
		return fmt.Sprintf("{model: flows, load: 0.3, file: %s}\nrun: {packets: 4000, replications: 2, warmup: 10us}",
			designtest.Write(t, "sizes.txt", "100 0\n1500 0.5\n200000 1\n"))
	}
	rows := "id,input,output,bytes,start_ns,after,class\n"
	for i := range 2 + random.IntN(12) {
		after := ""
		if i > 0 && random.IntN(2) == 0 {
			after = fmt.Sprint(random.IntN(i))
		}
		rows += fmt.Sprintf("%d,%d,%d,%d,%d,%s,%c\n", i, random.IntN(ports), random.IntN(ports), 1+random.IntN(300_000),
			40*random.IntN(900), after, 'a'+rune(random.IntN(2)))
	}
	return fmt.Sprintf("{model: flow-list, file: %s, classes: [{name: a}, {name: b, priority: %d}]}",
		designtest.Write(t, "job.csv", rows), random.IntN(2))
}

// drawRows returns the file of a schedule that has a rotor's rows in random order, some of them twice.
func drawRows(t *testing.T, random *rand.Rand, ports int) string {
	var text string
	for _, shift := range random.Perm(ports) {
		var row string
		for port := range ports {
			row += fmt.Sprint((port+shift)%ports, " ")
		}
		text += strings.Repeat(row+"\n", 1+random.IntN(2))
	}
	return designtest.Write(t, "rows.txt", text)
}

func TestTrainsGiveTheFiguresOfTheirPackets(t *testing.T) {
	var inTrains int64
	check := func(rt rapid.TB, seed uint64, circuit string) {
		source := rand.New(rand.NewPCG(seed, 0))
		ports, wavelengths := 2+source.IntN(3), 1+source.IntN(3)
		if strings.Contains(circuit, "two-hop") {
			ports, wavelengths = 3+source.IntN(4), 1
			circuit = strings.Replace(circuit, "ROWS", drawRows(t, source, ports), 1)
		}
		text := fmt.Sprintf("switch: {inputs: %d, wavelengths: %d, circuit: {%s}}\nframing: {slot: %dns, guard: 80ns}\n"+
			"link: {length: %dns}\ncontracts: {lat_p95_max: 9us}\ntraffic: %s", ports, wavelengths, circuit,
			600+40*source.IntN(200), []int{0, 50, 240, 9000}[source.IntN(4)], drawJob(t, source, ports))
		p, err := planOf(t.Context(), designtest.Load(t, text))
		if err != nil {
			rt.Fatal(err)
		}
		p.Setup.Workers, p.Setup.Deadline = 1, 9*units.Microsecond
		countTrains(&p.Setup.Node, &inTrains)
		fast := emulate(rt, p)
		p.Setup.PacketByPacket = true
		slow := emulate(rt, p)
		if got, want := fromDifference(figures(fast)+histograms(fast), figures(slow)+histograms(slow)); got != want {
			rt.Fatalf("%s\nwith trains:      %.200s\npacket by packet: %.200s", text, got, want)
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		check(rt, rapid.Uint64().Draw(rt, "seed"), rapid.SampledFrom([]string{
			"schedule: rotor", "schedule: max-weight", "schedule: eclipse", "schedule: demand, control_delay: 1500ns",
			"packet_switch: {rate: 40Gbps}", "routing: two-hop", "routing: two-hop", "routing: two-hop, packet_switch: {}",
			"routing: two-hop, schedule: file, file: ROWS", "schedule: eclipse, anticipate: true", "schedule: demand, anticipate: true",
		}).Draw(rt, "circuit"))
	})
	// Few random jobs have a train that must stop at its relay's window, or packets that land at a train's edge.
	check(t, 73, "routing: two-hop")
	check(t, 46902, "routing: two-hop, packet_switch: {}")
	if inTrains < 10_000 {
		t.Errorf("only %d packets went in trains", inTrains)
	}
}

func countTrains(node *wire.Blueprint, packets *int64) {
	build := node.New
	node.New = func(stream random.Stream, out *wire.Outbox) wire.Node {
		if take := out.Train; take != nil {
			out.Train = func(first *wire.Outcome, n int64) {
				*packets += n
				take(first, n)
			}
		}
		return build(stream, out)
	}
}
