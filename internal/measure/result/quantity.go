package result

import "slices"

// A Quantity is the name of a figure.
type Quantity string

// The quantities. Delays are means over delivered packets, in seconds.
const (
	Loss           Quantity = "loss"            // dropped packets over offered ones
	ByteLoss       Quantity = "byte_loss"       // dropped bytes over offered ones
	PBlock         Quantity = "p_block"         // the part of Loss that found no channel, line or place
	PCont          Quantity = "p_cont"          // the share of packets that meet a rival, winners too
	SlotLoss       Quantity = "slot_loss"       // dropped slots over offered ones
	Rho            Quantity = "rho"             // offered load per output channel
	Throughput     Quantity = "throughput"      // the share of output channel time in use
	Goodput        Quantity = "goodput"         // the share of capacity that delivers packet bits
	GuardViolation Quantity = "guard_violation" // the share of slots whose timing error passes the guard
	LatTotal       Quantity = "lat_total"       // the sum of the next five
	LatProp        Quantity = "lat_prop"        // in fibre
	LatSer         Quantity = "lat_ser"         // size over rate
	LatSw          Quantity = "lat_sw"          // switching
	LatQ           Quantity = "lat_q"           // from arrival at the node to the start of sending
	LatProc        Quantity = "lat_proc"        // processing
	LatAccess      Quantity = "lat_access"      // before the node
	LatEndToEnd    Quantity = "lat_end_to_end"  // LatAccess and LatTotal
	FCT            Quantity = "fct"             // a flow's completion time
	Slowdown       Quantity = "slowdown"        // FCT over what it would be alone on an ideal switch
	CompletionTime Quantity = "completion_time" // of traffic that plays once, from its start to its last bit
	TimeComputing  Quantity = "time_computing"  // the first of five parts of a job's CompletionTime
	TimeSending    Quantity = "time_sending"    // what its flows would take alone
	TimeCircuit    Quantity = "time_circuit"    // waiting for a circuit
	TimeQueued     Quantity = "time_queued"     // waiting behind other traffic
	TimeFibre      Quantity = "time_fibre"      // fixed delays
	Converted      Quantity = "converted"       // the share of offered packets that pass a converter
	Electronic     Quantity = "electronic"      // that pass a fallback buffer or a hybrid's packet switch
	Segmented      Quantity = "segmented"       // the share of offered packets or bursts that lose their head and go on
	Deflected      Quantity = "deflected"       // that leave the shortest paths
	Reordered      Quantity = "reordered"       // the share of delivered packets that an earlier one of their flow trails
	HopCount       Quantity = "hop_count"       // links crossed
	Sendings       Quantity = "sendings"        // for each packet that is delivered, where lost ones are sent again
)

// A Definition is all that tables, files and plots need to know of a quantity.
type Definition struct {
	Quantity Quantity
	Unit     Unit
	Meaning  string // a few words beside its name in a table
	Title    string // its name on the axis of a plot
	Place    int    // its rank among the rows of a result's table
	Shown    Shown
	Counts   Event // what it counts, if its interval rests on how many of those were seen
	// Quantiles says that a result also has its distribution.
	Quantiles bool
	// Plotted says that a sweep's report plots it unasked, if it varies.
	Plotted bool
}

// A Unit is what a quantity's values are.
type Unit int

// The units.
const (
	Number   Unit = iota // with no upper bound
	Share                // of packets, bytes or slots, and so at most 1
	Delay                // a mean, in seconds
	Duration             // one span of time, in seconds
)

// Shown says when a quantity has a row in a result's table.
type Shown int

// The rules for a row.
const (
	IfPositive Shown = iota
	Always
	IfNotLoss // where it differs from Loss
)

// An Event is something that befalls a packet, and may be too rare for a run to see.
type Event string

// The events.
const (
	LossEvent      Event = "loss" // losses come in episodes
	ViolationEvent Event = "violation"
	OtherEvent     Event = "event"
)

