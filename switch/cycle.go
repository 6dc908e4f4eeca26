package opswitch

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A cycle is a schedule that repeats. Each wavelength runs through the same matchings, evenly
// staggered, unless the rows give each its own.
type cycle struct {
	wire.CircuitSlots
	ports      int
	planes     int          // 1, or the wavelengths if each has matchings of its own
	starts     []units.Time // of each row within the cycle, and then the cycle's end
	length     units.Time
	longestRow units.Time
	leads      []units.Time // how far each wavelength is ahead of the first
	joined     *portGraph   // the pairs that it ever joins, if some router needs them

	// The windows of each pair within one cycle. The last may run on into the next. Pairs that have the same
	// share them, which keeps those of a large switch within the processor's cache.
	patterns []pattern
	pattern  []int32 // of each pair; nil on a rotor, where the distance between the ports tells
}

// A pattern is the windows of a pair of ports, in each plane that has any.
type pattern []planeWindows

type planeWindows struct {
	plane int
	spans []span
}

// forever ends the window of a circuit that never changes.
const forever = wire.Never / 128 * 127

func newCycle(f wire.Fabric, slots wire.CircuitSlots) *cycle {
	c := &cycle{CircuitSlots: slots, ports: f.Inputs, planes: 1, starts: []units.Time{0}}
	rows := cmp.Or(len(slots.Rows), c.ports-1)
	for row := range rows {
		length := c.Slot
		if c.Lengths != nil {
			length = c.Lengths[row]
		}
		c.length += length
		c.starts, c.longestRow = append(c.starts, c.length), max(c.longestRow, length)
	}
	if c.Rows == nil {
		c.patterns = make([]pattern, c.ports)
		for row := range rows {
			c.patterns[row+1] = pattern{{spans: []span{{c.starts[row] + c.Guard, c.starts[row+1]}}}}
		}
	} else {
		c.planes = len(c.Rows[0]) / c.ports
		c.findPatterns()
	}
	c.leads = make([]units.Time, f.Wavelengths)
	for w := 0; c.planes == 1 && w < f.Wavelengths; w++ {
		c.leads[w] = c.starts[w*rows/f.Wavelengths]
	}
	return c
}

func (c *cycle) findPatterns() {
	c.patterns, c.pattern = []pattern{nil}, make([]int32, c.ports*c.ports)
	known := map[string]int32{"": 0}
	for port := range c.ports {
		byPeer := make([]pattern, c.ports)
		for plane := range c.planes {
			c.findWindows(port, plane, byPeer)
		}
		for peer, p := range byPeer {
			key := p.key()
			if _, ok := known[key]; !ok {
				known[key], c.patterns = int32(len(c.patterns)), append(c.patterns, p)
			}
			c.pattern[port*c.ports+peer] = known[key]
		}
	}
}

func (p pattern) key() string {
	var key []byte
	for _, w := range p {
		for _, s := range w.spans {
			key = binary.AppendVarint(binary.AppendVarint(append(key, byte(w.plane)), int64(s.from)), int64(s.to))
		}
	}
	return string(key)
}

// findWindows joins the consecutive rows in which an uplink keeps its peer, and so pays no guard.
func (c *cycle) findWindows(port, plane int, byPeer []pattern) {
	rows, changes := len(c.Rows), false
	peer := func(row int) int { return c.Rows[row%rows][port*c.planes+plane] }
	add := func(row int, window span) {
		if peer(row) == dark || window.from >= window.to {
			return
		}
		pair := &byPeer[peer(row)]
		if len(*pair) == 0 || (*pair)[len(*pair)-1].plane != plane {
			*pair = append(*pair, planeWindows{plane: plane})
		}
		last := &(*pair)[len(*pair)-1]
		last.spans = append(last.spans, window)
	}
	for row := range rows {
		if peer(row) == peer(row+rows-1) {
			continue
		}
		changes = true
		end := row + 1
		for peer(end) == peer(row) {
			end++
		}
		add(row, span{c.starts[row] + c.Guard, c.starts[end%rows] + units.Time(end/rows)*c.length})
	}
	if !changes {
		add(0, span{0, forever})
	}
}

func (c *cycle) patternOf(input, output int) pattern {
	switch {
	case c.pattern != nil:
		return c.patterns[c.pattern[input*c.ports+output]]
	case output < input:
		return c.patterns[output+c.ports-input]
	}
	return c.patterns[output-input]
}

func (c *cycle) windowsOf(input, output, wavelength int) []span {
	for _, w := range c.patternOf(input, output) {
		if w.plane == wavelength || c.planes == 1 {
			return w.spans
		}
	}
	return nil
}

// uplinks yields each wavelength that ever joins two ports, with its windows.
func (c *cycle) uplinks(input, output int) iter.Seq2[int, []span] {
	return func(yield func(int, []span) bool) {
		for _, w := range c.patternOf(input, output) {
			for wavelength := w.plane; wavelength < len(c.leads); wavelength += c.planes {
				if !yield(wavelength, w.spans) {
					return
				}
			}
		}
	}
}

