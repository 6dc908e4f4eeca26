// Package fault holds errors and warnings as values, each with a kind, a key and a remedy. It tells bad
// input, which the user can mend, from work that could not finish.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// ErrInput matches, through errors.Is, every error about bad input.
var ErrInput = errors.New("bad input")

// ErrFailed matches the errors of work that was done, and whose answer is no.
var ErrFailed = errors.New("failed")

// An Error says what went wrong, where, and what to do about it.
type Error struct {
	Kind   error  // ErrInput or ErrFailed; nil leaves that to Cause
	Key    string // the full path of the design key that it is about, if there is one
	Cause  error
	Remedy string
}

func (e *Error) Error() string {
	text := join(e.Cause.Error(), e.Remedy)
	if e.Key == "" {
		return text
	}
	return e.Key + ": " + text
}

func (e *Error) Is(target error) bool { return target == e.Kind }
func (e *Error) Unwrap() error        { return e.Cause }

// Advise sets the remedy, and returns e.
func (e *Error) Advise(format string, args ...any) error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

// Input formats an error about bad input. It should name the place and the cause.
func Input(format string, args ...any) *Error {
	return &Error{Kind: ErrInput, Cause: fmt.Errorf(format, args...)}
}

// Key formats an error about one key of a design, given by its full path.
func Key(key, format string, args ...any) *Error {
	return &Error{Kind: ErrInput, Key: key, Cause: fmt.Errorf(format, args...)}
}

// Failed formats an error about a contract, a verification or a target that was not met.
func Failed(format string, args ...any) *Error {
	return &Error{Kind: ErrFailed, Cause: fmt.Errorf(format, args...)}
}

// At names the key that led to an error, such as the one that holds a file's path. The kind stays the same.
func At(key string, err error) error { return &Error{Key: key, Cause: err} }

// Under moves an error about a key of one section to the section that stands in for it.
func Under(err error, section, standIn string) error {
	e, ok := err.(*Error)
	if !ok {
		return err
	}
	rest, within := strings.CutPrefix(e.Key, section+".")
	if !within || strings.HasPrefix(rest, "classes") {
		return err
	}
	moved := *e
	moved.Key = standIn + "." + rest
	return &moved
}

// A FileError names the design file that an error is about.
type FileError struct {
	File string
	Err  error
}

func (e *FileError) Error() string { return e.File + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }
