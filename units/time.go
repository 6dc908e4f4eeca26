package units

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Time is a moment or a span of simulated time, in picoseconds.
type Time int64

// Common spans of time.
const (
	Picosecond  Time = 1
	Nanosecond       = 1000 * Picosecond
	Microsecond      = 1000 * Nanosecond
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond

	// MaxTime is the longest time that can be simulated: 100 days.
	MaxTime = 100 * 86400 * Second
)

var timeUnits = map[string]Time{
	"ps": Picosecond, "ns": Nanosecond, "us": Microsecond, "µs": Microsecond, "μs": Microsecond,
	"ms": Millisecond, "s": Second, "sec": Second, "min": 60 * Second, "h": 3600 * Second, "d": 86400 * Second,
}

// Seconds converts t.
func (t Time) Seconds() Seconds { return Seconds(float64(t) / float64(Second)) }

// String gives t exactly, in the largest unit that it fills: 1.2us.
func (t Time) String() string {
	for _, name := range []string{"s", "ms", "us", "ns"} {
		if unit := timeUnits[name]; t >= unit {
			digits := big.NewRat(int64(t), int64(unit)).FloatString(12)
			return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + name
		}
	}
	if t == 0 {
		return "0s"
	}
	return strconv.FormatInt(int64(t), 10) + "ps"
}

// MarshalText writes t as String does.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a time such as 120ns, to the nearest picosecond.
func (t *Time) UnmarshalText(text []byte) error {
	return t.read(string(text), "time", "120ns or 1.2us", nil)
}

func (t *Time) read(text, kind, example string, lengths map[string]*big.Rat) error {
	ps, err := measure(text, kind, example, func(unit string) (*big.Rat, error) {
		unit = strings.ToLower(unit)
		if factor, ok := timeUnits[unit]; ok {
			return big.NewRat(int64(factor), 1), nil
		}
		return lengths[unit], nil
	})
	if err != nil {
		return err
	}
	rounded, err := strconv.ParseInt(ps.FloatString(0), 10, 64)
	switch {
	case err != nil || Time(rounded) > MaxTime:
		return fmt.Errorf("%s is past the limit of 100 days; shorten it", text)
	case rounded == 0 && ps.Sign() != 0:
		return fmt.Errorf("%s is below the clock's tick; write 0 or at least 1ps", text)
	}
	*t = Time(rounded)
	return nil
}

// Delay is the time that light takes through a fibre. It may be written as a time, or as a
// length at 4.897 ns a metre (group index 1.468).
type Delay Time

var lengthUnits = map[string]*big.Rat{
	"mm": big.NewRat(4897, 1000), "cm": big.NewRat(4897, 100), "m": big.NewRat(4897, 1), "km": big.NewRat(4897_000, 1),
}

// String gives d as a time.
func (d Delay) String() string { return Time(d).String() }

// MarshalText writes d as a time.
func (d Delay) MarshalText() ([]byte, error) { return Time(d).MarshalText() }

// UnmarshalText reads a time such as 120ns or a length such as 2km.
func (d *Delay) UnmarshalText(text []byte) error {
	return (*Time)(d).read(string(text), "time or fibre length", "120ns or 24.5m", lengthUnits)
}

// Seconds is a time that was measured or calculated. In JSON it is a plain number.
type Seconds float64

// Time rounds s to the nearest picosecond, and to MaxTime at most.
func (s Seconds) Time() Time {
	return Time(math.Round(min(float64(s)*float64(Second), float64(MaxTime))))
}

// IsEndless reports whether s is infinite, as is the time of a flow that never completes.
func (s Seconds) IsEndless() bool { return math.IsInf(float64(s), 1) }

// MarshalJSON writes a number, or null for an endless time.
func (s Seconds) MarshalJSON() ([]byte, error) {
	if s.IsEndless() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Seconds) UnmarshalJSON(text []byte) error {
	*s = Seconds(math.Inf(1)) // which null leaves as it is
	return json.Unmarshal(text, (*float64)(s))
}

// String gives s to four digits in a readable unit: 162.5 ns. Unlike the others, it rounds.
func (s Seconds) String() string {
	switch {
	case s == 0:
		return "0"
	case s.IsEndless():
		return "never"
	}
	scale, name := 1.0, "s"
	for _, smaller := range []string{"ms", "µs", "ns", "ps"} {
		if math.Abs(float64(s))*scale >= 0.99995 {
			break
		}
		scale, name = scale*1000, smaller
	}
	if value := float64(s) * scale; math.Abs(value) < 9999.5 {
		return fmt.Sprintf("%.4g %s", value, name)
	}
	return fmt.Sprintf("%.0f s", float64(s))
}
