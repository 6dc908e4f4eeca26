package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
)

// maxDesigns is the size of the largest space.
const maxDesigns = 100_000

// A place holds a value for each key of a search.
type place [maxKeys]float64

// A candidate is one design of a space, and what is known of it.
type candidate struct {
	at      place
	refusal error // why it cannot be run

	// constants are its derived figures that need no run.
	constants map[string]float64
	// readings has one for each goal that needs a model or a run, or is nil until it is read. A model may
	// rule it out by one goal, and leave the others' readings empty.
	readings []reading
	result   *opsemu.Result // of its run, or else of its models
	// undecided says that the longest runs left it open.
	undecided bool
	// witness is the design that last ruled it out by a trend.
	witness *candidate
}

// An axis is the values of one key in a space, in rising order.
type axis struct {
	span
	values []float64
	listed bool // it has every value that the key can have, and not a sample
}

// A space is the designs that some keys' values make.
type space struct {
	design     opsemu.Design
	axes       []axis
	candidates []*candidate
	byPlace    map[place]*candidate
}

// newSpace lays out every whole value of each key that has such, and a sample of the others.
func newSpace(ctx context.Context, d opsemu.Design, spans []span) (*space, error) {
	s := &space{design: d, byPlace: map[place]*candidate{}}
	const mostAlone = 1000 // a key that is searched alone is sampled past this
	cells := 64
	for _, span := range spans {
		a := axis{span: span, listed: span.whole && (len(spans) > 1 || span.count() <= mostAlone)}
		if !a.listed {
			cells = max(cells/2, 8)
		}
		s.axes = append(s.axes, a)
	}
	size := 1.0
	for i, a := range s.axes {
		if a.listed {
			size *= a.count()
		} else {
			s.axes[i].values = a.grid(a.low, a.high, cells)
			size *= float64(len(s.axes[i].values))
		}
	}
	if size > maxDesigns {
		widest := slices.MaxFunc(s.axes, func(a, b axis) int { return cmp.Compare(a.listedCount(), b.listedCount()) })
		return nil, fault.Key(widest.Path, "the ranges make %.0f designs, past the limit of 100,000 runs", size).
			Advise("narrow a --range, or fix a key with --set")
	}
	var ends, all [][]float64
	for i, a := range s.axes {
		for step := 0.0; a.listed && step < a.count(); step++ {
			s.axes[i].values = append(s.axes[i].values, a.low+step*a.grain)
		}
		ends, all = append(ends, []float64{a.low, a.high}), append(all, s.axes[i].values)
	}
	if _, err := s.add(ctx, ends); err != nil {
		return nil, err
	}
	if err := s.checkEnds(); err != nil {
		return nil, err
	}
	_, err := s.add(ctx, all)
	return s, err
}

func (a axis) listedCount() float64 {
	if a.listed {
		return a.count()
	}
	return 0
}

// checkEnds refuses an end of a range that no corner of the space can have.
func (s *space) checkEnds() error {
	for k, a := range s.axes {
		for _, end := range []float64{a.low, a.high} {
			at := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool { return c.at[k] != end })
			if !slices.ContainsFunc(at, func(c *candidate) bool { return c.refusal == nil }) {
				return fmt.Errorf("with %s, %w", s.words(at[0]), at[0].refusal)
			}
		}
	}
	return nil
}

// add takes in each new combination of some values of the keys, and reports whether there was one.
func (s *space) add(ctx context.Context, values [][]float64) (grew bool, err error) {
	places := []place{{}}
	for k, own := range values {
		var wider []place
		for _, at := range places {
			for _, at[k] = range own {
				wider = append(wider, at)
			}
		}
		places = wider
	}
	var fresh []*candidate
	for _, at := range places {
		if s.byPlace[at] == nil {
			s.byPlace[at] = &candidate{at: at}
			fresh = append(fresh, s.byPlace[at])
		}
	}
	err = pool.Each(ctx, len(fresh), pool.Size, func(ctx context.Context, _, i int) error {
		c := fresh[i]
		d, err := s.designOf(c)
		if err == nil {
			c.constants, err = d.Constants(ctx)
		}
		if errors.Is(err, fault.ErrInput) {
			c.refusal, err = err, nil
		}
		return errors.Join(err, ctx.Err())
	})
	if err != nil {
		return false, err
	}
	s.candidates = append(s.candidates, fresh...)
	return fresh != nil, nil
}

// refine halves the steps of each sampled key on both sides of a design, down to a share of its
// value. It reports whether that gave new designs.
func (s *space) refine(ctx context.Context, around *candidate, share float64) (grew bool, err error) {
	values := make([][]float64, len(s.axes))
	for k := range s.axes {
		a, x := &s.axes[k], around.at[k]
		if values[k] = []float64{x}; a.listed {
			values[k] = a.values
			continue
		}
		for _, side := range a.beside(x) {
			between, ok, _ := a.split(x, side, func(float64) error { return nil })
			if ok && math.Abs(side-x) > share*math.Abs(x) {
				values[k] = append(values[k], between)
			}
		}
		a.values = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.values, values[k]))))
	}
	return s.add(ctx, values)
}

// beside returns the values on each side of x.
func (a axis) beside(x float64) []float64 {
	i, _ := slices.BinarySearch(a.values, x)
	return slices.Concat(a.values[max(i-1, 0):i], a.values[i+1:min(i+2, len(a.values))])
}

// along returns the designs that differ from c in key k alone, and have some values of it.
func (s *space) along(c *candidate, k int, values ...float64) (designs []*candidate) {
	at := c.at
	for _, at[k] = range values {
		if other := s.byPlace[at]; other != nil {
			designs = append(designs, other)
		}
	}
	return designs
}

// near reports whether two designs are so alike that runs need not tell them apart.
func (s *space) near(a, b *candidate, share float64) bool {
	for k, axis := range s.axes {
		if a.at[k] != b.at[k] && (axis.listed || math.Abs(a.at[k]-b.at[k]) > share*math.Abs(a.at[k])) {
			return false
		}
	}
	return true
}

// changes returns a design's values as --set takes them.
func (s *space) changes(c *candidate) (changes []string) {
	for k, a := range s.axes {
		changes = append(changes, a.Set(c.at[k]))
	}
	return changes
}

func (s *space) words(c *candidate) string { return show.List(s.changes(c)) }

func (s *space) designOf(c *candidate) (opsemu.Design, error) { return s.design.With(s.changes(c)...) }
