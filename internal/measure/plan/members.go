package plan

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Stream is some traffic in the large.
type Stream struct {
	Offer  *demand.Offer
	File   *replay.Survey // in the run's time; nil unless all of it is one file
	Load   float64        // mean per input channel, in the terms of traffic.load
	Hold   float64        // mean channel time of a packet, in picoseconds
	Rate   float64        // packets per picosecond, over all inputs
	Period units.Time     // after which it repeats, or 0

	// Of traffic that plays once:
	Begins, Lasts units.Time // how long is only what it takes to enter
	Bytes         float64
}

// A Member is one source of the traffic, ready for the switch.
type Member struct {
	part.Member[traffic.Config]
	Stream
	Traits  part.Source
	Files   replay.Files
	Speedup float64 // divides the times of its file
}

// playsPackets reports whether a file gives the packets themselves, and not flows to be cut.
func (m *Member) playsPackets() bool { return m.File != nil && !m.Traits.Flows }

// fewFlows in a list are one job, and too few to be a sample of steady traffic.
const fewFlows = 100

func (m *Member) scripted() bool {
	short := m.File != nil && m.Traits.Flows && m.File.Packets < fewFlows
	return m.Traits.Scripted || m.Offer.Script != nil || short
}

// IsJob reports whether it is fixed flows that play once.
func (m *Member) IsJob() bool { return m.Traits.Once && m.Traits.Flows && m.scripted() }

// largest returns the size of its largest packet, or 0 if they have no limit.
func (m *Member) largest() units.Size {
	if m.playsPackets() {
		return m.File.Largest
	}
	return units.Size(m.Offer.Sizes.Max())
}

// MemberOf returns the source of a class's packets.
func (p *Plan) MemberOf(class int) *Member {
	return &p.Members[slices.IndexFunc(p.Members, func(m Member) bool { return slices.Contains(m.Classes, uint8(class)) })]
}

// Driving returns the members that set the length of a run: the steady ones or, if there are none, all.
func (p *Plan) Driving() []Member {
	return slices.DeleteFunc(slices.Clone(p.Members), func(m Member) bool { return m.Traits.Once != p.Source.Once })
}

func (p *Plan) readyTraffic(ctx context.Context, surveys *replay.Surveys) error {
	s := &p.Setup
	s.Treats = slices.Clone(p.Source.Classes)
	s.Sources, s.Classes = make([]engine.Source, len(s.Treats)), make([]tally.Class, len(s.Treats))
	for _, member := range p.Traffic.Members() {
		m := Member{Member: member, Traits: member.Section.Traits()}
		if err := p.ready(ctx, &m, surveys); err != nil {
			return fault.Under(err, "traffic", m.Path)
		}
		p.Members = append(p.Members, m)
		p.enlist(&m)
		p.recordSending(&m)
	}
	if p.Traffic.Classes == nil {
		p.Traffic.Interpolation = p.Members[0].Section.Interpolation
	}
	p.combine(p.Driving())
	return p.shareSlots()
}

func (p *Plan) ready(ctx context.Context, m *Member, surveys *replay.Surveys) error {
	s := &p.Setup
	p.chooseSending(m)
	if err := p.checkHostCount(m); err != nil {
		return err
	}
	m.Files = replay.Files{Traffic: m.Section, Fabric: s.Fabric, Seed: p.Seed, Graph: s.Graph}
	if m.Shared {
		m.Files.Classes, m.Files.Own = p.Traffic.Classes, m.Classes
	}
	m.Files.Lead = m.Classes[0]
	// A dense matrix of the largest size takes seconds.
	if err := pool.Await(ctx, func() error { return p.readTables(ctx, m) }); err != nil {
		return err
	}
	if m.Traits.Replayed {
		if err := p.survey(ctx, m, surveys); err != nil {
			return err
		}
	}
	return p.checkPackets(m)
}

// readTables reads the files that a member needs whole, and makes its offer.
func (p *Plan) readTables(ctx context.Context, m *Member) error {
	tables, err := m.Files.ReadTables(ctx)
	if err != nil {
		return err
	}
	m.Section = tables.Traffic
	p.Warnings = append(p.Warnings, tables.Warnings...)
	return p.offer(m, tables.Files)
}

// skipsSelf reports whether a member's packets for their own port stay out of the switch.
func (p *Plan) skipsSelf(m *Member) bool {
	return m.Section.SkipSelf || p.Node.Circuits || p.Network != nil
}

func (p *Plan) offer(m *Member, files demand.Files) (err error) {
	t, s := m.Section, &p.Setup
	t.SkipSelf = p.skipsSelf(m)
	if m.Traits.Calls {
		t.SizeDistribution = traffic.Exponential
		t.Size = units.Size(math.Round(float64(t.Holding) / s.PerByte))
		if t.Size < 100 {
			return fault.Key("traffic.holding", "it is past the limit of 10,000 times shorter than another class's").Advise("lengthen it")
		}
	}
	m.Offer, err = t.Traits().Offer(s.Fabric, files)
	if err != nil {
		return err
	}
	if t.SkipSelf && t.Destinations == traffic.Matrix {
		p.countDiagonal(m, files.Matrix)
	}
	if err := p.route(m); err != nil {
		return err
	}
	o, channels := m.Offer, float64(s.Inputs*s.Wavelengths)
	o.Framed = o.Framed || t.SkipSelf && m.Traits.Replayed
	m.Hold, m.Period = o.Sizes.Occupancy(s.Timing), t.Period
	m.Load = o.Pattern.Total() / float64(s.Inputs)
	m.Rate = m.Load * channels / o.Gap
	m.Lasts, m.Bytes = o.Memory, m.Load*channels*float64(o.Memory)/s.PerByte
	switch {
	case m.Load > 0 || m.Traits.Replayed:
		return nil
	case p.Network != nil:
		return fault.Key("network.endpoints", "no endpoint has a route to one that it sends to").
			Advise("add links, or change the endpoints")
	}
	return fault.Key("traffic.skip_self", "it leaves no port anywhere to send").Advise("remove it, or add outputs")
}

