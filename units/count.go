package units

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Count is a whole number of things.
type Count int64

// String gives c exactly, with a suffix if it is round: 10M.
func (c Count) String() string {
	for _, prefix := range []string{"T", "G", "M"} {
		if factor := Count(prefixes[strings.ToLower(prefix)]); c != 0 && c%factor == 0 {
			return strconv.FormatInt(int64(c/factor), 10) + prefix
		}
	}
	return strconv.FormatInt(int64(c), 10)
}

// UnmarshalText reads a count such as 16, 10M or 1e7.
func (c *Count) UnmarshalText(text []byte) error {
	number, unit, err := split(string(text), "16 or 10M")
	if err != nil {
		return err
	}
	factor, ok := prefixes[strings.ToLower(unit)]
	if !ok {
		return fmt.Errorf("%q is not a count; write one like 16 or 10M", text)
	}
	value, err := whole(number.Mul(number, big.NewRat(factor, 1)), string(text), "a whole number")
	*c = Count(value)
	return err
}

// UnmarshalJSON reads a number, or a string as UnmarshalText does.
func (c *Count) UnmarshalJSON(data []byte) error { return c.UnmarshalText(unquoted(data)) }

// Limit is a count that may be Unlimited.
type Limit int64

// Unlimited is the Limit that nothing reaches.
const Unlimited Limit = math.MaxInt64

// String gives the count, or "unlimited".
func (l Limit) String() string {
	if l == Unlimited {
		return "unlimited"
	}
	return strconv.FormatInt(int64(l), 10)
}

// UnmarshalText reads a count or the word "unlimited".
func (l *Limit) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), Unlimited.String()) {
		*l = Unlimited
		return nil
	}
	if err := (*Count)(l).UnmarshalText(text); err != nil {
		return fmt.Errorf(`%w, or write "unlimited"`, err)
	}
	return nil
}

// MarshalJSON writes a number, or the string "unlimited".
func (l Limit) MarshalJSON() ([]byte, error) {
	if l == Unlimited {
		return strconv.AppendQuote(nil, l.String()), nil
	}
	return []byte(l.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Limit) UnmarshalJSON(data []byte) error { return l.UnmarshalText(unquoted(data)) }

// Ratio is a number without a unit: a load, a share, a factor.
type Ratio float64

// String gives r exactly.
func (r Ratio) String() string { return strconv.FormatFloat(float64(r), 'g', -1, 64) }

// UnmarshalText reads a ratio such as 0.8 or 80%.
func (r *Ratio) UnmarshalText(text []byte) error {
	number, unit, err := split(string(text), "0.8 or 80%")
	if err != nil {
		return err
	}
	if unit == "%" {
		number.Quo(number, big.NewRat(100, 1))
	} else if unit != "" {
		return fmt.Errorf("%q is not a plain number; write one like 0.8 or 80%%", text)
	}
	value, err := nearest(number, string(text))
	*r = Ratio(value)
	return err
}

// UnmarshalJSON reads a number, or a string as UnmarshalText does.
func (r *Ratio) UnmarshalJSON(data []byte) error { return r.UnmarshalText(unquoted(data)) }

func unquoted(data []byte) []byte { return []byte(strings.Trim(string(data), `"`)) }
