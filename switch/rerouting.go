package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// This file has what waits at an edge choose again, when it has missed its window or a circuit has changed.

// choosesAnew reports whether what waits at an edge is routed again when its window ends. A resident
// flow's packets are routed only as they leave, so under shortest it may turn to another next port.
func (e *edge) choosesAnew() bool {
	return e.tier.routing == Earliest || e.tier.routing == Shortest && e.resident > 0
}

// reroute has the entries at an edge choose their next port again, in their order. Those that pass a
// test do so, and the others stay.
func (n *circuitSwitch) reroute(e *edge, now units.Time, chooses func(*wire.Packet) bool) {
	destination := func(p *wire.Packet) *edge {
		if !chooses(p) {
			return e
		}
		to := n.route(e.tier, p, now)
		if to == e || p.Resident() {
			return to
		}
		n.leavePlace(e, p.Size)
		if p.At = now; !n.takePlace(to, p) {
			return nil
		}
		return to
	}
	for _, p := range n.takeAll(&e.relayed) {
		if to := destination(&p); to != nil {
			n.push(&to.relayed, &p)
			n.alert(to, now)
		}
	}
	for _, p := range n.takeAllOwn(e, now) {
		if to := destination(&p); to != nil {
			n.queueOwn(to, &p, now)
		}
	}
	n.touch(e)
}

// takeAll empties a queue. The result holds until the next call.
func (n *circuitSwitch) takeAll(q *queue) []wire.Packet {
	n.taken = n.taken[:0]
	for q.waiting > 0 {
		n.taken = append(n.taken, *n.pop(q, q.first()))
	}
	return n.taken
}

// takeAllOwn is takeAll for an edge's own packets and flows.
func (n *circuitSwitch) takeAllOwn(e *edge, now units.Time) []wire.Packet {
	if e.waiting == 0 {
		return nil
	}
	for _, first := range n.takeAll(&e.queue) {
		n.clock(e, &first, now, leaves)
		if flow := n.flowOf(&first); flow != 0 {
			for behind := n.behind[flowAt{e, flow}]; behind.Len() > 0; {
				n.taken = append(n.taken, n.store.Pop(&behind))
			}
			delete(n.behind, flowAt{e, flow})
		}
	}
	n.unclaim(e)
	return n.taken
}

// missed reroutes what still waits at an edge when its window has ended.
func (n *circuitSwitch) missed(e *edge, now units.Time) {
	n.reroute(e, now, func(p *wire.Packet) bool { return e.tier.routing == Earliest || p.Resident() })
}

// rerouteAll has every routed packet choose again, since a circuit has failed or been repaired.
func (n *circuitSwitch) rerouteAll(now units.Time) {
	for _, e := range n.used {
		if e.tier.router != nil && e.holds() {
			n.reroute(e, now, func(*wire.Packet) bool { return true })
		}
	}
}
