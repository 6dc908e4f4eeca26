package fabric

import (
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A Path is identical nodes in series. Output j of one feeds input j of the next, where each packet
// draws a new output.
type Path struct {
	Node     wire.Blueprint
	Hops     int
	Delays   wire.Delays // of each hop
	Stores   bool
	Patterns []demand.Pattern // by class
}

// Layout returns the path as a chain. All packets share its delays, so its links have no lag.
func (p Path) Layout(shape wire.Fabric, classes wire.Classes) *Layout {
	l := newLayout(shape, classes)
	for hop := range p.Hops {
		next := hop + 1
		if next == p.Hops {
			next = Outside
		}
		l.add(Site{Blueprint: p.Node}, parallel(shape.Outputs, Link{
			Delays: p.Delays, PerByte: shape.PerByte, Stores: p.Stores, To: next,
		}))
	}
	l.NewRouter = func(play Play) wire.Router {
		r := &redraw{patterns: p.Patterns}
		for hop := range p.Hops {
			r.streams = append(r.streams, play.Stream(random.Routes, hop))
		}
		return r
	}
	return l
}

// redraw is the router of a path. A journey's Output is the last that it drew, and so its input at the next node.
type redraw struct {
	patterns []demand.Pattern
	streams  []random.Stream // by hop
}

func (r *redraw) Exit(hop int, j *wire.Journey, _ units.Time) int {
	stream := &r.streams[hop]
	j.Output = r.patterns[j.Class][j.Output].Draw(stream.Uint64(), stream)
	return int(j.Output)
}
