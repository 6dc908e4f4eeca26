package replay

import (
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/pcap"
	"opsemu.example/opsemu/units"
)

// A Clock relates a file's own time to the run's. The zero value takes them to be the same.
type Clock struct {
	Marks   []pcap.Mark // where the file's time jumps; none if it starts at 0 and no silence was cut
	Speedup float64     // divides the played time; 0 is 1
	Shift   units.Time  // is then added
}

// Rescale returns the run's time of a played one, as a Player gives it.
func (c Clock) Rescale(played units.Time) units.Time {
	if c.rescales() {
		played = wire.Picoseconds(float64(played) / c.Speedup)
	}
	return min(played, units.MaxTime) + c.Shift
}

func (c Clock) rescales() bool { return c.Speedup != 0 && c.Speedup != 1 }

// Unscale returns how much of the file's time plays in a span of the run's.
func (c Clock) Unscale(span units.Time) units.Time {
	if c.rescales() {
		return min(wire.Picoseconds(float64(span)*c.Speedup), units.MaxTime)
	}
	return span
}

// Blur returns by how much FileTime may miss a packet's stamp, through rounding.
func (c Clock) Blur(run units.Time) units.Time {
	if c.rescales() {
		return c.Unscale(1+(run-c.Shift)>>51) + 1
	}
	return 0
}

// around returns the last mark that is not late, and the one after it if there is one.
func (c Clock) around(late func(pcap.Mark) bool) (last pcap.Mark, next *pcap.Mark) {
	if len(c.Marks) == 0 {
		return last, nil
	}
	i := max(sort.Search(len(c.Marks), func(i int) bool { return late(c.Marks[i]) }), 1)
	if i < len(c.Marks) {
		next = &c.Marks[i]
	}
	return c.Marks[i-1], next
}

// FileTime returns the file's time at a moment of the run.
func (c Clock) FileTime(run units.Time) capture.Stamp {
	last, _ := c.around(func(m pcap.Mark) bool { return c.Rescale(m.Played) > run })
	return last.File.Add(c.Unscale(max(run-c.Rescale(last.Played), 0)))
}

// RunTime returns the moment of the run at which a time of the file plays. A time in a silence that
// was cut does not play. For that it returns when the file resumes, and the file's time then.
func (c Clock) RunTime(file capture.Stamp) (run units.Time, resumes capture.Stamp) {
	last, next := c.around(func(m pcap.Mark) bool { return file.Before(m.File) })
	if file.Before(last.File) {
		return c.Rescale(last.Played), last.File
	}
	played := wire.Later(last.Played, file.Sub(last.File))
	if next != nil && played >= next.Played {
		return c.Rescale(next.Played), next.File
	}
	if played == wire.Never {
		return wire.Never, file
	}
	return c.Rescale(played), file
}
