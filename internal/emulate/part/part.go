// Package part says what the parts of a design are. Each section states its traits beside its own code,
// and the packages that plan and judge a run ask here instead of reading the section's keys.
package part

import "opsemu.example/opsemu/internal/design/keys"

// A Section is a section of a design that has traits of type T. It must be valid.
type Section[T any] interface{ Traits() T }

// SourceOf returns the traits of a traffic section.
func SourceOf(section Section[Source]) Source { return section.Traits() }

// NodeOf returns the traits of a switch section.
func NodeOf(section Section[Node]) Node { return section.Traits() }

// LinesOf returns the traits of a switch.fdl section.
func LinesOf(section Section[Lines]) Lines { return section.Traits() }

// FramingOf returns the traits of a framing section.
func FramingOf(section Section[Framing]) Framing { return section.Traits() }

// Prune unsets the keys of a section that have no effect, and returns them.
func Prune(section interface{ Prune() []keys.Idle }) []keys.Idle { return section.Prune() }

// MembersOf returns the sources of a traffic section.
func MembersOf[S interface{ Members() []Member[S] }](section S) []Member[S] { return section.Members() }
