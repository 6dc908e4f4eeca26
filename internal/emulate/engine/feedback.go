package engine

import (
	"cmp"
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/emulate/minheap"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// feedback is the senders' calendar: it starts the flows that wait for others, returns lost packets, and
// brings acknowledgements.
//
// All follow from outcomes, so a window must end before anything that it brings could be due. It ends
// at the earliest moment at which a watched flow could complete, or a packet could return or be acknowledged.
type feedback struct {
	*Setup
	intake  *intake
	stories []tally.Story // by class
	jobs    []*job        // by lead class
	due     minheap.Heap[item]
	resent  int64 // packets, each as often as it was

	watched [64]int // flows, by their LookaheadLog2
	watches int     // in all
	// perByte is the least time that each byte of a flow takes, over all the ways that it may use.
	perByte float64
	fixed   units.Time // the least time from a packet's report to its first bit's arrival
	trains  bool       // a node that pulls may report all but a flow's last packet late
	retry   units.Time // the least time from a loss to its resending; Never if nothing is resent
	// roundTrip is the least time from the report of a full packet to its acknowledgement; Never without windows.
	roundTrip units.Time
}

// An item is something that feedback must do at a given time.
type item struct {
	wire.FlowStart
	kind   itemKind
	packet wire.Packet    // to send again
	window *sendWindow    // that an acknowledgement is for
	chain  wire.Breakdown // of a completion or a release
}

// The kinds of item, in the order in which those of one instant are done.
type itemKind uint8

const (
	completion itemKind = iota
	resending
	acknowledgement
	release
)

// Before is a total order, since the order in which items come depends on the windows.
func (x item) Before(y item) bool {
	if x.At != y.At {
		return x.At < y.At
	}
	return cmp.Or(int(x.kind)-int(y.kind), int(x.Class)-int(y.Class), cmp.Compare(x.ID, y.ID), int(x.Input)-int(y.Input),
		cmp.Compare(x.packet.Born, y.packet.Born), int(x.packet.Wavelength)-int(y.packet.Wavelength),
		int(x.Output)-int(y.Output), cmp.Compare(x.packet.Size, y.packet.Size), cmp.Compare(x.Size, y.Size)) < 0
}

func newFeedback(s *Setup, in *intake, stories []tally.Story, trains bool) *feedback {
	f := &feedback{Setup: s, intake: in, stories: stories, jobs: make([]*job, len(s.Sources)), trains: trains}
	f.retry, f.roundTrip = wire.Never, wire.Never
	f.perByte, f.fixed = s.PerByte/float64(s.Wavelengths), s.PerNode
	if s.Layout != nil { // A flow's packets may reach their destination by several links at once.
		f.perByte = s.Layout.LeastPerByte() / float64(s.Wavelengths)
	}
	if s.Hosts.Layout != nil {
		f.perByte, f.fixed = min(f.perByte, s.Hosts.PerByte/float64(s.Wavelengths)), 0
	}
	for class, source := range s.Sources {
		if source.ResendAfter > 0 {
			f.retry = min(f.retry, source.ResendAfter, max(s.Send(cmp.Or(source.PacketSize, uint32(source.Sizes.Mean))), 1))
		}
		if source.Window > 0 {
			f.roundTrip = min(f.roundTrip, max(f.lastBits(source.PacketSize, source.PacketSize)+2*f.fixed, 1))
		}
		if source.Job != nil && source.Lead == uint8(class) {
			f.jobs[class] = f.beginJob(uint8(class))
		}
	}
	return f
}

// closesLoop reports whether outcomes can change what the ports send.
func (f *feedback) closesLoop() bool {
	return f.listens() || slices.ContainsFunc(f.jobs, func(j *job) bool { return j != nil })
}

// listens reports whether the node's next outcome could make something due.
func (f *feedback) listens() bool { return f.watches > 0 || min(f.retry, f.roundTrip) != wire.Never }

func (f *feedback) next() units.Time {
	if len(f.due) == 0 {
		return wire.Never
	}
	return f.due[0].At
}

// horizon returns the latest end of a window before whose start nothing can be reported.
func (f *feedback) horizon(start units.Time) units.Time {
	ahead := min(f.retry, f.roundTrip)
	if f.watches > 0 {
		ahead = min(ahead, 1<<slices.IndexFunc(f.watched[:], func(flows int) bool { return flows > 0 }))
	}
	return wire.Later(start, ahead)
}

// deal does all that is due before end. The flows that it starts may bring the end forward, and it
// returns the new one.
func (f *feedback) deal(end units.Time) units.Time {
	for f.next() < end {
		switch due := f.due.Pop(); {
		case due.kind == completion:
			f.jobs[due.Class].complete(due)
		case due.kind == acknowledgement:
			f.intake.wake(int(due.Input), due.At).slide(due.window, due.At, due.Size)
		case due.kind == resending:
			f.intake.wake(int(due.Input), due.At).resend(due.packet, due.Hosts.From)
		case due.At < f.Until:
			flow := f.intake.wake(int(due.Input), due.At).startFlow(due.FlowStart, anyLane)
			flow.Watched, flow.Chain = true, due.chain
			f.watch(flow, due.Class)
			end = min(end, wire.Later(due.At, 1<<flow.LookaheadLog2))
		}
	}
	return end
}

// watch files a flow under the least time that must pass between the next report and its completion.
func (f *feedback) watch(flow *wire.Flow, class uint8) {
	full, last := units.Size(flow.PacketSize), units.Size(flow.LastSize())
	bytes := units.Size(flow.Pending-1)*full + last
	tail := f.lastBits(flow.LastSize(), flow.PacketSize)
	switch {
	case f.reportsLate(flow.PacketSize):
		bytes = max(bytes-units.Size(f.Wavelengths+1)*full, 0)
	case f.trains && f.Treats[class].Pulled:
		bytes = 0
	}
	// Each packet's time is rounded, perhaps down by half a picosecond.
	least := max(wire.Picoseconds(max(float64(bytes)*f.perByte-float64(flow.Pending), 0)), tail) + f.fixed
	flow.LookaheadLog2 = uint8(min(bits.Len64(uint64(max(least, 1)))-1, 62))
	f.watched[flow.LookaheadLog2]++
	f.watches++
}

// reportsLate reports whether a packet of a full size may be all but sent when it is reported.
func (f *feedback) reportsLate(full uint32) bool {
	return f.Interrupts || f.Slot > 0 && (f.Packed || full > f.Payload) || f.Bursts()
}

// lastBits returns the least sending time that a packet has left when it is reported.
func (f *feedback) lastBits(size, full uint32) units.Time {
	if f.reportsLate(full) {
		return 0
	}
	return units.Time(float64(size) * f.perByte * float64(f.Wavelengths))
}

// progress hears that a watched flow has fewer packets pending.
func (f *feedback) progress(flow *wire.Flow, class uint8) {
	f.watched[flow.LookaheadLog2]--
	f.watches--
	if flow.Pending > 0 {
		f.watch(flow, class)
	} else if !flow.Lost {
		end := wire.FlowStart{At: flow.End, ID: flow.ID, Class: f.Sources[class].Lead}
		f.due.Push(item{FlowStart: end, kind: completion, chain: flow.Chain})
	}
}

// resendLater gives a lost packet back to its sender at the packet's At. Flow sets its place
// among those of the same instant.
func (f *feedback) resendLater(p wire.Packet, flow uint32, hosts wire.Hosts) {
	start := wire.FlowStart{At: p.At, ID: flow, Input: p.Input, Output: p.Output, Hosts: hosts, Class: p.Class}
	f.due.Push(item{FlowStart: start, kind: resending, packet: p})
	f.resent++
}
