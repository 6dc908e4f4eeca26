package tally

import (
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Unslowed is a slowdown of 1. Slowdowns are counted in such whole parts, so that sums are exact.
const Unslowed = 1_000_000

// FlowSums add up completed flows.
type FlowSums struct {
	Completed      int64
	Time, Slowdown stats.Sum
}

func (s *FlowSums) add(time, slowdown units.Time) {
	s.Completed++
	s.Time.Add(time)
	s.Slowdown.Add(slowdown)
}

// Decades of bytes cover every size of flow.
const Decades = 16

// A FlowSize holds the flows of one decade of bytes. Those that never complete are endless in its histograms.
type FlowSize struct {
	FlowSums
	Times, Slowdowns       stats.Histogram
	Bytes, IncompleteBytes units.Size
}

func (s *FlowSize) merge(other *FlowSize) {
	s.Completed += other.Completed
	s.Bytes += other.Bytes
	s.IncompleteBytes += other.IncompleteBytes
	s.Time.Merge(other.Time)
	s.Slowdown.Merge(other.Slowdown)
	s.Times.Merge(&other.Times, 0)
	s.Slowdowns.Merge(&other.Slowdowns, 0)
}

func decadeOf(size units.Size) (decade int) {
	for ; size >= 10; size /= 10 {
		decade++
	}
	return decade
}

// A FlowEnd is what became of a flow.
type FlowEnd struct {
	wire.FlowStart
	Finish   units.Time // wire.Never if it did not complete
	Slowdown float64
}

// EndFlow takes a flow whose last packet, p, has its outcome.
func (c *Collector) EndFlow(f *wire.Flow, p *wire.Packet) {
	if !c.measures(f.Start) {
		return
	}
	end := FlowEnd{Finish: wire.Never}
	size := &c.totals.FlowSizes[decadeOf(f.Size)]
	size.Bytes += f.Size
	if f.Lost {
		c.Incomplete++
		c.totals.Completion.AddEndless()
		size.IncompleteBytes += f.Size
		size.Times.AddEndless()
		size.Slowdowns.AddEndless()
	} else {
		time := f.End - f.Start
		end.Finish, end.Slowdown = f.End, float64(time)/float64(c.ideal(f, p))
		if c.Crossing != nil { // In a network, the flow may have found a faster way than its route.
			end.Slowdown = max(end.Slowdown, 1)
		}
		slowdown := wire.Picoseconds(end.Slowdown * Unslowed)
		b := c.batchAt(f.Start)
		b.Flows.add(time, slowdown)
		c.totals.Completion.Add(time)
		size.add(time, slowdown)
		size.Times.Add(time)
		size.Slowdowns.Add(slowdown)
	}
	if c.TraceFlow != nil {
		end.FlowStart = wire.FlowStart{At: f.Start, Size: f.Size, ID: f.ID, Input: p.Input, Output: p.Output,
			Class: p.Class}
		c.TraceFlow(end)
	}
}

// A Speed is a way that a flow could take: some channels side by side.
type Speed struct {
	Rate     units.Rate // of all the channels together
	each     wire.Timing
	channels int64
}

// NewSpeed returns the speed of so many channels, each of a given rate.
func NewSpeed(rate units.Rate, channels int) Speed {
	return Speed{rate * units.Rate(channels), wire.Timing{PerByte: wire.PerByte(rate)}, int64(channels)}
}

// IdealRate returns the highest rate that a flow of some classes could have had.
func IdealRate(classes ...Class) (rate units.Rate) {
	for _, class := range classes {
		for _, speed := range class.Speeds {
			rate = max(rate, speed.Rate)
		}
	}
	return rate
}

// sending returns how long a flow takes in whole packets, which go round the channels.
func (s Speed) sending(f *wire.Flow) units.Time {
	packets, channels := f.Packets(), s.channels
	rounds, last := (packets-1)/channels, s.each.Send(f.PacketSize)
	if (packets-1)%channels == 0 { // The short packet has the last round to itself.
		last = s.each.Send(f.LastSize())
	}
	return units.Time(rounds)*s.each.Send(f.PacketSize) + last
}

// ideal returns how long a flow would take alone, over the fastest way that it could have had.
func (c *Collector) ideal(f *wire.Flow, p *wire.Packet) units.Time {
	fastest := wire.Never
	for _, speed := range c.class.Speeds {
		fastest = min(fastest, speed.sending(f))
	}
	if c.Crossing == nil || p.Input == p.Output {
		return max(fastest+c.PerNode, 1)
	}
	// The first packet crosses the network, and the others follow at the pace of the source or of the slowest link.
	size := uint32(min(f.Size, units.Size(f.PacketSize)))
	first, rate := c.crossing(p, size)
	link := NewSpeed(rate, c.Wavelengths)
	return max(first+max(fastest-c.class.Speeds[0].each.Send(size), link.sending(f)-link.each.Send(size)), 1)
}

// crossing is Crossing for a packet of p's flow. A host's link that is slower than the switch draws out its last bit.
func (c *Collector) crossing(p *wire.Packet, size uint32) (units.Time, units.Rate) {
	time, rate := c.Crossing(int(p.Input), int(p.Output), size)
	return time + max(c.class.Speeds[0].each.Send(size)-c.Send(size), 0), rate
}
