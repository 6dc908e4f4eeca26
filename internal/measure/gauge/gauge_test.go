package gauge_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/measure/gauge"
)

const (
	lines = "{switch: {inputs: 4, fdl: {lines: 2}}, framing: {slot: 128ns}, traffic: {model: bernoulli, load: 0.8}, run: {packets: 10k}}"
	// M/M/1 at half load, where a packet takes 120 ns: a share exp(-t/240ns) stays for longer than t.
	queue = "{switch: {inputs: 1, buffer: {packets: unlimited}}, run: {packets: 20k, warmup: 5us}, " +
		"traffic: {model: poisson, load: 0.5, size_distribution: exponential}}"
)

func TestFiguresAreReadAsTheyArePrinted(t *testing.T) {
	for _, name := range []string{"lat_q_p999", "lat_q_p999_s", " LAT_Q p99.9"} {
		if g, err := gauge.Parse(name); g != (gauge.Gauge{Quantity: opsemu.LatQ, Quantile: "p999"}) || err != nil {
			t.Errorf("%q is %v, %v", name, g, err)
		}
	}
}

func TestExpressionsAreWorkedOutInBaseUnits(t *testing.T) {
	for expression, want := range map[string]float64{
		"3*switch.inputs + switch.fdl.lines":        14,
		"-2**2 + 7/2 - (1 - 2^-1)":                  -1,
		"Switch.Outputs * switch.rate":              4e11,
		"switch.fdl.step / framing.slot + 1e3":      1001,
		"framing.slot":                              128e-9,
		"traffic.classes.gold.share + traffic.size": 1500.25,
		"traffic.classes[1].share":                  0.75,
		// The design has no buffer and no conversion.
		"switch.buffer.packets + switch.conversion.converters + 2*b": 10,
	} {
		d := designtest.Load(t, lines, "traffic.classes=[{name: gold, share: 0.25}, {name: rest, share: 0.75}]", "derived.b=5", "derived.a="+expression)
		if got, err := d.Constants(t.Context()); err != nil || math.Abs(got["a"]-want) > 1e-12*math.Abs(want) {
			t.Errorf("%s is %v, %v; want %v", expression, got["a"], err, want)
		}
	}
}

func TestListedDelaysCountAsLines(t *testing.T) {
	d := designtest.Load(t, lines, "switch.fdl.delays=[0, 128ns, 256ns, 512ns]", "derived.cost=switch.fdl.lines")
	if got, err := d.Constants(t.Context()); got["cost"] != 3 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestADerivedFigureHasEveryFormAndAnInterval(t *testing.T) {
	r := designtest.Run(t, lines, "derived={kept: 1 - loss, peak: lat_q_max * 2, ratio: 1/reordered, square: (loss - loss)**2}")
	loss, kept := r.Metrics[opsemu.Loss], r.Metrics["kept"]
	if *r.Derived["kept"] != 1-*loss.Measured || *kept.Exact != 1-*loss.Exact || *kept.CI95 != [2]float64{1 - loss.CI95[1], 1 - loss.CI95[0]} {
		t.Errorf("kept is %+v beside a loss of %+v", kept, loss)
	}
	if peak := r.Metrics["peak"]; *peak.Measured != 512e-9 || peak.CI95 != nil || peak.Exact != nil {
		t.Errorf("a maximum has neither an interval nor a model: %+v", peak)
	}
	if square := r.Metrics["square"]; square.CI95[0] != 0 || square.CI95[1] <= 0 {
		t.Errorf("a square is least at 0: %v", square.CI95)
	}
	if value, listed := r.Derived["ratio"]; !listed || value != nil {
		t.Errorf("1/0 is %v", value)
	}
}

func TestBadExpressionsAreRefused(t *testing.T) {
	path := designtest.Write(t, "d.yaml", lines)
	for expression, phrase := range map[string]string{
		"3*switch.wavelenghts": "did you mean switch.wavelengths?", "2 +": "cannot read", "5ns": "without units",
		"len(name)": "not arithmetic", "$env": "no key", "1 < 2": "not arithmetic", "4 // 2": "not arithmetic", "1 ? 2 : 3": "not arithmetic",
		"loss / (switch.inputs - 4)": "divides by zero", "10**400": "no finite number", "cost + 1": "rests on itself",
		"traffic.model": "no number", "switch.fdl": "no number", "gold.loss": "no traffic.classes", "run.duration": "has no value",
		strings.Repeat("(", 3000): "past the limit",
	} {
		designtest.Refused(t, path, []string{"derived.cost=" + expression}, "derived.cost", phrase)
	}
	designtest.Refused(t, path, []string{"switch.wavelengths=2", "switch.conversion.mode=full", "derived.cost=switch.conversion.converters"}, "unlimited")
	for _, name := range []string{"loss", "lat_q_s", "seed", "meets", "2x"} {
		designtest.Refused(t, path, []string{"derived." + name + "=1"}, "derived."+name, "choose another")
	}
	for limit, phrase := range map[string]string{"cost<=1": "no metric", "lat_q<=1": "no unit", "fct<=1s": "has no flows", "loss": "<= or >="} {
		designtest.Refused(t, path, []string{"contracts.limits=[" + limit + "]"}, "contracts.limits[0]", phrase)
	}
}

func TestLimitsAreJudgedByTheirIntervals(t *testing.T) {
	seen := designtest.Run(t, queue).Quantiles[opsemu.LatTotal].P95
	for limit, want := range map[string]opsemu.Status{
		"lat_total_p95<=900ns": opsemu.Pass, "lat_total_p95<=600ns": opsemu.Fail, fmt.Sprint("lat_total_p95<=", seen.Time()+1): opsemu.Inconclusive,
		"goodput>=40%": opsemu.Pass, "goodput>=60%": opsemu.Fail, "cost<=-3": opsemu.Pass, "cost<-3": opsemu.Fail, "twice<=1us": opsemu.Pass,
	} {
		r := designtest.Run(t, queue, "derived={cost: -3*switch.inputs, twice: 2*lat_total}", "contracts.limits=["+limit+"]")
		if c := r.Contracts[3]; c.Status != want || !c.Enforced {
			t.Errorf("%s: %+v, want %s", limit, c, want)
		}
	}
}

func TestAQuantilesIntervalCoversTheTruth(t *testing.T) {
	const seeds, truth = 40, 240e-9 * 2.995732 // ln 20
	covered, width := 0, 0.0
	for seed := range seeds {
		interval := designtest.Run(t, queue, fmt.Sprint("seed=", seed)).QuantileCI95["lat_total_p95"]
		if width += (interval[1] - interval[0]) / seeds; interval[0] <= truth && truth <= interval[1] {
			covered++
		}
	}
	if covered < 34 || width > 0.2*truth {
		t.Errorf("%d of %d intervals cover, with a mean width of %.3g", covered, seeds, width)
	}
}
