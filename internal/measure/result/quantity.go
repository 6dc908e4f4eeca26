package result

import (
	"slices"
	"strings"
)

// A Quantity is the name of a figure.
type Quantity string

// The quantities. Delays are means over delivered packets, in seconds.
const (
	Loss           Quantity = "loss"            // dropped packets over offered ones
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
	Converted      Quantity = "converted"       // the share of offered packets that pass a converter
	Electronic     Quantity = "electronic"      // that pass a fallback buffer or a hybrid's packet switch
	Deflected      Quantity = "deflected"       // that leave the shortest paths
	Reordered      Quantity = "reordered"       // the share of delivered packets that an earlier one of their flow trails
	HopCount       Quantity = "hop_count"       // links crossed
)

// Quantities returns every quantity that a Result's Metrics may hold, in the order of its tables.
func Quantities() []Quantity {
	return []Quantity{
		Loss, PBlock, PCont, SlotLoss, Rho, Throughput, Goodput, GuardViolation,
		LatTotal, LatProp, LatSer, LatSw, LatQ, LatProc, LatAccess, LatEndToEnd,
		Converted, Electronic, Deflected, Reordered, HopCount, FCT, Slowdown, CompletionTime,
	}
}

// IsTime reports whether q is in seconds. The others are ratios.
func (q Quantity) IsTime() bool {
	return q == FCT || q == CompletionTime || strings.HasPrefix(string(q), "lat_")
}

// IsShare reports whether q is a share of packets or slots, and so at most 1.
func IsShare(q Quantity) bool {
	return !q.IsTime() && !slices.Contains([]Quantity{Rho, Throughput, Goodput, HopCount, Slowdown}, q)
}
