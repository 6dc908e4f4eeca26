package fault

import (
	"fmt"
	"slices"
	"strings"
)

// A Warning says what is doubtful about an input or a figure. The work went on in spite of it.
type Warning struct {
	Kind   Kind   `json:"kind"`
	Key    string `json:"key,omitzero"` // the design key or the figure that it is about
	Text   string `json:"text"`
	Remedy string `json:"remedy,omitzero"`
}

// A Kind is a short name, such as no-loss, that is the same for messages which differ only in their figures.
type Kind string

// These are the kinds that other code asks for. The rest are named where they arise.
const (
	KeyDropped    Kind = "key-dropped"     // a key of the design file is left without effect
	ModelTooLarge Kind = "model-too-large" // an exact model holds, but would cost more than run.model_work allows
	NoSteadyState Kind = "no-steady-state" // a queue grows without end
	Unsettled     Kind = "unsettled"       // the figures of a run still drifted
	Enforced      Kind = "enforced"        // a card changed the design to meet its contracts
)

// String returns the text and then the remedy.
func (w Warning) String() string { return join(w.Text, w.Remedy) }

// join puts a remedy after a whole sentence as another, and after a clause with a semicolon.
func join(text, remedy string) string {
	switch {
	case remedy == "":
		return text
	case strings.HasSuffix(text, "."):
		return text + " " + remedy
	}
	return text + "; " + remedy
}

// Advise sets the remedy.
func (w *Warning) Advise(format string, args ...any) { w.Remedy = fmt.Sprintf(format, args...) }

// Warnings are in the order in which they arose.
type Warnings []Warning

// Add appends a warning, and returns it for [Warning.Advise].
func (ws *Warnings) Add(kind Kind, key, format string, args ...any) *Warning {
	// Copies of a plan or a design share their earlier warnings, so these are never appended to in place.
	*ws = append(slices.Clip(*ws), Warning{Kind: kind, Key: key, Text: fmt.Sprintf(format, args...)})
	return &(*ws)[len(*ws)-1]
}

// Has reports whether one of them is of a kind.
func (ws Warnings) Has(kind Kind) bool {
	return slices.ContainsFunc(ws, func(w Warning) bool { return w.Kind == kind })
}

// Texts returns each as the user reads it. It is never nil, so JSON shows a list.
func (ws Warnings) Texts() []string {
	texts := make([]string, len(ws))
	for i, w := range ws {
		texts[i] = w.String()
	}
	return texts
}
