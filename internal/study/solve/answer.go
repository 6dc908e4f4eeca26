package solve

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/present/show"
)

// format is the version of Answer's JSON form.
const format = 1

// An Answer is what a search found. Values and figures are in the units of a result.
type Answer struct {
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Key      string `json:"key"`
	Figure   string `json:"figure"`
	Sentence string `json:"answer"`

	Value       *float64 `json:"value"` // nil if no value meets the target
	NearestMiss *float64 `json:"nearest_miss,omitzero"`
	Set         string   `json:"set"` // either of them, as KEY=VALUE

	Method       Method       `json:"method"`
	Decided      bool         `json:"decided"` // false if noise leaves the answer open
	Confirmation Confirmation `json:"confirmation,omitzero"`
	Tried        []Trial      `json:"tried"` // in rising order of the key

	Warnings []string       `json:"warnings"`
	Result   *opsemu.Result `json:"result"` // at Set
}

// A Method is what a search reads its figures from.
type Method string

// The methods.
const (
	Exact     Method = "exact"
	Emulation Method = "emulation"
)

// A Confirmation is what a run said of the exact model's answer.
type Confirmation string

// The confirmations.
const (
	Agrees    Confirmation = "agrees"
	Disagrees Confirmation = "disagrees"
	Unseen    Confirmation = "unseen" // the figure is too small for a run of the design's length
)

// A Trial is a value that was tried.
type Trial struct {
	Value  float64     `json:"value"`
	Figure *float64    `json:"figure"` // nil for a delay with no steady state
	CI95   *[2]float64 `json:"ci95"`
}

func (s *search) answer(found finding) *Answer {
	f := s.goal.figure
	a := &Answer{
		Format: format, Version: opsemu.Version(), Key: s.Path, Figure: f.String(), Set: s.Set(found.at),
		Method: s.method, Decided: found.decided, Result: found.result,
	}
	within := fmt.Sprintf("%s from %s to %s", s.Path, s.Text(s.low), s.Text(s.high))
	gives := fmt.Sprintf("%v is %s", f, f.text(found.value))
	if found.low < found.high {
		gives += fmt.Sprintf(" (%s to %s)", f.text(found.low), f.text(found.high))
	}
	switch value := new(s.published(found.at)); {
	case !found.met && found.decided:
		a.NearestMiss, a.Sentence = value, fmt.Sprintf("No %s meets %s. The nearest miss is %s, where %s.", within,
			s.goal.text, s.Text(found.at), gives)
	case !found.met:
		a.NearestMiss, a.Sentence = value, fmt.Sprintf("No %s is shown to meet %s, since the runs cannot tell. "+
			"At %s, %s.", within, s.goal.text, s.Text(found.at), gives)
	case s.goal.limit == nil:
		a.Value, a.Sentence = value, fmt.Sprintf("Of %s, %s gives %s. There %s.", within, s.Text(found.at), s.goal.text,
			gives)
	default:
		a.Value, a.Sentence = value, fmt.Sprintf("The %s %s that meets %s is %s. There %s.", found.extreme, within,
			s.goal.text, s.Text(found.at), gives)
		s.noteChance(a, found)
	}
	for _, r := range s.sorted() {
		t := Trial{Value: s.published(r.at)}
		if !math.IsInf(r.value, 0) {
			t.Figure = &r.value
		}
		if r.low < r.high && !math.IsInf(r.high, 0) {
			t.CI95 = &[2]float64{r.low, r.high}
		}
		a.Tried = append(a.Tried, t)
	}
	a.Warnings = append([]string{}, s.notes...)
	return a
}

// noteChance says where a target was judged on a figure that other traffic or another seed would move.
func (s *search) noteChance(a *Answer, found finding) {
	f := s.goal.figure
	switch interval := f.Of(found.result).CI95; {
	case s.method == Exact:
	case !part.SourceOf(s.design.Traffic).Once && f.Quantile == "max":
		s.note("A maximum has no interval, and a longer run may see a larger one. The result's bounds hold for any run.")
	case part.SourceOf(s.design.Traffic).Once && f.Quantile == "" && interval != nil &&
		!s.goal.meets(reading{low: interval[0], high: interval[1]}):
		a.Decided = false
		s.note("The target is met on this traffic as it was played. For other traffic like it, "+
			"the interval of %s to %s cannot tell.", f.text(interval[0]), f.text(interval[1]))
	}
}

// span names the values from the lowest to the highest of some readings.
func (s *search) span(readings []reading) string {
	low, high := math.Inf(1), 0.0
	for _, r := range readings {
		low, high = min(low, r.at), max(high, r.at)
	}
	if low == high {
		return s.Text(low)
	}
	return s.Text(low) + " to " + s.Text(high)
}

// remedy says how to make runs decide more than they did at r.
func (s *search) remedy(r reading) string {
	text := "Raise run.packets"
	if run := r.result.Design.Run; run.Packets == 0 && run.Duration == 0 {
		text = "Raise run.replications"
	} else if run.Precision > 0 {
		text = "Lower run.precision"
	} else if run.Duration > 0 {
		text = "Raise run.duration"
	}
	if s.effort > 1 {
		text = fmt.Sprintf("They were made %d times as long. %s", s.effort, text)
	}
	if _, err := s.design.With(s.Set(r.at), "run.method=rare"); err == nil && s.goal.figure.isLoss() &&
		r.value < 1e-4 && s.design.Run.Method != opsemu.Rare {
		return text + ", or try run.method=rare."
	}
	return text + "."
}

func (s *search) noteRefusals() {
	refused := slices.DeleteFunc(slices.Sorted(maps.Keys(s.refusals)),
		func(x float64) bool { return errors.Is(s.refusals[x], errNoExact) })
	if len(refused) > 0 {
		s.note("The search passed over %s that could not be run, the first being %s: %v.",
			show.Plural(len(refused), "value"), s.Text(refused[0]), s.refusals[refused[0]])
	}
}

// how says which way the search went.
func (a *Answer) how() string {
	tried := show.Plural(len(a.Tried), "value")
	if a.Method == Emulation {
		return fmt.Sprintf("by emulation, at %s, all with seed %d.", tried, a.Result.Design.Seed)
	}
	return "on the exact model, at " + tried + "." + map[Confirmation]string{
		Agrees:    " A run at the answer confirms it.",
		Disagrees: " A run at the answer disagrees with it; try a longer run and warm-up.",
		Unseen:    " A run of this length cannot see so small a figure, so none confirms it.",
	}[a.Confirmation]
}

// Table writes an answer as the terminal shows it: in words, and then the result at its value.
func Table(w io.Writer, a *Answer) error {
	var page strings.Builder
	page.WriteString(show.Wrap("", a.Sentence) + show.Wrap("searched: ", a.how()))
	for _, warning := range a.Warnings {
		page.WriteString(show.Wrap("note: ", warning))
	}
	if _, err := fmt.Fprintf(w, "%s\nWith --set %s:\n", &page, show.CommandLine([]string{a.Set})); err != nil {
		return err
	}
	return show.Result(w, a.Result)
}
