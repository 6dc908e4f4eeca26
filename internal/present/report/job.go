package report

import (
	"fmt"
	"slices"
	"strconv"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// doings are in the order of result.JobTimes. The letters are those of an Activity, in which fibre counts as sending.
var doings = []figure.Doing{
	{Letter: 'c', Name: "computing"},
	{Letter: 's', Name: "sending"},
	{Letter: 'w', Name: "waiting for a circuit"},
	{Letter: 'q', Name: "behind other traffic"},
	{Name: "fibre"},
}

// mostRanks can be told apart in a picture.
const mostRanks = 64

// jobs shows where the time of each job went, and what its ranks did.
func jobs(r *opsemu.Result) section {
	s := section{Heading: "Where the time went"}
	for _, class := range r.Parts() {
		if class.Activity == nil {
			continue
		}
		job := "the job"
		if class.Name != "" {
			job = "job " + class.Name
		}
		if budget, whole := budgetOf(class); whole > 0 {
			var parts []string
			for _, d := range budget {
				if d.Time > 0 {
					parts = append(parts, fmt.Sprintf("%s %v", d.Name, d.Time))
				}
			}
			s.Plates = append(s.Plates, plate{picture: budget.Draw(), Caption: fmt.Sprintf(
				"The %v of %s, along the chain of operations that ended last: %s.", whole, job, show.List(parts))})
		}
		s.Plates = append(s.Plates, activity(class.Activity, job))
	}
	return s
}

func budgetOf(class *opsemu.Class) (budget figure.Budget, whole units.Seconds) {
	budget = slices.Clone(doings)
	for i, q := range result.JobTimes() {
		if time := class.Metrics[q].Measured; time != nil {
			budget[i].Time = units.Seconds(*time)
			whole += budget[i].Time
		}
	}
	return budget, whole
}

func activity(a *opsemu.Activity, job string) plate {
	var busy []int
	for rank, letters := range a.Ranks {
		if letters != "" {
			busy = append(busy, rank)
		}
	}
	f := figure.Activity{Doings: doings, Interval: a.Interval, End: a.Duration}
	step := (len(busy)-1)/mostRanks + 1
	for i := 0; i < len(busy); i += step {
		f.Names, f.Rows = append(f.Names, strconv.Itoa(busy[i])), append(f.Rows, a.Ranks[busy[i]])
	}
	caption := fmt.Sprintf("What each rank of %s did most, in steps of %v. A flow's waits are drawn before its sending, "+
		"and a rank that only waits for others is blank.", job, a.Interval)
	if step > 1 {
		caption += fmt.Sprintf(" One rank in %d is shown.", step)
	}
	return plate{picture: f.Draw(), Caption: caption}
}
