package cli

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/study/sweep"
)

// sweptDesign has no load: a sweep must supply it.
const sweptDesign = `
switch: {inputs: 4}
framing: {slot: 128ns}
traffic: {model: bernoulli}
run: {packets: 2000, replications: 4}
`

// inSweepFolder moves to an empty folder that holds d.yaml.
func inSweepFolder(t testing.TB, design string) {
	t.Chdir(t.TempDir())
	write(t, "d.yaml", design)
}

func sweepJSON(t testing.TB, status int, args ...string) sweep.Summary {
	t.Helper()
	return decode[sweep.Summary](t, call(t, status, append([]string{"sweep", "--format", "json"}, args...)...).stdout)
}

func resultsOf(t testing.TB, folder string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, "results.csv"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sweepColumns returns results.csv by column.
func sweepColumns(t testing.TB, folder string) map[string][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(resultsOf(t, folder))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, name := range rows[0] {
			columns[name] = append(columns[name], row[i])
		}
	}
	return columns
}

func hasColumns(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	columns := sweepColumns(t, folder)
	for name, cells := range want {
		if got := strings.Join(columns[name], "|"); got != cells {
			t.Errorf("%s holds %s, want %s", name, got, cells)
		}
	}
}

func sweepRecords(folder string) []string {
	records, _ := filepath.Glob(filepath.Join(folder, "points", strings.Repeat("?", 32)+".json"))
	return records
}

func TestSweepGivesTheNumbersOfRun(t *testing.T) {
	inSweepFolder(t, sweptDesign)
	s := sweepJSON(t, done, "d.yaml", "--vary", "traffic.load=0.7:0.9:0.1", "--vary",
		"switch.fdl.delays=[0],[128ns,384ns]", "--set", "seed=7", "--out", "out")
	hasColumns(t, "out", map[string]string{"design": "d|d|d|d|d|d", "traffic.load": "0.7|0.7|0.8|0.8|0.9|0.9",
		"fct_p50_s": "|||||", "failure": ""})
	if want := "design,traffic.load,switch.fdl.delays,offered,loss,loss_lo,loss_hi,loss_exact,loss_approx,p_block,"; !strings.HasPrefix(resultsOf(t, "out"), want) {
		t.Errorf("the header does not begin %s", want)
	}
	r := decode[opsemu.Result](t, call(t, done, "run", "d.yaml", "--format", "json", "--set", "seed=7", "--set",
		"traffic.load=0.8", "--set", "switch.fdl.delays=[128ns,384ns]").stdout)
	loss, wait, columns := r.Metrics[opsemu.Loss], r.Metrics[opsemu.LatQ], sweepColumns(t, "out")
	for name, want := range map[string]float64{
		"offered": float64(r.Packets.Offered), "loss": *loss.Measured, "loss_lo": loss.CI95[0], "loss_hi": loss.CI95[1],
		"loss_approx": *loss.Approx,
		"lat_q_s":     *wait.Measured, "rho_exact": 0.8, "lat_q_p99_s": float64(r.Quantiles[opsemu.LatQ].P99),
		"lat_total_max_s": float64(r.Quantiles[opsemu.LatTotal].Max),
	} {
		if got, err := strconv.ParseFloat(columns[name][3], 64); err != nil || got != want {
			t.Errorf("%s is %s, and run gives %v", name, columns[name][3], want)
		}
	}
	p := s.Points[3]
	if s.Format != 1 || s.Keys[1] != "switch.fdl.delays" || p.Design != "d" || p.Values[0] != "0.8" ||
		*p.Loss.Measured != *loss.Measured || *p.LatQ.Measured != *wait.Measured || !slices.Equal(p.Warnings,
		r.Warnings) {
		t.Errorf("got %+v", s)
	}
	for _, path := range append(s.Files, p.Record) {
		if _, err := os.Stat(path); err != nil || !slices.Contains(s.Files, filepath.Join("out", "loss.svg")) {
			t.Errorf("%v, among %v", err, s.Files)
		}
	}
}

