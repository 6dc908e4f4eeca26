package sweep

import (
	"reflect"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
)

// An axis is a key and its values, each as --set would take it.
type axis struct {
	key    string
	values []string
	notes  []string
}

// A Variation is the text of a --vary, or of a --tie.
type Variation struct {
	Text string // KEY=A,B,C or KEY=FROM:TO:STEP
	Tied bool   // to the one before it
}

func (v Variation) flag() string {
	if v.Tied {
		return "--tie"
	}
	return "--vary"
}

// parseVary reads KEY=A,B,C, where any item may be a range FROM:TO:STEP.
func parseVary(v Variation) (axis, error) {
	key, list, found := strings.Cut(v.Text, "=")
	key = keys.Path(key)
	if !found || key == "" {
		return axis{}, fault.Input("cannot read %s %.80q", v.flag(), v.Text).
			Advise("write KEY=A,B,C or KEY=FROM:TO:STEP, as in traffic.load=0.1:0.9:0.1")
	}
	items := split(list)
	only := items[0]
	if len(items) == 1 && strings.HasPrefix(only, "[") && strings.HasSuffix(only, "]") && !takesList(key) {
		items = split(only[1 : len(only)-1]) // as a design's sweep section has them
	}
	return newAxis(key, items)
}

// split cuts a list at the commas that are outside brackets and quotes.
func split(list string) (items []string) {
	var start, depth int
	quote, before := rune(0), ','
	for i, r := range list {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case (r == '"' || r == '\'') && strings.ContainsRune(",[{:", before): // not the one in "it's"
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth = max(depth-1, 0)
		case r == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
		if r != ' ' {
			before = r
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}

// parseSection reads an item of a design's sweep section.
func parseSection(a opsemu.Axis) (axis, error) {
	key, ends := keys.Path(a.Key), []string{a.From, a.To, a.Step}
	switch {
	case len(a.Values) > 0 && strings.Join(ends, "") == "":
		return newAxis(key, a.Values)
	case len(a.Values) == 0 && !slices.Contains(ends, ""):
		return newAxis(key, []string{strings.Join(ends, ":")})
	}
	return axis{}, fault.Key(key, "give it either values, or all of from, to and step")
}

func newAxis(key string, items []string) (axis, error) {
	a := axis{key: key}
	field, err := typeOf(key)
	if err != nil {
		return a, err
	}
	if keys.Within(key, "sweep") {
		return a, fault.Key(key, "a sweep cannot vary itself; vary another key")
	}
	for _, item := range items {
		switch ends := strings.Split(item, ":"); {
		case item == "":
			err = fault.Key(key, "a value is missing").
				Advise("write A,B,C or FROM:TO:STEP, and null for a point without the key")
		case len(ends) > 1 && isNumber(field):
			err = a.addRange(field, ends)
		case len(ends) == 3 && !slices.ContainsFunc(ends, func(end string) bool { return !written.MatchString(end) }):
			err = fault.Key(key, "it takes no number, so %.80s is no range of it", item).
				Advise("list its values as A,B,C")
		default:
			a.values = append(a.values, item)
		}
		if err != nil {
			return a, err
		}
	}
	return a, nil
}

func takesList(key string) bool {
	field, err := typeOf(key)
	return err == nil && field.Kind() == reflect.Slice
}

// combine returns a design's axes: those of its sweep section, each replaced by a --vary of the
// same key or pinned by a --set, and then the other ones of --vary.
func combine(section []opsemu.Axis, varied []axis, pinned []string) (axes []axis, notes []string, err error) {
	for _, item := range section {
		key := keys.Path(item.Key)
		if slices.Contains(pinned, key) {
			notes = append(notes, key+" is not varied: --set fixes it.")
		} else if i := indexOf(varied, key); i >= 0 {
			axes = append(axes, varied[i])
		} else if a, err := parseSection(item); err == nil {
			axes = append(axes, a)
		} else {
			return nil, nil, fault.Key("sweep", "%w", err)
		}
	}
	inSection := len(axes)
	for _, a := range varied {
		if indexOf(axes[:inSection], a.key) < 0 {
			axes = append(axes, a)
		}
	}
	return axes, notes, checkOverlap(axes)
}

func indexOf(axes []axis, key string) int {
	return slices.IndexFunc(axes, func(a axis) bool { return a.key == key })
}

// checkOverlap refuses an axis that a later one would overwrite, since its column would mislead.
func checkOverlap(axes []axis) error {
	for i, a := range axes {
		for _, later := range axes[i+1:] {
			if a.key == later.key {
				return fault.Key(a.key, "it is varied twice").Advise("put all its values in one list")
			} else if keys.Within(a.key, later.key) {
				return fault.Key(a.key, "%s is varied after it, and would overwrite it; vary that first", later.key)
			}
		}
	}
	return nil
}
