package cards

import (
	"context"
	"errors"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/solve"
	"opsemu.example/opsemu/manifest"
)

// digits are the significant ones of a load, a rate or a size on a card. Each further one would
// cost three runs.
const digits = 2

// A search remembers what it has tried, so that nothing is run twice.
type search struct {
	Case
	action manifest.Action // that is being tried
	trials map[string]*trial
}

// first returns the proof of the first remedy that works, or nil.
func (s *search) first(ctx context.Context, action manifest.Action, remedies []remedy) (*trial, error) {
	s.action = action
	for _, r := range remedies {
		t, err := s.apply(ctx, r)
		if err != nil && !errors.Is(err, fault.ErrInput) { // which only says that the remedy does not fit the design
			return nil, err
		}
		if t != nil && t.result != nil && t.unmet == nil {
			return t, nil
		}
	}
	return nil, ctx.Err()
}

// apply returns the trial that settles whether a remedy works, or nil if it never goes far enough.
// Glances skip the values that surely fail, and whole runs go on from there.
func (s *search) apply(ctx context.Context, r remedy) (*trial, error) {
	if r.key == "" {
		return s.prove(ctx, r.changes)
	}
	key, err := solve.ParseKey(r.key)
	if err != nil {
		return nil, err
	}
	scale := solve.NewScale(key, s.Design, digits)
	at := func(x float64) []string { return append(slices.Clip(r.changes), key.Set(x)) }
	miss, meet := r.from, r.from
	for _, try := range []func(context.Context, []string) (*trial, error){s.glance, s.prove} {
		var reached bool
		miss, meet, reached, err = scale.Reach(miss, r.to, func(x float64) (bool, error) {
			t, err := try(ctx, at(x))
			return err == nil && r.farEnough(t.unmet), err
		})
		if !reached {
			return nil, err
		}
	}
	return s.prove(ctx, at(meet))
}

// farEnough reports whether going further is of no use: all is well, or something is amiss that
// the key does not help, or a run that saw nothing at all was still too short to tell.
func (r remedy) farEnough(unmet []opsemu.Contract) bool {
	return unmet == nil || slices.ContainsFunc(unmet, func(c opsemu.Contract) bool {
		return !r.helps(c) || c.Status == opsemu.Inconclusive && c.Value != nil && *c.Value == 0
	})
}
