package opsemu_test

import (
	"cmp"
	"go/build"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// layers are in order from the bottom. A package imports only from its own layer and those below.
// Of the public packages, the parts lie beside emulation, whose vocabulary they share.
var layers = [][]string{
	{"units", "internal/fault", "internal/textfile", "configs"},
	{"internal/design", "theory"},
	{"internal/emulate", "sched", "traffic", "framing", "fdl", "switch", "network"},
	{"internal/input", "pcap"},
	{"internal/measure"},
	{"."},
	{"internal/design/schema", "internal/designtest", "internal/present", "manifest"},
	{"internal/study"},
	{"cli"},
	{"cmd", "bench", "docs"},
}

// layerOf goes by the longest folder that holds the package.
func layerOf(path string) (layer int) {
	layer, longest := -1, 0
	for i, folders := range layers {
		for _, folder := range folders {
			if (path == folder || strings.HasPrefix(path, folder+"/")) && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsGoDownTheLayers(t *testing.T) {
	const module = "opsemu.example/opsemu"
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		p, err := build.ImportDir(path, 0)
		if err != nil { // it is no package
			return nil
		}
		path = filepath.ToSlash(path)
		for _, imported := range p.Imports {
			rest, ours := strings.CutPrefix(imported, module)
			rest = cmp.Or(strings.TrimPrefix(rest, "/"), ".")
			if ours && (layerOf(rest) > layerOf(path) || layerOf(rest) < 0 || path == "sched" && rest != "units") {
				t.Errorf("%s must not import %s", path, rest)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
