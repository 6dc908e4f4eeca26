package keys

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"opsemu.example/opsemu/internal/fault"
)

var (
	// version12 matches a directive that the decoder refuses, though it reads such files rightly.
	version12    = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2\b`)
	leadingZeros = regexp.MustCompile(`^[-+]?0[0-9_]+$`)
)

func newDecoder(text []byte) *yaml.Decoder {
	return yaml.NewDecoder(bytes.NewReader(version12.ReplaceAllLiteral(text, []byte("%YAML 1.1"))))
}

// parseYAML returns the one document of text, once it is known to be within the limits.
func parseYAML(text []byte) (Tree, error) {
	decoder := newDecoder(text)
	var section map[string]*yamlValue
	var w walk
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return unwrapSection(section), nil
		} else if err != nil {
			return nil, syntaxError(err, text)
		}
		if w.values > 0 && document.Content[0].Tag == "!!null" {
			continue
		} else if w.values > 0 {
			return nil, fault.Input("line %d: --- starts a second document, which would be ignored", document.Line).
				Advise("remove the line, or give each design a file")
		}
		if err := w.visit(&document, 0); err != nil {
			return nil, err
		}
		if err := document.Decode(&section); err != nil {
			return nil, syntaxError(err, text)
		}
	}
}

// A spelled value is one that YAML would respell: it takes 1.10 for 1.1. A key of text keeps what
// was typed, and any other key takes the value.
type spelled struct {
	typed string
	value any
}

func (s spelled) String() string               { return s.typed }
func (s spelled) MarshalJSON() ([]byte, error) { return json.Marshal(s.value) }

// A yamlValue decodes any node into what a Tree holds. A null is a nil pointer.
type yamlValue struct{ value any }

func (v *yamlValue) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.MappingNode:
		var section map[string]*yamlValue
		err := node.Decode(&section)
		v.value = unwrapSection(section)
		return err
	case node.Kind == yaml.SequenceNode:
		var items []*yamlValue
		err := node.Decode(&items)
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = item.get()
		}
		v.value = list
		return err
	case leadingZeros.MatchString(node.Value): // the decoder would take 016 for octal
		v.value = node.Value
		return nil
	}
	err := node.Decode(&v.value)
	if _, isText := v.value.(string); !isText && fmt.Sprint(v.value) != node.Value {
		v.value = spelled{node.Value, v.value}
	}
	return err
}

func (v *yamlValue) get() any {
	if v == nil {
		return nil
	}
	return v.value
}

func unwrapSection(section map[string]*yamlValue) Tree {
	tree := make(Tree, len(section))
	for name, inner := range section {
		tree[name] = inner.get()
	}
	return tree
}
