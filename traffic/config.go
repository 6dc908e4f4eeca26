package traffic

import (
	"net/netip"

	"opsemu.example/opsemu/units"
)

// Config is the traffic section of a design. A zero field is unset, and means its default.
type Config struct {
	Model            Model            `json:"model,omitzero" default:"poisson" oneof:"poisson bernoulli onoff calls flows incast all-to-all all-reduce pcap trace flow-list source" doc:"Where packets come from."`
	Load             units.Ratio      `json:"load,omitzero" min:"1e-12" max:"1e6" doc:"Mean load per input channel. For a file, its time is rescaled to this load."`
	Size             units.Size       `json:"size,omitzero" default:"1500B" min:"1B" max:"16MiB" doc:"Packet size, or its mean."`
	SizeDistribution SizeDistribution `json:"size_distribution,omitzero" default:"fixed" oneof:"fixed exponential imix" doc:"How packet sizes vary."`

	Destinations Destinations    `json:"destinations,omitzero" default:"uniform" oneof:"uniform hotspot permutation matrix" doc:"Which outputs the inputs send to."`
	HotShare     *units.Ratio    `json:"hot_share,omitzero" max:"1" doc:"Hotspot: the share sent to output 0."`
	Matrix       [][]units.Ratio `json:"matrix,omitzero" max:"1e300" doc:"A row of loads per input. With load set, relative weights."`
	MatrixFile   string          `json:"matrix_file,omitzero" file:"true" doc:"A file that holds the matrix, dense or as rows of input, output and weight."`
	SkipSelf     bool            `json:"skip_self,omitzero" doc:"No port sends to itself, as on a circuit switch."`

	Burst      units.Ratio `json:"burst,omitzero" min:"1" max:"1e9" doc:"On/off: mean packets per burst."`
	BurstShape units.Ratio `json:"burst_shape,omitzero" min:"1.01" max:"100" doc:"On/off: Pareto index of the burst lengths. They are geometric if it is unset."`
	Holding    units.Time  `json:"holding,omitzero" min:"1ns" max:"1h" doc:"Calls: mean holding time."`
	Message    units.Size  `json:"message,omitzero" min:"1B" max:"1TiB" doc:"Incast and all-to-all: bytes per pair of ports. All-reduce: the whole vector."`
	Period     units.Time  `json:"period,omitzero" min:"1ps" max:"1d" doc:"Incast and all-to-all: repeat interval. They play once if it is unset."`

	Groups      [][]units.Count `json:"groups,omitzero" doc:"All-reduce and all-to-all: lists of ports, each of which runs it by itself. Other ports are idle."`
	Algorithm   Algorithm       `json:"algorithm,omitzero" default:"ring" oneof:"ring halving-doubling" doc:"All-reduce: who exchanges what in each step."`
	Iterations  units.Count     `json:"iterations,omitzero" default:"1" min:"1" max:"1M" doc:"All-reduce: how often it is done."`
	Compute     units.Time      `json:"compute,omitzero" max:"1h" doc:"All-reduce: the time before each iteration."`
	Resident    *bool           `json:"resident,omitzero" doc:"Flows are whole in memory at their start, and use every wavelength. Unset, true for all-reduce, and on circuits, unless a shaper or a circuit's limited buffer needs them paced."`
	Window      units.Size      `json:"window,omitzero" min:"1B" max:"1TiB" doc:"Flows: the most bytes of each that are sent and not yet acknowledged."`
	ResendAfter units.Time      `json:"resend_after,omitzero" min:"1ps" max:"1h" doc:"A lost packet is sent again this long after it was sent."`

	File          string        `json:"file,omitzero" file:"true" doc:"The capture, trace or flow list. For flows, the flow-size CDF."`
	FileUnit      FileUnit      `json:"file_unit,omitzero" default:"bytes" oneof:"bytes packets" doc:"Flows: what the CDF's sizes count."`
	Interpolation Interpolation `json:"interpolation,omitzero" oneof:"linear step" doc:"Flows: how to read the CDF between its points. Unset, it is the one that gives the mean that the file states, or else linear."`
	PortsBy       PortsBy       `json:"ports_by,omitzero" default:"address" oneof:"address flow copies" doc:"Captures: how packets are given ports."`
	Hosts         []Host        `json:"hosts,omitzero" doc:"Captures: the ports of address prefixes. Other addresses are hashed."`
	Speedup       units.Ratio   `json:"speedup,omitzero" default:"1" min:"1e-12" max:"1e15" doc:"Files: divides their times."`
	Start         units.Time    `json:"start,omitzero" doc:"Captures and traces: play only from here, on the file's own clock."`
	End           units.Time    `json:"end,omitzero" min:"1ps" doc:"Captures and traces: play only until before here."`
	MaxGap        units.Time    `json:"max_gap,omitzero" default:"10s" min:"1ps" doc:"Captures: longer silences are cut to this."`
	MTU           units.Size    `json:"mtu,omitzero" min:"64B" doc:"Captures: larger frames are split, which undoes offload."`
	TimeUnit      TimeUnit      `json:"time_unit,omitzero" oneof:"s ms us ns ps" doc:"Text files: the unit of times that carry none."`
	Overhead      units.Size    `json:"overhead,omitzero" max:"1MiB" doc:"Captures and traces: bytes added to each packet. 24B is Ethernet's preamble, gap and FCS."`
	HostsPerPort  units.Count   `json:"hosts_per_port,omitzero" min:"1" max:"65536" doc:"Traces and flow lists: the file names hosts, so many to each port, each with a link of its own."`
	HostRate      units.Rate    `json:"host_rate,omitzero" min:"1kbps" max:"8Tbps" doc:"The rate of each host's link. switch.rate if it is unset."`
	Decapsulate   bool          `json:"decapsulate,omitzero" doc:"Captures: use the packet inside ERSPAN, GRE, VXLAN or an MPLS pseudowire."`

	Shaper *Shaper `json:"shaper,omitzero" doc:"A token bucket on each input channel."`

	Classes []Class `json:"classes,omitzero" doc:"Up to 8 classes of traffic. Each takes from this section the keys that it does not set."`

	// Open supplies the packets when Model is FromSource. It is called more than once, to survey
	// the packets and to play them, and must give the same ones each time.
	Open func() (Source, error) `json:"-"`

	share float64 // of its matrix that a class offers; 0 is all
}

