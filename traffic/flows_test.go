package traffic_test

import (
	"fmt"
	"slices"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/units"
)

// sent lists when each packet of an input starts, its size and its output.
func sent(packets []opsemu.Departure, input int) (list []string) {
	for _, p := range packets {
		if p.Input == input {
			list = append(list, fmt.Sprint(p.Time, p.Size, p.Output))
		}
	}
	return list
}

func checkFlows(t *testing.T, r *opsemu.Result, want opsemu.Flows, median, longest units.Time) {
	t.Helper()
	if *r.Flows != want {
		t.Errorf("flows are %+v, want %+v", *r.Flows, want)
	}
	if fct := r.Quantiles[opsemu.FCT]; fct.P50.Time() != median || fct.Max.Time() != longest {
		t.Errorf("completion times are %+v, want a median of %v and at most %v", fct, median, longest)
	}
}

func TestFlowsOnAChannelTakeTurns(t *testing.T) {
	list := designtest.Write(t, "flows.txt", "0 0 3500 0\n0 1 2000 500\n0 2 100 10000\n")
	result, packets := designtest.Record(t, "switch: {inputs: 3, rate: 8Gbps}\nlink: {length: 1us}",
		"traffic.model=flow-list", "traffic.size=1000B", "traffic.file="+list)
	// The packets are born as if each flow were alone, and leave at 0, 1, 2, 3, 4, 5 and 10 µs.
	want := []string{"0s 1000B 0", "500ns 1000B 1", "1us 1000B 0", "1.5us 1000B 1", "2us 1000B 0", "3us 500B 0", "10us 100B 2"}
	if got := sent(packets, 0); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	checkFlows(t, result, opsemu.Flows{Started: 3, Completed: 3}, 4500*ns, 6500*ns)
}

func TestAFlowThatLosesAPacketIsIncomplete(t *testing.T) {
	list := designtest.Write(t, "flows.txt", "0 0 2000 0\n1 0 3000 1500\n")
	result := designtest.Run(t, "switch: {inputs: 2, rate: 8Gbps}", "traffic.model=flow-list", "traffic.size=1000B", "traffic.file="+list)
	checkFlows(t, result, opsemu.Flows{Started: 2, Completed: 1, Incomplete: 1}, 2*us, units.MaxTime)
}

func TestFlowSizesFollowTheirCDF(t *testing.T) {
	cdf := "traffic.file=" + designtest.Write(t, "cdf.txt", "2 0\n4 0.5\n10 1\n")
	for _, c := range []struct {
		change string
		mean   float64 // bytes
	}{
		{"traffic.interpolation=linear", 5},
		{"traffic.interpolation=step", 7},
		{"traffic.file_unit=packets", 5 * 3},
	} {
		result := designtest.Run(t, oneInput, "traffic.model=flows", "traffic.size=3B", "run.replications=40", cdf, c.change)
		flows := float64(result.Flows.Started)
		designtest.Measured(t, result, opsemu.Rho, 0.4/4)
		// A flow's deviation is under half its mean, and 8,000 or more start.
		designtest.Near(t, c.change+": the mean flow", result.Bytes.Offered/flows, c.mean, c.mean/2/90)
	}
}

// Flows of one packet make an input an M/D/1 queue, in which a share 1 − load of them do not wait.
func TestCompletionTimesIncludeTheWaitForATurn(t *testing.T) {
	cdf := "traffic.file=" + designtest.Write(t, "cdf.txt", "1000 0\n1000 1\n")
	result := designtest.Run(t, oneInput, "traffic.model=flows", cdf)
	first := result.Tails[opsemu.FCT][0]
	if first.Delay.Time() != us || result.Flows.Incomplete != 0 {
		t.Errorf("the quickest flow takes %v, and flows are %+v", first.Delay, result.Flows)
	}
	designtest.Near(t, "the share that wait", float64(first.Longer), 0.4, 0.004)
}

const collective = `switch: {inputs: 4, rate: 8Gbps, buffer: {packets: unlimited}}
traffic: {model: incast, message: 2000B, size: 1000B}
`

func TestIncast(t *testing.T) {
	result, packets := designtest.Record(t, collective)
	for input := range 4 {
		if got, want := sent(packets, input), []string{"0s 1000B 0", "1us 1000B 0"}; !slices.Equal(got, want) {
			t.Errorf("input %d sent %q, want %q", input, got, want)
		}
	}
	checkFlows(t, result, opsemu.Flows{Started: 4, Completed: 4}, 6*us, 8*us)
	if w := result.Window; w.Replications != 1 || w.Warmup != 0 || result.Backlog.Max != 6 {
		t.Errorf("the window is %+v, and the backlog %+v", w, result.Backlog)
	}
	repeated := designtest.Run(t, collective, "traffic.period=10us", "run.duration=100us", "run.replications=2")
	checkFlows(t, repeated, opsemu.Flows{Started: 40, Completed: 40}, 6*us, 8*us)
	designtest.Measured(t, repeated, opsemu.Throughput, 0.8/4)
}

func TestAllToAllSendsEachPairItsMessage(t *testing.T) {
	for _, change := range []string{"switch.wavelengths=1", "switch.wavelengths=3", "switch.outputs=7", "traffic.skip_self=true"} {
		result, packets := designtest.Record(t, collective, "traffic.model=all-to-all", "traffic.message=2300B", change)
		bytes := map[[2]int]units.Size{}
		for _, p := range packets {
			bytes[[2]int{p.Input, p.Output}] += p.Size
		}
		for input := range result.Inputs {
			for output := range result.Outputs {
				want := units.Size(2300)
				if input == output && result.Design.Traffic.SkipSelf {
					want = 0
				}
				if got := bytes[[2]int{input, output}]; got != want {
					t.Errorf("%s: input %d sent %v to output %d, want %v", change, input, got, output, want)
				}
			}
		}
	}
	// The inputs start at different outputs, so none waits, and the flows end in the second round.
	result := designtest.Run(t, collective, "traffic.model=all-to-all")
	checkFlows(t, result, opsemu.Flows{Started: 16, Completed: 16}, 6*us, 8*us)
	designtest.Measured(t, result, opsemu.LatQ, 0)
}
