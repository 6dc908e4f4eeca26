package solve

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/fault"
)

// findBest surveys the whole range, descends into its deepest dips, and races the best of them.
func (s *search) findBest(ctx context.Context) (finding, error) {
	s.left = 12
	if err := s.survey(ctx); err != nil {
		return finding{}, err
	}
	if err := s.usable(); err != nil {
		return finding{}, err
	}
	if s.method == Exact && !s.covers(bracket{}) {
		return finding{}, errNoExact
	}
	if err := s.descend(ctx, s.dips()); err != nil {
		return finding{}, err
	}
	return s.race(ctx)
}

// order puts the better reading first, and of equals the lower value.
func (s *search) order(a, b reading) int {
	return cmp.Or(compareScores(s.goal.score(a), s.goal.score(b)), cmp.Compare(a.at, b.at))
}

// compareScores is like cmp.Compare, but takes numbers that differ only by rounding as equal.
func compareScores(a, b float64) int {
	if math.Abs(a-b) <= 1e-12*min(math.Abs(a), math.Abs(b)) {
		return 0
	}
	return cmp.Compare(a, b)
}

func (s *search) best(among []reading) reading { return slices.MinFunc(among, s.order) }

// A dip is a reading that is better than its neighbours.
type dip struct {
	bottom reading
	sides  [2]float64
}

// dips returns those among the readings, deepest first.
func (s *search) dips() (dips []dip) {
	all := s.sorted()
	for i, r := range all {
		if around := all[max(i-1, 0):min(i+2, len(all))]; s.best(around).at == r.at {
			dips = append(dips, dip{r, [2]float64{around[0].at, around[len(around)-1].at}})
		}
	}
	slices.SortFunc(dips, func(a, b dip) int { return s.order(a.bottom, b.bottom) })
	return dips
}

// descend finds the bottom of the first few dips.
func (s *search) descend(ctx context.Context, dips []dip) error {
	most := 3
	if s.method == Exact {
		most = 8
	}
	for _, d := range dips[:min(len(dips), most)] {
		if err := s.deepen(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// deepen halves the two sides of a dip in turn. It asks for no slope, since a bottom is often a kink.
func (s *search) deepen(ctx context.Context, d dip) error {
	for side, idle := 0, 0; idle < len(d.sides); side = 1 - side {
		x, ok, err := s.split(d.bottom.at, d.sides[side], func(x float64) error {
			_, err := s.read(ctx, x)
			return err
		})
		switch {
		case err != nil:
			return err
		case !ok:
			idle++
		case s.order(s.readings[x], d.bottom) < 0:
			d.sides[1-side], d.bottom, idle = d.bottom.at, s.readings[x], 0
		default:
			d.sides[side], idle = x, 0
		}
	}
	return nil
}

// usable returns an error unless some reading has a figure.
func (s *search) usable() error {
	switch {
	case slices.ContainsFunc(s.sorted(), func(r reading) bool { return !math.IsInf(r.Value, 0) }):
		return nil
	case s.method == Exact:
		return errNoExact
	case len(s.readings) == 0:
		return errors.New(s.refusals[s.low].Error()) // work was done, so it is no longer bad input
	}
	return fault.Failed("no %s from %s to %s gives a %v: no packet is delivered, or a queue has no steady state",
		s.Path, s.Text(s.low), s.Text(s.high), s.goal.figure).Advise("run one of them to see which")
}
