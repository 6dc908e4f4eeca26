package sizing

import (
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Queues is what can be told beforehand about the places where packets wait.
type Queues struct {
	Relaxation   float64       // the longest that one takes to forget its state, in picoseconds
	Slowest      string        // its name
	Backlog      float64       // packets that the stable ones hold together
	Growing      []Queue       // the worst one at the edge and in the node, if it has no steady state
	Busiest      Queue         // of the outputs and circuits
	OutputLoad   float64       // on each channel of the busiest output
	SideLink     plan.LinkLoad // the busiest link of a packet switch
	Known        bool          // the loads settle whether the queues are stable
	MeanHops     float64       // of a packet in a network
	Beat, Rhythm float64       // picoseconds: the period of packing, and for how long it keeps its phase
	Carrier      plan.Carrier  // what they hold
}

// A Queue is a place where packets wait.
type Queue struct {
	Name   string
	Load   float64 // offered, over what it can serve; 0 if that is not known
	AtEdge bool
	Remedy string
}

const (
	inputRemedy = "Lower the load, or waste less of the channel on guards and half-empty slots."
	nodeRemedy  = "Lower the load, or limit the queue with switch.buffer.packets and a dropping overflow."
)

// station is a Queue as the estimates see it.
type station struct {
	Queue
	service float64 // picoseconds between departures while it is busy
	places  float64 // packets that it holds, or +Inf
	smooth  bool    // nothing random queues here, so even full load is stable
}

// add takes in a station that stands for count alike.
//
// The work in a queue is nearly a Brownian motion, with drift load − 1 and a variance that grows
// with the packets' length, spread and burstiness. It relaxes in 2·variance/drift², or sooner if
// it can cross the whole buffer sooner.
func (p *Sized) add(q *Queues, s station, count int, name func() string) {
	drift, depth := s.Load-1, s.places*s.service
	if !s.AtEdge && s.Load > q.Busiest.Load {
		q.Busiest, q.Busiest.Name = s.Queue, name()
	}
	if math.IsInf(depth, 1) && (drift > 1e-9 || drift > -1e-9 && !s.smooth) {
		i := slices.IndexFunc(q.Growing, func(g Queue) bool { return g.AtEdge == s.AtEdge })
		if s.Name = name(); i < 0 {
			q.Growing = append(q.Growing, s.Queue)
		} else if s.Load > q.Growing[i].Load {
			q.Growing[i] = s.Queue
		}
		return
	}
	if s.Load == 0 || s.smooth && drift <= 1e-9 {
		return
	}
	variance := s.Load * s.service * p.Offer.Sizes.Spread() * p.Offer.Burst
	relaxation := 2 * variance / (drift * drift)
	held := min(s.places, variance/(2*math.Abs(drift))/s.service)
	if drift > 0 {
		relaxation += depth / drift
		held = 0 // an overload that fills a large buffer is found out as it happens
	}
	q.Backlog += held * float64(count)
	if relaxation = min(relaxation, depth*depth/variance/2); relaxation > q.Relaxation {
		q.Relaxation, q.Slowest = relaxation, name()
	}
}

func (p *Sized) findQueues() Queues {
	s := &p.Setup
	q := Queues{Relaxation: p.Hold, Slowest: "a packet", Carrier: p.Carrier()}
	if s.Once {
		return p.playedOnce(q)
	}
	if memory := float64(p.Offer.Memory); memory > q.Relaxation && p.Period < p.Offer.Memory {
		q.Relaxation, q.Slowest = memory, "the longest burst or flow"
	}
	if longest := p.longestUnderWindow(); longest > q.Relaxation {
		q.Relaxation, q.Slowest = longest, "the longest flow under its window"
	}
	if q.Beat, q.Rhythm = p.packing(); q.Beat > q.Relaxation {
		q.Relaxation, q.Slowest = q.Beat, "the filling of slots"
	}
	passed := p.findEdgeQueues(&q)
	switch {
	case s.Graph != nil:
		p.findFibreQueues(&q, passed)
	case p.Node.Circuits:
		p.findCircuitQueues(&q, passed)
	default:
		p.findOutputQueues(&q, passed)
	}
	p.findReturns(&q)
	q.Relaxation += p.Node.LongestDelay
	q.Relaxation *= float64(s.Hops)
	reshaped := p.Any(func(m *plan.Member) bool { return m.Section.Shaper != nil || m.Offer.ResendAfter > 0 || windowed(m) })
	q.Known = !reshaped && !s.Packed && s.Hops == 1 && p.Node.Foreseeable && (!p.Node.Circuits || p.Offer.Sizes.Fixed())
	q.Backlog = max(q.Backlog, p.roundBacklog())
	return q
}

// findReturns notes that what an overloaded output drops piles up at the inputs, if they all send it again.
func (p *Sized) findReturns(q *Queues) {
	if p.resendsAll() && q.Busiest.Load > 1+1e-9 && q.Growing == nil && !p.Deflects() {
		q.Growing = []Queue{{Name: "the inputs that send to " + q.Busiest.Name, Load: q.Busiest.Load, AtEdge: true, Remedy: p.edgeRemedy()}}
	}
}

func (p *Sized) playedOnce(q Queues) Queues {
	s := &p.Setup
	q.Relaxation = p.Hold*p.Offer.Burst + p.Node.LongestDelay
	q.Backlog, q.Known = p.roundBacklog(), true
	q.Busiest.Load = p.Rate * p.Hold / float64(s.Outputs*s.Wavelengths*p.Node.Receivers)
	return q
}

// roundBacklog returns the packets that one round of a collective piles up in the outputs.
func (p *Sized) roundBacklog() float64 {
	s, t := &p.Setup, &p.Traffic
	if t.Message == 0 || !p.Node.Lossless || t.Shaper != nil || t.Classes != nil || p.Offer.Resident {
		return 0
	}
	return p.Rate * float64(p.Offer.Memory) * max(1-float64(p.receivers()*s.Wavelengths*p.Node.Receivers)/float64(s.Inputs), 0)
}

func (p *Sized) receivers() int {
	if p.Source.Converges {
		return 1
	}
	return p.Setup.Outputs
}

// findEdgeQueues looks at the shapers and the inputs. It returns, for each input, the factor from
// a load in the pattern to the share of channel time that reaches the node.
func (p *Sized) findEdgeQueues(q *Queues) (passed []float64) {
	s, members := &p.Setup, p.Driving()
	for input, row := range p.Offer.Pattern {
		var overlapping, queued float64
		smooth := true
		for i := range members {
			m := &members[i]
			load := p.shape(q, m, input)
			if m.Offer.Overlap || m.Offer.Resident && p.Node.Circuits {
				overlapping += load
				continue
			}
			queued += load
			smooth = smooth && (m.Period > 0 || m.Traits.FillsSlots && s.Guard == 0)
		}
		line := station{Queue{"", queued, true, inputRemedy}, p.Hold, math.Inf(1), smooth}
		p.add(q, line, s.Wavelengths, func() string { return fmt.Sprintf("input %d", input) })
		passed = append(passed, (overlapping+min(queued, 1))/max(row.Load, math.SmallestNonzeroFloat64))
	}
	return passed
}

// shape looks at a member's shaper on one input, and returns the share of channel time that passes.
func (p *Sized) shape(q *Queues, m *plan.Member, input int) float64 {
	load, bucket := m.Offer.Pattern[input].Load*m.Hold/m.Offer.Gap, m.Section.Shaper
	if bucket == nil {
		return load
	}
	service := m.Offer.Sizes.Mean * wire.PerByte(bucket.Rate)
	shaper := station{
		Queue: Queue{Load: load * service / m.Hold, AtEdge: true,
			Remedy: "Raise " + m.Path + ".shaper.rate, or lower the load."},
		service: service, places: math.Inf(1), smooth: m.Period > 0 || service <= m.Hold && !m.Offer.Overlap,
	}
	for _, other := range p.Driving() { // The classes that take the outer shaper share its bucket.
		if sources := p.Setup.Sources; other.Path != m.Path && sources[other.Classes[0]].Bucket == sources[m.Classes[0]].Bucket {
			shaper.Load += other.Offer.Pattern[input].Load / other.Offer.Gap * other.Offer.Sizes.Mean * wire.PerByte(bucket.Rate)
		}
	}
	if bucket.Action == traffic.Shape {
		p.add(q, shaper, p.Setup.Wavelengths, func() string { return fmt.Sprintf("the shaper of input %d", input) })
	}
	// The bucket starts full, and takes a while to reach its usual level.
	var tokens Queues
	shaper.places = float64(bucket.Bucket) / m.Offer.Sizes.Mean
	p.add(&tokens, shaper, 0, func() string { return "" })
	q.Relaxation = max(q.Relaxation, tokens.Relaxation)
	return load / max(shaper.Load, 1)
}

func (p *Sized) findOutputQueues(q *Queues, passed []float64) {
	s := &p.Setup
	loads := make([]float64, s.Outputs*p.Node.Receivers)
	feeders := make([]int, len(loads))
	for input := range p.Offer.Pattern {
		for output, load := range p.Offer.Pattern[input].Loads() {
			receiver := p.Node.Receiver(input, output)
			loads[receiver] += load * passed[input]
			feeders[receiver]++
		}
	}
	q.OutputLoad = slices.Max(loads)
	service := max(p.Hold, q.Carrier.Hold)
	if p.Node.Pooled {
		service /= float64(s.Wavelengths)
	}
	places := p.places(&p.Node) + p.Node.LongestDelay/service
	for receiver, load := range loads {
		smooth := p.Source.Scripted || feeders[receiver] == 1 && !p.Offer.Overlap
		name := func() string { return p.Node.ReceiverName(receiver) }
		queue := station{Queue{"", load, false, nodeRemedy}, service, places, smooth}
		p.add(q, queue, 1, name)
		// Voids and head-of-line blocking make a queue slower than its load suggests.
		if p.Node.Waste != nil {
			queue.Load *= p.Node.Waste(max(p.Hold, q.Carrier.Hold), s.Slot)
		}
		if queue.Load > load && (queue.Load < 0.99 || !math.IsInf(places, 1)) {
			busiest := q.Busiest
			p.add(q, queue, 0, name)
			q.Busiest = busiest
		}
	}
}

// placesOf returns a limit as a number, which may be infinite.
func placesOf(limit units.Limit) float64 {
	if limit == units.Unlimited {
		return math.Inf(1)
	}
	return float64(limit)
}

// places returns how many mean packets a queue of a node holds.
func (p *Sized) places(node *part.Node) float64 {
	switch {
	case node.Lossless:
		return math.Inf(1)
	case node.Limits.Unlimited(): // there is no buffer, or its receivers keep it short
		return 0
	}
	return min(float64(node.Limits.Packets), float64(node.Limits.Bytes)/p.Offer.Sizes.Mean)
}

// Clump returns a generous guess at the packets that one episode of loss takes. Those of a burst or a
// packed slot are dropped together, and two timers that meet do so again until they fall out of step.
func (p *Sized) Clump() float64 {
	o, q := p.Offer, &p.Queues
	together := q.Carrier.Packets
	if q.Beat > 0 {
		together *= max(min(q.Rhythm, float64(p.Setup.Span))/q.Beat, 1)
	}
	return (o.Burst*o.Sizes.Spread() + together - 1) * 2 / (1 - min(q.Busiest.Load, 0.9))
}

// Foreseeable reports whether it is known without a run which outputs and queues are overloaded.
func (p *Sized) Foreseeable() bool { return !p.Source.Replayed && (p.Queues.Known || !p.Node.Lossless) }

// Spares reports whether a class has a steady state in a queue that as a whole has none, because it
// goes before the traffic that does not fit.
func (q Queue) Spares(p *plan.Plan, class int) bool {
	if q.Load == 0 || !p.Alike || p.Source.Replayed || q.AtEdge {
		return false
	}
	var ahead float64
	for _, m := range p.Driving() {
		if p.Setup.Treats[m.Classes[0]].Level <= p.Setup.Treats[class].Level {
			ahead += m.Rate * m.Hold
		}
	}
	return q.Load*ahead/(p.Rate*p.Hold) < 1-1e-9
}
