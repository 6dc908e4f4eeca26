// Package save writes files whole or not at all.
package save

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/natefinch/atomic"
)

const draftPrefix = ".draft-"

// A Draft is a file that takes its name only when it is committed.
type Draft struct {
	*bufio.Writer
	file    *os.File
	path    string // as the user named it
	target  string // where any symbolic links lead
	release func()
}

// Create starts a draft of the file at path. Defer its Discard. A file that it replaces keeps its
// mode, and a symbolic link to that file stays a link.
func Create(path string) (*Draft, error) {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Failure(path, err)
	}
	// os.CreateTemp would ignore the umask, and hide results from the user's group.
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode()
	}
	if !mode.IsRegular() {
		return nil, fmt.Errorf("cannot write %s: it is there already, and is no ordinary file; choose another name",
			path)
	}
	d := &Draft{path: path, target: follow(path)}
	folder, _ := filepath.Split(d.target)
	name := folder + draftPrefix + rand.Text()
	d.release, _ = hold(name + lockSuffix) // without locks, no draft is taken for stale either
	d.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		d.release()
		return nil, Failure(path, err)
	}
	if old != nil {
		d.file.Chmod(mode.Perm()) // the umask may have cleared some bits; some disks have no modes
	}
	d.Writer = bufio.NewWriterSize(d.file, 1<<16)
	return d, nil
}

// follow returns the end of a chain of symbolic links, whether or not a file is there yet.
// It cleans no path, since ".." after a linked folder is not that link's parent.
func follow(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
}

// Seal puts all that was written on the disk. Seal every draft of a set before committing any, and
// a full disk leaves the earlier set whole.
func (d *Draft) Seal() error { return Failure(d.path, cmp.Or(d.Flush(), d.file.Sync())) }

// Commit gives the draft its name, in place of any file that had it.
func (d *Draft) Commit() error {
	if err := cmp.Or(d.Seal(), Failure(d.path, d.file.Close())); err != nil {
		return err
	}
	defer d.release()
	return Failure(d.path, atomic.ReplaceFile(d.file.Name(), d.target))
}

// Discard removes a draft that was not committed.
func (d *Draft) Discard() {
	d.file.Close()
	os.Remove(d.file.Name())
	d.release()
}

// A File is a path, and what to write there.
type File struct {
	Path    string
	Content []byte
}

// Files writes a set of files. None is replaced until all are on the disk.
func Files(files ...File) error {
	var drafts []*Draft
	for _, f := range files {
		draft, err := Create(f.Path)
		if err != nil {
			return err
		}
		defer draft.Discard()
		draft.Write(f.Content) // Seal reports its error
		if err := draft.Seal(); err != nil {
			return err
		}
		drafts = append(drafts, draft)
	}
	for _, draft := range drafts {
		if err := draft.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Failure words an error of writing to path, or returns nil.
func Failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // it names the draft
	}
	return fmt.Errorf("cannot write %s: %w; choose a folder that exists, has room and may be written to", path, err)
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// SamePlace reports whether writing to two paths would write one file, which need not be there yet.
func SamePlace(a, b string) bool {
	folderA, nameA := filepath.Split(follow(a))
	folderB, nameB := filepath.Split(follow(b))
	return Same(a, b) || nameA == nameB && Same(folderA+".", folderB+".")
}

// JSON writes value as every command and file has it.
func JSON[T any](w io.Writer, value T) error { return encode(indenter{escaper{w}}, value) }

// JSONLine writes value on one line.
func JSONLine[T any](w io.Writer, value T) error { return encode(escaper{w}, value) }

func encode[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// An indenter indents whole values. An encoder's own indenting takes three times the memory.
type indenter struct{ io.Writer }

func (i indenter) Write(text []byte) (int, error) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, text, "", "  "); err != nil {
		return 0, err
	}
	_, err := indented.WriteTo(i.Writer)
	return len(text), err
}

// An escaper escapes the control characters that package json leaves raw. Each write is a whole value.
type escaper struct{ io.Writer }

func (e escaper) Write(text []byte) (int, error) {
	for rest := text; ; {
		i := bytes.IndexFunc(rest, func(c rune) bool { return 0x7f <= c && c <= 0x9f })
		if i < 0 {
			_, err := e.Writer.Write(rest)
			return len(text), err
		}
		control, size := utf8.DecodeRune(rest[i:])
		if _, err := fmt.Fprintf(e.Writer, `%s\u%04x`, rest[:i], control); err != nil {
			return 0, err
		}
		rest = rest[i+size:]
	}
}

// A Spool is a file for work that does not fit the memory.
type Spool struct {
	*os.File
	draft *Draft
}

// Scratch makes a spool in a folder. Defer its Discard. One that a killed process leaves is a stale draft.
func Scratch(folder string) (Spool, error) {
	draft, err := Create(filepath.Join(folder, draftPrefix+"spool"))
	if err != nil {
		return Spool{}, err
	}
	return Spool{draft.file, draft}, nil
}

// Discard removes the spool.
func (s Spool) Discard() { s.draft.Discard() }
