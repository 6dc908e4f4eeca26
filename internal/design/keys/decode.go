package keys

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"opsemu.example/opsemu/internal/fault"
)

// Decode fills section from the tree. An unknown key is an error, even if it is empty.
func Decode[T any](tree Tree, section *T) error {
	return decodeSection(reflect.ValueOf(section).Elem(), tree, "")
}

func decode(v reflect.Value, raw any, path string) error {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if v.Kind() == reflect.Slice {
		return decodeList(v, raw, path)
	}
	if v.Type() == reflect.TypeFor[map[string]string]() {
		return decodeExpressions(v, raw, path)
	}
	if v.Kind() == reflect.Map {
		return decodeNumbers(v, raw, path)
	}
	if isSection(v.Type()) {
		tree, ok := raw.(Tree)
		if text, _ := raw.(string); strings.ContainsAny(text, ":=") {
			return fault.Key(path, "cannot read %.40q", text).
				Advise("put a colon and a space between a key and its value")
		} else if !ok {
			return fault.Key(path, "this is a section, not a value").
				Advise("put keys under it, such as %s", names(v.Type())[0])
		}
		return decodeSection(v, tree, path)
	}
	if s, ok := raw.(spelled); ok && v.Kind() != reflect.String {
		raw = s.value
	}
	text, single := textOf(raw)
	if !single && v.Type() != reflect.TypeFor[string]() {
		return fault.Key(path, "this takes one value, not %.40s", text)
	}
	if err := decodeText(v, text); err != nil {
		return fault.Key(path, "%w", err)
	}
	return nil
}

func decodeSection(section reflect.Value, tree Tree, path string) error {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		field, known := fieldNamed(section.Type(), name)
		if !known {
			return &UnknownError{Path: join(path, fmt.Sprintf("%.80s", cmp.Or(name, `""`))), section: section.Type()}
		}
		if tree[name] == nil {
			continue
		}
		v := section.FieldByIndex(field.Index)
		if err := decode(v, tree[name], join(path, name)); err != nil {
			return err
		}
		// Once decoded, a written 0 would pass for an unset key.
		if v.IsZero() && (field.Tag.Get("min") != "" || field.Tag.Get("oneof") != "") {
			return check(v, field.Tag, join(path, name))
		}
	}
	for name, field := range fields(section.Type()) {
		if field.Tag.Get("required") != "" && tree[name] == nil {
			return fault.Key(join(path, name), "this key is missing").Advise("add it. %s", field.Tag.Get("doc"))
		}
		if other := field.Tag.Get("unsets"); other != "" {
			written, _ := tree[other].(Tree)
			list := section.FieldByIndex(field.Index).Addr().Interface().(*[]string)
			*list = append(*list, emptied(find(section, other), written, "")...)
		}
	}
	return nil
}

// emptied returns the keys of a decoded section that are written as null or 0, and so pass for unset.
func emptied(section reflect.Value, written Tree, path string) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		v := find(section, name)
		inner, isTree := written[name].(Tree)
		switch {
		case isTree && isSection(v.Type()):
			paths = append(paths, emptied(v, inner, join(path, name))...)
		case v.IsZero():
			paths = append(paths, join(path, name))
		}
	}
	return paths
}

func decodeList(v reflect.Value, raw any, path string) error {
	items, ok := raw.([]any)
	if !ok {
		return fault.Key(path, "this takes a list").Advise("put its items in brackets, as in [a, b]")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(v.Index(i), item, path+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	return nil
}

// decodeNumbers fills a map of numbers whose names the user chooses.
func decodeNumbers(v reflect.Value, raw any, path string) error {
	tree, ok := raw.(Tree)
	if !ok {
		return fault.Key(path, "this takes names with numbers, as in {depth: 4}")
	}
	numbers := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if tree[name] == nil {
			continue
		}
		text, _ := textOf(tree[name])
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fault.Key(join(path, name), "cannot read %.40q", text).
				Advise("write a plain number, with a point and no unit")
		}
		numbers[name] = number
	}
	if len(numbers) > 0 {
		v.Set(reflect.ValueOf(numbers))
	}
	return nil
}

// decodeExpressions fills a map of texts whose names the user chooses.
func decodeExpressions(v reflect.Value, raw any, path string) error {
	tree, ok := raw.(Tree)
	if !ok {
		return fault.Key(path, `this takes names with expressions, as in {cost: "3*switch.wavelengths"}`)
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if text, single := textOf(tree[name]); single {
			texts[name] = text
		} else if tree[name] != nil {
			return fault.Key(join(path, name), "this takes one expression, not %.40s", text).
				Advise("put it in quotes, under a name that has no point")
		}
	}
	if len(texts) > 0 {
		v.Set(reflect.ValueOf(texts))
	}
	return nil
}

func decodeText(v reflect.Value, text string) error {
	if quantity, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		err := quantity.UnmarshalText([]byte(text))
		if _, prefix := quantity.(*netip.Prefix); prefix && err != nil {
			return fmt.Errorf("%.60q is no address prefix; write one like 10.0.0.0/24, or 10.0.0.1/32 for one host", text)
		}
		return err
	}
	switch {
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(text)
	case v.Kind() == reflect.String: // a choice
		v.SetString(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(text))))
	case v.Kind() == reflect.Bool:
		on, err := strconv.ParseBool(strings.NewReplacer("yes", "true", "no", "false").Replace(strings.ToLower(text)))
		if err != nil {
			return fmt.Errorf("cannot read %.40q; write true or false", text)
		}
		v.SetBool(on)
	default:
		number, _, err := big.ParseFloat(fmt.Sprintf("%.100s", text), 10, 128, big.ToZero)
		if err != nil || len(text) > 100 || !number.IsInt() || number.Sign() < 0 || number.MantExp(nil) > 64 {
			return fmt.Errorf("cannot read %.40q; write a whole number from 0 to 2^64-1", text)
		}
		whole, _ := number.Uint64()
		v.SetUint(whole)
	}
	return nil
}

// textOf undoes the parser's guess at a value's type: the field's type knows better.
// Lists and sections come out as JSON.
func textOf(raw any) (text string, single bool) {
	switch value := raw.(type) {
	case Tree, []any, nil:
		encoded, _ := json.Marshal(value)
		return string(encoded), false
	case time.Time:
		return strings.TrimSuffix(value.Format(time.RFC3339Nano), "T00:00:00Z"), true
	}
	return fmt.Sprint(raw), true
}

func names(section reflect.Type) (all []string) {
	for name := range fields(section) {
		all = append(all, name)
	}
	return all
}
