package merge

import (
	"iter"

	"opsemu.example/opsemu/internal/random"
	"opsemu.example/opsemu/internal/wire"
)

// A Referee settles the order of packets that arrive at the same instant.
type Referee struct {
	stream      random.Stream
	wavelengths int
	wanted      []uint32 // by how many packets of one instant, for each output channel
}

// NewReferee returns a referee that draws from stream.
func NewReferee(f wire.Fabric, stream random.Stream) *Referee {
	return &Referee{stream: stream, wavelengths: f.Wavelengths, wanted: make([]uint32, f.Outputs*f.Wavelengths)}
}

// Settle shuffles each tie among sorted packets, so that no port is favoured, and marks those that
// want the same channel as another.
func (r *Referee) Settle(packets []wire.Packet) {
	for tie := range ties(packets) {
		for i := range tie {
			*r.count(&tie[i])++
		}
		for i := range tie {
			// Arithmetic, because a branch here would be taken at random.
			tie[i].Marks |= wire.Contended * wire.Marks((1-*r.count(&tie[i]))>>31)
		}
		for i := range tie {
			*r.count(&tie[i]) = 0
		}
		random.Shuffle(&r.stream, tie)
	}
}

func (r *Referee) count(p *wire.Packet) *uint32 {
	return &r.wanted[int(p.Output)*r.wavelengths+int(p.Wavelength)]
}

// ties yields each run of two or more packets with the same time.
func ties(packets []wire.Packet) iter.Seq[[]wire.Packet] {
	return func(yield func([]wire.Packet) bool) {
		for i := 1; i < len(packets); i++ {
			at, from := packets[i].At, i-1
			if at != packets[from].At {
				continue
			}
			for i < len(packets) && packets[i].At == at {
				i++
			}
			if !yield(packets[from:i]) {
				return
			}
		}
	}
}
