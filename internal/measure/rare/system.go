package rare

import (
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A System is one output under uniform traffic, which stands for them all, or the outputs that share a buffer.
type System struct {
	wire.Timing
	NewNode     func(*wire.Outbox) wire.Splittable
	Outputs     int
	Wavelengths int          // of each
	Range       int          // to each side, that a packet can be converted to
	Pool        bool         // converters can run out
	Converters  int          // in the pool
	Delays      []units.Time // rising from 0
	Buffer      wire.Limits  // zero without a buffer

	Classes wire.Classes
	Shares  []float64 // of the packets, by class; nil without classes
	Class   uint8     // whose loss is measured

	Arrivals Arrivals
	Sources  int     // input channels that can reach the output
	Rate     float64 // of each one's packets, per picosecond
	Share    float64 // of them that come here
	Burst    float64 // OnOff: mean packets in one
	Sizes    demand.Sizes

	Warmup     units.Time
	Relaxation float64 // about how long the output takes to forget its state, in picoseconds
}

// Arrivals is a kind of traffic. Only Poisson may be unslotted.
type Arrivals int

// The kinds of traffic.
const (
	Poisson Arrivals = iota
	Bernoulli
	OnOff
)

// A path is the output and its sources at one moment. It holds no random stream, and as little of
// its future as it can, so that its copies part at once.
type path interface {
	// step makes a small random move. A large move is made of several, since splitting cannot help
	// with luck that comes all at once.
	step(*random.Stream) step
	time() units.Time
	copyFrom(other path, stream *random.Stream)
}

// A step is what one move did.
type step struct {
	offered, lost int
	work          int     // its cost, in packets
	level         float64 // how near to loss it leaves the path, in packets
}

const (
	// longestGap empties any output, so a longer one need not move the clock further.
	longestGap = 1 << 58
	// A path starts afresh once its clock is late. Only a cycle of weeks takes it to where it stops.
	late, stopped units.Time = 1 << 61, 1 << 62
)

func (s *System) newPath(stream *random.Stream) path {
	if s.Slot == 0 {
		p := &poissonPath{meanGap: s.meanGap()}
		p.open(s, stream)
		p.redraw = p.longerThan
		return p
	}
	p := &slottedPath{source: s.newSource(stream), mostSlots: int64(longestGap / s.Slot), rivalry: s.rivalry()}
	p.open(s, stream)
	p.read(&p.start, p.node, 0)
	if s.Pool || s.limited() { // otherwise every free wavelength leaves the same room
		p.sent, p.rivals.wanted = make([]int32, s.Wavelengths), make([]int32, s.Wavelengths)
	}
	if s.Pool && len(s.Delays) > 1 {
		p.rivals.stranded = make([]int32, s.Wavelengths)
	}
	return p
}

// rivalry returns the share of the packets that the measured class does not outrank.
func (s *System) rivalry() float64 {
	share := 1.0
	for class, own := range s.Shares {
		if s.Classes[class].Level > s.Classes[s.Class].Level {
			share -= own
		}
	}
	return share
}

// mostYield returns the reserve that the lowest priority must leave.
func (s *System) mostYield() (yield int) {
	for _, class := range s.Classes {
		yield = max(yield, class.Yield)
	}
	return yield
}

func (s *System) newSource(stream *random.Stream) source {
	switch load := s.Rate * float64(s.Slot); {
	case s.Arrivals == OnOff:
		return newOnOff(s, load, stream)
	case s.Arrivals == Poisson && load < 1:
		return newFramers(s, load)
	default: // overloaded framers fill every slot
		return newBernoulli(s, min(load, 1)*s.Share)
	}
}

// meanGap returns the picoseconds between the output's packets.
func (s *System) meanGap() float64 { return 1 / (float64(s.Sources) * s.Rate * s.Share) }

// meanHold returns the picoseconds that a packet keeps a wavelength.
func (s *System) meanHold() float64 { return s.Sizes.Occupancy(s.Timing) }

func (s *System) relaxationPackets() float64 { return s.Relaxation / s.meanGap() }

// limited reports whether a packet can reach only some of the wavelengths.
func (s *System) limited() bool { return s.Range < s.Wavelengths-1 }

func (s *System) buffered() bool { return s.Buffer != wire.Limits{} }

// places returns how many mean packets the output holds, those being sent included.
func (s *System) places() float64 {
	if s.buffered() {
		return min(float64(s.Buffer.Packets), float64(s.Buffer.Bytes)/s.Sizes.Mean)
	}
	return float64(s.Wavelengths) * (1 + float64(s.Delays[len(s.Delays)-1])/s.meanHold())
}

// bytesMatter reports whether the sizes of the packets in a buffer can decide a loss.
func (s *System) bytesMatter() bool {
	limit, largest := s.Buffer.Bytes, float64(s.Sizes.Max())
	return s.buffered() && limit != units.Unlimited && (largest == 0 || largest*float64(s.Buffer.Packets) > float64(limit))
}

// redraws reports whether packets hold their wavelengths for different times, but only their number decides a loss.
func (s *System) redraws() bool {
	return s.Slot == 0 && !s.Sizes.Fixed() && !s.bytesMatter() && len(s.Delays) == 1
}

// ShareOf returns a class's part of the packets.
func (s *System) ShareOf(class int) float64 {
	if s.Shares == nil {
		return 1
	}
	return s.Shares[class]
}
