package opsemu

import "slices"

// resultFormat is the version of Result's JSON form. It changes only if an old file would be misread.
const resultFormat = 1

// A Result is what a design gives. Its JSON form is the command's output: times are seconds and
// sizes are bytes. What does not apply, or was not measured, is nil.
type Result struct {
	Format   int      `json:"format"`
	Version  string   `json:"version"`
	Design   Design   `json:"design"` // resolved
	Warnings []string `json:"warnings"`

	Figures
}

func newResult(d Design, f *Figures) *Result {
	r := &Result{Format: resultFormat, Version: Version(), Design: d, Figures: *f}
	r.WarningDetails = slices.Concat(d.notes, f.WarningDetails)
	r.Warnings = r.WarningDetails.Texts()
	return r
}

// Warn adds a warning, both as a text and as a value.
func (r *Result) Warn(w Warning) {
	r.Warnings = append(r.Warnings, w.String())
	r.WarningDetails = append(r.WarningDetails, w)
}
