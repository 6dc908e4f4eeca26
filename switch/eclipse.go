package opswitch

import (
	"slices"

	"opsemu.example/opsemu/units"
)

// eclipse picks the matching and its window together, to send the most for their time, guard included
// (Venkatakrishnan, Alizadeh and Viswanath, 2016). All wavelengths then take the same matching.
type eclipse struct {
	*solver
	demands []demand
	windows []units.Time // the candidates, rising
	trial   []int
	best    candidate
}

// A demand is the time that an edge needs to send what waits.
type demand struct {
	*edge
	time units.Time
}

// A candidate is a window, with the channel time that the best matching for it would fill.
type candidate struct {
	window units.Time
	filled float64
}

func (e *eclipse) yield(c candidate) float64 { return c.filled / float64(c.window+e.Guard) }

func (e *eclipse) choose(now units.Time, n *circuitSwitch, wavelength int, peers []int) (units.Time, error) {
	e.demands, e.windows = e.demands[:0], e.windows[:0]
	for edge := range n.claims(n.demands(), wavelength, now+e.Guard, now+e.Guard) {
		time := edge.demand().time
		if n.Wavelengths > 1 { // they share it in whole packets
			time = min(time, time/units.Time(n.Wavelengths)+n.Hold(edge.checked))
		}
		time = min(time, e.Slot-e.Guard)
		e.demands, e.windows = append(e.demands, demand{edge, time}), append(e.windows, time)
	}
	if len(e.demands) == 0 {
		return e.pause(now, n, wavelength), nil
	}
	slices.Sort(e.windows)
	e.windows = slices.Compact(e.windows)
	e.best, e.trial = candidate{window: 1}, append(e.trial[:0], peers...)
	if last := len(e.windows) - 1; last > 0 {
		e.search(0, last, e.try(0), e.try(last))
	} else {
		e.best.window = e.windows[0]
	}
	e.offer(e.best.window)
	e.replace(peers)
	return e.length(now, n, wavelength, peers), nil
}

// length returns how long the chosen matching lasts. Its window must hold a packet of each pair, or
// the same choice could come again for ever. It has a guard only if some pair cannot send at once.
func (e *eclipse) length(now units.Time, n *circuitSwitch, wavelength int, peers []int) units.Time {
	window, guard := e.best.window, units.Time(0)
	for _, d := range e.demands {
		if peers[d.input] != d.output {
			continue
		}
		window = max(window, n.firstLength(d.edge))
		if e.before[d.input] != d.output || n.failures.down(d.output, wavelength, now) {
			guard = e.Guard
		}
	}
	return guard + window
}

// offer gives the solver each pair, weighted by what it would send in a window.
func (e *eclipse) offer(window units.Time) (unit units.Time) {
	unit = window>>40 + 1 // keeps the solver's sums within 64 bits
	for _, d := range e.demands {
		e.Add(d.input, d.output, int64((min(d.time, window)-1)/unit+1))
	}
	return unit
}

func (e *eclipse) try(i int) candidate {
	unit := e.offer(e.windows[i])
	c := candidate{e.windows[i], float64(e.Solve(e.trial)) * float64(unit)}
	if e.yield(c) > e.yield(e.best) {
		e.best = c
	}
	return c
}

// search tries the windows between two that were tried, unless none of them can be the best. A longer
// window fills no less, and no more than in proportion. So the most that they can yield is the longer
// one's filling, in the window at which the shorter one's proportion reaches that.
func (e *eclipse) search(from, to int, short, long candidate) {
	bound := candidate{units.Time(float64(short.window) * long.filled / short.filled), long.filled}
	if to-from < 2 || e.yield(bound) <= e.yield(e.best) {
		return
	}
	middle := (from + to) / 2
	c := e.try(middle)
	e.search(from, middle, short, c)
	e.search(middle, to, c, long)
}

// pause returns how long to keep the circuits when no queue can be served: until a guard before the
// first outage ends that a packet waits for, and a slot at most.
func (e *eclipse) pause(now units.Time, n *circuitSwitch, wavelength int) units.Time {
	if len(n.busy) == 0 {
		return 1
	}
	pause := e.Slot
	for _, edge := range n.busy {
		pause = min(pause, n.failures.up(edge.output, wavelength, now+e.Guard)-e.Guard-now)
	}
	return pause
}
