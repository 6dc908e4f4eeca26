package merge

import (
	"iter"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Piece is about how many packets can be sorted within the processor's cache.
const Piece = 4096

// A Window gathers the packets of a span of time, and gives them back in order. One that is too large
// for the cache is dealt into pieces of time as it comes, and each piece is sorted by itself.
type Window struct {
	sorter Sorter
	grid   grid
	last   units.Time
	pieces [][]wire.Packet
	spare  []wire.Packet // lent out, if there are several pieces
}

// Open empties the window, for about so many packets in [first, end). A few may be later.
func (w *Window) Open(first, end units.Time, packets int) {
	pieces := packets / Piece
	if pieces <= 2 { // so few do not repay dealing
		pieces = 1
	}
	w.grid, pieces = newGrid(first, max(end-1, first), pieces)
	w.last = max(end-1, first)
	w.pieces = slices.Grow(w.pieces[:0], pieces)[:pieces]
	for i, piece := range w.pieces {
		w.pieces[i] = piece[:0]
		if pieces > 1 && cap(piece) > 8*Piece { // or each piece in turn could grow as large as a burst
			w.pieces[i] = nil
		}
	}
}

// Lend returns a batch for the caller to append to, and then to pass to Add.
func (w *Window) Lend() []wire.Packet {
	if len(w.pieces) == 1 {
		return w.pieces[0]
	}
	return w.spare[:0]
}

// Add takes back the batch that was lent.
func (w *Window) Add(batch []wire.Packet) {
	if len(w.pieces) == 1 {
		w.pieces[0] = batch
		return
	}
	w.spare = batch
	for i := range batch {
		piece := &w.pieces[w.grid.bucket(min(batch[i].At, w.last))]
		*piece = append(*piece, batch[i])
	}
}

// Pieces yields the numbers of the pieces that hold packets, in order of time. A piece never splits an instant.
func (w *Window) Pieces() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, piece := range w.pieces {
			if len(piece) > 0 && !yield(i) {
				return
			}
		}
	}
}

// AppendSorted appends the packets of a piece, of which none is after last, in order of time and then as
// they were added. It also reports whether any two may have one time.
func (w *Window) AppendSorted(into []wire.Packet, piece int, last units.Time) (_ []wire.Packet, tied bool) {
	if piece < len(w.pieces)-1 {
		last = min(w.grid.start(piece+1)-1, last)
	}
	return w.sorter.appendSorted(into, w.pieces[piece], w.grid.start(piece), last)
}
