package plan

import (
	"math"
	"slices"

	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Side links are those beside a switch's own channels: the hosts', and those of a hybrid's packet switch.

// A LinkLoad is the load on the busiest link of one kind.
type LinkLoad struct {
	Kind string
	Load float64
}

// The kinds of side link.
const (
	HostLink         = "host's link"
	PacketSwitchLink = "link of the packet switch"
)

// Heavier returns the one with more load.
func (l LinkLoad) Heavier(other LinkLoad) LinkLoad {
	if other.Load > l.Load {
		return other
	}
	return l
}

// electronicBelow returns the size under which flows take the packet switch of a hybrid, or else 0.
func (p *Plan) electronicBelow() units.Size {
	if c := p.Switch.Circuit; c != nil && c.PacketSwitch != nil {
		return c.PacketSwitch.Below
	}
	return 0
}

// ElectronicShare returns the share of a steady member's bytes that take a hybrid's packet switch.
func (p *Plan) ElectronicShare(m *Member) (share float64) {
	below, sizes := float64(p.electronicBelow()), &m.Offer.Sizes
	switch {
	case m.Offer.FlowSizes != nil:
		return m.flowBytesBelow(below)
	case m.Traits.Flows && float64(m.Section.Message) < below:
		return 1
	case m.Traits.Flows:
		return 0
	case sizes.Mix == nil:
		return 1 - (1+below/sizes.Mean)*math.Exp(-below/sizes.Mean)
	}
	for _, s := range sizes.Mix {
		if float64(s.Size) < below {
			share += s.Share * float64(s.Size) / sizes.Mean
		}
	}
	return share
}

// flowBytesBelow returns the share of bytes that are in flows of fewer bytes than a limit.
func (m *Member) flowBytesBelow(limit float64) float64 {
	const samples = 100_000
	cdf, step := m.Offer.FlowSizes, m.Section.Interpolation == traffic.Step
	if m.Section.FileUnit == traffic.InPackets {
		limit /= float64(m.Section.Size)
	}
	if cdf.Max() < limit {
		return 1
	}
	var sum float64
	for i := range samples {
		if size := cdf.Quantile((float64(i)+0.5)/samples, step); size < limit {
			sum += size
		}
	}
	return min(sum/samples/cdf.Mean(step), 1)
}

// sideTimes adds up the picoseconds that a file asks of some links, one way and the other.
type sideTimes struct {
	kind           string
	perByte        float64
	sent, received []float64
}

func newSideTimes(kind string, perByte float64, senders, receivers int) *sideTimes {
	return &sideTimes{kind, perByte, make([]float64, senders), make([]float64, receivers)}
}

func (t *sideTimes) add(from, to int, size units.Size) {
	t.sent[from] += float64(size) * t.perByte
	t.received[to] += float64(size) * t.perByte
}

func (t *sideTimes) busiest(span float64) LinkLoad {
	if t == nil {
		return LinkLoad{}
	}
	return LinkLoad{t.kind, max(slices.Max(t.sent), slices.Max(t.received)) / span}
}
