package result

import (
	"encoding/json"

	"opsemu.example/opsemu/units"
)

// A Metric is one quantity as measured and as modelled.
type Metric struct {
	Measured *float64    `json:"measured"`
	CI95     *[2]float64 `json:"ci95"` // the low and the high end of its 95% interval
	Exact    *float64    `json:"exact"`
	Approx   *float64    `json:"approx"`

	// Samples holds a term for each replication or time batch. Measured is the total of their sums
	// over the total of their weights. Runs with one seed and one window can be paired by them.
	Samples []Sample `json:"-"`
}

// A Sample is what one replication, or one time batch, adds to a Metric.
type Sample struct{ Sum, Weight float64 }

// Packets counts the measured packets. Offered is the sum of the next three.
type Packets struct {
	Offered   int64            `json:"offered"`
	Delivered int64            `json:"delivered"`
	Dropped   int64            `json:"dropped"`
	Queued    int64            `json:"queued"` // 0, since a node drains after the last arrival
	Drops     map[string]int64 `json:"drops"`  // by reason
}

// Bytes counts the bytes of the measured packets. The totals of long runs do not fit an integer.
type Bytes struct {
	Offered   float64 `json:"offered"`
	Delivered float64 `json:"delivered"`
}

// Models names the models behind a Result's Exact and Approx values.
type Models struct {
	Exact  *Model `json:"exact"`
	Approx *Model `json:"approx"`
}

// A Model is a formula or a Markov chain, and the figures that went into it.
type Model struct {
	Name   string             `json:"name"`
	Params map[string]float64 `json:"params"`
}

// A Window is the simulated time of each replication.
type Window struct {
	Warmup       units.Seconds `json:"warmup"`
	Duration     units.Seconds `json:"duration"` // measured
	Replications int           `json:"replications"`
	// Speedup is how many times as fast as it was recorded the only file played.
	Speedup float64 `json:"speedup,omitzero"`
	// Batches is set when one replication was cut into time batches to give the intervals.
	Batches int `json:"batches,omitzero"`
	// Settled is false if the figures were still drifting. Those that may be wrong then have no interval.
	Settled bool `json:"settled"`
	// Emulated is the packets that were played in all, with warm-up, reruns and splitting.
	Emulated int64 `json:"emulated,omitzero"`
}

// UnmarshalJSON takes a window that was stored without the field settled to be so.
func (w *Window) UnmarshalJSON(text []byte) error {
	type plain Window
	w.Settled = true
	return json.Unmarshal(text, (*plain)(w))
}

// Splitting says how run.method rare measured Loss, PBlock and SlotLoss. All other figures and
// counts come from unsplit packets.
type Splitting struct {
	// Packets is the work done, on copies too. It is 0 if the unsplit packets settled the loss.
	Packets int64 `json:"packets"`
	// Replications is how many independent ones give the interval.
	Replications int `json:"replications"`
	// PlainPackets is the least that plain emulation would need for as tight an interval.
	// It is nil if the loss is only bounded.
	PlainPackets *float64 `json:"plain_packets"`
}

// Quantiles describe a distribution of delays to within 0.1%. Max is exact. One that falls among flows
// that never complete is infinite, and null in JSON.
type Quantiles struct {
	P50  units.Seconds `json:"p50"`
	P95  units.Seconds `json:"p95"`
	P99  units.Seconds `json:"p99"`
	P999 units.Seconds `json:"p999"`
	Max  units.Seconds `json:"max"`
}

// A TailPoint is a point of a distribution: the share of delays that are longer than Delay.
type TailPoint struct {
	Delay  units.Seconds `json:"delay"`
	Longer units.Ratio   `json:"longer"`
}

// A Port counts the measured packets of one input or output.
type Port struct {
	Offered   int64 `json:"offered"`
	Delivered int64 `json:"delivered"`
	Dropped   int64 `json:"dropped"`
}

// A Hop is one node of a path. Its delays cover the packets that left it.
type Hop struct {
	Port
	LatQ      *units.Seconds `json:"lat_q"`
	Quantiles *Quantiles     `json:"quantiles"` // of lat_q
}

