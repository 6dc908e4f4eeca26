package workload

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/reorder"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

var fourPorts = Options{Inputs: 4, Outputs: 4, Seed: 1, PacketSize: 100}

func save(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "load.txt")
	rewrite(t, path, text)
	return path
}

func rewrite(t interface{ Fatal(...any) }, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "load.txt") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func play(path string, p Options, f format) (packets []traffic.Packet, s *Stream, err error) {
	if s, err = open(path, p, f); err != nil {
		return nil, nil, err
	}
	defer s.Close()
	for batch := make([]traffic.Packet, 7); err == nil; {
		var n int
		n, err = s.Read(batch)
		packets = append(packets, batch[:n]...)
	}
	if err == io.EOF {
		err = nil
	}
	return packets, s, err
}

func TestStreams(t *testing.T) {
	for _, c := range []struct {
		format  format
		text    string
		start   units.Time
		warning string
	}{
		{trace, "0.000001 100 0 1\n0.000001005 200 2 3\n", units.Microsecond, ""},
		{trace, "1700000000.999999999 100 0 1\n1700000001.000000004 200 2 3\n", 0, ""},
		{trace, "dst,src,len,time_ns\n1,0,100,1700000000999999999\n3,2,200,1700000001000000004\n", 0, ""},
		{trace, "-0.000000002 100 0 1\n0.000000003 200 2 3\n", 0, ""},
		{trace, "1700000000.000000005 200 2 3\n1700000000 100 0 1\n", 0, "out of order (1 of 2)"},
		{trace, "time,size,input,output,fate,departure\n0,100,0,1,no-channel,\n5e-9,200,2,3,delivered,1\n", 0, ""},
		{flowList, "0 1 100 1000\n2 3 200 1005", units.Microsecond, ""},
		{flowList, "start_us src dst bytes\n1 0 1 100\n1.005 2 3 200", units.Microsecond, ""},
		{flowList, "src,dst,bytes,start\n-,-,B,us\n0,1,100,1\n2,3,200,1.005", units.Microsecond, ""},
		{flowList, "src,dst,bytes,start_us\n-,-,-,-\n0,1,100,1\n2,3,200,1.005", units.Microsecond, ""},
		{flowList, "src dst bytes start\n- - - us\n0 1 100 1\n2 3 200 1.005", units.Microsecond, ""},
		{flowList, "id;src;dst;bytes;start\n-;-;-;[B];[us]\na;0;1;100;1\nb;2;3;200;1,0050", units.Microsecond, ""},
		{flowList, "id,src,dst,bytes,start_ns\na,0,1,100,0\nb,2,3,200,5\nTotal,2,3,300,5\n", 0, "line 4 holds totals"},
		{flowList, "id,input,output,bytes,start,finish,class,slowdown\na,0,1,100,0.000001,1,,1\nb,2,3,200,0.000001005,,,\nc,1,2,9,,,,\n", units.Microsecond, "1 flows have no start"},
		{flowList, "src,dst,packets,bytes,firstSeen\n0,1,1,100,2025-01-01 10:00:00\n2,3,2,200,2025-01-01 10:00:00.000000005\nSummary\nflows,bytes\n2,300\n", 0, "the 3 lines from line 4"},
		{flowList, "2\n0 1 3 100 100 0.000001\n2 3 3 100 200 0.000001005\n", units.Microsecond, "HPCC"},
		{flowList, "2\n0 1 3 1 0.000001 9.5\n2 3 3 2 0.000001005 9.5\n", units.Microsecond, "ns3-rdma"},
		{trace, "frame.time\tip.len\tsrc\tdst\nMar  1, 2024 10:00:00.000000000 CET\t100\t0\t1\nMar  1, 2024 10:00:00.000000005 CET\t200\t2\t3\n", 0, ""},
	} {
		want := []traffic.Packet{{Time: c.start, Size: 100, Output: 1}, {Time: c.start + 5*units.Nanosecond, Size: 200, Input: 2, Output: 3}}
		got, s, err := play(save(t, c.text), fourPorts, c.format)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", c.text, got, err)
		} else if said := strings.Join(s.Warnings().Texts(), " "); !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%q: warned %q, want %q", c.text, said, c.warning)
		}
	}
}

func TestBadRowsOfATrace(t *testing.T) {
	for text, want := range map[string]string{
		"0 1 0 1\n0 1 0 1\n0 1 9 1\n":      "line 3: input 9 does not exist",
		"0 1 0 -1\n":                       "line 1: output -1",
		"0 0\n":                            "line 1: the size is 0",
		"0 16777217\n":                     "16 MiB",
		"0 1 2\n":                          "line 1: the row has 3 columns",
		"time,size,src\n0,1,2\n":           "only one of input and output",
		"time,packets,bytes\n0.5,2,3000\n": "line 1: the header names both packets and bytes",
		"0 1\n2 1\n":                       "line 1: the times are whole numbers with no unit",
		"No.,Time,Length\n1,0,60\n2,0.003,60\n3,0.001,60\n": "line 1: Time goes back in 1 of 3 rows",
		"id,time,size\na,0.5,1\nTotal,0.5,1\nb,1,1\n":       `line 3: "Total" looks like`,
		"0 1\n9000000 1\n":                                  "line 2: the times span more than",
		"0 1\n8000000 1\n-8000000 1":                        "line 3: the times span more than",
		"80000.5 1\n8700000 1\n":                            "100 days",
		strings.Repeat("2 1\n", reorder.Window+5) + "1 1\n": fmt.Sprintf("line %d: the row belongs", reorder.Window+6),
	} {
		_, _, err := play(save(t, text), fourPorts, trace)
		wantRefusal(t, err, want)
	}
}

