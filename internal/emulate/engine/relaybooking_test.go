package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/designtest"
)

// drawRelayed returns the traffic section of packets, flows or a job for a switch that relays.
func drawRelayed(t *testing.T, random *rand.Rand, ports int) string {
	const run = "}\nrun: {packets: 3000, replications: 2, warmup: 10us}"
	sizes := designtest.Write(t, "sizes.txt", "100 0\n1500 0.5\n60000 1\n")
	load := fmt.Sprintf("{load: 0.%d, destinations: %s, ", 1+random.IntN(3), []string{"uniform", "permutation"}[random.IntN(2)])
	switch random.IntN(6) {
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

// A relay whose buffer has a limit keeps its packets in a queue, and has an event for each.
func TestBookedRelaysGiveTheFiguresOfQueuedOnes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		source := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		ports, schedule := 3+source.IntN(4), "schedule: rotor"
		if source.IntN(2) == 0 {
			schedule = "schedule: file, file: " + drawRows(t, source, ports)
		}
		text := fmt.Sprintf("switch: {inputs: %d, buffer: {packets: LIMIT}, circuit: {routing: two-hop, %s}%s}\n"+
			"framing: {slot: %dns, guard: 80ns}\nlink: {length: %dns}\ntraffic: %s", ports, schedule,
			[]string{"", ", switching_time: 30ns", ", processing_time: 70ns"}[source.IntN(3)],
			600+40*source.IntN(100), []int{0, 50, 240, 9000}[source.IntN(4)], drawRelayed(t, source, ports))
		play := func(limit string) string {
			p, err := planOf(t.Context(), designtest.Load(t, strings.Replace(text, "LIMIT", limit, 1)))
			if err != nil {
				rt.Fatal(err)
			}
			p.Setup.Workers = 1
			run := emulate(rt, p)
			return figures(run) + histograms(run)
		}
		if booked, queued := fromDifference(play("unlimited"), play("1000000")); booked != queued {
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
