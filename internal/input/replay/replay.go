// Package replay plays a finite source: it surveys the packets, rescales their time, and holds
// them to the rules that the engine relies on.
package replay

import (
	"context"
	"io"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/pcap"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Survey is what a first pass finds, in the source's own time.
type Survey struct {
	Packets           int64
	Bytes             float64
	First, Last       units.Time
	Smallest, Largest units.Size
	Occupancy         float64    // channel time that the packets need, in picoseconds
	Tick              units.Time // of the file's clock, if it tells
	Warnings          fault.Warnings
	Marks             []pcap.Mark  // of a capture
	Repairs           pcap.Repairs // that a capture was surveyed with, and is to play with
}

// described is a file's reader, which has more to say once it is at its end.
type described interface {
	Warnings() fault.Warnings
	Tick() units.Time
}

// Close closes a source that needs it. It was only read, so nothing can be lost.
func Close(source traffic.Source) {
	if closer, ok := source.(io.Closer); ok {
		closer.Close()
	}
}

// An Occupancy gives the channel time of a file's packets or flows.
type Occupancy struct {
	Timing     wire.Timing
	PacketSize units.Size // into which flows are cut; 0 for packets
}

// Plain reports whether the time is that for which one packet holds a channel.
func (o *Occupancy) Plain() bool { return o.PacketSize == 0 && o.Timing.Slot == 0 && !o.Timing.Packed }

// Of returns the picoseconds that a packet or a flow of some size needs.
func (o *Occupancy) Of(size units.Size) float64 {
	if o.PacketSize == 0 {
		return float64(o.Timing.Occupancy(uint32(size)))
	}
	full := (size - 1) / o.PacketSize
	return float64(full)*float64(o.Timing.Occupancy(uint32(o.PacketSize))) + float64(o.Timing.Occupancy(uint32(size-full*o.PacketSize)))
}

// Take surveys a source and closes it.
func Take(ctx context.Context, source *Player, occupancy Occupancy) (Survey, error) {
	defer source.Close()
	s := Survey{Smallest: units.Size(units.Unlimited)}
	packets := make([]traffic.Packet, 256)
	var bySize [1 << 11]int64 // Counting the usual sizes is cheaper than adding up each packet.
	for err := error(nil); err != io.EOF; {
		var n int
		if n, err = source.Read(packets); err != nil && err != io.EOF {
			return s, err
		}
		if ctx.Err() != nil {
			return s, ctx.Err()
		}
		s.date(packets[:n])
		for i := range packets[:n] {
			if size := packets[i].Size; size < units.Size(len(bySize)) {
				bySize[size]++
			} else {
				s.add(size, 1, &occupancy)
			}
		}
	}
	for size, count := range bySize {
		if count > 0 {
			s.add(units.Size(size), count, &occupancy)
		}
	}
	if file, ok := source.Source.(described); ok {
		s.Warnings, s.Tick = file.Warnings(), file.Tick()
	}
	return s, nil
}

func (s *Survey) date(packets []traffic.Packet) {
	if len(packets) == 0 {
		return
	}
	if s.Packets == 0 {
		s.First = packets[0].Time
	}
	s.Packets += int64(len(packets))
	s.Last = packets[len(packets)-1].Time
}

// add counts so many packets of one size.
func (s *Survey) add(size units.Size, packets int64, occupancy *Occupancy) {
	s.Smallest, s.Largest = min(s.Smallest, size), max(s.Largest, size)
	s.Bytes += float64(packets) * float64(size)
	s.Occupancy += float64(packets) * occupancy.Of(size)
}

// A Player is a Source that passes on another's packets, checked and rescaled.
type Player struct {
	Source traffic.Source
	wire.Fabric
	Largest    units.Size
	Start, End units.Time // of what plays, on the source's clock; 0 is no bound
	Speedup    float64
	Shift      units.Time // is added to the rescaled times
	Until      units.Time // it ends here, on the run's clock
	Overhead   units.Size // is added to each size
	Classes    []uint8    // the design's class for each of the source's; nil if they are the same
	Own        bool       // the source is a program's, and so its classes and wavelengths are checked
	Sound      bool       // the source cannot break a rule, and is not checked

	count, stalls int64
	clock         units.Time
}

// readWindow reads the next packets that lie from Start to before End.
func (p *Player) readWindow(packets []traffic.Packet) (int, error) {
	n, err := p.Source.Read(packets)
	if p.Start == 0 && p.End == 0 {
		return n, err
	}
	p.stalls = 0 // Only our own readers have a window, and a whole batch may lie before it.
	count := func(before units.Time) int {
		return sort.Search(n, func(i int) bool { return packets[i].Time >= before })
	}
	if p.End > 0 && count(p.End) < n {
		n, err = count(p.End), io.EOF
	}
	return copy(packets, packets[count(p.Start):n]), err
}

func (p *Player) Read(packets []traffic.Packet) (int, error) {
	n, err := p.readWindow(packets)
	if p.stalls++; n > 0 {
		p.stalls = 0
	}
	if n < 0 || n > len(packets) || p.stalls > 1000 {
		return 0, fault.Key("traffic", "the source's Read returned %d packets of %d; it must return at least one, "+
			"or io.EOF", n, len(packets))
	}
	sound := n
	if !p.Sound {
		sound = p.check(packets[:n])
	}
	for i := 0; p.Speedup != 1 && i < sound; i++ {
		packets[i].Time = wire.Picoseconds(float64(packets[i].Time) / p.Speedup)
	}
	for i := 0; (p.Shift != 0 || p.Overhead > 0 || p.renames()) && i < sound; i++ {
		packet := &packets[i]
		packet.Time, packet.Size = packet.Time+p.Shift, packet.Size+p.Overhead
		if p.Classes != nil {
			packet.Class = p.Classes[packet.Class]
		}
	}
	if played := sort.Search(sound, func(i int) bool { return packets[i].Time >= p.Until }); played < sound {
		n, err = played, io.EOF
	} else if sound < n {
		return 0, p.refuse(&packets[sound])
	}
	return n, err
}

func (p *Player) renames() bool {
	return p.Classes != nil && int(p.Classes[len(p.Classes)-1]) != len(p.Classes)-1
}

// strays reports whether a packet names a class or a wavelength that does not exist.
func (p *Player) strays(packet *traffic.Packet) bool {
	return int(packet.Class) >= len(p.Classes) || packet.Tuned && int(packet.Wavelength) >= p.Wavelengths
}

// check returns how many packets in a row keep the rules.
func (p *Player) check(packets []traffic.Packet) (n int) {
	clock := p.clock
	for ; n < len(packets); n++ {
		packet := &packets[n]
		if packet.Time < clock || packet.Time > units.MaxTime || packet.Size < 1 || packet.Size > p.Largest ||
			uint(packet.Input) >= uint(p.Inputs) || uint(packet.Output) >= uint(p.Outputs) || p.Own && p.strays(packet) {
			break
		}
		clock = packet.Time
	}
	p.clock, p.count = clock, p.count+int64(n)
	return n
}

func (p *Player) refuse(packet *traffic.Packet) error {
	switch {
	case packet.Time < p.clock || packet.Time > units.MaxTime:
		return fault.Key("traffic", "the source's packet %d comes at %v, after one at %v",
			p.count+1, packet.Time, p.clock).Advise("give them in order of time, from 0 to 100 days")
	case p.Own && p.strays(packet):
		return fault.Key("traffic", "the source's packet %d has class %d of %d, and wavelength %d of %d; count both from 0",
			p.count+1, packet.Class, len(p.Classes), packet.Wavelength, p.Wavelengths)
	case packet.Size < 1 || packet.Size > p.Largest:
		return fault.Key("traffic", "the source's packet %d has a size of %v", p.count+1, packet.Size).
			Advise("give 1B to %v", p.Largest)
	}
	return fault.Key("traffic", "the source's packet %d goes from input %d to output %d of a %dx%d switch; "+
		"count ports from 0", p.count+1, packet.Input, packet.Output, p.Inputs, p.Outputs)
}

// Close closes the source behind it.
func (p *Player) Close() error {
	Close(p.Source)
	return nil
}
