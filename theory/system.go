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
	// Dimensions, if set, makes the Rotor Shale with so many. Its packets are sprayed, and may follow a permutation.
	Dimensions int

	// Segments means that a packet which finds no channel loses only its head. The switch is then
	// bufferless and unslotted, and Service includes no guard unless it is Disturbed.
	Segments bool

	// Disturbed rules out exact models, for a reason not listed here: outages, several hops.
	Disturbed bool

	// Classes divide Load among them; nil if there is one. An exact model takes them all to have
	// these Arrivals and Groups, so a System whose classes do not is Disturbed.
	Classes    []Class
	Converters Converters // what more is known of the Conversion

	// Work multiplies what an exact model may cost: about two seconds and 200 MiB. 0 means 1.
	Work float64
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

// Converters describes a conversion in detail. With the zero value, which also stands for a pool that
// the outputs share, PartialConversion has no exact model.
type Converters struct {
	PerOutput units.Limit // the pool at each output; 0 means unlimited
	Range     int         // how far a packet may move each way, without wrapping round; 0 means any distance
	Choice    Choice
}

// Choice is the rule by which packets get their wavelengths.
type Choice int

// The rules that models can tell apart.
const (
	OtherChoice Choice = iota
	OwnFirst           // a packet converts only if its own wavelength is taken
	Matching           // as many of a slot's packets are placed as the range allows
)

// Buffer is an electronic queue. At an output, all wavelengths serve it.
type Buffer struct {
	Packets units.Limit // those being sent included
	Policy  Policy
	AtInput bool // one FIFO for each input channel
	Shared  bool // queues at the outputs, with Packets places among them all

	RetryAfter  units.Time // AtInput: how long a loser takes to learn of it
	StopAndWait bool       // AtInput: a winner takes as long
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

// places returns how many packets those channels can hold. Delay lines count as a place each.
func (s System) places() units.Limit {
	if s.Buffer != nil {
		return s.Buffer.Packets
	}
	return units.Limit(s.servers() * max(len(s.Delays), 1))
}

func (s System) hasLines() bool   { return len(s.Delays) > 1 }
func (s System) bufferless() bool { return s.Buffer == nil && !s.hasLines() }

// sharesPlaces reports whether one output's packets can cost another its places.
func (s System) sharesPlaces() bool {
	return s.Buffer != nil && s.Buffer.Shared && s.Buffer.Packets != units.Unlimited
}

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
