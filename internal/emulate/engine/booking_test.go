package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/measure/sizing"
)

// drawForCircuits returns the traffic section of packets, flows or a job.
func drawForCircuits(t *testing.T, random *rand.Rand, ports int) string {
	const run = "}\nrun: {packets: 3000, replications: 2, warmup: 10us}"
	sizes := designtest.Write(t, "sizes.txt", "100 0\n1500 0.5\n60000 1\n")
	load := fmt.Sprintf("{load: 0.%d, destinations: %s, ", 1+random.IntN(3), []string{"uniform", "permutation"}[random.IntN(2)])
	switch random.IntN(8) {
	case 4, 5:
		return load + "model: onoff, burst: 8, size_distribution: imix" + run
	case 0:
		return load + "size: 1500B" + run
	case 1:
		return load + "size_distribution: imix, classes: [{name: a, share: 0.5}, {name: b, share: 0.5, priority: 1}]" + run
	case 2:
		return load + "model: flows, resident: false, file: " + sizes + run
	case 3:
		return load + "model: flows, resident: true, window: 9kB, file: " + sizes + run
	}
	return strings.Replace(drawJob(t, random, ports), "{model:", "{resident: true, model:", 1)
}

// A port whose buffer has a limit keeps its packets in queues, and has an event for each.
func TestBookedPacketsGiveTheFiguresOfQueuedOnes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		source := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		ports, schedule := 3+source.IntN(4), rapid.SampledFrom([]string{
			"routing: two-hop", "routing: two-hop, schedule: file, file: ROWS", "routing: two-hop, packet_switch: {below: 600B}",
			"schedule: max-weight", "schedule: eclipse", "schedule: demand, control_delay: 1500ns", "packet_switch: {below: 600B}",
		}).Draw(rt, "circuit")
		schedule = strings.Replace(schedule, "ROWS", drawRows(t, source, ports), 1)
		text := fmt.Sprintf("switch: {inputs: %d, buffer: {packets: LIMIT}, circuit: {%s}%s}\n"+
			"framing: {slot: %dns, guard: 80ns}\nlink: {length: %dns}\ntraffic: %s", ports, schedule,
			[]string{"", ", switching_time: 30ns", ", processing_time: 70ns"}[source.IntN(3)],
			600+40*source.IntN(100), []int{0, 50, 240, 9000}[source.IntN(4)], drawForCircuits(t, source, ports))
		plan := func(limit string) *sizing.Sized {
			p, err := planOf(t.Context(), designtest.Load(t, strings.Replace(text, "LIMIT", limit, 1)))
			if err != nil {
				rt.Fatal(err)
			}
			return p
		}
		p, limited := plan("unlimited"), plan("1000000")
		p.Setup.Workers = 1
		fast := emulate(rt, p)
		p.Setup.Node, p.Setup.Layout = limited.Setup.Node, limited.Setup.Layout
		slow := emulate(rt, p)
		if booked, queued := fromDifference(figures(fast)+histograms(fast), figures(slow)+histograms(slow)); booked != queued {
			rt.Fatalf("%s\nbooked: %.200s\nqueued: %.200s", text, booked, queued)
		}
	})
}

// fromDifference returns two texts from shortly before their first difference.
func fromDifference(a, b string) (string, string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := max(same-80, 0)
	return a[from:], b[from:]
}
