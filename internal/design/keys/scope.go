package keys

import (
	"strings"

	"opsemu.example/opsemu/internal/fault"
)

// A Scope says when some keys of a section have an effect.
type Scope[Section any] struct {
	Keys    string // their paths within the section, with spaces between
	Needs   string // completes "it applies only"
	Applies func(*Section) bool
}

// An Idle key is one that would have no effect.
type Idle struct{ Path, Needs string }

// Refuse returns the error for a design that sets the key.
func (k Idle) Refuse() error {
	return fault.Key(k.Path, "this key would have no effect: it applies only %s", k.Needs).
		Advise("remove it, or change that")
}

// Prune unsets the keys that have no effect, and returns them, whether or not they were set. The
// section stands at path. Each scope sees it without the keys that earlier ones have ruled out.
func Prune[Section any](section *Section, path string, scopes []Scope[Section]) (idle []Idle) {
	for _, scope := range scopes {
		if scope.Applies(section) {
			continue
		}
		for key := range strings.FieldsSeq(scope.Keys) {
			idle = append(idle, Idle{join(path, key), scope.Needs})
			Clear(section, key)
		}
	}
	return idle
}
