package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A packet lasts 120 ns in each of these.
const (
	slotted   = "{switch: {inputs: 4, fdl: {lines: 2}}, framing: {slot: 128ns}, traffic: {model: bernoulli, load: 0.8}, run: {packets: 10k}}"
	unslotted = "{switch: {inputs: 2, fdl: {lines: 32}}, traffic: {model: poisson, load: 0.8}, run: {packets: 10k}}"
	queue     = "{switch: {inputs: 1, buffer: {packets: unlimited}}, traffic: {model: poisson, load: 0.5}, run: {packets: 10k}}"
	calls     = "{switch: {inputs: 1, conversion: {mode: full}}, traffic: {model: calls, load: 0.5, holding: 1us}, run: {packets: 10k}}"
)

// ask reads pairs of a key and its range, and goals: "min loss", "max goodput" or targets.
func ask(t testing.TB, d opsemu.Design, keysAndRanges []string, goals ...string) (Question, error) {
	t.Helper()
	var paths, texts, targets []string
	for pair := range slices.Chunk(keysAndRanges, 2) {
		paths, texts = append(paths, pair[0]), append(texts, pair[1])
	}
	best := map[string]string{}
	for _, goal := range goals {
		if verb, name, _ := strings.Cut(goal, " "); verb == "min" || verb == "max" {
			best[verb] = name
		} else {
			targets = append(targets, goal)
		}
	}
	ranges, err := ParseRanges(paths, texts)
	if err != nil {
		return Question{}, err
	}
	return Ask(d, ranges, targets, best["min"], best["max"])
}

