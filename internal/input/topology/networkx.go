package topology

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
)

const maxJSON = 64 << 20 // bytes

var (
	// edgeLine matches two names and a dictionary of Python, which a spreadsheet may have quoted.
	edgeLine = regexp.MustCompile(`^([^{]+[\s,;])"?(\{.*\})["\s,;]*$`)
	// numpyNumber matches a number as NumPy 2 prints it.
	numpyNumber = regexp.MustCompile(`\bnp\.\w+\(([^()]*)\)`)
)

// readEdgeList reads the lines that write_edgelist makes: a b {'length': 100}.
func readEdgeList(r *table.Reader) (*graph, error) {
	g, seen := &graph{path: r.Path()}, map[string]bool{}
	r.Rewind()
	for line := range r.Lines() {
		parts := edgeLine.FindStringSubmatch(line)
		var ends []string
		var values attributes
		if parts != nil {
			ends, values = table.Cells(parts[1]), parseDictionary(parts[2])
		}
		if len(ends) != 2 || values == nil {
			return nil, r.Fail("%.60q is no line of an edge list; write it as in a b {'length': 100}, "+
				"with no spaces in a name, or put # before it", line)
		}
		for _, id := range ends {
			if !seen[id] {
				g.nodes, seen[id] = append(g.nodes, element{id: id, line: r.Line()}), true
			}
		}
		g.edges = append(g.edges, element{source: ends[0], target: ends[1], attributes: values, line: r.Line()})
		if len(g.nodes) > topo.MaxNodes || len(g.edges) > maxLinks {
			return nil, tooLarge(place(g.path, r.Line()))
		}
	}
	return g, r.Err()
}

// parseDictionary reads a dictionary of Python as the YAML that it also is. It keeps the plain values,
// and returns nil if the text is no dictionary.
func parseDictionary(text string) attributes {
	var nodes map[string]yaml.Node
	if yaml.Unmarshal([]byte(numpyNumber.ReplaceAllString(text, "$1")), &nodes) != nil {
		return nil
	}
	a := attributes{}
	for name, node := range nodes {
		if node.Kind == yaml.ScalarNode && node.Value != "None" {
			a[name] = node.Value
		}
	}
	return a
}

// readNodeLink reads the JSON that node_link_data makes.
func readNodeLink(path string) (*graph, error) {
	file, err := table.OpenText(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxJSON+1))
	if err != nil {
		return nil, fault.Input("reading %s: %w", path, err).Advise("check that the file is whole")
	} else if len(text) > maxJSON {
		return nil, fault.Input("%s is past the limit of 64 MiB", path).Advise("remove the attributes that are not lengths")
	}
	var data struct {
		Directed            bool
		Graph               json.RawMessage
		Nodes, Links, Edges []json.RawMessage
	}
	g := &graph{path: path}
	const remedy = `write it as {"nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"source": "a", "target": "b"}]}`
	err = json.Unmarshal(text, &data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return nil, g.fail(line, "the JSON cannot be read: %v", err).Advise("mend it there")
	} else if err != nil || data.Nodes == nil {
		return nil, g.fail(1, "the JSON is no node-link data").Advise(remedy)
	}
	if len(data.Nodes) > topo.MaxNodes || len(data.Links)+len(data.Edges) > maxLinks {
		return nil, tooLarge(path)
	}
	g.attributes = members(data.Graph)
	for _, e := range objects(text, data.Nodes) {
		e.id = e.attributes["id"]
		g.nodes = append(g.nodes, e)
	}
	for _, e := range append(objects(text, data.Links), objects(text, data.Edges)...) {
		a := e.attributes
		e.source, e.target, e.oneWay = cmp.Or(a["source"], a["src"]), cmp.Or(a["target"], a["dst"]), data.Directed
		for _, end := range []string{"source", "src", "target", "dst"} {
			delete(a, end)
		}
		g.edges = append(g.edges, e)
	}
	return g, nil
}

// objects returns the items of a list, with their lines in the text.
func objects(text []byte, list []json.RawMessage) (elements []element) {
	line := 1
	for _, item := range list {
		at := max(bytes.Index(text, item), 0)
		line += bytes.Count(text[:at], []byte("\n"))
		text = text[at:]
		elements = append(elements, element{attributes: members(item), line: line})
	}
	return elements
}

// members returns an object's values as text. Anything but an object has none.
func members(object json.RawMessage) attributes {
	var values map[string]json.RawMessage
	a := attributes{}
	if json.Unmarshal(object, &values) != nil {
		return a
	}
	for name, value := range values {
		var text string
		if json.Unmarshal(value, &text) != nil { // a number, or a list such as a grid's [0, 1]
			text = strings.Join(strings.Fields(string(value)), "")
		}
		a[name] = text
	}
	return a
}
