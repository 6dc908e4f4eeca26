package sweep

import (
	"encoding"
	"errors"
	"math/big"
	"reflect"
	"strconv"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// typeOf returns the type of a key's values. A number in the key picks an item of a list.
func typeOf(key string) (reflect.Type, error) {
	design := reflect.TypeFor[opsemu.Design]()
	if field, _, known := keys.FieldAt(design, key); known {
		return field, nil
	}
	// Decoding the key finds the nearest one.
	tree := keys.Tree{}
	err := errors.Join(keys.Change{Key: key, Value: "0"}.Apply(tree), keys.Decode(tree, new(opsemu.Design)))
	if unknown, ok := errors.AsType[*keys.UnknownError](err); ok {
		return nil, unknown.Explain(design)
	}
	return nil, fault.Key(key, "unknown key").
		Advise("write a full path such as traffic.load, or switch.outages[0].to for an item of a list")
}

func isNumber(field reflect.Type) bool {
	v := reflect.Zero(field)
	return v.CanInt() || v.CanUint() || v.CanFloat()
}

// amount reads a value of a field in seconds, bytes, bits per second or as a plain number. It is
// nil for what is no number, such as a choice, a list, null or unlimited.
func amount(field reflect.Type, text string) *big.Rat {
	v := reflect.New(field)
	quantity, ok := v.Interface().(encoding.TextUnmarshaler)
	if !isNumber(field) {
		return nil
	} else if !ok { // a seed
		number, _ := splitUnit(text)
		return number
	} else if quantity.UnmarshalText([]byte(text)) != nil {
		return nil
	}
	v = v.Elem()
	switch v.Interface().(type) {
	case units.Time, units.Delay:
		return big.NewRat(v.Int(), int64(units.Second))
	case units.Limit:
		if v.Interface() == units.Unlimited {
			return nil
		}
	}
	if v.CanInt() {
		return big.NewRat(v.Int(), 1)
	}
	number, _ := new(big.Rat).SetString(strconv.FormatFloat(v.Float(), 'g', -1, 64))
	return number
}
