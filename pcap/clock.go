package pcap

import "opsemu.example/opsemu/units"

// enoughChanges is how often the gap must change before a common divisor is taken for the clock's.
// Random gaps share a factor by chance about once in 2^enoughChanges files.
const enoughChanges = 20

// A clock infers its tick from the gaps between packets. Files often declare a finer one than they
// have, as when microseconds were converted to a nanosecond format.
type clock struct {
	divisor units.Time // the greatest, of all gaps so far
	last    units.Time
	changes int64 // evenly paced packets say nothing about the clock
}

func (c *clock) observe(gap units.Time) {
	if gap == c.last || gap == 0 || gap > units.MaxTime {
		return
	}
	c.last = gap
	c.changes++
	for rest := c.divisor; rest != 0; { // Euclid's algorithm: one division once it has settled
		gap, rest = rest, gap%rest
	}
	c.divisor = gap
}

// tick is 0 if the gaps do not show it.
func (c *clock) tick() units.Time {
	if c.changes < enoughChanges {
		return 0
	}
	return min(c.divisor, units.Second)
}
