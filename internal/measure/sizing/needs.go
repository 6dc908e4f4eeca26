package sizing

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/units"
)

const (
	// A replication starts empty. What is left of that after six relaxation times is a quarter of a
	// percent, and twenty of them make its mean about normal.
	warmupRelaxations  = 6
	measureRelaxations = 20
	// warmupTransits fill a network's fibres.
	warmupTransits = 1.5
)

// needs are the picoseconds that one replication should have, by the estimates.
type needs struct {
	warmup float64
	lead   float64 // the part of the warm-up that only fills fibres and offsets, and is never cut
	span   float64 // measured
	cause  string  // the slowest part of the design
}

func (p *Sized) findNeeds() needs {
	q := &p.Queues
	repeat, retry := float64(max(p.pause(), p.Period)), float64(p.retry(p.Driving()))
	n := needs{cause: q.Slowest, lead: warmupTransits*p.transit() + float64(p.longestOffset())}
	n.warmup = max(warmupRelaxations*max(q.Relaxation, retry), 2*repeat) + n.lead
	n.span = max(measureRelaxations*q.Relaxation, 4*repeat)
	if p.asked.Replications == 1 && q.Rhythm > q.Relaxation { // no other replication has other phases
		n.span, n.cause = max(n.span, measureRelaxations*q.Rhythm), "the timers of packing"
	}
	switch {
	case 3*retry > repeat && retry > q.Relaxation:
		n.cause = "the packets that are acknowledged or sent again"
	case repeat > 3*q.Relaxation:
		n.cause = "the cycle"
	}
	return n
}

// retry returns the longest time after which some members try again a packet that did not get through, or
// hear its acknowledgement.
func (p *Sized) retry(members []plan.Member) (longest units.Time) {
	if b := p.Switch.Buffer; b != nil {
		longest = b.RetryAfter
	}
	for _, m := range members {
		if p.resends(&m) {
			longest = max(longest, m.Offer.ResendAfter)
		}
		if m.Offer.Window > 0 {
			longest = max(longest, picoseconds(m.Hold+2*(p.transit()+float64(p.Setup.Offset()))))
		}
	}
	return longest
}

// Resends reports whether any packet may be lost and sent again.
func (p *Sized) Resends() bool { return p.Any(p.resends) }

// resendsAll reports whether every packet of the steady traffic that is lost is sent again.
func (p *Sized) resendsAll() bool {
	return !slices.ContainsFunc(p.Driving(), func(m plan.Member) bool { return !p.resends(&m) })
}

func (p *Sized) resends(m *plan.Member) bool { return m.Offer.ResendAfter > 0 && !p.Lossless() }

func windowed(m *plan.Member) bool { return m.Offer.Window > 0 }

func (p *Sized) longestOffset() (longest units.Time) {
	for _, class := range p.Setup.Treats {
		longest = max(longest, class.Offset)
	}
	return longest
}

func (p *Sized) longestOnce() (lasts units.Time) {
	for _, m := range p.Members {
		if m.Traits.Once {
			lasts = max(lasts, m.Lasts)
		}
	}
	return lasts
}

// roundTrip returns about how long a packet's acknowledgement takes, where nothing waits.
func (p *Sized) roundTrip() float64 { return 2*max(float64(p.Setup.Offset()), p.transit()) + p.Hold }

// longestUnderWindow returns how long a steady flow may last that sends one window in each round trip.
func (p *Sized) longestUnderWindow() (longest float64) {
	for _, m := range p.Driving() {
		if window := m.Offer.Window; window > 0 {
			sending := max(float64(window)*p.Setup.PerByte, m.Hold)
			longest = max(longest, float64(m.Offer.Memory)*p.roundTrip()/sending)
		}
	}
	return longest
}

// patience returns how long a job beside steady traffic may get nothing through, and its share of
// run.max_packets. The design's own delays and its outages starve no job.
func (p *Sized) patience() engine.Patience {
	longest := max(float64(p.longestOnce()), p.needs.warmup, p.roundTrip())
	for _, m := range p.Members {
		if shaper := m.Section.Shaper; shaper != nil {
			longest = max(longest, m.Offer.Sizes.Mean*wire.PerByte(shaper.Rate))
		}
	}
	silence := max(10*longest, 1000*float64(p.retry(p.Members)))
	if ends := p.OutageEnds(); ends != nil {
		silence += float64(slices.Max(ends))
	}
	return engine.Patience{
		Silence: picoseconds(min(silence, float64(units.MaxTime))),
		Packets: max(int64(p.Run.MaxPackets)/int64(p.Replications*p.plays()), 1),
	}
}

// FullWarmup returns a warm-up that is long enough whatever the design asks for.
func (p *Sized) FullWarmup() units.Time { return max(p.Setup.From, picoseconds(p.needs.warmup)) }

// cooldown returns how long the generators go on past a measured time, because later packets matter
// to the measured ones: they fill their slots, overtake them in a queue, meet them at a later node,
// or meet them when they are sent again.
func (p *Sized) cooldown(warmup, span units.Time) units.Time {
	s, cooldown := &p.Setup, 0.0
	if s.Treats.Levels() > 1 || p.Hops > 1 || s.Graph != nil || !p.Node.Decides && !p.Node.Timetabled {
		transit := p.transit()
		// A warm-up that had to be lengthened says that the estimate was too short.
		settling := float64(warmup) - p.needs.lead
		cooldown = max(min(p.Queues.Relaxation, float64(span)), settling/warmupRelaxations) + transit
		if transit > 0 && !p.Node.Relays { // on its last fibre a packet meets no other
			cooldown -= float64(s.Graph.Shortest())
		}
	}
	if (p.Resends() || p.Any(windowed)) && !s.Once {
		cooldown = max(cooldown, float64(warmup))
	}
	if s.Packed {
		cooldown += float64(min(*p.Framing.Timeout, span))
	}
	return picoseconds(cooldown)
}
