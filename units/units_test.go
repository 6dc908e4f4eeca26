package units_test

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/units"
)

// A quantity is a pointer to one of the package's types.
type quantity[T any] interface {
	*T
	encoding.TextUnmarshaler
	fmt.Stringer
}

// reads checks the value of each good text, and that the error of each bad one has a phrase.
func reads[T comparable, P quantity[T]](t *testing.T, good map[string]T, bad map[string]string) {
	t.Helper()
	for text, want := range good {
		var got T
		if err := P(&got).UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for text, phrase := range bad {
		var got T
		if err := P(&got).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q: got %v, %v; want an error about %q", text, got, err, phrase)
		}
	}
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	reads(t, map[string]units.Time{
		"0": 0, "-0": 0, "120ns": 120_000, " 120 NS ": 120_000, "0.5ns": 500, ".5 us": 500_000, "1.2µs": 1_200_000,
		"1.2\u00a0μs": 1_200_000, "1,2us": 1_200_000, "1e-9s": 1000, "+1E3ps": 1000, "1 000 ns": 1_000_000,
		"1.5ps": 2, "2min": 120 * units.Second, "100d": units.MaxTime, "8639999.999999999999s": units.MaxTime - 1,
	}, map[string]string{
		"120": "no unit", "-1ns": "negative", "0.1ps": "at least 1ps", "8640000.000000000001s": "100 days",
		"1e999s": "100 days", "2km": "not a time", "1,200ns": "write 1200 or 1.2", "1.2.3ns": "cannot read",
		"1us 200ns": "cannot read", "": "cannot read", "NaN": "cannot read", "1 2ns": "cannot read",
	})
}

func TestDelaysAreTimesOrLengths(t *testing.T) {
	reads(t, map[string]units.Delay{"120ns": 120_000, "1m": 4897, "73.5 m": 359_930, "2KM": 9_794_000, "1ms": 1e9, "1mm": 5},
		map[string]string{"2": "no unit", "2 miles": "fibre length"})
}

func TestSizesAsPeopleTypeThem(t *testing.T) {
	reads(t, map[string]units.Size{
		"0": 0, "1500B": 1500, "1500 bytes": 1500, "1.5kB": 1500, "1.5KB": 1500, "64KiB": 65536, "12kbit": 1500,
		"1Mb": 125_000, "1MB": 1_000_000, "1,000,000 B": 1_000_000, "1TiB": 1 << 40,
	}, map[string]string{
		"1500": "no unit", "1500b": "ambiguous", "64kb": "ambiguous", "1,500B": "ambiguous", "1.5B": "whole number",
		"9bit": "whole number", "1e19B": "too large", "64k": "not a size",
	})
}

func TestRatesAsPeopleTypeThem(t *testing.T) {
	reads(t, map[string]units.Rate{
		"100Gbps": 100e9, "100 Gb/s": 100e9, "100gbps": 100e9, "100 Gbit/s": 100e9, "12.5GB/s": 100e9,
		"12.5GBps": 100e9, "1.6Tbps": 1.6e12, "100mbps": 100e6, "1e11bps": 100e9,
	}, map[string]string{"100": "no unit", "100G": "not a rate", "100GBPS": "ambiguous", "100ps": "not a rate", "1e999bps": "too large"})
}

func TestCountsAndRatiosAsPeopleTypeThem(t *testing.T) {
	reads(t, map[string]units.Count{
		"16": 16, "016": 16, "16.0": 16, "10M": 1e7, "10m": 1e7, "1e7": 1e7, "2.5 k": 2500, "10,000,000": 1e7,
		"10_000": 1e4, "10'000": 1e4, "9223372036854775807": math.MaxInt64,
	}, map[string]string{"1.5": "whole number", "10,000": "write 10000 or 10", "9223372036854775808": "too large", "16 ports": "not a count"})
	reads(t, map[string]units.Limit{"8": 8, " Unlimited": units.Unlimited}, map[string]string{"inf": `"unlimited"`})
	reads(t, map[string]units.Ratio{"0.8": 0.8, "80%": 0.8, "80 %": 0.8, "0,8": 0.8, "0,125": 0.125, "1e-9": 1e-9},
		map[string]string{"4/5": "cannot read", "0.8x": "plain number", "Inf": "cannot read", "1e999": "too large", "1e-999": "too small"})
}

func TestJSONHoldsNumbersOrText(t *testing.T) {
	var got struct {
		Count  units.Count
		Ratio  units.Ratio
		Limits []units.Limit
	}
	if err := json.Unmarshal([]byte(`{"Count": "10k", "Ratio": "5%", "Limits": [8, "unlimited"]}`), &got); err != nil {
		t.Fatal(err)
	}
	const want = `{"Count":10000,"Ratio":0.05,"Limits":[8,"unlimited"]}`
	if text, err := json.Marshal(got); err != nil || string(text) != want {
		t.Errorf("got %s, %v; want %s", text, err, want)
	}
}

func TestSecondsPrintInAReadableUnit(t *testing.T) {
	for seconds, want := range map[units.Seconds]string{
		0: "0", 162.54e-9: "162.5 ns", 999.96e-9: "1 µs", -2e-3: "-2 ms", 5e-13: "0.5 ps", 86400: "86400 s",
	} {
		if got := seconds.String(); got != want {
			t.Errorf("%g s prints as %q, want %q", float64(seconds), got, want)
		}
	}
}

func readsBack[T comparable, P quantity[T]](t rapid.TB, value T) {
	var again T
	if err := P(&again).UnmarshalText([]byte(P(&value).String())); err != nil || again != value {
		t.Fatalf("%v reads back as %v, %v", value, again, err)
	}
}

func TestPrintingIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Range(0, int64(units.MaxTime)).Draw(t, "n")
		x := rapid.Float64Range(0, 1e16).Draw(t, "x")
		readsBack(t, units.Time(n))
		readsBack(t, units.Size(n))
		readsBack(t, units.Count(n-n%1e6))
		readsBack(t, units.Rate(n%1e15))
		readsBack(t, units.Rate(x))
		readsBack(t, units.Ratio(x))
	})
}

func readsBackIfAccepted[T ~int64 | ~float64, P quantity[T]](t *testing.T, text string) {
	var value T
	if P(&value).UnmarshalText([]byte(text)) != nil {
		return
	}
	if !(value >= 0) {
		t.Fatalf("%q is read as %v", text, value)
	}
	readsBack[T, P](t, value)
}

func FuzzQuantities(f *testing.F) {
	for _, text := range []string{"120ns", "1,2 µs", "2km", "64KiB", "12.5GB/s", "1 000 000", "80%", "1e-320", "unlimited"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		readsBackIfAccepted[units.Time](t, text)
		readsBackIfAccepted[units.Delay](t, text)
		readsBackIfAccepted[units.Size](t, text)
		readsBackIfAccepted[units.Rate](t, text)
		readsBackIfAccepted[units.Count](t, text)
		readsBackIfAccepted[units.Limit](t, text)
		readsBackIfAccepted[units.Ratio](t, text)
	})
}