func TestSweepSectionMeetsTheFlags(t *testing.T) {
	inSweepFolder(t, sweptDesign+`sweep:
  - {key: traffic.load, from: 20%, to: 40%, step: 20%}
  - {key: switch.fdl.lines, values: [0, 1]}
  - {key: seed, values: [1, 2]}`)
	out := call(t, done, "sweep", "d.yaml", "--vary", "link.length=1km", "--vary", "switch.fdl.lines=2,3", "--set",
		"seed=5", "--out", "out")
	out.mentions(t, "traffic.load switch.fdl.lines link.length loss (95%)", "seed is not varied",
		"4 points: 4 run now, 0 reused.")
	hasColumns(t, "out",
		map[string]string{"traffic.load": "0.2|0.2|0.4|0.4", "switch.fdl.lines": "2|3|2|3", "seed": ""})
	if strings.Contains(out.stdout, "ignored") {
		t.Errorf("the section is said to be ignored:\n%s", out.stdout)
	}
	if s := sweepJSON(t, done, "d.yaml", "--set", "sweep=null", "--vary", "traffic.load=0.5", "--out", "out"); len(s.Points) != 1 {
		t.Errorf("without its section, the design has %d points", len(s.Points))
	}
}

func TestSweepOverDesigns(t *testing.T) {
	inSweepFolder(t, sweptDesign+"name: '=1+1'\nsweep: [{key: switch.fdl.lines, values: [1, 2]}]")
	write(t, "plain.yaml", sweptDesign)
	write(t, "copy.yaml", sweptDesign+"name: '=1+1'")
	call(t, done, "sweep", "d.yaml", "plain.yaml", "--vary", "traffic.load=0.5", "--out", "out").mentions(t,
		"plain - 0.5")
	hasColumns(t, "out", map[string]string{"design": "'=1+1|'=1+1|plain", "switch.fdl.lines": "1|2|"})
	call(t, done, "sweep", "d.yaml", "copy.yaml", "--vary", "traffic.load=0.5", "--out", "out").mentions(t, "0 run now")
	hasColumns(t, "out", map[string]string{"design": "d|d|copy"})
}

func TestSweepMakesAPointsChangesTogether(t *testing.T) {
	inSweepFolder(t,
		"{switch: {fdl: {lines: 1, step: 256ns}}, traffic: {model: onoff, burst: 4, load: 0.5}, run: {packets: 2000}}")
	s := sweepJSON(t, done, "d.yaml", "--vary", "traffic.model=bernoulli", "--vary", "framing.slot=128ns,256ns,0.256us",
		"--vary", "switch.inputs=2", "--out", "out")
	if len(s.Notes) != 1 || !strings.HasPrefix(s.Notes[0], "traffic.burst is dropped") ||
		slices.Contains(s.Points[0].Warnings, s.Notes[0]) || s.Ran != 2 {
		t.Errorf("want one note, and two runs for three points: %+v", s)
	}
}

func TestSweepRunsOnlyWhatIsMissing(t *testing.T) {
	inSweepFolder(t, sweptDesign)
	ran := func(want int, more ...string) {
		t.Helper()
		if s := sweepJSON(t, done, append([]string{"d.yaml", "--vary", "traffic.load=0.2:0.8:0.2", "--out", "out"}, more...)...); s.Ran != want {
			t.Errorf("%v ran %d points, want %d", more, s.Ran, want)
		}
	}
	ran(2, "--shard", "0/3")
	ran(1, "--shard", "2/3")
	ran(0, "--shard", "7/8")
	if _, err := os.Stat("out/results.csv"); err == nil {
		t.Error("a shard passed its share off as the results")
	}
	ran(1)
	whole, records := resultsOf(t, "out"), sweepRecords("out")
	write(t, records[0], `{"format":1,"hash":"`)
	os.Rename(records[1], records[2])
	ran(3)
	if resultsOf(t, "out") != whole {
		t.Error("damaged records changed the results")
	}
	ran(4, "--set", "switch.inputs=2")
	if resultsOf(t, "out") == whole {
		t.Error("a changed design was served stale")
	}
	ran(0)
	if resultsOf(t, "out") != whole {
		t.Error("the first design's results have changed")
	}
}

