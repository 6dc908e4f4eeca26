package solve

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Scale is the values of a key that a search may try.
type Scale struct {
	Key
	digits        int     // significant ones that a value has at most, unless the scale is whole
	whole         bool    // every value counts, however large
	origin, grain float64 // values are origin plus whole grains; any number if grain is 0
}

// NewScale returns the values that a key can have in a design, to so many digits.
func NewScale(key Key, d opsemu.Design, digits int) Scale {
	s, f := Scale{Key: key, digits: digits, whole: key.kind == count || key.kind == wholeOption}, d.Framing
	if key.kind != ratio && key.kind != rate && key.kind != option {
		s.grain = 1
	}
	step := func(origin, grain units.Time) { s.whole, s.origin, s.grain = true, float64(origin), float64(grain) }
	switch {
	case key.isDelayLine() && f.Slot > 0:
		step(0, f.Slot)
	case key.Path == "framing.slot" && f.Symbol > 0:
		step(f.Slot, f.Symbol)
	case key.Path == "framing.guard" && f.Symbol > 0:
		shared := new(big.Int).GCD(nil, nil, big.NewInt(int64(f.Symbol)), big.NewInt(int64(max(f.Gaps, 1))))
		step(f.Guard, f.Symbol/units.Time(shared.Int64()))
	}
	return s
}

// snap moves x to a whole grain, in the way that round does.
func (s Scale) snap(x float64, round func(float64) float64) float64 {
	if s.grain == 0 {
		return x
	}
	return s.origin + s.grain*round((x-s.origin)/s.grain)
}

// Near returns the value with the fewest digits that lies within reach of x, or else the nearest.
// Round values read well, and the best is often one of them.
func (s Scale) Near(x, reach float64) (value float64) {
	for digits := 1; digits <= s.digits || s.whole && digits <= 17; digits++ {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
		if value = s.snap(value, math.Round); math.Abs(value-x) <= reach {
			break
		}
	}
	return value
}

// along returns the point at a share of the way from a to b, in equal ratios if they lie far apart.
func (s Scale) along(a, b, share float64) float64 {
	shift := 0.0
	if s.whole {
		shift = s.grain
	}
	if low := min(a, b) + shift; low > 0 && (max(a, b)+shift)/low >= 50 {
		return (a+shift)*math.Pow((b+shift)/(a+shift), share) - shift
	}
	return a + (b-a)*share
}

// grid returns low, high and up to cells-1 values between them, in rising order.
func (s Scale) grid(low, high float64, cells int) []float64 {
	values := []float64{low, high}
	for i := 1.0; i < float64(cells); i++ {
		x := s.along(low, high, i/float64(cells))
		if s.grain > 0 && (high-low)/s.grain <= float64(cells) {
			x = low + i*s.grain
		}
		cell := s.along(low, high, (i+1)/float64(cells)) - s.along(low, high, i/float64(cells))
		if x = s.Near(x, cell/4); low < x && x < high {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// split tries a value between a and b, near the middle unless try refuses that as bad input.
// It returns false if there is none that try takes.
func (s Scale) split(a, b float64, try func(x float64) error) (x float64, ok bool, err error) {
	if s.grain == 0 && a*b == 0 && math.Abs(a+b) < 1e-6 { // digits put no end to halving here
		return 0, false, nil
	}
	for _, eighths := range []float64{4, 3, 5, 2, 6, 1, 7} {
		if x = s.Near(s.along(a, b, eighths/8), math.Abs(b-a)/8); x <= min(a, b) || x >= max(a, b) {
			continue
		}
		if err := try(x); !errors.Is(err, fault.ErrInput) {
			return x, err == nil, err
		}
	}
	return 0, false, nil
}

// Boundary narrows a value that misses and one that meets, in either order, until they are
// neighbours. It passes over values that meets refuses as bad input.
func (s Scale) Boundary(miss, meet float64, meets func(x float64) (bool, error)) (_, _ float64, err error) {
	for {
		var met bool
		x, ok, err := s.split(miss, meet, func(x float64) (err error) {
			met, err = meets(x)
			return err
		})
		switch {
		case !ok:
			return miss, meet, err
		case met:
			meet = x
		default:
			miss = x
		}
	}
}
