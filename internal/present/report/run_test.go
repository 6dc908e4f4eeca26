package report

import (
	"context"
	"errors"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/manifest"
)

const delayLines = `
switch: {inputs: 4, fdl: {lines: 2}}
framing: {slot: 128ns}
traffic: {model: bernoulli, load: 0.8}
run: {packets: 10k, replications: 5}`

const queue = `
switch: {inputs: 4, buffer: {packets: unlimited}}
traffic: {model: poisson, load: 0.5}
run: {packets: 10k, replications: 5}`

// markup is a name that would run if it were not escaped.
const markup = `</title></svg><script>console.error("x")</script><img src=x>`

var tag = regexp.MustCompile(`(?s)<style>.*?</style>|<[^>]*>`)

// says checks that the text of a page has the phrases in order.
func says(t *testing.T, page []byte, phrases ...string) {
	t.Helper()
	text := html.UnescapeString(tag.ReplaceAllString(string(page), ""))
	rest, found := text, false
	for _, phrase := range phrases {
		_, rest, found = strings.Cut(rest, phrase)
		if !found {
			t.Fatalf("%q is missing, or too early, in:\n%s", phrase, strings.Join(strings.Fields(text), " "))
		}
	}
}

func source(command string, files ...string) Source {
	return Source{Command: append([]string{"opsemu", command}, files...), Files: files, Data: []string{"data.json"}}
}

