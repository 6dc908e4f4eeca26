package table

// Attributes returns a Reader for values that a file of another format holds under names, so that
// they take the names and units of a table. Its errors about the names cite the line. SetRow gives it each row.
func Attributes(path string, at int, names []string, layout Layout) (*Reader, []Field) {
	r := &Reader{path: path, header: at}
	fields := layout.absentFields()
	r.placeColumns(header{line: line{number: at}, headings: names}, layout, nil, fields)
	return r, fields
}

// SetRow makes some values the row, in the order of their names.
func (r *Reader) SetRow(line int, values []string) {
	r.line, r.cells = line, r.cells[:0]
	r.rows++
	for _, value := range values {
		r.cells = append(r.cells, []byte(value))
	}
}
