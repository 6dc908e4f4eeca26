package tally

import (
	"iter"
	"maps"
	"slices"
)

// mostDense pairs of ports are cheaper to keep all than to look up.
const mostDense = 1 << 16

// Pairs holds a value for each input and output. With many ports, only the pairs in use take memory.
type Pairs[T any] struct {
	outputs, count int
	dense          []T
	sparse         map[int]*T
}

func newPairs[T any](inputs, outputs int) Pairs[T] {
	return Pairs[T]{outputs: outputs, count: inputs * outputs}
}

func (p *Pairs[T]) at(input, output int) *T {
	if pair := input*p.outputs + output; pair < len(p.dense) {
		return &p.dense[pair]
	}
	return p.find(input*p.outputs + output)
}

func (p *Pairs[T]) find(pair int) *T {
	if p.count <= mostDense {
		p.dense = make([]T, p.count)
		return &p.dense[pair]
	}
	return entry(&p.sparse, pair)
}

// entry returns a map's value for a key. It makes the value, and the map, if need be.
func entry[K comparable, T any](m *map[K]*T, key K) *T {
	value := (*m)[key]
	if value == nil {
		if *m == nil {
			*m = map[K]*T{}
		}
		value = new(T)
		(*m)[key] = value
	}
	return value
}

// A Pair is an input and an output.
type Pair struct{ Input, Output int }

// All yields the pairs that were used, and perhaps others, in order of input and then output.
func (p *Pairs[T]) All() iter.Seq2[Pair, T] {
	return func(yield func(Pair, T) bool) {
		for pair, value := range p.dense {
			if !yield(Pair{pair / p.outputs, pair % p.outputs}, value) {
				return
			}
		}
		for _, pair := range slices.Sorted(maps.Keys(p.sparse)) {
			if !yield(Pair{pair / p.outputs, pair % p.outputs}, *p.sparse[pair]) {
				return
			}
		}
	}
}
