package engine

import (
	"cmp"
	"container/heap"
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// feedback is the senders' calendar: it starts the flows that wait for others, and returns lost packets.
//
// Both follow from outcomes, so a window must end before anything that it brings could be due. It ends
// at the earliest moment at which a watched flow could complete, or a lost packet could return.
type feedback struct {
	*Setup
	intake *intake
	jobs   []demand.Job // by lead class
	due    agenda

	watched [64]int // flows, by their LookaheadLog2
	watches int     // in all
	// perByte is the least time that each byte of a flow takes, over all the ways that it may use.
	perByte float64
	fixed   units.Time // the least time from a packet's report to its first bit's arrival
	trains  bool       // a node that pulls may report all but a flow's last packet late
	retry   units.Time // the least time from a loss to its resending; Never if nothing is resent
}

// An item is something that feedback must do at a given time.
type item struct {
	wire.FlowStart
	kind   itemKind
	packet wire.Packet // to send again
}

// The kinds of item, in the order in which those of one instant are done.
type itemKind uint8

const (
	completion itemKind = iota
	resending
	release
)

// An agenda is a heap of items. Their order is total, since the order in which they come depends on
// the windows.
type agenda []item

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(x any)   { *a = append(*a, x.(item)) }

func (a agenda) Less(i, j int) bool {
	x, y := &a[i], &a[j]
	if x.At != y.At {
		return x.At < y.At
	}
	return cmp.Or(int(x.kind)-int(y.kind), int(x.Class)-int(y.Class), cmp.Compare(x.ID, y.ID), int(x.Input)-int(y.Input),
		cmp.Compare(x.packet.Born, y.packet.Born), int(x.packet.Wavelength)-int(y.packet.Wavelength),
		int(x.Output)-int(y.Output), cmp.Compare(x.packet.Size, y.packet.Size)) < 0
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}

func newFeedback(s *Setup, in *intake, trains bool) *feedback {
	f := &feedback{Setup: s, intake: in, jobs: make([]demand.Job, len(s.Sources)), retry: wire.Never, trains: trains}
	f.perByte, f.fixed = s.PerByte/float64(s.Wavelengths), s.PerNode
	if s.Layout != nil { // A flow's packets may reach their destination by several links at once.
		f.perByte = s.Layout.LeastPerByte() / float64(s.Wavelengths)
	}
	if s.Hosts.Layout != nil {
		f.perByte, f.fixed = min(f.perByte, s.Hosts.PerByte/float64(s.Wavelengths)), 0
	}
	for class, source := range s.Sources {
		if source.ResendAfter > 0 {
			f.retry = min(f.retry, source.ResendAfter, max(s.Send(source.PacketSize), 1))
		}
		if source.Job != nil && source.Lead == uint8(class) {
			f.jobs[class] = source.Job()
			f.jobs[class].Begin(f.releaser(uint8(class), s.Shift(uint8(class))))
		}
	}
	return f
}

// releaser returns the function through which a job starts its flows.
func (f *feedback) releaser(lead uint8, shift units.Time) func(wire.FlowStart) {
	return func(start wire.FlowStart) {
		start.At += shift
		if f.Sources[start.Class].Lead != lead { // it is a job that knows of no classes
			start.Class = lead
		}
		heap.Push(&f.due, item{FlowStart: start, kind: release})
	}
}

// closesLoop reports whether outcomes can change what the ports send.
func (f *feedback) closesLoop() bool {
	return f.retry != wire.Never || slices.ContainsFunc(f.jobs, func(job demand.Job) bool { return job != nil })
}

// listens reports whether the node's next outcome could make something due.
func (f *feedback) listens() bool { return f.watches > 0 || f.retry != wire.Never }

func (f *feedback) next() units.Time {
	if len(f.due) == 0 {
		return wire.Never
	}
	return f.due[0].At
}

// horizon returns the latest end of a window before whose start nothing can be reported.
func (f *feedback) horizon(start units.Time) units.Time {
	ahead := f.retry
	if f.watches > 0 {
		ahead = min(ahead, 1<<slices.IndexFunc(f.watched[:], func(flows int) bool { return flows > 0 }))
	}
	return wire.Later(start, ahead)
}

// deal does all that is due before end. The flows that it starts may bring the end forward, and it
// returns the new one.
func (f *feedback) deal(end units.Time) units.Time {
	for f.next() < end {
		switch due := heap.Pop(&f.due).(item); {
		case due.kind == completion:
			lead := f.Sources[due.Class].Lead
			f.jobs[lead].Complete(due.ID, due.At, f.releaser(lead, 0))
		case due.kind == resending:
			f.intake.wake(int(due.Input), due.At).resend(due.packet, due.Hosts.From)
		case due.At < f.Until:
			flow := f.intake.wake(int(due.Input), due.At).startFlow(due.FlowStart, anyLane)
			flow.Watched = true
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
	tail := units.Time(float64(last) * f.perByte * float64(f.Wavelengths))
	switch {
	case f.Interrupts || f.Slot > 0 && (f.Packed || flow.PacketSize > f.Payload) || f.Bursts():
		// Some of the packets may be all but sent.
		bytes, tail = max(bytes-units.Size(f.Wavelengths+1)*full, 0), 0
	case f.trains && f.Treats[class].Pulled:
		bytes = 0
	}
	// Each packet's time is rounded, perhaps down by half a picosecond.
	least := max(wire.Picoseconds(max(float64(bytes)*f.perByte-float64(flow.Pending), 0)), tail) + f.fixed
	flow.LookaheadLog2 = uint8(min(bits.Len64(uint64(max(least, 1)))-1, 62))
	f.watched[flow.LookaheadLog2]++
	f.watches++
}

// progress hears that a watched flow has fewer packets pending.
func (f *feedback) progress(flow *wire.Flow, class uint8) {
	f.watched[flow.LookaheadLog2]--
	f.watches--
	if flow.Pending > 0 {
		f.watch(flow, class)
	} else if !flow.Lost {
		heap.Push(&f.due, item{FlowStart: wire.FlowStart{At: flow.End, ID: flow.ID, Class: class}, kind: completion})
	}
}

// resendLater gives a lost packet back to its sender at the packet's At.
func (f *feedback) resendLater(p wire.Packet, flow *wire.Flow) {
	start := wire.FlowStart{At: p.At, ID: flow.ID, Input: p.Input, Output: p.Output, Hosts: flow.Hosts, Class: p.Class}
	heap.Push(&f.due, item{start, resending, p})
}

// stall counts the flows of a class that never started, and shows them to trace if that is not nil.
func (f *feedback) stall(class uint8, trace func(tally.FlowEnd)) (stall Stall) {
	lead := f.Sources[class].Lead
	if f.jobs[lead] == nil {
		return stall
	}
	for flow, cause := range f.jobs[lead].Waiting() {
		if f.Sources[flow.Class].Lead != lead {
			flow.Class = lead
		}
		if flow.Class != class {
			continue
		}
		if stall.Flows == 0 {
			stall.First, stall.For = flow.ID, cause
		}
		stall.Flows++
		if trace != nil {
			flow.At = wire.Never
			trace(tally.FlowEnd{FlowStart: flow, Finish: wire.Never})
		}
	}
	return stall
}
