package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/configs"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/sched"
	"opsemu.example/opsemu/units"
)

func hunted(t testing.TB, d opsemu.Design, keysAndRanges []string, goals ...string) (*Answer, error) {
	t.Helper()
	q, err := ask(t, d, keysAndRanges, goals...)
	if err != nil {
		return nil, err
	}
	return Solve(t.Context(), d, q, unwatched)
}

// A table holds loss and lat_q at each number of wavelengths, from 1, and of lines.
type table [7][8]struct{ loss, wait float64 }

func bruteForce(t *testing.T, d opsemu.Design, take func(context.Context, opsemu.Design) (*opsemu.Result, error)) (all table) {
	for w := 1; w < len(all); w++ {
		for lines := range all[w] {
			at, _ := d.With(fmt.Sprint("switch.wavelengths=", w), fmt.Sprint("switch.fdl.lines=", lines))
			r, err := take(t.Context(), at)
			if err != nil {
				t.Fatal(err)
			}
			loss, wait := r.Metrics[opsemu.Loss], r.Metrics[opsemu.LatQ]
			if r.Packets != nil {
				loss.Exact, wait.Exact = loss.Measured, wait.Measured
			}
			all[w][lines].loss, all[w][lines].wait = *loss.Exact, *wait.Exact
		}
	}
	return all
}

// A trace plays once, so its runs are judged as played, and brute force has no noise to allow for.
func TestAHuntAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	for i := range 600 {
		fmt.Fprintf(&rows, "%de-9 1500 %d 0\n", i/12*360+random.IntN(3)*120, i%12)
	}
	onRuns := designtest.Load(t, "{switch: {inputs: 12, wavelengths: 2, conversion: {mode: full}, fdl: {lines: 1, step: 120ns}}, traffic: {model: trace}}",
		"traffic.file="+designtest.Write(t, "t.txt", rows.String()))
	onModels := designtest.Load(t, slotted, "switch.wavelengths=2", "switch.conversion.mode=full", "run.packets=1k")
	for method, d := range map[Method]opsemu.Design{Exact: onModels, Emulation: onRuns} {
		all := bruteForce(t, d, map[Method]func(context.Context, opsemu.Design) (*opsemu.Result, error){Exact: opsemu.Predict, Emulation: opsemu.Run}[method])
		assumed := 0
		for range 6 {
			price, lowest, longest := 1+random.IntN(5), 2+random.IntN(2), 4+random.IntN(4)
			mostLoss, mostWait := all[2+random.IntN(5)][random.IntN(4)].loss*1.01, all[2+random.IntN(3)][1+random.IntN(7)].wait*1.01
			budget := float64(price*4 + 2)
			cheapest, least := math.Inf(1), math.Inf(1)
			for w := lowest; w < len(all); w++ {
				for lines, at := range all[w][:longest+1] {
					if cost := float64(price*w + lines); at.loss <= mostLoss && at.wait <= mostWait {
						cheapest = min(cheapest, cost)
					}
					if float64(price*w+lines) <= budget {
						least = min(least, at.loss)
					}
				}
			}
			d, _ := d.With(fmt.Sprintf("derived.cost=%d*switch.wavelengths + switch.fdl.lines", price))
			ranges := []string{"switch.wavelengths", fmt.Sprint(lowest, ":6"), "switch.fdl.lines", fmt.Sprint("0:", longest)}
			a, err := hunted(t, d, ranges, fmt.Sprint("loss<=", mostLoss), fmt.Sprintf("lat_q<=%gs", math.Floor(mostWait*1e12)/1e12), "min cost")
			if met := !math.IsInf(cheapest, 1); a == nil || met != (err == nil) || met && *a.Result.Derived["cost"] != cheapest || a.Method != method {
				t.Fatalf("the least cost is %v: %+v, %v", cheapest, a, err)
			}
			assumed += a.Coverage.Assumed
			a, err = hunted(t, d, ranges, fmt.Sprint("cost<=", budget), "min loss")
			if err != nil || a.figures[1].Value != least {
				t.Fatalf("the least loss is %v: %+v, %v", least, a, err)
			}
		}
		if (assumed > 0) != (method == Emulation) {
			t.Errorf("by %s, %d designs were ruled out by trends", method, assumed)
		}
	}
}

func TestATrendIsDroppedOnceAReadingContradictsIt(t *testing.T) {
	var seen trends
	seen.learn(place{2, 0}, place{1, 0})
	seen.learn(place{1, 0}, place{1, 5})
	if !seen.noBetter(place{0, 9}, place{1, 5}) || seen.noBetter(place{2, 9}, place{1, 5}) || seen.noBetter(place{0, 9, 1}, place{1, 5}) {
		t.Errorf("more of the first key is better, and more of the second worse: %v", seen)
	}
	if seen.learn(place{2, 0}, place{3, 0}); seen != (trends{irregular, worsening}) {
		t.Errorf("got %v", seen)
	}
}

// M/D/1 waits two packet times at a load of 0.8, and one at 2/3.
func TestOneKeyMeetsSeveralTargets(t *testing.T) {
	for want, goals := range map[float64][]string{
		2.0 / 3: {"lat_q<=240ns", "lat_total<=240ns"},
		0.8:     {"lat_q<=240ns", "max goodput"},
		0.3:     {"lat_q<=240ns", "rho>=0.3", "min traffic.load"},
	} {
		a, err := hunted(t, designtest.Load(t, queue), []string{"traffic.load", "0.1:1.2"}, goals...)
		if err != nil || math.Abs(*a.Value/want-1) > 1e-4 {
			t.Errorf("%q: want %v: %+v, %v", goals, want, a, err)
		}
	}
}

