package opsemu

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
)

// Load reads a design from a YAML, JSON or TOML file, and makes the changes as [Design.With] does.
// It checks all that can be checked without opening the files that the design names.
func Load(path string, changes ...string) (Design, error) {
	t, err := LoadTemplate(path)
	if err != nil {
		return Design{}, err
	}
	return t.With(changes...)
}

// With returns the design after changes of the form KEY=VALUE, as in traffic.load=0.5. The value
// null removes a key, and a path is relative to the current folder. A key that a change leaves
// without effect is dropped, and the result's warnings say so.
func (d Design) With(changes ...string) (Design, error) {
	tree, err := keys.TreeOf(d)
	if err != nil {
		return Design{}, d.blame(err)
	}
	changed, err := d.change(tree, map[string]bool{}, changes)
	return changed, d.blame(err)
}

// change decodes the tree after the changes. It keeps what d has besides its keys. Applied
// collects the keys that had an effect before some change.
func (d Design) change(tree keys.Tree, applied map[string]bool, changes []string) (Design, error) {
	for _, text := range changes {
		change, err := keys.ParseChange(text)
		if err != nil {
			return Design{}, err
		}
		if before, err := d.decode(tree); err == nil {
			before.markApplied(applied)
		}
		if err := change.Apply(tree); err != nil {
			return Design{}, err
		}
		d.dropRival(tree, change)
	}
	d, err := d.decode(tree)
	if err != nil {
		return Design{}, err
	}
	for _, idle := range d.sections().IdleKeys() {
		if applied[idle.Path] {
			keys.Clear(&d, idle.Path)
			d.notes.Add(fault.KeyDropped, idle.Path, "%s is dropped: it applies only %s.", idle.Path, idle.Needs)
		}
	}
	_, err = d.complete()
	return d, err
}

func (d Design) markApplied(applied map[string]bool) {
	idle := d.sections().IdleKeys()
	for path := range keys.All(reflect.TypeFor[Design]()) {
		if keys.IsSet(&d, path) && !slices.ContainsFunc(idle, func(k keys.Idle) bool { return k.Path == path }) {
			applied[path] = true
		}
	}
}

// rivals are keys that say the same thing in two ways. Changing one removes the other.
var rivals = [][2]string{
	{"switch.fdl.lines", "switch.fdl.delays"},
	{"traffic.matrix", "traffic.matrix_file"},
	{"traffic.load", "traffic.speedup"},
	{"run.packets", "run.duration"},
	{"network.topology", "network.links"},
	{"network.topology", "network.file"},
	{"network.links", "network.file"},
}

func (d *Design) dropRival(tree keys.Tree, change keys.Change) {
	for _, pair := range rivals {
		if i := slices.Index(pair[:], change.Key); i >= 0 && change.Value != nil {
			if section, name := keys.Parent(tree, pair[1-i]); section[name] != nil {
				delete(section, name)
				d.notes.Add(fault.KeyDropped, pair[1-i], "%s is dropped: %s takes its place.", pair[1-i], change.Key)
			}
		}
	}
}

func (d Design) decode(tree keys.Tree) (Design, error) {
	decoded := Design{Seed: 1, file: d.file, bases: d.bases, notes: d.notes, surveys: d.surveys}
	decoded.Traffic.Open = d.Traffic.Open
	err := keys.Decode(tree, &decoded)
	if unknown, ok := errors.AsType[*keys.UnknownError](err); ok {
		err = unknown.Explain(reflect.TypeFor[Design]())
	}
	if err == nil {
		err = keys.Check(decoded, "")
	}
	for _, path := range keys.Files(&decoded) {
		if err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return decoded, err
}
