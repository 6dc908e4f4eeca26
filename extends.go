package opsemu

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
)

// maxBases is how many files may lie under a design.
const maxBases = 16

// A layer is one file of a design. Its paths start from the current folder.
type layer struct {
	path string
	tree keys.Tree
}

// readLayers returns the file at path, the file that it extends, and so on.
func readLayers(path string) ([]layer, error) {
	var layers []layer
	for layers == nil || path != "" {
		if slices.ContainsFunc(layers, func(l layer) bool { return sameFile(l.path, path) }) {
			return nil, fault.Key("extends", "%s extends %s, which makes a cycle", layers[len(layers)-1].path, path).
				Advise("remove the key from one file")
		}
		if len(layers) > maxBases {
			return nil, fault.Key("extends", "the chain is past the limit of %d files", maxBases).
				Advise("merge some of them")
		}
		tree, base, err := readLayer(path)
		if err != nil && layers != nil {
			return nil, fmt.Errorf("extends: %s: %w", path, err)
		} else if err != nil {
			return nil, err
		}
		layers = append(layers, layer{path, tree})
		path = base
	}
	return layers, nil
}

// readLayer returns the keys of one file, and the path of the file that it extends, or "".
func readLayer(path string) (tree keys.Tree, base string, err error) {
	tree, err = keys.Read(path, reflect.TypeFor[Design]())
	if err != nil {
		return nil, "", err
	}
	anchorPaths(tree, filepath.Dir(path))
	switch value := tree["extends"].(type) {
	case nil:
	case keys.Tree, []any:
		return nil, "", fault.Key("extends", "this takes one file").Advise("let that file extend the next")
	default:
		base = fmt.Sprint(value)
	}
	delete(tree, "extends")
	return tree, base, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// lay changes the template's keys by those of a file that extends it. As with [Design.With], a key
// displaces its rival, and an inherited key may be dropped if it no longer has an effect.
func (t *Template) lay(changes keys.Tree) (err error) {
	if before, err := t.blank.decode(t.tree); err == nil {
		before.markApplied(t.inherited)
	}
	maps.DeleteFunc(t.inherited, func(path string, _ bool) bool {
		_, restated := keys.Lookup(changes, path)
		return restated
	})
	for _, pair := range rivals {
		for _, key := range pair {
			value, _ := keys.Lookup(changes, key)
			t.blank.dropRival(t.tree, keys.Change{Key: key, Value: value})
		}
	}
	t.tree, err = keys.Layer(t.tree, changes)
	return err
}

// Chain returns the paths of the file that the design was loaded from and of those that it extends,
// in that order. It is nil if the file extends none.
func (d Design) Chain() []string {
	if d.bases == nil {
		return nil
	}
	return append([]string{d.file}, d.bases...)
}
