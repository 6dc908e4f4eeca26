// Package random derives independent streams from a design's seed, and draws from them.
package random

import (
	"math/bits"
	"math/rand/v2"
)

// A Purpose keeps apart the streams of one replication, so that a change to the switch leaves
// the arrivals as they were.
type Purpose uint64

// The values enter every result: add new ones at the end.
const (
	Arrivals Purpose = iota
	Ties
	Node
	Routes
	Jitter
	Splitting
	Phases
	Schedule
)

// A Seed names one replication of one design.
type Seed struct {
	Design      uint64
	Replication int
}

// Stream returns the stream for one purpose at one place: a channel, say, or a hop.
func (s Seed) Stream(purpose Purpose, place int) Stream {
	key := mix(mix(mix(mix(s.Design)+uint64(s.Replication))+uint64(purpose)) + uint64(place))
	return Stream{*rand.NewPCG(key, mix(key^s.Design))}
}

// Hash returns a number that looks random, and depends only on the words.
func Hash(words ...uint64) (hash uint64) {
	for _, word := range words {
		hash = mix(hash + word)
	}
	return hash
}

// mix is the finaliser of SplitMix64: a bijection that spreads every bit over the word.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A Stream is a generator held by value, which spares the interface call of a rand.Rand.
type Stream struct{ rand.PCG }

// Fork returns a stream that is independent of what s draws from now on.
func (s *Stream) Fork() Stream { return Stream{*rand.NewPCG(s.Uint64(), s.Uint64())} }

// Float64 returns a uniform number in [0, 1).
func (s *Stream) Float64() float64 { return float64(int64(s.Uint64()>>11)) * 0x1p-53 }

// IntN returns a uniform integer in [0, n). Its bias, n/2^64, is beyond any run's reach.
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Shuffle puts items in a uniformly random order.
func Shuffle[T any](s *Stream, items []T) {
	// The low half of each product is still uniform, so one draw serves until the bounds have
	// used up 24 of its 64 bits.
	var word uint64
	spent := uint64(1 << 24)
	for i := len(items) - 1; i > 0; i-- {
		if spent >= 1<<24 {
			word, spent = s.Uint64(), 1
		}
		var j uint64
		j, word = bits.Mul64(word, uint64(i+1))
		spent *= uint64(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
