package traffic_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A list is a Source that gives its packets, and then its end.
type list struct {
	packets []traffic.Packet
	end     error
}

func (l *list) Read(packets []traffic.Packet) (int, error) {
	n := copy(packets, l.packets)
	if l.packets = l.packets[n:]; len(l.packets) > 0 {
		return n, nil
	}
	return n, l.end
}

func TestASourceThatBreaksTheRulesIsRefused(t *testing.T) {
	good := traffic.Packet{Time: us, Size: 100}
	for phrase, source := range map[string]list{
		"order of time":       {[]traffic.Packet{good, {Size: 100}}, io.EOF},
		"packet 2 has a size": {[]traffic.Packet{good, {Time: us}}, io.EOF},
		"to output 4":         {[]traffic.Packet{{Size: 100, Output: 4}}, io.EOF},
		"from input -1":       {[]traffic.Packet{{Size: 100, Input: -1}}, io.EOF},
		"no packets":          {nil, io.EOF},
		"or io.EOF":           {[]traffic.Packet{good}, nil},
		"unexpected EOF":      {[]traffic.Packet{good}, io.ErrUnexpectedEOF},
	} {
		d := designtest.Load(t, "switch: {inputs: 4}\ntraffic: {load: 1}")
		d.Traffic = traffic.Config{Model: traffic.FromSource, Open: func() (traffic.Source, error) { return new(source), nil }}
		_, err := opsemu.Run(t.Context(), d)
		if err == nil || !strings.Contains(err.Error(), phrase) || !errors.Is(err, opsemu.ErrInput) && !errors.Is(err, source.end) {
			t.Errorf("got %v, want an error about %q", err, phrase)
		}
	}
}

func TestAReplayIsRescaledAndCut(t *testing.T) {
	file := "traffic.file=" + designtest.Write(t, "trace.txt", "0 1000 0 0\n10e-6 1000 0 0\n30e-6 1000 0 0\n40e-6 1000 0 0\n")
	for change, want := range map[string][]units.Time{
		"traffic.speedup=5": {0, 2 * us, 6 * us, 8 * us},
		"traffic.load=0.1":  {0, 5 * us, 15 * us, 20 * us}, // 4 µs of packets on two inputs
		"run.duration=30us": {0, 10 * us},
		"run.warmup=10us":   {10 * us, 30 * us, 40 * us},
	} {
		var got []units.Time
		_, packets := designtest.Record(t, "switch: {inputs: 2, rate: 8Gbps}\ntraffic: {model: trace}", file, change)
		for _, p := range packets {
			got = append(got, p.Time)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", change, got, want)
		}
	}
}