func TestATraceComesBackSortedAndExact(t *testing.T) {
	path := save(t, "")
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) traffic.Packet {
			return traffic.Packet{
				Time: units.Time(rapid.Int64Range(0, 1e16).Draw(t, "time")), Size: units.Size(rapid.IntRange(1, 9000).Draw(t, "size")),
				Input: rapid.IntRange(0, 3).Draw(t, "input"), Output: rapid.IntRange(0, 3).Draw(t, "output"),
			}
		}), 1, 80).Draw(t, "packets")
		style := rapid.SampledFrom([]string{"%d.%012d %d %d %d\n", "%d,%012d;%d;%d;%d\r\n", "%d.%012d, %d, %d, %d\r", "%d,%012d\t%d\t%d\t%d\n"}).Draw(t, "style")
		var text strings.Builder
		for _, p := range want {
			fmt.Fprintf(&text, style, p.Time/units.Second, p.Time%units.Second, p.Size, p.Input, p.Output)
		}
		rewrite(t, path, text.String())
		slices.SortStableFunc(want, func(a, b traffic.Packet) int { return cmp.Compare(a.Time, b.Time) })
		if got, _, err := play(path, Options{Inputs: 4, Outputs: 4, TimeUnit: "s"}, trace); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestHashedPortsAreEvenAndFollowTheSeed(t *testing.T) {
	path := save(t, strings.Repeat("0 100\n", 16000))
	first, _, _ := play(path, fourPorts, trace)
	again, _, _ := play(path, fourPorts, trace)
	other, _, _ := play(path, Options{Inputs: 4, Outputs: 4, Seed: 2}, trace)
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Error("the seed does not decide the ports")
	}
	var pairs [16]int
	for _, p := range first {
		pairs[4*p.Input+p.Output]++
	}
	if slices.Min(pairs[:]) < 850 || slices.Max(pairs[:]) > 1150 { // five standard errors
		t.Errorf("uneven pairs: %v", pairs)
	}
}

func TestAnAddressKeepsItsPort(t *testing.T) {
	text := "No.,Time,Source,Destination,Protocol,Length\n"
	for i := range 100 {
		text += fmt.Sprintf("%d,0.5,192.168.100.200,10.0.0.%[1]d,TCP,60\n", i)
	}
	packets, _, err := play(save(t, text), fourPorts, trace)
	inputs, outputs := map[int]bool{}, map[int]bool{}
	for _, p := range packets {
		inputs[p.Input], outputs[p.Output] = true, true
	}
	if err != nil || len(inputs) != 1 || len(outputs) != 4 {
		t.Errorf("inputs %v, outputs %v, error %v", inputs, outputs, err)
	}
}

func TestTick(t *testing.T) {
	for rows, want := range map[int]units.Time{3: 0, 40: units.Microsecond} {
		var text strings.Builder
		for i := range rows {
			fmt.Fprintf(&text, "1700000000.%06d000 100\n", i*i)
		}
		if _, s, err := play(save(t, text.String()), fourPorts, trace); err != nil || s.Tick() != want {
			t.Errorf("%d rows: tick %v, error %v", rows, s.Tick(), err)
		}
	}
}

func FuzzStream(f *testing.F) {
	for _, seed := range []string{
		"0.5 100\n-1 3\n", "0 1 100 1000\n", "start_us;src;dst;bytes\n1,5;0;1;1e3\n", "t,len,src,dst\n1700000000.5,60,::1,::2\n",
		"1\n0 1 3 10 2.0 9.5\n", "ts,sa,da,ipkt,ibyt\n2025-01-01 10:00:00,::1,::2,1,60\nSummary\n", "frame.time;ip.len\nMar  1, 2024 10:00:00.5 UTC;60\n",
		"input,output,bytes,start,finish,slowdown\n0,1,9,,,\n0,1,9,1,2,1\n",
	} {
		f.Add(seed)
	}
	path := save(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		rewrite(t, path, text)
		for _, format := range []format{trace, flowList} {
			packets, _, err := play(path, fourPorts, format)
			wantNilOrRefusal(t, err)
			var last units.Time
			for _, p := range packets {
				if p.Time < last || p.Time > units.MaxTime || p.Size < 1 || uint(p.Input) > 3 || uint(p.Output) > 3 {
					t.Fatalf("%v after time %v", p, last)
				}
				last = p.Time
			}
		}
	})
}

func wantNilOrRefusal(t *testing.T, err error) {
	if err != nil && !errors.Is(err, fault.ErrInput) {
		t.Fatal(err)
	}
}

// BenchmarkTrace reads a million rows. Its baseline is the obvious loop, which checks nothing.
func BenchmarkTrace(b *testing.B) {
	const rows = 1_000_000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "1700000000.%09d %d %d %d\n", i*120, 64+i%1400, i%4, i/4%4)
	}
	path := save(b, text.String())
	for _, c := range []struct {
		name string
		read func(*testing.B, string)
	}{{"baseline", readNaively}, {"stream", readStream}} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.read(b, path)
			}
			b.ReportMetric(float64(b.N)*rows/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func readNaively(b *testing.B, path string) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		for _, cell := range strings.Fields(lines.Text()) {
			if _, err := strconv.ParseFloat(cell, 64); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func readStream(b *testing.B, path string) {
	s, err := OpenTrace(path, fourPorts)
	for batch := make([]traffic.Packet, 4096); err == nil; {
		_, err = s.Read(batch)
	}
	if err != io.EOF {
		b.Fatal(err)
	}
	s.Close()
}