func TestSweepFollowsItsFiles(t *testing.T) {
	inSweepFolder(t, "")
	os.Mkdir("in", 0o777)
	const trace = "time,size,input,output\n0,1500,0,1\n"
	write(t, "in/a.csv", trace+"1e-6,1500,1,1\n")
	write(t, "in/b.csv", trace+"1e-6,1500,1,0\n")
	write(t, "in/d.yaml",
		"{switch: {inputs: 2}, traffic: {model: trace}, sweep: [{key: traffic.file, values: [a.csv, b.csv]}]}")
	call(t, done, "sweep", "in/d.yaml", "--out", "out")
	hasColumns(t, "out", map[string]string{"loss": "0|0"})
	write(t, "in/a.csv", trace+"1e-9,1500,1,1\n")
	os.Rename("in", "moved")
	call(t, done, "sweep", "moved/d.yaml", "--out", "out").mentions(t, "1 run now, 1 reused")
	hasColumns(t, "out", map[string]string{"loss": "0.5|0"})
	// Points share one survey of the file only if they read it alike.
	call(t, done, "sweep", "moved/d.yaml", "--vary", "traffic.file=moved/b.csv", "--vary", "framing.guard=0,60ns",
		"--out", "both")
	call(t, done, "sweep", "moved/d.yaml", "--vary", "traffic.file=moved/b.csv", "--vary", "framing.guard=60ns",
		"--out", "one")
	if row := strings.Split(resultsOf(t, "one"), "\n")[1]; !strings.Contains(resultsOf(t, "both"), row) {
		t.Errorf("beside another point, this row changes: %s", row)
	}
	os.Rename("moved/a.csv", "out/results.csv")
	call(t, badInput, "sweep", "moved/d.yaml", "--out", "out").mentions(t, "traffic.file", "a.csv")
	call(t, badInput, "sweep", "moved/d.yaml", "--vary", "traffic.file=out/results.csv", "--out", "out").mentions(t,
		"would overwrite it")
}

func TestSweepRecordsAFailureAndGoesOn(t *testing.T) {
	inSweepFolder(t,
		"{switch: {inputs: 8, rate: 1kbps, buffer: {packets: unlimited}}, traffic: {model: incast, size: 400kB}}")
	args := []string{"d.yaml", "--vary", "traffic.message=200MB,400kB", "--out", "out"}
	call(t, unfinished, append([]string{"sweep"}, args...)...).mentions(t,
		"1 of 2 points failed. At traffic.message=200MB: the queues would not drain")
	s, columns := sweepJSON(t, unfinished, args...), sweepColumns(t, "out")
	if s.Ran != 0 || s.Failed != 1 || !strings.Contains(s.Points[0].Failure, "100 days") ||
		columns["failure"][0] != s.Points[0].Failure {
		t.Errorf("got %+v, and the column %q", s, columns["failure"])
	}
	hasColumns(t, "out", map[string]string{"loss": "|0"})
}

func TestSweepMarksAPointThatHadNotSettled(t *testing.T) {
	inSweepFolder(t, "{switch: {inputs: 16, buffer: {packets: unlimited}}, traffic: {load: 0.1}, run: {packets: 40k, warmup: 1us}}")
	call(t, done, "sweep", "d.yaml", "--vary", "traffic.load=0.1,0.98", "--out", "out").mentions(t, "not settled")
	hasColumns(t, "out", map[string]string{"unsettled": "false|true"})
}

func TestSweepRemovesOnlyItsOwnOldPlots(t *testing.T) {
	inSweepFolder(t, sweptDesign)
	first := sweepJSON(t, done, "d.yaml", "--vary", "traffic.load=0.2,0.9", "--set", "switch.fdl.lines=2", "--out", ".")
	write(t, "mine.svg", "")
	second := sweepJSON(t, done, "d.yaml", "--vary", "traffic.load=0.5,0.501", "--out", ".")
	plots, _ := filepath.Glob("*.svg")
	if len(second.Files) >= len(first.Files) || len(plots) != len(second.Files)-1 ||
		!slices.Contains(plots, "mine.svg") {
		t.Errorf("after %v and %v, the folder has %v", first.Files, second.Files, plots)
	}
}

