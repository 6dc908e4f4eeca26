// Package audit takes a run to its verdict: it holds the result to the design's contracts, finds the
// cards that would mend it, and records it all in a folder.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/internal/study/cards"
	"opsemu.example/opsemu/internal/study/departures"
	"opsemu.example/opsemu/manifest"
	"opsemu.example/opsemu/units"
)

// A Job is one use of the run command.
type Job struct {
	File    string   // of the design
	Changes []string // to it

	// The flags of these names.
	departures.Records
	Out, Sign, Amends string
	Enforce           bool

	// Emulate runs a design. It may return both a result and an error.
	Emulate func(context.Context, opsemu.Design) (*opsemu.Result, error)
	// Progress, if it is set, starts to show one run of the search for cards.
	Progress func(label string) (update func(done units.Ratio), wipe func())
	// Print shows the last run. It is called before any file is written.
	Print func(Outcome) error
}

// An Outcome is a result, with the cards for the contracts that it did not meet.
type Outcome struct {
	*opsemu.Result
	Strategy []manifest.Card `json:"strategy,omitempty"`
}

// WriteTable writes an outcome as the terminal shows it.
func WriteTable(w io.Writer, o Outcome) error {
	if err := show.Result(w, o.Result); err != nil {
		return err
	}
	_, err := io.WriteString(w, show.Cards(o.Strategy))
	return err
}

// Do refuses all bad input before it starts to run. It returns fault.Failed if the last run does not
// meet an enforced contract.
func (j Job) Do(ctx context.Context) error {
	design, err := opsemu.Load(j.File, j.Changes...)
	if err != nil {
		return err
	}
	inputs := slices.Concat(design.Files(), design.Chain(), []string{j.File, j.Sign, j.Amends})
	if err := j.check(design, inputs); err != nil {
		return err
	}
	out, earlier, err := j.openRecords()
	if err != nil {
		return err
	}
	if j.Out != "" {
		release, err := save.Claim(j.Out)
		if err != nil {
			return err
		}
		defer release()
		if err := out.prepare(j.Amends, inputs); err != nil {
			return err
		}
	}
	for _, record := range j.Files() {
		save.RemoveStaleDrafts(filepath.Dir(record.Path))
	}
	runs, err := j.run(ctx, design, earlier)
	if runs == nil {
		return err
	}
	last := runs[len(runs)-1]
	err = cmp.Or(j.Print(last), err)
	if j.Out != "" {
		err = cmp.Or(out.write(ctx, runs), err)
	}
	return cmp.Or(err, j.verdict(last))
}

func (j Job) check(design opsemu.Design, inputs []string) error {
	existing, _ := os.Stat(j.Out)
	switch {
	case existing != nil && !existing.IsDir():
		return fault.Input("--out %s: that is a file", j.Out).Advise("name a folder")
	case j.Out == "" && j.Sign != "":
		return fault.Input("--sign signs a manifest, and only --out writes one").Advise("add --out DIR")
	case j.Out == "" && j.Amends != "":
		return fault.Input("--amends chains a manifest, and only --out writes one").Advise("add --out DIR")
	case j.Enforce && design.Contracts == nil:
		return fault.Input("%s: --enforce needs a contracts section", j.File).
			Advise("add one, such as contracts: {loss_max: 1e-3}")
	}
	return j.Records.Check(j.File, inputs)
}

// source returns the command that makes the same report again. A signature is no part of that.
func (j Job) source() report.Source {
	s := report.Source{Files: []string{j.File}}
	s.Command = append([]string{"opsemu", "run", j.File}, show.Flags("--set", j.Changes)...)
	for _, file := range append(j.Files(), departures.File{Flag: "--amends", Path: j.Amends}) {
		if file.Path != "" {
			s.Command = append(s.Command, file.Flag, file.Path)
			s.Others = append(s.Others, file.Path)
		}
	}
	if j.Interval > 0 {
		s.Command = append(s.Command, "--interval", j.Interval.String())
	}
	if j.Enforce {
		s.Command = append(s.Command, "--enforce")
	}
	s.Command = append(s.Command, "--out", j.Out)
	return s
}

// openRecords reads the key and the amended manifest, whose design it returns if that passed.
func (j Job) openRecords() (out *folder, earlier *opsemu.Design, err error) {
	out = &folder{path: j.Out, source: j.source()}
	out.key, err = PrivateKey(j.Sign)
	if err != nil || j.Amends == "" {
		return out, nil, err
	}
	out.amended, err = manifest.Read(j.Amends)
	if err != nil {
		return nil, nil, fmt.Errorf("--amends %w", err)
	}
	if !out.amended.Passed() {
		return out, nil, nil
	}
	design, err := out.amended.Design()
	if err != nil {
		return nil, nil, fmt.Errorf("--amends %s: %w", j.Amends, err)
	}
	return out, &design, nil
}

// run returns the run of the design and, with Enforce, that of its repair. It returns those that
// were finished even if it fails.
func (j Job) run(ctx context.Context, design opsemu.Design, earlier *opsemu.Design) ([]Outcome, error) {
	var first Outcome
	var err error
	first.Result, err = j.Emulate(ctx, design)
	if first.Result == nil {
		return nil, err
	}
	if err == nil {
		failure := cards.Case{Design: design, Failed: first.Result, Earlier: earlier, Progress: j.Progress}
		first.Strategy, err = cards.Find(ctx, failure)
	}
	if err != nil || !j.Enforce || len(first.Strategy) == 0 {
		return []Outcome{first}, err
	}
	card := first.Strategy[0]
	var second Outcome
	design, err = design.With(card.Set...)
	if err == nil {
		second.Result, err = j.Emulate(ctx, design)
	}
	if second.Result == nil {
		return []Outcome{first}, err
	}
	second.Warn(fault.Warning{Kind: fault.Enforced, Key: "contracts", Text: fmt.Sprintf(
		"This is not the design as given, which does not meet %s. --enforce applied the card %s: %s.",
		listUnmet(first), card.Action, strings.Join(card.Set, ", "))})
	return []Outcome{first, second}, err
}

func listUnmet(o Outcome) string {
	var names []string
	for _, c := range o.Unmet() {
		names = append(names, fmt.Sprintf("%s %s (%s)", c.ID, c.Name, c.Status))
	}
	return strings.Join(names, ", ")
}

func (j Job) verdict(o Outcome) error {
	var breaches []string
	for _, c := range o.Unmet() {
		breaches = append(breaches, show.Breach(c))
	}
	if breaches == nil {
		return nil
	}
	remedy := show.Remedy(o.Result, o.Strategy)
	if len(o.Strategy) > 0 {
		remedy += " --enforce would apply it."
	}
	return fault.Failed("%s does not meet %s. %s", j.File, strings.Join(breaches, ". Nor "), remedy)
}
