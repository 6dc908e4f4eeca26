package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// The routers of a circuit switch take a port for a node, and its peers for its outputs. Each gives one exit.

// shortest takes the fewest hops over all the pairs that the schedule ever joins, less those that have
// failed. Of equal next ports it takes the one whose circuit is open first, not counting windows that
// the packets ahead will fill: the time of arrival alone would load a permutation's links unevenly.
// A packet that has a Via goes there first.
type shortest struct {
	*calendar
	timing  *wire.Timing
	queued  func(port, peer int) units.Time // how long the packets that wait for a circuit take to send
	working *portGraph                      // without the circuits that have failed; nil if none ever does
	holds   units.Time                      // until when working does
	peers   []int
}

func newShortest(c *calendar, timing *wire.Timing, queued func(port, peer int) units.Time) *shortest {
	s := &shortest{calendar: c, timing: timing, queued: queued, holds: wire.Never}
	if c.failures.any() {
		s.working, s.holds = newPortGraph(c.ports), 0
	}
	return s
}

func (s *shortest) Exit(port int, j *wire.Journey, now units.Time) int {
	g, target := s.graph(now), int(j.Output)
	if via := int(j.Via); j.Via != wire.Nowhere {
		if g.hopsTo(via)[port] != unreachable && g.hopsTo(target)[via] != unreachable {
			target = via
		} else {
			j.Via = wire.Nowhere
		}
	}
	if target == port { // The packet was passing through its destination when its Via was cut off.
		return int(s.joined.out[port][0])
	}
	if g.hopsTo(target)[port] == unreachable { // The packet must wait for a repair, and does so on its usual way.
		g = s.joined
	}
	s.peers = g.nearer(s.peers[:0], port, target)
	best, first := s.peers[0], wire.Never
	for i := 0; len(s.peers) > 1 && i < len(s.peers); i++ {
		peer := s.peers[i]
		start := s.firstStart(port, peer, now, s.timing.Hold(j.Size))
		if start = wire.Later(start, s.filled(port, peer, s.queued(port, peer))); start < first {
			best, first = peer, start
		}
	}
	return best
}

// graph returns the pairs of ports that can be used now.
func (s *shortest) graph(now units.Time) *portGraph {
	if s.working == nil {
		return s.joined
	}
	if now >= s.holds {
		s.working.empty()
		for port, peers := range s.joined.out {
			for _, peer := range peers {
				if s.works(port, int(peer), now) {
					s.working.add(port, int(peer))
				}
			}
		}
		s.holds = s.failures.nextChange(now)
	}
	return s.working
}

// earliest takes the way that would arrive first if no queue were in it, within the hops that the packet
// has left. Of equal ways it takes one of the fewest hops.
type earliest struct {
	*shortest
	maxHops int
	delay   units.Time // from a packet's last bit at one port until the next can send it
	stream  *random.Stream

	open      *portGraph // the circuits that are open now
	openUntil units.Time

	found [256]way // the latest, by a hash: a queue that misses its window asks for the same few again and again

	ready          []units.Time // by port, in a search: when the packet could be there at the earliest
	frontier, next []waypoint
	place          []int // by port: where it stands in next, if it does
}

// A quest is what a way is sought for.
type quest struct {
	from, to, hopsLeft int
	now, length        units.Time
}

// A way is the first hop that a quest has found.
type way struct {
	quest
	firstHop int
}

// A waypoint is a port that a search has reached, and the first hop of the way there.
type waypoint struct {
	port, firstHop int
	ready          units.Time
}

func newEarliest(s *shortest, maxHops int, delay units.Time, stream *random.Stream) *earliest {
	return &earliest{
		shortest: s, maxHops: maxHops, delay: delay, stream: stream,
		open: newPortGraph(s.ports), ready: make([]units.Time, s.ports), place: make([]int, s.ports),
	}
}

func (e *earliest) Exit(port int, j *wire.Journey, now units.Time) int {
	length, hopsLeft := e.timing.Hold(j.Size), e.maxHops-int(j.Hops)
	if now >= e.openUntil {
		e.openUntil = e.openNow(e.open, now)
	}
	// No way that waits for a circuit can beat one that is open throughout. So the usual packet needs no search.
	hop, horizon := length+e.delay, length
	if hops := int(e.open.hopsTo(int(j.Output))[port]); hops <= hopsLeft {
		horizon = units.Time(hops-1) * hop
		if now+horizon+length <= e.openUntil {
			e.peers = e.open.nearer(e.peers[:0], port, int(j.Output))
			return e.peers[e.stream.IntN(len(e.peers))]
		}
	}
	q := quest{port, int(j.Output), hopsLeft, now, length}
	known := &e.found[uint(q.to*e.maxHops+hopsLeft)%uint(len(e.found))]
	if known.quest == q {
		return known.firstHop
	}
	// A search costs much more the further it looks ahead. The packet has some way within its hops.
	for {
		if peer := e.search(q, wire.Later(now+1, horizon)); peer != dark {
			*known = way{q, peer}
			return peer
		}
		if horizon >= units.MaxTime { // It will not arrive within the longest run.
			return e.shortest.Exit(port, j, now)
		}
		horizon += max(horizon/2, hop)
		if horizon/units.Time(hopsLeft) > e.length+hop {
			horizon = units.MaxTime
		}
	}
}

// search returns the first hop of the earliest way whose last hop starts before a given time, or dark. It
// extends all ways by a hop at a time, and drops those that cannot beat the best so far.
func (e *earliest) search(q quest, lastStart units.Time) (firstHop int) {
	from, to, hopsLeft, now, length := q.from, q.to, q.hopsLeft, q.now, q.length
	for port := range e.ready {
		e.ready[port] = wire.Never
	}
	e.ready[from] = now
	e.frontier = append(e.frontier[:0], waypoint{port: from, firstHop: to, ready: now})
	firstHop = dark
	for ; hopsLeft > 0 && len(e.frontier) > 0; hopsLeft-- {
		for _, w := range e.frontier {
			if w.ready >= lastStart {
				continue
			}
			if start := e.firstStart(w.port, to, w.ready, length); start < lastStart {
				firstHop, lastStart = w.firstHop, start
			}
		}
		e.next = e.next[:0]
		for i := 0; hopsLeft > 1 && i < len(e.frontier); i++ {
			e.extend(e.frontier[i], from, to, hopsLeft-1, length, lastStart)
		}
		e.frontier, e.next = e.next, e.frontier
	}
	return firstHop
}

// extend adds the ports that a waypoint reaches sooner than any way did before, and in time to beat lastStart.
func (e *earliest) extend(w waypoint, from, to, hopsLeft int, length, lastStart units.Time) {
	hop, toGo := length+e.delay, e.joined.hopsTo(to)
	for peer := range e.comingPeers(w.port, w.ready, lastStart-hop) {
		if peer == to || int(toGo[peer]) > hopsLeft || w.ready+hop >= min(e.ready[peer], lastStart) {
			continue
		}
		reached := waypoint{peer, w.firstHop, wire.Later(e.firstStart(w.port, peer, w.ready, length), hop)}
		if w.port == from {
			reached.firstHop = peer
		}
		if reached.ready >= min(e.ready[peer], lastStart) {
			continue
		}
		e.ready[peer] = reached.ready
		if place := e.place[peer]; place < len(e.next) && e.next[place].port == peer {
			e.next[place] = reached
		} else {
			e.place[peer] = len(e.next)
			e.next = append(e.next, reached)
		}
	}
}
