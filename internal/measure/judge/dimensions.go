package judge

import (
	"maps"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/measure/contract"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

// audit enters every published figure for the contract on dimensions. Each output has some receivers.
func audit(r *result.Figures, receivers int) *contract.Audit {
	b := &contract.Audit{}
	for _, class := range r.Parts() {
		enterClass(b, class)
	}
	for _, q := range []result.Quantity{result.Throughput, result.Goodput} {
		if r.Links == nil { // an endpoint receives from all its fibres at once
			b.Range("the measured "+string(q), r.Metrics[q].Measured, float64(receivers))
		}
	}
	bounds := r.Bounds
	for _, time := range []*units.Seconds{bounds.DMax, bounds.DMaxApprox, bounds.WShaper, bounds.WShaperApprox,
		bounds.TGuardNeeded, bounds.TGuardBudget} {
		b.Range("a bound", (*float64)(time), math.Inf(1))
	}
	if p := r.Packets; p != nil {
		b.Range("the count of delivered bytes", &r.Bytes.Delivered, r.Bytes.Offered)
		enterPorts(b, "inputs", r.Inputs, p)
		enterPorts(b, "outputs", r.Outputs, p)
	}
	return b
}

func enterClass(b *contract.Audit, c *result.Class) {
	enterMetrics(c, b, "measured", func(m result.Metric) *float64 { return m.Measured })
	enterMetrics(c, b, "exact", func(m result.Metric) *float64 { return m.Exact })
	enterMetrics(c, b, "approximate", func(m result.Metric) *float64 { return m.Approx })
	for _, q := range result.Quantities() {
		name := result.NameOf(c, q)
		if m := c.Metrics[q]; m.CI95 != nil && m.Measured != nil {
			b.Rising(name+" and the ends of its interval", m.CI95[0], *m.Measured, m.CI95[1])
		}
		if v, ok := c.Quantiles[q]; ok {
			b.Rising("the quantiles of "+name, float64(v.P50), float64(v.P95), float64(v.P99), float64(v.P999),
				float64(v.Max))
		}
	}
	if p := c.Packets; p != nil {
		b.Count("the packets delivered, dropped and queued", p.Offered, p.Delivered, p.Dropped, p.Queued)
		b.Count("the reasons for drops", p.Dropped, slices.Collect(maps.Values(p.Drops))...)
	}
}

func enterMetrics(r *result.Class, b *contract.Audit, form string, pick func(result.Metric) *float64) {
	value := func(q result.Quantity) *float64 { return pick(r.Metrics[q]) }
	for _, q := range result.Quantities() {
		most := 1.0
		if !result.IsShare(q) {
			most = math.Inf(1)
		}
		b.Range("the "+form+" "+result.NameOf(r, q), value(q), most)
	}
	b.Sum("the "+form+" lat_total", value(result.LatTotal), value(result.LatProp), value(result.LatSer),
		value(result.LatSw), value(result.LatQ), value(result.LatProc))
	b.Sum("the "+form+" lat_end_to_end", value(result.LatEndToEnd), value(result.LatAccess), value(result.LatTotal))
}

func enterPorts(b *contract.Audit, side string, ports []result.Port, all *result.Packets) {
	var offered, delivered, dropped []int64
	for _, p := range ports {
		offered, delivered, dropped = append(offered, p.Offered), append(delivered, p.Delivered), append(dropped, p.Dropped)
	}
	b.Count("the packets offered at the "+side, all.Offered, offered...)
	b.Count("the packets delivered at the "+side, all.Delivered, delivered...)
	b.Count("the packets dropped at the "+side, all.Dropped, dropped...)
}
