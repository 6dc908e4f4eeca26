package topology

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/input/table"
)

// An xmlElement is a key, a node or an edge.
type xmlElement struct {
	ID       string    `xml:"id,attr"`
	Name     string    `xml:"attr.name,attr"`
	For      string    `xml:"for,attr"`
	Default  string    `xml:"default"`
	Source   string    `xml:"source,attr"`
	Target   string    `xml:"target,attr"`
	Directed *bool     `xml:"directed,attr"`
	Inner    *struct{} `xml:"graph"`
	Data     []xmlData `xml:"data"`
}

type xmlData struct {
	Key  string `xml:"key,attr"`
	Text string `xml:",chardata"`
	// yEd keeps a node's label inside its shape.
	Shapes []struct {
		Labels []string `xml:"NodeLabel"`
	} `xml:",any"`
}

// graphML reads a file element by element.
type graphML struct {
	graph
	decoder  *xml.Decoder
	names    map[string]string // of the keys, by their ids
	defaults []xmlElement      // the keys that have one
	graphs   int
	directed bool // edges are, unless they say otherwise
}

func readGraphML(path string) (*graph, error) {
	text, err := table.OpenText(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	g := &graphML{graph: graph{path: path, attributes: attributes{}}, decoder: xml.NewDecoder(text), names: map[string]string{}}
	g.decoder.CharsetReader = decodeDeclared
	for root := true; ; {
		token, err := g.decoder.Token()
		if start, ok := token.(xml.StartElement); ok {
			if root && start.Name.Local != "graphml" {
				return nil, foreign(path)
			}
			root = false
			if err := g.take(&start); err != nil {
				return nil, err
			}
		}
		switch {
		case err == io.EOF:
			return &g.graph, nil
		case err != nil:
			return nil, g.malformed(err)
		case len(g.nodes) > topo.MaxNodes || len(g.edges) > maxLinks || len(g.defaults) > maxAttributes:
			return nil, tooLarge(path)
		}
	}
}

// decodeDeclared decodes the encoding that a file declares. UTF-16 was decoded by its byte order mark
// before the declaration could be read.
func decodeDeclared(label string, text io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return text, nil
	}
	return charset.NewReaderLabel(label, text)
}

func (g *graphML) malformed(err error) error {
	line, _ := g.decoder.InputPos()
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		line, cause = syntax.Line, syntax.Msg
	}
	return g.fail(line, "the XML cannot be read: %.200s", cause).Advise("mend it there, or save it again as GraphML in UTF-8")
}

func (g *graphML) take(start *xml.StartElement) error {
	line, _ := g.decoder.InputPos()
	switch kind := start.Name.Local; kind {
	case "graph":
		if g.graphs++; g.graphs > 1 {
			return g.fail(line, "a second graph begins").Advise("give each network a file")
		}
		for _, a := range start.Attr {
			g.directed = g.directed || a.Name.Local == "edgedefault" && a.Value == "directed"
		}
		g.attributes = g.attributesOf(kind, nil)
	case "hyperedge":
		return g.fail(line, "a hyperedge is no link").Advise("replace it by edges")
	case "data":
		var data xmlData
		if err := g.decoder.DecodeElement(&data, start); err != nil {
			return g.malformed(err)
		}
		g.attributes[g.nameOf(data.Key)] = strings.TrimSpace(data.Text)
	case "key", "node", "edge":
		var e xmlElement
		if err := g.decoder.DecodeElement(&e, start); err != nil {
			return g.malformed(err)
		}
		if e.Inner != nil {
			return g.fail(line, "the %s holds a graph of its own, which is not read", kind).Advise("ungroup its nodes")
		}
		g.add(kind, &e, line)
	}
	return nil
}

func (g *graphML) add(kind string, e *xmlElement, line int) {
	switch kind {
	case "key":
		if g.names[e.ID] = e.Name; strings.TrimSpace(e.Default) != "" {
			g.defaults = append(g.defaults, *e)
		}
	case "node":
		g.nodes = append(g.nodes, element{id: e.ID, attributes: g.attributesOf(kind, e.Data), line: line})
	case "edge":
		g.edges = append(g.edges, element{
			source: e.Source, target: e.Target, oneWay: *cmp.Or(e.Directed, &g.directed),
			attributes: g.attributesOf(kind, e.Data), line: line,
		})
	}
}

// nameOf returns a key's name, or its id if it has none.
func (g *graphML) nameOf(key string) string { return cmp.Or(g.names[key], key) }

// attributesOf returns an element's data, over the defaults for its kind.
func (g *graphML) attributesOf(kind string, data []xmlData) attributes {
	a := attributes{}
	for _, key := range g.defaults {
		if key.For == kind || key.For == "all" || key.For == "" {
			a[g.nameOf(key.ID)] = strings.TrimSpace(key.Default)
		}
	}
	for _, d := range data {
		if text := strings.TrimSpace(d.Text); text != "" {
			a[g.nameOf(d.Key)] = text
		}
		for _, shape := range d.Shapes {
			if a.get("label") == "" {
				a["label"] = strings.TrimSpace(strings.Join(shape.Labels, " "))
			}
		}
	}
	return a
}
