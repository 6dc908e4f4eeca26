package theory

import (
	"context"
	"math"
)

// onOff is a number of equal on/off channels, as one output sees them. Its phase is how many are
// sending here, and how many elsewhere.
type onOff struct {
	channels    int
	start, stop float64 // chances per slot that an idle channel starts a burst, and that a burst ends
	here        float64 // the share of bursts that come to this output
}

// onOffIsKnown reports whether the groups settle how every source that matters behaves. They do
// not tell one input from another, so inputs that share an output must all be alike.
func (s System) onOffIsKnown() bool {
	alike, shared := true, false
	for _, g := range s.groups() {
		shared = shared || g.inputs() > 1
		alike = alike && (g.inputs() == 0 || len(g.Feeds) == 1 && g.inputs() == s.Inputs)
	}
	// Sources that strictly alternate keep their first phases for ever: there is no one steady state.
	alternating := s.Burst == 1 && s.Load >= 0.5-rounding
	return !shared || alike && !alternating
}

func (s System) onOff(g OutputGroup) onOff {
	return onOff{
		channels: s.Inputs * s.servers(),
		start:    min(s.Load/(s.Burst*(1-s.Load)), 1),
		stop:     1 / s.Burst,
		here:     min(g.Feeds[0].Load/s.Load, 1),
	}
}

func (o onOff) source() source {
	n := float64(o.channels)
	phases := n + 1
	if o.here < 1 {
		phases *= (n + 2) / 2
	}
	return source{
		phases:   int(min(phases, math.MaxInt32)),
		most:     o.channels,
		fanOut:   phases,
		prepare:  4 * phases * phases * n,
		moves:    o.moves,
		thinTail: o.thinTail,
	}
}

// mostElsewhere bounds the channels that send elsewhere while so many send here.
func (o onOff) mostElsewhere(here int) int {
	if o.here == 1 {
		return 0
	}
	return o.channels - here
}

func (o onOff) moves(ctx context.Context) [][]move {
	var all [][]move
	for here := 0; here <= o.channels; here++ {
		for away := 0; away <= o.mostElsewhere(here); away++ {
			if ctx.Err() != nil {
				return [][]move{nil}
			}
			all = append(all, o.movesFrom(here, away))
		}
	}
	return all
}

func (o onOff) movesFrom(here, away int) []move {
	next := make([][]float64, o.channels+1) // by channels sending here, then elsewhere
	for a := range next {
		next[a] = make([]float64, o.mostElsewhere(a)+1)
	}
	next[0][0] = 1
	for i := range o.channels {
		switch {
		case i < here:
			addChannel(next, 1-o.stop, 0, o.stop)
		case i < here+away:
			addChannel(next, 0, 1-o.stop, o.stop)
		default:
			addChannel(next, o.start*o.here, o.start*(1-o.here), 1-o.start)
		}
	}
	var moves []move
	phase := 0
	for a, row := range next {
		for _, p := range row {
			if p > negligible {
				moves = append(moves, move{chance: p, phase: phase, arrivals: a, rivalled: float64(min(max(a-1, 0), 1))})
			}
			phase++
		}
	}
	return moves
}

// addChannel adds to a joint distribution a channel with these chances for its next slot.
func addChannel(p [][]float64, here, away, idle float64) {
	for a := len(p) - 1; a >= 0; a-- {
		for b := len(p[a]) - 1; b >= 0; b-- {
			p[a][b] *= idle
			if a > 0 {
				p[a][b] += here * p[a-1][b]
			}
			if b > 0 {
				p[a][b] += away * p[a][b-1]
			}
		}
	}
}

// thinTail tests whether a channel's effective bandwidth is below its share of the servers: whether
// E exp(decay·(arrivals − share·slots)), from one idle slot to the next, is below 1.
func (o onOff) thinTail(decay float64, servers int) bool {
	z, x := math.Exp(decay), math.Exp(decay*float64(servers)/float64(o.channels))
	stay := 1 - o.stop
	if x <= stay*z {
		return false
	}
	return 1-o.start+o.start*o.stop*(o.here*z/(x-stay*z)+(1-o.here)/(x-stay)) < x
}
