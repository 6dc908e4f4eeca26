package theory

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"opsemu.example/opsemu/units"
)

// unit is the mean packet time, or the slot, of every test. It makes the sizes of imix whole.
const unit = 4084 * 1000 * units.Picosecond

var services = map[string]Service{
	"fixed":   {Lengths: []Length{{unit, 1}}},
	"exp":     {Exponential: unit.Seconds()},
	"imix":    {Lengths: []Length{{40 * 12000, 7}, {576 * 12000, 4}, {1500 * 12000, 1}}},
	"shifted": {Lengths: []Length{{unit / 4, 1}}, Exponential: unit.Seconds() * 0.75},
}

// keys is a system written as "N=16 p=0.8 B=4". B and D mean the delays 0, D, ..., B·D.
type keys map[string]string

func (k keys) number(name string, otherwise float64) float64 {
	if x, err := strconv.ParseFloat(k[name], 64); err == nil {
		return x
	}
	return otherwise
}

func numbers(text string) (list []float64) {
	for field := range strings.SplitSeq(text, ":") {
		if x, err := strconv.ParseFloat(field, 64); err == nil {
			list = append(list, x)
		}
	}
	return list
}

func inUnits(x float64) units.Time { return units.Time(math.Round(x * float64(unit))) }

// system reads keys. With len it is unslotted and Poisson; otherwise Bernoulli or, with burst, on/off.
func system(text string) System {
	k := keys{}
	for _, pair := range strings.Fields(text) {
		name, value, _ := strings.Cut(pair, "=")
		k[name] = value
	}
	n := k.number("N", 4)
	s := System{
		Inputs: int(n), Outputs: int(k.number("M", n)), Wavelengths: int(k.number("W", 1)),
		Arrivals: Bernoulli, Slot: unit, Load: k.number("p", k.number("rho", 1)), VoidFilling: k["sched"] == "voidfill",
	}
	switch {
	case k["len"] != "":
		s.Arrivals, s.Slot, s.Service = Poisson, 0, services[k["len"]]
	case k["burst"] != "":
		s.Arrivals, s.Burst = OnOff, k.number("burst", 0)
	case k["T"] != "":
		s.Arrivals, s.Slot, s.Service = Other, 0, services["fixed"]
		s.Rotor = &Rotor{inUnits(k.number("T", 0)), inUnits(k.number("reconf", 0))}
	}
	if s.Wavelengths > 1 && k["conv"] != "none" {
		s.Conversion = FullConversion
	}
	if k["K"] != "" {
		s.Buffer = &Buffer{Packets: units.Unlimited}
		if places := k.number("K", 0); places > 0 {
			s.Buffer.Packets = units.Limit(places)
		}
	}
	s.Delays, s.Groups = k.delays(), k.groups(s)
	return s
}

func (k keys) delays() (delays []units.Time) {
	for _, d := range numbers(k["fdl"]) {
		delays = append(delays, inUnits(d))
	}
	for i := 0.0; i <= k.number("B", -1); i++ {
		delays = append(delays, inUnits(i*k.number("D", 1)))
	}
	return delays
}

func (k keys) groups(s System) []OutputGroup {
	if hot := k.number("hot", 0); hot > 0 {
		rest := s.Outputs - 1
		return []OutputGroup{{1, []Feed{{s.Inputs, s.Load * hot}}}, {rest, []Feed{{s.Inputs, s.Load * (1 - hot) / float64(rest)}}}}
	}
	if k["matrix"] == "" {
		return nil
	}
	groups := make([]OutputGroup, s.Outputs)
	for row := range strings.SplitSeq(k["matrix"], "/") {
		for j, load := range numbers(row) {
			groups[j] = OutputGroup{1, append(groups[j].Feeds, Feed{1, load})}
		}
	}
	return groups
}

func predict(t testing.TB, s System) Prediction {
	t.Helper()
	p, err := Predict(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func exact(t testing.TB, s System) *Model {
	t.Helper()
	p := predict(t, s)
	if p.Exact == nil {
		t.Fatalf("no exact model: %v", p.Notes)
	}
	return p.Exact
}

func waitInUnits(m *Model) float64 { return float64(*m.Wait / unit.Seconds()) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

// The reference values have ten digits, and come from a separate program.
func TestReferenceValues(t *testing.T) {
	file, err := os.Open("testdata/reference.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal("no reference values: ", err)
	}
	for _, row := range rows[1:] {
		family, text, metric, want := row[0], row[1], row[2], numbers(row[3])[0]
		if family == "queue" {
			text = "K=unlimited " + text
		}
		t.Run(text+" "+metric, func(t *testing.T) {
			m := predict(t, system(text)).Approx
			if family != "rotor" {
				m = exact(t, system(text))
			}
			switch metric {
			case "loss":
				near(t, metric, *m.Loss, want, 1e-9)
			case "goodput":
				near(t, metric, *m.Goodput, want, 1e-9)
			default:
				near(t, metric, waitInUnits(m), want, 1e-9)
			}
		})
	}
}
