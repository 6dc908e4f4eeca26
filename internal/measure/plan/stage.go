package plan

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/units"
)

// An event is an outage, or a class that plays once. Under steady traffic, events begin when the
// warm-up ends.

// OutageTimes returns when each outage begins and ends.
func (p *Plan) OutageTimes() (times [][2]units.Time) {
	for _, o := range p.Switch.Outages {
		times = append(times, [2]units.Time{o.From, o.To})
	}
	if p.Network != nil {
		for _, o := range p.Network.Outages {
			times = append(times, [2]units.Time{o.From, o.To})
		}
	}
	return times
}

// OutageEnds returns when each outage ends.
func (p *Plan) OutageEnds() (ends []units.Time) {
	for _, outage := range p.OutageTimes() {
		ends = append(ends, outage[1])
	}
	return ends
}

// shiftOutages makes a design's outages later, or removes them if they are to come Never.
func shiftOutages(d *spec.Design, by units.Time) {
	d.Switch.Outages = shifted(d.Switch.Outages, by, func(o *opswitch.Outage) (from, to *units.Time) { return &o.From, &o.To })
	if d.Network != nil {
		n := *d.Network
		n.Outages = shifted(n.Outages, by, func(o *network.Outage) (from, to *units.Time) { return &o.From, &o.To })
		d.Network = &n
	}
}

func shifted[Outage any](outages []Outage, by units.Time, times func(*Outage) (from, to *units.Time)) []Outage {
	if by == wire.Never {
		return nil
	}
	outages = slices.Clone(outages)
	for i := range outages {
		from, to := times(&outages[i])
		*from, *to = wire.Later(*from, by), wire.Later(*to, by)
	}
	return outages
}

// HasEvents reports whether outages or a job disturb steady traffic.
func (p *Plan) HasEvents() bool { return !p.Source.Once && (p.Mixed() || p.OutageEnds() != nil) }

// Staged returns the setup in which the outages count from onset.
func (p *Plan) Staged(onset units.Time) (engine.Setup, error) {
	if p.OutageEnds() == nil {
		return p.Setup, nil
	}
	staged := *p
	staged.Nodes = nil
	shiftOutages(&staged.Design, onset)
	err := staged.buildNodes()
	return staged.Setup, err
}

// Steady returns the setup without its events.
func (p *Plan) Steady() (engine.Setup, error) {
	s, err := p.Staged(wire.Never)
	s.Sources, s.Classes, s.Files = slices.Clone(s.Sources), slices.Clone(s.Classes), nil
	for class := range s.Classes {
		if s.Classes[class].Once {
			silent := *s.Sources[class].Offer
			silent.Stream, silent.Flows, silent.Job = nil, nil, nil
			s.Sources[class].Offer, s.Classes[class].Once = &silent, false
		}
	}
	return s, err
}

// TailIndex returns the least index of the traffic's Pareto bursts, and whether that is below 2,
// where their lengths have no finite variance.
func (p *Plan) TailIndex() (index float64, heavy bool) {
	index = 2
	for _, m := range p.Members {
		if shape := float64(m.Section.BurstShape); shape > 0 {
			index = min(index, shape)
		}
	}
	return index, index < 2
}
