package slab

// Shared is a slab to which one goroutine adds values while another reads and takes earlier ones.
// The zero Shared is empty.
type Shared[T any] struct {
	Slab[T]         // the writer's side
	Reader  View[T] // the reader's side
}

// A View has the values that a Shared held at its last Sync.
type View[T any] struct {
	pages [][]cell[T]
	taken []Handle
}

// Sync shows the reader what was added, and gives the writer the places of what was taken. Neither
// side may be at work.
func (s *Shared[T]) Sync() {
	s.cells.free = append(s.cells.free, s.Reader.taken...)
	s.Reader.taken = s.Reader.taken[:0]
	s.Reader.pages = s.cells.pages
}

// Len returns how many values s holds. Neither side may be at work.
func (s *Shared[T]) Len() int { return s.Slab.Len() - len(s.Reader.taken) }

// At returns the value under h.
func (v *View[T]) At(h Handle) *T { return &v.pages[h/pageSize][h%pageSize].value }

// Take removes the value under h. The pointer holds until the next Sync.
func (v *View[T]) Take(h Handle) *T {
	v.taken = append(v.taken, h)
	return v.At(h)
}
