package solve

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
)

// format is the version of Answer's JSON form.
const format = 1

// An Answer is what a search found. Values and figures are in the units of a result.
type Answer struct {
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Key      string `json:"key"` // the first
	Figure   string `json:"figure"`
	Sentence string `json:"answer"`

	Values        map[string]float64 `json:"values"` // by key; nil if nothing meets the targets
	NearestValues map[string]float64 `json:"nearest_values,omitzero"`
	Value         *float64           `json:"value"` // these two hold the same of the first key
	NearestMiss   *float64           `json:"nearest_miss,omitzero"`
	Changes       []string           `json:"changes"`              // either of them, as KEY=VALUE
	Set           string             `json:"set"`                  // and joined by spaces
	DropReason    string             `json:"drop_reason,omitzero"` // the commonest, at the nearest miss

	Method       Method       `json:"method"`
	Decided      bool         `json:"decided"` // false if noise leaves the answer open
	Interrupted  bool         `json:"interrupted,omitzero"`
	Confirmation Confirmation `json:"confirmation,omitzero"`
	Runs         int          `json:"runs"`              // that the search made, longer ones too
	Coverage     *Coverage    `json:"coverage,omitzero"` // of a hunt
	Tried        []Trial      `json:"tried"`             // in rising order of the keys

	Warnings []string       `json:"warnings"`
	Result   *opsemu.Result `json:"result"` // at Set

	figures []goalReading // at Set
}

// A goalReading is a goal and its figure in one design.
type goalReading struct {
	Goal
	reading
}

// missesByDrops reports whether the figure misses a target that fewer drops could meet.
func (f goalReading) missesByDrops() bool {
	return f.limit != nil && f.result != nil && !f.meets(f.reading) && !f.figure.Quantity.IsTime()
}

// A Method is what a search reads its figures from.
type Method string

// The methods.
const (
	Exact     Method = "exact"
	Emulation Method = "emulation" // for some designs at least
)

// A Confirmation is what a run said of the exact model's answer.
type Confirmation string

// The confirmations.
const (
	Agrees    Confirmation = "agrees"
	Disagrees Confirmation = "disagrees"
	Unseen    Confirmation = "unseen" // the figure is too small for a run of the design's length
)

// A Trial is a design that was read. Value is that of the first key, and Figure that of the last goal.
type Trial struct {
	Value   float64             `json:"value"`
	Figure  *float64            `json:"figure"` // nil for a delay with no steady state
	CI95    *[2]float64         `json:"ci95"`
	Values  map[string]float64  `json:"values"`
	Figures map[string]*float64 `json:"figures"`
}

func published(spans []span, at place) map[string]float64 {
	values := map[string]float64{}
	for k, s := range spans {
		values[s.Path] = s.published(at[k])
	}
	return values
}

func newTrial(spans []span, at place, figures []goalReading) Trial {
	t := Trial{Value: spans[0].published(at[0]), Values: published(spans, at), Figures: map[string]*float64{}}
	for _, f := range figures {
		t.Figure, t.CI95 = nil, nil
		if !math.IsInf(f.Value, 0) {
			t.Figure = &f.Value
		}
		if f.Low < f.High && !math.IsInf(f.High, 0) {
			t.CI95 = &[2]float64{f.Low, f.High}
		}
		t.Figures[f.name()] = t.Figure
	}
	return t
}

// newAnswer returns the part of an answer that tells of one design. Met says that it meets the targets.
func newAnswer(spans []span, at place, met bool, figures []goalReading, result *opsemu.Result) *Answer {
	a := &Answer{
		Format: format, Version: opsemu.Version(), Key: spans[0].Path, Warnings: []string{}, Result: result, figures: figures,
	}
	values := published(spans, at)
	if met {
		a.Values, a.Value = values, new(values[a.Key])
	} else {
		a.NearestValues, a.NearestMiss = values, new(values[a.Key])
	}
	for k, s := range spans {
		a.Changes = append(a.Changes, s.Set(at[k]))
	}
	a.Set = strings.Join(a.Changes, " ")
	return a
}

func (a *Answer) note(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Sprintf(format, args...))
}

