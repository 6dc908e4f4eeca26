package series

import (
	"slices"

	"opsemu.example/opsemu/units"
)

// A crowd finds how many packets wait at once, from their waits in the order in which a node reports them. That is
// nearly the order of time, so it holds back the latest waits and sweeps the rest. It holds a few thousand, and as much
// more as twice the most by which a report has been late. One that is later still counts from where the sweep has come to.
type crowd struct {
	lag              int        // the fewest waits that are held back
	held             int        // by the last sweep
	latest, lateness units.Time // the latest join, and the most by which one was before that when reported
	joins, leaves    times
	level            int64      // packets that wait at swept
	swept            units.Time // the time of the last join that was counted
	// peak hears how many packets wait as each joins, in order of time.
	peak func(at units.Time, packets int64)
}

// mostLags bounds what a crowd holds back, and so its memory.
const mostLags = 64

func (c *crowd) add(join, leave units.Time) {
	c.latest = max(c.latest, join)
	c.lateness = max(c.lateness, c.latest-join)
	if join = max(join, c.swept); leave <= join {
		return
	}
	if c.joins.list == nil {
		c.joins.list, c.leaves.list = make([]units.Time, 0, 3*c.lag), make([]units.Time, 0, 3*c.lag)
	}
	c.joins.add(join)
	c.leaves.add(leave)
	// A sweep moves all that still wait, so a large crowd is swept less often.
	if waits := len(c.joins.list); waits >= 2*max(c.lag, c.held)+int(c.level) {
		settled, _ := slices.BinarySearch(c.joins.sorted(), c.latest-c.lateness-c.lateness)
		c.sweep(max(min(settled, waits-c.lag), waits-mostLags*c.lag))
		c.held = len(c.joins.list)
	}
}

func (c *crowd) finish() { c.sweep(len(c.joins.list)) }

// sweep counts the first n joins.
func (c *crowd) sweep(n int) {
	joins, leaves := c.joins.sorted(), c.leaves.sorted()
	left := 0
	for _, c.swept = range joins[:n] {
		for leaves[left] <= c.swept {
			left++
			c.level--
		}
		c.level++
		c.peak(c.swept, c.level)
	}
	c.joins.list = slices.Delete(joins, 0, n)
	c.leaves.list = slices.Delete(leaves, 0, left)
}

// times are kept in order as they come, for as long as that takes few moves.
type times struct {
	list     []units.Time
	shuffled bool
}

func (ts *times) add(t units.Time) {
	const mostMoves = 24
	list := append(ts.list, t)
	i := len(list) - 1
	for ; !ts.shuffled && i > 0 && list[i-1] > t; i-- {
		list[i] = list[i-1]
		ts.shuffled = len(list)-i > mostMoves
	}
	list[i] = t
	ts.list = list
}

func (ts *times) sorted() []units.Time {
	if ts.shuffled {
		slices.Sort(ts.list)
		ts.shuffled = false
	}
	return ts.list
}