func question(t *testing.T, key, span, goal string) Question {
	t.Helper()
	q, err := ask(t, opsemu.Design{}, []string{key, span}, goal)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func unwatched(units.Ratio) {}

func solved(t *testing.T, d opsemu.Design, key, span, goal string) *Answer {
	t.Helper()
	a, err := Solve(t.Context(), d, question(t, key, span, goal), unwatched)
	if err != nil {
		t.Fatalf("%s for %s: %v", key, goal, err)
	}
	return a
}

func notes(a *Answer, phrase string) bool {
	return slices.ContainsFunc(a.Warnings, func(w string) bool { return strings.Contains(w, phrase) })
}

// exactLosses is the brute force: the exact loss at each of from, from+1, ... to, as change words them.
func exactLosses(t *testing.T, d opsemu.Design, change string, from, to int) (losses []float64) {
	t.Helper()
	for x := from; x <= to; x++ {
		at, err := d.With(fmt.Sprintf(change, x))
		if err != nil {
			t.Fatal(err)
		}
		r, err := opsemu.Predict(t.Context(), at)
		if err != nil {
			t.Fatal(err)
		}
		losses = append(losses, *r.Metrics[opsemu.Loss].Exact)
	}
	return losses
}

func TestFewestLinesAreThoseOfBruteForce(t *testing.T) {
	d := designtest.Load(t, slotted)
	for lines, loss := range exactLosses(t, d, "switch.fdl.lines=%d", 0, 19) {
		for goal, want := range map[string]int{fmt.Sprint("loss<=", loss): lines, fmt.Sprint("loss<", loss): lines + 1} {
			if a := solved(t, d, "switch.fdl.lines", "0:20", goal); *a.Value != float64(want) || a.Method != Exact || !a.Decided {
				t.Errorf("%s takes %d lines: %+v", goal, want, a)
			}
		}
	}
}

func TestFewestWavelengthsAreErlangs(t *testing.T) {
	erlangB := func(channels int) float64 {
		blocked, offered := 1.0, 0.5*float64(channels)
		for n := 1; n <= channels; n++ {
			blocked = offered * blocked / (float64(n) + offered*blocked)
		}
		return blocked
	}
	for limit, confirmation := range map[float64]Confirmation{0.05: Agrees, 1e-9: Unseen} {
		want := 1
		for erlangB(want) > limit {
			want++
		}
		a := solved(t, designtest.Load(t, calls), "switch.wavelengths", "1:256", fmt.Sprint("loss<=", limit))
		ran := a.Result.Metrics[opsemu.Loss].Measured != nil
		if *a.Value != float64(want) || a.Confirmation != confirmation || ran != (confirmation == Agrees) || len(a.Tried) > 12 {
			t.Errorf("want %d wavelengths, %s, and few tries: %+v", want, confirmation, a)
		}
	}
}

func TestRatiosTimesAndRatesMeetTheirFormulas(t *testing.T) {
	for _, c := range []struct {
		design, key, span, goal, extreme string
		want                             float64
	}{
		// M/D/1 waits ρ/2(1-ρ) packet times, and has no steady state past a load of 1.
		{queue, "traffic.load", "0.1:1.5", "lat_q<=100ns", "highest", 200.0 / 320},
		{queue, "switch.rate", "10Gbps:400Gbps", "lat_q<=70ns", "lowest", 12000 / 140e-9},
		{queue, "link.length", "0:10km", "lat_total<=1us", "highest", 820e-9},
		{queue, "traffic.size", "64B:9000B", "lat_q<=50ns", "highest", 1250},
		// One channel carries ρ/(1+ρ).
		{calls, "traffic.load", "0:4", "throughput>=30%", "lowest", 3.0 / 7},
	} {
		a := solved(t, designtest.Load(t, c.design), c.key, c.span, c.goal)
		if math.Abs(*a.Value/c.want-1) > 1e-4 || !strings.HasPrefix(a.Sentence, "The "+c.extreme) || a.Confirmation != Agrees {
			t.Errorf("want the %s %s, %v: %+v", c.extreme, c.key, c.want, a)
		}
	}
}

// Loss dips wherever a whole number of steps make one packet. This packet's 84 ns put the dips on
// whole nanoseconds, where brute force sees their bottoms, but on no round value.
func TestEveryDipIsSearched(t *testing.T) {
	d := designtest.Load(t, unslotted, "traffic.size=1050B", "traffic.load=0.9")
	const first, last = 10, 110
	losses := exactLosses(t, d, "switch.fdl.step=%dns", first, last)
	finds := func(goal string, index int) {
		t.Helper()
		if a := solved(t, d, "switch.fdl.step", "10ns:110ns", goal); math.Abs(*a.Value*1e9-float64(first+index)) >= 1 {
			t.Errorf("brute force finds %d ns: %s", first+index, a.Sentence)
		}
	}
	finds("min loss", slices.Index(losses, slices.Min(losses)))
	finds("max goodput", slices.Index(losses, slices.Min(losses)))
	dips := 0
	for i := 1; i < len(losses)-1; i++ {
		if limit := losses[i] * 1.001; losses[i] < min(losses[i-1], losses[i+1]) {
			dips++
			finds(fmt.Sprint("loss<=", limit), slices.IndexFunc(losses, func(loss float64) bool { return loss <= limit }))
		}
	}
	if dips < 3 {
		t.Errorf("the design has only %d dips, which proves little", dips)
	}
}

func TestSlottedStepsAreWholeSlots(t *testing.T) {
	a := solved(t, designtest.Load(t, slotted), "switch.fdl.step", "100ns:400ns", "max lat_q_max")
	if a.Set != "switch.fdl.step=384ns" || len(a.Tried) != 3 || !notes(a, "steps of 128ns") || !notes(a, "very end of the range") {
		t.Errorf("got %+v", a)
	}
}

func TestAMissGivesTheNearest(t *testing.T) {
	d := designtest.Load(t, unslotted)
	losses := exactLosses(t, d, "switch.fdl.step=%dns", 12, 180)
	a, err := Solve(t.Context(), d, question(t, "switch.fdl.step", "12ns:180ns", "loss<=1e-9"), unwatched)
	want := fmt.Sprintf("switch.fdl.step=%dns", 12+slices.Index(losses, slices.Min(losses)))
	if !errors.Is(err, fault.ErrFailed) || a.Value != nil || a.NearestMiss == nil || a.Set != want || !a.Decided {
		t.Errorf("want a miss at %s: %+v, %v", want, a, err)
	}
}

func TestATargetMetAtTheEndSaysSo(t *testing.T) {
	if a := solved(t, designtest.Load(t, slotted), "switch.fdl.lines", "30:40", "loss<=1e-3"); *a.Value != 30 || !notes(a, "Widen --range") {
		t.Errorf("got %+v", a)
	}
}

func TestBadQuestionsAreRefused(t *testing.T) {
	refused := func(err error, phrase string) {
		t.Helper()
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want bad input that says %q", err, phrase)
		}
	}
	for key, phrase := range map[string]string{"lines": "switch.fdl.lines?", "traffic.model": "use sweep", "run.packets": "use sweep", "seed=1": "full path"} {
		_, err := ParseKey(key)
		refused(err, phrase)
	}
	for span, phrase := range map[string]string{"1ns": "LO:HI", "1ns:9ns:1ns": "no step", "9ns:1ns": "backwards", "1:9": "no unit", "1m:2m": "framing.guard"} {
		_, err := Key{Path: "framing.guard", kind: time}.Range(span)
		refused(err, phrase)
	}
	for goal, phrase := range map[string]string{"loss": "in quotes", "loss=1": "in quotes", "los<=1": "mean loss?", "lat_q<=1": "no unit", "loss<=NaN": "NaN"} {
		_, err := ask(t, opsemu.Design{}, []string{"traffic.load", "0:1"}, goal)
		refused(err, phrase)
	}
	for phrase, q := range map[string]Question{
		"with traffic.load=1.5": question(t, "traffic.load", "0.1:1.5", "min loss"),
		"128ns apart":           question(t, "switch.fdl.step", "130ns:250ns", "min loss"),
		"has no flows":          question(t, "traffic.load", "0.1:0.9", "min fct_p99"),
	} {
		_, err := Solve(t.Context(), designtest.Load(t, slotted), q, func(units.Ratio) { t.Error("work was done") })
		refused(err, phrase)
	}
}

func TestASearchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Solve(ctx, designtest.Load(t, slotted), question(t, "traffic.load", "0.1:0.9", "lat_q_p99<=200ns"), func(units.Ratio) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
