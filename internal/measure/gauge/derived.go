package gauge

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/units"
)

// A derivation works out a design's derived figures, in one form.
type derivation struct {
	design *spec.Design
	key    func(path string) (term, error)
	figure func(Gauge) term
	known  map[string]term
	begun  []string // the figures that wait for others, the outermost first
}

func newDerivation(d *spec.Design, figure func(Gauge) term) *derivation {
	key := func(path string) (term, error) { return amountAt(d, path) }
	return &derivation{design: d, key: key, figure: figure, known: map[string]term{}}
}

func unmeasured(Gauge) term { return unknown }

// derive returns one figure. It works out first those that it rests on.
func (v *derivation) derive(name string) (term, error) {
	if t, done := v.known[name]; done {
		return t, nil
	}
	if slices.Contains(v.begun, name) {
		return unknown, fault.Input("%s rests on itself", name).Advise("break the cycle in %s", strings.Join(v.begun, ", "))
	}
	v.begun = append(v.begun, name)
	defer func() { v.begun = v.begun[:len(v.begun)-1] }()
	f, err := parseFormula(v.design.Derived[name])
	t := unknown
	if err == nil {
		t, err = f.evaluate(v.lookup)
	}
	v.known[name] = t // if it failed, those that rest on it are merely unknown
	if err != nil && len(v.begun) > 1 {
		err = fmt.Errorf("in %s, %w", name, err)
	}
	return t, err
}

// lookup returns what a name in a formula stands for.
func (v *derivation) lookup(name string) (term, error) {
	if t, _, isKey := keys.FieldAt(reflect.TypeFor[spec.Design](), name); isKey {
		if !isAmount(t) {
			return unknown, fault.Input("%s is no number", name).Advise("name a key that is, such as switch.wavelengths")
		}
		return v.key(name)
	}
	derived := DerivedNames(v.design.Derived)
	g, err := Parse(name, derived...)
	switch {
	case err != nil:
		known := slices.Concat(derived, names)
		for path := range keys.All(reflect.TypeFor[spec.Design]()) {
			known = append(known, path)
		}
		return unknown, fault.Input("%.60s is no key, figure or derived figure%s A key goes by its full path", name,
			keys.Hint(name, known))
	case g.Quantity.IsDerived():
		return v.derive(string(g.Quantity))
	}
	return v.figure(g), g.CheckClass(v.design.ClassNames())
}

func isAmount(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat() || t.Kind() == reflect.Bool
}

// amountAt returns a key of a resolved design in seconds, bytes or bits per second. What the design
// does not have counts as 0. A key that it leaves open has no such value.
func amountAt(d *spec.Design, path string) (term, error) {
	value, unset := keys.Amount(d, path)
	switch lines := d.Switch.FDL; {
	case path == "switch.fdl.lines" && lines != nil && lines.Delays != nil:
		isZero := func(delay units.Delay) bool { return delay == 0 }
		return constant(float64(len(slices.DeleteFunc(slices.Clone(lines.Delays), isZero)))), nil
	case unset && d.Applies(path):
		return unknown, fault.Input("%s has no value in this design", path).Advise("set it, or name another key")
	case value == units.Unlimited:
		return unknown, fault.Input("%s is unlimited in this design", path).Advise("set it to a number")
	case value == nil || value == false:
		return constant(0), nil
	case value == true:
		return constant(1), nil
	}
	number := reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float()
	switch value.(type) {
	case units.Time, units.Delay:
		number /= float64(units.Second)
	}
	return constant(number), nil
}

// DerivedNames returns the names in a derived section, in the order of the alphabet.
func DerivedNames(derived map[string]string) []string { return slices.Sorted(maps.Keys(derived)) }

var wellNamed = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// columns are the names in a sweep's CSV file that are neither keys nor figures.
var columns = []string{"design", "offered", "meets", "pareto", "unsettled", "failed_contracts", "failure"}

// checkDerived refuses the derived figures that no values of the keys could mend.
func checkDerived(d *spec.Design) error {
	v := newDerivation(d, unmeasured)
	v.key = func(string) (term, error) { return unknown, nil }
	for _, name := range DerivedNames(d.Derived) {
		_, _, isKey := keys.FieldAt(reflect.TypeFor[spec.Design](), name)
		if _, err := Parse(name); err == nil || isKey || slices.Contains(columns, name) {
			return fault.Key("derived."+name, "a figure, a key or a sweep's column has this name").Advise("choose another")
		}
		if !wellNamed.MatchString(name) {
			return fault.Key(fmt.Sprintf("derived.%.40s", name), "a name is a letter and up to 39 more letters, digits or _").
				Advise("choose another")
		}
	}
	_, err := v.constants()
	return err
}

// Constants returns the derived figures of a resolved design that need no run.
func Constants(d *spec.Design) (map[string]float64, error) {
	return newDerivation(d, unmeasured).constants()
}

func (v *derivation) constants() (map[string]float64, error) {
	constants := map[string]float64{}
	for _, name := range DerivedNames(v.design.Derived) {
		t, err := v.derive(name)
		if err != nil {
			return nil, fault.At("derived."+name, err)
		}
		if !math.IsNaN(t.value) {
			constants[name] = t.value
		}
	}
	return constants, nil
}

// Derive adds a resolved design's derived figures to its others, in each form that those have.
func Derive(d *spec.Design, f *result.Figures) {
	if len(d.Derived) == 0 {
		return
	}
	model := func(form func(result.Metric) *float64) *derivation {
		return newDerivation(d, func(g Gauge) term { return termOf(form(g.Of(f)), nil) })
	}
	exact := model(func(m result.Metric) *float64 { return m.Exact })
	approx := model(func(m result.Metric) *float64 { return m.Approx })
	measured := newDerivation(d, func(g Gauge) term { return termOf(g.Of(f).Measured, g.Of(f).CI95) })
	constants, _ := Constants(d) // preparing the design has checked them
	f.Derived = map[string]*float64{}
	for _, name := range DerivedNames(d.Derived) {
		var m result.Metric
		t, err := exact.derive(name)
		m.Exact = known(t.value)
		if _, isConstant := constants[name]; !isConstant {
			t, _ := approx.derive(name)
			m.Approx = known(t.value)
		}
		f.Derived[name] = m.Exact
		if f.Packets != nil {
			t, err = measured.derive(name)
			m.Measured = known(t.value)
			if m.Measured != nil && finite(t.low) && finite(t.high) {
				m.CI95 = &[2]float64{t.low, t.high}
			}
			f.Derived[name] = m.Measured
		}
		if err != nil {
			f.WarningDetails.Add("no-derived-value", "derived."+name, "derived.%s has no value here: %v.", name, err)
		}
		f.Metrics[result.Quantity(name)] = m
	}
}

func termOf(value *float64, interval *[2]float64) term {
	t := unknown
	if value != nil && finite(*value) {
		t.value = *value
	}
	if interval != nil {
		t.low, t.high = interval[0], interval[1]
	}
	return t
}

func known(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}
