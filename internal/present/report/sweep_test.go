package report

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
)

// gridOf makes a grid from axes such as "traffic.load=0.2,0.5". Each point's loss is a function of
// its values, with an interval of 1%.
func gridOf(t testing.TB, loss func(values []string) float64, axes ...string) Grid {
	d := designtest.Run(t, delayLines).Design
	g := Grid{
		Source: source("sweep", "d.yaml"), Designs: []opsemu.Design{d}, Points: []Point{{Design: "lines"}},
		Gauges: []show.Gauge{gauge(opsemu.Loss), gauge(opsemu.LatQ)},
	}
	for _, axis := range axes {
		key, values, _ := strings.Cut(axis, "=")
		var points []Point
		for _, p := range g.Points {
			for value := range strings.SplitSeq(values, ",") {
				points = append(points, Point{Design: p.Design, Values: append(slices.Clip(p.Values), value)})
			}
		}
		g.Keys, g.Points = append(g.Keys, key), points
	}
	results := map[float64]*opsemu.Result{}
	for i, p := range g.Points {
		v := loss(p.Values)
		if results[v] == nil {
			m := opsemu.Metric{Measured: &v, CI95: &[2]float64{0.99 * v, max(1.01*v, 1e-9)}}
			results[v] = &opsemu.Result{Design: d}
			results[v].Packets = &opsemu.Packets{Offered: 1e9}
			results[v].Metrics = map[opsemu.Quantity]opsemu.Metric{opsemu.Loss: m}
		}
		g.Points[i].Result = results[v]
	}
	return g
}

func steady([]string) float64 { return 0.1 }

// geometricTail is the first value to the power of the second, or 0 if that is too small to see.
func geometricTail(values []string) float64 {
	load, _ := strconv.ParseFloat(values[0], 64)
	depth, _ := strconv.ParseFloat(values[1], 64)
	return math.Floor(math.Pow(load, depth)*1e9) / 1e9
}

func upTo(n int) string {
	var values []string
	for i := range n {
		values = append(values, fmt.Sprint(i+1))
	}
	return strings.Join(values, ",")
}

