package traffic

import (
	"iter"
	"maps"
	"math/bits"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

func init() {
	definitions[AllReduce] = definition{
		traits: part.Source{Scripted: true, Once: true, Flows: true, Resident: true},
		takes:  "size message algorithm iterations compute", needs: "message", offer: offerAllReduce,
	}
}

// An allReduce is a job in which each input is a rank. A rank begins its next step when what it sent
// and what it was sent in this one have both arrived. A flow's id is its step times the ranks, plus its sender.
type allReduce struct {
	*Config
	ranks, steps int          // steps in one iteration
	reached      []int        // for each rank, the steps that it has begun
	halfway      map[int]bool // the ids of the steps, by rank, that have one of their two flows
}

func offerAllReduce(c *Config, f wire.Fabric, o *demand.Offer) error {
	a := allReduce{Config: c, ranks: f.Inputs, steps: 2 * (f.Inputs - 1)}
	if c.Algorithm == HalvingDoubling {
		a.steps = 2 * bits.TrailingZeros(uint(a.ranks))
	}
	switch flows := a.ranks * a.steps * int(c.Iterations); {
	case f.Inputs < 2 || f.Outputs != f.Inputs:
		return fault.Key("traffic.model", "all-reduce needs two or more ranks, each an input and an output").Advise("make switch.inputs and switch.outputs equal, and at least 2")
	case c.Algorithm == HalvingDoubling && bits.OnesCount(uint(a.ranks)) != 1:
		return fault.Key("traffic.algorithm", "halving-doubling needs a power of two of ranks, not %d", a.ranks).
			Advise("write ring, or change switch.inputs")
	case flows > demand.MaxJobFlows:
		return fault.Key("traffic.iterations", "the job has %d flows, past the limit of 10 million", flows).Advise("lower this key or switch.inputs")
	}
	var bytes, last float64 // that a rank sends in an iteration, and in the last packets of its flows
	for step := range a.steps {
		size := a.flow(step, 0).Size
		bytes, last = bytes+float64(size), last+float64((size-1)%c.Size+1)
	}
	cut(o, f, c.Size, bytes/float64(a.steps), last/float64(a.steps))
	sending := bytes * f.PerByte / float64(f.Wavelengths) * float64(c.Iterations)
	o.Burst = max(bytes/float64(a.steps)/o.Sizes.Mean, 1)
	o.Memory = max(wire.Picoseconds(sending+float64(c.Compute)*float64(c.Iterations)), 1)
	for rank := range a.ranks {
		o.Pattern = append(o.Pattern, a.row(rank, sending/float64(o.Memory)))
	}
	o.Job = func() demand.Job {
		job := a
		job.reached, job.halfway = make([]int, a.ranks), map[int]bool{}
		return &job
	}
	return nil
}

func (a *allReduce) row(rank int, load float64) demand.Row {
	weights := map[uint16]float64{}
	for step := range a.steps {
		f := a.flow(step, rank)
		weights[f.Output] += float64(f.Size)
	}
	peers := slices.Sorted(maps.Keys(weights))
	var shares []float64
	for _, peer := range peers {
		shares = append(shares, weights[peer])
	}
	return demand.Weighted(load, peers, shares)
}

// flow returns what a rank sends in a step, counted over all iterations.
func (a *allReduce) flow(step, rank int) wire.FlowStart {
	peer, parts := (rank+1)%a.ranks, units.Size(a.ranks)
	if a.Algorithm == HalvingDoubling {
		k := min(step%a.steps, a.steps-1-step%a.steps) // the second half retraces the first
		peer, parts = rank^1<<k, 2<<k
	}
	return wire.FlowStart{Size: (a.Message-1)/parts + 1, ID: uint32(step*a.ranks + rank), Input: uint16(rank),
		Output: uint16(peer)}
}

// sender returns the rank that sends to a given one in a step.
func (a *allReduce) sender(step, rank int) int {
	if a.Algorithm == HalvingDoubling {
		return int(a.flow(step, rank).Output)
	}
	return (rank + a.ranks - 1) % a.ranks
}

func (a *allReduce) Begin(start func(wire.FlowStart)) {
	for rank := range a.ranks {
		a.proceed(rank, 0, start)
	}
}

func (a *allReduce) proceed(rank int, at units.Time, start func(wire.FlowStart)) {
	step := a.reached[rank]
	if step == a.steps*int(a.Iterations) {
		return
	}
	a.reached[rank]++
	f := a.flow(step, rank)
	f.At = at
	if step%a.steps == 0 {
		f.At = wire.Later(at, a.Compute)
	}
	start(f)
}

func (a *allReduce) Complete(id uint32, at units.Time, start func(wire.FlowStart)) {
	step, sender := int(id)/a.ranks, int(id)%a.ranks
	for _, rank := range [2]int{sender, int(a.flow(step, sender).Output)} {
		if key := step*a.ranks + rank; a.halfway[key] {
			delete(a.halfway, key)
			a.proceed(rank, at, start)
		} else {
			a.halfway[key] = true
		}
	}
}

func (a *allReduce) Waiting() iter.Seq2[wire.FlowStart, uint32] {
	return func(yield func(wire.FlowStart, uint32) bool) {
		for step := slices.Min(a.reached); step < a.steps*int(a.Iterations); step++ {
			for rank, reached := range a.reached {
				if step >= reached && !yield(a.flow(step, rank), a.flow(step-1, a.sender(step-1, rank)).ID) {
					return
				}
			}
		}
	}
}
