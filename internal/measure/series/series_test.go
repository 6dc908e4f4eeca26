package series

import (
	"math/rand/v2"
	"testing"

	"opsemu.example/opsemu/units"
)

func TestACrowdCountsAsASlowSweepDoes(t *testing.T) {
	draw := rand.New(rand.NewPCG(1, 2))
	const n, disorder = 3000, 40
	var joins, leaves [n]units.Time
	var got [n + disorder]int64
	c := crowd{lag: 2 * disorder, peak: func(at units.Time, packets int64) { got[at] = max(got[at], packets) }}
	for i := range n {
		joins[i] = units.Time(i + draw.IntN(disorder))
		leaves[i] = joins[i] + units.Time(1+draw.IntN(1+i/10))
		c.add(joins[i], leaves[i])
		if held := len(c.leaves.list); held > 1000 {
			t.Fatalf("it holds %d waits", held)
		}
	}
	c.finish()
	for _, now := range joins {
		var want int64
		for i := range n {
			if joins[i] <= now && now < leaves[i] {
				want++
			}
		}
		if got[now] != want {
			t.Fatalf("at %d, %d wait, want %d", now, got[now], want)
		}
	}
}

// Two packets join at each moment. One is reported at once, and the other when it leaves, as long again after the start.
func TestACrowdWaitsForReportsThatGrowLate(t *testing.T) {
	const n = 1000
	var got [n]int64
	c := crowd{lag: 20, peak: func(at units.Time, packets int64) { got[at] = packets }}
	for now := units.Time(1); now < 2*n; now++ {
		if now < n {
			c.add(now, now+1)
		}
		if now%2 == 0 {
			c.add(now/2, now)
		}
	}
	c.finish()
	for now := 1; now < n; now++ {
		if want := int64(1 + now - now/2); got[now] != want {
			t.Fatalf("at %d, %d wait, want %d", now, got[now], want)
		}
	}
}

func TestLosersAreBoundedAndSaySoWhereACountIsLow(t *testing.T) {
	const early, late = 1, 2
	l := losers{counts: map[uint32]loser{}}
	for range 50 {
		l.add(early)
	}
	for flow := range uint32(mostCounted + 10) {
		l.add(10 + flow)
	}
	for range 9 {
		l.add(late)
	}
	worst := l.ranked()[:2]
	if len(l.counts) > mostCounted || l.counts[worst[0]] != (loser{50, false}) || l.counts[worst[1]] != (loser{9, true}) {
		t.Errorf("of %d, the worst are %+v and %+v", len(l.counts), l.counts[worst[0]], l.counts[worst[1]])
	}
}
