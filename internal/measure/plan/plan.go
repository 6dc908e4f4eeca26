// Package plan readies the parts of a design for the engine: it reads the files that they name,
// builds the sources and the node, and holds the packets against them. Package sizing chooses how
// long to run them.
package plan

import (
	"cmp"
	"context"
	"slices"

	"opsemu.example/opsemu/framing"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Plan is a design whose parts are ready. Nothing changes it once it is made.
type Plan struct {
	spec.Design // with the choices that its files and its packets settle
	Source      part.Source
	Node        part.Node
	Setup       engine.Setup // without its measured time

	Members []Member
	Stream       // of the steady members together or, if there are none, of all
	Alike   bool // those spread their loads alike

	Nodes     []part.Node // of a network; Node is then what holds for it as a whole
	Receivers int         // the outputs that packets can reach
	Hops      int         // the most nodes that a packet may cross
	Switching units.Time  // of the slowest node

	ByteScale float64 // real bytes in each of the engine's
	Warnings  fault.Warnings
}

// callSize is how many of the engine's bytes stand for a mean call, whose own might not fit 32 bits.
const callSize = 1 << 20

// New makes the plan of a complete design. Its errors about the design are bad input.
// Surveys may be nil.
func New(ctx context.Context, d spec.Design, surveys *replay.Surveys) (*Plan, error) {
	p := &Plan{Design: d, Source: d.Traffic.Traits(), Node: d.Switch.Traits(), ByteScale: 1}
	for _, step := range []func() error{
		p.layOut,
		p.shapeFabric,
		func() error { return p.readyTraffic(ctx, surveys) },
		p.buildHosts,
		p.buildNodes,
	} {
		if err := cmp.Or(step(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	p.setRules()
	return p, nil
}

func (p *Plan) shapeFabric() error {
	s, frame := &p.Switch, p.Framing
	s.Outputs = cmp.Or(s.Outputs, s.Inputs)
	inputs, outputs := int(s.Inputs), int(s.Outputs)
	p.Receivers = outputs
	if g := p.Setup.Graph; g != nil {
		inputs, outputs = len(g.Endpoints), len(g.Endpoints)
		p.Receivers = g.Receivers()
	}
	if frame.Fill == framing.Pack {
		p.Framing.Timeout = new(frame.Traits().Timeout)
	}
	if p.Node.Circuits { // its slots carry unslotted packets
		frame = framing.Config{}
		p.Framing.Guard = max(p.Framing.Guard, s.SwitchingTime) // A circuit that changes is dark for both.
	}
	timing, err := frame.Traits().Timing(s.Rate)
	if p.Source.Calls {
		perByte := float64(p.longestHolding()) / callSize
		timing.PerByte, p.ByteScale = perByte, perByte/timing.PerByte
	}
	p.Setup.Fabric = wire.Fabric{Inputs: inputs, Outputs: outputs, Wavelengths: int(s.Wavelengths), Timing: timing}
	p.Setup.Framer = p.Framing.Traits().NewFramer
	return err
}

func (p *Plan) longestHolding() (holding units.Time) {
	for _, m := range p.Traffic.Members() {
		holding = max(holding, m.Section.Holding)
	}
	return holding
}

// Sending returns the mean time that the bits of a stream's packet take, in picoseconds.
func (p *Plan) Sending(s *Stream) float64 {
	if sizes := &s.Offer.Sizes; sizes.Fixed() {
		return float64(p.Setup.Send(sizes.Max()))
	}
	return s.Offer.Sizes.Mean * p.Setup.PerByte
}

func (p *Plan) setRules() {
	s := &p.Setup
	s.Seed, s.Once, s.Hops = p.Seed, p.Source.Once, int(p.Link.Hops)
	p.countLinks()
	s.Segments = p.Node.Segments
	s.Foresight = p.Node.Anticipates
	s.Interrupts = p.Node.Interrupts && s.Treats.Preempt()
	s.UsualSize, s.Ordering = p.Offer.Sizes.Max(), p.ordering()
	s.Backlog, s.Oversize = p.backlogLimit(), p.oversize()
	s.Deadline = cmp.Or(p.Limits().LatP95Max, units.MaxTime)
	if p.Guarded() {
		s.Jitter, s.Slack = p.Link.Jitter, p.Framing.Guard-p.Switching-p.Link.CD-p.Link.PMD
	}
	if p.Framing.Guard < p.Switching {
		p.Warnings.Add("short-guard", "framing.guard",
			"framing.guard (%v) is shorter than switch.switching_time (%v), which only adds delay.",
			p.Framing.Guard, p.Switching).
			Advise("If the switch carries nothing while it changes, raise the guard.")
	}
}

// ordering says how packets that overtake are found, where some can.
func (p *Plan) ordering() tally.Ordering {
	// A flow keeps to one side of a hybrid, and a resident one is sent in order.
	inOrder := p.Node.Circuits && !p.Node.Relays && !p.Any(func(m *Member) bool { return !m.Offer.Resident })
	switch {
	case !p.Node.Reorders || !p.Whole() || inOrder || p.Link.Hops > 1 || p.Source.Calls:
		return tally.Unwatched
	case p.Node.Prompt && p.Network == nil && !p.Setup.Interrupts:
		return tally.OnArrival
	}
	return tally.Tracked
}

// Any reports whether some member passes a test.
func (p *Plan) Any(passes func(*Member) bool) bool {
	return slices.ContainsFunc(p.Members, func(m Member) bool { return passes(&m) })
}

// Lossless reports whether no packet can be dropped.
func (p *Plan) Lossless() bool {
	polices := func(m *Member) bool { return m.Section.Shaper != nil && m.Section.Shaper.Action == traffic.Police }
	return p.Node.Lossless && !p.Any(polices)
}

// GuardBudget follows the guard along the longest way. It returns false if the design has no guard,
// and nothing that would use one.
func (p *Plan) GuardBudget() (framing.Budget, bool) {
	link := p.Link
	link.Hops = units.Count(p.Hops)
	budget, err := framing.GuardBudget(framing.GuardSpec{
		Guard: p.Framing.Guard, Switching: p.Switching, Reserve: p.Limits().GuardMin, Link: link,
	})
	return budget, err == nil && budget.Needed+p.Framing.Guard+p.Framing.Slot > 0
}

// Whole reports whether the node moves the users' packets themselves, one to a slot if it has slots.
func (p *Plan) Whole() bool {
	s := &p.Setup
	spans := func(m *Member) bool { return m.largest() == 0 || m.largest() > units.Size(s.Payload) }
	return !s.Packed && (s.Slot == 0 || !p.Any(spans))
}

// Scripted reports whether nothing in the traffic is random, nor a sample of something that is.
func (p *Plan) Scripted() bool {
	return !p.Any(func(m *Member) bool { return !m.scripted() })
}
