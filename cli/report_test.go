package cli

import (
	"bytes"
	"encoding/csv"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/study/examples"
)

var (
	printedDesign  = regexp.MustCompile(`(?s)<h3><code>([^<]*)</code></h3><pre>([^<]*)</pre>`)
	printedCommand = regexp.MustCompile(`<pre class="command">opsemu ([^<]*)</pre>`)
)

// remade runs a command, follows the recipe of its report in another folder, and returns the page
// if that gives it again.
func remade(t testing.TB, status int, args ...string) string {
	t.Helper()
	call(t, status, append(args, "--out", "out")...)
	page, _ := os.ReadFile("out/report.html")
	elsewhere := filepath.Join(t.TempDir(), "elsewhere")
	if err := os.CopyFS(elsewhere, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(elsewhere)
	os.RemoveAll("out")
	for _, design := range printedDesign.FindAllStringSubmatch(string(page), -1) {
		write(t, design[1], html.UnescapeString(design[2]))
	}
	call(t, status, strings.Fields(printedCommand.FindStringSubmatch(string(page))[1])...)
	if again, _ := os.ReadFile("out/report.html"); string(again) != string(page) {
		t.Error("the page's own design and command make another page")
	}
	return string(page)
}

// The papers' designs are large, so they are left to the benchmark.
func isPaper(e examples.Example) bool { return e.Group == examples.All()[len(examples.All())-1].Group }

func TestEachExamplesPageIsMadeAgainByItsOwnRecipe(t *testing.T) {
	for _, example := range slices.DeleteFunc(examples.All(), isPaper) {
		t.Run(example.Name, func(t *testing.T) { remakeExample(t, example.Name) })
	}
}

func BenchmarkEachPapersPageIsMadeAgain(b *testing.B) {
	for _, example := range examples.All() {
		if isPaper(example) {
			b.Run(example.Name, func(b *testing.B) { remakeExample(b, example.Name) })
		}
	}
}

func remakeExample(t testing.TB, name string) {
	t.Chdir(t.TempDir())
	call(t, 0, "init", name)
	args := []string{"run", name + ".yaml", "--set", "contracts=null"}
	if _, err := opsemu.Load(args[1], "run.packets=500"); err == nil {
		args = append(args, "--set", "run=null", "--set", "run.packets=500", "--set", "run.replications=2", "--set", "run.max_packets=500k")
	}
	given, _ := os.ReadFile(args[1])
	if page := remade(t, 0, args...); strings.Contains(page, "warmup:") != strings.Contains(string(given), "warmup:") {
		t.Error("the page pins a warm-up that was chosen")
	}
}

func TestAnEnforcedPageSaysSoAndIsMadeAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "d.yaml", "{name: Lines, switch: {inputs: 4, fdl: {lines: 1}}, framing: {slot: 128ns}, "+
		"traffic: {model: bernoulli}, run: {packets: 5k}, contracts: {loss_max: 1%}}")
	page := remade(t, 0, "run", "d.yaml", "--set", "traffic.load=0.6", "--enforce")
	for _, phrase := range []string{"<h1>Lines, as changed by --enforce</h1>", "<p>This is not the design as given", "lines: 1\n"} {
		if !strings.Contains(page, phrase) {
			t.Errorf("the page lacks %q", phrase)
		}
	}
}

func TestASweepShowsWhatItChangedUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "d.yaml", "{switch: {inputs: 4, fdl: {lines: 4}}, traffic: {load: 0.5}}")
	call(t, 0, "sweep", "d.yaml", "--vary", "traffic.size=500B,1500B", "--model-only", "--out", "out").
		mentions(t, "traffic.size switch.fdl.step loss", "500B 40ns", "1500B 120ns")
	table, _ := os.ReadFile("out/results.csv")
	rows, _ := csv.NewReader(bytes.NewReader(table)).ReadAll()
	if column := slices.Index(rows[0], "switch.fdl.step"); column < 0 || rows[1][column] != "4e-08" {
		t.Errorf("results.csv is %s", table)
	}
	// The outputs of a square switch would only repeat its inputs.
	call(t, 0, "sweep", "d.yaml", "--vary", "switch.inputs=2,4", "--model-only", "--out", "out").mentions(t, "switch.inputs loss")
}
