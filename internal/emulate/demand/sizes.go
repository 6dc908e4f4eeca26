package demand

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
)

// Sizes is a distribution of packet sizes: a mix of fixed ones, or else exponential.
type Sizes struct {
	Mix  []Share
	Mean float64 // bytes

	rounding float64 // by which an exponential variate must be smaller than Mean, to have that mean in whole bytes
}

// A Share is one size in a mix.
type Share struct {
	Size  uint32
	Share float64
}

// MixOf returns the distribution of these shares, which add up to 1.
func MixOf(mix ...Share) Sizes {
	s := Sizes{Mix: mix}
	for _, m := range mix {
		s.Mean += float64(m.Size) * m.Share
	}
	return s
}

// ExponentialSizes returns those that have a given mean once they are rounded to whole bytes, and to 1 at least.
func ExponentialSizes(mean float64) Sizes {
	if mean >= 100 { // the rounding adds under 0.005%
		return Sizes{Mean: mean}
	}
	low, high := 0.0, mean
	for range 50 {
		scale := (low + high) / 2
		half := math.Exp(-0.5 / scale)
		if rounded := half/(1-half*half) + 1 - half; rounded < mean {
			low = scale
		} else {
			high = scale
		}
	}
	return Sizes{Mean: mean, rounding: mean - low}
}

// Fixed reports whether there is only one size.
func (s *Sizes) Fixed() bool { return len(s.Mix) == 1 }

// Draw returns a size. An exponential one is rounded to whole bytes.
func (s *Sizes) Draw(stream *random.Stream) uint32 {
	if len(s.Mix) == 1 {
		return s.Mix[0].Size
	}
	return s.draw(stream)
}

func (s *Sizes) draw(stream *random.Stream) uint32 {
	if s.Mix == nil {
		return s.Exponential(stream.Exp())
	}
	u, last := stream.Float64(), len(s.Mix)-1
	for _, m := range s.Mix[:last] {
		if u -= m.Share; u < 0 {
			return m.Size
		}
	}
	return s.Mix[last].Size
}

// Exponential returns the exponential size that is so many means long.
func (s *Sizes) Exponential(means float64) uint32 {
	return max(uint32(means*(s.Mean-s.rounding)+0.5), 1)
}

// Max returns the largest size of a mix, and 0 for exponential sizes, which have none.
func (s *Sizes) Max() (size uint32) {
	for _, m := range s.Mix {
		size = max(size, m.Size)
	}
	return size
}

// Spread returns the second moment over the squared mean: 1 for a fixed size, 2 for exponential.
func (s *Sizes) Spread() (spread float64) {
	if s.Mix == nil {
		return 2
	}
	for _, m := range s.Mix {
		spread += m.Share * math.Pow(float64(m.Size)/s.Mean, 2)
	}
	return spread
}

// Occupancy returns the mean channel time that a packet needs, in picoseconds.
func (s *Sizes) Occupancy(t wire.Timing) (mean float64) {
	switch {
	case s.Mix != nil:
		for _, m := range s.Mix {
			mean += m.Share * float64(t.Occupancy(m.Size))
		}
		return mean
	case t.Bursts():
		return s.Mean * t.PerByte
	case t.Slot == 0:
		return s.Mean*t.PerByte + float64(t.Guard)
	case t.Packed:
		return s.Mean / float64(t.Payload) * float64(t.Slot)
	}
	return float64(t.Slot) / -math.Expm1(-float64(t.Payload)/s.Mean) // the count of slots is geometric
}
