package keys

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"opsemu.example/opsemu/internal/fault"
)

// A Tree is a design before its values have types: lower-case keys that hold Trees, lists and
// single values. A nil value is an unset key.
type Tree = map[string]any

// normalize lowers the keys and splits the dotted ones.
func normalize(raw any, path string) (_ any, err error) {
	switch value := raw.(type) {
	case []any:
		for i := range value {
			if value[i], err = normalize(value[i], path); err != nil {
				return nil, err
			}
		}
	case Tree:
		tree := Tree{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, rest, dotted := strings.Cut(canonical(key), ".")
			inner := value[key]
			if dotted {
				inner = Tree{rest: inner}
			}
			if inner, err = normalize(inner, join(path, name)); err == nil {
				err = graft(tree, name, inner, path)
			}
			if err != nil {
				return nil, err
			}
		}
		return tree, nil
	}
	return raw, nil
}

// graft adds a key to tree, joining two halves of one section.
func graft(tree Tree, name string, value any, path string) error {
	old, taken := tree[name]
	if !taken {
		tree[name] = value
		return nil
	}
	section, wasSection := old.(Tree)
	more, isSection := value.(Tree)
	if !wasSection || !isSection {
		return fault.Key(join(path, name), "this key is written twice").Advise("keep one")
	}
	for _, inner := range slices.Sorted(maps.Keys(more)) {
		if err := graft(section, inner, more[inner], join(path, name)); err != nil {
			return err
		}
	}
	return nil
}

func canonical(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}

// TreeOf returns the keys that are set in a struct.
func TreeOf[T any](section T) (Tree, error) {
	text, err := json.Marshal(section)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	tree := Tree{}
	return tree, decoder.Decode(&tree)
}

// A Change gives one key a new value, or with nil removes it.
type Change struct {
	Key   string
	Value any
}

var index = regexp.MustCompile(`\[([^\[\]]+)\]`)

// Path returns the one spelling of a key's path, however a user typed it.
func Path(key string) string {
	if !strings.Contains(key, "[") {
		return canonical(key)
	}
	return index.ReplaceAllString(canonical(key), ".$1")
}

// Clone returns a copy of a Tree, a list or a value that shares nothing with it.
func Clone(node any) any {
	switch node := node.(type) {
	case Tree:
		tree := make(Tree, len(node))
		for name, inner := range node {
			tree[name] = Clone(inner)
		}
		return tree
	case []any:
		list := make([]any, len(node))
		for i, item := range node {
			list[i] = Clone(item)
		}
		return list
	}
	return node
}

// ParseChange reads KEY=VALUE. The value is a list or a section in YAML's brackets, the word
// null, or else plain text.
func ParseChange(text string) (Change, error) {
	key, value, ok := strings.Cut(text, "=")
	key, value = Path(key), strings.TrimSpace(value)
	switch {
	case !ok || key == "" || value == "":
		return Change{}, fault.Input("cannot read the change %q", text).
			Advise("write KEY=VALUE, as in traffic.load=0.5, or KEY=null to remove a key")
	case !utf8.ValidString(value):
		return Change{}, fault.Key(key, "the value %.40q is not valid UTF-8", value).Advise("set the terminal to UTF-8")
	case strings.EqualFold(value, "null"):
		return Change{Key: key}, nil
	case !strings.ContainsAny(value[:1], `[{"'`):
		return Change{key, value}, nil
	}
	tree, err := Parse([]byte("value: "+value), "yaml")
	if err != nil {
		return Change{}, fault.Key(key, "%w", err)
	}
	return Change{key, tree["value"]}, nil
}

// Apply makes the change. A number in the key picks an item of a list, and so does its name.
func (c Change) Apply(tree Tree) error {
	_, err := c.apply(tree, strings.Split(c.Key, "."))
	return err
}

func (c Change) apply(node any, steps []string) (_ any, err error) {
	if len(steps) == 0 {
		return c.Value, nil
	}
	if list, ok := node.([]any); ok {
		i := itemOf(list, steps[0])
		if i < 0 {
			return nil, fault.Key(c.Key, "the list has no item %q; its %d items count from 0, or go by their names",
				steps[0], len(list))
		}
		if list[i], err = c.apply(list[i], steps[1:]); list[i] == nil {
			list = slices.Delete(list, i, i+1)
		}
		return list, err
	}
	tree, ok := node.(Tree)
	if !ok && c.Value == nil && node != nil {
		return nil, fault.Key(c.Key, "there is no such key, since %.40v is a single value", node).
			Advise("check the path")
	} else if !ok && c.Value == nil {
		return nil, nil
	} else if !ok {
		tree = Tree{}
	}
	_, present := tree[steps[0]]
	// An absent key is left in place as nil, so that Decode still finds a misspelling.
	if tree[steps[0]], err = c.apply(tree[steps[0]], steps[1:]); present && tree[steps[0]] == nil {
		delete(tree, steps[0])
	}
	return tree, err
}

// itemOf returns the place of the item that a number or a name picks, or -1.
func itemOf(list []any, step string) int {
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
		return i
	}
	return slices.IndexFunc(list, func(item any) bool {
		section, _ := item.(Tree)
		name, _ := textOf(section["name"])
		return section["name"] != nil && canonical(name) == step
	})
}

// Lookup returns the value at path, and whether the tree has the key at all.
func Lookup(tree Tree, path string) (value any, present bool) {
	section, name := Parent(tree, path)
	value, present = section[name]
	return value, present
}

// Parent returns the section that holds path, or nil, and the key's name in it.
func Parent(tree Tree, path string) (section Tree, name string) {
	parent, name := cutLast(path)
	if parent == "" {
		return tree, name
	}
	value, _ := Lookup(tree, parent)
	if outer, item := cutLast(parent); value == nil && outer != "" {
		value, _ = Lookup(tree, outer)
		list, _ := value.([]any)
		value = nil
		if i := itemOf(list, item); i >= 0 {
			value = list[i]
		}
	}
	section, _ = value.(Tree)
	return section, name
}

// Within reports whether path is the key outer, or lies under it.
func Within(path, outer string) bool { return strings.HasPrefix(path+".", outer+".") }
