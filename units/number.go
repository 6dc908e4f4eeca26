package units

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"unicode"
)

var (
	quantity     = regexp.MustCompile(`^([-+]?)([0-9.,]*[0-9]\.?)([eE][-+]?[0-9]{1,3})?([^0-9]*)$`)
	thousands    = regexp.MustCompile(`^[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?$`)
	digitGroups  = regexp.MustCompile(`^[1-9][0-9]{0,2}([\p{Zs}_'][0-9]{3})+`)
	spaceForUnit = regexp.MustCompile(`\p{Zs}+([^0-9])`)
)

// split reads text as an exact number that is not negative, and the unit that follows it.
// The example goes into errors.
func split(text, example string) (number *big.Rat, unit string, err error) {
	tidy := digitGroups.ReplaceAllStringFunc(strings.TrimSpace(text), digitsOf)
	parts := quantity.FindStringSubmatch(spaceForUnit.ReplaceAllString(tidy, "$1"))
	if parts == nil || len(text) > 100 {
		return nil, "", fmt.Errorf("cannot read %.40q; write it like %s", text, example)
	}
	sign, digits, exponent := parts[1], parts[2], parts[3]
	if thousands.MatchString(digits) {
		plain := strings.ReplaceAll(digits, ",", "")
		if len(digits)-len(plain) == 1 && !strings.Contains(digits, ".") {
			decimal := strings.TrimSuffix(strings.TrimRight(strings.Replace(digits, ",", ".", 1), "0"), ".")
			return nil, "", fmt.Errorf("the comma in %q is ambiguous; write %s or %s", text, plain, decimal)
		}
		digits = plain
	}
	number, ok := new(big.Rat).SetString(strings.Replace(digits, ",", ".", 1) + exponent)
	if !ok {
		return nil, "", fmt.Errorf("cannot read %q; write it like %s", text, example)
	}
	if sign == "-" && number.Sign() != 0 {
		return nil, "", fmt.Errorf("%s is negative; write a value like %s", text, example)
	}
	return number, parts[4], nil
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// measure reads a number with a unit, and multiplies it by the factor that scale gives the unit.
// Only zero may come without one.
func measure(text, kind, example string, scale func(unit string) (*big.Rat, error)) (*big.Rat, error) {
	number, unit, err := split(text, example)
	switch {
	case err != nil:
		return nil, err
	case unit == "" && number.Sign() == 0:
		return number, nil
	case unit == "":
		return nil, fmt.Errorf("%s has no unit; write a %s like %s", text, kind, example)
	}
	factor, err := scale(unit)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", text, err)
	}
	if factor == nil {
		return nil, fmt.Errorf("%q is not a %s; write one like %s", text, kind, example)
	}
	return number.Mul(number, factor), nil
}

// whole returns number if it is an integer that fits.
func whole(number *big.Rat, text, what string) (int64, error) {
	if !number.IsInt() {
		return 0, fmt.Errorf("%s is not %s; round it", text, what)
	}
	if !number.Num().IsInt64() {
		return 0, fmt.Errorf("%s is too large", text)
	}
	return number.Num().Int64(), nil
}

// nearest returns the float closest to number, unless that is infinite or has lost all of it.
func nearest(number *big.Rat, text string) (float64, error) {
	value, exact := number.Float64()
	if math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is too large", text)
	}
	if value == 0 && !exact {
		return 0, fmt.Errorf("%s is too small to tell from 0", text)
	}
	return value, nil
}

var prefixes = map[string]int64{
	"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12,
	"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
}
