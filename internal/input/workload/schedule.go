package workload

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/units"
)

const (
	dark         = -1
	longestCycle = 6 * 3600 * units.Second
)

// ReadSchedule fills in the rows of a circuit's slots. A row may begin with how long it lasts. It has
// the peer of each port, or else of each wavelength of each port. -1, or the port itself, is dark.
// The file may also be a topology of opera-sim.
func ReadSchedule(path string, ports, wavelengths int, slots *wire.CircuitSlots) error {
	r, err := table.Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	if shape, ok := operaShapeOf(r); ok {
		return shape.read(r, ports, wavelengths, slots)
	}
	var lengths []units.Time
	var cycle units.Time
	for r.Next() {
		length, first := slots.Slot, 0
		if r.HasUnit(table.Duration(0)) {
			length, first = readDuration(r, slots.Guard), 1
		}
		width := r.Width() - first
		switch {
		case width != ports && width != ports*wavelengths:
			r.Fail("the row has %d peers, but the switch has %d ports; give a peer to each port, "+
				"or to each wavelength of each port, "+
				"or -1 for dark. Give a duration its unit, and put # before a title", width, ports)
		case slots.Rows != nil && width != len(slots.Rows[0]):
			r.Fail("the row has %d peers, and the first has %d; give all rows as many", width, len(slots.Rows[0]))
		case (len(slots.Rows)+1)*width > wire.MaxScheduleCells:
			r.Fail("the schedule is past the limit of %d slots for %d ports; shorten its cycle", len(slots.Rows), ports)
		case first == 1 && length > longestCycle-cycle:
			r.Fail("the cycle is past the limit of 6 hours; shorten the durations")
		default:
			slots.Rows, lengths = append(slots.Rows, readMatching(r, first, ports, width/ports)), append(lengths, length)
			cycle = wire.Later(cycle, length)
		}
	}
	if slices.ContainsFunc(lengths, func(length units.Time) bool { return length != slots.Slot }) {
		slots.Lengths = lengths
	}
	return r.Err()
}

func readDuration(r *table.Reader, guard units.Time) units.Time {
	length, ok := r.Instant(table.Duration(0)).Sub(table.Instant{})
	if !ok || length <= guard {
		r.Fail("the duration %.40q includes framing.guard (%v), so it must be longer; lengthen it",
			r.Text(table.Duration(0)), guard)
	}
	return length
}

// readMatching reads a row's peers, from its cell first. No port may receive more circuits than it sends.
func readMatching(r *table.Reader, first, ports, planes int) []int {
	peers := slices.Repeat([]int{dark}, ports*planes)
	senders := make([][]int, ports)
	for i := range peers {
		port := i / planes
		switch peer := int(r.Int(table.Field{Index: first + i, Name: "peer"})); {
		case peer == dark || peer == port:
		case peer < 0 || peer >= ports:
			r.Fail("port %d sends to port %d, which does not exist; write a port from 0 to %d, or -1 for dark", port,
				peer, ports-1)
		case len(senders[peer]) < planes:
			peers[i], senders[peer] = peer, append(senders[peer], port)
		case planes == 1:
			r.Fail("the row is no matching: ports %d and %d both send to port %d; change one, or write -1 for dark",
				senders[peer][0], port, peer)
		default:
			r.Fail("port %d has %d wavelengths, and ports %v each send it a circuit; change one, or write -1 for dark",
				peer, planes, append(senders[peer], port))
		}
	}
	return peers
}

// ScheduleShape returns the ports and the wavelengths of the smallest switch that a schedule's first
// rows could be for.
func ScheduleShape(path string) (ports, wavelengths int, err error) {
	r, err := table.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer r.Close()
	if shape, ok := operaShapeOf(r); ok {
		return shape.racks, shape.uplinks, nil
	}
	width, least := 1, 2
	for rows := 0; rows < sample && r.Next(); rows++ {
		first := 0
		if r.HasUnit(table.Duration(0)) {
			first = 1
		}
		width = max(r.Width()-first, 1)
		for i := first; i < r.Width(); i++ {
			least = max(least, int(r.Int(table.Field{Index: i, Name: "peer"}))+1)
		}
	}
	for ports = min(least, width); width%ports != 0; {
		ports++
	}
	return ports, width / ports, r.Err()
}
