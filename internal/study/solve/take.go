package solve

import (
	"context"
	"errors"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// This file is how a hunt reads the designs that it has chosen.

// takeAll reads those of some designs that are unread.
func (h *hunt) takeAll(ctx context.Context, designs []*candidate) error {
	for _, c := range designs {
		if c.readings == nil && c.refusal == nil {
			if err := h.take(ctx, c, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// take reads a design, and learns from it. A design that turns out to be bad input is passed over.
func (h *hunt) take(ctx context.Context, c *candidate, effort int) error {
	readings, err := h.measure(ctx, c, effort)
	if errors.Is(err, fault.ErrInput) {
		c.refusal = err
		return ctx.Err()
	} else if err != nil {
		return err
	}
	if c.readings == nil {
		h.read = append(h.read, c)
	}
	c.readings = readings
	for i, g := range h.goals {
		for _, other := range h.read {
			own, theirs := c.readings[i], other.readings[i]
			if own.result == nil || theirs.result == nil || compareScores(own.High, theirs.Low) >= 0 && compareScores(theirs.High, own.Low) >= 0 {
				continue
			}
			if g.score(own) < g.score(theirs) {
				h.trends[i].learn(c.at, other.at)
			} else {
				h.trends[i].learn(other.at, c.at)
			}
		}
	}
	return nil
}

// readInFull replaces a design's glances.
func (h *hunt) readInFull(ctx context.Context, c *candidate) error {
	glances := c.readings
	if err := h.take(ctx, c, 1); err != nil || c.refusal != nil {
		return err
	}
	for i, g := range h.goals {
		if !h.learn(g, glances[i], c.readings[i]) {
			continue
		}
		for _, other := range h.read {
			if g.blind(other.readings[i]) {
				other.readings = nil
			}
		}
		h.read = slices.DeleteFunc(h.read, func(c *candidate) bool { return c.readings == nil })
	}
	return nil
}

// measure reads each goal from the exact model if it has the figure. It runs the design for the
// others, unless the model has already ruled it out.
func (h *hunt) measure(ctx context.Context, c *candidate, effort int) ([]reading, error) {
	d, err := h.designOf(c)
	if err != nil {
		return nil, err
	}
	predicted, err := opsemu.Predict(ctx, d)
	if err != nil {
		return nil, err
	}
	c.result = predicted
	readings := make([]reading, len(h.goals))
	var needRun []Goal
	missed := false
	for i, g := range h.goals {
		if readings[i], err = g.read(predicted, 1); err != nil {
			needRun = append(needRun, g)
		}
		missed = missed || err == nil && g.limit != nil && g.misses(readings[i])
	}
	if needRun == nil || missed {
		return readings, nil
	}
	var ran *opsemu.Result
	glance := c.readings == nil && suitsGlance(d, h.goals)
	if glance {
		ran, err = h.glance(ctx, d, needRun, nil)
	} else {
		ran, err = emulate(ctx, d, needRun, effort, nil)
	}
	if err != nil {
		return nil, err
	}
	c.result = ran
	h.runs++
	for i, g := range h.goals {
		if readings[i].result == nil {
			if readings[i], err = g.read(ran, effort); err != nil {
				return nil, err
			}
			readings[i].glanced = glance
		}
	}
	return readings, nil
}
