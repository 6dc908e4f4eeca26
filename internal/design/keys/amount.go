package keys

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Amount returns the value of a key that holds a number, or nil if its section or its item is absent.
// Unset says that the section is there and leaves the key open, so that 0 is not what it means.
func Amount[T any](section *T, path string) (value any, unset bool) {
	v, tag := reflect.ValueOf(section), reflect.StructTag("")
	for name := range strings.SplitSeq(path, ".") {
		switch v = reflect.Indirect(v); v.Kind() {
		case reflect.Invalid:
			return nil, false
		case reflect.Slice:
			v, tag = itemNamed(v, name), ""
		case reflect.Map:
			v, tag = v.MapIndex(reflect.ValueOf(name)), ""
		default:
			field, _ := fieldNamed(v.Type(), name)
			v, tag = v.FieldByIndex(field.Index), field.Tag
		}
		if !v.IsValid() {
			return nil, true
		}
	}
	if v.IsZero() && (v.Kind() == reflect.Pointer || tag.Get("min") != "") {
		return nil, true
	}
	return reflect.Indirect(v).Interface(), false
}

// itemNamed returns the item of a list that a number or a name picks, or the zero Value.
func itemNamed(list reflect.Value, step string) reflect.Value {
	i, err := strconv.Atoi(step)
	if err != nil {
		i = slices.IndexFunc(sectionsIn(list), func(item reflect.Value) bool { return canonical(find(item, "name").String()) == step })
	}
	if i < 0 || i >= list.Len() {
		return reflect.Value{}
	}
	return list.Index(i)
}
