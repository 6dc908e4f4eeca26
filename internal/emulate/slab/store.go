package slab

const pageSize = 256

// A Handle names a value in a Store or a Slab. The zero Handle names none.
type Handle uint32

// A Store owns values that wait in no queue, and so need no room for links. The zero Store is empty.
type Store[T any] struct {
	pages [][]T    // as pointers to arrays, each use would also fetch its page's first line
	last  Handle   // the highest handle ever given out
	free  []Handle // kept apart from the values, which may have left the cache
}

// Len returns how many values s holds.
func (s *Store[T]) Len() int { return int(s.last) - len(s.free) }

// New returns a place for the caller to fill. It may hold an earlier value.
func (s *Store[T]) New() (Handle, *T) {
	if last := len(s.free) - 1; last >= 0 {
		h := s.free[last]
		s.free = s.free[:last]
		return h, s.At(h)
	}
	s.last++
	if int(s.last/pageSize) == len(s.pages) {
		s.pages = append(s.pages, make([]T, pageSize))
	}
	return s.last, s.At(s.last)
}

// At returns the value under h. The pointer holds until the value is released.
func (s *Store[T]) At(h Handle) *T { return &s.pages[h/pageSize][h%pageSize] }

// Release removes the value under h. The pointer holds until the next value is added.
func (s *Store[T]) Release(h Handle) *T {
	s.free = append(s.free, h)
	return s.At(h)
}

// Clear removes all the values, and keeps their memory.
func (s *Store[T]) Clear() { s.last, s.free = 0, s.free[:0] }

func (s *Store[T]) copyFrom(other *Store[T]) {
	for i, page := range other.pages[:min(len(other.pages), int(other.last/pageSize)+1)] {
		if i == len(s.pages) {
			s.pages = append(s.pages, make([]T, pageSize))
		}
		copy(s.pages[i], page[:min(int(other.last)+1-i*pageSize, pageSize)])
	}
	s.last, s.free = other.last, append(s.free[:0], other.free...)
}
