// Package reorder sorts a stream of records that are a little out of order, in bounded memory.
package reorder

import "container/heap"

// Window is how many records a file's reader holds back for sorting.
const Window = 1 << 16

// A Sorter releases records in order, and equal ones as they came. Push records until it is Full,
// then Pop one for each Push; at the end of the stream, Pop until it is empty.
//
// Records that arrive in order pass through a ring. Only the others pay for a heap.
type Sorter[T any] struct {
	before func(a, b T) bool

	ring        []T
	head, count int
	late        stragglers[T]

	latest, previous, released T // the greatest pushed, the last pushed, the last popped
	pushed, outOfOrder         int64
	popped                     bool
}

// New returns a Sorter that mends any record with at most window greater ones ahead of it.
func New[T any](window int, before func(a, b T) bool) *Sorter[T] {
	return &Sorter[T]{before: before, ring: make([]T, window+1), late: stragglers[T]{before: before}}
}

// Full reports whether a record must be popped before the next is pushed.
func (s *Sorter[T]) Full() bool { return s.count+len(s.late.records) == len(s.ring) }

// OutOfOrder counts the accepted records that belong before the one accepted just ahead of them.
func (s *Sorter[T]) OutOfOrder() int64 { return s.outOfOrder }

// Push adds a record to a Sorter that is not Full. If the record belongs before one that was
// already popped, Push adds nothing and returns false.
func (s *Sorter[T]) Push(record T) bool {
	switch {
	case s.pushed == 0 || !s.before(record, s.latest):
		s.ring[s.wrap(s.head+s.count)] = record
		s.count++
		s.latest = record
	case s.popped && s.before(record, s.released):
		return false
	default:
		if s.before(record, s.previous) {
			s.outOfOrder++
		}
		s.late.add(straggler[T]{record, s.pushed})
	}
	s.previous = record
	s.pushed++
	return true
}

// Pop removes the first record in order. It returns false if there is none.
func (s *Sorter[T]) Pop() (record T, ok bool) {
	// Every straggler is before the ring's last record, so the ring empties last. It also wins
	// ties, since it takes nothing equal to a straggler that has already come.
	if s.count == 0 {
		return record, false
	}
	record = s.ring[s.head]
	if len(s.late.records) > 0 && s.before(s.late.records[0].record, record) {
		record = s.late.records[0].record
		heap.Pop(&s.late)
	} else {
		s.head = s.wrap(s.head + 1)
		s.count--
	}
	s.released, s.popped = record, true
	return record, true
}

func (s *Sorter[T]) wrap(i int) int {
	if i >= len(s.ring) {
		return i - len(s.ring)
	}
	return i
}

type straggler[T any] struct {
	record T
	turn   int64
}

// stragglers is a heap whose Push and Pop carry no values, because boxing them would allocate.
type stragglers[T any] struct {
	before  func(a, b T) bool
	records []straggler[T]
}

func (h *stragglers[T]) add(s straggler[T]) {
	h.records = append(h.records, s)
	heap.Push(h, nil)
}

func (h *stragglers[T]) Len() int      { return len(h.records) }
func (h *stragglers[T]) Swap(i, j int) { h.records[i], h.records[j] = h.records[j], h.records[i] }
func (h *stragglers[T]) Push(any)      {}

func (h *stragglers[T]) Pop() any {
	h.records = h.records[:len(h.records)-1]
	return nil
}

func (h *stragglers[T]) Less(i, j int) bool {
	a, b := &h.records[i], &h.records[j]
	if a.turn < b.turn {
		return !h.before(b.record, a.record)
	}
	return h.before(a.record, b.record)
}