func TestSweepRefusesBeforeAnyWork(t *testing.T) {
	inSweepFolder(t, sweptDesign)
	write(t, "half.yaml", sweptDesign+"sweep: [{key: traffic.load, from: 0.1, to: 0.2}]")
	for args, phrase := range map[string]string{
		"d.yaml --vary traffic.load=0.5,1.5,0.6 --set run.packets=9G":  "(at the point traffic.load=1.5)",
		"d.yaml --vary traffic.load=0.5,1.5 --shard 0/2":               "d.yaml: traffic.load",
		"d.yaml --vary traffic.load=0.5,1.5 --vary seed=1:50000:1":     "traffic.load=1.5, seed=1)",
		"d.yaml --vary traffic.load=0.1:0.9:0.1 --vary seed=1:50000:1": "100,000 points",
		"d.yaml --vary seed=1,2":                                       "d.yaml: traffic.load",
		"d.yaml --vary traffic.lod=1":                                  "d.yaml: traffic.lod: unknown key",
		"d.yaml --vary traffic.load=0.5 --vary traffic.burst=2":        "no effect",
		"d.yaml --vary seed=1 --vary SEED=2":                           "varied twice",
		"d.yaml --vary switch.fdl.lines=1 --vary switch.fdl={lines:1}": "would overwrite it",
		"d.yaml --vary seed=1,2 --set seed=3":                          "both --set and --vary",
		"d.yaml --set traffic.load=0.5":                                "nothing is varied",
		"d.yaml ./d.yaml":                                              "named twice",
		"half.yaml": "half.yaml: sweep: traffic.load: " +
			"give it either",
		"--vary seed=1": "one or more design files",
		"d.yaml --vary traffic.load=0.5 --shard 2/2":         "I from 0 to N-1",
		"d.yaml --vary traffic.load=0.5 --shard 0/2 --slurm": "shard",
		"d.yaml --vary traffic.load=0.5 --tasks 2":           "add --slurm",
		"--plan d.yaml": "no plan",
		"d.yaml --vary traffic.destinations=matrix --set traffic.matrix_file=.": "ordinary file",
	} {
		call(t, badInput, append([]string{"sweep", "--out", "out"}, strings.Fields(args)...)...).mentions(t, phrase)
		if _, err := os.Stat("out"); err == nil {
			t.Fatalf("%s made the folder", args)
		}
	}
	call(t, unfinished, "sweep", "d.yaml", "--vary", "traffic.load=0.5", "--set", "run.packets=9G", "--out",
		"d.yaml").mentions(t, "cannot write d.yaml")
}

func TestSweepKeepsAnArrayWithinSlurmsLimit(t *testing.T) {
	inSweepFolder(t, sweptDesign+"sweep: [{key: traffic.load, from: 0.1, to: 0.2, step: 0.0001}]")
	job := sweepJSON(t, done, "d.yaml", "--out", "out", "--slurm").Job
	script, _ := os.ReadFile(job.Script)
	if job.Points != 1001 || job.Tasks != 1000 || !strings.Contains(string(script), "--array=0-999\n") ||
		!strings.HasPrefix(job.Command, "sbatch") || sweepRecords("out") != nil {
		t.Errorf("got %+v, and the script:\n%s", job, script)
	}
	write(t, "d.yaml", "edited while the job waits")
	first := sweepJSON(t, done, "--plan",
		strings.TrimSuffix(job.Script, ".sh")+".jsonl", "--shard", "0/1000", "--out", "out")
	if got := fmt.Sprint(first.Points[0].Values, first.Points[1].Values, first.Ran); got != "[0.1] [0.2] 2" {
		t.Errorf("the first task ran %s", got)
	}
}
