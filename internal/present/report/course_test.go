package report

import (
	"slices"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/present/save"
)

// replayed runs a capture in which host 1 clashes with host 2 at 7 ms, and host 0 sends into an outage at 3 ms.
func replayed(t *testing.T, changes ...string) *opsemu.Result {
	var frames []designtest.Frame
	for i := range int64(100) {
		frames = append(frames, designtest.Frame{At: i * 100_000, Size: 1500, From: 0, To: 1})
	}
	for i := range int64(5) {
		at := 7_000_500 + 1000*i
		frames = append(frames, designtest.Frame{At: at, Size: 1500, From: 2, To: 3}, designtest.Frame{At: at + 10, Size: 1500, From: 1, To: 3})
	}
	const node = "{inputs: 4, outages: [{output: 1, from: 2950us, to: 3050us}]}"
	return designtest.Run(t, "{switch: "+node+", traffic: "+designtest.Capture(t, frames)+"}", changes...)
}

func TestAReplaysPageSaysWhenWhyAndWho(t *testing.T) {
	says(t, runPage(t, replayed(t)),
		"83% of all losses: at 0.007 s, 2 inputs met at output 3, and lost 5 packets in 4.01 µs (no-channel)",
		"When packets were lost", "Load", "Time in the file (ms)", "Packets lost", "worst moments", "outage",
		"2: at 0.003 s, outage", "frame.time_relative >= 0.0070005 && frame.time_relative <= 0.00700451 && ip.dst == 10.0.0.3",
		"Who lost", "UDP 10.0.0.1:1000 to 10.0.0.3:9", "UDP 10.0.0.0:1000 to 10.0.0.1:9")
}

func TestAComparisonPlotsItsSeriesTogether(t *testing.T) {
	files, err := Compare(Comparison{
		Source: source("compare", "bare.yaml", "deep.yaml"), Names: []string{"bare", "deep"},
		Results: []*opsemu.Result{replayed(t), replayed(t, "switch.buffer.packets=4")},
	})
	i := slices.IndexFunc(files, func(f save.File) bool { return f.Path == seriesFile })
	if err != nil || i < 0 {
		t.Fatalf("there is no %s: %v", seriesFile, err)
	}
	says(t, files[i].Content, "Packets lost", "Wait", "Peak backlog", "bare", "deep")
}