// gives words the figures of the answer's design.
func (a *Answer) gives() string {
	var clauses []string
	for _, f := range a.figures {
		if clause := f.describe(f.reading); !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	return show.List(clauses)
}

// interrupt makes the answer that of a search which did not end.
func (a *Answer) interrupt() {
	a.Interrupted, a.Decided = true, false
	a.Sentence = "The search was interrupted. The best so far is " + show.List(a.Changes)
	if a.Values == nil {
		a.Sentence = "The search was interrupted, and nothing so far meets the target. The nearest is " + show.List(a.Changes)
	}
	if a.figures != nil {
		a.Sentence += ", where " + a.gives()
	}
	a.Sentence += "."
}

// noteChance says where a target was judged on a figure that other traffic or another seed would move.
func (a *Answer) noteChance() {
	once := a.Result.Design.Traffic.Traits().Once
	for _, f := range a.figures {
		switch interval := f.figure.Of(&a.Result.Figures).CI95; {
		case f.limit == nil || f.Exact:
		case !once && f.figure.Quantile == "max":
			a.note("A maximum has no interval, and a longer run may see a larger one. The result's bounds hold for any run.")
		case once && interval != nil && !(f.limit.Allows(interval[0]) && f.limit.Allows(interval[1])):
			a.Decided = false
			a.note("The target is met on this traffic as it was played. For other traffic like it, "+
				"the interval of %s to %s cannot tell.", f.valueText(interval[0]), f.valueText(interval[1]))
		}
	}
}

// governors names, for each reason for a drop, the keys that bear on it most.
var governors = map[string]string{
	"no-channel":   "switch.fdl, switch.conversion or switch.buffer",
	"no-converter": "switch.conversion.converters",
	"no-line":      "switch.fdl.lines",
	"loop-limit":   "switch.fdl.loops",
	"buffer-full":  "the size of switch.buffer",
	"evicted":      "the size of switch.buffer",
	"reserved":     "a class's reserve",
	"preempted":    "a class's preempt",
	"no-receiver":  "switch.buffer.receivers",
	"hop-limit":    "network.max_hops",
	"policed":      "traffic.shaper",
}

// nameDropReason adds to a miss why packets are still dropped at it.
func (a *Answer) nameDropReason() {
	i := slices.IndexFunc(a.figures, goalReading.missesByDrops)
	if i < 0 {
		return
	}
	packets := a.figures[i].figure.Part(&a.Result.Figures).Packets
	if packets == nil || packets.Dropped == 0 {
		return
	}
	drops := packets.Drops
	a.DropReason = slices.MaxFunc(slices.Sorted(maps.Keys(drops)), func(x, y string) int { return cmp.Compare(drops[x], drops[y]) })
	a.Sentence += fmt.Sprintf(" Of the drops that remain, %s are %s", show.Percent(show.Share(drops[a.DropReason], packets.Dropped)),
		a.DropReason)
	if key, known := governors[a.DropReason]; known {
		a.Sentence += ", which depends on " + key
	}
	a.Sentence += "."
}

// how says which way the search went.
func (a *Answer) how() string {
	tried := show.Plural(len(a.Tried), "value")
	if a.Coverage != nil {
		tried = show.Count(int64(len(a.Tried))) + " of " + show.Plural(a.Coverage.Designs, "design")
	}
	text := "on the exact model, at " + tried + "."
	if a.Method == Emulation {
		text = fmt.Sprintf("by emulation, at %s, all with seed %d.", tried, a.Result.Design.Seed)
	}
	if a.Method == Emulation && a.Coverage != nil {
		text = fmt.Sprintf("at %s, by %s with seed %d and by exact models where they hold.", tried, show.Plural(a.Runs, "run"),
			a.Result.Design.Seed)
	}
	if a.Coverage != nil {
		text += " " + a.Coverage.String()
	}
	return text + map[Confirmation]string{
		Agrees:    " A run at the answer confirms it.",
		Disagrees: " A run at the answer disagrees with it; try a longer run and warm-up.",
		Unseen:    " A run of this length cannot see so small a figure, so none confirms it.",
	}[a.Confirmation]
}

// Table writes an answer as the terminal shows it: in words, and then the result at its values.
func Table(w io.Writer, a *Answer) error {
	var page strings.Builder
	page.WriteString(show.Wrap("", a.Sentence) + show.Wrap("searched: ", a.how()))
	for _, warning := range a.Warnings {
		page.WriteString(show.Wrap("note: ", warning))
	}
	if _, err := fmt.Fprintf(w, "%s\nWith %s:\n", &page, show.CommandLine(show.Flags("--set", a.Changes))); err != nil {
		return err
	}
	return show.Result(w, a.Result)
}
