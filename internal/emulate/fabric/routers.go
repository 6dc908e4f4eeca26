package fabric

import (
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// routes is the router of a network. Where a node has several exits, a flow keeps to one, and any
// other packet draws one.
type routes struct {
	*Network
	known   *topo.Timeline // the network as the routes know it
	inputs  []wire.InputState
	streams []random.Stream // by node
	salt    uint64          // of the hashes
}

func (n *Network) newRouter(p Play) wire.Router {
	r := &routes{Network: n, inputs: p.Inputs}
	r.known = topo.NewTimeline(n.Graph, n.Outages, n.RerouteAfter)
	for node := range n.Nodes {
		r.streams = append(r.streams, p.Stream(random.Routes, node))
	}
	salts := p.Stream(random.Routes, len(n.Nodes))
	r.salt = salts.Uint64()
	if n.Deflects {
		return deflection{r}
	}
	return r
}

func (r *routes) Exit(node int, j *wire.Journey, at units.Time) int {
	exits := r.known.At(at).RoutesTo(int(j.Output)).Exits(node)
	switch len(exits) {
	case 0:
		return wire.NoExit
	case 1:
		return int(exits[0])
	}
	return int(exits[r.choose(len(exits), node, j)])
}

func (r *routes) choose(exits, node int, j *wire.Journey) int {
	if r.Paths > 0 { // The first of a call's alternate routes is the lowest.
		return 0
	}
	// Packets that share a slot or a burst belong to no one flow.
	if !r.Sprays && !r.packed {
		if flow, ok := r.inputs[j.Input].FlowOf(&j.Packet, r.Captured[j.Class]); ok {
			place := uint64(node)<<40 | uint64(j.Class)<<32 | uint64(j.Input)<<16 | uint64(j.Output)
			return int(random.Hash(r.salt, place, flow) % uint64(exits))
		}
	}
	return r.streams[node].IntN(exits)
}

// plannedHops returns the hops for which a packet's offset must allow when it enters.
func (r *routes) plannedHops(p *wire.Packet) int {
	return r.known.At(p.At).Hops(int(p.Input), int(p.Output))
}

// deflection is the Deflector of a network. It tries equal outputs in random order.
type deflection struct{ *routes }

// Exit draws nothing. Packets of one instant are rivals if the lowest of their exits is the same.
func (d deflection) Exit(node int, j *wire.Journey, at units.Time) int {
	if exits := d.known.At(at).RoutesTo(int(j.Output)).Exits(node); len(exits) > 0 {
		return int(exits[0])
	}
	return wire.NoExit
}

func (d deflection) Choices(into []int, node int, j *wire.Journey, at units.Time, shortest bool) []int {
	g := d.known.At(at)
	exits := g.RoutesTo(int(j.Output)).Exits(node)
	first, end := g.Out(node)
	for output := range end - first {
		onRoute := len(exits) > 0 && int(exits[0]) == output
		if onRoute {
			exits = exits[1:]
		}
		if onRoute == shortest && (onRoute || g.Passable(first+output, int(j.Output))) {
			into = append(into, output)
		}
	}
	random.Shuffle(&d.streams[node], into)
	return into
}
