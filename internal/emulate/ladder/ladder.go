// Package ladder is an event queue whose cost per event hardly depends on its size: the ladder
// queue of Tang, Goh and Thng (2005).
//
// Far events lie unsorted in the top. When their turn comes they are spread over the buckets of a
// rung, a crowded bucket is spread over a finer rung, and only a handful, the bottom, is ever sorted.
//
// Every tier but the bottom has a floor: nothing in a lower tier is later than that, and a new
// event joins the highest tier whose floor it reaches. Every move keeps the order of equal times,
// so ties need no sequence number.
package ladder

import (
	"math"
	"slices"

	"opsemu.example/opsemu/units"
)

const (
	tiny      = 32 // a queue this short lives wholly in the bottom
	sortLimit = 24 // a fuller bucket is spread instead of sorted
	maxBottom = 64 // a bottom this long becomes a rung
)

// Queue holds values in order of time, then of insertion. The zero value is an empty queue.
// A Queue must not be copied once used.
type Queue[T any] struct {
	top      bucket[T]
	topFloor units.Time
	rungs    []*rung[T] // coarsest first, none empty; spent ones wait beyond the length
	bottom   []event[T] // sorted; empty unless some are still to leave
	gone     int        // of the bottom, from its front
	pool     pool[T]
	size     int
	next     units.Time // the time of the first event
}

type event[T any] struct {
	at    units.Time
	value T
}

// Len returns the number of events in q.
func (q *Queue[T]) Len() int { return q.size }

// Push adds v at the given time, which may be earlier than any popped before.
func (q *Queue[T]) Push(at units.Time, v T) {
	e := event[T]{at, v}
	q.next = min(q.Next(), at)
	switch {
	case q.size < tiny && q.size == len(q.bottom)-q.gone:
		q.topFloor = max(q.topFloor, at)
		q.insert(e)
	case at >= q.topFloor:
		q.top.add(e, &q.pool)
	default:
		q.pushBelowTop(e)
	}
	q.size++
}

func (q *Queue[T]) pushBelowTop(e event[T]) {
	i := len(q.rungs)
	for i > 0 && e.at >= q.rungs[i-1].floor {
		i--
	}
	if i < len(q.rungs) {
		q.rungs[i].add(e, &q.pool)
		return
	}
	q.insert(e)
	if len(q.bottom)-q.gone >= maxBottom {
		q.spill()
	}
}

// Next returns the time of the next event, or the latest time there is if q is empty.
func (q *Queue[T]) Next() units.Time {
	if q.size == 0 {
		return math.MaxInt64
	}
	return q.next
}

// earliest finds the time of the next event when the bottom is empty.
func (q *Queue[T]) earliest() units.Time {
	if n := len(q.rungs); n > 0 {
		r := q.rungs[n-1]
		return r.buckets[r.first()].earliest
	}
	return q.top.earliest
}

// First returns the value of the next event. The queue must not be empty.
func (q *Queue[T]) First() T {
	if len(q.bottom) == 0 {
		q.refill()
	}
	return q.bottom[q.gone].value
}

// Pop removes and returns the next event. The queue must not be empty.
func (q *Queue[T]) Pop() (units.Time, T) {
	if len(q.bottom) == 0 {
		q.refill()
	}
	e := q.bottom[q.gone]
	q.gone++
	if q.gone < len(q.bottom) {
		q.next = q.bottom[q.gone].at
	} else {
		q.bottom, q.gone = q.bottom[:0], 0
		q.next = q.earliest()
	}
	q.size--
	return e.at, e.value
}

// Drain removes the events before end, and passes each to take, which must not push. It spares
// the sorting: only those of one time are sure to come in order.
func (q *Queue[T]) Drain(end units.Time, take func(units.Time, T)) {
	for q.Next() < end {
		if len(q.bottom) > 0 {
			take(q.Pop())
			continue
		}
		b := q.takeEarliest()
		if b.latest >= end {
			q.lower(b)
			continue
		}
		q.size -= b.size
		q.next = q.earliest()
		for c := b.head; c != nil; c = q.pool.put(c) {
			for _, e := range c.events[:c.size] {
				take(e.at, e.value)
			}
		}
	}
}

// insert puts e in the bottom, to leave after the events of the same time. It searches from the back,
// where most new events belong.
func (q *Queue[T]) insert(e event[T]) {
	if q.gone >= maxBottom {
		q.bottom, q.gone = slices.Delete(q.bottom, 0, q.gone), 0
	}
	q.bottom = append(q.bottom, e)
	b := q.bottom[q.gone:]
	i := len(b) - 1
	for ; i > 0 && b[i-1].at > e.at; i-- {
		b[i] = b[i-1]
	}
	b[i] = e
}

// refill moves the earliest events down the ladder until some reach the bottom.
func (q *Queue[T]) refill() {
	if q.size == 0 {
		panic("ladder: Pop from an empty queue")
	}
	for len(q.bottom) == 0 {
		q.lower(q.takeEarliest())
	}
}

// lower makes b the lowest tier.
func (q *Queue[T]) lower(b bucket[T]) {
	if b.size > sortLimit {
		q.spread(b)
	} else {
		q.sort(b)
	}
}

// takeEarliest removes the first events of the lowest tier, and raises its floor past them.
func (q *Queue[T]) takeEarliest() bucket[T] {
	last := len(q.rungs) - 1
	if last < 0 {
		q.topFloor = q.top.latest
		return q.top.take()
	}
	b := q.rungs[last].take()
	if q.rungs[last].empty() {
		q.rungs = q.rungs[:last]
	}
	return b
}

// spread makes a new lowest rung of b.
func (q *Queue[T]) spread(b bucket[T]) {
	r := q.addRung(b.earliest, b.latest, b.size)
	for c := b.head; c != nil; c = q.pool.put(c) {
		for _, e := range c.events[:c.size] {
			r.add(e, &q.pool)
		}
	}
}

// sort makes b the bottom, by a stable insertion sort.
func (q *Queue[T]) sort(b bucket[T]) {
	for c := b.head; c != nil; c = q.pool.put(c) {
		for _, e := range c.events[:c.size] {
			q.insert(e)
		}
	}
}

// spill makes a new lowest rung of a bottom that has grown too long to keep sorted.
func (q *Queue[T]) spill() {
	b := q.bottom[q.gone:]
	r := q.addRung(b[0].at, b[len(b)-1].at, len(b))
	for _, e := range b {
		r.add(e, &q.pool)
	}
	q.bottom, q.gone = q.bottom[:0], 0
}

// addRung appends a rung for n events between two times, reusing a spent one if it can.
func (q *Queue[T]) addRung(from, to units.Time, n int) *rung[T] {
	last := len(q.rungs)
	q.rungs = slices.Grow(q.rungs, 1)[:last+1]
	if q.rungs[last] == nil {
		q.rungs[last] = new(rung[T])
	}
	r := q.rungs[last]
	r.floor, r.start, r.shift = math.MinInt64, from, widthFor(from, to, n)
	return r
}
