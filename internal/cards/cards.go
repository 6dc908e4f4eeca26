// Package cards finds the changes that would mend a design's unmet contracts, and proves each by a run.
package cards

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/plan"
	"opsemu.example/opsemu/internal/show"
	"opsemu.example/opsemu/manifest"
	"opsemu.example/opsemu/units"
)

// A Case is a design whose run did not meet its contracts.
type Case struct {
	Design  opsemu.Design // as given: the cards' changes apply to it
	Failed  *opsemu.Result
	Earlier *opsemu.Design // the resolved design of a run that passed, or nil

	// Progress, if it is set, starts to show one of the search's runs.
	Progress func(label string) (update func(done units.Ratio), wipe func())
}

// Find returns a card for each action that mends the design. Only if there is none does it return
// the cards that leave unmet a contract which no action is meant for, such as a model gap.
func Find(ctx context.Context, c Case) ([]manifest.Card, error) {
	if !slices.ContainsFunc(c.Failed.Unmet(), func(c opsemu.Contract) bool { return c.Name != opsemu.ModelGapContract }) {
		return nil, nil
	}
	ctx = plan.SharingSurveys(ctx)
	s := &search{Case: c, trials: map[string]*trial{}}
	proofs, err := s.proofs(ctx)
	if err != nil {
		return nil, err
	}
	var whole, partial []manifest.Card
	for _, p := range proofs {
		if p.result.Unmet() == nil {
			whole = append(whole, c.card(p))
		} else if p.action != manifest.Rollback {
			partial = append(partial, c.card(p))
		}
	}
	if whole == nil {
		return partial, nil
	}
	return whole, nil
}

// A proof is a run that an action's changes made pass.
type proof struct {
	action manifest.Action
	*trial
}

// proofs tries every action, in the order of their cards.
func (s *search) proofs(ctx context.Context) (proofs []proof, err error) {
	d, guard := s.Failed.Design, s.enlargeGuard()
	back, err := s.rollback(ctx)
	if err != nil {
		return nil, err
	}
	enlarged, err := s.first(ctx, manifest.EnlargeGuard, guard)
	if err != nil {
		return nil, err
	}
	for _, a := range []struct {
		action   manifest.Action
		remedies []remedy
	}{
		{manifest.RateLimit, rateLimit(s.Failed)},
		{manifest.ScaleOut, scaleOut(d)},
		{manifest.EnlargeGuard, guard},
		{manifest.Reschedule, reschedule(d)},
		{manifest.Bypass, bypass(d)},
		{manifest.Rollback, back},
	} {
		switch {
		case a.action == manifest.Rollback:
		case !slices.ContainsFunc(s.Failed.Unmet(), mendable):
			continue
		case a.action != manifest.EnlargeGuard && guard != nil && enlarged == nil: // a longer guard is only half the cure
			a.remedies = append(a.remedies, after(guard[0].changes, a.remedies)...)
		}
		t, err := s.first(ctx, a.action, a.remedies)
		if err != nil {
			return nil, err
		}
		if t != nil {
			proofs = append(proofs, proof{a.action, t})
		}
	}
	return proofs, nil
}

// card words what failed, how the proof fared there, and what that costs.
func (c Case) card(p proof) manifest.Card {
	var reasons, outcomes []string
	for i, was := range c.Failed.Contracts {
		switch is := p.result.Contracts[i]; {
		case slices.Contains(p.result.Unmet(), is):
			outcomes = append(outcomes, fmt.Sprintf("It does not meet %s %s (%s).", is.ID, is.Name, is.Status))
		case slices.Contains(c.Failed.Unmet(), was):
			reasons = append(reasons, fmt.Sprintf("%s %s: %s.", was.ID, was.Name, was.Reason))
			outcomes = append(outcomes, "Then "+is.Reason+".")
		}
	}
	var shifts []string
	for _, q := range []opsemu.Quantity{opsemu.Goodput, opsemu.LatEndToEnd} {
		if was, is := show.Value(q, c.Failed.Metrics[q].Measured), show.Value(q, p.result.Metrics[q].Measured); was != is {
			shifts = append(shifts, fmt.Sprintf("%s from %s to %s", q, was, is))
		}
	}
	if shifts != nil {
		outcomes = append(outcomes, "It moves "+strings.Join(shifts, ", and ")+".")
	}
	return manifest.Card{Action: p.action, Reason: strings.Join(reasons, " "), Set: p.changes, Outcome: strings.Join(outcomes, " ")}
}
