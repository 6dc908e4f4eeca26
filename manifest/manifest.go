// Package manifest records what produced a result, so that others can check it.
//
// A manifest is a JSON file that holds the resolved design, the program's version, a hash of each
// input file, the figures and the contracts. A digest of its canonical form (RFC 8785) seals it, and
// an Ed25519 key may sign it. [Emit] makes one, and [Verify] checks one.
package manifest

import (
	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/units"
)

// format is the version of the file's layout. It changes only if an old program would misread it.
const format = 1

// A Manifest is a sealed record of one run.
type Manifest struct {
	document
	text   []byte
	folder string // that its paths are relative to
}

// Bytes returns the content of its file.
func (m *Manifest) Bytes() []byte { return m.text }

// Digest returns the SHA-256, in hexadecimal, that names it in a chain of amendments.
func (m *Manifest) Digest() string { return m.Packet.Queue.Signature.Digest }

// Passed reports whether its run met every enforced contract.
func (m *Manifest) Passed() bool {
	return (&opsemu.Figures{Contracts: m.Packet.Queue.Contracts}).Unmet() == nil
}

// document is the layout of the file.
type document struct {
	Format  int       `json:"format"`
	Version string    `json:"version"`
	Keys    keys.Tree `json:"design"`
	Inputs  []input   `json:"inputs"`
	Figures figures   `json:"figures"`
	Packet  struct {
		Queue queue `json:"queue"`
	} `json:"packet"`
}

type input struct {
	Path   string `json:"path"` // from the manifest's folder, with forward slashes
	SHA256 string `json:"sha256"`
}

// figures are the parts of a result that a replay must reproduce, besides those in queue.
type figures struct {
	Packets   *opsemu.Packets                      `json:"packets"`
	Metrics   map[opsemu.Quantity]opsemu.Metric    `json:"metrics"`
	Quantiles map[opsemu.Quantity]opsemu.Quantiles `json:"quantiles"`
	SLIs      *opsemu.SLIs                         `json:"slis"`
	Bounds    opsemu.Bounds                        `json:"bounds"`
	Classes   []opsemu.Class                       `json:"classes,omitzero"` // without their tails
}

// queue is the summary that a design review quotes.
type queue struct {
	Frame struct {
		Hash string `json:"hash"`
	} `json:"frame"`
	RefCond *string `json:"ref_cond"`
	Model   struct {
		Type   *string            `json:"type"`
		Params map[string]float64 `json:"params"`
	} `json:"model"`
	Lat struct {
		Config *float64 `json:"config"` // lat_total by the model
		Meas   *float64 `json:"meas"`
	} `json:"lat"`
	DeltaFormQueue *float64          `json:"delta_form_queue"`
	Rho            *float64          `json:"rho"`
	PCont          *float64          `json:"p_cont"`
	PBlock         *float64          `json:"p_block"`
	TGuardBudget   *units.Seconds    `json:"t_guard_budget"`
	Units          map[string]string `json:"units"`
	Contracts      []opsemu.Contract `json:"contracts"`
	Strategy       []Card            `json:"strategy"`
	Previous       *string           `json:"previous"`
	Signature      *seal             `json:"signature,omitzero"`
}
