// Package fault tells bad input, which the user can mend, from work that could not finish.
package fault

import (
	"errors"
	"fmt"
)

// ErrInput matches, through errors.Is, every error made here.
var ErrInput = errors.New("bad input")

type input struct{ error }

func (e input) Is(target error) bool { return target == ErrInput }
func (e input) Unwrap() error        { return e.error }

// Input formats an error about bad input. It should name the place, the cause and the remedy.
func Input(format string, args ...any) error {
	return input{fmt.Errorf(format, args...)}
}

// Key formats an error about one key of a design, given by its full path.
func Key(key, format string, args ...any) error {
	return Input("%s: %w", key, fmt.Errorf(format, args...))
}
