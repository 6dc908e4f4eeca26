package solve

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// onRuns searches on runs although the design has an exact model, which can then judge the answer.
func onRuns(t *testing.T, d opsemu.Design, key, span, goal string) *Answer {
	t.Helper()
	q := question(t, key, span, goal)
	values, err := newSpan(q.Ranges[0], d)
	if err != nil {
		t.Fatal(err)
	}
	values.digits = emulatedDigits
	s := &search{span: values, goal: q.goals()[0], design: d, progress: unwatched}
	found, err := s.find(t.Context(), Emulation)
	if err != nil {
		t.Fatal(err)
	}
	return s.answer(found)
}

func TestRunsFindTheFewestLines(t *testing.T) {
	d := designtest.Load(t, slotted)
	losses := exactLosses(t, d, "switch.fdl.lines=%d", 0, 4)
	for lines := 1; lines < len(losses); lines++ {
		goal := fmt.Sprint("loss<=", math.Sqrt(losses[lines-1]*losses[lines]))
		if a := onRuns(t, d, "switch.fdl.lines", "0:32", goal); *a.Value != float64(lines) || !a.Decided {
			t.Errorf("want %d lines: %+v", lines, a)
		}
	}
}

func TestRunsFindALoadOnTheSafeSide(t *testing.T) {
	// One channel loses ρ/(1+ρ).
	a := onRuns(t, designtest.Load(t, calls, "run.packets=2k"), "traffic.load", "0.1:2", "loss<=0.4")
	if want := 2.0 / 3; *a.Value > want || *a.Value < 0.96*want || a.Result.Metrics[opsemu.Loss].CI95[1] > 0.4 {
		t.Errorf("want a load just under %.3f: %+v", want, a)
	}
}

func TestAQuantileIsSolvedOnRuns(t *testing.T) {
	// In M/M/c at half load, a share C·exp(-ct/2) waits longer than t packet times. Erlang's C is
	// 1/2, 1/3 and 9/38 for 1 to 3 channels, so their 95th percentiles are 553, 228 and 124 ns.
	d := designtest.Load(t, queue, "traffic.size_distribution=exponential")
	for goal, want := range map[string]float64{"lat_q_p95<=260ns": 2, "lat_q_p95<=200ns": 3} {
		if a := solved(t, d, "switch.wavelengths", "1:8", goal); *a.Value != want || a.Method != Emulation || !a.Decided {
			t.Errorf("want %v wavelengths: %+v", want, a)
		}
	}
}

func TestRunsSayWhatTheyCannotDecide(t *testing.T) {
	d := designtest.Load(t, slotted, "run.packets=2k")
	onTheEdge := fmt.Sprint("loss<=", exactLosses(t, d, "switch.fdl.lines=%d", 3, 3)[0])
	if a := onRuns(t, d, "switch.fdl.lines", "0:8", onTheEdge); *a.Value != 4 || a.Decided || !notes(a, "switch.fdl.lines is 3. They were made 64 times as long") {
		t.Errorf("3 lines should be left open: %+v", a)
	}

	// To see no loss is not to show that it is tiny.
	a := onRuns(t, d, "switch.fdl.lines", "0:200", "loss<=1e-12")
	if a.Value != nil || a.Decided || !strings.Contains(a.Sentence, "is shown to meet") || !notes(a, "run.method=rare") {
		t.Errorf("got %+v", a)
	}
}

func TestSplittingIsTightenedUntilItDecides(t *testing.T) {
	d := designtest.Load(t, slotted, "traffic.load=0.3", "run.method=rare")
	// The first run's interval is too wide to place a loss just under the limit.
	a := onRuns(t, d, "switch.fdl.lines", "5:6", fmt.Sprint("loss<=", 1.07*exactLosses(t, d, "switch.fdl.lines=%d", 6, 6)[0]))
	if run := a.Result.Design.Run; a.Value == nil || *a.Value != 6 || run.Precision >= 0.1 || run.Packets != d.Run.Packets {
		t.Errorf("got %+v, from %+v", a, run)
	}
}

func TestTheBestOnRunsWinsOnALongRun(t *testing.T) {
	d := designtest.Load(t, unslotted, "switch.fdl.lines=8", "run.packets=5k", "run.replications=20")
	least := slices.Min(exactLosses(t, d, "switch.fdl.step=%dns", 12, 180))
	for seed := range uint64(2) {
		d.Seed = seed + 1
		a := onRuns(t, d, "switch.fdl.step", "12ns:180ns", "min loss")
		if loss := *a.Result.Metrics[opsemu.Loss].Exact; loss > 1.05*least || a.Result.Packets.Offered < 15_000 {
			t.Errorf("seed %d: %s truly loses %.3g where %.3g is the least, after %d packets", d.Seed, a.Set, loss, least, a.Result.Packets.Offered)
		}
	}
}

func TestAReplayIsJudgedAsItWasPlayed(t *testing.T) {
	// Five packets meet at one output, so the last needs the fourth line.
	trace := designtest.Write(t, "five.csv", "time,size,input,output\n0,1500,0,0\n0,1500,1,0\n0,1500,2,0\n0,1500,3,0\n0,1500,4,0\n")
	d := designtest.Load(t, "{switch: {inputs: 5, fdl: {lines: 1, step: 120ns}}, traffic: {model: trace}}", "traffic.file="+trace)
	if a := solved(t, d, "switch.fdl.lines", "0:64", "loss<=0"); *a.Value != 4 || a.Method != Emulation {
		t.Errorf("got %+v", a)
	}
}
