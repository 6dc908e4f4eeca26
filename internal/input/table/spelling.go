package table

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// A spelling is a number taken apart: -1.234,5e-3 ns.
type spelling struct {
	negative bool
	digits   []byte // with their marks
	exponent []byte // after the e
	unit     unit
	hasUnit  bool

	// last is the place of the last point or comma in digits, or -1, and mark is the decimal mark
	// that the number proves, if it proves one. In 1,500 the comma could be either.
	last int
	mark byte
}

func parseSpelling(text []byte, measure Measure) (s spelling, ok bool) {
	if len(text) > 0 && !isDigit(text[0]) {
		sign, size := utf8.DecodeRune(text)
		if s.negative = sign == '-' || sign == '−'; s.negative || sign == '+' {
			text = text[size:]
		}
	}
	end, marks, grouped := scanDigits(text)
	s.digits, text = text[:end], text[end:]
	if end == marks {
		return s, false
	}
	s.exponent, text = cutExponent(text)
	if len(text) > 0 {
		s.unit, s.hasUnit = cellUnit(bytes.TrimSpace(text))
		if !s.hasUnit || s.unit.measure != measure || s.unit.refused || s.unit.packets {
			return s, false
		}
	}
	return s, s.readMarks(marks, grouped)
}

// scanDigits finds the end of the digits, counts their points and commas, and reports whether
// spaces or apostrophes group them.
func scanDigits(text []byte) (end, marks int, grouped bool) {
	for ; end < len(text); end++ {
		switch c := text[end]; {
		case isDigit(c):
		case c == '.' || c == ',':
			marks++
		default:
			gap, size := utf8.DecodeRune(text[end:])
			if end == 0 || marks > 0 || !slices.Contains(groupGaps, gap) || leadingDigits(text[end+size:]) != 3 {
				return end, marks, grouped
			}
			end, grouped = end+size, true
		}
	}
	return end, marks, grouped
}

var groupGaps = []rune(" '’_\u00a0\u2009\u202f")

func leadingDigits(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func cutExponent(text []byte) (exponent, rest []byte) {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return nil, text
	}
	end := 1
	if text[1] == '-' || text[1] == '+' {
		end++
	}
	if n := leadingDigits(text[end:]); n >= 1 && n <= 3 {
		return text[1 : end+n], text[end+n:]
	}
	return nil, text
}

func cellUnit(name []byte) (unit, bool) {
	u, ok := knownUnits[string(bytes.ToLower(name))]
	return u, ok && !bytes.HasSuffix(name, []byte("b")) // a small b may be bits or bytes
}

// readMarks sets last and mark, and reports whether the marks make sense.
func (s *spelling) readMarks(marks int, grouped bool) bool {
	if s.last = -1; marks == 0 {
		return true
	}
	s.last = max(bytes.LastIndexByte(s.digits, '.'), bytes.LastIndexByte(s.digits, ','))
	final := s.digits[s.last]
	switch {
	case marks == 1 && !grouped && s.exponent == nil && inThrees(s.digits, final):
	case marks == 1:
		s.mark = final
	case inThrees(s.digits, final):
		s.mark = otherMark(final)
	case inThrees(s.digits[:s.last], otherMark(final)):
		s.mark = final
	default:
		return false
	}
	return true
}

// inThrees reports whether mark could be grouping the thousands of digits.
func inThrees(digits []byte, mark byte) bool {
	n := leadingDigits(digits)
	if n < 1 || n > 3 || digits[0] == '0' {
		return false
	}
	for digits = digits[n:]; len(digits) > 0; digits = digits[4:] {
		if digits[0] != mark || leadingDigits(digits[1:]) != 3 {
			return false
		}
	}
	return true
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// learnMark looks ahead for a number that proves the decimal mark, in the given fields or in any.
func (r *Reader) learnMark(fields []Field) {
	r.mark = 0
	for _, row := range r.ahead(r.start) {
		for i, cell := range row {
			wanted := fields == nil || slices.ContainsFunc(fields,
				func(f Field) bool { return f.Index == i && f.measure != Count })
			if s, ok := parseSpelling(cell, Share); wanted && ok && s.mark != 0 {
				r.mark = s.mark
				return
			}
		}
	}
}

// number returns a cell as digits with at most a minus, a point and an e, and its unit.
// After an error it returns zero.
func (r *Reader) number(f Field) ([]byte, unit) {
	text := r.Text(f)
	if r.isPlain(text) {
		return text, f.unit
	}
	s, ok := parseSpelling(text, f.measure)
	if !ok {
		r.failNumber(f)
	}
	if !ok || s.last >= 0 && !r.settleMark(s, f) {
		return []byte("0"), unit{}
	}
	if !s.hasUnit {
		s.unit = f.unit
	}
	r.plain = r.plain[:0]
	if s.negative {
		r.plain = append(r.plain, '-')
	}
	for _, c := range s.digits {
		if isDigit(c) {
			r.plain = append(r.plain, c)
		} else if c == r.mark {
			r.plain = append(r.plain, '.')
		}
	}
	if s.exponent != nil {
		r.plain = append(append(r.plain, 'e'), s.exponent...)
	}
	return r.plain, s.unit
}

// isPlain reports whether text needs no tidying, as in nearly every row of a large file.
func (r *Reader) isPlain(text []byte) bool {
	n := leadingDigits(text)
	return n > 0 && (n == len(text) || r.mark == '.' && text[n] == '.' && n+1+leadingDigits(text[n+1:]) == len(text))
}

// settleMark holds a file to one decimal mark.
func (r *Reader) settleMark(s spelling, f Field) bool {
	switch {
	case s.mark != 0 && r.mark == otherMark(s.mark):
		r.Fail("the %s %.40q does not go with the decimal mark %q of other numbers; use one mark throughout", f.Name,
			r.Text(f), r.mark)
		return false
	case s.mark != 0:
		r.mark = s.mark
	case r.mark != 0:
	case s.digits[s.last] == '.' && r.separator != semicolon:
		r.mark = '.'
	default:
		before, after := s.digits[:s.last], s.digits[s.last+1:]
		r.Fail("the %s %q is ambiguous: its %q may mark decimals or thousands; write %s%s or %[4]s.%[5]s0", f.Name,
			r.Text(f), s.digits[s.last], before, after)
		return false
	}
	return true
}

func (r *Reader) failNumber(f Field) {
	switch text := r.Text(f); {
	case len(text) == 0:
		r.Fail("the %s in column %d is missing; fill it in, or put # before the row", f.Name, f.Index+1)
	case f.measure == Time && bytes.ContainsRune(text, ':'):
		r.failDate(f)
	case r.rows <= 1 && r.header == 0:
		r.Fail("the %s %.40q is not a number; mend it, or put # before the line if it is a title", f.Name, text)
	default:
		r.Fail("the %s %.40q is not a number; mend it, or put # before the row", f.Name, text)
	}
}
