package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/units"
)

// A bookedMemory is the packets at one port whose starts are known. It takes off those that have started
// only when it is asked, so most packets cost it one addition.
type bookedMemory struct {
	bytes units.Size              // of the packets that wait, and of some that have started
	lines ladder.Queue[*bookings] // of its pairs that have any, by their first start
}

// bookings are the packets of one pair that a bookedMemory counts, in order of start.
type bookings struct {
	follows units.Time // the start of a packet that would lengthen the last stay; 0 if there is none
	size    uint32     // of the last stay's packets
	more    uint32     // packets that have lengthened it, and are not in its count yet
	counted occupancy  // all that have not been taken off
	stays   []stay
	gone    int  // how many at the front have been taken off
	latest  stay // the last packet to be taken off
}

// A stay is packets of one size that start back to back.
type stay struct {
	start, each   units.Time
	size, packets uint32
}

func (s stay) end() units.Time { return s.start + units.Time(s.packets)*s.each }

func (s stay) bytes() units.Size { return units.Size(s.packets) * units.Size(s.size) }

// book adds packets that wait for their starts.
func (m *bookedMemory) book(b *bookings, s stay) {
	if s.start == b.follows && s.size == b.size {
		b.more += s.packets
	} else {
		m.beginStay(b, s)
	}
	b.follows = s.end()
	b.counted.add(int(s.packets), s.size)
	m.bytes += s.bytes()
}

func (m *bookedMemory) beginStay(b *bookings, s stay) {
	if len(b.stays) == 0 {
		m.lines.Push(s.start, b)
	}
	b.countMore()
	b.stays, b.size = append(b.stays, s), s.size
}

func (b *bookings) countMore() {
	if b.more > 0 {
		b.stays[len(b.stays)-1].packets += b.more
		b.more = 0
	}
}

// waiting returns the bytes that wait now.
func (m *bookedMemory) waiting(now units.Time) units.Size {
	for m.lines.Next() <= now {
		_, line := m.lines.Pop()
		m.bytes -= line.takeStarted(now)
		if len(line.stays) > 0 {
			m.lines.Push(line.stays[line.gone].start, line)
		}
	}
	return m.bytes
}

// steadyUntil returns a time before which only packets of one size start from now on, if any do.
func (m *bookedMemory) steadyUntil(now units.Time, size uint32) units.Time {
	if m.waiting(now) == 0 {
		return forever
	}
	line := m.lines.First()
	line.countMore()
	first := line.stays[line.gone]
	if first.size != size {
		return first.start
	}
	return first.end()
}

// update takes off the packets of one pair that have started by now, and returns how many are left.
func (m *bookedMemory) update(b *bookings, now units.Time) int {
	if b.counted.packets > 0 && b.stays[b.gone].start <= now {
		m.waiting(now)
	}
	return b.counted.packets
}

func (b *bookings) takeStarted(now units.Time) units.Size {
	before := b.counted.bytes
	b.countMore()
	for b.gone < len(b.stays) && b.stays[b.gone].start <= now {
		s := &b.stays[b.gone]
		started := min((now-s.start)/s.each+1, units.Time(s.packets))
		s.start += started * s.each
		s.packets -= uint32(started)
		b.counted.add(-int(started), s.size)
		b.latest = stay{s.start - s.each, s.each, s.size, 1}
		if s.packets == 0 {
			b.gone++
		}
	}
	if b.gone == len(b.stays) {
		b.follows = 0
	}
	if b.gone > len(b.stays)/2 {
		b.stays, b.gone = append(b.stays[:0], b.stays[b.gone:]...), 0
	}
	return units.Size(before - b.counted.bytes)
}

// busyUntil returns the end of the packets that follow the last to start without a gap.
func (b *bookings) busyUntil() units.Time {
	b.countMore()
	end := b.latest.end()
	for i := b.gone; i < len(b.stays) && b.stays[i].start == end; i++ {
		end = b.stays[i].end()
	}
	return end
}
