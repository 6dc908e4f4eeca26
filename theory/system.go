package theory

import "opsemu.example/opsemu/units"

// System is a switch and its traffic, as far as the models see them.
type System struct {
	Inputs, Outputs, Wavelengths int

	Arrivals Arrivals
	// Load is the mean share of an input channel's time (or slots) that packets hold, guards included.
	Load   float64
	Burst  float64       // OnOff: mean packets per burst
	Groups []OutputGroup // the outputs, grouped by equal traffic; nil if it is uniform

	Slot    units.Time // 0 if unslotted, and for circuits
	Service Service    // ignored if slotted: a packet then holds one slot

	Conversion                 Conversion
	Delays                     []units.Time // rising from 0; nil without delay lines
	VoidFilling, Recirculating bool
	Loops                      int     // Recirculating: most trips per packet
	Buffer                     *Buffer // nil if there is none
	Rotor                      *Rotor  // nil for a packet switch

	// Disturbed rules out exact models, for a reason not listed here: outages, several hops.
	Disturbed bool
}

// Arrivals is the process by which packets reach an input channel.
type Arrivals int

// The arrival processes.
const (
	Other     Arrivals = iota // anything else; it has no exact model
	Poisson                   // exponential times between packets
	Bernoulli                 // each slot is filled independently
	OnOff                     // slotted bursts and gaps of geometric length
)

// OutputGroup is a number of outputs that are each fed alike.
type OutputGroup struct {
	Outputs int
	Feeds   []Feed
}

// Feed is a number of inputs that each send Load to one output, on each of their wavelengths.
type Feed struct {
	Inputs int
	Load   float64
}

// Conversion says whether a packet may leave on another wavelength.
type Conversion int

// The kinds of conversion.
const (
	NoConversion      Conversion = iota
	FullConversion               // to any wavelength, with unlimited converters
	PartialConversion            // a limited range, or a finite pool
)

// Buffer is an electronic queue. At an output, all wavelengths serve it.
type Buffer struct {
	Packets units.Limit // those being sent included
	Policy  Policy
	AtInput bool
}

// Policy is what a full buffer does.
type Policy int

// The overflow policies.
const (
	DropNewest Policy = iota
	DropOldest
	Block
)

// Rotor is a circuit switch that visits every peer in turn, with direct routing and uniform traffic.
type Rotor struct{ Slot, Guard units.Time }

// load returns the load offered to each channel of one of g's outputs.
func (g OutputGroup) load() float64 {
	sum := 0.0
	for _, f := range g.Feeds {
		sum += float64(f.Inputs) * f.Load
	}
	return sum
}

// inputs returns how many inputs send anything to one of g's outputs.
func (g OutputGroup) inputs() int {
	n := 0
	for _, f := range g.Feeds {
		if f.Load > 0 {
			n += f.Inputs
		}
	}
	return n
}

func (s System) groups() []OutputGroup {
	if len(s.Groups) > 0 {
		return s.Groups
	}
	return []OutputGroup{{s.Outputs, []Feed{{s.Inputs, s.Load / float64(s.Outputs)}}}}
}

// rho returns the mean load offered to an output channel.
func (s System) rho() float64 { return s.Load * float64(s.Inputs) / float64(s.Outputs) }

// holding returns the mean time for which a packet holds a channel.
func (s System) holding() units.Seconds {
	if s.Slot > 0 {
		return s.Slot.Seconds()
	}
	return s.Service.mean()
}

// servers returns how many channels a packet can choose from. The wavelengths of an output that
// cannot convert are separate, equal systems of one channel.
func (s System) servers() int {
	if s.Conversion != NoConversion || s.Buffer != nil {
		return s.Wavelengths
	}
	return 1
}

func (s System) hasLines() bool { return len(s.Delays) > 1 }

// widestStep returns the largest difference between neighbouring delays.
func (s System) widestStep() units.Time {
	var widest units.Time
	for i := 1; i < len(s.Delays); i++ {
		widest = max(widest, s.Delays[i]-s.Delays[i-1])
	}
	return widest
}

// params returns the figures that every model starts from.
func (s System) params() map[string]float64 {
	return map[string]float64{"rho": s.rho(), "mu": 1 / float64(s.holding())}
}
