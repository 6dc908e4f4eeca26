package manifest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/present/save"
)

// setDesign stores a design in a form that survives a move to another folder and any JSON tool.
func (m *Manifest) setDesign(ctx context.Context, d opsemu.Design) (err error) {
	files := keys.Files(&d)
	for _, path := range d.Chain() {
		files = append(files, &path)
	}
	for _, path := range files {
		in := input{}
		if in.SHA256, err = hashFile(ctx, *path); err != nil {
			return fmt.Errorf("cannot hash an input file for the manifest: %w", err)
		}
		in.Path = filepath.ToSlash(relative(m.folder, *path))
		m.Inputs, *path = append(m.Inputs, in), in.Path
	}
	if m.Keys, err = keys.TreeOf(d); err == nil {
		quoteLargeNumbers(m.Keys)
		m.Keys["seed"] = strconv.FormatUint(d.Seed, 10)
	}
	return err
}

// Design returns the design that was run, with its files where they should be now.
func (m *Manifest) Design() (opsemu.Design, error) {
	var d opsemu.Design
	if err := keys.Decode(m.Keys, &d); err != nil {
		return d, fmt.Errorf("cannot read the design, which opsemu %s wrote: %w", m.Version, err)
	}
	for _, path := range keys.Files(&d) {
		*path = m.locate(*path)
	}
	return d, nil
}

// quoteLargeNumbers makes text of the counts that canonical JSON, whose numbers are floats, would round.
func quoteLargeNumbers(section keys.Tree) {
	for name, value := range section {
		switch value := value.(type) {
		case keys.Tree:
			quoteLargeNumbers(value)
		case json.Number:
			if count, err := value.Int64(); err == nil && count > 1<<53 {
				section[name] = value.String()
			}
		}
	}
}

// relative returns the way from a folder to a file. It keeps the links that the user named, which
// may move with the folder, unless ".." would lead elsewhere through one.
func relative(folder, file string) string {
	folder, file = absolute(folder), absolute(file)
	if path, err := filepath.Rel(folder, file); err == nil && save.Same(filepath.Join(unlinked(folder), path), file) {
		return path
	}
	path, _ := filepath.Rel(unlinked(folder), filepath.Join(unlinked(filepath.Dir(file)), filepath.Base(file)))
	return cmp.Or(path, file) // there is no way to another drive
}

// locate undoes relative.
func (m *Manifest) locate(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(unlinked(absolute(m.folder)), path)
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

func unlinked(path string) string {
	real, _ := filepath.EvalSymlinks(path)
	return cmp.Or(real, path)
}

func hashFile(ctx context.Context, path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no ordinary file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	for ctx.Err() == nil {
		if _, err := io.CopyN(hash, file, 1<<24); err == io.EOF {
			return hex.EncodeToString(hash.Sum(nil)), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}