// A Backlog is the worst that any queue saw, warm-up included.
type Backlog struct {
	Max       int           `json:"max"`        // packets waiting, those being sent excluded
	DrainTime units.Seconds `json:"drain_time"` // from then until none waited
	// PortBytes is the most that waited at one port of a circuit switch, over all its queues. A resident
	// flow's unsent bytes are not there yet.
	PortBytes *int64 `json:"port_bytes,omitzero"`
	// AtInput is the most packets that waited on one input, before the node, in the first replication.
	// It is there with a series, unless all the traffic is flows.
	AtInput *int64 `json:"at_input,omitzero"`
}

// Flows counts the flows that started in measured time. One that lost a packet is incomplete.
type Flows struct {
	Started    int64 `json:"started"`
	Completed  int64 `json:"completed"`
	Incomplete int64 `json:"incomplete"`
	// NeverStarted counts the others, which waited for an incomplete flow.
	NeverStarted int64 `json:"never_started,omitzero"`
}

// A FlowSize describes the flows of From bytes up to, but not including, To.
type FlowSize struct {
	From       int64  `json:"from"`
	To         int64  `json:"to"`
	Flows      int64  `json:"flows"` // that completed
	Incomplete int64  `json:"incomplete,omitzero"`
	FCT        Spread `json:"fct"` // in seconds
	Slowdown   Spread `json:"slowdown"`
}

// A Spread sums up a distribution. A figure is nil where incomplete flows make it endless.
type Spread struct {
	Mean *float64 `json:"mean"`
	P50  *float64 `json:"p50"`
	P99  *float64 `json:"p99"`
}

// A Class holds the figures of one class of traffic, or of all the traffic.
type Class struct {
	Name         string                   `json:"name,omitzero"` // "" for all the traffic together
	Packets      *Packets                 `json:"packets,omitzero"`
	Metrics      map[Quantity]Metric      `json:"metrics"`
	LossEpisodes *int64                   `json:"loss_episodes,omitzero"` // losses far enough apart to be independent
	Quantiles    map[Quantity]Quantiles   `json:"quantiles,omitempty"`
	Tails        map[Quantity][]TailPoint `json:"tails,omitempty"`
	Flows        *Flows                   `json:"flows,omitzero"`
	FlowSizes    []FlowSize               `json:"flow_sizes,omitzero"`
	Activity     *Activity                `json:"activity,omitzero"` // of a job
	// IdealRate is that of a flow alone, against which slowdown is taken, in bits per second. A slower link on
	// the flow's route takes its place.
	IdealRate float64 `json:"ideal_rate,omitzero"`
}

// Bursts describes the bursts that packets were assembled into.
type Bursts struct {
	Count       int64   `json:"count"`
	Dropped     int64   `json:"dropped"` // whole
	MeanPackets float64 `json:"mean_packets"`
	MeanBytes   float64 `json:"mean_bytes"`
}

// A Node is one of a network.
type Node struct {
	Name      string   `json:"name"`
	Latitude  *float64 `json:"latitude,omitzero"`
	Longitude *float64 `json:"longitude,omitzero"`
	Tier      string   `json:"tier,omitzero"` // in a fabric that has tiers
	Endpoint  bool     `json:"endpoint,omitzero"`
}

// A Fibre is one direction of a link. It counts what the nodes move: packets, or else slots or bursts.
type Fibre struct {
	From        string        `json:"from"`
	To          string        `json:"to"`
	Length      units.Seconds `json:"length"`
	Rate        float64       `json:"rate,omitzero"` // of each wavelength, in bits per second, unless it is switch.rate
	Offered     int64         `json:"offered"`
	Dropped     int64         `json:"dropped"`
	Utilization units.Ratio   `json:"utilization"`
}

// A Route counts the packets from one endpoint to another.
type Route struct {
	From    string `json:"from,omitzero"`
	To      string `json:"to,omitzero"`
	Hops    int    `json:"hops"` // on the shortest path
	Offered int64  `json:"offered"`
	Dropped int64  `json:"dropped"`
}
