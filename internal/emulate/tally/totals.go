package tally

import "opsemu.example/opsemu/internal/emulate/stats"

// Totals holds what is too large to keep for each replication. A worker adds to its own, one for each class.
type Totals struct {
	Inputs, Outputs []Port
	Hops            []Hop       // of a path of two or more
	Links           []Link      // of a network, by fibre
	Routes          Pairs[Port] // of a network

	FlowSizes [Decades]FlowSize

	Delays
	earlier Delays // of the replications that were cut off as sections
}

// A Port counts the packets of one input or output.
type Port struct{ Delivered, Dropped int64 }

// A Link counts the packets, slots or bursts of one fibre.
type Link struct {
	Port
	Busy stats.Sum
}

// A Hop counts the packets of one node on a path.
type Hop struct {
	Port
	Waited stats.Sum
	Wait   stats.Histogram
}

// NewTotals returns empty totals.
func NewTotals(r *Rules) *Totals {
	t := &Totals{Inputs: make([]Port, r.Inputs), Outputs: make([]Port, r.Outputs)}
	if r.Hops > 1 {
		t.Hops = make([]Hop, r.Hops)
	}
	if r.Graph != nil {
		t.Links, t.Routes = make([]Link, len(r.Graph.Fibres)), newPairs[Port](r.Inputs, r.Outputs)
	}
	return t
}

// Merge adds a worker's totals.
func (t *Totals) Merge(other *Totals) {
	for i, port := range other.Inputs {
		t.Inputs[i].add(port)
	}
	for i, port := range other.Outputs {
		t.Outputs[i].add(port)
	}
	for i := range other.Hops {
		t.Hops[i].add(other.Hops[i].Port)
		t.Hops[i].Waited.Merge(other.Hops[i].Waited)
		t.Hops[i].Wait.Merge(&other.Hops[i].Wait, 0)
	}
	for i, link := range other.Links {
		t.Links[i].add(link.Port)
		t.Links[i].Busy.Merge(link.Busy)
	}
	for pair, route := range other.Routes.All() {
		t.Routes.at(pair.Input, pair.Output).add(route)
	}
	for i := range t.FlowSizes {
		t.FlowSizes[i].merge(&other.FlowSizes[i])
	}
	t.Delays.merge(&other.Delays)
	t.Delays.merge(&other.earlier)
}

func (p *Port) add(other Port) {
	p.Delivered += other.Delivered
	p.Dropped += other.Dropped
}
