// Package schema describes the design file to editors, as a JSON Schema made from the design's structs.
//
// The schema finds a misspelt key or choice and a missing unit. What needs arithmetic, or more than
// one key, is left to the loader.
package schema

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/units"
)

const number = `^\s*\+?[0-9.]`

// values says how each type is written. A title names the type to the user.
var values = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[units.Time]():   withUnit("time", "120ns"),
	reflect.TypeFor[units.Delay]():  withUnit("time or length", "120ns or 2km"),
	reflect.TypeFor[units.Size]():   withUnit("size", "1500B"),
	reflect.TypeFor[units.Rate]():   withUnit("rate", "100Gbps"),
	reflect.TypeFor[units.Count]():  plain("count", "integer", number),
	reflect.TypeFor[units.Limit]():  plain("count or unlimited", "integer", number+"|"+anyCase("unlimited")),
	reflect.TypeFor[units.Ratio]():  plain("ratio", "number", number),
	reflect.TypeFor[uint64]():       plain("whole number", "integer", number),
	reflect.TypeFor[bool]():         {Title: "true or false", Type: "boolean"},
	reflect.TypeFor[netip.Prefix](): {Title: "address prefix", Type: "string"},
	reflect.TypeFor[string]():       {Title: "text"}, // the loader takes whatever is written
}

func plain(title, kind, pattern string) *jsonschema.Schema {
	return &jsonschema.Schema{Title: title, Types: []string{kind, "string"}, Pattern: pattern, Minimum: new(0.0)}
}

// withUnit describes a quantity. Only 0 may come without its unit.
func withUnit(title, example string) *jsonschema.Schema {
	s := plain(title, "number", number+`.*[^0-9\s]\s*$|^0$`)
	s.Extra = map[string]any{"errorMessage": "Write a " + title + " with its unit, such as " + example + "."}
	s.If = &jsonschema.Schema{Type: "number"}
	s.Then = &jsonschema.Schema{Enum: []any{0}, Extra: s.Extra}
	return s
}

// anyCase returns a pattern for the words as the loader reads them. Patterns have no flag for case.
func anyCase(words ...string) string {
	var pattern strings.Builder
	for _, r := range strings.Join(words, "|") {
		switch letter := string(r); r {
		case '|':
			pattern.WriteRune(r)
		case '-':
			pattern.WriteString("[-_ ]")
		default:
			pattern.WriteString("[" + letter + strings.ToUpper(letter) + "]")
		}
	}
	return "^(" + pattern.String() + ")$"
}

// Design returns the schema of a design file.
func Design() (*jsonschema.Schema, error) {
	s := describe(reflect.TypeFor[opsemu.Design](), "")
	s.Properties[keys.SchemaKey] = &jsonschema.Schema{Title: "text", Type: "string",
		Description: "The path of this schema."}
	s.Schema, s.Title = "http://json-schema.org/draft-07/schema#", "opsemu design"
	// A file that extends another may leave out any key, and a network's nodes take their ports from its links.
	s.If = &jsonschema.Schema{Required: []string{"extends"}}
	s.Else = &jsonschema.Schema{
		Required: []string{"traffic"},
		If:       &jsonschema.Schema{Required: []string{"network"}},
		Else: &jsonschema.Schema{
			Required: []string{"switch"}, Properties: map[string]*jsonschema.Schema{"switch": {Required: []string{"inputs"}}},
		},
	}
	_, err := s.Resolve(nil)
	return s, err
}

// describe returns the schema of a type, with what its key's tags say.
func describe(t reflect.Type, tag reflect.StructTag) *jsonschema.Schema {
	switch {
	case values[t] != nil:
		s := values[t].CloneSchemas()
		bound(s, t, tag.Get("min"), tag.Get("max"))
		return s
	case t.Kind() == reflect.Pointer:
		return describe(t.Elem(), tag)
	case t.Kind() == reflect.Slice:
		items := describe(t.Elem(), tag)
		return &jsonschema.Schema{Title: "list: " + items.Title, Type: "array", Items: items}
	case t.Kind() == reflect.Map:
		number := &jsonschema.Schema{Types: []string{"number", "string", "null"}}
		title := map[reflect.Kind]string{reflect.Float64: "names with numbers", reflect.String: "names with expressions"}
		return &jsonschema.Schema{Title: title[t.Elem().Kind()], Type: "object", AdditionalProperties: number}
	case t.Kind() == reflect.String:
		return choose(strings.Fields(tag.Get("oneof")), tag.Get("open") != "")
	}
	s := &jsonschema.Schema{
		Title: "section", Type: "object", Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for name, field := range keys.All(t) {
		if strings.Contains(name, ".") { // it lies deeper
			continue
		}
		s.Properties[name], s.PropertyOrder = describeKey(field), append(s.PropertyOrder, name)
		if field.Tag.Get("required") != "" {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func describeKey(field reflect.StructField) *jsonschema.Schema {
	s := describe(field.Type, field.Tag)
	s.Description = field.Tag.Get("doc")
	if text := field.Tag.Get("default"); text != "" {
		if s.Default = json.RawMessage(text); !json.Valid(s.Default) {
			s.Default, _ = json.Marshal(text)
		}
	}
	if s.Type != "" {
		s.Type, s.Types = "", []string{s.Type}
	}
	if s.Types != nil && !slices.Contains(s.Types, "null") { // an empty key is unset
		s.Types = append(slices.Clip(s.Types), "null")
	}
	return s
}

// choose offers the words to an editor's completion, and accepts them in any case. An open key takes
// other words too.
func choose(words []string, open bool) *jsonschema.Schema {
	offered, accepted := &jsonschema.Schema{}, &jsonschema.Schema{Pattern: anyCase(words...)}
	for _, word := range words {
		offered.Enum = append(offered.Enum, word)
	}
	if open {
		accepted.Pattern = "."
	}
	return &jsonschema.Schema{Title: strings.Join(words, ", "), Type: "string",
		AnyOf: []*jsonschema.Schema{offered, accepted}}
}

// bound tells of a value's limits. They can be enforced only on bare numbers.
func bound(s *jsonschema.Schema, t reflect.Type, least, most string) {
	switch {
	case most != "":
		s.Title += ", " + cmp.Or(least, "0") + " to " + most
	case least != "":
		s.Title += ", from " + least
	}
	if t == reflect.TypeFor[units.Count]() || t == reflect.TypeFor[units.Limit]() || t == reflect.TypeFor[units.Ratio]() {
		s.Minimum, s.Maximum = amount(cmp.Or(least, "0")), amount(most)
	}
}

// amount reads a count or a ratio, and gives nil for no text.
func amount(text string) *float64 {
	if count := new(units.Count); count.UnmarshalText([]byte(text)) == nil {
		return new(float64(*count))
	}
	if ratio := new(units.Ratio); ratio.UnmarshalText([]byte(text)) == nil {
		return new(float64(*ratio))
	}
	return nil
}
