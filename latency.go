package opsemu

import (
	"iter"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/units"
)

// Timestamps are one packet's times at the two ends of a switch or a path, by one clock.
type Timestamps struct {
	Arrival   units.Time
	Departure units.Time // ignored if the packet was Lost
	Lost      bool
}

// Latency is the loss and the delay that timestamps show.
type Latency struct {
	Offered   int64       `json:"offered"`
	Delivered int64       `json:"delivered"`
	Dropped   int64       `json:"dropped"`
	Loss      units.Ratio `json:"loss"`

	// The delays of the delivered packets, or nil if there were none. The mean and the maximum are
	// exact, and the quantiles are within 0.1%.
	Mean      *units.Seconds `json:"mean,omitzero"`
	Quantiles *Quantiles     `json:"quantiles,omitzero"`
}

// MeasureLatency measures loss and delay from timestamps, such as a testbed's, so that hardware can
// be held against a model. The packets may come in any order, and memory does not grow with their
// number. It is an error if there are none, or if one departs before it arrives.
func MeasureLatency(packets iter.Seq[Timestamps]) (Latency, error) {
	var tally workload.Tally
	var offered int64
	for p := range packets {
		offered++
		delay := p.Departure - p.Arrival
		// The difference can overflow either way.
		if !p.Lost && (p.Departure < p.Arrival || delay < 0 || delay > units.MaxTime) {
			return Latency{}, fault.Input("packet %d arrives at %v and departs at %v", offered, p.Arrival, p.Departure).
				Advise("take both times from one clock, or mark it as lost")
		}
		tally.Add(workload.Departure{Delay: delay, Lost: p.Lost})
	}
	if offered == 0 {
		return Latency{}, fault.Input("there are no timestamps to measure").Advise("give at least one packet")
	}
	latency := Latency{Offered: offered, Delivered: tally.Delivered, Dropped: tally.Lost, Loss: tally.Loss()}
	if tally.Delivered > 0 {
		mean, q := tally.Delay()
		latency.Mean, latency.Quantiles = &mean, &Quantiles{P50: q.P50, P95: q.P95, P99: q.P99, P999: q.P999, Max: q.Max}
	}
	return latency, nil
}
