package result

import "opsemu.example/opsemu/units"

// JobTimes returns the parts of a job's CompletionTime, along the chain of operations that ended last.
func JobTimes() []Quantity {
	return []Quantity{TimeComputing, TimeSending, TimeCircuit, TimeQueued, TimeFibre}
}

// An Activity is what the ranks of a job did in the first replication.
type Activity struct {
	Interval units.Seconds `json:"interval"`
	Duration units.Seconds `json:"duration"`
	// Ranks has, for each of the first 4,096 ports or hosts, a letter for what it did most in each interval:
	// c computing, s sending, w waiting for a circuit, q behind other traffic, and . nothing.
	Ranks []string `json:"ranks"`
}