// An Algorithm is a way to do an all-reduce.
type Algorithm string

// The algorithms.
const (
	Ring            Algorithm = "ring"
	HalvingDoubling Algorithm = "halving-doubling"
)

// A Model says where packets come from.
type Model string

// The traffic models.
const (
	Poisson    Model = "poisson"
	Bernoulli  Model = "bernoulli"
	OnOff      Model = "onoff"
	Calls      Model = "calls"
	Flows      Model = "flows"
	Incast     Model = "incast"
	AllToAll   Model = "all-to-all"
	AllReduce  Model = "all-reduce"
	Pcap       Model = "pcap"
	Trace      Model = "trace"
	FlowList   Model = "flow-list"
	FromSource Model = "source" // a Go program's own, given by Config.Open
)

// A SizeDistribution says how packet sizes vary.
type SizeDistribution string

// The size distributions.
const (
	Fixed       SizeDistribution = "fixed"
	Exponential SizeDistribution = "exponential"
	IMIX        SizeDistribution = "imix" // 40, 576 and 1500 bytes at 7:4:1
)

// Destinations says which outputs the inputs send to.
type Destinations string

// The destination patterns.
const (
	Uniform     Destinations = "uniform"
	Hotspot     Destinations = "hotspot"
	Permutation Destinations = "permutation" // input i to output i+1
	Matrix      Destinations = "matrix"
)

// A FileUnit is what the sizes in a flow-size CDF count.
type FileUnit string

// The units of a flow-size CDF.
const (
	InBytes   FileUnit = "bytes"
	InPackets FileUnit = "packets"
)

// Interpolation says how to read a CDF between its points.
type Interpolation string

// The ways to read a CDF.
const (
	Linear Interpolation = "linear"
	Step   Interpolation = "step" // only the listed sizes occur
)

// A TimeUnit is the unit of a text file's times: s, ms, us, ns or ps.
type TimeUnit string

// PortsBy says how a capture's packets are given ports.
type PortsBy string

// The ways to give a capture's packets their ports.
const (
	ByAddress PortsBy = "address" // hash the source and the destination address
	ByFlow    PortsBy = "flow"    // hash the 5-tuple
	ByCopies  PortsBy = "copies"  // play the whole file on every input channel
)

// A Host ties the addresses under a prefix to a port.
type Host struct {
	Prefix netip.Prefix `json:"prefix" required:"true" doc:"Addresses, such as 10.0.0.0/24."`
	Port   units.Count  `json:"port" required:"true" doc:"Their port, counted from 0."`
}
