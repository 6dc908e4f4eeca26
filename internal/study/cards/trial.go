package cards

import (
	"context"
	"errors"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/fault"
)

// A trial is what is known of the design after some changes.
type trial struct {
	changes []string
	design  opsemu.Design
	result  *opsemu.Result    // of its whole run, once there is one
	unmet   []opsemu.Contract // mendable ones; until that run, only those that surely fail
}

// mendable reports whether a contract is about the switch, rather than about its measurement.
func mendable(c opsemu.Contract) bool {
	return c.Name == opsemu.GuardContract || c.Name == opsemu.StabilityContract || c.Name == opsemu.ContentionContract
}

// only returns the mendable contracts that have one of some statuses, or nil.
func only(r *opsemu.Result, statuses ...opsemu.Status) (found []opsemu.Contract) {
	for _, c := range r.Contracts {
		if mendable(c) && slices.Contains(statuses, c.Status) {
			found = append(found, c)
		}
	}
	return found
}

// glance looks cheaply for sure failures: on the exact model, or else in a short run.
func (s *search) glance(ctx context.Context, changes []string) (*trial, error) {
	name := strings.Join(changes, "\n")
	if t, ok := s.trials[name]; ok {
		return t, nil
	}
	d, err := s.Design.With(changes...)
	if err != nil {
		return nil, err
	}
	seen, err := opsemu.Predict(ctx, d)
	if err != nil {
		return nil, err
	}
	undecided := only(seen, opsemu.Fail) == nil && only(seen, opsemu.Inconclusive) != nil
	if short, ok := shorten(seen.Design); ok && undecided {
		seen, err = s.run(ctx, short)
		if err != nil {
			return nil, err
		}
	}
	s.trials[name] = &trial{changes: changes, design: d, unmet: only(seen, opsemu.Fail)}
	return s.trials[name], nil
}

// shorten cuts the run of a resolved design to a sixteenth, unless a part would not stand for the whole.
func shorten(d opsemu.Design) (_ opsemu.Design, ok bool) {
	const parts, replications = 16, 5 // few of them, since each pays for a whole warm-up
	run := &d.Run
	run.Replications = min(run.Replications, replications)
	run.Packets /= parts
	run.Duration /= parts
	run.Precision, run.MaxPackets = 0, 0
	steady := !d.Traffic.Traits().Once && len(d.Switch.Outages) == 0 && (d.Network == nil || d.Network.Outages == nil)
	return d, steady && run.Method == opsemu.Plain && (run.Packets > 0 || run.Duration > 0)
}

// prove makes the very run that a user gets with the changes, unless a glance rules them out.
func (s *search) prove(ctx context.Context, changes []string) (*trial, error) {
	t, err := s.glance(ctx, changes)
	if err != nil || t.unmet != nil || t.result != nil {
		return t, err
	}
	t.result, err = s.run(ctx, t.design)
	if err != nil {
		return nil, err
	}
	t.unmet = only(t.result, opsemu.Fail, opsemu.Inconclusive)
	return t, nil
}

func (s *search) run(ctx context.Context, d opsemu.Design) (*opsemu.Result, error) {
	var runner opsemu.Runner
	if s.Progress != nil {
		update, wipe := s.Progress("trying " + string(s.action))
		defer wipe()
		runner.Progress = update
	}
	result, err := runner.Run(ctx, d)
	if errors.Is(err, engine.ErrOverloaded) || errors.Is(err, engine.ErrTooLong) {
		return nil, fault.Input("%w", err) // other changes may still do
	}
	return result, err
}
