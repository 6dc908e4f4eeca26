package result

import "opsemu.example/opsemu/units"

// QuantileNames end the names of a delay's quantiles, as in lat_q_p99.
var QuantileNames = []string{"p50", "p95", "p99", "p999", "max"}

// List returns the quantiles in the order of [QuantileNames].
func (q Quantiles) List() []units.Seconds { return []units.Seconds{q.P50, q.P95, q.P99, q.P999, q.Max} }
