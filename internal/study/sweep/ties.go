package sweep

import (
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
)

// A tie is two keys that vary in step.
type tie [2]string

// tiesOf returns the ties of a design's sweep section, and those of the flags. varied has an axis for each flag.
func tiesOf(section []opsemu.Axis, flags []Variation, varied []axis) (ties []tie, err error) {
	for i, item := range section {
		switch {
		case item.Tie && i == 0:
			return nil, fault.Key("sweep[0].tie", "no key stands before %s to vary in step with", item.Key).Advise("put that key first")
		case item.Tie:
			ties = append(ties, tie{keys.Path(section[i-1].Key), keys.Path(item.Key)})
		}
	}
	for i, flag := range flags {
		switch {
		case flag.Tied && i == 0:
			return nil, fault.Key(varied[i].key, "--tie varies it in step with the --vary before it, and there is none").Advise("add one")
		case flag.Tied:
			ties = append(ties, tie{varied[i-1].key, varied[i].key})
		}
	}
	return ties, nil
}

// inStep returns the keys that ties join to a key, directly or through others, and the key itself.
func inStep(key string, ties []tie) []string {
	joined := []string{key}
	for i := 0; i < len(joined); i++ {
		for _, t := range ties {
			if end := slices.Index(t[:], joined[i]); end >= 0 && !slices.Contains(joined, t[1-end]) {
				joined = append(joined, t[1-end])
			}
		}
	}
	return joined
}

// A group is axes that move together: one dimension of a grid.
type group []axis

func (g group) size() int { return len(g[0].values) }

// groupAxes joins the tied axes. A group stands where its first axis does.
func groupAxes(axes []axis, ties []tie) (groups []group, err error) {
	for _, a := range axes {
		joined := inStep(a.key, ties)
		i := slices.IndexFunc(groups, func(g group) bool { return slices.Contains(joined, g[0].key) })
		switch {
		case i < 0:
			groups = append(groups, group{a})
		case len(a.values) != groups[i].size():
			return nil, fault.Key(a.key, "it varies in step with %s, so it needs as many values, %d, and has %d",
				groups[i][0].key, groups[i].size(), len(a.values))
		default:
			groups[i] = append(groups[i], a)
		}
	}
	return groups, nil
}
