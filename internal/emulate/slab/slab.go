// Package slab stores small values under 32-bit handles, and strings them into queues.
//
// A million empty queues cost 12 bytes each, a long one never needs copying, and the steady
// state allocates nothing.
package slab

import "iter"

type cell[T any] struct {
	value          T
	next, previous Handle
}

// A Slab owns values that may wait in queues. The zero Slab is empty.
type Slab[T any] struct{ cells Store[cell[T]] }

func (s *Slab[T]) cell(h Handle) *cell[T] { return s.cells.At(h) }

// Len returns how many values s holds.
func (s *Slab[T]) Len() int { return s.cells.Len() }

// Add stores value.
func (s *Slab[T]) Add(value T) Handle {
	h, c := s.cells.New()
	c.value = value
	return h
}

// New returns a place for the caller to fill. It may hold an earlier value.
func (s *Slab[T]) New() (Handle, *T) {
	h, c := s.cells.New()
	return h, &c.value
}

// At returns the value under h. The pointer holds until the value is taken.
func (s *Slab[T]) At(h Handle) *T { return &s.cell(h).value }

// Take removes the value under h.
func (s *Slab[T]) Take(h Handle) T { return *s.Release(h) }

// Release is Take without the copy. The pointer holds until the next value is added.
func (s *Slab[T]) Release(h Handle) *T { return &s.cells.Release(h).value }

// A Queue is a first-in, first-out list of values in some Slab. The zero Queue is empty.
type Queue struct {
	head, tail Handle
	len        int32
}

// Len returns how many values wait in q.
func (q *Queue) Len() int { return int(q.len) }

// Push adds value at the back of q.
func (s *Slab[T]) Push(q *Queue, value T) { *s.Extend(q) = value }

// Extend adds a place at the back of q, for the caller to fill.
func (s *Slab[T]) Extend(q *Queue) *T {
	h, c := s.cells.New()
	if q.len == 0 {
		q.head = h
	} else {
		s.cell(q.tail).next = h
	}
	c.previous = q.tail
	q.tail = h
	q.len++
	return &c.value
}

// Front returns the first value of q, which must not be empty.
func (s *Slab[T]) Front(q *Queue) *T { return s.At(q.head) }

// Pop removes the first value of q, which must not be empty.
func (s *Slab[T]) Pop(q *Queue) T { return *s.Shift(q) }

// Shift is Pop without the copy. The pointer holds until the next value is added.
func (s *Slab[T]) Shift(q *Queue) *T {
	h := q.head
	q.head = s.cell(h).next
	q.len--
	return s.Release(h)
}

// Back returns the last value of q, which must not be empty.
func (s *Slab[T]) Back(q *Queue) *T { return s.At(q.tail) }

// PopBack removes the last value of q, which must not be empty.
func (s *Slab[T]) PopBack(q *Queue) T {
	h := q.tail
	q.tail = s.cell(h).previous
	q.len--
	return s.Take(h)
}

// CopyFrom takes on the values of another slab, under the same handles.
func (s *Slab[T]) CopyFrom(other *Slab[T]) { s.cells.copyFrom(&other.cells) }

// All yields the values of q from its front.
func (s *Slab[T]) All(q *Queue) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for h, left := q.head, q.len; left > 0 && yield(s.At(h)); left-- {
			h = s.cell(h).next
		}
	}
}

// Rotate moves the first value of q, which must not be empty, to its back.
func (s *Slab[T]) Rotate(q *Queue) {
	if q.len == 1 {
		return
	}
	h, c := q.head, s.cell(q.head)
	q.head = c.next
	s.cell(q.tail).next = h
	c.previous = q.tail
	q.tail = h
}

// Promote moves the first value of q that passes a test to its front, and reports whether there was one.
func (s *Slab[T]) Promote(q *Queue, passes func(*T) bool) bool {
	for h, left := q.head, q.len; left > 0; h, left = s.cell(h).next, left-1 {
		c := s.cell(h)
		switch {
		case !passes(&c.value):
			continue
		case h == q.head:
			return true
		case h == q.tail:
			q.tail = c.previous
		default:
			s.cell(c.next).previous = c.previous
		}
		s.cell(c.previous).next = c.next
		s.cell(q.head).previous = h
		c.next = q.head
		q.head = h
		return true
	}
	return false
}
