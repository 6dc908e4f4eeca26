package ladder

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"opsemu.example/opsemu/units"
)

// pair does everything to both a ladder and a heap, and fails when they differ.
type pair struct {
	*testing.T
	q Queue[int]
	h heap
}

func (p *pair) push(at units.Time) {
	p.q.Push(at, p.h.pushed)
	p.h.Push(at, p.h.pushed)
}

// fill pushes n events, a step apart.
func (p *pair) fill(n int, from, step units.Time) {
	for i := range units.Time(n) {
		p.push(from + i*step)
	}
}

func (p *pair) pop() units.Time {
	peeked := p.q.Next()
	at, v := p.q.Pop()
	wantAt, want := p.h.Pop()
	if peeked != wantAt || at != wantAt || v != want || p.q.Len() != len(p.h.items) {
		p.Fatalf("peeked %d, popped #%d at %d, left %d; want #%d at %d, leaving %d",
			peeked, v, at, p.q.Len(), want, wantAt, len(p.h.items))
	}
	return at
}

// drainTo takes the events before end in one go. A stable sort must then put them in the heap's order.
func (p *pair) drainTo(end units.Time) {
	var got, want []event[int]
	p.q.Drain(end, func(at units.Time, v int) { got = append(got, event[int]{at, v}) })
	slices.SortStableFunc(got, func(a, b event[int]) int { return cmp.Compare(a.at, b.at) })
	for range got {
		at, v := p.h.Pop()
		want = append(want, event[int]{at, v})
	}
	late := len(got) > 0 && got[len(got)-1].at >= end
	if !slices.Equal(got, want) || late || p.q.Next() < end || p.q.Len() != len(p.h.items) {
		p.Fatalf("drained %v before %d, and left %d from %d on; want %v", got, end, p.q.Len(), p.q.Next(), want)
	}
}

func (p *pair) drain() {
	for len(p.h.items) > 0 {
		p.pop()
	}
	if p.q.Next() != math.MaxInt64 {
		p.Fatal("an empty queue has a next event")
	}
}

func TestEdgeCases(t *testing.T) {
	for name, play := range map[string]func(*pair){
		"empty": func(*pair) {},
		"all at one time": func(p *pair) {
			p.fill(5000, 7, 0)
			for range 10000 {
				p.push(p.pop())
			}
		},
		"neighbours of a crowd being served": func(p *pair) {
			p.fill(5000, 1000, 0)
			for i := range units.Time(2000) {
				p.pop()
				p.push(1000 + i%7 - 3)
			}
		},
		"more buckets needed than a rung has": func(p *pair) {
			p.fill(100*rungBuckets*perBucket, 0, 3)
			for range tiny + 1 {
				p.pop()
			}
			if len(p.q.rungs) < 2 {
				p.Fatal("the crowded bucket got no finer rung")
			}
		},
		"insert into the bucket being served": func(p *pair) {
			p.fill(2000, 0, 10)
			for i := range units.Time(5000) {
				p.push(p.pop() + i%25)
			}
		},
		"last bucket of a rung": func(p *pair) {
			p.fill(1000, 0, 1000)
			p.fill(1000, 999_000, 1)
			for p.pop() < 999_000 {
			}
			p.fill(600, 999_700, 1) // up to, at and past the rung's end
		},
		"past the end of a spilled bottom": func(p *pair) {
			p.push(units.MaxTime)
			p.fill(tiny, 0, 1)
			p.fill(5000, 0, 1000)
		},
		"push earlier than all": func(p *pair) {
			p.fill(1000, units.Second, 1)
			for i := range units.Time(1000) {
				p.fill(2, i, 0)
				p.pop()
			}
		},
		"falling times": func(p *pair) { p.fill(5000, 5000, -1) },
		"the whole range of time": func(p *pair) {
			p.fill(200, 0, math.MaxInt64/200)
			p.fill(200, math.MaxInt64, 0)
			p.fill(200, math.MaxInt64, -1)
			p.fill(200, math.MinInt64, 1)
			for p.pop() < math.MaxInt64 {
			}
			p.fill(200, math.MaxInt64, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := &pair{T: t}
			play(p)
			p.drain()
		})
	}
}

func TestAgreesWithHeap(t *testing.T) {
	for seed := range uint64(200) {
		p, r := &pair{T: t}, rand.New(rand.NewPCG(seed, 0))
		var now units.Time
		for range 12 { // phases, each with its own spread and its own drift in size
			span, pushes, past := units.Time(1)<<r.IntN(1+int(seed%62)), r.Float64(), r.IntN(4) == 0
			for range r.IntN(1000) {
				step := units.Time(r.Int64N(int64(span)))
				switch {
				case r.IntN(300) == 0:
					now += min(step, math.MaxInt64-now)
					p.drainTo(now)
				case p.q.Len() > 0 && r.Float64() > pushes+0.1:
					now = p.pop()
				case past:
					p.push(max(now-step, 0))
				default:
					p.push(now + min(step, math.MaxInt64-now))
				}
			}
		}
		p.drain()
	}
}

func TestSteadyStateReusesRungsAndChunks(t *testing.T) {
	for _, d := range distributions {
		var q Queue[int]
		h := newHold(&q, 5000, d.draw)
		if n := testing.AllocsPerRun(1, func() { h.run(4 * len(h.steps)) }); n > 20 {
			t.Errorf("%s: %v allocations in %d holds", d.name, n, 4*len(h.steps))
		}
	}
}