// next returns the first window, among a pair's on one wavelength, that has room for a packet at
// t or later. It starts at t at the earliest.
func (c *cycle) next(windows []span, wavelength int, t, length units.Time) (span, bool) {
	if len(windows) == 0 {
		return span{}, false
	}
	last := windows[len(windows)-1]
	if last.to == forever {
		return span{t, forever}, true
	}
	phase := (t + c.leads[wavelength]) % c.length
	origin := t - phase
	if end := last.to - c.length; phase+length <= end {
		return span{t, origin + end}, true
	}
	i := 0
	if len(windows) > 1 {
		i = sort.Search(len(windows), func(i int) bool { return windows[i].to > phase })
	}
	for range len(windows) + 1 {
		if i == len(windows) {
			i, origin = 0, origin+c.length
		}
		if w := (span{max(origin+windows[i].from, t), origin + windows[i].to}); w.from+length <= w.to {
			return w, true
		}
		i++
	}
	return span{}, false
}

// longest returns the length of a pair's longest window.
func (c *cycle) longest(input, output int) (longest units.Time) {
	for _, plane := range c.patternOf(input, output) {
		for _, w := range plane.spans {
			longest = max(longest, w.to-w.from)
		}
	}
	return longest
}

// passing returns how many of a pair's windows can pass while a packet is in a fibre of some delay.
func (c *cycle) passing(input, output int, delay units.Time) int {
	var inCycle units.Time
	for _, windows := range c.uplinks(input, output) {
		inCycle += units.Time(len(windows))
	}
	if inCycle == 0 {
		return 0
	}
	period := max(c.length/inCycle, 1)
	closed := max(period-c.longest(input, output), 0)
	return int((delay + closed) / period)
}

// rowAt returns the row that a wavelength is in at some time, with its start and its end.
func (c *cycle) rowAt(wavelength int, t units.Time) (row int, start, end units.Time) {
	phase := (t + c.leads[wavelength]) % c.length
	if c.Lengths == nil {
		row = int(phase / c.Slot)
	} else {
		row = sort.Search(len(c.Lengths), func(row int) bool { return c.starts[row+1] > phase })
	}
	return row, t - phase + c.starts[row], t - phase + c.starts[row+1]
}

// peer returns the port that a transmitter points at in a row, or dark.
func (c *cycle) peer(row, port, wavelength int) int {
	if c.Rows == nil {
		return (port + 1 + row) % c.ports
	}
	return c.Rows[row][port*c.planes+min(wavelength, c.planes-1)]
}

// sender returns the port whose first wavelength points at a given one now, or dark.
func (c *cycle) sender(port int, now units.Time) int {
	row, _, _ := c.rowAt(0, now)
	if c.Rows == nil {
		return (port + c.ports - 1 - row) % c.ports
	}
	return slices.Index(c.Rows[row], port)
}

// aim and opening are how a circuitSwitch follows the cycle.
func (c *cycle) aim(t *transmitter, now units.Time) {
	row, _, end := c.rowAt(t.wavelength, now)
	t.peer, t.window = dark, span{now, end}
	if peer := c.peer(row, t.input, t.wavelength); peer != dark {
		if w, ok := c.next(c.windowsOf(t.input, peer, t.wavelength), t.wavelength, now, 1); ok && w.from < end {
			t.peer, t.window = peer, w
		}
	}
}

func (c *cycle) opening(input, output int, now units.Time) units.Time {
	opens := wire.Never
	for wavelength, windows := range c.uplinks(input, output) {
		w, ok := c.next(windows, wavelength, now, 1)
		if ok && w.from == now && w.to != forever {
			w, _ = c.next(windows, wavelength, w.to, 1)
		}
		if ok && w.from > now {
			opens = min(opens, w.from)
		}
	}
	return opens
}

// closing returns when the first window of a pair ends that is open now or opens next.
func (c *cycle) closing(input, output int, now units.Time) units.Time {
	closes := wire.Never
	for wavelength, windows := range c.uplinks(input, output) {
		if w, ok := c.next(windows, wavelength, now, 1); ok {
			closes = min(closes, w.to)
		}
	}
	return closes
}

func (c *cycle) resume(units.Time) error             { return nil }
func (c *cycle) plan(units.Time) (units.Time, error) { return forever, nil }

func (c *cycle) lag() units.Time { return c.length }

func (c *cycle) Cycle() units.Time { return c.length }

func (c *cycle) Share(input, output int, length units.Time, fixed bool) (share float64) {
	if !fixed {
		length = 1
	}
	for plane := range c.planes {
		var usable units.Time
		for _, w := range c.windowsOf(input, output, plane) {
			usable += (w.to - w.from) / length * length
		}
		share += min(float64(usable)/float64(c.length), 1) / float64(c.planes)
	}
	return share
}
