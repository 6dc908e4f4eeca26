package opsemu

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

// Unmet returns the enforced contracts that failed or were inconclusive.
func (r *Result) Unmet() (unmet []Contract) {
	for _, c := range r.Contracts {
		if c.Enforced && (c.Status == Fail || c.Status == Inconclusive) {
			unmet = append(unmet, c)
		}
	}
	return unmet
}
