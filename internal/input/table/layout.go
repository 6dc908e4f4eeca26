package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/fault"
)

// A Layout is the columns of a format.
type Layout struct {
	Columns []Column
	// Orders gives, for each width that a file without a header may have, where each of the
	// Columns stands. Those past the end of an order are absent.
	Orders map[int][]int
	// Usage is the rows' form, for messages: "time size [input output]".
	Usage string
	// Lenient accepts an unknown name for a needed column, if the known ones stand in their usual
	// places. It suits a format whose values would give away a wrong guess.
	Lenient bool
	// Words means that a row may hold no number, as one of two names does.
	Words bool
	// Counts means that a title above such rows may hold only numbers. The caller must check it.
	Counts bool
}

func (l Layout) knows(heading string) bool {
	return slices.ContainsFunc(l.Columns, func(c Column) bool {
		_, ok := c.named(heading)
		return ok
	})
}

func (l Layout) knowsAll(headings []string) bool {
	return !slices.ContainsFunc(headings, func(heading string) bool { return !l.knows(heading) })
}

func (l Layout) absentFields() []Field {
	fields := make([]Field, len(l.Columns))
	for i, c := range l.Columns {
		fields[i], _ = c.field(-1, "")
	}
	return fields
}

// Names reports whether the file has a header that names every column that layout needs.
func (r *Reader) Names(layout Layout) bool {
	_, ok := r.findHeader(layout)
	return ok
}

// Select finds the layout's columns, by the header or else by their order, and returns a Field
// for each. From then on, a row of another width is refused.
func (r *Reader) Select(layout Layout) ([]Field, error) {
	fields := layout.absentFields()
	r.usage = layout.Usage
	if h, ok := r.findHeader(layout); ok {
		r.selectByName(h, layout, fields)
	} else {
		r.selectByOrder(layout, fields)
	}
	r.learnMark(fields)
	return fields, r.err
}

func (r *Reader) selectByName(h header, layout Layout, fields []Field) {
	r.header, r.width, r.start = h.number, len(h.headings), h.place+1
	if h.comment {
		r.start = max(r.start, r.find(func(l line) bool { return mayBeRow(cellsOf(l.text, r.separator)) }))
	}
	r.adoptSeparator(h)
	r.placeColumns(h, layout, r.unitsUnder(h, layout), fields)
}

// placeColumns fills in the fields that h names. A unit under a heading goes before one in it.
func (r *Reader) placeColumns(h header, layout Layout, units []string, fields []Field) {
	units = append(units, make([]string, len(h.headings))...)
	for i, c := range layout.Columns {
		switch places := h.places(c); len(places) {
		case 0:
		case 1:
			stated, _ := c.named(h.headings[places[0]])
			fields[i] = r.place(h, c, places[0], cmp.Or(units[places[0]], stated))
		default:
			r.FailAt(h.number, "both %.40q and %.40q could be the %s column; rename one of them",
				h.headings[places[0]], h.headings[places[1]], c.Names[0])
		}
	}
	for i, heading := range h.headings {
		if heading != "" && !slices.ContainsFunc(fields, func(f Field) bool { return f.Index == i }) {
			r.unused = append(r.unused, heading)
		}
	}
}

// Warnings names the columns which Select did not take, and counts the lines of totals.
func (r *Reader) Warnings() (warnings fault.Warnings) {
	if r.unused != nil {
		warnings.Add("unused-columns", "", "%s: these columns are not used: %s", r.path, List(r.unused))
	}
	if r.totals.lines == 1 {
		warnings.Add("totals", "", "%s: line %d holds totals, and is left out", r.path, r.totals.first)
	} else if r.totals.lines > 1 {
		warnings.Add("totals", "", "%s: the %d lines from line %d hold totals, and are left out", r.path,
			r.totals.lines, r.totals.first)
	}
	return warnings
}

// List quotes the first few names, for a message.
func List(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// adoptSeparator trusts the header's separator if the first row has it too: unlike a row, a header
// has no decimal commas or free text to mislead. Someone may have typed the commas of a comment.
func (r *Reader) adoptSeparator(h header) {
	first := r.find(func(l line) bool { return l.number > h.number })
	if first == len(r.head) || h.separator == blanks || h.separator == comma && h.comment {
		return
	}
	text := r.head[first].text
	if bytes.IndexByte(text, h.separator) >= 0 && (r.separator != semicolon || len(cellsOf(text, semicolon)) != r.width) {
		r.separator = h.separator
	}
}

func (r *Reader) place(h header, c Column, index int, stated string) Field {
	f, ok := c.field(index, stated)
	if !ok {
		r.FailAt(h.number, "the %s column is in %.40q; convert it to %s", f.Name, stated,
			map[Measure]string{Time: "s, ms, us, ns or ps", Size: "bytes", Length: "m or km"}[c.Measure])
	}
	return f
}

func (r *Reader) selectByOrder(layout Layout, fields []Field) {
	if layout.Words {
		r.startAtWords(layout)
	}
	if r.start == len(r.head) {
		r.failEmpty()
		return
	}
	r.width = len(r.ahead(r.start)[0])
	order, usual := layout.Orders[r.width]
	h := r.looseHeader(layout)
	if r.checkLoose(h, layout, order); !usual {
		r.FailAt(r.head[r.start].number, "the row has %s; write rows of %q or name the columns in a header, %s",
			columns(r.width), layout.Usage, r.firstRowRemedy())
	}
	for i, index := range order {
		c, stated := layout.Columns[i], ""
		if h.headings != nil {
			stated = h.unitAt(index, c)
		}
		fields[i] = r.place(h, c, index, stated)
	}
}

func (r *Reader) firstRowRemedy() string {
	if r.separator == comma {
		return "put # before a title, and keep commas out of the numbers"
	}
	return "and put # before a title"
}

// looseHeader returns the nearest line above the rows that has a heading for each column,
// though not all the names that are needed.
func (r *Reader) looseHeader(layout Layout) header {
	for place := r.start - 1; place >= 0; place-- {
		if h := r.headerAt(place, r.width, layout); len(h.headings) == r.width && !h.isProse() &&
			(!h.comment || slices.ContainsFunc(h.headings, layout.knows)) {
			return h
		}
	}
	return header{}
}

// checkLoose refuses a header that speaks against the usual order.
func (r *Reader) checkLoose(h header, layout Layout, order []int) {
	if !h.isFirm() || !slices.ContainsFunc(h.headings, layout.knows) {
		return
	}
	agrees, missing := layout.Lenient, ""
	for i, c := range layout.Columns {
		places := h.places(c)
		if len(places) > 0 && (i >= len(order) || !slices.Contains(places, order[i])) {
			agrees = false
		}
		if len(places) == 0 && !c.Optional {
			missing = cmp.Or(missing, c.Names[0])
		}
	}
	if !agrees && missing != "" {
		r.FailAt(h.number, "the header names no %s column; name the columns as in %q, "+
			"or delete the line if it is a title", missing, layout.Usage)
	}
}
