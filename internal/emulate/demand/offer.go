// Package demand describes traffic in the large: who sends how much to whom, in which sizes.
// Generators draw from it, and the planning of a run reads its averages.
package demand

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Files holds what the root package has read from the files that a traffic section names.
type Files struct {
	Matrix    []Entry
	FlowSizes FlowSizes
	Script    Script // of a flow list with dependencies
}

// An Entry is a weight above 0 in a matrix. Entries come in order of input, then output.
type Entry struct {
	Input, Output int
	Weight        float64
}

// FlowSizes is a distribution given by points of its CDF, read as steps or as straight lines.
type FlowSizes interface {
	Mean(step bool) float64
	Max() float64
	Quantile(u float64, step bool) float64
}

// An Offer is a traffic section made ready for one switch.
type Offer struct {
	Files
	Pattern Pattern // nil when a file names the ports
	Sizes   Sizes
	Gap     float64    // mean picoseconds between a channel's packets at load 1
	Burst   float64    // how many packets come together, as a packet sees it; 1 if they are independent
	Memory  units.Time // the longest burst, period or flow that a run must see several of
	Framed  bool       // packets pass a framer, because they may come too close or between slots
	Overlap bool       // packets may overlap on an input

	// At most one of these is set. With none, a file gives the packets or the flows.
	Stream func(wire.Channel) wire.Stream
	Flows  func(wire.Channel) wire.FlowSource
	Job    func() Job

	Shaper func() wire.Shaper // nil without one

	PacketSize  uint32     // into which flows are cut; 0 if there are no flows
	Resident    bool       // a flow is wholly there at its start
	Window      units.Size // the most bytes of a flow that are not acknowledged; 0 is no limit
	Period      units.Time // after which each flow is sent anew; 0 if none is
	ResendAfter units.Time // 0 if a lost packet stays lost
}
