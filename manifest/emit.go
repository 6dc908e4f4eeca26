package manifest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"math"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/save"
)

// A Spec is what goes into a manifest. Only Result is required.
type Spec struct {
	Result *opsemu.Result     // of a run
	Folder string             // that will hold the file; the paths of input files are relative to it
	Cards  []Card             // for the contracts that Result did not meet
	Amends *Manifest          // the one that this follows
	Key    ed25519.PrivateKey // without one, the manifest has only a digest
}

// Emit makes the manifest of a run. It reads the design's input files, and writes none.
// The same Spec gives the same bytes.
func Emit(ctx context.Context, s Spec) (*Manifest, error) {
	switch {
	case s.Result == nil || s.Result.Packets == nil:
		return nil, fault.Input("a manifest records a measurement").Advise("give it the result of a run")
	case s.Key != nil && len(s.Key) != ed25519.PrivateKeySize:
		return nil, fault.Input("the key is no Ed25519 private key").
			Advise("give one of %d bytes", ed25519.PrivateKeySize)
	}
	m := &Manifest{folder: s.Folder}
	var err error
	m.document, err = describe(s.Result)
	if err != nil {
		return nil, err
	}
	if err := m.setDesign(ctx, s.Result.Design); err != nil {
		return nil, err
	}
	q := &m.Packet.Queue
	q.Strategy = append(q.Strategy, s.Cards...)
	if s.Amends != nil {
		q.Previous = new(s.Amends.Digest())
	}
	return m, m.close(s.Key)
}

// close seals the document, and puts it into words.
func (m *Manifest) close(key ed25519.PrivateKey) error {
	m.Packet.Queue.Signature = nil
	seal, body, err := newSeal(m.document)
	if err != nil {
		return err
	}
	m.Packet.Queue.Signature = seal
	if key != nil {
		seal.sign(body, key)
	}
	var text bytes.Buffer
	err = save.JSON(&text, m.document)
	m.text = text.Bytes()
	return err
}

// describe fills in all that follows from a result alone.
func describe(r *opsemu.Result) (d document, err error) {
	d = document{Format: format, Version: r.Version, Inputs: []input{}}
	d.Figures = figures{Packets: r.Packets, Metrics: r.Metrics, Quantiles: r.Quantiles, SLIs: r.SLIs, Bounds: r.Bounds}
	for _, class := range r.Classes {
		class.Tails = nil
		d.Figures.Classes = append(d.Figures.Classes, class)
	}
	q, delay := &d.Packet.Queue, r.Metrics[opsemu.LatTotal]
	*q = queue{
		Rho:          r.Metrics[opsemu.Rho].Measured,
		PCont:        r.Metrics[opsemu.PCont].Measured,
		PBlock:       r.Metrics[opsemu.PBlock].Measured,
		TGuardBudget: r.Bounds.TGuardBudget,
		Contracts:    r.Contracts,
		Strategy:     []Card{},
		Units: map[string]string{
			"lat": "s", "delta_form_queue": "s", "t_guard_budget": "s",
			"rho": "1", "p_cont": "1", "p_block": "1",
		},
	}
	if r.Design.Conditions != "" {
		q.RefCond = new(r.Design.Conditions)
	}
	model := cmp.Or(r.Models.Exact, r.Models.Approx)
	if delay.Exact == nil && delay.Approx != nil {
		model = r.Models.Approx
	}
	if model != nil {
		q.Model.Type, q.Model.Params = &model.Name, model.Params
	}
	q.Lat.Config, q.Lat.Meas = cmp.Or(delay.Exact, delay.Approx), delay.Measured
	if q.Lat.Config != nil && q.Lat.Meas != nil {
		q.DeltaFormQueue = new(math.Abs(*q.Lat.Config - *q.Lat.Meas))
	}
	frame, err := canonical(r.Design.Framing)
	q.Frame.Hash = digest(frame)
	return d, err
}
