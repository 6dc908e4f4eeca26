package solve

import (
	"encoding"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Key is a key of a design that holds an amount. Its values are plain numbers here: picoseconds,
// bytes, bits a second, or the count or ratio itself.
type Key struct {
	Path     string
	kind     kind
	positive bool // it cannot be 0
}

// A kind is a type of amount.
type kind int

const (
	count kind = iota
	ratio
	time
	size
	rate
	option // a plain number for a program's own scheduler, which may be below 0
	wholeOption
)

var kinds = map[reflect.Type]kind{
	reflect.TypeFor[units.Count](): count, reflect.TypeFor[units.Limit](): count,
	reflect.TypeFor[units.Time](): time, reflect.TypeFor[units.Delay](): time,
	reflect.TypeFor[units.Ratio](): ratio, reflect.TypeFor[units.Size](): size, reflect.TypeFor[units.Rate](): rate,
	reflect.TypeFor[float64](): option,
}

// ParseKey finds a key by its full path.
func ParseKey(path string) (Key, error) {
	change, err := keys.ParseChange(path + "=null")
	if err != nil || change.Value != nil {
		return Key{}, fault.Input("cannot read the key %q", path).
			Advise("write its full path alone, such as switch.fdl.lines")
	}
	t, tag, ok := keys.FieldAt(reflect.TypeFor[opsemu.Design](), change.Key)
	if !ok {
		return Key{}, fault.Key(change.Key, "unknown key%s Write a full path, such as traffic.load", hint(change.Key))
	}
	if !shapesSwitch(change.Key, t) {
		return Key{}, fault.Key(change.Key,
			"this is no whole number, ratio, time, size or rate of the switch or its traffic").
			Advise("choose one that is, such as traffic.load, or use sweep")
	}
	return Key{Path: change.Key, kind: kinds[t], positive: tag.Get("min") != ""}, nil
}

func shapesSwitch(path string, t reflect.Type) bool {
	_, amount := kinds[t]
	return amount && !strings.HasPrefix(path, "run.") && !strings.HasPrefix(path, "contracts.")
}

// Keys returns the paths of the keys that can be solved for, items of lists aside.
func Keys() (paths []string) {
	design := reflect.TypeFor[opsemu.Design]()
	for path := range keys.All(design) {
		if t, _, _ := keys.FieldAt(design, path); shapesSwitch(path, t) {
			paths = append(paths, path)
		}
	}
	return paths
}

func hint(path string) string {
	all := Keys()
	if i := slices.IndexFunc(all, func(key string) bool { return strings.HasSuffix(key, "."+path) }); i >= 0 {
		path = all[i]
	}
	return keys.Hint(path, all)
}

// read reads a value as a design file has it.
func (k Key) read(text string) (float64, error) {
	if k.kind == option {
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return 0, fault.Input("cannot read %.40q", text).Advise("write a plain number, with no unit")
		}
		return x, nil
	}
	amount := []encoding.TextUnmarshaler{
		count: new(units.Count), ratio: new(units.Ratio), time: new(units.Delay), size: new(units.Size), rate: new(units.Rate),
	}[k.kind]
	if k.kind == time && !strings.HasSuffix(k.Path, ".length") && !k.isDelayLine() {
		amount = new(units.Time) // no fibre, so no length
	}
	err := amount.UnmarshalText([]byte(text))
	return reflect.ValueOf(amount).Elem().Convert(reflect.TypeFor[float64]()).Float(), err
}

// Text writes a value as a design file has it.
func (k Key) Text(x float64) string {
	switch k.kind {
	case option:
		return strconv.FormatFloat(x, 'g', -1, 64)
	case count, wholeOption:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case time:
		return units.Time(x).String()
	case size:
		return units.Size(x).String()
	case rate:
		return units.Rate(x).String()
	}
	return units.Ratio(x).String()
}

// Set returns the change that gives the key a value.
func (k Key) Set(x float64) string { return k.Path + "=" + k.Text(x) }

// published returns a value in the unit of results.
func (k Key) published(x float64) float64 {
	if k.kind == time {
		return float64(units.Time(x).Seconds())
	}
	return x
}

// rugged reports whether figures may rise and fall many times as the key grows. They do wherever
// one length must fit another, as a packet fits a slot or a delay.
func (k Key) rugged() bool { return k.kind == time || k.kind == size || k.Path == "switch.rate" }

func (k Key) isDelayLine() bool { return k.kind == time && strings.HasPrefix(k.Path, "switch.fdl.") }

// isLoad reports whether more of the key is a gain to the user, and not a cost.
func (k Key) isLoad() bool { return k.Path == "traffic.load" || k.Path == "traffic.speedup" }
