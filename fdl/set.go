package fdl

import (
	"math"
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Set is the delays that a packet can be given. They always include 0.
type Set struct {
	delays  []units.Time
	longest units.Time
	step    units.Time // if the delays are its multiples
	inverse uint64     // 2^64/step, rounded up: multiplying is faster than dividing
}

// Set returns the delays. A nil section is bufferless, and has only 0.
func (c *Config) Set() *Set {
	delays := []units.Time{0}
	if c != nil {
		for _, delay := range c.Delays {
			delays = append(delays, units.Time(delay))
		}
		for i := units.Count(1); c.Lines != nil && i <= *c.Lines; i++ {
			delays = append(delays, units.Time(i)*units.Time(c.Step))
		}
	}
	slices.Sort(delays)
	delays = slices.Compact(delays)
	s := &Set{delays: delays, longest: delays[len(delays)-1], step: 2}
	if len(delays) > 1 {
		s.step = delays[1]
	}
	for i, delay := range delays {
		if delay != units.Time(i)*s.step {
			s.step = 0
		}
	}
	// The inverse must fit a word, and its rounding must never add up to a whole step.
	if high, _ := bits.Mul64(uint64(s.longest)+uint64(s.step), uint64(s.step)); high > 0 || s.step < 2 {
		s.step = 0
	} else {
		s.inverse = math.MaxUint64/uint64(s.step) + 1
	}
	return s
}

// Delays returns the delays in rising order.
func (s *Set) Delays() []units.Time { return slices.Clone(s.delays) }

// Cover returns the shortest delay that is at least wait, or false if even the longest is not.
func (s *Set) Cover(wait units.Time) (units.Time, bool) {
	if wait > s.longest {
		return 0, false
	}
	if s.step == 0 {
		return s.search(wait), true
	}
	return s.roundUp(wait), true
}

// roundUp is Cover for a set with a step, and a wait that it covers.
func (s *Set) roundUp(wait units.Time) units.Time {
	steps, _ := bits.Mul64(uint64(max(wait, 0)+s.step-1), s.inverse)
	return units.Time(steps) * s.step
}

func (s *Set) search(wait units.Time) units.Time {
	i, _ := slices.BinarySearch(s.delays, wait)
	return s.delays[i]
}

// schedulers holds the constructor of each Scheduler.
var schedulers = map[Scheduler]func(set *Set, wavelengths int) wire.Scheduler{
	Horizon:     func(set *Set, wavelengths int) wire.Scheduler { return newHorizon(set, wavelengths) },
	VoidFilling: newVoids,
}

// Traits describes a valid section. A nil one is bufferless. It is for opsemu's own packages.
func (c *Config) Traits() (lines part.Lines) {
	set, build := c.Set(), schedulers[Horizon]
	if c != nil && c.Scheduler != "" {
		build = schedulers[c.Scheduler]
	}
	if build != nil {
		lines.NewScheduler = func(wavelengths int) wire.Scheduler { return build(set, wavelengths) }
	}
	return lines
}
