package table

import (
	"bytes"
	"regexp"
	"slices"

	"opsemu.example/opsemu/internal/fault"
)

// numberLike matches a number, a damaged one, and what programs write in place of one.
var numberLike = regexp.MustCompile(`(?i)^([-+−(]?[.,]?\p{Nd}|#[A-Z]|([-+]?(nan|inf|infinity)|n/?a|null|none)$)`)

// dashes matches a rule under a header, and a row of units in which no column has one.
var dashes = regexp.MustCompile(`^[-–—\s,;"]+$`)

// readHead reads ahead, and finds the separator and the first row. Of a long opening
// comment it keeps the end, where a header would be.
func (r *Reader) readHead() {
	for rows := 0; rows < headRows; {
		text, ok := r.scan()
		if !ok {
			break
		}
		if bytes.IndexByte(text, 0) >= 0 {
			r.err = fault.Input("%s is not plain text; unpack it if it is compressed, or save it as CSV in UTF-8", r.path)
			return
		}
		comment := isComment(text)
		switch {
		case isEmpty(text), dashes.Match(text), comment && rows > 0 && len(r.head) > headRows:
			continue
		case !comment:
			rows++
		case len(r.head) > headRows:
			r.head = slices.Delete(r.head, 0, 1)
		}
		r.head = append(r.head, line{r.line, bytes.Clone(text), comment})
	}
	r.separator = r.firstSeparator()
	r.start = r.find(func(l line) bool { return l.isNumbers() || mayBeRow(cellsOf(l.text, r.separator)) })
	if r.start == len(r.head) && len(r.head) >= headRows {
		r.start = r.find(func(line) bool { return true }) // so many lines are no title
	}
	r.learnMark(nil)
}

func (r *Reader) firstSeparator() byte {
	first := r.find(func(l line) bool { return l.isNumbers() && len(l.cells()) > 1 })
	if first == len(r.head) {
		first = r.find(func(l line) bool { return mayBeRow(l.cells()) })
	}
	if first == len(r.head) {
		return blanks
	}
	return separatorOf(r.head[first].text)
}

// find returns the place in head of the first line, comments apart, that passes, or the end.
func (r *Reader) find(passes func(line) bool) int {
	if i := slices.IndexFunc(r.head, func(l line) bool { return !l.comment && passes(l) }); i >= 0 {
		return i
	}
	return len(r.head)
}

// cells splits l on its own evidence.
func (l line) cells() [][]byte { return cellsOf(l.text, separatorOf(l.text)) }

// isNumbers reports whether l is surely a row.
func (l line) isNumbers() bool {
	numbers, words := census(l.cells(), func(cell []byte) bool {
		_, ok := parseSpelling(cell, Share)
		return ok
	})
	return numbers > words
}

// mayBeRow errs on the side of a row: a title taken for one is refused, and a damaged row taken
// for a title would be lost in silence.
func mayBeRow(cells [][]byte) bool {
	numbers, words := census(cells, numberLike.Match)
	return numbers > 0 && (numbers >= words || numberLike.Match(cells[0]))
}

func census(cells [][]byte, isNumber func([]byte) bool) (numbers, words int) {
	for _, cell := range cells {
		if isNumber(cell) {
			numbers++
		} else if len(cell) > 0 {
			words++
		}
	}
	return numbers, words
}

// ahead returns the cells of the rows that were read ahead, from a place in head.
func (r *Reader) ahead(from int) (rows [][][]byte) {
	for _, l := range r.head[from:] {
		if !l.comment {
			rows = append(rows, cellsOf(l.text, r.separator))
		}
	}
	return rows
}

// Above returns the line just above the rows, if there is one, and whether it is a comment. Call it before Next.
func (r *Reader) Above() (above Line, comment bool) {
	if r.start == 0 {
		return Line{}, false
	}
	l := r.head[r.start-1]
	if l.comment {
		l.text = commentLead.ReplaceAll(l.text, nil)
	}
	return l.split(r.separator), l.comment
}

// A Line is one that was read ahead, as text.
type Line struct {
	Number  int
	Cells   []string
	Setting bool // it is key=value
}

var setting = regexp.MustCompile(`^[\s"]*[^\s=,;]+\s*=`)

func (l line) split(separator byte) Line {
	split := Line{Number: l.number}
	for _, cell := range cellsOf(l.text, separator) {
		split.Cells = append(split.Cells, string(cell))
	}
	split.Setting = split.Cells != nil && setting.Match(l.text)
	return split
}

// Titles returns the lines above the rows, apart from comments. Call it between Select and Next.
func (r *Reader) Titles() (titles []Line) {
	for _, l := range r.head[:r.start] {
		if !l.comment {
			titles = append(titles, l.split(separatorOf(l.text)))
		}
	}
	return titles
}

// Preview returns the first rows. Call it before Next.
func (r *Reader) Preview() (rows []Line) {
	for _, l := range r.head[r.start:] {
		if !l.comment {
			rows = append(rows, l.split(r.separator))
		}
	}
	return rows
}

// LoneNumber takes away the first row if it holds just one number, and returns that and its line.
// The line is 0 if there is no such row. Call it before Select.
func (r *Reader) LoneNumber() (value float64, at int) {
	rows := r.ahead(r.start)
	if len(rows) < 2 || len(rows[0]) != 1 {
		return 0, 0
	}
	r.cells, r.line = rows[0], r.head[r.start].number
	value, at = r.Float(Field{Name: "value"}), r.line
	r.head = slices.Delete(r.head, r.start, r.start+1)
	r.start = r.find(func(l line) bool { return l.number > at && mayBeRow(cellsOf(l.text, r.separator)) })
	return value, at
}

// startAtWords finds the rows of a table of names that has no header. They are split as the last line
// that was read ahead is, and have the commonest number of cells. The lines above them are titles.
func (r *Reader) startAtWords(layout Layout) {
	for _, l := range r.head {
		if !l.comment {
			r.separator = separatorOf(l.text)
		}
	}
	lines, commonest := map[int]int{}, 0
	for _, l := range r.head {
		if width := len(cellsOf(l.text, r.separator)); !l.comment && width > 1 && !setting.Match(l.text) {
			if lines[width]++; lines[width] >= lines[commonest] {
				commonest = width
			}
		}
	}
	r.start = r.find(func(l line) bool {
		cells := cellsOf(l.text, r.separator)
		return len(cells) == commonest && !setting.Match(l.text) || !layout.Counts && mayBeRow(cells)
	})
}
