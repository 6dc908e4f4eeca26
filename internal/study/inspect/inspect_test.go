package inspect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/viper"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/units"
)

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// captureOf holds a packet of 1000 bytes at each time, from host 1 to hosts 0, 1, 2...
func captureOf(t *testing.T, times ...units.Time) string {
	var file bytes.Buffer
	w, err := capture.NewWriter(&file, 8)
	if err != nil {
		t.Fatal(err)
	}
	for i, at := range times {
		err = errors.Join(err, w.Write(at, 1000, 1, i))
	}
	if err := errors.Join(err, w.Flush()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestEachKindIsRecognisedAndSummarised(t *testing.T) {
	untidy := captureOf(t, 2*units.Second, units.Second, 61*units.Second, 62*units.Second)
	for _, c := range []struct {
		content string
		kind    workload.Kind
		json    []string
		table   string
	}{
		{untidy[:len(untidy)-9], kindCapture, []string{`"packets":3,"bytes":3000,"duration":60,"out_of_order":1,"ip_packets":3,"truncated":true`,
			`"replay_duration":11`, `"top_talkers":[{"name":"10.0.0.1","share":1}]`}, "cut off"},
		{captureOf(t), kindCapture, []string{`"packets":0,"bytes":0`, `"ip_packets":0,"truncated":false,"link_types":[]`}, "no packets"},
		{"0.5 100 0 1\n1.5 300 2 1\n", workload.KindTrace, []string{`"packets":2,"bytes":400,"duration":1`, `"rate":3200`,
			`{"from":256,"to":511,"share":0.5,"byte_share":0.75}`}, "switch has 3 ports"},
		{"0 1 20000 0\n1 0 30000 9000\n", workload.KindFlowList, []string{`"flows":2,"bytes":50000`}, "model: flow-list"},
		{"1000 0\n3000 1\n4000 1\n", workload.KindFlowSizes, []string{`"mean_bytes":2000,"mean_bytes_step":3000`}, "2 kB, or 3 kB"},
		{"packets,cdf\n1,0\n3,1\n", workload.KindFlowSizes, []string{`"file_unit":"packets"`}, "file_unit: packets"},
		{"0 0.25\n0.75 0\n", workload.KindMatrix, []string{`"pairs":2,"total_weight":1`, `"load":0.33`}, "75.0%"},
		{"time,size,input,output,fate,departure\n0,64,0,1,no-channel,\n0,64,0,1,delivered,1\n0,64,0,1,delivered,3\n0,64,0,1,delivered,2\n",
			workload.KindDepartures, []string{`"drops":{"no-channel":1},"loss":0.25,"delay":{"mean":2,`, `"max":3}`}, "1 no-channel"},
		{"time,departure\n0,\n", workload.KindDepartures, []string{`"loss":1,"warnings"`}, "1 of 1"},
	} {
		s, err := File(t.Context(), save(t, "file", c.content), "")
		if err != nil || s.Kind != c.kind {
			t.Errorf("%.40q: got %v, %v", c.content, s, err)
			continue
		}
		data, err := json.Marshal(s)
		for _, want := range c.json {
			if !strings.Contains(string(data), want) {
				t.Errorf("%s lacks %s (%v)", data, want, err)
			}
		}
		var table strings.Builder
		if err := s.WriteTable(&table); err != nil || !strings.Contains(table.String(), c.table) {
			t.Errorf("%s lacks %q (%v)", &table, c.table, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ content, as, want string }{
		{"0 1 2 3\n4 5 6 7\n", "", "--as trace or --as flow-list"},
		{"Dear reader,\nthis is a letter.\n", "", "--as"},
		{"", "", "no capture"},
		{"0 100\n", "pcap", "capture"},
		{"0 100\n", "csv", "choose pcap"},
		{"0 100\n1 x\n", "trace", "line 2"},
	} {
		if _, err := File(t.Context(), save(t, "file", c.content), c.as); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, content := range []string{captureOf(t, 0), "time,size\n0,1\n", "time,departure\n0,1\n"} {
		if _, err := File(ctx, save(t, "file", content), ""); !errors.Is(err, context.Canceled) {
			t.Errorf("%.40q: got %v", content, err)
		}
	}
}

func TestThePastedSectionNamesTheFile(t *testing.T) {
	path := save(t, "it's #1, {é} & [more].txt", "time,size\n0,100\n1,100\n")
	s, err := File(t.Context(), path, "")
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	s.WriteTable(&table)
	design := viper.New()
	design.SetConfigType("yaml")
	err = design.ReadConfig(strings.NewReader(table.String()[strings.Index(table.String(), "traffic:\n"):]))
	if err != nil || design.GetString("traffic.file") != path || design.GetString("traffic.model") != "trace" {
		t.Errorf("got %v, %v", design.AllSettings(), err)
	}
}

func TestBurstiness(t *testing.T) {
	// Every millisecond, ten packets come a microsecond apart.
	text := "time_us,size\n"
	for i := range 100 {
		text += fmt.Sprintf("%d,1000\n", i/10*1000+i%10)
	}
	s, err := File(t.Context(), save(t, "file", text), "")
	if err != nil {
		t.Fatal(err)
	}
	want := []Peak{{Window: 1e-5, Rate: 8e9}, {Window: 1e-4, Rate: 8e8}, {Window: 1e-3, Rate: 8e7}}
	if !slices.EqualFunc(s.Burstiness, want, func(a, b Peak) bool { return a.Window == b.Window && math.Abs(a.Rate/b.Rate-1) < 1e-9 }) {
		t.Errorf("got %v", s.Burstiness)
	}
}

func TestAHeavyTalkerSurvivesACrowd(t *testing.T) {
	var crowd talkers[port]
	for i := range 3 * keptTalkers {
		if crowd.add(port(i+1), 99); i%10 == 0 {
			crowd.add(0, 10)
		}
	}
	if top := crowd.top(port.String)[0]; top.Name != "port 0" || math.Abs(float64(top.Share)-0.01) > 1e-4 || len(crowd.weights) > keptTalkers {
		t.Errorf("got %v, keeping %d", top, len(crowd.weights))
	}
}
