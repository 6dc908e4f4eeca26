package keys

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/textfile"
)

// Read returns the keys of a design file in YAML, JSON or TOML. Root is the type of the design.
func Read(path string, root reflect.Type) (Tree, error) {
	text, err := textfile.Read(path, MaxText)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.Input("%w", failure.Err).Advise("name a design file, or write one with: opsemu init")
	} else if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fault.Input("the file is past the limit of 16 MiB for a design").
			Advise("put a large matrix in traffic.matrix_file, and a capture in traffic.file")
	} else if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return nil, fault.Input("line %d: the text is not valid UTF-8", number).Advise("save the file as UTF-8")
		}
	}
	format := "yaml"
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		format = "toml"
	}
	tree, err := Parse(text, format)
	delete(tree, SchemaKey)
	var document yaml.Node
	if err == nil && format == "yaml" && newDecoder(text).Decode(&document) == nil {
		err = refuseBlanks(root, &document, "")
	}
	return tree, err
}

// SchemaKey is the key by which a file tells an editor of its schema. It is no part of the design.
const SchemaKey = "$schema"
