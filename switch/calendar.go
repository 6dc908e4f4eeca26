package opswitch

import (
	"iter"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A calendar tells when the circuits of a cycle can carry a packet, their outages allowed for.
type calendar struct {
	*cycle
	failures *failures
}

// firstStart returns the earliest time from t on at which a packet can start from one port to another, or Never.
func (c *calendar) firstStart(input, output int, t, length units.Time) units.Time {
	first := wire.Never
	for wavelength, windows := range c.uplinks(input, output) {
		w, ok := c.next(windows, wavelength, t, length)
		for ok && c.failures.down(output, wavelength, w.from) {
			w, ok = c.next(windows, wavelength, c.failures.up(output, wavelength, w.from), length)
		}
		if ok {
			first = min(first, w.from)
		}
	}
	return first
}

// filled returns the time of the whole cycles whose windows a pair needs to send for so long.
func (c *calendar) filled(input, output int, sending units.Time) units.Time {
	var open units.Time
	for _, windows := range c.uplinks(input, output) {
		for _, w := range windows {
			open += min(w.to-w.from, c.length)
		}
	}
	if sending < open {
		return 0
	}
	return min(sending/open, units.MaxTime/c.length) * c.length
}

// works reports whether some wavelength that ever joins two ports has no outage now.
func (c *calendar) works(input, output int, now units.Time) bool {
	for wavelength := range c.uplinks(input, output) {
		if !c.failures.down(output, wavelength, now) {
			return true
		}
	}
	return false
}

// openNow fills a graph with the circuits that are open now, and returns until when no circuit opens or closes.
func (c *calendar) openNow(g *portGraph, now units.Time) (until units.Time) {
	g.empty()
	until = c.failures.nextChange(now)
	for wavelength := range c.leads {
		row, _, rowEnd := c.rowAt(wavelength, now)
		until = min(until, rowEnd)
		for port := range c.ports {
			peer := c.peer(row, port, wavelength)
			if peer == dark || c.failures.down(peer, wavelength, now) {
				continue
			}
			switch w, ok := c.next(c.windowsOf(port, peer, wavelength), wavelength, now, 1); {
			case !ok:
			case w.from == now:
				g.add(port, peer)
			default:
				until = min(until, w.from)
			}
		}
	}
	return until
}

// comingPeers yields the peers of a port in the rows that begin between t and a limit, within one cycle.
// It may yield a peer several times.
func (c *calendar) comingPeers(port int, t, limit units.Time) iter.Seq[int] {
	return func(yield func(int) bool) {
		rows := len(c.starts) - 1
		var firstRow int
		var firstStart units.Time
		for wavelength, lead := range c.leads {
			if wavelength == 0 || lead != c.leads[wavelength-1] {
				firstRow, firstStart, _ = c.rowAt(wavelength, t)
			}
			row, start := firstRow, firstStart
			for left, last := rows, dark; left > 0 && start < limit; left-- {
				peer := c.peer(row, port, wavelength)
				if peer != dark && peer != last && !yield(peer) {
					return
				}
				start += c.starts[row+1] - c.starts[row]
				row, last = after(row, rows), peer
			}
		}
	}
}
