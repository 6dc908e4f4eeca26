package sweep

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/present/report"
)

// unasked holds the keys of the hardware that were not varied, and yet resolve differently between
// points, as the step of delay lines does when packet sizes vary.
type unasked struct {
	keys   []string
	values [][]string // for each point, a value of each key; "" where it has none
}

func unaskedChanges(varied []string, points []report.Point) (u unasked) {
	resolved := make([]map[string]string, len(points))
	first := map[string]string{}
	differs := map[string]bool{}
	for i, p := range points {
		resolved[i] = hardware(p.Result)
		for key, value := range resolved[i] {
			if _, seen := first[key]; !seen {
				first[key] = value
			}
			isVaried := func(v string) bool { return keys.Within(key, v) || keys.Within(v, key) }
			if value != first[key] && !slices.ContainsFunc(varied, isVaried) {
				differs[key] = true
			}
		}
	}
	oblong := func(values map[string]string) bool { return values["switch.outputs"] != values["switch.inputs"] }
	if !slices.ContainsFunc(resolved, oblong) { // its outputs would only repeat its inputs
		delete(differs, "switch.outputs")
	}
	u.keys = slices.Sorted(maps.Keys(differs))
	u.values = make([][]string, len(points))
	for i := range points {
		for _, key := range u.keys {
			u.values[i] = append(u.values[i], resolved[i][key])
		}
	}
	return u
}

// hardware returns the value of each key of switch, framing and network. A nil result has none.
func hardware(r *opsemu.Result) map[string]string {
	values := map[string]string{}
	if r == nil {
		return values
	}
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case keys.Tree:
			for name, inner := range value {
				add(path+"."+name, inner)
			}
		case []any:
			list, _ := json.Marshal(value)
			values[path] = string(list)
		default:
			values[path] = fmt.Sprint(value)
		}
	}
	d := r.Design
	tree, _ := keys.TreeOf(opsemu.Design{Switch: d.Switch, Framing: d.Framing, Network: d.Network}) // it came from JSON
	for _, section := range []string{"switch", "framing", "network"} {
		add(section, tree[section])
	}
	return values
}
