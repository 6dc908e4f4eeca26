package opswitch

import (
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
)

// A bitset is a set of ports.
type bitset []uint64

// newBitsets returns n empty sets, each of some ports.
func newBitsets(n, ports int) []bitset {
	words := (ports + 63) / 64
	return slices.Collect(slices.Chunk(make(bitset, n*words), words))
}

func (s bitset) add(port int)    { s[port>>6] |= 1 << (port & 63) }
func (s bitset) remove(port int) { s[port>>6] &^= 1 << (port & 63) }

func (s bitset) has(port int) bool { return s[port>>6]&(1<<(port&63)) != 0 }

// next returns the first port from a given one on, going round, that is in s and not in except.
// It returns -1 if there is none.
func (s bitset) next(from int, except bitset) int {
	i := from >> 6
	if word := (s[i] &^ except[i]) >> (from & 63); word != 0 {
		return from + bits.TrailingZeros64(word)
	}
	for range s {
		i++
		if i == len(s) {
			i = 0
		}
		if word := s[i] &^ except[i]; word != 0 {
			return i<<6 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// draw returns a random port that is in s and not in except, or -1 if there is none.
func (s bitset) draw(stream *random.Stream, except bitset) int {
	count := 0
	for i := range s {
		count += bits.OnesCount64(s[i] &^ except[i])
	}
	if count == 0 {
		return -1
	}
	for i, skip := 0, stream.IntN(count); ; i++ {
		for word := s[i] &^ except[i]; word != 0; word &= word - 1 {
			if skip == 0 {
				return i<<6 + bits.TrailingZeros64(word)
			}
			skip--
		}
	}
}

// all yields the ports in rising order.
func (s bitset) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
