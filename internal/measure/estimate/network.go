package estimate

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// mostRoutes are listed one by one. They are all the routes of 100 endpoints.
const mostRoutes = 10_000

func (m *Measurement) countNetwork(totals *tally.Totals) {
	g := m.plan.Setup.Graph
	capacity := m.series[0].sum.Span.Seconds() * units.Seconds(m.plan.Setup.Wavelengths)
	for i, link := range totals.Links {
		fibre := g.Fibres[i]
		m.Links = append(m.Links, result.Fibre{
			From: g.Nodes[fibre.From].Name, To: g.Nodes[fibre.To].Name, Length: fibre.Delay.Seconds(), Rate: float64(fibre.Rate),
			Offered: port(link.Port).Offered, Dropped: link.Dropped, Utilization: units.Ratio(link.Busy.Seconds() / capacity),
		})
	}
	for pair, counts := range totals.Routes.All() {
		if offered := port(counts).Offered; offered > 0 {
			m.Routes = append(m.Routes, result.Route{
				From: g.Nodes[g.Endpoints[pair.Input]].Name, To: g.Nodes[g.Endpoints[pair.Output]].Name,
				Hops: g.Hops(pair.Input, pair.Output), Offered: offered, Dropped: counts.Dropped,
			})
		}
		if len(m.Routes) == 2*mostRoutes {
			m.keepWorstRoutes()
		}
	}
	if len(m.Routes) > mostRoutes || m.OtherRoutes != nil {
		m.keepWorstRoutes()
		m.OtherRoutes = slices.DeleteFunc(m.OtherRoutes, func(r result.Route) bool { return r.Offered == 0 })
	}
}

// keepWorstRoutes keeps the routes that lose the largest share, and of equals the busiest. It adds up the others by hops.
func (m *Measurement) keepWorstRoutes() {
	loss := func(r result.Route) float64 { return float64(r.Dropped) / float64(r.Offered) }
	slices.SortStableFunc(m.Routes, func(a, b result.Route) int {
		return cmp.Or(cmp.Compare(loss(b), loss(a)), cmp.Compare(b.Offered, a.Offered))
	})
	for _, route := range m.Routes[mostRoutes:] {
		for len(m.OtherRoutes) <= route.Hops {
			m.OtherRoutes = append(m.OtherRoutes, result.Route{Hops: len(m.OtherRoutes)})
		}
		m.OtherRoutes[route.Hops].Offered += route.Offered
		m.OtherRoutes[route.Hops].Dropped += route.Dropped
	}
	m.Routes = m.Routes[:mostRoutes]
}
