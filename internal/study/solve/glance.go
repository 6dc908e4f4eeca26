package solve

import (
	"context"
	"errors"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// Splitting takes longest over the designs that lose far less than a limit, and those need no figure.
// So a search first glances at a design, with a loose precision and little work. A design in which a glance
// sees no loss is taken to meet, and the one that this leads to is then read in full.
const glancePrecision = 0.5

// firstGlance is the packets of splitting that a glance has at first. Tests lower it.
var firstGlance units.Count = 16e6

// A glancer knows how much work a search's glances need. The zero value is ready to use.
type glancer struct {
	misled int // times that a glance was too short to see a loss that matters
}

// suitsGlance reports whether a design is split, and is only to keep losses under limits.
func suitsGlance(d opsemu.Design, goals []Goal) bool {
	return d.Run.Method == opsemu.Rare &&
		!slices.ContainsFunc(goals, func(g Goal) bool { return g.limit == nil || g.limit.Floor || !g.isLoss() })
}

// glance is emulate with little work. A design whose plain run alone needs more is run in full.
func (g glancer) glance(ctx context.Context, d opsemu.Design, goals []Goal, progress func(units.Ratio)) (*opsemu.Result, error) {
	resolved, err := d.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	short, run := d, resolved.Run
	short.Run.Packets = run.Packets
	short.Run.Precision = max(run.Precision, glancePrecision)
	short.Run.MaxPackets = min(run.MaxPackets, 2*run.Packets+firstGlance<<min(2*g.misled, 32))
	result, err := emulate(ctx, short, goals, 1, progress)
	if errors.Is(err, fault.ErrInput) {
		return emulate(ctx, d, goals, 1, progress)
	}
	return result, err
}

// learn compares a glance with the full reading of its design. It reports whether the glance was
// blind to a loss that does not meet the limit. The others like it are then void, and later ones longer.
func (g *glancer) learn(goal Goal, glance, full reading) (misled bool) {
	if misled = goal.blind(glance) && !goal.meets(full) && full.Low > 0; misled {
		g.misled++
	}
	return misled
}

// blind reports whether a reading is a glance that saw too little loss to place its design.
func (g Goal) blind(r reading) bool { return r.glanced && r.Low == 0 && !g.meets(r) }

// passes reports whether a reading meets the target, or is taken to.
func (g Goal) passes(r reading) bool { return g.meets(r) || g.blind(r) }
