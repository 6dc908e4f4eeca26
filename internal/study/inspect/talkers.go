package inspect

import (
	"cmp"
	"maps"
	"slices"

	"opsemu.example/opsemu/units"
)

const (
	topTalkers  = 3
	keptTalkers = 1 << 15
)

// talkers finds the heaviest keys in bounded memory, after Misra and Gries: when the table is
// full, every weight loses the median, and the lighter half go. Each such round takes that much
// from at least half the table, so no weight is short by more than 2·total/keptTalkers.
type talkers[K comparable] struct {
	weights map[K]float64
	total   float64
}

func (t *talkers[K]) add(key K, weight float64) {
	if t.weights == nil {
		t.weights = map[K]float64{}
	}
	t.total += weight
	if t.weights[key] += weight; len(t.weights) <= keptTalkers {
		return
	}
	median := slices.Sorted(maps.Values(t.weights))[keptTalkers/2]
	for key, weight := range t.weights {
		if t.weights[key] = weight - median; weight <= median {
			delete(t.weights, key)
		}
	}
}

func (t *talkers[K]) top(name func(K) string) (top []Talker) {
	for key, weight := range t.weights {
		if weight > 0 {
			top = append(top, Talker{name(key), units.Ratio(weight / t.total)})
		}
	}
	slices.SortFunc(top, func(a, b Talker) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	return top[:min(len(top), topTalkers)]
}
