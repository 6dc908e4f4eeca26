package table

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A header is a line above the rows, split into what may be the names of their columns.
type header struct {
	line
	place     int // in head
	separator byte
	headings  []string
}

var (
	// commentLead matches a comment's mark and an opening such as "columns:".
	commentLead = regexp.MustCompile(`^[\s"]*(#+|//+|%+)\s*(\pL[\pL ]*:\s*)?`)
	proseWords  = strings.Fields("and of the for with by per vs versus is are each to x")
)

// headerAt splits a line of the head for rows of the given width.
func (r *Reader) headerAt(place, width int, layout Layout) header {
	h := header{line: r.head[place], place: place}
	text := h.text
	if h.comment {
		text = commentLead.ReplaceAll(text, nil)
		if bytes.Count(text, []byte(`"`))%2 == 1 {
			text = bytes.Replace(text, []byte(`"`), nil, 1)
		}
	}
	if h.separator = separatorOf(text); h.separator == blanks && bytes.ContainsRune(trim(text), tab) {
		h.separator = tab
	}
	for _, cell := range cellsOf(text, h.separator) {
		if len(cell) > 0 || h.separator != tab || len(h.headings) == 0 && !h.comment {
			h.headings = append(h.headings, string(cell))
		}
	}
	if h.separator == blanks {
		h.headings = joinWords(h.headings, width, layout)
	}
	if h.comment && len(h.headings) > width && layout.knowsAll(h.headings) {
		h.headings = h.headings[:width]
	}
	return h
}

// joinWords puts "Start time (ns)" together again, for as long as there are too many words.
func joinWords(words []string, width int, layout Layout) []string {
	for i := 1; i < len(words) && len(words) > width; {
		joined := words[i-1] + " " + words[i]
		if _, isUnit := knownUnits[squeeze(words[i])]; layout.knows(joined) || isUnit && bracketed.MatchString(joined) {
			words = slices.Replace(words, i-1, i+1, joined)
		} else {
			i++
		}
	}
	return words
}

// isProse tells a sentence that mentions columns from a list of them.
func (h header) isProse() bool {
	for i := 1; i < len(h.headings) && h.separator == blanks; i++ {
		if slices.Contains(proseWords, strings.ToLower(h.headings[i])) && !strings.EqualFold(h.headings[i-1], "from") {
			return true
		}
	}
	return false
}

// isFirm reports whether h can hardly be a passing remark.
func (h header) isFirm() bool { return !h.comment || h.separator != blanks }

// isUnits reports whether h has only units and dashes. "seconds bytes - -" would pass for a header.
func (h header) isUnits() bool {
	return !slices.ContainsFunc(h.headings, func(heading string) bool {
		_, isUnit := knownUnits[squeeze(heading)]
		return !isUnit && squeeze(heading) != ""
	})
}

// places returns the headings that name c.
func (h header) places(c Column) (places []int) {
	for i, heading := range h.headings {
		if _, ok := c.named(heading); ok {
			places = append(places, i)
		}
	}
	if greater := slices.DeleteFunc(slices.Clone(places), func(i int) bool {
		return slices.Contains(c.Lesser, squeeze(h.headings[i]))
	}); len(greater) > 0 {
		places = greater
	}
	// Beside "time", a "timestamp" is some other time.
	if proper := slices.DeleteFunc(slices.Clone(places), func(i int) bool {
		_, ok := Column{Names: c.Names[:1], Measure: c.Measure}.named(h.headings[i])
		return !ok
	}); len(proper) > 0 {
		return proper
	}
	return places
}

// unitAt returns the unit of c that a heading states, even under an unknown name.
func (h header) unitAt(index int, c Column) string {
	heading := h.headings[index]
	if stated, ok := c.named(heading); ok {
		return stated
	}
	if h.separator == blanks && len(wordsOf(heading)) == 1 {
		return "" // perhaps a word of a title
	}
	return c.unitEnding(heading)
}

// findHeader returns the last line above the rows that names every column that layout needs.
// A line of its own goes before a comment.
func (r *Reader) findHeader(layout Layout) (found header, ok bool) {
	width := 0
	for _, row := range r.ahead(r.start) {
		width = max(width, len(row))
	}
	for place := range r.find(line.isNumbers) {
		h := r.headerAt(place, width, layout)
		if h.names(layout, width) && (!ok || (found.comment || !h.comment) && !h.isUnits()) {
			found, ok = h, true
		}
	}
	return found, ok
}

func (h header) names(layout Layout, width int) bool {
	if h.isProse() || h.comment && len(h.headings) != width {
		return false
	}
	// A title may hold the names too, but seldom where the rows have cells.
	mayBeTitle := h.separator == blanks && !layout.knowsAll(h.headings)
	for _, c := range layout.Columns {
		if places := h.places(c); !c.Optional && (len(places) == 0 || mayBeTitle && places[0] >= width) {
			return false
		}
	}
	return true
}

// unitsUnder takes away a row of units that stands right under the header, and returns it.
func (r *Reader) unitsUnder(h header, layout Layout) (names []string) {
	if r.start == len(r.head) {
		return nil
	}
	l := r.head[r.start]
	found := false
	for _, cell := range cellsOf(bytes.TrimLeft(l.text, "#"), r.separator) {
		name := squeeze(string(cell))
		_, isUnit := knownUnits[name]
		if numberLike.Match(cell) || l.comment && !isUnit && name != "" {
			return nil
		}
		names, found = append(names, name), found || isUnit
	}
	// Names such as s and b pass for units, so among words one must stand under a column that takes it.
	measured := func(c Column) bool {
		return slices.ContainsFunc(h.places(c), func(i int) bool { return i < len(names) && c.takes(names[i]) })
	}
	if !found || layout.Words && !slices.ContainsFunc(layout.Columns, measured) {
		return nil
	}
	r.start++
	return names
}
