package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// clash saves a design whose capture loses its frames 3 and 6. They are not in order of time, frame 6
// is split in two, and frame 7 lies past traffic.end.
func clash(t *testing.T) {
	section := designtest.Capture(t, []designtest.Frame{
		{At: 0, Size: 1500, From: 0, To: 3}, {At: 20_000, Size: 1500, From: 0, To: 1},
		{At: 10_010, Size: 1500, From: 1, To: 3}, {At: 10_000, Size: 1500, From: 2, To: 3},
		{At: 10_005, Size: 100, From: 0, To: 2}, {At: 20_100, Size: 3000, From: 2, To: 1}, {At: 1e9, Size: 64},
	})
	t.Chdir(t.TempDir())
	write(t, "d.yaml", "{switch: {inputs: 4}, traffic: "+section+"}")
}

func TestFramesLeadBackToWireshark(t *testing.T) {
	if _, err := exec.LookPath("tshark"); err != nil {
		t.Skip("tshark is not installed")
	}
	clash(t)
	var r opsemu.Result
	out := call(t, 0, "run", "d.yaml", "--set", "traffic.mtu=1500B", "--set", "traffic.end=1s", "--frames", "f.pcapng", "--format", "json")
	if err := json.Unmarshal([]byte(out.stdout), &r); err != nil {
		t.Fatal(err)
	}
	if c := r.Conversations; len(c) != 2 || c[0].Offered+c[1].Offered != 3 || c[0].Protocol != "UDP" || c[0].SourcePort != 1000 {
		t.Errorf("the conversations are %+v", c)
	}
	// A pcapng file keeps the comments that it has.
	call(t, 0, "run", "d.yaml", "--set", "traffic.file=f.pcapng", "--set", "switch.buffer.packets=9", "--frames", "g.pcapng")
	shown, err := exec.Command("tshark", "-r", "g.pcapng", "-Y", "frame.number > 5 || "+r.WorstMoments[0].Filter,
		"-T", "fields", "-e", "frame.number", "-e", "frame.time_epoch", "-e", "frame.len", "-e", "frame.comment").Output()
	want := []string{
		"3\t1700000000.000010010\t1500\tdelivered, waited 110 ns, input 1, output 3,dropped: no-channel, input 1, output 3",
		"4\t1700000000.000010000\t1500\tdelivered, waited 0, input 2, output 3,delivered, waited 0, input 2, output 3",
		"6\t1700000000.000020100\t3000\tdelivered, waited 20 ns, input 2, output 1,dropped: no-channel, input 2, output 1",
		"7\t1700000001.000000000\t64\tdelivered, waited 0, input 0, output 0,not played",
	}
	if got := strings.Split(strings.TrimSpace(string(shown)), "\n"); err != nil || !slices.Equal(got, want) {
		t.Errorf("tshark shows %q: %v", got, err)
	}
}

func TestBadRecordsAreRefusedAndLeaveNothing(t *testing.T) {
	clash(t)
	for args, phrase := range map[string]string{
		"--series s.csv --interval 1ns":              "10 million rows",
		"--series s.csv --interval 0":                "above 0",
		"--series s.csv --interval 1s --interval 2s": "cannot repeat",
		"--interval 1s":                              "add --series",
		"--series s.csv --departures ./s.csv":        "a file of its own",
		"--frames f.pcap":                            "end it in .pcapng",
		"--frames f.pcapng --set traffic.model=poisson --set traffic.load=0.5": "--frames",
		"--frames f.pcapng --set traffic.ports_by=copies":                      "traffic.ports_by",
		"--frames f.pcapng --set traffic.start=2s":                             "traffic.start",
		"--frames f.pcapng --set traffic.start=2s --set traffic.end=1ms":       "traffic.end",
	} {
		call(t, 2, strings.Fields("run d.yaml "+args)...).mentions(t, phrase)
		if left, _ := os.ReadDir("."); len(left) != 1 {
			t.Errorf("%s left %v", args, left)
		}
	}
}
