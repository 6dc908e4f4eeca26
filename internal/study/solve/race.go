package solve

import (
	"context"
	"math"
	"slices"
)

const (
	places        = 5    // in a round of a race
	neighbourhood = 0.05 // the share of a value within which others are expected to be as good
)

// race runs the best reading and its closest rivals for longer, until noise hides none as better.
// Only readings of one length compete, since the luckiest of many short runs beats any long one.
func (s *search) race(ctx context.Context) (finding, error) {
	field := s.sorted()
	var waiting []reading // rivals for which a round had no place
	for {
		best := s.best(field)
		rivals := s.rivals(best, slices.Concat(field, waiting))
		if len(rivals) == 0 || best.Value == 0 || !s.lengthen(best, raceEffort) {
			return s.crown(best, rivals), nil
		}
		var entrants []float64
		entrants, waiting = s.enter(best, rivals)
		s.left = 0
		if err := s.rescan(ctx, entrants); err != nil {
			return finding{}, err
		}
		field = slices.DeleteFunc(s.sorted(), func(r reading) bool { return !slices.Contains(entrants, r.at) })
		if len(field) == 0 { // no longer run could be made
			return s.crown(best, rivals), nil
		}
	}
}

// enter chooses the values of the next round. One value stands for its whole neighbourhood.
func (s *search) enter(best reading, rivals []reading) (entrants []float64, waiting []reading) {
	entrants = []float64{best.at}
	for _, r := range rivals {
		switch {
		case slices.ContainsFunc(entrants, func(x float64) bool { return s.beside(x, r.at) }):
		case len(entrants) < places:
			entrants = append(entrants, r.at)
		default:
			waiting = append(waiting, r)
		}
	}
	return entrants, waiting
}

// beside reports whether other is so near x that it is expected to be as good.
func (s *search) beside(x, other float64) bool {
	return other == x || !s.whole && math.Abs(other-x) <= neighbourhood*math.Abs(x)
}

// rivals returns the readings, best first, that are not shown to be worse than the best.
func (s *search) rivals(best reading, among []reading) []reading {
	rivals := slices.DeleteFunc(among, func(r reading) bool {
		return s.beside(best.at, r.at) || !s.goal.rivalled(best, r)
	})
	slices.SortFunc(rivals, s.order)
	return rivals
}

func (s *search) crown(best reading, rivals []reading) finding {
	if len(rivals) > 0 {
		s.note("Runs cannot tell it from some other values, where %s is %s. %s", s.Path, s.extent(rivals), s.remedy(best))
	}
	if s.low < s.high && (best.at == s.low || best.at == s.high) {
		s.note("The best value is at the very end of the range. Widen --range to look further.")
	}
	return finding{reading: best, met: true, decided: len(rivals) == 0}
}
