package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/textfile"
)

// OpenText opens a file as UTF-8. It unpacks one whose name ends in .gz.
func OpenText(path string) (io.ReadCloser, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	var data io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		data, err = gzip.NewReader(file)
	}
	if err != nil {
		file.Close()
		return nil, fault.Input("%s: %w; if it is not gzipped, take .gz off its name", path, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{textfile.NewReader(data), file}, nil
}

// openRegular looks before it opens, because opening a pipe waits for a writer.
func openRegular(path string) (*os.File, error) {
	info, err := os.Stat(path)
	var file *os.File
	switch {
	case err != nil:
	case info.IsDir():
		return nil, fault.Input("%s is a folder", path).Advise("name a file in it")
	case !info.Mode().IsRegular():
		return nil, fault.Input("%s is a pipe or a device", path).Advise("save its contents to a file first")
	default:
		file, err = os.Open(path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.Input("%s: %w", path, cause.Err).Advise("check the path")
	}
	return file, err
}

// Begins reports whether the first line that is no comment matches.
func (r *Reader) Begins(pattern *regexp.Regexp) bool {
	return r.find(func(l line) bool { return pattern.Match(l.text) }) == r.find(func(line) bool { return true }) &&
		len(r.ahead(0)) > 0
}

// Holds reports whether one of the first lines, comments apart, matches.
func (r *Reader) Holds(pattern *regexp.Regexp) bool {
	return r.find(func(l line) bool { return pattern.Match(l.text) }) < len(r.head)
}

// Rewind makes the first line the next, be it a row or not. Call it before Next.
func (r *Reader) Rewind() { r.start = 0 }

// Lines yields the lines that are left, apart from comments and empty ones, for as long as there is no error.
func (r *Reader) Lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		for r.err == nil {
			text, ok := r.nextLine()
			if !ok || !isComment(text) && !isEmpty(text) && !yield(string(cutRemark(text))) {
				return
			}
		}
	}
}

// RawLines yields every line as it is, for as long as there is no error. Each is valid until the next.
func (r *Reader) RawLines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for r.err == nil {
			if text, ok := r.scan(); !ok || !yield(text) {
				return
			}
		}
	}
}

func isEmpty(text []byte) bool { return len(bytes.Trim(text, " \t,;\"\u00a0")) == 0 }
