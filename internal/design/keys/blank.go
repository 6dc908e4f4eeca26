package keys

import (
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"opsemu.example/opsemu/internal/fault"
)

// refuseBlanks refuses an optional section that has nothing after its colon. YAML reads that as null,
// which leaves the section out, though its writer may have wanted it with its defaults.
func refuseBlanks(root reflect.Type, node *yaml.Node, path string) error {
	for i, inner := range node.Content {
		innerPath := path
		switch {
		case node.Kind == yaml.SequenceNode:
			innerPath = join(path, strconv.Itoa(i))
		case node.Kind == yaml.MappingNode && i%2 == 1:
			innerPath = join(path, canonical(node.Content[i-1].Value))
		}
		if inner.Tag == "!!null" && inner.Value == "" && changesTheSystem(root, innerPath) {
			return fault.Key(innerPath, "line %d: this section has nothing after its colon", inner.Line).
				Advise("write {} to have it with its defaults, or null to leave it out")
		}
		if err := refuseBlanks(root, inner, innerPath); err != nil {
			return err
		}
	}
	return nil
}

// changesTheSystem reports whether path names a section whose mere presence changes what is emulated.
func changesTheSystem(root reflect.Type, path string) bool {
	parent, name := root, path
	if dot := strings.LastIndex(path, "."); dot >= 0 {
		parent, _, _ = FieldAt(root, path[:dot])
		name = path[dot+1:]
	}
	if parent == nil || !isSection(parent) || path == "contracts" {
		return false
	}
	field, known := fieldNamed(parent, name)
	return known && field.Type.Kind() == reflect.Pointer && isSection(field.Type)
}
