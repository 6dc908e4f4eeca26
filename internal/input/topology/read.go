package topology

import (
	"bytes"
	"io"
	"regexp"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/network"
)

var (
	markupStart  = regexp.MustCompile(`^\s*[{<]`)
	foreignStart = regexp.MustCompile(`^\s*(graph\s*\[|Creator\s+"|\?SNDlib)`)
)

// Read reads GraphML, node-link JSON, an edge list of NetworkX or a table of links. The unit is that of
// the lengths that carry none, and may be unset.
func Read(path string, unit network.LengthUnit) (*Draft, error) {
	var g *graph
	var err error
	switch firstSign(path) {
	case '<':
		g, err = readGraphML(path)
	case '{':
		g, err = readNodeLink(path)
	default:
		return readLines(path, unit)
	}
	if err != nil {
		return nil, err
	}
	return g.draft(unit)
}

// firstSign returns the first character that is no space. Such a file may be one line that is too
// long for a table. If the file cannot be read, its reader is left to say why.
func firstSign(path string) byte {
	text, err := table.OpenText(path)
	if err != nil {
		return 0
	}
	defer text.Close()
	start, _ := io.ReadAll(io.LimitReader(text, 4096))
	return append(bytes.TrimSpace(start), 0)[0]
}

func readLines(path string, unit network.LengthUnit) (*Draft, error) {
	r, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	switch {
	case r.Begins(foreignStart):
		return nil, foreign(path)
	case r.Begins(markupStart):
		return nil, r.FailAt(1, "JSON and GraphML must begin the file; remove the lines before the first { or <")
	case !r.Holds(edgeLine):
		return readTable(r, unit)
	}
	g, err := readEdgeList(r)
	if err != nil {
		return nil, err
	}
	return g.draft(unit)
}

func foreign(path string) error {
	return fault.Input("%s is GML, SNDlib or another format that is not read", path).
		Advise("save it as GraphML, or as a table of %q", linksLayout.Usage)
}

// Shows reports whether a file is a topology by its start or its header, or by rows that link up.
// If it also reads as a matrix, its rows must be what a list of links would have: each pair once,
// with a length of a kilometre or more.
func Shows(path string, alsoMatrix bool) bool {
	if sign := firstSign(path); sign == '<' || sign == '{' {
		return true
	}
	r, err := table.Open(path)
	if err != nil {
		return false
	}
	defer r.Close()
	if r.Begins(foreignStart) || r.Holds(edgeLine) || r.Names(linksLayout) || r.Names(shortLayout) {
		return !alsoMatrix
	}
	d, err := readTable(r, "")
	if err != nil || len(d.Links) == 0 {
		return false
	}
	if !alsoMatrix {
		return d.Links[0].Delay > 0 || len(d.Nodes) < 2*len(d.Links)
	}
	for _, l := range d.Links {
		if l.Delay < 1000*perMetre {
			return false
		}
	}
	return len(d.loops) == 0 && len(d.pairUp(false)) == len(d.Links)
}
