package topo

import (
	"math"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// An Outage is a time in which a fibre starts nothing.
type Outage struct {
	Fibre    int
	From, To units.Time
}

// A Timeline follows a network through its outages. It is for one goroutine.
type Timeline struct {
	whole   *Graph
	outages []Outage
	changes []units.Time // in order. An epoch lies between two, and the first and the last have no outage
	graphs  []*Graph     // by epoch; nil until it is needed

	graph       *Graph // of the epoch that was last asked for
	from, until units.Time
}

// NewTimeline returns the timeline of outages that all come a delay later than they say.
func NewTimeline(whole *Graph, outages []Outage, delay units.Time) *Timeline {
	t := &Timeline{whole: whole, changes: []units.Time{math.MinInt64, wire.Never}}
	for _, o := range outages {
		o.From, o.To = wire.Later(o.From, delay), wire.Later(o.To, delay)
		t.outages = append(t.outages, o)
		t.changes = append(t.changes, o.From, o.To)
	}
	slices.Sort(t.changes)
	t.changes = slices.Compact(t.changes)
	t.graphs = make([]*Graph, len(t.changes)-1)
	return t
}

// At returns the network without the fibres that are down at a time.
func (t *Timeline) At(at units.Time) *Graph {
	if at < t.from || at >= t.until {
		t.seek(at)
	}
	return t.graph
}

func (t *Timeline) seek(at units.Time) {
	epoch := t.epochAt(at)
	if t.graphs[epoch] == nil {
		// No node is further behind another than the longest step that a fabric takes, so the routes
		// from before then can go. They would be found again if they were needed.
		clear(t.graphs[:t.epochAt(at-t.whole.Shortest())])
		t.graphs[epoch] = t.without(at)
	}
	t.graph, t.from, t.until = t.graphs[epoch], t.changes[epoch], t.changes[epoch+1]
}

func (t *Timeline) epochAt(at units.Time) int {
	return sort.Search(len(t.graphs)-1, func(i int) bool { return t.changes[i+1] > at })
}

func (t *Timeline) without(at units.Time) *Graph {
	var down []int
	for _, o := range t.outages {
		if o.From <= at && at < o.To {
			down = append(down, o.Fibre)
		}
	}
	if down == nil {
		return t.whole
	}
	return t.whole.Without(down)
}

// MostHops returns the most hops of any route at any time. It finds all routes anew for each epoch.
func (t *Timeline) MostHops() (most int) {
	for _, at := range t.changes {
		hops, _ := t.without(at).Longest()
		most = max(most, hops)
	}
	return most
}
