package solve

import (
	"errors"
	"math"

	"opsemu.example/opsemu/internal/fault"
)

// Reach goes from a value that misses towards end, in strides that double, and returns the first
// value that meets with the last that misses. It suits a boundary that is likely to be near, since
// the first stride is the least that the scale allows. It returns false if even end misses.
func (s Scale) Reach(from, end float64, meets func(x float64) (bool, error)) (miss, meet float64, ok bool, err error) {
	miss, way := from, math.Copysign(1, end-from)
	for x, stride := from, way; x != end; stride *= 2 {
		next := from + stride*s.grain
		if !s.whole {
			next = from * math.Exp(stride*math.Pow10(-s.digits))
		}
		if next = s.Near(next, 0); way*next > way*end {
			next = end
		}
		if way*next <= way*x {
			continue
		}
		x = next
		switch met, err := meets(x); {
		case errors.Is(err, fault.ErrInput):
		case err != nil:
			return 0, 0, false, err
		case met:
			miss, meet, err = s.Boundary(miss, x, meets)
			return miss, meet, err == nil, err
		default:
			miss = x
		}
	}
	return miss, end, false, nil
}
