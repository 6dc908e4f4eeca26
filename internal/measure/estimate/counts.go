package estimate

import (
	"math"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

func (s *series) count(totals *tally.Totals) {
	s.Packets = &result.Packets{Delivered: s.sum.Delivered(), Dropped: s.sum.Dropped(), Drops: map[string]int64{}}
	s.LossEpisodes = new(s.sum.Episodes)
	for _, share := range s.shares {
		s.Packets.Offered += share.Offered
	}
	for fate := wire.Delivered + 1; fate < wire.Fates; fate++ {
		if n := s.sum.Fates[fate]; n > 0 {
			s.Packets.Drops[fate.String()] = n
		}
	}
	if s.traits.Flows {
		s.countFlows(totals)
	}
}

// count adds what is not kept by class.
func (m *Measurement) count(totals *tally.Totals) {
	sum, scale := &m.series[0].sum, m.plan.ByteScale
	m.Bytes = &result.Bytes{
		Offered: math.Round(float64(sum.Bytes+sum.DroppedBytes) * scale), Delivered: math.Round(float64(sum.Bytes) * scale),
	}
	for _, counts := range totals.Inputs {
		m.Inputs = append(m.Inputs, port(counts))
	}
	for _, counts := range totals.Outputs {
		m.Outputs = append(m.Outputs, port(counts))
	}
	for i := range totals.Hops {
		h := &totals.Hops[i]
		hop := result.Hop{Port: port(h.Port)}
		if h.Delivered > 0 {
			hop.LatQ, hop.Quantiles = new(h.Waited.Seconds()/units.Seconds(h.Delivered)), new(quantiles(&h.Wait, 0))
		}
		m.Hops = append(m.Hops, hop)
	}
	if bursts := float64(sum.Moved); m.plan.Setup.Bursts() && bursts > 0 {
		m.Bursts = &result.Bursts{Count: sum.Moved, Dropped: sum.MovedLost, MeanPackets: float64(sum.MovedPackets) / bursts,
			MeanBytes: float64(sum.MovedBytes) / bursts}
	}
	var worst wire.Backlog
	for _, r := range m.run.Replications {
		if r.Backlog != nil {
			worst = worst.Worse(*r.Backlog)
			m.Backlog = &result.Backlog{Max: worst.Max, DrainTime: (worst.Until - worst.From).Seconds()}
		}
	}
	if m.Backlog != nil && m.plan.Node.Circuits {
		m.Backlog.PortBytes = new(int64(worst.PortBytes))
	}
	m.Window.Replications = len(m.run.Replications)
	if m.Window.Replications == 1 {
		m.Window.Batches = len(m.series[0].batches)
	}
	if m.Window.Replications == 1 || m.plan.Mixed() {
		m.Window.Duration = sum.Span.Seconds() / units.Seconds(m.Window.Replications)
	}
}

func port(p tally.Port) result.Port {
	return result.Port{Offered: p.Delivered + p.Dropped, Delivered: p.Delivered, Dropped: p.Dropped}
}

// distribute reads the histograms.
func (s *series) distribute(totals *tally.Totals) {
	s.Quantiles, s.Tails = map[result.Quantity]result.Quantiles{}, map[result.Quantity][]result.TailPoint{}
	add := func(q result.Quantity, h *stats.Histogram, offset units.Time) {
		if h.Count() > 0 {
			s.Quantiles[q], s.Tails[q] = quantiles(h, offset), tail(h, offset)
		}
	}
	offset := s.plan.Setup.Offset()
	add(result.LatQ, &totals.Wait, 0)
	add(result.LatTotal, &totals.Total, offset)
	add(result.LatAccess, &totals.Access, 0)
	add(result.LatEndToEnd, &totals.EndToEnd, offset)
	add(result.FCT, &totals.Completion, 0)
}

func quantiles(h *stats.Histogram, offset units.Time) result.Quantiles {
	read := func(t units.Time) units.Seconds {
		if t == stats.Endless {
			return units.Seconds(math.Inf(1))
		}
		return (t + offset).Seconds()
	}
	at := func(q float64) units.Seconds { return read(h.Quantile(q)) }
	return result.Quantiles{P50: at(0.5), P95: at(0.95), P99: at(0.99), P999: at(0.999), Max: read(h.Max())}
}

// tail thins a histogram to the points that a plot on a log axis needs: the first, the last, and
// one wherever the share has fallen by a quarter.
func tail(h *stats.Histogram, offset units.Time) (points []result.TailPoint) {
	total := h.Count()
	longer, next := total, total
	var point result.TailPoint
	for delay, count := range h.All() {
		longer -= count
		point = result.TailPoint{Delay: (delay + offset).Seconds(), Longer: units.Ratio(longer) / units.Ratio(total)}
		if longer <= next {
			points = append(points, point)
			next = longer - longer/4
		}
	}
	if points != nil && points[len(points)-1] != point { // endless times keep the share from falling to 0
		points = append(points, point)
	}
	return points
}