func sweepFiles(t testing.TB, g Grid) []save.File {
	t.Helper()
	files, err := Sweep(g)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestASweepAnswersInWords(t *testing.T) {
	g := gridOf(t, geometricTail, "traffic.load=0.5,0.1,0.25", "switch.fdl.lines=1,4,16")
	files := sweepFiles(t, g)
	says(t, files[0].Content, "Loss rises with traffic.load, and falls with switch.fdl.lines.",
		"to 0.500 (traffic.load 0.5, switch.fdl.lines 1)",
		"No loss was seen at 2 of the 9 points", "Offered load", "Delay lines:", "no loss seen: upper bound",
		"opsemu sweep")
	if len(files) != 2 || files[0].Path != "report.html" || files[1].Path != "loss.svg" {
		t.Errorf("of %d files the last is %s, but only loss varies", len(files), files[len(files)-1].Path)
	}
	if !reflect.DeepEqual(files, sweepFiles(t, g)) {
		t.Error("the same grid gave other files")
	}
}

func TestTrendsNeedClearDifferences(t *testing.T) {
	for phrase, loss := range map[string]func(x float64) float64{
		"rises with":           func(x float64) float64 { return 0.1 + x/1e3 }, // each step is within noise
		"both falls and rises": func(x float64) float64 { return 0.1 + math.Abs(x-4)/10 },
		"shows no clear":       func(x float64) float64 { return 0.1 + math.Mod(x, 2)/1e3 },
	} {
		g := gridOf(t, func(values []string) float64 { x, _ := strconv.ParseFloat(values[0], 64); return loss(x) }, "link.hops="+upTo(9))
		says(t, sweepFiles(t, g)[0].Content, "Loss "+phrase)
	}
}

func TestAxesAreChosenAsAReaderWould(t *testing.T) {
	for want, axes := range map[string][]string{
		"traffic.load by switch.fdl.lines": {"switch.fdl.lines=0,1,2,4,8", "traffic.load=20%,0.5,0.8"},
		"switch.fdl.lines by traffic.load": {"switch.fdl.lines=" + upTo(20), "traffic.load=0.2,0.5,0.8"},
		"log switch.inputs by seed":        {"seed=1,2,3,4,5", "switch.inputs=4,16,64,1k"},
		"switch.fdl.step by switch.fdl.scheduler": {"switch.fdl.step=1us,100ns,100m",
			"switch.fdl.scheduler=horizon,void-filling"},
		"named switch.buffer.packets by ": {"traffic.load=0.5", "switch.buffer.packets=4,8,unlimited"},
		"traffic.load by link.hops in switch.outputs": {"switch.outputs=2,3", "link.hops=" + upTo(6),
			"traffic.load=0.2,0.5,0.8"},
	} {
		l := newLayout(newLattice(gridOf(t, steady, axes...)))
		got, f := l.x.keys()+" by "+l.curves.keys(), l.figure(gauge(opsemu.Loss), 0)
		if f.X.Log {
			got = "log " + got
		} else if f.X.Categories != nil {
			got = "named " + got
		}
		if l.panels.dimensions != nil {
			got += " in " + l.panels.keys()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", axes, got, want)
		}
	}
}

func TestEachPointIsPlottedOnItsOwnCurve(t *testing.T) {
	f := newLayout(newLattice(gridOf(t, geometricTail, "traffic.load=0.5,0.1,0.25",
		"switch.fdl.lines=4,1"))).figure(gauge(opsemu.Loss), 0)
	var got []string
	for _, s := range f.Series {
		for _, p := range s.Points {
			got = append(got, fmt.Sprintf("%s:%g:%.3g", s.Name, p.X, *p.Measured))
		}
	}
	if want := strings.Fields("1:0.1:0.1 1:0.25:0.25 1:0.5:0.5 4:0.1:0.0001 4:0.25:0.00391 4:0.5:0.0625"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKeysInStepShareOneAxis(t *testing.T) {
	g := gridOf(t, geometricTail, "traffic.load=0.5,0.1,0.25", "switch.fdl.lines=4,1")
	g.Keys = append(g.Keys, "link.hops")
	for i, p := range g.Points {
		g.Points[i].Values = append(p.Values, map[string]string{"4": "2", "1": "7"}[p.Values[1]])
	}
	f := newLayout(newLattice(g)).figure(gauge(opsemu.Loss), 0)
	if len(f.Series) != 2 || f.Series[0].Name != "1, 7" || f.Legend != "Delay lines, Hops" || unmarked(f) != "" {
		t.Errorf("got %+v", f)
	}
	says(t, sweepFiles(t, g)[0].Content, "falls with switch.fdl.lines (and link.hops in step)")
}

func TestLegendsKeepWhatTellsCurvesApart(t *testing.T) {
	long := strings.Repeat("a_long_folder/", 8)
	g := gridOf(t, steady, "conditions="+long+"monday/"+long+","+long+"friday/"+long, "traffic.load=0.1,0.2")
	says(t, sweepFiles(t, g)[1].Content, "monday", "friday")
	g = gridOf(t, steady, "conditions="+long+"monday/"+long+","+long+"friday/"+long)
	says(t, sweepFiles(t, g)[1].Content, "monday", "friday")

	g = gridOf(t, steady, "switch.conversion.shared_by=output,node", "switch.buffer.overflow=drop-oldest,block",
		"traffic.destinations=permutation,uniform", "link.hops="+upTo(5), "traffic.load=0.1,0.2,0.3")
	_, drawn, _ := strings.Cut(string(sweepFiles(t, g)[1].Content), "</title>")
	says(t, []byte(drawn), "output", "drop-oldest", "permutation", "Hops:")
}

func TestFailedPointsAreTold(t *testing.T) {
	g := gridOf(t, steady, "link.hops=1,2,3,4")
	g.Points[0].Result, g.Points[1].Result, g.Points[2].Result = nil, nil, nil
	g.Points[0].Failure, g.Points[1].Failure = "overloaded after 12 ms", "overloaded after 12 ms"
	says(t, sweepFiles(t, g)[0].Content, "of 4 points, 2 failed and 1 did not run", "This design loses 10.0%",
		"overloaded after 12 ms (At link.hops 1, and likewise at 1 other point.)")
	g.Points[3].Result = nil
	says(t, sweepFiles(t, g)[0].Content, "2 did not run", "overloaded")
}

func TestAnySweepHasAPlotAndStaysSmall(t *testing.T) {
	for _, axes := range [][]string{
		nil,
		{"seed=" + upTo(5000)},
		{"switch.fdl.lines=" + upTo(1000), "link.hops=" + upTo(10), "switch.inputs=" + upTo(10)},
	} {
		g := gridOf(t, steady, axes...)
		files := sweepFiles(t, g)
		if len(files) < 2 || len(files) > 1+mostPanels || len(files[0].Content) > 1<<20 {
			t.Errorf("%d points gave %d files and a page of %d bytes", len(g.Points), len(files), len(files[0].Content))
		}
		if len(g.Points) > 1 {
			says(t, files[0].Content, "To stay readable", "These are the first 200")
		}
	}
}

// BenchmarkSweep shows that the largest sweep costs little more for each point than a small one.
func BenchmarkSweep(b *testing.B) {
	for _, n := range []int{2, 1000} {
		g := gridOf(b, steady, "switch.fdl.lines="+upTo(n), "link.hops="+upTo(10), "switch.inputs="+upTo(10))
		b.Run(fmt.Sprint(len(g.Points), " points"), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(sweepFiles(b, g)[0].Content)), "page-bytes")
			}
		})
	}
}

func TestTiedKeysGiveOnlyTheCurvesThatExist(t *testing.T) {
	g := gridOf(t, geometricTail, "traffic.load=0.1,0.3,0.5", "switch.fdl.lines=1,2", "switch.wavelengths=1,4")
	g.Points = slices.DeleteFunc(g.Points, func(p Point) bool { return p.Values[1] == "1" && p.Values[2] == "4" })
	var names []string
	for _, s := range newLayout(newLattice(g)).figure(gauge(opsemu.Loss), 0).Series {
		names = append(names, s.Name)
	}
	if want := []string{"1, 1", "2, 1", "2, 4"}; !slices.Equal(names, want) {
		t.Errorf("the curves are %q, want %q", names, want)
	}
	if page := string(sweepFiles(t, g)[0].Content); strings.Contains(page, "without end") {
		t.Error("the page blames a queue")
	}
}
