package solve

import (
	"fmt"
	"math"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

func TestGlancesLeadToAnAnswerThatIsReadInFull(t *testing.T) {
	d := designtest.Load(t, slotted, "traffic.load=0.5", "run.method=rare", "run.precision=20%")
	losses := exactLosses(t, d, "switch.fdl.lines=%d", 8, 9)
	goal := fmt.Sprint("loss<=", math.Sqrt(losses[0]*losses[1]))
	a := onRuns(t, d, "switch.fdl.lines", "0:16", goal)
	if run := a.Result.Design.Run; a.Value == nil || *a.Value != 9 || !a.Decided || run.Precision != d.Run.Precision {
		t.Errorf("want 9 lines at the design's precision: %+v, from %+v", a, run)
	}
}

func TestAWarmUpThatNoGlanceCanAffordIsPlayed(t *testing.T) {
	shortenGlances(t)
	d := designtest.Load(t, slotted, "traffic.load=0.5", "run.method=rare", "run.warmup=2ms", "run.replications=4")
	if a := onRuns(t, d, "switch.fdl.lines", "1:2", "loss<=0.01"); a.Value == nil || *a.Value != 2 {
		t.Errorf("want 2 lines: %+v", a)
	}
}

func TestALossOutOfReachAsksForNoMorePrecision(t *testing.T) {
	d := designtest.Load(t, slotted, "traffic.load=0.1", "run.method=rare")
	if a := onRuns(t, d, "switch.fdl.lines", "40:40", "loss<=1e-50"); !notes(a, "too small for splitting to reach") {
		t.Errorf("got %+v", a)
	}
}

// shortenGlances leaves a glance too few packets to see a small loss.
func shortenGlances(t *testing.T) {
	usual := firstGlance
	firstGlance = 2000
	t.Cleanup(func() { firstGlance = usual })
}

func TestASearchOutgrowsGlancesThatAreTooShort(t *testing.T) {
	shortenGlances(t)
	d := designtest.Load(t, slotted, "traffic.load=0.7", "run.method=rare", "run.precision=20%")
	losses := exactLosses(t, d, "switch.fdl.lines=%d", 19, 20)
	a := onRuns(t, d, "switch.fdl.lines", "0:24", fmt.Sprint("loss<=", math.Sqrt(losses[0]*losses[1])))
	if a.Value == nil || *a.Value != 20 || !a.Decided {
		t.Errorf("want 20 lines: %+v", a)
	}
}

func TestAHuntByGlancesFindsWhatFullRunsFind(t *testing.T) {
	d := designtest.Load(t, slotted, "traffic.load=0.4", "run.method=rare", "run.precision=30%", "switch.wavelengths=2",
		"switch.conversion.mode=full", "switch.conversion.converters=1", "derived.cost=switch.fdl.lines+1.5*switch.conversion.converters")
	const limit = 1e-7
	cheapest := math.Inf(1)
	for converters := 1; converters <= 2; converters++ {
		for lines := 3; lines <= 6; lines++ {
			own, err := d.With(fmt.Sprint("switch.conversion.converters=", converters), fmt.Sprint("switch.fdl.lines=", lines))
			if err != nil {
				t.Fatal(err)
			}
			r, err := opsemu.Run(t.Context(), own)
			if err != nil {
				t.Fatal(err)
			}
			if r.Metrics[opsemu.Loss].CI95[1] <= limit {
				cheapest = min(cheapest, float64(lines)+1.5*float64(converters))
				break
			}
		}
	}
	for _, glances := range []string{"usual", "short"} {
		if glances == "short" {
			shortenGlances(t)
		}
		q, err := ask(t, d, []string{"switch.conversion.converters", "1:2", "switch.fdl.lines", "1:6"}, fmt.Sprint("loss<=", limit), "min cost")
		if err != nil {
			t.Fatal(err)
		}
		a, err := Solve(t.Context(), d, q, unwatched)
		if err != nil {
			t.Fatal(err)
		}
		if cost := *a.Result.Metrics["cost"].Measured; cost != cheapest || a.Result.Design.Run.Precision != d.Run.Precision {
			t.Errorf("with %s glances, want a cost of %v at the design's precision: %s", glances, cheapest, a.Sentence)
		}
	}
}
