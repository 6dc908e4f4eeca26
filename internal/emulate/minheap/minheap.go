// Package minheap is a binary heap of values that order themselves. Unlike container/heap, it
// allocates nothing for each value.
package minheap

// Ordered is a value that can tell whether it comes before another.
type Ordered[T any] interface{ Before(other T) bool }

// A Heap has its first value at index 0. The zero Heap is empty.
type Heap[T Ordered[T]] []T

// Push adds a value.
func (h *Heap[T]) Push(value T) {
	*h = append(*h, value)
	h.rise(len(*h)-1, value)
}

// rise puts a value in the hole at i, or as far above it as it belongs.
func (h Heap[T]) rise(i int, value T) {
	for ; i > 0 && value.Before(h[(i-1)/2]); i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = value
}

// Pop removes the first value. The heap must not be empty.
func (h *Heap[T]) Pop() T {
	first, last := (*h)[0], (*h)[len(*h)-1]
	rest := (*h)[:len(*h)-1]
	*h = rest
	// The hole sinks to a leaf, near which the last value most likely belongs.
	hole := 0
	for child := 1; child < len(rest); child = 2*hole + 1 {
		if child+1 < len(rest) && rest[child+1].Before(rest[child]) {
			child++
		}
		rest[hole] = rest[child]
		hole = child
	}
	if len(rest) > 0 {
		rest.rise(hole, last)
	}
	return first
}
