package plan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// fileBurst is how many packets of a file are taken to come together, where only an order of
// magnitude is needed: a TCP window's worth.
const fileBurst = 64

func (p *Plan) occupancy(m *Member) replay.Occupancy {
	if m.Traits.Flows {
		return replay.Occupancy{Timing: p.Setup.Timing, PacketSize: m.Section.Size}
	}
	return replay.Occupancy{Timing: p.Setup.Timing}
}

// survey reads a replayed source once, before anything is chosen that depends on it.
func (p *Plan) survey(ctx context.Context, m *Member, surveys *replay.Surveys) error {
	t, s := &m.Section, &p.Setup
	for i, host := range t.Hosts {
		if ports := max(s.Inputs, s.Outputs); int(host.Port) >= ports {
			return fault.Key(fmt.Sprintf("traffic.hosts[%d].port", i), "there is no port %d", host.Port).
				Advise("write 0 to %d", ports-1)
		}
	}
	survey, err := surveys.Take(ctx, m.Files, m.Offer.Script, p.occupancy(m))
	if err != nil {
		return err
	}
	if survey.Packets == 0 && (t.Start > 0 || t.End > 0) {
		return fault.Key("traffic.start", "%s has no packets from here to traffic.end", t.File).
			Advise("widen the window; opsemu inspect says how long the file lasts")
	}
	if survey.Packets == 0 {
		return fault.Key("traffic.file", "%s holds no packets", cmp.Or(t.File, "the source")).
			Advise("name a file that does")
	}
	m.File, m.Files.Repairs = &survey, survey.Repairs
	p.Warnings = append(p.Warnings, survey.Warnings...)
	speedup, err := p.rescale(m)
	if err != nil {
		return err
	}
	m.Speedup = speedup
	p.describeFile(m)
	if script := m.Offer.Script; script != nil {
		m.Offer.Job = func() demand.Job { return script.Play(speedup) }
		return nil
	}
	open := func(replication int, shift, until units.Time) (traffic.Source, error) {
		player, err := m.Files.Replication(replication).Open(false)
		if err != nil {
			return nil, err
		}
		player.Speedup, player.Shift, player.Until = speedup, shift, until
		return player, nil
	}
	s.Files = append(s.Files, engine.File{Lead: m.Classes[0], Open: open})
	return nil
}

// Clock returns the clock of a member's file, as a setup plays it.
func (m *Member) Clock(s *engine.Setup) replay.Clock {
	return replay.Clock{Marks: m.File.Marks, Speedup: m.Speedup, Shift: s.Shift(m.Classes[0])}
}

// Capture returns the member that plays a capture, or nil unless exactly one does.
func (p *Plan) Capture() (capture *Member) {
	for i := range p.Members {
		if m := &p.Members[i]; m.Section.Model == traffic.Pcap {
			if capture != nil {
				return nil
			}
			capture = m
		}
	}
	return capture
}

// rescale brings the survey into the run's time, and returns the factor that divides the file's.
func (p *Plan) rescale(m *Member) (speedup float64, err error) {
	t, s, f := &m.Section, &p.Setup, m.File
	channels := float64(s.Inputs * s.Wavelengths)
	if t.PortsBy == traffic.ByCopies {
		if f.Packets > 50_000_000 {
			return 0, fault.Key("traffic.ports_by", "copies holds the file in memory, "+
				"and its %d packets are past the limit of 50 million; cut it, or write flow", f.Packets)
		}
		f.Packets *= int64(channels)
		f.Bytes *= channels
		f.Occupancy *= channels
	}
	speedup, key := float64(t.Speedup), "traffic.speedup"
	if t.Load > 0 {
		if f.Last == f.First {
			return 0, fault.Key("traffic.load",
				"all of %s has one time, or its flows wait for each other, so it cannot be stretched to a load", t.File).Advise("remove the key")
		}
		speedup, key = float64(t.Load)*channels*float64(f.Last-f.First)/(f.Bytes*s.PerByte), "traffic.load"
	}
	if float64(f.Last)/speedup >= float64(units.MaxTime) {
		return 0, fault.Key(key, "the replay would last past the limit of 100 days").Advise("raise it")
	}
	if speedup != 1 {
		for _, time := range []*units.Time{&f.First, &f.Last, &f.Tick} {
			*time = wire.Picoseconds(float64(*time) / speedup)
		}
	}
	return speedup, nil
}

// describeFile gives the offer the file's averages, at which the approximations are evaluated.
func (p *Plan) describeFile(m *Member) {
	t, s, f := &m.Section, &p.Setup, m.File
	o, packets := m.Offer, float64(f.Packets)
	switch {
	case m.Traits.Flows:
		packets = max(packets, f.Bytes/float64(t.Size))
	case f.Smallest == f.Largest:
		o.Sizes = demand.MixOf(demand.Share{Size: uint32(f.Largest), Share: 1})
	default:
		o.Sizes = demand.Sizes{Mean: f.Bytes / packets}
	}
	o.Gap, o.Burst = f.Bytes/packets*s.PerByte, fileBurst
	m.Hold, m.Begins, m.Bytes = f.Occupancy/packets, f.First, f.Bytes
	channels := float64(s.Inputs * s.Wavelengths)
	// Packets that all have one time still take a while to enter.
	m.Lasts = max(f.Last-f.First, 1)
	if f.Last == f.First || m.Traits.Flows {
		m.Lasts = max(m.Lasts, wire.Picoseconds(f.Occupancy/channels))
	}
	m.Rate = packets / float64(m.Lasts)
	m.Load = m.Rate * o.Gap / channels
	name := "The source"
	if t.File != "" {
		name = filepath.Base(t.File)
	}
	if m.Load < 0.01 && t.Load == 0 && len(s.Sources) == len(m.Classes) && !m.Traits.Flows {
		p.Warnings.Add("nearly-idle", "traffic.load",
			"%s offers each input only %.2g%% of its rate, so the switch is nearly idle.", name, 100*m.Load).
			Advise("Set traffic.load, such as 0.5, to play it faster.")
	}
	if t.Load > 0 && (t.Start > 0 || t.End > 0) {
		p.Warnings.Add("window-rescaled", "traffic.load", "traffic.load is the mean from traffic.start to traffic.end, "+
			"and not that of the whole file.").
			Advise("To play this part as fast as a run of the whole file did, set traffic.speedup to that run's speed-up.")
	}
	if float64(f.Tick) > o.Gap && !m.Traits.Flows && f.Packets >= 100 {
		p.Warnings.Add("coarse-clock", "traffic.file", "%s has a clock tick of %v as played, "+
			"which is longer than a mean packet (%v). Packets with equal times then collide more than they did.",
			name, f.Tick.Seconds(), wire.Picoseconds(o.Gap).Seconds()).
			Advise("Raise traffic.load or traffic.speedup, or capture with a finer clock.")
	}
}
