// Package tally turns outcomes into counts, sums and histograms. Everything in it is an integer,
// so no figure depends on the order in which outcomes or replications come.
package tally

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/wire"
)

// A Batch holds the scalars of one stretch of measured time. A packet belongs to the batch in
// which it was born.
type Batch struct {
	Span stats.Sum

	Fates                                       [wire.Fates]int64 // packets
	Bytes, DroppedBytes                         int64             // Bytes were delivered
	Contended                                   int64
	Episodes                                    int64 // of loss
	Late                                        int64 // delivered later than Rules.Deadline
	LateForClass                                int64 // and later than its class's deadline
	Moved, MovedLost                            int64 // the node's own units: slots or bursts, if it has them
	Segmented                                   int64 // of those units, the ones that lost their head and went on
	MovedPackets, MovedBytes                    int64 // in its bursts
	Converted, Electronic, Deflected, Reordered int64 // packets
	Violations                                  int64 // of the guard, among those that it sent

	// These cover delivered packets.
	Access, Wait, Sending        stats.Sum
	Nodes                        int64     // crossed
	Direct                       int64     // packets whose fixed delays were those of Rules.Direct
	Fibre, Switching, Processing stats.Sum // of the others

	Flows FlowSums // that started in it

	Asked, Busy, Good stats.Sum // channel time: offered, in use, and carrying delivered bits
}

// Ended returns how many packets were delivered or dropped.
func (b *Batch) Ended() int64 { return b.Delivered() + b.Dropped() }

// Dropped returns how many packets were lost, for any reason.
func (b *Batch) Dropped() (packets int64) {
	for _, n := range b.Fates[wire.Delivered+1:] {
		packets += n
	}
	return packets
}

// Delivered returns how many packets arrived whole.
func (b *Batch) Delivered() int64 { return b.Fates[wire.Delivered] }

// Blocked returns how many packets found no room.
func (b *Batch) Blocked() (packets int64) {
	for fate, n := range b.Fates {
		if wire.Fate(fate).Blocked() {
			packets += n
		}
	}
	return packets
}

// Sum returns the batches as one.
func Sum(batches []Batch) (sum Batch) {
	for i := range batches {
		sum.Span.Merge(batches[i].Span)
		sum.Episodes += batches[i].Episodes
		sum.add(&batches[i])
	}
	return sum
}

// add takes in all but the other's span and episodes.
func (b *Batch) add(other *Batch) {
	for fate, n := range other.Fates {
		b.Fates[fate] += n
	}
	for i, n := range other.counts() {
		*b.counts()[i] += *n
	}
	for i, sum := range other.sums() {
		b.sums()[i].Merge(*sum)
	}
}

func (b *Batch) counts() [18]*int64 {
	return [...]*int64{
		&b.Bytes, &b.DroppedBytes, &b.Contended, &b.Late, &b.LateForClass, &b.Moved, &b.MovedLost, &b.MovedPackets,
		&b.MovedBytes, &b.Segmented, &b.Converted, &b.Electronic, &b.Deflected, &b.Reordered, &b.Violations, &b.Nodes, &b.Direct, &b.Flows.Completed,
	}
}

func (b *Batch) sums() [11]*stats.Sum {
	return [...]*stats.Sum{
		&b.Access, &b.Wait, &b.Sending, &b.Fibre, &b.Switching, &b.Processing, &b.Asked, &b.Busy, &b.Good,
		&b.Flows.Time, &b.Flows.Slowdown,
	}
}

// Together returns each batch of all the classes as one. Their episodes of loss may coincide, so only
// the most that any class has are sure to be apart.
func Together(classes [][]Batch) []Batch {
	all := slices.Clone(classes[0])
	for _, batches := range classes[1:] {
		for i := range batches {
			all[i].add(&batches[i])
			all[i].Episodes = max(all[i].Episodes, batches[i].Episodes)
		}
	}
	return all
}