func runPage(t *testing.T, r *opsemu.Result, cards ...manifest.Card) []byte {
	t.Helper()
	page, err := Run(t.Context(), RunPage{Source: source("run", "/home/me/it's mine.toml"), Result: r, Cards: cards})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestARunOpensWithItsAnswerAndEndsWithItsCommand(t *testing.T) {
	r := designtest.Run(t, delayLines)
	page := runPage(t, r)
	says(t, page, "This design loses "+show.Ratio(100**r.Metrics[opsemu.Loss].Measured)+"% of its packets",
		"99% wait at most 256 ns",
		"Queueing delay (ns)", "The parts of the mean delay", "Output port", "Input port",
		"around an early loss (no-line)",
		"lines: 2", `opsemu run 'it'\''s mine.yaml'`)
	if !slices.Equal(page, runPage(t, designtest.Run(t, delayLines))) {
		t.Error("the same run gave another page")
	}
}

func TestEachKindOfRunIsToldTruly(t *testing.T) {
	for name, c := range map[string]struct {
		design           string
		changes, phrases []string
	}{
		"no loss seen": {delayLines, []string{"switch.fdl.lines=32"},
			[]string{"No loss was seen in", "The exact model puts it at", "No port was seen"}},
		"lossless":   {queue, nil, []string{"No packet was lost", "around the longest wait"}},
		"overloaded": {queue, []string{"switch.outputs=1"}, []string{"no steady value", "Warnings"}},
		"bufferless": {delayLines, []string{"switch.fdl=null"},
			[]string{"No delivered packet waits", "(no-channel)"}},
		"hops": {delayLines, []string{"link.hops=3"},
			[]string{"Hop by hop", "The wait at each node", "of one node", "path p95"}},
		"many ports": {delayLines, []string{"switch.inputs=256", "run.warmup=0"},
			[]string{"4 ports together", "the worst of them"}},
		"calls": {"{switch: {inputs: 2}, traffic: {model: calls, load: 0.5, holding: 1s}, run: {packets: 2k}}",
			nil, []string{"of its calls"}},
		"flows": {"{switch: {inputs: 4, buffer: {packets: 999}}, traffic: {model: incast, message: 30kB}}",
			nil, []string{"Half of the flows", "Flow completion time"}},
		"rare": {delayLines, []string{"switch.fdl.lines=12", "traffic.load=0.6", "run.method=rare",
			"run.precision=50%"},
			[]string{"about 1 packet in", "by splitting", "Plain emulation would need", "packets to output"}},
	} {
		t.Run(name, func(t *testing.T) { says(t, runPage(t, designtest.Run(t, c.design, c.changes...)), c.phrases...) })
	}
}

func TestContractsAndCardsAreShown(t *testing.T) {
	r := designtest.Run(t, delayLines, "contracts.loss_max=1e-3")
	card := manifest.Card{Action: manifest.ScaleOut, Reason: "Too much is lost.",
		Set: []string{"switch.fdl.delays=[0, 1us]"}, Outcome: "Less is lost."}
	says(t, runPage(t, r, card), "does not meet C60-1004 contention (fail): loss is", "0.001", "To mend it, add --set",
		"scale-out", "Contracts", r.Unmet()[0].Reason,
		card.Reason, "--set 'switch.fdl.delays=[0, 1us]'", card.Outcome, "d_max")
	says(t, runPage(t, r), "does not meet C60-1004", "no card mends it", "This design loses")
	says(t, runPage(t, designtest.Run(t, delayLines, "contracts.loss_max=0.5")), "meets every contract")
}

func TestTheTimelineIsPartOfTheRun(t *testing.T) {
	for _, design := range []string{delayLines, queue} {
		r, packets := designtest.Record(t, design)
		e, err := watch(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		focus := e.packets[e.focus]
		if lossy := r.Packets.Dropped > 0; lossy != (focus.Drop != "") || !lossy && focus.FirstBit == focus.Time {
			t.Errorf("the run lost %d, and the timeline is about %+v", r.Packets.Dropped, focus)
		}
		packets = slices.DeleteFunc(packets, func(p opsemu.Departure) bool { return p.Output != focus.Output })
		if first := slices.Index(packets, e.packets[0]); first < 0 ||
			!slices.Equal(packets[first:first+len(e.packets)], e.packets) {
			t.Errorf("%+v are not consecutive packets of the run", e.packets)
		}
	}
}

func TestAFailedTimelineCostsNoReport(t *testing.T) {
	trace := designtest.Write(t, "trace.csv", "time,size,input,output\n0,1500,0,1\n1e-7,1500,1,1\n")
	r := designtest.Run(t, "{switch: {inputs: 2}, traffic: {model: trace, file: '"+trace+"'}}")
	r.Design.Traffic.File += ".gone"
	says(t, runPage(t, r), "There is no timeline", "trace.csv.gone")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, RunPage{Result: r}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted report gave %v", err)
	}
}

func TestThePrintedDesignLoadsAgain(t *testing.T) {
	for _, name := range []string{markup, "null", "1e3", "a: b # c\n  d"} {
		d := designtest.Load(t, queue, "seed=18446744073709551615", "traffic.destinations=matrix", "switch.inputs=2",
			"traffic.matrix=[[0, 1e-7], [0.5, 0]]")
		d.Name = name
		text, err := designText(d, nil)
		if err != nil {
			t.Fatal(err)
		}
		again := designtest.Load(t, text)
		if again.Name != name || again.Seed != d.Seed || !reflect.DeepEqual(again.Switch, d.Switch) ||
			!reflect.DeepEqual(again.Traffic, d.Traffic) {
			t.Errorf("this loads as another design:\n%s", text)
		}
	}
}

func TestAPoorApproximationIsAFindingUnlessItIsEnforced(t *testing.T) {
	const bursts = "{switch: {inputs: 4, buffer: {packets: 8}}, traffic: {model: onoff, burst: 20, load: 0.5}}"
	page := runPage(t, designtest.Run(t, bursts, "run.packets=40k"))
	says(t, page, "model_gap", "finding", "where the approximation gives")
	if strings.Contains(string(page), `class="fail"`) || strings.Contains(string(page), "does not meet") {
		t.Error("the page calls it a failure")
	}
	page = runPage(t, designtest.Run(t, bursts, "run.packets=40k", "contracts.tolerance=5%"))
	says(t, page, "does not meet C60-1001 model_gap (fail)")
}

func TestARecipeNamesNoFolderOfItsAuthor(t *testing.T) {
	var designs []opsemu.Design
	for _, trace := range []string{"/home/me/monday/t.csv", "/home/me/friday/t.csv", "/home/me/u.csv"} {
		var d opsemu.Design
		d.Traffic.File = trace
		designs = append(designs, d)
	}
	s := source("sweep", "/home/me/a/d.yaml", "/home/me/b/d.toml", "e.yaml")
	s.Command = append(s.Command, "--vary", "traffic.file=/home/me/u.csv,/home/me/v.csv", "--out", "/home/me/out")
	r, err := newRecipe(s, designs, "/home/me/v.csv")
	if err != nil {
		t.Fatal(err)
	}
	const want = "opsemu sweep d.yaml d-2.yaml e.yaml --vary traffic.file=u.csv,v.csv --out out"
	if got := show.CommandLine(r.Command); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	page, err := page{Recipe: r, Answer: []string{"/home/me/u.csv is short."}}.html()
	says(t, page, "u.csv is short", "beside friday/t.csv, monday/t.csv, u.csv and v.csv", "d.yaml",
		"file: monday/t.csv")
	if err != nil || strings.Contains(string(page), "/home") {
		t.Errorf("got %v in:\n%s", err, page)
	}
}
