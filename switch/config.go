// Package opswitch describes a switch, and holds the nodes that resolve its contention: crossbars
// with converters or delay lines, buffers, and circuits.
//
// Its folder is switch, which is a keyword of Go.
package opswitch

import (
	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/units"
)

// Config is the switch section of a design. A zero field is unset, and means its default.
// With no FDL, Buffer or Circuit, the switch is bufferless.
type Config struct {
	Inputs         units.Count `json:"inputs,omitzero" min:"1" max:"4096" doc:"Input ports. Required."`
	Outputs        units.Count `json:"outputs,omitzero" min:"1" max:"4096" doc:"Output ports. As many as inputs if it is unset."`
	Wavelengths    units.Count `json:"wavelengths,omitzero" default:"1" min:"1" max:"256" doc:"Wavelengths per fibre. A channel is one wavelength of one port."`
	Rate           units.Rate  `json:"rate,omitzero" default:"100Gbps" min:"1kbps" max:"8Tbps" doc:"Rate of each channel."`
	SwitchingTime  units.Time  `json:"switching_time,omitzero" max:"1h" doc:"On a packet switch, added to the delay as lat_sw. On circuits, dead time when one changes."`
	ProcessingTime units.Time  `json:"processing_time,omitzero" max:"1h" doc:"Added to the delay as lat_proc."`

	Conversion Conversion  `json:"conversion,omitzero" doc:"Wavelength conversion."`
	FDL        *fdl.Config `json:"fdl,omitzero" doc:"Fibre delay lines."`
	Buffer     *Buffer     `json:"buffer,omitzero" doc:"Electronic queues."`
	Circuit    *Circuit    `json:"circuit,omitzero" doc:"Makes it a circuit switch, with queues at the edge."`
	AWGR       *AWGR       `json:"awgr,omitzero" doc:"Makes it route by wavelength, to several receivers at each output."`
	Outages    []Outage    `json:"outages,omitzero" doc:"Times at which an output starts nothing."`

	Segmentation bool `json:"segmentation,omitzero" doc:"A packet or burst that finds no channel loses only its head."`

	Options map[string]float64 `json:"options,omitzero" doc:"Numbers for a program's own scheduler or matcher, by name."`
}

// Conversion says which other wavelengths a packet may leave on.
type Conversion struct {
	Mode       Mode         `json:"mode,omitzero" default:"none" oneof:"none full limited" doc:"Which wavelengths a packet can reach."`
	Range      *units.Count `json:"range,omitzero" max:"256" doc:"Limited: wavelengths to each side, not wrapping."`
	Converters *units.Limit `json:"converters,omitzero" default:"unlimited" doc:"Converters in each pool."`
	SharedBy   Sharing      `json:"shared_by,omitzero" default:"output" oneof:"output node" doc:"What has a pool of converters."`
	Choice     Choice       `json:"choice,omitzero" default:"own-if-free" oneof:"own-if-free min-gap own-first random first-fit matching" doc:"Which wavelength a packet takes, at equal delay."`
}

// A Choice is a rule that picks among the wavelengths that offer the shortest delay.
type Choice string

// The choices of wavelength.
const (
	OwnIfFree Choice = "own-if-free" // its own if it needs no delay there or, on slots, leaves no gap; else as MinGap
	MinGap    Choice = "min-gap"     // the smallest gap in front: LAUC, or with void filling LAUC-VF
	OwnFirst  Choice = "own-first"   // its own, else a random one
	Random    Choice = "random"
	FirstFit  Choice = "first-fit" // the lowest
	Matching  Choice = "matching"  // as many of a slot's packets as the range allows
)

// A Mode is a reach of conversion.
type Mode string

// The modes of conversion.
const (
	NoConversion      Mode = "none"
	FullConversion    Mode = "full"
	LimitedConversion Mode = "limited"
)

// Sharing says what has a pool of converters.
type Sharing string

// The owners of a pool.
const (
	ByOutput Sharing = "output"
	ByNode   Sharing = "node"
)

// Buffer describes each of a switch's electronic queues. It gives Packets, Bytes or both.
type Buffer struct {
	Packets    units.Limit `json:"packets,omitzero" min:"1" doc:"Places in each queue, packets being sent included."`
	Bytes      units.Size  `json:"bytes,omitzero" min:"1B" doc:"Bytes in each queue, packets being sent included."`
	Overflow   Overflow    `json:"overflow,omitzero" default:"drop-newest" oneof:"drop-newest drop-oldest block" doc:"What a full queue does."`
	Placement  Placement   `json:"placement,omitzero" default:"output" oneof:"output input shared fallback voq" doc:"A queue per output or per input channel, one limit for all outputs (on circuits, for each port), a buffer for what optics would drop, or virtual output queues."`
	RetryAfter units.Time  `json:"retry_after,omitzero" max:"1h" doc:"Input queues: how long a loser takes to learn that it lost."`

	StopAndWait bool         `json:"stop_and_wait,omitzero" doc:"Input queues: a winner too waits retry_after to learn its fate."`
	Receivers   *units.Limit `json:"receivers,omitzero" default:"unlimited" doc:"Fallback: electronic ports into the buffer."`
	Scheduler   Scheduler    `json:"scheduler,omitzero" default:"islip" oneof:"islip pim max-weight" open:"true" doc:"VOQ: how each slot's matching is chosen, or the name of a program's own matcher."`
	Iterations  units.Count  `json:"iterations,omitzero" default:"1" min:"1" max:"4096" doc:"iSLIP and PIM: rounds of grants and accepts in each slot."`
}

