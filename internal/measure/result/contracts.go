package result

import "opsemu.example/opsemu/units"

// A Contract is a condition that a result is held to, and how it fared. Where it covers several
// figures, Value and Limit are those of the one that fared worst.
type Contract struct {
	ID     string       `json:"id"`
	Name   ContractName `json:"name"`
	Status Status       `json:"status"`
	Value  *float64     `json:"value"`
	Limit  *float64     `json:"limit"`

	Figure   string `json:"figure,omitzero"` // what Value is, such as loss, p_cont or lat_total_p95
	Unit     string `json:"unit,omitzero"`   // of Value and Limit: s, or 1 for a ratio
	Reason   string `json:"reason"`          // the verdict in words
	Enforced bool   `json:"enforced"`        // by the design's contracts section
}

// A ContractName says what a contract is about.
type ContractName string

// The contracts, C60-1001 to C60-1006, in the order in which every result has them.
const (
	ModelGapContract   ContractName = "model_gap"
	GuardContract      ContractName = "guard"
	StabilityContract  ContractName = "stability"
	ContentionContract ContractName = "contention"
	DimensionsContract ContractName = "dimensions"
	CoverageContract   ContractName = "coverage"
)

// A Status is the verdict on a contract.
type Status string

// The verdicts. A measured figure is judged by its 95% interval.
const (
	Pass          Status = "pass" // the whole interval is inside the limit
	Fail          Status = "fail" // it is wholly outside
	Inconclusive  Status = "inconclusive"
	NotApplicable Status = "n/a"
)

// SLIs say how the figures vary over the replications, or over the time batches of a single one.
type SLIs struct {
	// DeltaFormQueueP95 is the 95th percentile of the distance from the model's lat_total to the
	// measured one.
	DeltaFormQueueP95 *units.Seconds `json:"delta_form_queue_p95"`
	RhoP95            *units.Ratio   `json:"rho_p95"`
	// ThroughputStability is 1 less the standard deviation of throughput over its mean, and at least 0.
	ThroughputStability *units.Ratio `json:"throughput_stability"`
}

// Bounds are the worst cases that follow from a design. Those named Approx are the forms commonly
// quoted, which may be loose or no bound at all.
type Bounds struct {
	DMax       *units.Seconds `json:"d_max"` // on lat_q
	DMaxApprox *units.Seconds `json:"d_max_approx"`
	BMax       *float64       `json:"b_max"` // on the bytes that wait at one queue

	// WShaper bounds lat_access for any traffic that is no burstier than the run's was. InputBurst is
	// the most bytes by which one of its channels got ahead of the shaper's rate.
	WShaper       *units.Seconds `json:"w_shaper"`
	WShaperApprox *units.Seconds `json:"w_shaper_approx"`
	InputBurst    *float64       `json:"input_burst,omitzero"`

	TGuardNeeded *units.Seconds `json:"t_guard_needed"` // the smallest guard that passes
	TGuardBudget *units.Seconds `json:"t_guard_budget"` // DMax and twice the jitter

	Path *Path `json:"path,omitzero"` // of two or more hops
}

// A Path is the lat_q of a whole path, composed from what was measured at each hop.
type Path struct {
	Mean       units.Seconds `json:"mean"`
	P95        units.Seconds `json:"p95"`
	P95Approx  units.Seconds `json:"p95_approx"`
	Convention string        `json:"convention"` // how each was composed
}

// Unmet returns the enforced contracts that failed or were inconclusive.
func (f *Figures) Unmet() (unmet []Contract) {
	for _, c := range f.Contracts {
		if c.Enforced && (c.Status == Fail || c.Status == Inconclusive) {
			unmet = append(unmet, c)
		}
	}
	return unmet
}
