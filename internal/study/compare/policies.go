package compare

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
)

// policies are the keys of the traffic section, and of a class, that say how packets are treated and
// not how they arrive. Each design keeps its own.
var policies = []string{"priority", "reserve", "preempt", "offset", "shaper", "window", "resend_after"}

// withPolicies returns, as JSON, a traffic section that has the arrivals of one and the policies of
// another. Classes are matched by name.
func withPolicies(arrivals, own traffic.Config) (section []byte, err error) {
	shared, err := keys.TreeOf(arrivals)
	if err != nil {
		return nil, err
	}
	kept, err := keys.TreeOf(own)
	if err != nil {
		return nil, err
	}
	takePolicies(shared, kept)
	for i, class := range arrivals.Classes {
		takePolicies(classAt(shared, i), classAt(kept, placeOf(own, class.Name)))
	}
	for i, class := range own.Classes {
		hasPolicy := slices.ContainsFunc(policies, func(key string) bool { return classAt(kept, i)[key] != nil })
		if hasPolicy && placeOf(arrivals, class.Name) < 0 {
			return nil, fault.Key("traffic.classes", "the first design has no class %s, so no packet would get its treatment",
				class.Name).Advise("give the designs the same classes, or use sweep, which needs no pairing")
		}
	}
	return json.Marshal(shared)
}

func takePolicies(section, from keys.Tree) {
	maps.DeleteFunc(section, func(key string, _ any) bool { return slices.Contains(policies, key) })
	for _, key := range policies {
		if value, set := from[key]; set {
			section[key] = value
		}
	}
}

// placeOf returns the place of a class in a section's list, or -1.
func placeOf(t traffic.Config, name string) int {
	return slices.IndexFunc(t.Classes, func(c traffic.Class) bool { return keys.Path(c.Name) == keys.Path(name) })
}

// classAt returns the keys of the class at a place, and none for -1.
func classAt(section keys.Tree, place int) keys.Tree {
	if place < 0 {
		return nil
	}
	return section["classes"].([]any)[place].(keys.Tree)
}

// isBlank reports whether a section has no key set.
func isBlank[Section any](section Section) bool { return reflect.ValueOf(section).IsZero() }
