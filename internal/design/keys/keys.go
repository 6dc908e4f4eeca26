// Package keys maps the keys of a design file onto structs, by their tags:
//
//	json     the key's name
//	doc      one line for editors
//	default  what an unset key means
//	required that it may not be left out
//	oneof    the words that it may be
//	open     that programs may add words, so that its section checks the choice
//	file     that it names a file
//	unsets   that it lists the keys under the section of this name which are written as null or 0
//	min, max its limits, written as a user would
//
// A zero field is an unset key. Where a user may write 0 to mean something else, the field is a
// pointer. Every error names the key's full path.
package keys

import (
	"encoding"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"opsemu.example/opsemu/internal/fault"
)

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// isSection reports whether values of t hold keys of their own.
func isSection(t reflect.Type) bool {
	t = indirect(t)
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// holdsSections reports whether t is a section, or a list of them.
func holdsSections(t reflect.Type) bool {
	t = indirect(t)
	return isSection(t) || t.Kind() == reflect.Slice && isSection(t.Elem())
}

// unshare gives a pointer or a slice its own copy of what it refers to.
func unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		shared := v.Elem()
		v.Set(reflect.New(shared.Type()))
		v.Elem().Set(shared)
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	}
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

// All yields the full path and the field of every key under the struct type t, sections too.
func All(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for name, field := range fields(indirect(t)) {
			if !yield(name, field) {
				return
			}
			if !isSection(field.Type) {
				continue
			}
			for inner, field := range All(field.Type) {
				if !yield(join(name, inner), field) {
					return
				}
			}
		}
	}
}

// find returns the field at path, or the zero Value if a section on the way is absent.
func find(v reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(Path(path), ".") {
		v = reflect.Indirect(v)
		if !v.IsValid() {
			break
		}
		if i, err := strconv.Atoi(name); err == nil {
			v = v.Index(i)
			continue
		}
		field, _ := fieldNamed(v.Type(), name)
		v = v.FieldByIndex(field.Index)
	}
	return v
}

// IsSet reports whether the key at path has a value.
func IsSet[T any](section *T, path string) bool {
	v := find(reflect.ValueOf(section), path)
	return v.IsValid() && !v.IsZero()
}

// Clear unsets the key at path.
func Clear[T any](section *T, path string) {
	if v := find(reflect.ValueOf(section), path); v.IsValid() {
		v.SetZero()
	}
}

// Choices returns the words that the key at path may be.
func Choices[T any](path string) []string {
	_, tag, _ := FieldAt(reflect.TypeFor[T](), path)
	return strings.Fields(tag.Get("oneof"))
}

// WithDefaults returns a copy of section, sharing no inner section with it, whose unset keys
// have their defaults.
func WithDefaults[T any](section T) T {
	fillDefaults(reflect.ValueOf(&section).Elem())
	return section
}

func fillDefaults(section reflect.Value) {
	for _, field := range fields(section.Type()) {
		v := section.FieldByIndex(field.Index)
		if text := field.Tag.Get("default"); text != "" && v.IsZero() {
			v.Set(literal(field.Type, text))
		}
		if !isSection(field.Type) || v.Kind() == reflect.Pointer && v.IsNil() {
			continue
		}
		unshare(v)
		fillDefaults(reflect.Indirect(v))
	}
}

// Check holds every key that is set to its limits and choices. The section stands at path.
func Check[T any](section T, path string) error { return check(reflect.ValueOf(section), "", path) }

func check(v reflect.Value, tag reflect.StructTag, path string) error {
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return check(v.Elem(), tag, path)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			if err := check(v.Index(i), tag, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.Struct && isSection(v.Type()):
		for name, field := range fields(v.Type()) {
			if inner := v.FieldByIndex(field.Index); !inner.IsZero() {
				if err := check(inner, field.Tag, join(path, name)); err != nil {
					return err
				}
			}
		}
	case v.Kind() == reflect.String:
		choices := strings.Fields(tag.Get("oneof"))
		closed := len(choices) > 0 && (tag.Get("open") == "" || v.String() == "")
		if closed && !slices.Contains(choices, v.String()) {
			return NotAChoice(path, v.String(), choices)
		}
	case v.CanInt() || v.CanFloat():
		return checkRange(v, tag, path)
	}
	return nil
}

func checkRange(v reflect.Value, tag reflect.StructTag, path string) error {
	if least := tag.Get("min"); least != "" && number(v) < bound(v.Type(), least) {
		return fault.Key(path, "%v is too small", v).Advise("write %s or more", least)
	}
	if !(number(v) >= 0) {
		return fault.Key(path, "%v is no amount", v).Advise("write a number that is not negative")
	}
	if most := tag.Get("max"); most != "" && number(v) > bound(v.Type(), most) {
		return fault.Key(path, "%v is past the limit", v).Advise("write %s or less", most)
	}
	return nil
}

func number(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }

// bounds remembers the limits in tags, which a matrix would read again for each of its entries.
var bounds sync.Map

func bound(t reflect.Type, text string) float64 {
	type tag struct {
		reflect.Type
		text string
	}
	value, known := bounds.Load(tag{t, text})
	if !known {
		value = number(literal(t, text))
		bounds.Store(tag{t, text}, value)
	}
	return value.(float64)
}

// CheckOpen holds the value of an open key to its own choices and those that a program has added.
// The key lies in a Section that stands at path.
func CheckOpen[Section any](path, key, value string, added iter.Seq[string]) error {
	choices := append(Choices[Section](key), slices.Sorted(added)...)
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return NotAChoice(join(path, key), value, choices)
}

// Inherit returns a copy of section in which each unset key has the value that it has in outer.
func Inherit[T any](section, outer T) T {
	inherit(reflect.ValueOf(&section).Elem(), reflect.ValueOf(outer))
	return section
}

func inherit(section, outer reflect.Value) {
	for _, field := range fields(section.Type()) {
		v, from := section.FieldByIndex(field.Index), outer.FieldByIndex(field.Index)
		if v.IsZero() {
			v.Set(from)
		} else if isSection(field.Type) && !from.IsZero() {
			unshare(v)
			inherit(reflect.Indirect(v), reflect.Indirect(from))
		}
	}
}
