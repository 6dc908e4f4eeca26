package show_test

import (
	"fmt"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/present/show"
)

func estimate(value, low, high float64) opsemu.Metric {
	return opsemu.Metric{Measured: &value, CI95: &[2]float64{low, high}}
}

func TestFiguresReadWell(t *testing.T) {
	for _, c := range [][2]string{
		{show.Ratio(0.5374), "0.537"}, {show.Ratio(0.09996), "0.100"}, {show.Ratio(0.0244), "2.44e-2"},
		{show.Ratio(999.6), "1.00e3"},
		{show.Count(999), "999"}, {show.Count(4031), "4,031"}, {show.Count(999_600), "1 M"},
		{show.Count(12_340_000_000), "12.3 G"},
		{show.Gap(0.75, 1), "-25%"}, {show.Gap(1, 12), "12x low"}, {show.Gap(30, 1), "30x high"},
		{show.Gap(1.001, 1), ""}, {show.Gap(1, 0), ""},
		{show.Measured(opsemu.Loss, estimate(0.2, 0.199, 0.201)), "0.200 ± 0.5%"},
		{show.Measured(opsemu.Loss, estimate(2e-6, 1e-6, 9e-6)), "2.00e-6 (1.00e-6 to 9.00e-6)"},
		{show.Measured(opsemu.Loss, estimate(0, 0, 3e-5)), "0, below 3.00e-5"},
		{show.Measured(opsemu.LatSer, estimate(120e-9, 120e-9, 120e-9)), "120 ns"},
		{show.Measured(opsemu.LatQ, opsemu.Metric{}), "-"},
		{show.Gap(1e-320, 0.7), "over 1e308x low"},
		{show.Text("a\x1b[2J\nb"), "a [2J b"},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAgreementIsClaimedOnlyNearTheInterval(t *testing.T) {
	for exact, want := range map[float64]string{0.215: " agrees", 0.225: "disagrees with it on loss"} {
		loss := estimate(0.2, 0.19, 0.21)
		loss.Exact = &exact
		r := &opsemu.Result{}
		r.Models.Exact = &opsemu.Model{}
		r.Metrics = map[opsemu.Quantity]opsemu.Metric{opsemu.Loss: loss}
		if got := show.Exact(r); !strings.Contains(got, want) {
			t.Errorf("with an exact loss of %v: %s", exact, got)
		}
	}
}

func TestFixedTrafficNamesTheSeedOnlyIfPacketsMet(t *testing.T) {
	for model, want := range map[string]bool{"incast": true, "all-to-all": false} {
		r := designtest.Run(t, "switch: {inputs: 4, buffer: {packets: 8}}\ntraffic: {message: 15kB}", "traffic.model="+model)
		if facts := fmt.Sprint(show.Facts(r)); strings.Contains(facts, "another seed") != want {
			t.Errorf("%s: %s", model, facts)
		}
	}
}
