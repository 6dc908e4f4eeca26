package table

import (
	"bytes"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"opsemu.example/opsemu/units"
)

// An Instant is a reading of a clock that may count from an epoch, exact to the picosecond.
type Instant struct {
	Seconds  int64
	Fraction units.Time // of a second, with the sign of Seconds
}

// Sub returns t - earlier, and whether that is within units.MaxTime either way.
func (t Instant) Sub(earlier Instant) (units.Time, bool) {
	const limit = int64(units.MaxTime/units.Second) + 2
	seconds := t.Seconds - earlier.Seconds
	span := units.Time(seconds)*units.Second + t.Fraction - earlier.Fraction
	return span, -limit <= seconds && seconds <= limit && -units.MaxTime <= span && span <= units.MaxTime
}

// Since returns t - earlier, however long that is.
func (t Instant) Since(earlier Instant) units.Seconds {
	return units.Seconds(t.Seconds-earlier.Seconds) + (t.Fraction - earlier.Fraction).Seconds()
}

// Instant reads a time from the row.
func (r *Reader) Instant(f Field) Instant {
	const lastEpoch = 1e11 // seconds: the year 5138, or 1973 in milliseconds
	if r.IsDate(f) {
		return r.date(f)
	}
	text, u := r.number(f)
	whole, fraction, ok := fixedPoint(text, u.tens)
	if !ok || whole > lastEpoch || whole < -lastEpoch {
		r.Fail("the %s %.40q is thousands of years; if it is in a smaller unit, set traffic.time_unit, "+
			"or say so in a header, as in %[1]s_ms, %[1]s_us or %[1]s_ns", f.Name, r.Text(f))
		return Instant{}
	}
	return Instant{whole, units.Time(fraction)}
}

// Duration is the Field of a time that carries its unit, for a table without a Layout.
func Duration(index int) Field { return Field{Index: index, Name: "duration", measure: Time} }

// HasUnit reports whether a cell of the row ends in a letter, as a number with its unit does.
func (r *Reader) HasUnit(f Field) bool {
	last, _ := utf8.DecodeLastRune(r.Text(f))
	return unicode.IsLetter(last)
}

// Int reads a whole number from the row. It may be written as 12.0 or 1e+06.
func (r *Reader) Int(f Field) int64 {
	if value, ok := digitsOnly(r.Text(f)); ok && f.unit.tens == 0 && f.unit.twos == 0 {
		return value
	}
	value := r.Float(f)
	if math.Abs(value) > 1<<53 {
		r.Fail("the %s %.40q is too large; check the column", f.Name, r.Text(f))
		return 0
	}
	// A unit's factor leaves a rounding error: 1.1 kB is a whole number of bytes.
	nearest := math.Round(value)
	if math.Abs(value-nearest) > 1e-14*math.Abs(value) {
		r.Fail("the %s %.40q is not a whole number; round it, or check the order of the columns", f.Name, r.Text(f))
	}
	return int64(nearest)
}

// Float reads a finite number from the row.
func (r *Reader) Float(f Field) float64 {
	text, u := r.number(f)
	value, err := strconv.ParseFloat(string(text), 64)
	if u.tens < 0 {
		value /= math.Pow10(-u.tens)
	} else {
		value *= math.Pow10(u.tens)
	}
	if value = math.Ldexp(value, u.twos); err != nil || math.IsInf(value, 0) {
		r.Fail("the %s %.40q is too large; check the column", f.Name, r.Text(f))
		return 0
	}
	return value
}

// HasDecimals reports whether a cell is written as a number that is not whole, with no unit after it.
func (r *Reader) HasDecimals(f Field) bool {
	if _, whole := digitsOnly(r.Text(f)); whole {
		return false
	}
	f.unit = unit{}
	text, _ := r.number(f)
	_, fraction, _ := fixedPoint(text, 0)
	return fraction != 0 && endsInDigit(r.Text(f))
}

// Weight is the Field of a number that may be a percentage, for a table without a Layout.
func Weight(index int) Field { return Field{Index: index, Name: "value", measure: Share} }

// IsNumber reports whether a cell of the row is a number, rather than a label.
func (r *Reader) IsNumber(f Field) bool {
	_, ok := parseSpelling(r.Text(f), f.measure)
	return ok
}

func digitsOnly(text []byte) (value int64, ok bool) {
	for _, c := range text {
		if !isDigit(c) {
			return 0, false
		}
		value = value*10 + int64(c-'0')
	}
	return value, len(text) > 0 && len(text) < 16
}

var powersOfTen = func() (powers [18]int64) {
	for i := range powers {
		powers[i] = int64(math.Pow10(i))
	}
	return powers
}()

// fixedPoint splits text * 10^tens into its whole part and twelve decimals, rounded. A float64
// would lose the nanoseconds of an epoch time. The text is what number returns.
func fixedPoint(text []byte, tens int) (whole, fraction int64, ok bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if at := bytes.IndexByte(text, 'e'); at >= 0 {
		exponent, _ := strconv.Atoi(string(text[at+1:]))
		text, tens = text[:at], tens+exponent
	}
	place := bytes.IndexByte(text, '.')
	if place < 0 {
		place = len(text)
	}
	place += tens
	for _, c := range text {
		if c == '.' {
			continue
		}
		place--
		switch digit := int64(c - '0'); {
		case digit == 0:
		case place >= len(powersOfTen):
			return 0, 0, false
		case place >= 0:
			whole += digit * powersOfTen[place]
		case place >= -12:
			fraction += digit * powersOfTen[12+place]
		case place == -13 && digit >= 5:
			fraction++
		}
	}
	if negative {
		return -whole, -fraction, true
	}
	return whole, fraction, true
}
