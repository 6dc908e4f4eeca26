package table

import (
	"bytes"
	"regexp"
)

// Separators. With blanks, any run of spaces and tabs is one separator.
const (
	blanks    = ' '
	tab       = '\t'
	comma     = ','
	semicolon = ';'
)

var (
	quoted = regexp.MustCompile(`"[^"]*"`)
	// Two numbers with only blanks between them show that the row's commas are decimal marks.
	spacedNumbers = regexp.MustCompile(`(^|[ \t,])[-+.0-9][-+.0-9eE%]*[ \t]+[-+.,]?[0-9][-+.0-9eE%]*($|[ \t,])`)
	sheetError    = regexp.MustCompile(`^#(N/A|NV|[A-ZÄÖÜ/0]+[!?])($|[ \t,;"])`)
	commentMarks  = [][]byte{[]byte("#"), []byte("//"), []byte("%"), []byte("```")}
)

// separatorOf judges one line.
func separatorOf(text []byte) byte {
	text = quoted.ReplaceAll(cutRemark(text), []byte("0"))
	switch {
	case bytes.IndexByte(bytes.TrimRight(text, "; \t"), semicolon) >= 0:
		return semicolon
	case bytes.IndexByte(text, comma) >= 0 && !spacedNumbers.Match(text):
		return comma
	case bytes.IndexByte(text, semicolon) >= 0:
		return semicolon
	}
	return blanks
}

// split appends the cells of text, without quotes, blanks around them, or empty ones at the end.
// It reports whether every quote was closed.
func split(cells [][]byte, text []byte, separator byte) (_ [][]byte, closed bool) {
	filled := 0
	for at := 0; at < len(text); at++ {
		for at < len(text) && isBlank(text[at]) && (text[at] != tab || separator != tab) {
			at++
		}
		from := at
		if at < len(text) && text[at] == '"' {
			if at = closingQuote(text, at); at < 0 {
				return cells, false
			}
		}
		for at < len(text) && text[at] != separator && (text[at] != tab || separator != blanks) {
			at++
		}
		cell := trim(text[from:at])
		if last := len(cell) - 1; last > 0 && cell[0] == '"' && cell[last] == '"' {
			cell = unquote(cell[1:last])
		}
		if cells = append(cells, cell); len(cell) > 0 {
			filled = len(cells)
		}
	}
	return cells[:filled], true
}

// unquote takes the inside of a quoted cell, where two quotes stand for one.
func unquote(inside []byte) []byte {
	if bytes.IndexByte(inside, '"') >= 0 {
		inside = bytes.ReplaceAll(inside, []byte(`""`), []byte(`"`))
	}
	return trim(inside)
}

// Cells splits one line on its own evidence.
func Cells(text string) []string {
	l := line{text: []byte(text)}
	return l.split(separatorOf(l.text)).Cells
}

func cellsOf(text []byte, separator byte) [][]byte {
	cells, _ := split(nil, cutRemark(text), separator)
	return cells
}

// closingQuote finds the partner of the quote at open, passing doubled quotes, or returns -1.
func closingQuote(text []byte, open int) int {
	for at := open + 1; at < len(text); at++ {
		if text[at] == '"' {
			if at+1 == len(text) || text[at+1] != '"' {
				return at
			}
			at++
		}
	}
	return -1
}

func isBlank(c byte) bool { return c == ' ' || c == tab }
func isDigit(c byte) bool { return c-'0' <= 9 }

func endsInDigit(text []byte) bool { return len(text) > 0 && isDigit(text[len(text)-1]) }

func trim(text []byte) []byte {
	if endsInDigit(text) && isDigit(text[0]) {
		return text
	}
	return bytes.TrimSpace(text)
}

// isComment does not take a row that begins with a spreadsheet's #DIV/0! for a comment.
func isComment(text []byte) bool {
	if len(text) == 0 || isDigit(text[0]) {
		return false
	}
	text = bytes.TrimLeft(text, " \t\"")
	for _, mark := range commentMarks {
		if bytes.HasPrefix(text, mark) {
			return !sheetError.Match(text)
		}
	}
	return false
}

// cutRemark drops a comment from the end of a row.
func cutRemark(text []byte) []byte {
	at := bytes.IndexByte(text, '#')
	if at < 1 || !isBlank(text[at-1]) || bytes.Count(text[:at], []byte(`"`))%2 == 1 || sheetError.Match(text[at:]) {
		return text
	}
	before := bytes.TrimSpace(text[:at])
	if endsInDigit(before) || at+1 < len(text) && isBlank(text[at+1]) {
		return before
	}
	return text
}
