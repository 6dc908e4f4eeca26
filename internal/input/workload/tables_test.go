package workload

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

func TestFlowSizes(t *testing.T) {
	// A fifth of the flows have size 1000, three tenths lie up to 2000, and half up to 10000.
	const linear, step = 0.2*1000 + 0.3*1500 + 0.5*6000, 0.2*1000 + 0.3*2000 + 0.5*10000
	for _, text := range []string{
		"1000 0.2\n2000 0.5\n1e4 1",
		"1000 0\n1000 20\n2000 50\n10000 100\n20000 100\n",
		"1000;20%\n2000;50%\n10000;100%\n",
		"5800.0\n1000,0.2\n2000,0.5\n10000,1\n",
		"1000 1 0.2\n2000 1 0.5\n10000 1 1\n",
		"Flow size CDF\n1000 0,2\n2000 0,5\n10000 1\n",
		"CDF,size (kB)\n0.2,1\n0.5,2\n1,10\n",
		"size,F(x)\n1000,0.2\n2000,0.5\n10000,1\n",
	} {
		f, err := ReadFlowSizes(save(t, text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		const draws = 1000
		var drawn, drawnStep float64
		for i := range draws {
			u := (float64(i) + 0.5) / draws
			drawn, drawnStep = drawn+f.Quantile(u, false)/draws, drawnStep+f.Quantile(u, true)/draws
		}
		got := []float64{f.Mean(false), drawn, f.Mean(true), drawnStep, f.Max(), f.Quantile(0, false)}
		if !slices.EqualFunc(got, []float64{linear, linear, step, step, 10000, 1000}, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("%q: got %v", text, got)
		}
	}
	for text, want := range map[string]string{
		"10 0.5\n5 1\n":          "line 2: the size falls",
		"10 0.5\n20 0.3\n30 0.2": "line 2: the probability falls",
		"10 0.5\n20 0.9\n":       "line 2: the probabilities end at 0.9",
		"0 10\n0.5 20\n1 30\n":   "end at 30",
		"10\n2000 0.5\n3000 1\n": "line 1: 10 stands alone",
		"1,000,0\n10,000,1\n":    "line 1: the first two numbers",
		"0 0\n0 1\n":             "every flow has size 0",
	} {
		_, err := ReadFlowSizes(save(t, text))
		wantRefusal(t, err, want)
	}
}

func TestMatrix(t *testing.T) {
	want := []demand.Entry{{Output: 1, Weight: 0.5}, {Output: 2, Weight: 0.25}, {Input: 2, Weight: 2}}
	for _, text := range []string{
		"0 0.5 0.25\n0 0 0\n2 0 0\n",
		"# from input to output\n0;50%;25%\n0;0;0\n2;0;0\n",
		",a,b,c\na,0,0.5,0.25\nb,0,0,0\nc,2,0,0\n",
		",c,a,b\na,0.25,0,0.5\nb,0,0,0\nc,0,2,0\n",
		",2,0,1\n2,0,2,0\n0,0.25,0,0.5\n1,0,0,0\n",
		",a,b,c,Total\na,0,0.5,0.25,0.75\nb,0,0,0,0\nc,2,0,0,2\nTotal,2,0.5,0.25,2.75\n",
		"src,dst,w\n2,0,2\n0,2,0.25\n0,1,0.5\nTotal,,2.75\n",
		",0,1,2\n0,0,0.5,0.25\n1,0,0,0\n2,2,0,0\n",
		"1 2 3\n1 0 0.5 0.25\n2 0 0 0\n3 2 0 0\n",
		"src\\dst\t0\t1\t2\nin0\t0\t0.5\t0.25\nin1\t0\t0\t0\nin2\t2\t0\t0\n",
		"0 1 2\n0 0.5 0.25\n0 0 0\n2 0 0\n",
		"0 0 0.5 0.25\n1 0 0 0\n2 2 0 0\n",
		"2 0 2\n0 2 0.25\n0 1 0.5\n1 1 0\n",
		"0 0 1 0.5\n1 0 2 0.25\n2 2 0 2\n",
		"7,2,0,2\n8,0,2,0.25\n3,0,1,0.5\n",
		"weight dst src\n2 0 2\n0.25 2 0\n0.5 1 0\n",
		"from to w\n2 0 2\n0 2 0.25\n0 1 0.5\n",
		"#pair,src,dst,odd_name\n0,2,0,2\n1,0,2,0.25\n2,0,1,0.5\n",
	} {
		for _, ports := range []int{3, 0} {
			if got, err := ReadMatrix(save(t, text), Options{Inputs: ports, Outputs: ports}); err != nil || !slices.Equal(got.Entries, want) {
				t.Errorf("%q on %d ports: got %v, %v", text, ports, got, err)
			}
		}
	}
	for text, want := range map[string]string{
		"0 1 0.5\n1 2 0.5\n2 0 0.5\n":         "ambiguous",
		"0 1 0.5\n1 3 0.5\n":                  "line 2: output 3 does not exist",
		"0 1 0.5\n0 1 0.5\n":                  "line 2: input 0 to output 1 is given twice",
		"0 0.5 0.5\n0.5 0\n0 0 0\n":           "line 2: the row has 2 values",
		"0 0.5 0.5\n0.5 0 0\n":                "the matrix has 2 rows",
		"0 0.5 0.5\n0.5 0 -1\n0 0 0\n":        "line 2: the weight -1",
		"x 0.5 0.5\n0.5 0 1\n0 0 0\n":         "line 1: the first value",
		",b,a,x\na,0,1,1\nb,1,0,1\nc,1,1,0\n": `line 1: "b" labels column 1 but row 2`,
		"0 0 0\n0 0 0\n0 0 0\n":               "every weight is 0",
		"dst,src,odd\n0,1,1\n1,2,1\n2,0,1\n":  "line 1: the header names no weight",
	} {
		_, err := ReadMatrix(save(t, text), Options{Inputs: 3, Outputs: 3})
		wantRefusal(t, err, want)
	}
}

func readRows(path string, ports int) ([][]int, error) {
	slots := wire.CircuitSlots{Slot: units.Microsecond}
	err := ReadSchedule(path, ports, 1, &slots)
	return slots.Rows, err
}

func TestSchedule(t *testing.T) {
	got, err := readRows(save(t, "A rotor\n1;2;0\n\n2;-1;−1\n"), 3)
	if want := [][]int{{1, 2, 0}, {2, -1, -1}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for row, want := range map[string]string{
		"1 0 0": "no matching", "1 0": "the row has 2 peers", "1 0 3": "does not exist", "1 0 -2": "does not exist", "1 0 0.5": "whole",
	} {
		_, err := readRows(save(t, "1 2 0\n"+row), 3)
		wantRefusal(t, err, want)
		wantRefusal(t, err, "line 2:")
	}
}

func TestDepartures(t *testing.T) {
	for _, text := range []string{
		"time,size,input,output,fate,departure\n0,64,0,1,no-channel,\n0.000000001,64,0,1,delivered,0.000000008\n",
		"0 64 0 1 lost -1\n0.000000001 64 0 1 OK 0.000000008\n",
		"time size departure\n1700000000 64\n1700000000.999999999 64 1700000001.000000006\n",
		"departure_ns;arrival_ns\nNaN;0\n8;1\n",
	} {
		var tally Tally
		err := ReadDepartures(save(t, text), func(d Departure) bool { tally.Add(d); return true })
		if err != nil || tally.Lost != 1 || tally.Delivered != 1 {
			t.Errorf("%q: lost %d, delivered %d, error %v", text, tally.Lost, tally.Delivered, err)
		} else if mean, _ := tally.Delay(); mean.Time() != 7*units.Nanosecond {
			t.Errorf("%q: delay %v", text, mean)
		}
	}
	for text, want := range map[string]string{
		"time,departure\n2,1\n":                 "line 2: the departure is 1s before",
		"time,fate,departure\n2,delivered,\n":   "line 2: the fate is \"delivered\"",
		"time,fate,departure\n2,no-channel,3\n": "is a loss, but",
		"time_ns,departure\n1,2\n":              "line 1: only one of",
	} {
		wantRefusal(t, ReadDepartures(save(t, text), func(Departure) bool { return true }), want)
	}
}

func FuzzTables(f *testing.F) {
	for _, seed := range []string{
		"55\n10 0\n100 100\n", ",0,1,2\n0,0,0.5,0.25\n1,0,0,0\n2,2,0,0\n", "#id,src,dst,p\n1,0,1,5%\n", "1 2 0\n-1 0 1\n",
		"time,fate,departure\n1,lost,\n2,ok,3\n", ",a,b\na,0,1\nb,1,0\n",
	} {
		f.Add(seed)
	}
	path := save(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		rewrite(t, path, text)
		sizes, err := ReadFlowSizes(path)
		if wantNilOrRefusal(t, err); err == nil && !(sizes.Mean(false) > 0 && sizes.Quantile(0, false) >= 0 && sizes.Quantile(0.5, true) <= sizes.Max()) {
			t.Fatalf("flow sizes %v", sizes)
		}
		for ports, limit := range map[int]int{3: 3, 0: maxPorts} {
			m, err := ReadMatrix(path, Options{Inputs: ports, Outputs: ports})
			wantNilOrRefusal(t, err)
			for _, e := range m.Entries {
				if e.Input >= limit || e.Output >= limit || !(e.Weight > 0) {
					t.Fatalf("entry %v", e)
				}
			}
		}
		for _, names := range []string{"a b c", "1 2 3", "1 x 0"} {
			m, err := ReadMatrix(path, onChain(names))
			if wantNilOrRefusal(t, err); err == nil && slices.ContainsFunc(m.Entries, func(e demand.Entry) bool { return max(e.Input, e.Output) > 2 }) {
				t.Fatalf("entries %v", m.Entries)
			}
		}
		_, err = readRows(path, 3)
		wantNilOrRefusal(t, err)
		wantNilOrRefusal(t, ReadDepartures(path, func(d Departure) bool {
			if d.Delay < 0 {
				t.Fatalf("departure %v", d)
			}
			return true
		}))
	})
}
