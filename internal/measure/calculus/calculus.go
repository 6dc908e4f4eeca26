// Package calculus bounds the delays and the backlogs of a plan, by network calculus.
package calculus

import (
	"cmp"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/theory"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Bounds returns the worst cases that need no run.
func Bounds(p *plan.Plan) result.Bounds {
	b := bounder{p}
	wait, backlog := b.waitBound()
	bounds := result.Bounds{DMax: wait.correct, DMaxApprox: wait.quoted, BMax: backlog,
		WShaperApprox: b.shaperBound(0).quoted}
	if wait.correct != nil {
		bounds.TGuardBudget = new(*wait.correct + (2 * p.Link.Jitter).Seconds())
	}
	if budget, ok := p.GuardBudget(); ok {
		bounds.TGuardNeeded = new(budget.Needed.Seconds())
	}
	return bounds
}

// ShaperWait bounds lat_access, given the largest burst beyond the shaper's rate that an input
// channel offered. It returns nil if there is no such bound.
func ShaperWait(p *plan.Plan, inputBurst units.Size) *units.Seconds {
	return bounder{p}.shaperBound(inputBurst).correct
}

type bounder struct{ *plan.Plan }

// single reports whether one bucket on each channel feeds one switch, with nothing between them that
// the bounds know nothing of.
func (p bounder) single() bool {
	return p.Traffic.Classes == nil && p.Network == nil && !p.Setup.Bursts() && !p.Node.Hybrid
}

// A bound is a worst case in its correct form and as it is commonly quoted. Either may be nil.
type bound struct{ correct, quoted *units.Seconds }

// waitBound bounds lat_q, and the bytes that wait at one queue.
func (p bounder) waitBound() (wait bound, backlog *float64) {
	if !p.Node.StoreAndForward && !p.Node.Hybrid {
		return bound{correct: new(units.Seconds(p.Node.LongestDelay * float64(p.Hops) / float64(units.Second)))}, nil
	}
	quoted, correct, ok := p.shapedFlow()
	if !ok {
		return bound{}, nil
	}
	if b, err := theory.NetworkCalculus(quoted); err == nil {
		wait.quoted = b.DelayApprox
	}
	if b, err := theory.NetworkCalculus(correct); err == nil && p.keepsToBucket() && len(p.Switch.Outages) == 0 {
		wait.correct, backlog = &b.Delay, &b.Backlog
	}
	return wait, backlog
}

// shapedFlow describes the worst queue's traffic and service: by the nominal rate, and by the rate
// that is left when packets waste all that they can of slots, guards and windows. It returns false
// unless token buckets feed a plain FIFO.
func (p bounder) shapedFlow() (quoted, correct theory.FlowSpec, ok bool) {
	s, c, shaper := &p.Setup, &p.Switch, p.Traffic.Shaper
	rotor := p.Node.Rotates
	if shaper == nil || s.Hops > 1 || !p.Node.FIFO || !p.single() {
		return quoted, correct, false
	}
	channels := s.Wavelengths // a rotor has a queue for each pair of ports
	if !rotor {
		channels *= p.mostFeeders()
	}
	quoted = theory.FlowSpec{Burst: shaper.Bucket * units.Size(channels), Rate: shaper.Rate * units.Rate(channels)}
	correct = quoted
	capacity := c.Rate * units.Rate(s.Wavelengths)
	switch {
	case rotor:
		cycle, window := s.Node.Circuits.Cycle(), p.Framing.Slot-p.Framing.Guard
		smallest, largest := p.sizeRange()
		shortest, longest := max(s.Send(smallest), 1), s.Send(largest)
		used := max(window-longest, shortest) // the window ends early for a packet that does not fit
		if smallest == largest {
			used = window / shortest * shortest
		}
		quoted.ServiceRate, quoted.Latency = capacity*units.Rate(window)/units.Rate(cycle), cycle-window
		correct.ServiceRate, correct.Latency = capacity*units.Rate(used)/units.Rate(cycle), cycle-window+longest
		return quoted, correct, true
	case s.Slot > 0:
		capacity = rateOf(s.Payload, s.Slot) * units.Rate(s.Wavelengths)
	}
	quoted.ServiceRate, quoted.Latency = capacity, s.Slot
	correct.ServiceRate, correct.Latency = p.leastRate()*units.Rate(s.Wavelengths), p.framingDelay()
	return quoted, correct, true
}

func rateOf(size uint32, time units.Time) units.Rate {
	return units.Rate(8 * float64(size) * float64(units.Second) / float64(time))
}

// mostFeeders returns the most inputs that can reach one output, or one of its receivers.
func (p bounder) mostFeeders() int {
	s := &p.Setup
	if p.File != nil {
		return (s.Inputs-1)/p.Node.Receivers + 1
	}
	feeders := make([]int, s.Outputs*p.Node.Receivers)
	for input := range p.Offer.Pattern {
		for output := range p.Offer.Pattern[input].Loads() {
			feeders[p.Node.Receiver(input, output)]++
		}
	}
	return slices.Max(feeders)
}

// sizeRange returns the smallest and the largest packet that may pass a shaper.
func (p bounder) sizeRange() (smallest, largest uint32) {
	t, mix := &p.Traffic, p.Offer.Sizes.Mix
	switch {
	case p.Source.Flows && t.Message == 0: // a flow's last packet may be of any size
		return 1, uint32(t.Size)
	case p.File != nil:
		return uint32(p.File.Smallest), uint32(p.File.Largest)
	case mix == nil:
		return 1, uint32(min(float64(t.Shaper.Bucket), outlier*float64(t.Size)))
	}
	bySize := func(a, b demand.Share) int { return cmp.Compare(a.Size, b.Size) }
	return slices.MinFunc(mix, bySize).Size, slices.MaxFunc(mix, bySize).Size
}

// outlier is how many times its mean an exponential size is once in 1e13 packets: never, in any run.
const outlier = 30

// keepsToBucket reports whether no packet larger than the bucket gets past the shaper.
func (p bounder) keepsToBucket() bool {
	t := &p.Traffic
	return t.SizeDistribution != traffic.Exponential || t.Shaper.Action == traffic.Police ||
		t.Shaper.Bucket >= outlier*t.Size
}

// leastRate returns the rate at which a channel carries the packets that waste most of it.
func (p bounder) leastRate() units.Rate {
	timing := p.Setup.Timing
	if timing.Slot+timing.Guard == 0 {
		return p.Switch.Rate
	}
	timing.Packed = false // a slot may leave with one packet in it
	smallest, largest := p.sizeRange()
	least := rateOf(smallest, timing.Occupancy(smallest))
	if timing.Slot > 0 {
		if spilling := ((smallest-1)/timing.Payload+1)*timing.Payload + 1; smallest < spilling && spilling <= largest {
			least = min(least, rateOf(spilling, timing.Occupancy(spilling)))
		}
	}
	return least
}

// framingDelay returns the longest that framing holds a packet back after its shaper.
func (p bounder) framingDelay() units.Time {
	s := &p.Setup
	if !s.Packed {
		return s.Slot
	}
	// After the timeout its slot may queue behind one for every other output, and behind a long packet.
	_, largest := p.sizeRange()
	slots := float64(s.Outputs) + math.Ceil(float64(largest)/float64(s.Payload))
	return units.Seconds(float64(p.Framing.Timeout.Seconds()) + slots*float64(s.Slot.Seconds())).Time()
}

// shaperBound takes an inputBurst of 0 if it is not known.
func (p bounder) shaperBound(inputBurst units.Size) (wait bound) {
	s, shaper := &p.Setup, p.Traffic.Shaper
	if shaper == nil || shaper.Action != traffic.Shape || !p.single() {
		return wait
	}
	spec := theory.ShaperSpec{Bucket: shaper.Bucket, Rate: shaper.Rate, Peak: cmp.Or(shaper.Peak, p.Switch.Rate),
		InputBurst: inputBurst}
	if b, err := theory.ShaperDelay(spec); err == nil {
		wait.quoted = b.DelayApprox
	}
	// Waiting for slots may waste tokens, and then the shaper is slower than its rate.
	smallest, largest := p.sizeRange()
	wasteful := s.Slot > 0 && (s.Packed || shaper.Peak > 0 || shaper.Rate.Time(shaper.Bucket-units.Size(largest)) < s.Slot)
	spec.Peak = min(spec.Peak, p.leastRate())
	b, err := theory.ShaperDelay(spec)
	waitsElsewhere := p.Source.Flows || s.Hosts.PerPort > 0 || p.Offer.ResendAfter > 0 // for its turn, for its host's link, or to be sent again
	if err != nil || inputBurst == 0 || wasteful || waitsElsewhere || !p.keepsToBucket() {
		return wait
	}
	if smallest < largest || s.Slot > 0 { // the packet ahead may still be on its way out
		b.Delay += (spec.Peak.Time(units.Size(largest)) + s.Slot).Seconds()
	}
	wait.correct = new(wire.Picoseconds(math.Ceil(float64(b.Delay)*float64(units.Second) - 1e-3)).Seconds()) // in the clock's ticks
	return wait
}
