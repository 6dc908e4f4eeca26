package traffic

import (
	"iter"
	"math/bits"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

func init() {
	definitions[AllReduce] = definition{
		traits: part.Source{Scripted: true, Once: true, Flows: true, Resident: true},
		takes:  "size message groups algorithm iterations compute", needs: "message", offer: offerAllReduce,
	}
}

// An allReduce is a job in which each group of ports reduces a vector by itself. A rank begins its next step
// when what it sent and what it was sent in this one have both arrived.
type allReduce struct {
	groups  []group
	agenda  demand.Agenda
	reached [][]int         // by group and rank: the steps that it has begun
	halfway map[uint32]bool // the steps of ranks that have one of their two flows, by the id of their own
}

// A group is the ranks of one all-reduce. A flow's id is the group's first, plus its step times the ranks,
// plus its sender.
type group struct {
	*Config
	ports []uint16 // by rank
	steps int      // in one iteration
	first int
}

func offerAllReduce(c *Config, f wire.Fabric, o *demand.Offer) error {
	groups, err := c.reducers(f)
	if err != nil {
		return err
	}
	var bytes, last, flows float64 // of one iteration: in all, in the last packets of its flows, and their number
	sent := make([]map[uint16]float64, f.Inputs)
	for _, g := range groups {
		for rank, port := range g.ports {
			if sent[port] == nil {
				sent[port] = map[uint16]float64{}
			}
			for step := range g.steps {
				flow := g.flow(step, rank)
				sent[port][flow.Output] += float64(flow.Size)
				bytes += float64(flow.Size)
				last += float64((flow.Size-1)%c.Size + 1)
				flows++
			}
		}
	}
	cut(o, f, c.Size, bytes/flows, last/flows)
	o.Burst = max(bytes/flows/o.Sizes.Mean, 1)
	o.Pattern = patternOf(sent, f.PerByte/float64(f.Wavelengths)*float64(c.Iterations))
	o.Memory = max(wire.Picoseconds(busiest(o.Pattern)+float64(c.Compute)*float64(c.Iterations)), 1)
	spreadOver(o.Pattern, o.Memory)
	o.Job = func() demand.Job { return &allReduce{groups: groups, halfway: map[uint32]bool{}} }
	return nil
}

// reducers returns the groups of an all-reduce.
func (c *Config) reducers(f wire.Fabric) (groups []group, err error) {
	if c.Groups == nil && (f.Inputs < 2 || f.Outputs != f.Inputs) {
		return nil, fault.Key("traffic.model", "all-reduce needs two or more ranks, each an input and an output").
			Advise("make switch.inputs and switch.outputs equal, and at least 2")
	}
	lists, err := c.groups(f)
	flows, key := 0, "switch.inputs"
	if c.Groups != nil {
		key = "traffic.groups"
	}
	for _, ports := range lists {
		g := group{Config: c, ports: ports, steps: 2 * (len(ports) - 1), first: flows}
		if c.Algorithm == HalvingDoubling {
			g.steps = 2 * bits.TrailingZeros(uint(len(ports)))
			if bits.OnesCount(uint(len(ports))) != 1 {
				return nil, fault.Key("traffic.algorithm", "halving-doubling needs a power of two of ranks, not %d", len(ports)).
					Advise("write ring, or change %s", key)
			}
		}
		groups = append(groups, g)
		flows += len(ports) * g.allSteps()
	}
	if flows > demand.MaxJobFlows {
		return nil, fault.Key("traffic.iterations", "the job has %d flows, past the limit of 10 million", flows).
			Advise("lower this key, or shrink %s", key)
	}
	return groups, err
}

func (g *group) allSteps() int { return g.steps * int(g.Iterations) }

func (g *group) id(step, rank int) uint32 { return uint32(g.first + step*len(g.ports) + rank) }

// peer returns the rank to which one sends in a step, and into how many parts the vector is then cut.
func (g *group) peer(step, rank int) (peer int, parts units.Size) {
	if g.Algorithm == HalvingDoubling {
		k := min(step%g.steps, g.steps-1-step%g.steps) // The second half retraces the first.
		return rank ^ 1<<k, 2 << k
	}
	return (rank + 1) % len(g.ports), units.Size(len(g.ports))
}

// flow returns what a rank sends in a step, counted over all iterations.
func (g *group) flow(step, rank int) wire.FlowStart {
	peer, parts := g.peer(step, rank)
	return wire.FlowStart{Size: (g.Message-1)/parts + 1, ID: g.id(step, rank), Input: g.ports[rank], Output: g.ports[peer]}
}

// sender returns the rank that sends to a given one in a step.
func (g *group) sender(step, rank int) int {
	if g.Algorithm == HalvingDoubling {
		rank, _ = g.peer(step, rank)
		return rank
	}
	return (rank + len(g.ports) - 1) % len(g.ports)
}

func (a *allReduce) Begin(agenda demand.Agenda) {
	a.agenda = agenda
	for i, g := range a.groups {
		a.reached = append(a.reached, make([]int, len(g.ports)))
		for rank := range g.ports {
			a.proceed(i, rank, 0, 0)
		}
	}
}

func (a *allReduce) proceed(group, rank int, at units.Time, cause uint32) {
	g, step := &a.groups[group], a.reached[group][rank]
	if step == g.allSteps() {
		return
	}
	a.reached[group][rank]++
	f := g.flow(step, rank)
	f.At = at
	if step%g.steps == 0 {
		f.At = wire.Later(at, g.Compute)
	}
	a.agenda.Start(f, cause)
}

func (a *allReduce) Complete(ids []uint32, at units.Time) {
	for _, id := range ids {
		group := sort.Search(len(a.groups), func(i int) bool { return a.groups[i].first > int(id) }) - 1
		g := &a.groups[group]
		step, sender := (int(id)-g.first)/len(g.ports), (int(id)-g.first)%len(g.ports)
		receiver, _ := g.peer(step, sender)
		for _, rank := range [2]int{sender, receiver} {
			if key := g.id(step, rank); a.halfway[key] {
				delete(a.halfway, key)
				a.proceed(group, rank, at, id)
			} else {
				a.halfway[key] = true
			}
		}
	}
}

func (a *allReduce) Deadlock() error { return nil }

func (a *allReduce) Waiting() iter.Seq2[wire.FlowStart, uint32] {
	return func(yield func(wire.FlowStart, uint32) bool) {
		for i, g := range a.groups {
			for step := slices.Min(a.reached[i]); step < g.allSteps(); step++ {
				for rank, reached := range a.reached[i] {
					if step >= reached && !yield(g.flow(step, rank), g.id(step-1, g.sender(step-1, rank))) {
						return
					}
				}
			}
		}
	}
}
