// Package show words results for people: readable numbers, sentences, and the terminal's tables.
package show

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

// Value gives a figure of q in a readable unit, or a dash if there is none.
func Value(q opsemu.Quantity, value *float64) string {
	switch {
	case value == nil:
		return "-"
	case q.IsTime():
		return units.Seconds(*value).String()
	case q.IsDerived():
		return number(*value)
	}
	return Ratio(*value)
}

// number gives four digits, or all those of a whole number that a price may be: 8, 12.25, 104250.
func number(x float64) string {
	switch size := math.Abs(x); {
	case size >= 1000 && size < 1e9:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case size >= 0.1 && size < 1000:
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return Ratio(x)
}

// Ratio gives three digits: 0.537, or 2.44e-2 for what is small.
func Ratio(x float64) string {
	if size := math.Abs(x); x == 0 {
		return "0"
	} else if size >= 0.09995 && size < 999.5 {
		return strings.TrimSuffix(fmt.Sprintf("%#.3g", x), ".")
	}
	digits, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', 2, 64), "e")
	exponent, _ := strconv.Atoi(power)
	return fmt.Sprintf("%se%d", digits, exponent)
}

// Measured gives a measurement with its interval, in the shortest form that is true to it.
func Measured(q opsemu.Quantity, m opsemu.Metric) string {
	value := Value(q, m.Measured)
	if m.CI95 == nil || m.CI95[0] == m.CI95[1] {
		return value
	}
	low, high := m.CI95[0], m.CI95[1]
	if *m.Measured == 0 && low >= 0 {
		return "0, below " + Value(q, &high)
	}
	if half := max(high-*m.Measured, *m.Measured-low) / math.Abs(*m.Measured); half < 0.3 {
		return value + " ± " + Percent(half)
	}
	return fmt.Sprintf("%s (%s to %s)", value, Value(q, &low), Value(q, &high))
}

// Quantiles gives a distribution's p50, p95, p99, p99.9 and maximum.
func Quantiles(q opsemu.Quantiles) []string {
	return []string{q.P50.String(), q.P95.String(), q.P99.String(), q.P999.String(), q.Max.String()}
}

// Percent gives a share with one digit if it is under 1%, and two up to 100%.
func Percent(share float64) string {
	switch percent := 100 * share; {
	case percent < 0.01:
		return "0.01%"
	case percent < 0.95:
		return fmt.Sprintf("%.1g%%", percent)
	case percent < 9.95:
		return fmt.Sprintf("%.1f%%", percent)
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

// Gap says how far a value is from the truth: -25%, or 12x low. It is empty if they are as good as
// equal, or if the truth is 0.
func Gap(value, truth float64) string {
	switch ratio := value / truth; {
	case truth == 0 || math.Abs(ratio-1) < 0.005:
		return ""
	case ratio >= 10:
		return factor(ratio) + " high"
	case ratio > 0 && ratio <= 0.1:
		return factor(1/ratio) + " low"
	default:
		return fmt.Sprintf("%+.0f%%", 100*(ratio-1))
	}
}

func factor(x float64) string {
	if x < 1e4 {
		return fmt.Sprintf("%.0fx", x)
	}
	if math.IsInf(x, 0) {
		return "over 1e308x"
	}
	return Ratio(x) + "x"
}

// Count gives a number of things: 4,631 or 10.0 M.
func Count(n int64) string { return Amount(float64(n)) }

// Amount is Count for numbers that may not fit an integer.
func Amount(n float64) string {
	switch {
	case n >= 1e15:
		return Ratio(n)
	case n >= 999_500:
		power := min(int(math.Log10(n/0.9995)/3), 4)
		return fmt.Sprintf("%.3g %c", n/math.Pow(1000, float64(power)), " kMGT"[power])
	case n >= 1000:
		return fmt.Sprintf("%d,%03d", int(n)/1000, int(n)%1000)
	}
	return fmt.Sprint(int(n))
}

// Size writes a number of bytes in the largest unit that keeps it whole: 1500 B, 150 kB.
func Size(size units.Size) string {
	prefixes := []string{"", "k", "M", "G", "T"}
	for size > 0 && size%1000 == 0 && len(prefixes) > 1 {
		size, prefixes = size/1000, prefixes[1:]
	}
	return fmt.Sprintf("%d %sB", int64(size), prefixes[0])
}

// Plural counts a noun: 1 wavelength, 4 wavelengths.
func Plural[N ~int | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(int64(n)) + " " + noun + "s"
}

// Text keeps a user's words from steering the terminal, or the program that opens a file.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

// width is where prose wraps.
const width = 96

// Wrap breaks a paragraph into lines. The first starts with lead, and the others line up under it.
func Wrap(lead, text string) string {
	var lines strings.Builder
	line := lead
	for i, word := range strings.Fields(Text(text)) {
		if i > 0 && len([]rune(line+word)) > width {
			lines.WriteString(strings.TrimRight(line, " ") + "\n")
			line = strings.Repeat(" ", len(lead))
		}
		line += word + " "
	}
	return lines.String() + strings.TrimRight(line, " ") + "\n"
}
