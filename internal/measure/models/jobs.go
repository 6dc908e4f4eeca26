package models

import (
	"slices"

	"opsemu.example/opsemu/internal/measure/plan"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/theory"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// addJobs gives an all-reduce its α-β time, as if it were alone on a switch that holds nothing back.
// With groups, that is the time of the largest.
func (p modeller) addJobs(prediction *Prediction) error {
	s := &p.Setup
	for _, m := range p.Members {
		t := &m.Section
		if t.Model != traffic.AllReduce || t.Window > 0 {
			continue
		}
		job := theory.AllReduceSpec{
			Ranks: s.Inputs, Message: t.Message, HalvingDoubling: t.Algorithm == traffic.HalvingDoubling,
			Rate: s.Classes[m.Classes[0]].Speeds[0].Rate, StepDelay: s.PerNode,
			Iterations: int(t.Iterations), Compute: t.Compute,
		}
		if t.Groups != nil {
			job.Ranks = len(slices.MaxFunc(t.Groups, func(a, b []units.Count) int { return len(a) - len(b) }))
		}
		for input := 0; s.Crossing != nil && input < s.Inputs; input++ {
			for output := range m.Offer.Pattern[input].Loads() {
				delay, rate := s.Crossing(input, output, 0)
				job.StepDelay = max(job.StepDelay, delay)
				job.Rate = min(job.Rate, rate*units.Rate(s.Wavelengths))
			}
		}
		time, err := theory.AllReduce(job)
		if err != nil {
			return err
		}
		metric := result.Metric{Approx: new(float64(time))}
		if prediction.Classes != nil {
			prediction.Classes[m.Classes[0]].Metrics[result.CompletionTime] = metric
		}
		if !p.Any(func(other *plan.Member) bool { return other.Traits.Once && other.Path != m.Path }) {
			prediction.All.Metrics[result.CompletionTime] = metric
		}
		if prediction.Models.Approx == nil {
			prediction.Models.Approx = &result.Model{Name: "α-β", Params: map[string]float64{
				"alpha": float64(job.StepDelay.Seconds()), "beta": 8 / float64(job.Rate),
			}}
		}
	}
	return nil
}
