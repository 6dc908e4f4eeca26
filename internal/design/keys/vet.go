package keys

import (
	"bytes"
	"regexp"

	"go.yaml.in/yaml/v3"

	"opsemu.example/opsemu/internal/fault"
)

// MaxText is the size of the largest design, in bytes.
const MaxText = 16 << 20

// No design comes near these. Past them the decoders run out of stack or memory, or take minutes.
const (
	maxDepth      = 500
	maxValues     = 2_000_000
	maxKeys       = 200    // in a section
	maxKeysInTOML = 20_000 // in all
)

var (
	errDeep = fault.Input("keys or brackets are nested past the limit of %d levels", maxDepth).
		Advise("check that this is a design")
	errLarge = fault.Input("the design is past the limit of 2 million values or 16 MiB, aliases written out").Advise("put a large matrix in traffic.matrix_file")
)

// vet refuses the text that the decoders would choke on.
func vet(text []byte, format string) error {
	var brackets, dots int
	for _, char := range text {
		switch char {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets = max(brackets-1, 0)
		case '.':
			dots++
		case ',', '\n':
			dots = 0
		}
		if brackets+dots > maxDepth {
			return errDeep
		}
	}
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	switch {
	case count(",")+count("- ") > maxValues:
		return errLarge
	case format == "toml" && count("=")+count("\n[") > maxKeysInTOML:
		return fault.Input("the design is past the limit of %d keys in TOML", maxKeysInTOML).Advise("write it as YAML")
	}
	return nil
}

// A walk adds up a YAML document, with its aliases written out.
type walk struct{ values, bytes int }

// escapedPath matches what double quotes leave of a path such as C:\temp.
var escapedPath = regexp.MustCompile(`^[A-Za-z]:[\x00-\x1f]`)

func (w *walk) visit(node *yaml.Node, depth int) error {
	w.values, w.bytes = w.values+1, w.bytes+len(node.Value)
	switch {
	case depth > maxDepth:
		return errDeep
	case w.values > maxValues || w.bytes > MaxText:
		return errLarge
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return fault.Input("line %d: the section is past the limit of %d keys", node.Line, maxKeys).
			Advise("check that this is a design")
	case node.Style == yaml.DoubleQuotedStyle && escapedPath.MatchString(node.Value):
		return fault.Input("line %d: %s", node.Line, backslashRemedy)
	case node.Alias != nil:
		return w.visit(node.Alias, depth+1)
	}
	for i, inner := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && inner.Tag == "!!null" {
			return fault.Input("line %d: a value has no key", inner.Line).Advise("write its name before the colon")
		}
		if err := w.visit(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}
