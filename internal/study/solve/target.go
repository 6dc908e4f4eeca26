package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A finding is where a search ended.
type finding struct {
	reading
	met     bool // or else the reading is the nearest miss
	decided bool
	extreme string // of a target: whether it is the "lowest" or the "highest" value that meets it
}

// closeEnough is the share of a value within which runs need not tell where its boundary lies.
const closeEnough = 0.01

// meetTarget finds the value at which the target is first met, coming from the worse end.
func (s *search) meetTarget(ctx context.Context) (finding, error) {
	if err := s.explore(ctx); err != nil {
		return finding{}, err
	}
	fromHigh := s.startsHigh()
	for {
		b, err := s.narrow(ctx, fromHigh)
		if err != nil {
			return finding{}, err
		}
		if s.method == Exact && !s.covers(b) {
			return finding{}, errNoExact
		}
		if b.meet != nil && b.meet.glanced {
			if err := s.readInFull(ctx, *b.meet); err != nil {
				return finding{}, err
			}
			continue
		}
		// The search closes in on any short run that chance has misplaced, so longer runs test the ends.
		if doubtful := s.doubtfulEnds(b); doubtful != nil {
			if err := s.rescan(ctx, doubtful); err != nil {
				return finding{}, err
			}
			continue
		}
		if s.settled(b) || !s.worthLonger(b) {
			found := s.conclude(b)
			if found.extreme = "lowest"; fromHigh {
				found.extreme = "highest"
			}
			return found, nil
		}
		for _, r := range b.unsure {
			delete(s.readings, r.at)
		}
		// The two boundaries will refill a bracket, but only if it has both its ends.
		var again []float64
		if b.miss == nil {
			again = append(again, b.unsure[0].at)
		}
		if b.meet == nil {
			again = append(again, s.best(b.unsure).at)
		}
		s.left = 4
		if err := s.scan(ctx, again); err != nil {
			return finding{}, err
		}
	}
}

// explore reads the ends, and the whole range unless one boundary must lie between them.
func (s *search) explore(ctx context.Context) error {
	s.left = 8
	if err := s.scan(ctx, []float64{s.low, s.high}); err != nil {
		return err
	}
	if len(s.readings) == 2 && !s.rugged() && slices.ContainsFunc(s.sorted(), s.goal.passes) {
		return nil
	}
	if err := s.survey(ctx); err != nil {
		return err
	}
	if err := s.usable(); err != nil {
		return err
	}
	// The target may first be met in a narrow dip, whose bottom the survey stepped over.
	return s.descend(ctx, slices.DeleteFunc(s.dips(), func(d dip) bool { return !s.goal.misses(d.bottom) }))
}

// startsHigh reports whether the boundary is the highest value that meets the target.
func (s *search) startsHigh() bool {
	all := s.sorted()
	low, high := all[0], all[len(all)-1]
	if s.goal.score(low) == s.goal.score(high) {
		return s.isLoad()
	}
	return s.goal.score(high) > s.goal.score(low) && !s.goal.misses(low)
}

// A bracket is the first reading that meets the target, the last before it that misses, and those
// between. Either end may be nil.
type bracket struct {
	miss, meet *reading
	unsure     []reading
}

// doubtfulEnds returns those read on shorter runs, which an interval twice as wide would not place.
func (s *search) doubtfulEnds(b bracket) (values []float64) {
	for _, end := range []*reading{b.miss, b.meet} {
		if end != nil && end.effort < s.effort && s.goal.doubtful(*end) {
			values = append(values, end.at)
		}
	}
	return values
}

func (s *search) bracket(fromHigh bool) (b bracket) {
	all := s.sorted()
	if fromHigh {
		slices.Reverse(all)
	}
	for _, r := range all {
		switch {
		case s.goal.passes(r):
			b.meet = &r
			return b
		case s.goal.misses(r) && (b.unsure == nil || slices.ContainsFunc(all, s.goal.passes)):
			b = bracket{miss: &r}
		case !s.goal.misses(r):
			b.unsure = append(b.unsure, r)
		}
	}
	return b
}

// narrow finds where the intervals begin to meet the target, and where they cease to miss it.
func (s *search) narrow(ctx context.Context, fromHigh bool) (bracket, error) {
	boundary := func(from, to reading, past func(reading) bool) error {
		_, _, err := s.Boundary(from.at, to.at, func(x float64) (bool, error) {
			r, err := s.read(ctx, x)
			return past(r), err
		})
		return err
	}
	b := s.bracket(fromHigh)
	from := b.miss
	if len(b.unsure) > 0 {
		from = &b.unsure[len(b.unsure)-1]
	}
	if from != nil && b.meet != nil {
		if err := boundary(*from, *b.meet, s.goal.passes); err != nil {
			return b, err
		}
	}
	if b = s.bracket(fromHigh); b.miss != nil && len(b.unsure) > 0 {
		if err := boundary(*b.miss, b.unsure[0], func(r reading) bool { return !s.goal.misses(r) }); err != nil {
			return b, err
		}
	}
	return s.bracket(fromHigh), nil
}

// covers reports whether the exact model held at every value that bears on the bracket.
func (s *search) covers(b bracket) bool {
	for x, err := range s.refusals {
		if errors.Is(err, errNoExact) && (b.miss == nil || b.meet == nil || (x < b.miss.at) != (x < b.meet.at)) {
			return false
		}
	}
	return true
}

func (s *search) settled(b bracket) bool {
	return len(b.unsure) == 0 || !s.whole && b.meet != nil && math.Abs(b.meet.at-b.unsure[0].at) <= closeEnough*math.Abs(b.meet.at)
}

// worthLonger lengthens the runs, if that could decide more.
func (s *search) worthLonger(b bracket) bool {
	if b.meet == nil && s.goal.hopeless(s.best(b.unsure)) {
		return false
	}
	return s.lengthen(b.unsure[0], mostEffort)
}

func (s *search) conclude(b bracket) finding {
	decided := s.settled(b)
	if !decided {
		s.note("Runs cannot tell whether %s is met where %s is %s. %s", s.goal.text, s.Path, s.extent(b.unsure),
			s.remedy(s.best(b.unsure)))
	}
	if b.meet == nil {
		return finding{reading: s.best(s.sorted()), decided: decided}
	}
	if b.miss == nil && len(b.unsure) == 0 {
		s.note("The target is met at the very end of the range, so its boundary may lie outside. Widen --range to find it.")
	} else if beyond := s.missBeyond(b); beyond != nil {
		s.note("Not every value past the boundary meets the target: %s misses it, with %v %s.", s.Set(beyond.at),
			s.goal.figure, s.goal.valueText(beyond.Value))
	}
	return finding{reading: *b.meet, met: true, decided: decided}
}

// missBeyond returns a reading that misses the target on the far side of the boundary, or nil.
func (s *search) missBeyond(b bracket) *reading {
	for _, r := range s.sorted() {
		if b.miss != nil && s.goal.misses(r) && (r.at > b.meet.at) == (b.meet.at > b.miss.at) {
			return &r
		}
	}
	return nil
}

func (s *search) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}