// A Scheduler is a way to match virtual output queues to outputs.
type Scheduler string

// The built-in schedulers of virtual output queues.
const (
	ISLIP           Scheduler = "islip"
	PIM             Scheduler = "pim"
	MaxWeightQueues Scheduler = "max-weight"
)

// Overflow is what a full queue does.
type Overflow string

// The answers to overflow.
const (
	DropNewest Overflow = "drop-newest"
	DropOldest Overflow = "drop-oldest"
	Block      Overflow = "block" // hold the packet, and those behind it, at its input
)

// Placement says where the queues are.
type Placement string

// The placements.
const (
	AtOutput Placement = "output"
	AtInput  Placement = "input"
	Shared   Placement = "shared"   // output queues with one limit for the node
	Fallback Placement = "fallback" // behind the optical remedies, for the packets that they would drop
	VOQ      Placement = "voq"      // a queue at each input for each output
)

// Circuit describes how a circuit switch chooses its matchings.
type Circuit struct {
	Schedule     Schedule      `json:"schedule,omitzero" default:"rotor" oneof:"rotor shale opera demand file max-weight eclipse" open:"true" doc:"How each matching is chosen, or the name of a program's own matcher."`
	File         string        `json:"file,omitzero" file:"true" doc:"The schedule: a row of peers per slot, -1 for dark."`
	Dimensions   units.Count   `json:"dimensions,omitzero" default:"2" min:"1" max:"10" doc:"Shale: the digits of a port's number."`
	ControlDelay units.Time    `json:"control_delay,omitzero" max:"1h" doc:"Demand: the age of the queue lengths that it sees."`
	Anticipate   bool          `json:"anticipate,omitzero" doc:"The matcher also sees flows whose start is known, so circuits change while ranks compute."`
	Routing      Routing       `json:"routing,omitzero" default:"direct" oneof:"direct two-hop shortest spray earliest" doc:"Whether and how packets go through other ports."`
	MaxHops      units.Count   `json:"max_hops,omitzero" default:"8" min:"1" max:"64" doc:"Earliest: the most circuits that a packet crosses."`
	ShortFlows   *ShortFlows   `json:"short_flows,omitzero" doc:"Gives small flows a routing of their own, and the first place in every queue."`
	PacketSwitch *PacketSwitch `json:"packet_switch,omitzero" doc:"A packet switch beside the circuits, for small flows."`
}

// ShortFlows says which flows of a circuit switch are short, and how they are routed.
type ShortFlows struct {
	Below   units.Size `json:"below,omitzero" default:"15MB" min:"1B" doc:"Flows of fewer bytes are short. A packet in no flow counts as a flow."`
	Routing Routing    `json:"routing,omitzero" default:"earliest" oneof:"direct two-hop shortest spray earliest" doc:"Their routing."`
}

// PacketSwitch describes the output-buffered switch of a hybrid fabric. It has links of its own.
type PacketSwitch struct {
	Rate    units.Rate  `json:"rate,omitzero" default:"10Gbps" min:"1kbps" max:"8Tbps" doc:"Rate of each of its links."`
	Below   units.Size  `json:"below,omitzero" default:"100kB" min:"1B" max:"1GB" doc:"Flows of fewer bytes take it. A packet in no flow counts as a flow."`
	Packets units.Limit `json:"packets,omitzero" default:"unlimited" min:"1" doc:"Places in each of its output queues."`
}

// A Schedule is a way to choose matchings.
type Schedule string

// The schedules.
const (
	Rotor     Schedule = "rotor"  // each port visits every other in turn
	Shale     Schedule = "shale"  // each digit of a port's number visits every value in turn
	Opera     Schedule = "opera"  // one uplink changes at a time, and the others join all the ports
	Demand    Schedule = "demand" // the longest queues first
	FromFile  Schedule = "file"
	MaxWeight Schedule = "max-weight" // each slot, the matching with the most bytes queued
	Eclipse   Schedule = "eclipse"    // the matching and the window that send the most for their time
)

// Routing says how packets cross a circuit switch.
type Routing string

// The routings.
const (
	Direct   Routing = "direct"   // wait for the pair's own circuit
	TwoHop   Routing = "two-hop"  // and use spare time through a third port
	Shortest Routing = "shortest" // the fewest hops over all the schedule's circuits
	Spray    Routing = "spray"    // by way of a random port
	Earliest Routing = "earliest" // the way that would arrive first
)

// An Outage is a time in each replication, warm-up included, in which an output starts nothing.
type Outage struct {
	Output     units.Count  `json:"output" required:"true" doc:"The output, counted from 0."`
	Wavelength *units.Count `json:"wavelength,omitzero" doc:"Circuits: the one uplink that fails, counted from 0. All do if it is unset."`
	From       units.Time   `json:"from" required:"true" doc:"When it fails."`
	To         units.Time   `json:"to" required:"true" doc:"When it works again."`
}
