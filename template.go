package opsemu

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/replay"
)

// A Template is a design file that is read once to make many designs. It may lack keys that the
// changes will supply. Any goroutine may use it.
type Template struct {
	blank     Design // has no keys: only the file's name, the notes on it and the surveys
	tree      keys.Tree
	inherited map[string]bool // the keys that had an effect in the files that it extends
}

// LoadTemplate reads a YAML, JSON or TOML file and those that it extends, and checks only their syntax.
func LoadTemplate(path string) (Template, error) {
	t := Template{blank: Design{file: path, surveys: new(replay.Surveys)}, inherited: map[string]bool{}}
	layers, err := readLayers(path)
	if err != nil {
		return Template{}, t.blank.blame(err)
	}
	t.tree = layers[len(layers)-1].tree
	for i := len(layers) - 1; i > 0; i-- {
		t.blank.bases = slices.Insert(t.blank.bases, 0, layers[i].path)
		if err := t.lay(layers[i-1].tree); err != nil {
			return Template{}, t.blank.blame(err)
		}
	}
	if value, present := t.tree["contracts"]; present && value == nil {
		t.blank.notes.Add(fault.KeyDropped, "contracts", "contracts has no keys under it, so it is left out.").
			Advise("Write {} to have it with its defaults.")
	}
	return t, nil
}

// With returns what [Load] returns for the file and these changes.
func (t Template) With(changes ...string) (Design, error) {
	d, err := t.blank.change(keys.Clone(t.tree).(keys.Tree), maps.Clone(t.inherited), changes)
	d.template = &t
	return d, t.blank.blame(err)
}

// Given returns the design as its file has it, with the keys of those that it extends, and before any
// change or choice. It may lack keys that the changes supplied. A design that came from no file is its own.
func (d Design) Given() Design {
	if d.template == nil {
		return d
	}
	if given, _ := d.template.With(); given.file != "" { // else it has a value that only a change mends
		return given
	}
	return d
}

// Sweep returns the file's sweep section after the changes, whatever its other keys lack.
func (t Template) Sweep(changes ...string) ([]Axis, error) {
	tree := keys.Clone(t.tree).(keys.Tree)
	for _, text := range changes {
		change, err := keys.ParseChange(text)
		if err == nil && keys.Within(change.Key, "sweep") {
			err = change.Apply(tree)
		}
		if err != nil {
			return nil, t.blank.blame(err)
		}
	}
	d, err := t.blank.decode(keys.Tree{"sweep": tree["sweep"]})
	return d.Sweep, t.blank.blame(err)
}

// anchorPaths makes the paths in a design file start from its folder, those that it sweeps too.
func anchorPaths(tree keys.Tree, folder string) {
	root := reflect.TypeFor[Design]()
	keys.Anchor(root, "", tree, folder)
	axes, _ := tree["sweep"].([]any)
	for _, item := range axes {
		axis, _ := item.(keys.Tree)
		values, _ := axis["values"].([]any)
		for i := range values {
			values[i] = keys.Anchor(root, keys.Path(fmt.Sprint(axis["key"])), values[i], folder)
		}
	}
}
