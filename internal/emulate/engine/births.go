package engine

import (
	"sort"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// births counts the packets of all ports as they are born, apart from what becomes of them.
type births struct {
	*Setup
	offered  [wire.MaxClasses]int64 // measured packets
	emulated int64                  // all packets
	recorder *recorder              // nil unless the measured packets are traced
}

// addPackets counts new packets, which are in order of birth.
func (b *births) addPackets(packets []wire.Packet) {
	b.emulated += int64(len(packets))
	if len(packets) > 0 && packets[0].Born < b.From {
		packets = packets[sort.Search(len(packets), func(i int) bool { return packets[i].Born >= b.From }):]
	}
	for len(packets) > 0 && packets[len(packets)-1].Born >= b.Until {
		packets = packets[:len(packets)-1]
	}
	if len(b.Sources) == 1 && b.recorder == nil {
		b.offered[0] += int64(len(packets))
		return
	}
	for i := range packets {
		b.measure(packets[i].Class, packets[i].Born, brood{packets: 1})
	}
}

// A brood is packets that are born at an even pace.
type brood struct {
	packets int64
	pace    units.Time
}

// before returns how many of the packets are born within a time of the first.
func (r brood) before(span units.Time) int64 {
	switch {
	case span <= 0:
		return 0
	case r.pace == 0:
		return r.packets
	}
	return min(int64((span-1)/r.pace)+1, r.packets)
}

// addFlow counts all the packets of a flow at its start.
func (b *births) addFlow(class uint8, start units.Time, all brood) {
	b.emulated += all.packets
	early := all.before(b.From - start)
	if measured := all.before(b.Until-start) - early; measured > 0 {
		b.measure(class, start+units.Time(early)*all.pace, brood{measured, all.pace})
	}
}

func (b *births) measure(class uint8, first units.Time, r brood) {
	b.offered[class] += r.packets
	if b.recorder != nil {
		b.recorder.born.Push(first, r)
	}
}

// A recorder puts outcomes back in order of birth. It holds one only while an older packet is
// under way, so its memory follows the delays and not the length of the run.
type recorder struct {
	trace   func(*wire.Trip) error
	born    ladder.Queue[brood]
	ended   ladder.Queue[wire.Trip]
	current wire.Trip
}

func (r *recorder) add(t *wire.Trip) { r.ended.Push(t.Born, *t) }

// flush passes on what it can, given that every birth before end is known.
func (r *recorder) flush(end units.Time) error {
	for oldest := r.born.Next(); oldest < end && r.ended.Next() == oldest; oldest = r.born.Next() {
		if _, rest := r.born.Pop(); rest.packets > 1 {
			r.born.Push(oldest+rest.pace, brood{rest.packets - 1, rest.pace})
		}
		_, r.current = r.ended.Pop()
		if err := r.trace(&r.current); err != nil {
			return err
		}
	}
	return nil
}
