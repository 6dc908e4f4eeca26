package audit

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"path/filepath"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/manifest"
)

// The files of a run, in the order in which they are written.
var names = [...]string{"result.json", "report.html", "manifest.json"}

// A folder is where runs are recorded.
type folder struct {
	path    string
	source  report.Source
	key     ed25519.PrivateKey
	amended *manifest.Manifest
}

// prepare finds out, before the run, what would keep the folder from taking the files.
func (f *folder) prepare(amended string, inputs []string) error {
	for _, name := range names {
		path := filepath.Join(f.path, name)
		if save.Same(path, amended) {
			return fault.Input("--out %s would overwrite %s, which --amends must keep", f.path, amended).Advise("choose another folder")
		}
		for _, input := range inputs {
			if save.Same(path, input) {
				return fault.Input("--out %s would overwrite %s, which the run reads", f.path, input).
					Advise("choose another folder")
			}
		}
		draft, err := save.Create(path)
		if err != nil {
			return err
		}
		draft.Discard()
	}
	return nil
}

// write records a chain of runs, each amending the one before. The last one's files have the plain
// names, and the others' carry the start of their manifest's digest.
func (f *folder) write(ctx context.Context, runs []Outcome) error {
	var files []save.File
	previous := f.amended
	for i, run := range runs {
		spec := manifest.Spec{Result: run.Result, Folder: f.path, Cards: run.Strategy, Amends: previous, Key: f.key}
		m, err := manifest.Emit(ctx, spec)
		if err != nil {
			return err
		}
		own := names
		if i < len(runs)-1 {
			for j, name := range names {
				own[j] = strings.Replace(name, ".", "-"+m.Digest()[:12]+".", 1)
			}
		}
		contents := report.RunPage{Source: f.source, Result: run.Result, Cards: run.Strategy}
		contents.Data = []string{own[0], own[2]}
		if i > 0 {
			contents.Amended = runs[0].Result
		}
		page, err := report.Run(ctx, contents)
		if err != nil {
			return err
		}
		var result bytes.Buffer
		if err := save.JSON(&result, run); err != nil {
			return err
		}
		for j, content := range [len(names)][]byte{result.Bytes(), page, m.Bytes()} {
			files = append(files, save.File{Path: filepath.Join(f.path, own[j]), Content: content})
		}
		previous = m
	}
	return save.Files(files...)
}
