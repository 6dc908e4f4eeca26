package opswitch

import (
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/tournament"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// converters are the wavelength converters of a node.
type converters struct {
	wavelengths int
	span        int    // wavelengths to each side that a packet can reach
	pools       []pool // none if they are unlimited, else one, or one per output
}

func newConverters(c Conversion, site part.Site) converters {
	k := converters{wavelengths: site.Wavelengths}
	switch c.Mode {
	case NoConversion:
		return k
	case FullConversion:
		k.span = site.Wavelengths
	case LimitedConversion:
		k.span = int(*c.Range)
	}
	if *c.Converters == units.Unlimited {
		return k
	}
	k.pools = make([]pool, site.Outputs)
	if c.SharedBy == ByNode {
		k.pools = k.pools[:1]
	}
	for i := range k.pools {
		k.pools[i] = pool{size: *c.Converters, ahead: site.Offsets}
	}
	return k
}

// reach returns the wavelengths [from, to) that a packet could be converted to.
func (k *converters) reach(p *wire.Packet) (from, to int) {
	own := int(p.Wavelength)
	return max(own-k.span, 0), min(own+k.span+1, k.wavelengths)
}

func (k *converters) poolOf(p *wire.Packet) *pool {
	return &k.pools[min(int(p.Output), len(k.pools)-1)]
}

// available reports whether a converter is free for p, from its arrival to its end.
func (k *converters) available(p *wire.Packet, length units.Time) bool {
	return k.pools == nil || k.poolOf(p).available(span{p.At, p.At + length})
}

// convert gives p, whose header came at now, the converter that is available.
func (k *converters) convert(p *wire.Packet, now, length units.Time) {
	p.Marks |= wire.Converted
	if k.pools != nil {
		k.poolOf(p).take(now, span{p.At, p.At + length})
	}
}

// A pool is a number of converters.
type pool struct {
	size     units.Limit
	ends     tournament.Tree // of each converter's last packet
	ahead    bool            // packets have offsets, so bookings come out of order and replace ends
	bookings []span          // in order of start
	longest  units.Time      // of them
}

func (p *pool) available(s span) bool {
	if p.ahead {
		return units.Limit(p.mostInUse(s)) < p.size
	}
	first, _ := p.ends.First()
	return first <= s.from || units.Limit(p.ends.Len()) < p.size
}

// mostInUse returns how many converters are booked at the busiest moment of s.
func (p *pool) mostInUse(s span) (most int) {
	p.ends.Clear()
	for _, b := range p.bookings[p.firstAfter(s.from-p.longest):p.firstAfter(s.to-1)] {
		if s.from < b.to {
			p.book(b) // in order of start, this uses no more converters than overlap
		}
	}
	return p.ends.Len()
}

func (p *pool) take(now units.Time, s span) {
	if !p.ahead {
		p.book(s)
		return
	}
	p.longest = max(p.longest, s.to-s.from)
	p.bookings = p.bookings[p.firstAfter(now-p.longest):]
	p.bookings = slices.Insert(p.bookings, p.firstAfter(s.from), s)
}

// firstAfter returns the place of the first booking that starts after t.
func (p *pool) firstAfter(t units.Time) int {
	return sort.Search(len(p.bookings), func(i int) bool { return p.bookings[i].from > t })
}

// book uses the converter that has been idle longest, or else one more.
func (p *pool) book(s span) {
	if first, converter := p.ends.First(); first <= s.from {
		p.ends.Set(converter, s.to)
	} else {
		p.ends.Append(s.to)
	}
}

// release frees now a converter that was booked until end.
func (p *pool) release(now, end units.Time) {
	converter := 0
	for p.ends.At(converter) != end {
		converter++
	}
	p.ends.Set(converter, now)
}

// inUse returns how many converters are busy.
func (p *pool) inUse(now units.Time) (busy int) {
	for converter := range p.ends.Len() {
		busy += int(min(max(p.ends.At(converter)-now, 0), 1))
	}
	return busy
}