func TestAHuntOnNoisyRunsSaysWhatItCannotDecide(t *testing.T) {
	d := designtest.Load(t, slotted, "traffic.model=onoff", "traffic.burst=2", "traffic.load=0.3", "switch.wavelengths=2", "switch.conversion={mode: full, converters: 1}", "run.packets=2k")
	a, err := hunted(t, d, []string{"switch.fdl.lines", "0:60", "switch.conversion.converters", "1:2"}, "loss<=1e-12", "min switch.fdl.lines")
	if !errors.Is(err, fault.ErrFailed) || a.Decided || !notes(a, "cannot tell") || a.Runs > 40 {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestAMissNamesTheDropsThatRemain(t *testing.T) {
	d := designtest.Load(t, slotted, "switch.fdl.placement=recirculating")
	for _, ranges := range [][]string{{"switch.fdl.lines", "0:16"}, {"switch.fdl.lines", "0:16", "switch.inputs", "4:5"}} {
		a, err := hunted(t, d, ranges, "loss<=1e-3", "min switch.fdl.lines")
		if !errors.Is(err, fault.ErrFailed) || a.DropReason != "loop-limit" || !strings.Contains(err.Error(), "switch.fdl.loops") {
			t.Errorf("got %+v, %v", a, err)
		}
	}
}

func TestAnInterruptedSearchGivesItsBestSoFar(t *testing.T) {
	d := designtest.Load(t, slotted)
	for _, goals := range [][]string{{"min loss"}, {"lat_q<=1us", "min loss"}} {
		ctx, cancel := context.WithCancel(t.Context())
		q, _ := ask(t, d, []string{"switch.fdl.lines", "0:30"}, goals...)
		steps := 0
		a, err := Solve(ctx, d, q, func(units.Ratio) {
			if steps++; steps == 4 {
				cancel()
			}
		})
		if cancel(); !errors.Is(err, context.Canceled) || !a.Interrupted || a.Decided || a.Values == nil || len(a.Tried) > 4 {
			t.Errorf("got %+v, %v", a, err)
		}
	}
}

func TestBadHuntsAreRefused(t *testing.T) {
	for phrase, ranges := range map[string][]string{
		"100,000 runs":     {"switch.fdl.lines", "0:4000", "switch.inputs", "1:4000"},
		"names it twice":   {"switch.inputs", "1:2", "switch.inputs", "1:3"},
		"limit of 4 keys":  {"a", "1:2", "b", "1:2", "c", "1:2", "d", "1:2", "e", "1:2"},
		"traffic.load=1.5": {"switch.inputs", "1:2", "traffic.load", "0.1:1.5"},
	} {
		if _, err := hunted(t, designtest.Load(t, slotted), ranges, "min loss"); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want bad input that says %q", err, phrase)
		}
	}
}

// BenchmarkCheapest reports the runs that the example's search makes, as a share of the grid's, and
// holds its answer to a run of every cheaper design.
func BenchmarkCheapest(b *testing.B) {
	text, _ := configs.FS.ReadFile("cheapest.yaml")
	d := designtest.Load(b, string(text))
	var a *Answer
	for b.Loop() {
		var err error
		a, err = hunted(b, d, []string{"switch.conversion.converters", "0:16", "switch.fdl.lines", "0:16"}, "loss<=1e-3", "min cost")
		if err != nil {
			b.Fatal(err)
		}
	}
	share := float64(a.Runs) / float64(a.Coverage.Designs)
	b.ReportMetric(share, "runs/grid")
	if share > 0.2 {
		b.Errorf("%d runs are over a fifth of the grid's", a.Runs)
	}
	for converters := range 17 {
		for lines := 0; lines <= 16 && float64(converters+3*lines) < *a.Result.Derived["cost"]; lines++ {
			r := designtest.Run(b, string(text), fmt.Sprint("switch.conversion.converters=", converters), fmt.Sprint("switch.fdl.lines=", lines))
			if r.Metrics[opsemu.Loss].CI95[1] <= 1e-3 {
				b.Errorf("%d converters and %d lines do, and cost less than %s", converters, lines, a.Set)
			}
		}
	}
}

// patient takes the shortest delay that fits, if that is within its option of so many slots.
type patient struct {
	delays    []units.Time
	most, end units.Time
}

func (p *patient) Schedule(r sched.Request) (sched.Grant, bool) {
	for _, delay := range p.delays {
		if start := r.Arrival + delay; start >= p.end && delay <= p.most {
			p.end = start + r.Length
			return sched.Grant{Start: start}, true
		}
	}
	return sched.Grant{}, false
}

func init() {
	sched.RegisterScheduler("patient", func(o sched.Output) (sched.Scheduler, error) {
		return &patient{delays: o.Delays, most: units.Time(o.Options["slots"] * 128e3)}, nil
	})
}

func TestASchedulersOptionCanBeSought(t *testing.T) {
	d := designtest.Load(t, slotted, "switch.fdl={lines: 8, scheduler: patient}")
	losses := exactLosses(t, designtest.Load(t, slotted), "switch.fdl.lines=%d", 1, 2)
	for _, span := range []string{"-2:8", "0.5:8"} {
		if a := solved(t, d, "switch.options.slots", span, fmt.Sprint("loss<=", math.Sqrt(losses[0]*losses[1]))); *a.Value != 2 {
			t.Errorf("over %s: %+v", span, a)
		}
	}
}
