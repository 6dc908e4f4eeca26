package minheap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type number int

func (n number) Before(other number) bool { return n < other }

func TestItPopsTheLeast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var heap Heap[number]
	var sorted []number
	for step := 0; step < 3000 || len(sorted) > 0; step++ {
		if step < 3000 && (len(sorted) == 0 || random.IntN(5) < 3) {
			n := number(random.IntN(200))
			heap.Push(n)
			i, _ := slices.BinarySearch(sorted, n)
			sorted = slices.Insert(sorted, i, n)
		} else if got := heap.Pop(); got != sorted[0] {
			t.Fatalf("step %d: got %d, want %d", step, got, sorted[0])
		} else {
			sorted = sorted[1:]
		}
	}
}
