package slab

import (
	"math/rand/v2"
	"testing"
)

func TestQueuesAgreeWithSlices(t *testing.T) {
	var (
		s          Slab[int]
		queues     [3]Queue
		want       [3][]int
		held, most int
	)
	random := rand.New(rand.NewPCG(1, 2))
	for value := range 20000 {
		i, filling := random.IntN(3), value/2000%2 == 0
		if q := &queues[i]; len(want[i]) == 0 || filling == (random.IntN(4) > 0) {
			s.Push(q, value)
			want[i], held = append(want[i], value), held+1
		} else {
			if front, got := *s.Front(q), s.Pop(q); front != want[i][0] || got != front {
				t.Fatalf("queue %d showed %d and gave %d, want %d", i, front, got, want[i][0])
			}
			want[i], held = want[i][1:], held-1
		}
		if most = max(most, held); s.Len() != held || queues[i].Len() != len(want[i]) {
			t.Fatalf("the slab holds %d of %d, and queue %d holds %d of %d", s.Len(), held, i, queues[i].Len(), len(want[i]))
		}
	}
	if int(s.cells.last) != most || most < 2*pageSize {
		t.Errorf("%d cells were made for at most %d values", s.cells.last, most)
	}
}
