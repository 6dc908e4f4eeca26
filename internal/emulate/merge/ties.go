package merge

import (
	"iter"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
)

// An Arbiter decides the order of packets that arrive at the same instant.
type Arbiter struct {
	stream      random.Stream
	wavelengths int
	classes     wire.Classes // nil if they have one priority
	spare       []wire.Packet
	seen        int64   // packets in ties so far, from 1
	wanted      []int64 // for each output channel, by which of those last
}

// NewArbiter returns an arbiter that draws from stream.
func NewArbiter(f wire.Fabric, classes wire.Classes, stream random.Stream) *Arbiter {
	r := &Arbiter{stream: stream, wavelengths: f.Wavelengths, seen: 1, wanted: make([]int64, f.Outputs*f.Wavelengths)}
	if classes.Levels() > 1 {
		r.classes = classes
	}
	return r
}

// BreakTies orders each tie among sorted packets by priority and then at random, so that no port is
// favoured. It marks those that want the same channel as another.
func (r *Arbiter) BreakTies(packets []wire.Packet) {
	for tie := range ties(packets) {
		random.Shuffle(&r.stream, tie)
		r.markRivals(tie)
		if r.classes != nil {
			r.byPriority(tie)
		}
	}
}

// MarkRivals only marks the packets, and leaves them in their order.
func (r *Arbiter) MarkRivals(packets []wire.Packet) {
	for tie := range ties(packets) {
		r.markRivals(tie)
	}
}

// byPriority is a stable counting sort.
func (r *Arbiter) byPriority(tie []wire.Packet) {
	var places [wire.MaxClasses + 1]int
	for i := range tie {
		places[r.classes[tie[i].Class].Level+1]++
	}
	for level := range wire.MaxClasses {
		places[level+1] += places[level]
	}
	r.spare = append(r.spare[:0], tie...)
	for i := range r.spare {
		place := &places[r.classes[r.spare[i].Class].Level]
		tie[*place] = r.spare[i]
		*place++
	}
}

func (r *Arbiter) markRivals(tie []wire.Packet) {
	first, wanted, wavelengths := r.seen, r.wanted, r.wavelengths
	r.seen += int64(len(tie))
	for i := range tie {
		last := &wanted[int(tie[i].Output)*wavelengths+int(tie[i].Wavelength)]
		rival := *last - first
		*last = first + int64(i)
		// Arithmetic, because a branch here would be taken at random.
		none := rival >> 63
		mark := wire.Contended &^ wire.Marks(none)
		tie[rival&^none].Marks |= mark
		tie[i].Marks |= mark
	}
}

// ties yields each run of two or more packets with the same time.
func ties(packets []wire.Packet) iter.Seq[[]wire.Packet] {
	return func(yield func([]wire.Packet) bool) {
		for i := repeat(packets, 1); i < len(packets); i = repeat(packets, i+1) {
			at, from := packets[i].At, i-1
			for i < len(packets) && packets[i].At == at {
				i++
			}
			if !yield(packets[from:i]) {
				return
			}
		}
	}
}

// Untied returns how many sorted packets come before the first two that arrive together.
func Untied(packets []wire.Packet) int {
	if i := repeat(packets, 1); i < len(packets) {
		return i - 1
	}
	return len(packets)
}

// repeat returns the first place from i on whose packet has the time of the one before.
func repeat(packets []wire.Packet, i int) int {
	if i >= len(packets) {
		return i
	}
	before, rest := packets[i-1].At, packets[i:]
	for j := range rest {
		if rest[j].At == before {
			return i + j
		}
		before = rest[j].At
	}
	return len(packets)
}
