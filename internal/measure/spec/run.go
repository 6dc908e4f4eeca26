package spec

import "opsemu.example/opsemu/units"

// RunConfig is the run section of a design.
type RunConfig struct {
	Packets      units.Count `json:"packets,omitzero" min:"1" max:"1000T" doc:"Packets to measure, over all replications. 10M if it is unset (1M with method rare), or as many as the design needs and can afford."`
	Duration     units.Time  `json:"duration,omitzero" min:"1ps" doc:"Simulated time to measure, over all replications, in place of packets."`
	Precision    units.Ratio `json:"precision,omitzero" min:"1e-6" max:"1" doc:"Add replications until the intervals of loss and lat_q are this tight. With method rare it is for loss alone, and 10% if it is unset."`
	MaxPackets   units.Count `json:"max_packets,omitzero" min:"1" max:"1000T" doc:"The most packets to play in all, with warm-up, reruns and precision. Unset, 10G, or what a longer run.packets takes."`
	Replications units.Count `json:"replications,omitzero" min:"1" max:"100k" doc:"Independent runs, whose spread gives the intervals. Unset, 20, or as many as suit the design."`
	Warmup       *units.Time `json:"warmup,omitzero" doc:"Time that each replication runs unmeasured. It is chosen from the design if it is unset."`
	Method       Method      `json:"method,omitzero" default:"plain" oneof:"plain rare" doc:"Rare reaches losses too small for plain emulation."`
	ModelWork    units.Ratio `json:"model_work,omitzero" min:"1" max:"1000" doc:"Multiplies the time and memory that an exact model may take. 1 if it is unset."`
}

// A Method is a way to measure loss.
type Method string

// The methods.
const (
	Plain Method = "plain"
	Rare  Method = "rare" // multilevel splitting
)

// Limits is the contracts section of a design.
type Limits struct {
	Tolerance   *units.Ratio `json:"tolerance,omitzero" max:"1e6" doc:"How far a model may be from the measurement. Unset, the gap is judged at 5% and sets no exit status."`
	LossMax     *units.Ratio `json:"loss_max,omitzero" max:"1" doc:"The highest loss."`
	PContMax    *units.Ratio `json:"p_cont_max,omitzero" max:"1" doc:"The highest p_cont."`
	LatP95Max   units.Time   `json:"lat_p95_max,omitzero" min:"1ps" doc:"The highest 95th percentile of lat_total."`
	GuardMin    units.Time   `json:"guard_min,omitzero" max:"1h" doc:"The guard that must be left on entering each hop."`
	CoverageMin *units.Ratio `json:"coverage_min,omitzero" default:"95%" max:"1" doc:"The share of the requested packets, or of the file, that must be measured."`
	WindowMax   units.Time   `json:"window_max,omitzero" min:"1ps" doc:"The longest that a measuring window may be."`

	// These are pointers so that Limits can be compared.
	Limits  *[]string      `json:"limits,omitzero" doc:"Limits on any figures, such as lat_end_to_end_p99<=5us or cost<=40."`
	Classes *[]ClassLimits `json:"classes,omitzero" doc:"Limits for single classes of traffic."`
}

// ClassLimits are the limits of one class of traffic.
type ClassLimits struct {
	Name      string       `json:"name" required:"true" doc:"The class, as traffic.classes names it."`
	LossMax   *units.Ratio `json:"loss_max,omitzero" max:"1" doc:"Its highest loss."`
	PContMax  *units.Ratio `json:"p_cont_max,omitzero" max:"1" doc:"Its highest p_cont."`
	LatP95Max units.Time   `json:"lat_p95_max,omitzero" min:"1ps" doc:"Its highest 95th percentile of lat_total."`
}

// The run.precision of a rare run that sets none.
const rarePrecision units.Ratio = 0.1
