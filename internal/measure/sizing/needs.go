package sizing

import (
	"slices"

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
	repeat, retry := float64(max(p.pause(), p.Period)), float64(p.retry())
	n := needs{cause: q.Slowest, lead: warmupTransits*p.transit() + float64(p.longestOffset())}
	n.warmup = max(warmupRelaxations*max(q.Relaxation, retry), 2*repeat) + n.lead
	n.span = max(measureRelaxations*q.Relaxation, 4*repeat)
	if p.asked.Replications == 1 && q.Rhythm > q.Relaxation { // no other replication has other phases
		n.span, n.cause = max(n.span, measureRelaxations*q.Rhythm), "the timers of packing"
	}
	switch {
	case 3*retry > repeat && retry > q.Relaxation:
		n.cause = "the packets that are sent again"
	case repeat > 3*q.Relaxation:
		n.cause = "the cycle"
	}
	return n
}

// retry returns the longest time after which a packet that did not get through is tried again.
func (p *Sized) retry() (longest units.Time) {
	if b := p.Switch.Buffer; b != nil {
		longest = b.RetryAfter
	}
	for _, m := range p.Driving() {
		if p.resends(&m) {
			longest = max(longest, m.Offer.ResendAfter)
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
	if p.Resends() && !s.Once {
		cooldown = max(cooldown, float64(warmup))
	}
	if s.Packed {
		cooldown += float64(min(*p.Framing.Timeout, span))
	}
	return picoseconds(cooldown)
}
