package demand

import (
	"iter"
	"maps"
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
)

// A Pattern has a Row for each input.
type Pattern []Row

// A Row is the load on each channel of one input, and where it goes: evenly over a range of
// outputs, apart from a share for output 0, or else by a table of weights.
type Row struct {
	Load float64

	first, count uint32 // the range, which leaves out skip
	skip         uint32
	reject       uint32 // see Draw
	hot          float64
	table        *aliasTable
}

// spareBits is how much of a random word is left after an exponential variate.
const spareBits = 64 - random.SpareShift

// always is the reject of a row that the spare bits cannot serve.
const always = 1 << spareBits

// Spread returns a row that sends evenly to the outputs in [from, to), except skip.
func Spread(load float64, from, to, skip int) Row {
	r := Row{Load: load, first: uint32(from), count: uint32(to - from), skip: uint32(to)}
	if from <= skip && skip < to {
		r.count, r.skip = r.count-1, uint32(skip)
	}
	if r.count == 0 {
		return Row{}
	}
	r.reject = 1 << spareBits % r.count
	return r
}

// Hotspot returns a row that sends a share to output 0, and the rest evenly to the other outputs
// except skip.
func Hotspot(load, share float64, outputs, skip int) Row {
	r := Spread(load, 1, outputs, skip)
	if r.count == 0 {
		return Spread(load, 0, 1, skip)
	}
	if skip != 0 && share > 0 {
		r.hot, r.reject = share, always
	}
	return r
}

// Weighted returns a row that sends to the outputs in proportion to the weights.
func Weighted(load float64, outputs []uint16, weights []float64) Row {
	if len(outputs) == 0 {
		return Row{}
	}
	return Row{Load: load, reject: always, table: newAliasTable(outputs, weights)}
}

// Draw returns an output. Where it can, it spends only the spare bits of a word from stream.
func (r *Row) Draw(word uint64, stream *random.Stream) uint16 {
	if output, ok := r.Try(word); ok {
		return output
	}
	return r.drawAfresh(stream)
}

// Try is Draw for the words that suffice alone. It is small enough to be inlined.
func (r *Row) Try(word uint64) (output uint16, ok bool) {
	// Lemire's method: the product's high part is uniform once a few low parts are rejected.
	product := word >> random.SpareShift * uint64(r.count)
	return r.nth(uint32(product >> spareBits)), uint32(product)&(1<<spareBits-1) >= r.reject
}

func (r *Row) drawAfresh(stream *random.Stream) uint16 {
	switch {
	case r.table != nil:
		return r.table.draw(stream)
	case r.hot > 0 && stream.Float64() < r.hot:
		return 0
	}
	return r.nth(uint32(stream.IntN(int(r.count))))
}

func (r *Row) nth(n uint32) uint16 {
	if n += r.first; n >= r.skip {
		n++
	}
	return uint16(n)
}

// Loads yields each output that the row sends to, in rising order, with the load for it.
func (r *Row) Loads() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		if r.table != nil {
			for _, column := range r.table.columns {
				if !yield(int(column.output), r.Load*column.share) {
					return
				}
			}
			return
		}
		if r.hot > 0 && !yield(0, r.Load*r.hot) || r.hot == 1 {
			return
		}
		each := r.Load * (1 - r.hot) / float64(r.count)
		for n := range r.count {
			if !yield(int(r.nth(n)), each) {
				return
			}
		}
	}
}

// LoadTo returns the row's load for one output.
func (r *Row) LoadTo(output int) float64 {
	if r.table != nil {
		byOutput := func(c column, output int) int { return int(c.output) - output }
		if i, found := slices.BinarySearchFunc(r.table.columns, output, byOutput); found {
			return r.Load * r.table.columns[i].share
		}
		return 0
	}
	switch n := uint32(output); {
	case n == 0 && r.hot > 0:
		return r.Load * r.hot
	case r.count == 0 || n < r.first || n == r.skip || n > uint32(r.nth(r.count-1)):
		return 0
	}
	return r.Load * (1 - r.hot) / float64(r.count)
}

// OutputLoads returns the load offered to each channel of each output.
func (p Pattern) OutputLoads(outputs int) []float64 {
	loads := make([]float64, outputs)
	for i := range p {
		for output, load := range p[i].Loads() {
			loads[output] += load
		}
	}
	return loads
}

// Total returns the sum of the rows' loads.
func (p Pattern) Total() (load float64) {
	for i := range p {
		load += p[i].Load
	}
	return load
}

// Only returns the row with its load spread over just the outputs that pass.
func (r *Row) Only(passes func(output int) bool) Row {
	var outputs []uint16
	var weights []float64
	all := true
	for output, load := range r.Loads() {
		if passes(output) {
			outputs, weights = append(outputs, uint16(output)), append(weights, load)
		} else {
			all = false
		}
	}
	if all {
		return *r
	}
	return Weighted(r.Load, outputs, weights)
}

// Add adds scale times the loads of another row. It reports whether the two spread their loads alike.
func (r *Row) Add(other Row, scale float64) (alike bool) {
	other.Load *= scale
	shape := other
	shape.Load = r.Load
	switch {
	case other.Load == 0:
		return true
	case r.Load == 0 || shape == *r:
		other.Load += r.Load
		*r = other
		return true
	}
	loads := maps.Collect(r.Loads())
	for output, load := range other.Loads() {
		loads[output] += load
	}
	var outputs []uint16
	var weights []float64
	for _, output := range slices.Sorted(maps.Keys(loads)) {
		outputs, weights = append(outputs, uint16(output)), append(weights, loads[output])
	}
	*r = Weighted(r.Load+other.Load, outputs, weights)
	return false
}
