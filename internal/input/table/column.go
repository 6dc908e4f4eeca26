package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Measure is what a column holds, and so which units it may be written in.
type Measure int

// The measures. Times are read in seconds, sizes in bytes, shares as fractions and lengths in metres.
const (
	Count Measure = iota // or text: it takes no unit
	Time
	Size
	Share
	Length
)

// A Column is one that a format knows.
type Column struct {
	Names    []string // in small letters, without spaces or punctuation; the first is the proper one
	Lesser   []string // those of the Names that count only where no other heading names the column
	Measure  Measure
	Unit     string // assumed if the file states none
	Optional bool
}

// A Field is where a file keeps a column.
type Field struct {
	Index   int    // counted from 0, or -1 if the file lacks the column
	Name    string // for messages
	Stated  bool   // whether the file gave the unit
	measure Measure
	unit    unit
}

// Present reports whether the file has the column.
func (f Field) Present() bool { return f.Index >= 0 }

// InPackets reports whether the header says that a size counts packets.
func (f Field) InPackets() bool { return f.unit.packets }

// A unit is 2^twos * 10^tens of its measure's own.
type unit struct {
	measure    Measure
	tens, twos int
	packets    bool
	refused    bool // known, so that it is not overlooked, but not converted
}

var knownUnits = func() map[string]unit {
	known := map[string]unit{}
	for names, u := range map[string]unit{
		"s sec secs second seconds":                   {measure: Time},
		"ms msec millis milliseconds":                 {measure: Time, tens: -3},
		"us µs μs usec µsec μsec micros microseconds": {measure: Time, tens: -6},
		"ns nsec nanos nanoseconds":                   {measure: Time, tens: -9},
		"ps psec picoseconds":                         {measure: Time, tens: -12},
		"min minutes h hours slots cycles ticks":      {measure: Time, refused: true},
		"b byte bytes octets":                         {measure: Size},
		"bit bits":                                    {measure: Size, twos: -3},
		"kb kbytes kilobytes":                         {measure: Size, tens: 3},
		"mb mbytes megabytes":                         {measure: Size, tens: 6},
		"gb gbytes gigabytes":                         {measure: Size, tens: 9},
		"kib":                                         {measure: Size, twos: 10},
		"mib":                                         {measure: Size, twos: 20},
		"gib":                                         {measure: Size, twos: 30},
		"packets pkts":                                {measure: Size, packets: true},
		"kbit kbits mbit mbits gbit gbits":            {measure: Size, refused: true},
		"m metres meters":                             {measure: Length},
		"km kilometres kilometers":                    {measure: Length, tens: 3},
		"mi miles ft feet":                            {measure: Length, refused: true},
		"% percent pct":                               {measure: Share, tens: -2},
	} {
		for name := range strings.FieldsSeq(names) {
			known[name] = u
		}
	}
	return known
}()

var bracketed = regexp.MustCompile(`^(.+?)\s*[(\[（]([^)\]）]*)[)\]）]$`)

var (
	// damagedMicro is µs as it comes from an encoding other than UTF-8. Without its µ it would pass for seconds.
	damagedMicro = regexp.MustCompile(`[\x{FFFD}?]+([sS])`)
	// smallB is a unit such as Mb, which may be bits or bytes. All in one case, it is taken for bytes.
	smallB = regexp.MustCompile(`([KMG])b\b`)
)

// wordsOf splits a heading at all but letters, digits and the percent sign.
func wordsOf(heading string) []string {
	heading = damagedMicro.ReplaceAllString(heading, "µ$1")
	heading = smallB.ReplaceAllString(heading, "${1}bit")
	return strings.FieldsFunc(strings.ToLower(heading), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '%'
	})
}

func squeeze(heading string) string { return strings.Join(wordsOf(heading), "") }

// named reports whether heading names c, and the unit that it states, if any.
func (c Column) named(heading string) (unit string, ok bool) {
	if parts := bracketed.FindStringSubmatch(heading); parts != nil {
		_, ok = c.named(parts[1])
		return strings.TrimPrefix(squeeze(parts[2]), "in"), ok
	}
	name := squeeze(heading)
	if slices.Contains(c.Names, name) {
		return c.unitEnding(heading), true
	}
	for _, known := range c.Names {
		rest, ok := strings.CutPrefix(name, known)
		if rest = strings.TrimPrefix(rest, "in"); ok && c.takes(rest) {
			return rest, true
		}
	}
	return "", false
}

// unitEnding returns the last word of heading if that is a unit of c.
func (c Column) unitEnding(heading string) string {
	if words := wordsOf(heading); len(words) > 0 && c.takes(words[len(words)-1]) {
		return words[len(words)-1]
	}
	return ""
}

func (c Column) takes(name string) bool {
	u, ok := knownUnits[name]
	return ok && u.measure == c.Measure
}

// field places c. It reports false if the stated unit cannot be converted.
func (c Column) field(index int, stated string) (Field, bool) {
	f := Field{Index: index, Name: c.Names[0], measure: c.Measure, unit: knownUnits[c.Unit]}
	if c.takes(stated) {
		f.unit, f.Stated = knownUnits[stated], true
		return f, !f.unit.refused
	}
	return f, stated == "" || c.Measure == Count || c.Measure == Share
}
