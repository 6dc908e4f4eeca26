package engine

// Emulated returns about how many packets the replications have played, measured or not.
func (r *Run) Emulated() (packets int64) {
	for i := range r.Replications {
		packets += r.Replications[i].Offered
	}
	if s := r.setup; !s.Once {
		return int64(float64(packets) * float64(s.sourcesUntil()) / float64(s.Span))
	}
	return packets
}
