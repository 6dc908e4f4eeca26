package topology

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

var (
	linksLayout = table.Layout{
		Columns: []table.Column{
			{Names: strings.Fields("from source src node1 nodea start origin input fromnode sourcenode sitea aend")},
			{Names: strings.Fields("to target dst destination dest node2 nodeb nodez end output tonode targetnode " +
				"destinationnode siteb sitez bend zend")},
			lengthColumn(""), delayColumn,
		},
		Orders: map[int][]int{2: {0, 1}, 3: {0, 1, 2}},
		Usage:  "from to [length]",
		Words:  true,
		Counts: true,
	}

	// shortLayout has headings that could be nodes, so they count only beside that of a length.
	shortLayout = table.Layout{
		Columns: []table.Column{
			{Names: strings.Fields("u a i")}, {Names: strings.Fields("v b z j")},
			{Names: lengthColumn("").Names, Measure: table.Length}, delayColumn,
		},
		Usage: linksLayout.Usage,
		Words: true,
	}
)

// A row is one link of a table.
type row struct {
	from, to string
	delay    units.Time
	line     int
}

func readTable(r *table.Reader, unit network.LengthUnit) (*Draft, error) {
	layout := linksLayout
	if !r.Names(layout) && r.Names(shortLayout) {
		layout = shortLayout
	}
	layout.Columns = slices.Clone(layout.Columns)
	layout.Columns[2].Unit = lengthColumn(unit).Unit
	r.SkipTotals()
	fields, err := r.Select(layout)
	if err != nil {
		return nil, err
	}
	titles, lengths := r.Titles(), lengths{Reader: r, length: fields[2], delay: fields[3]}
	var rows []row
	for len(rows) <= maxLinks && r.Next() {
		delay, given := lengths.read()
		if given && delay == 0 {
			lengths.failRange()
		}
		rows = append(rows, row{string(r.Text(fields[0])), string(r.Text(fields[1])), delay, r.Line()})
	}
	d := &Draft{Warnings: append(r.Warnings(), lengths.warnings(unit, "")...)}
	if r.Err() == nil && r.HeaderLine() == 0 {
		rows = d.takeOpening(r, titles, rows)
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	for _, row := range rows {
		if err := d.link(row.from, row.to, Link{Delay: row.delay, Place: place(r.Path(), row.line)}); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func place(path string, line int) string { return fmt.Sprintf("%s: line %d", path, line) }

// takeOpening judges what stands above the links of a table that has no known header, and returns the
// links. A first row without a length may itself be a header, or the counts of the nodes and the links.
func (d *Draft) takeOpening(r *table.Reader, titles []table.Line, rows []row) []row {
	if first := rows[0]; first.delay == 0 && len(rows) > 1 && isOpening(r, first, rows[1:]) {
		rows = rows[1:]
		d.Warnings.Add("opening", "network.file", "%s: %.40q and %.40q are read as a header or as counts, and not as a link",
			place(r.Path(), first.line), first.from, first.to).
			Advise(`if they are one, put the header "from to" above them`)
	}
	nodes := nodesOf(rows)
	var settings []string
	var counts []int
	for _, title := range titles {
		numbers, areNumbers := wholeNumbers(title.Cells...)
		switch {
		case title.Setting:
			key, _, _ := strings.Cut(title.Cells[0], "=")
			settings = append(settings, key)
		case areNumbers:
			counts = append(counts, numbers...)
		case len(title.Cells) > 1 && len(title.Cells) <= 4 && (nodes[title.Cells[0]] || nodes[title.Cells[1]]):
			r.FailAt(title.Number, "the line names a node, but has other columns than the rows below; "+
				"mend it, or put # before it if it is a title")
		}
	}
	countsLinks := slices.ContainsFunc(counts, func(count int) bool { return isLinkCount(count, len(rows)) })
	if counts != nil && !countsLinks && !slices.Equal(counts, []int{len(nodes)}) {
		r.FailAt(titles[len(titles)-1].Number, "the file begins with %v, and has %d nodes and %d links; "+
			"mend the counts or the rows, or put # before the counts", counts, len(nodes), len(rows))
	}
	if settings != nil {
		d.Warnings.Add("settings", "network.endpoints", "%s: the lines that set %s are not used", r.Path(), table.List(settings)).
			Advise("if only some nodes send and receive, list them in network.endpoints")
	}
	return rows
}

// isOpening reports whether the first row is no link. It refuses one that could be either.
func isOpening(r *table.Reader, first row, rest []row) bool {
	nodes := nodesOf(rest)
	numbers, areNumbers := wholeNumbers(first.from, first.to)
	if areNumbers {
		areCounts := numbers[0] == len(nodes) && (numbers[1] == len(rest) || !nodes[first.from] && isLinkCount(numbers[1], len(rest)))
		if areCounts && nodes[first.from] && nodes[first.to] {
			r.FailAt(first.line, "%s and %s could be a link, or the counts of the nodes and the links; "+
				`put # before counts, or the header "from to" above a link`, first.from, first.to)
		}
		return areCounts
	}
	if nodes[first.from] || nodes[first.to] {
		return false
	}
	numbered := !slices.ContainsFunc(rest, func(l row) bool { _, ok := wholeNumbers(l.from, l.to); return !ok })
	if numbered || strings.EqualFold(first.from+" "+first.to, "u v") {
		return true
	}
	if linkUp := len(nodes) < 2*len(rest); linkUp {
		r.FailAt(first.line, "%.40q and %.40q are in no other row, so they may be a header or a title; "+
			`put # before the line if they are, or the header "from to" above it`, first.from, first.to)
	}
	return false
}

// isLinkCount allows for a file that counts or lists each link in both directions.
func isLinkCount(count, rows int) bool { return count == rows || count == 2*rows || 2*count == rows }

func nodesOf(rows []row) map[string]bool {
	nodes := map[string]bool{}
	for _, row := range rows {
		nodes[row.from], nodes[row.to] = true, true
	}
	return nodes
}

func wholeNumbers(cells ...string) (numbers []int, ok bool) {
	for _, cell := range cells {
		number, err := strconv.Atoi(cell)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}
