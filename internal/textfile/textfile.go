// Package textfile turns the bytes of a user's file into text.
package textfile

import (
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is the error of a file that is longer than its reader's limit.
var ErrTooLarge = errors.New("the file is too large")

// NewReader decodes data as its byte order mark says. Data without a mark passes unchanged.
func NewReader(data io.Reader) io.Reader {
	return transform.NewReader(data, unicode.BOMOverride(transform.Nop))
}

// Read returns the text of a file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: limit + 1}
	text, err := io.ReadAll(NewReader(limited))
	if limited.N == 0 {
		return nil, ErrTooLarge
	}
	return text, err
}