// definitions has a row for each quantity, in the order of a sweep's columns. A new quantity needs a
// row here and its sample in package estimate.
var definitions = []Definition{
	{Quantity: Loss, Unit: Share, Meaning: "packets dropped", Title: "Packet loss ratio", Place: 10,
		Shown: Always, Counts: LossEvent, Plotted: true},
	{Quantity: PBlock, Unit: Share, Meaning: "found no room", Title: "Blocking probability", Place: 12,
		Shown: IfNotLoss, Counts: LossEvent},
	{Quantity: PCont, Unit: Share, Meaning: "met a rival", Title: "Contention probability", Place: 20,
		Shown: Always, Counts: OtherEvent, Plotted: true},
	{Quantity: SlotLoss, Unit: Share, Meaning: "slots dropped", Title: "Slot loss ratio", Place: 13,
		Shown: IfNotLoss, Counts: LossEvent, Plotted: true},
	{Quantity: Rho, Unit: Number, Meaning: "load per output", Title: "Load per output", Place: 40},
	{Quantity: Throughput, Unit: Number, Meaning: "outputs in use", Title: "Throughput", Place: 41},
	{Quantity: Goodput, Unit: Number, Meaning: "useful bits", Title: "Goodput", Place: 42,
		Plotted: true},
	{Quantity: GuardViolation, Unit: Share, Meaning: "guard overrun", Title: "Guard violation ratio", Place: 50,
		Counts: ViolationEvent, Plotted: true},
	{Quantity: LatTotal, Unit: Delay, Meaning: "node and fibre", Title: "Node and fibre delay", Place: 70,
		Quantiles: true},
	{Quantity: LatProp, Unit: Delay, Meaning: "fibre", Title: "Fibre delay", Place: 62},
	{Quantity: LatSer, Unit: Delay, Meaning: "sending", Title: "Sending delay", Place: 61},
	{Quantity: LatSw, Unit: Delay, Meaning: "switching", Title: "Switching delay", Place: 63},
	{Quantity: LatQ, Unit: Delay, Meaning: "wait in the node", Title: "Queueing delay", Place: 60,
		Shown: Always, Quantiles: true, Plotted: true},
	{Quantity: LatProc, Unit: Delay, Meaning: "processing", Title: "Processing delay", Place: 64},
	{Quantity: LatAccess, Unit: Delay, Meaning: "before the node", Title: "Access delay", Place: 71,
		Quantiles: true},
	{Quantity: LatEndToEnd, Unit: Delay, Meaning: "all delays", Title: "End-to-end delay", Place: 72,
		Quantiles: true, Plotted: true},
	{Quantity: Converted, Unit: Share, Meaning: "passed a converter", Title: "Share converted", Place: 21,
		Counts: OtherEvent, Plotted: true},
	{Quantity: Electronic, Unit: Share, Meaning: "passed electronics", Title: "Share through electronics", Place: 22,
		Counts: OtherEvent, Plotted: true},
	{Quantity: Deflected, Unit: Share, Meaning: "left their route", Title: "Share deflected", Place: 23,
		Counts: OtherEvent, Plotted: true},
	{Quantity: Reordered, Unit: Share, Meaning: "out of order", Title: "Share out of order", Place: 24,
		Counts: OtherEvent},
	{Quantity: HopCount, Unit: Number, Meaning: "links crossed", Title: "Mean hops", Place: 30,
		Plotted: true},
	{Quantity: FCT, Unit: Delay, Meaning: "flow completion", Title: "Flow completion time", Place: 2,
		Quantiles: true},
	{Quantity: Slowdown, Unit: Number, Meaning: "fct over the ideal", Title: "Slowdown", Place: 3},
	{Quantity: CompletionTime, Unit: Duration, Meaning: "start to last bit", Title: "Completion time", Place: 1},
	{Quantity: TimeComputing, Unit: Duration, Meaning: "of that, computing", Title: "Time computing", Place: 1},
	{Quantity: TimeSending, Unit: Duration, Meaning: "of that, sending", Title: "Time sending", Place: 1},
	{Quantity: TimeCircuit, Unit: Duration, Meaning: "of that, no circuit", Title: "Time waiting for a circuit", Place: 1},
	{Quantity: TimeQueued, Unit: Duration, Meaning: "of that, queued", Title: "Time behind other traffic", Place: 1},
	{Quantity: TimeFibre, Unit: Duration, Meaning: "of that, fibre", Title: "Time in fibre", Place: 1},
	{Quantity: Segmented, Unit: Share, Meaning: "lost their head", Title: "Share segmented", Place: 25,
		Counts: OtherEvent, Plotted: true},
	{Quantity: Sendings, Unit: Number, Meaning: "for each delivery", Title: "Sendings for each delivered packet", Place: 14,
		Plotted: true},
	{Quantity: ByteLoss, Unit: Share, Meaning: "bytes dropped", Title: "Byte loss ratio", Place: 11,
		Counts: LossEvent},
}

// Quantities returns every quantity that a Result's Metrics may hold, in the order of its tables.
func Quantities() []Quantity {
	all := make([]Quantity, len(definitions))
	for i, d := range definitions {
		all[i] = d.Quantity
	}
	return all
}

// Delays returns the quantities that have quantiles. The wait in the node comes first.
func Delays() []Quantity {
	delays := []Quantity{LatQ}
	for _, d := range definitions {
		if d.Quantiles && d.Quantity != LatQ {
			delays = append(delays, d.Quantity)
		}
	}
	return delays
}

// Definition returns q's row of the table. Any other name is a plain number that goes by that name.
func (q Quantity) Definition() Definition {
	for _, d := range definitions {
		if d.Quantity == q {
			return d
		}
	}
	return Definition{Quantity: q, Title: string(q), Meaning: "derived"}
}

// IsDerived reports whether q is a design's own figure, and not in the table.
func (q Quantity) IsDerived() bool {
	return !slices.ContainsFunc(definitions, func(d Definition) bool { return d.Quantity == q })
}

// IsTime reports whether q is in seconds. The others are ratios.
func (q Quantity) IsTime() bool {
	unit := q.Definition().Unit
	return unit == Delay || unit == Duration
}

// IsShare reports whether q is at most 1.
func IsShare(q Quantity) bool { return q.Definition().Unit == Share }
