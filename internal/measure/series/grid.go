package series

import (
	"math"
	"sort"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/units"
)

const (
	// MostRows is the limit of a series whose interval the user chose.
	MostRows = 10_000_000
	// mostCells is where a grid that chooses its own interval makes that ten times as long.
	mostCells = 30_000
)

// A grid cuts the file's time into cells of one length, and leaves out the silences that were cut.
// It grows as far as packets come.
type grid struct {
	clock    replay.Clock
	interval units.Time
	fixed    bool // the user chose the interval
	overrun  bool // and it gave more than MostRows
	cells    []cell
	recent   int // the cell that was last asked for
}

// A cell holds the sums of one interval.
type cell struct {
	start       capture.Stamp
	from, until units.Time // on the run's clock

	offered, bytes, dropped int64
	waits                   stats.Sum // of the delivered
	growth                  int64     // packets that began to wait, less those that ceased
	peak                    int64
}

func (c *cell) holds(t units.Time) bool { return c.from <= t && t < c.until }

// newGrid returns a grid from a moment of the run. Without an interval, it takes a power of ten that
// cuts a likely span into thousands.
func newGrid(clock replay.Clock, from, span, interval units.Time) *grid {
	g := &grid{clock: clock, interval: interval, fixed: interval > 0}
	if !g.fixed {
		g.interval = 1
		for g.interval*(mostCells/2) < min(clock.Unscale(span), units.MaxTime/10) {
			g.interval *= 10
		}
	}
	g.cells = make([]cell, 0, min(clock.Unscale(span)/g.interval*17/16+2, MostRows))
	g.open(clock.FileTime(from).Add(clock.Blur(from)), from)
	return g
}

// open adds the cell that holds a time of the file.
func (g *grid) open(file capture.Stamp, from units.Time) {
	start := file.Floor(g.interval)
	until, _ := g.clock.RunTime(start.Add(g.interval))
	if until <= from && from >= units.MaxTime {
		until = wire.Never
	}
	g.cells = append(g.cells, cell{start: start, from: from, until: max(until, from)})
}

// at returns the cell of a moment of the run, which holds until the next call.
func (g *grid) at(t units.Time) *cell {
	if c := &g.cells[g.recent]; c.holds(t) {
		return c
	}
	return g.find(t)
}

func (g *grid) find(t units.Time) *cell {
	for t = min(t, units.MaxTime); t >= g.cells[len(g.cells)-1].until; {
		g.grow()
	}
	// Cells are of one length, except beside a cut silence.
	g.recent = len(g.cells) - 1
	if last := &g.cells[g.recent]; t < last.from {
		g.recent -= int((last.from-1-t)/max(last.until-last.from, 1)) + 1
	}
	if g.recent < 0 || !g.cells[g.recent].holds(t) {
		g.recent = sort.Search(len(g.cells), func(i int) bool { return t < g.cells[i].until })
	}
	return &g.cells[g.recent]
}

func (g *grid) grow() {
	switch last := &g.cells[len(g.cells)-1]; {
	case len(g.cells) == MostRows:
		g.overrun = true
		last.until = wire.Never
	case len(g.cells) >= mostCells && !g.fixed && g.interval <= units.MaxTime/10:
		g.interval *= 10
		g.cells = merged(g.cells, g.interval)
		last = &g.cells[len(g.cells)-1]
		last.until, _ = g.clock.RunTime(last.start.Add(g.interval))
	default:
		_, resumes := g.clock.RunTime(last.start.Add(g.interval))
		g.open(resumes, last.until)
	}
}

// merged returns cells that are a multiple as long.
func merged(cells []cell, interval units.Time) []cell {
	longer := make([]cell, 0, len(cells)/2+2)
	for _, c := range cells {
		c.start = c.start.Floor(interval)
		if len(longer) == 0 || longer[len(longer)-1].start != c.start {
			longer = append(longer, c)
			continue
		}
		sum := &longer[len(longer)-1]
		sum.until = c.until
		sum.offered += c.offered
		sum.bytes += c.bytes
		sum.dropped += c.dropped
		sum.waits.Merge(c.waits)
		sum.growth += c.growth
		sum.peak = max(sum.peak, c.peak)
	}
	return longer
}

// within returns the cells at the shortest round multiple of the interval that gives at most so many.
func (g *grid) within(most int) ([]cell, units.Time) {
	cells, interval := g.cells, g.interval
	for decade := g.interval; len(cells) > most && decade <= math.MaxInt64/100; decade *= 10 {
		base := cells
		for _, factor := range []units.Time{2, 5, 10} {
			interval = factor * decade
			cells = merged(base, interval)
			if len(cells) <= most {
				break
			}
		}
	}
	return cells, interval
}