// countDiagonal says how much of a matrix stays at home, where no port sends to itself.
func (p *Plan) countDiagonal(m *Member, entries []demand.Entry) {
	var home, total float64
	add := func(input, output int, weight float64) {
		if total += weight; input == output {
			home += weight
		}
	}
	for _, e := range entries {
		add(e.Input, e.Output, e.Weight)
	}
	for input, row := range m.Section.Matrix {
		for output, weight := range row {
			add(input, output, float64(weight))
		}
	}
	if home > 0 {
		p.Warnings.Add("diagonal", m.Path+".destinations",
			"The matrix's diagonal, %.3g%% of it, stays at home and is left out.", 100*home/total)
	}
}

// enlist tells the engine of a member's classes.
func (p *Plan) enlist(m *Member) {
	s := &p.Setup
	for _, class := range m.Classes {
		s.Sources[class] = engine.Source{
			Offer: m.Offer, Lead: m.Classes[0], SkipSelf: p.skipsSelf(m) && m.Traits.Replayed, Begins: m.Begins,
			Hosted: m.hosted(), Bucket: p.bucketOf(class), Explained: m.IsJob(),
		}
		s.Treats[class].Pulled = m.Offer.Resident && p.Node.Circuits
		s.Classes[class] = tally.Class{Once: m.Traits.Once}
		if m.Traits.Flows {
			s.Classes[class].Speeds = p.speeds(m)
		}
		if p.Traffic.Classes != nil {
			s.Classes[class].Deadline = p.LimitsOf(int(class)).LatP95Max
		}
	}
}

// shareSlots makes the classes that exclude each other in a slot one source.
func (p *Plan) shareSlots() error {
	s, offers := &p.Setup, map[uint8]*demand.Offer{}
	loads := make([]float64, s.Inputs)
	var lead *Member
	for i := range p.Members {
		if m := &p.Members[i]; m.Traits.Exclusive != nil {
			lead, offers[m.Classes[0]] = cmp.Or(lead, m), m.Offer
			for input, row := range m.Offer.Pattern {
				loads[input] += row.Load
			}
		}
	}
	if len(offers) < 2 {
		return nil
	}
	if most := slices.Max(loads); most > 1+1e-9 {
		return fault.Key("traffic.load",
			"the %s classes give input %d a load of %.4g together, but a slot holds one packet",
			lead.Section.Model, slices.Index(loads, most), most).Advise("lower their loads")
	}
	lead.Offer.Stream = lead.Traits.Exclusive(s.Fabric, offers)
	for class := range offers {
		s.Sources[class].Lead = lead.Classes[0]
	}
	return nil
}

// combine describes several members as one stream.
func (p *Plan) combine(members []Member) {
	p.Stream, p.Alike = members[0].Stream, true
	if len(members) == 1 {
		return
	}
	all := Stream{Offer: &demand.Offer{Overlap: true, Pattern: make(demand.Pattern, p.Setup.Inputs)}, Begins: wire.Never}
	var ends units.Time
	for _, m := range members {
		all.Load, all.Rate, all.Bytes = all.Load+m.Load, all.Rate+m.Rate, all.Bytes+m.Bytes
		all.Period = max(all.Period, m.Period)
		all.Begins, ends = min(all.Begins, m.Begins), max(ends, m.Begins+m.Lasts)
	}
	all.Lasts = ends - all.Begins
	o := all.Offer
	for _, m := range members {
		share := m.Rate / all.Rate
		all.Hold += share * m.Hold
		o.Gap += share * m.Offer.Gap
		o.Burst += m.Load / all.Load * m.Offer.Burst
		o.Memory = max(o.Memory, m.Offer.Memory)
		o.Framed, o.Overlap = o.Framed || m.Offer.Framed, o.Overlap && m.Offer.Overlap
	}
	for _, m := range members {
		// The rows are weighted by channel time, which is what the queues feel.
		for input, row := range m.Offer.Pattern {
			alike := o.Pattern[input].Add(row, m.Hold/m.Offer.Gap*o.Gap/all.Hold)
			p.Alike = p.Alike && alike
		}
	}
	o.Sizes = mixSizes(members, all.Rate)
	p.Stream = all
}

// mixSizes returns the sizes of all members' packets. If some are exponential, so are they.
func mixSizes(members []Member, rate float64) demand.Sizes {
	shares, mean, fixed := map[uint32]float64{}, 0.0, true
	for _, m := range members {
		mean += m.Rate / rate * m.Offer.Sizes.Mean
		fixed = fixed && m.Offer.Sizes.Mix != nil
		for _, size := range m.Offer.Sizes.Mix {
			shares[size.Size] += m.Rate / rate * size.Share
		}
	}
	if !fixed {
		return demand.Sizes{Mean: mean}
	}
	var mix []demand.Share
	for _, size := range slices.Sorted(maps.Keys(shares)) {
		mix = append(mix, demand.Share{Size: size, Share: shares[size]})
	}
	return demand.MixOf(mix...)
}

// FlowNames returns the function that names a flow by its ID, or nil if a generator's flows have no names.
func (m *Member) FlowNames() (func(id uint32) string, error) {
	if m.Offer.Flows != nil {
		return nil, nil
	}
	if m.Offer.Script != nil {
		return m.Offer.Script.Name, nil
	}
	names, err := m.Files.FlowIDs()
	return func(id uint32) string {
		if int(id) < len(names) {
			return names[id]
		}
		return strconv.Itoa(int(id))
	}, err
}
