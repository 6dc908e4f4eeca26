// Package table streams the rows of a text file of numbers, however a person, a script or a
// spreadsheet saved it. What could be read in two ways is refused, with its line and the cause.
//
// A Reader keeps its first error, so a caller reads the cells of a row freely and asks Err once.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"opsemu.example/opsemu/internal/fault"
)

const (
	maxLine  = 1 << 20 // bytes
	headRows = 50      // lines read ahead, to learn how the file is written
)

// A line is one that was read ahead.
type line struct {
	number  int
	text    []byte
	comment bool
}

// A Reader steps through the rows of one file.
type Reader struct {
	path    string
	file    io.Closer
	scanner *bufio.Scanner
	scanned int    // lines so far
	head    []line // read ahead and not yet served
	start   int    // where in head the rows begin, unless a header says otherwise

	separator byte
	mark      byte     // the decimal mark, or 0 until a number shows it
	header    int      // its line, or 0
	unused    []string // headings
	usage     string   // the rows' form
	totals    totals
	width     int // cells in a row, or 0 for any number

	line  int
	rows  int
	cells [][]byte
	zone  string // of the last date that named one
	plain []byte // the last number that needed tidying
	err   error
}

// Open opens a table. Call Select before Next if its columns have meanings.
func Open(path string) (*Reader, error) {
	r, err := OpenLines(path)
	if err != nil {
		return nil, err
	}
	if r.readHead(); r.err != nil {
		r.Close()
		return nil, r.err
	}
	return r, nil
}

// OpenLines opens a file that has a grammar of its own, for RawLines.
func OpenLines(path string) (*Reader, error) {
	file, err := OpenText(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, file: file, scanner: bufio.NewScanner(file)}
	r.scanner.Buffer(make([]byte, 64<<10), maxLine)
	r.scanner.Split(splitLines)
	return r, nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// Next moves to the next row. It returns false at the end, and after any error.
// A file without rows is an error.
func (r *Reader) Next() bool {
	for r.err == nil {
		text, ok := r.nextLine()
		if !ok {
			break
		}
		if isComment(text) {
			continue
		}
		if r.splitRow(text); len(r.cells) > 0 {
			if r.atTotals() {
				return false
			}
			r.rows++
			r.checkWidth()
			return r.err == nil
		}
	}
	if r.rows == 0 {
		r.failEmpty()
	}
	return false
}

// failEmpty quotes the last line that was taken for a title, since that is most likely meant as a row.
func (r *Reader) failEmpty() {
	form := "numbers"
	if r.usage != "" {
		form = strconv.Quote(r.usage)
	}
	for _, l := range slices.Backward(r.head) {
		switch {
		case l.number == r.header:
			r.FailAt(l.number, "no rows follow the header; add rows of %s", form)
		case !l.comment:
			r.FailAt(l.number, "%.40q is no row of %s, and the file has no rows; "+
				"separate its cells with spaces, tabs, commas or semicolons, and name the columns in a header", l.text, form)
		}
	}
	r.FailAt(1, "the file has no rows, only empty lines or comments; add rows of %s", form)
}

func (r *Reader) nextLine() ([]byte, bool) {
	if r.start < len(r.head) {
		next := r.head[r.start]
		r.start++
		r.line = next.number
		return next.text, true
	}
	return r.scan()
}

func (r *Reader) scan() ([]byte, bool) {
	r.scanned++
	r.line = r.scanned
	if r.scanner.Scan() {
		return r.scanner.Bytes(), true
	}
	if err := r.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		r.Fail("the line is longer than the limit of 1 MiB; give a text file with one row on each line")
	} else if err != nil {
		r.err = fault.Input("reading %s: %w", r.path, err).Advise("check that the file is whole")
	}
	return nil, false
}

func (r *Reader) splitRow(text []byte) {
	text = cutRemark(text)
	var closed bool
	if r.cells, closed = split(r.cells[:0], text, r.separator); !closed {
		r.Fail("a quote is not closed; keep each row on one line")
	}
	// People line up columns with runs of tabs and spaces, and then no cell is meant to be empty.
	if r.separator == tab && (len(r.cells) > r.width || len(r.cells) < r.width && endsInDigit(text)) {
		if r.cells, _ = split(r.cells[:0], text, blanks); len(r.cells) != r.width {
			r.cells, _ = split(r.cells[:0], text, tab)
		}
	}
}

// checkWidth lets a row under a header end early: its last cells are empty.
func (r *Reader) checkWidth() {
	if r.width == 0 || len(r.cells) == r.width || len(r.cells) < r.width && r.header != 0 {
		return
	}
	model := "the first row"
	if r.header != 0 {
		model = fmt.Sprintf("the header on line %d", r.header)
	}
	r.Fail("the row has %s, but %s has %d; %s", columns(len(r.cells)), model, r.width, r.widthRemedy())
}

func columns(n int) string {
	if n == 1 {
		return "1 column"
	}
	return fmt.Sprintf("%d columns", n)
}

func (r *Reader) widthRemedy() string {
	if r.separator == comma && len(r.cells) > r.width {
		return "if commas are also decimal or thousands marks, separate the columns with semicolons"
	}
	return "mend the row, or put # before it"
}

// Width returns the number of cells in the row, not counting empty ones at its end.
func (r *Reader) Width() int { return len(r.cells) }

// Path returns the name of the file.
func (r *Reader) Path() string { return r.path }

// Line returns the line of the row, counted from 1.
func (r *Reader) Line() int { return r.line }

// SetLine makes Fail cite a line that was read earlier.
func (r *Reader) SetLine(line int) { r.line = line }

// HeaderLine returns the line of the header that Select used, or 0.
func (r *Reader) HeaderLine() int { return r.header }

// Text returns a cell of the row. It is valid until Next.
func (r *Reader) Text(f Field) []byte {
	if uint(f.Index) >= uint(len(r.cells)) {
		return nil
	}
	return r.cells[f.Index]
}

// Err returns the first error, if any.
func (r *Reader) Err() error { return r.err }

// Fail refuses the current row, unless an error came before. It returns Err.
func (r *Reader) Fail(format string, args ...any) error { return r.FailAt(r.line, format, args...) }

// FailAt is Fail for any line.
func (r *Reader) FailAt(line int, format string, args ...any) error {
	if r.err == nil {
		r.err = fault.Input("%s: line %d: %s", r.path, line, fmt.Sprintf(format, args...))
	}
	return r.err
}

// splitLines is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, text []byte, err error) {
	end := 0
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		end++
	}
	switch rest := data[end:]; {
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return end + 2, data[:end], nil
	case len(rest) > 1, len(rest) == 1 && (atEOF || rest[0] == '\n'):
		return end + 1, data[:end], nil
	case atEOF && end > 0:
		return end, data, nil
	}
	return 0, nil, nil
}
