package workload

import (
	"strconv"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/units"
)

// A topology file of opera-sim begins with the lines "hosts downlinks uplinks racks" and "rows ε δ r".
// That many rows of peers follow, which last ε, δ and r picoseconds in turn. Its routes come last, and are not read.
type operaShape struct{ uplinks, racks int }

const operaHeadWidth = 4

// operaShapeOf reports whether a table begins as such a file does, which no valid schedule of ours can.
func operaShapeOf(r *table.Reader) (shape operaShape, ok bool) {
	rows := r.Preview()
	if len(rows) < 3 || len(rows[0].Cells) != operaHeadWidth || len(rows[1].Cells) != operaHeadWidth {
		return shape, false
	}
	var counts [operaHeadWidth]int
	for i, cell := range rows[0].Cells {
		count, err := strconv.ParseUint(cell, 10, 24)
		if err != nil || count == 0 {
			return shape, false
		}
		counts[i] = int(count)
	}
	hosts, downlinks := counts[0], counts[1]
	shape = operaShape{uplinks: counts[2], racks: counts[3]}
	width := len(rows[2].Cells)
	return shape, hosts == downlinks*shape.racks && (width != operaHeadWidth || width == shape.racks*shape.uplinks)
}

func (s operaShape) read(r *table.Reader, ports, wavelengths int, slots *wire.CircuitSlots) error {
	if r.Next(); s.racks != ports || s.uplinks != wavelengths {
		return r.Fail("this topology of opera-sim has %d racks with %d uplinks each, and the switch has %d ports with %d; "+
			"write %[1]d for switch.inputs and %[2]d for switch.wavelengths", s.racks, s.uplinks, ports, wavelengths)
	}
	r.Next()
	rows, lengths := readOperaTimes(r, ports*wavelengths)
	counted := r.Line()
	for row := 0; row < rows && r.Err() == nil; row++ {
		switch {
		case !r.Next():
			r.FailAt(counted, "this line says %d rows of peers, and the file ends after %d; copy it again whole", rows, row)
		case r.Width() != ports*wavelengths:
			r.Fail("row %d of %d has %d peers, and not one for each of %d uplinks on %d racks; mend it, or the count of rows "+
				"on the second line", row+1, rows, r.Width(), wavelengths, ports)
		default:
			slots.Rows = append(slots.Rows, readMatching(r, 0, ports, wavelengths))
			slots.Lengths = append(slots.Lengths, lengths[row%len(lengths)])
		}
	}
	return r.Err()
}

func readOperaTimes(r *table.Reader, width int) (rows int, lengths [3]units.Time) {
	count := r.Int(table.Field{Name: "count of rows"})
	if most := int64(wire.MaxScheduleCells / width); count < 1 || count > most {
		r.Fail("the count of rows is %d; write 1 to %d", count, most)
		return 0, lengths
	}
	for i := range lengths {
		lengths[i] = units.Time(r.Int(table.Field{Index: 1 + i, Name: "length in picoseconds"}))
		if lengths[i] < 0 || lengths[i] > longestCycle/units.Time(count) {
			r.Fail("a row of %d ps is negative, or makes a cycle of over 6 hours; correct it", int64(lengths[i]))
		}
	}
	if lengths[0] == 0 {
		r.Fail("the first length, for which all circuits are up, is 0; write it in picoseconds")
	}
	return int(count), lengths
}
