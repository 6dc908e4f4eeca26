package framing

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A packer fills a slot for each output, and gives it to the line when it is full or has waited
// for the timeout. A packet may span slots.
//
// Without slots it assembles bursts in the same way, but never cuts a packet.
type packer struct {
	line    line
	timeout units.Time
	open    map[uint16]*openSlot // by output
	oldest  *openSlot            // the open slots, linked in order of deadline
	newest  *openSlot
	phases  *random.Stream // nil if the first slots start empty
}

// An openSlot is unused while its room is 0. Its At is its deadline.
type openSlot struct {
	wire.Packet
	room         uint32 // bytes at which it is full
	older, newer *openSlot
}

func (k *packer) Stagger(phases random.Stream) { k.phases = &phases }

func (k *packer) Push(p *wire.Packet) {
	k.expire(p.At)
	slot := k.open[p.Output]
	if slot == nil {
		slot = &openSlot{}
		k.open[p.Output] = slot
		if k.phases != nil {
			k.startPartway(slot, *p)
		}
	}
	timing, packet := &k.line.timing, k.line.state.Open(*p)
	if timing.Slot == 0 && slot.Size > 0 && uint64(slot.Size)+uint64(p.Size) > uint64(slot.room) {
		slot.At = p.At
		k.close(slot)
	}
	for left := p.Size; left > 0; {
		if slot.room == 0 {
			k.start(slot, *p, k.timeout, timing.Payload)
		}
		size := left
		if timing.Slot > 0 {
			size = min(left, slot.room-slot.Size)
		}
		k.line.state.Load(&slot.Packet, packet, size)
		left -= size
		if slot.Size >= slot.room {
			slot.At = p.At
			k.close(slot)
		}
	}
}

// startPartway starts a slot that has only a random share of its time and its room left.
func (k *packer) startPartway(slot *openSlot, p wire.Packet) {
	left := k.phases.Float64()
	payload, size := uint64(k.line.timing.Payload), uint64(p.Size)
	packets := uint64(left*float64(payload))/size + 1 // whole ones, or those that divide a slot would span two ever after
	k.start(slot, p, units.Time(left*float64(k.timeout)), uint32(min(packets*size, payload)))
}

func (k *packer) start(slot *openSlot, p wire.Packet, timeout units.Time, room uint32) {
	*slot = openSlot{Packet: emptySlot(p), room: room, older: k.newest}
	slot.At = wire.Later(p.At, timeout)
	for slot.older != nil && slot.older.At > slot.At { // only a slot that starts partway passes others
		slot.older, slot.newer = slot.older.older, slot.older
	}
	if slot.older == nil {
		k.oldest = slot
	} else {
		slot.older.newer = slot
	}
	if slot.newer == nil {
		k.newest = slot
	} else {
		slot.newer.older = slot
	}
}

func (k *packer) close(slot *openSlot) {
	slot.Size += k.line.timing.Header
	k.line.send(&slot.Packet)
	if slot.older == nil {
		k.oldest = slot.newer
	} else {
		slot.older.newer = slot.newer
	}
	if slot.newer == nil {
		k.newest = slot.older
	} else {
		slot.newer.older = slot.older
	}
	*slot = openSlot{}
}

// expire closes the slots whose deadline is before now. A packet that comes on the deadline is in time.
func (k *packer) expire(now units.Time) {
	for k.oldest != nil && k.oldest.At < now {
		k.close(k.oldest)
	}
}

func (k *packer) Free(now units.Time) units.Time {
	k.expire(now)
	return k.line.free
}

func (k *packer) Next() units.Time {
	if k.oldest == nil {
		return k.line.Next()
	}
	return min(k.line.Next(), k.oldest.At)
}

func (k *packer) Fill(batch []wire.Packet, end units.Time, limit int) []wire.Packet {
	k.expire(end)
	return k.line.Fill(batch, end, limit)
}
