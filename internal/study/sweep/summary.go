package sweep

import (
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/show"
)

// A Summary is what a sweep did. Its JSON form is the command's output.
type Summary struct {
	Format    int       `json:"format"`
	Keys      []string  `json:"keys"`
	Notes     []string  `json:"notes"`
	Points    []Outcome `json:"points"` // a shard's own, and none if they are left to a Job
	Ran       int       `json:"ran"`    // the other points had a record
	Failed    int       `json:"failed"`
	Files     []string  `json:"files"` // gathered, results.csv first
	Job       *Job      `json:"slurm,omitzero"`
	ModelOnly bool      `json:"model_only,omitzero"`

	// ResolvedKeys were not varied, and yet resolve differently between the points.
	ResolvedKeys []string `json:"resolved_keys,omitempty"`

	// Findings say what --target and --pareto found.
	Findings []string `json:"findings,omitempty"`

	gauges []show.Gauge // that the table shows
	marks  marks
}

// An Outcome is what came of a point.
type Outcome struct {
	Design   string         `json:"design"`
	Values   []string       `json:"values"`
	Resolved []string       `json:"resolved,omitempty"` // a value for each of ResolvedKeys
	Record   string         `json:"record,omitzero"`    // the file with its whole result
	Failure  string         `json:"failure,omitzero"`
	Loss     *opsemu.Metric `json:"loss,omitzero"`
	LatQ     *opsemu.Metric `json:"lat_q,omitzero"`
	Warnings []string       `json:"warnings,omitempty"`

	Metrics         map[string]opsemu.Metric `json:"metrics,omitempty"` // those of the table, by name
	FailedContracts []opsemu.Contract        `json:"failed_contracts,omitempty"`
	Unsettled       bool                     `json:"unsettled,omitzero"`
	Meets           *bool                    `json:"meets,omitzero"`
	Pareto          *bool                    `json:"pareto,omitzero"`

	warnings fault.Warnings
}

// A Job is a Slurm job array that is ready to submit.
type Job struct {
	Points  int    `json:"points"`
	Tasks   int    `json:"tasks"`
	Script  string `json:"script"`
	Command string `json:"command"` // for a shell
}

func (s *Summary) add(p report.Point, f folder, hash string, mishaps map[string]string) {
	o := Outcome{Design: p.Design, Values: p.Values, Failure: p.Failure}
	if s.marks.targets != nil {
		o.Meets = &p.Meets
	}
	if s.marks.front != nil {
		o.Pareto = &p.OnFront
	}
	if mishaps[hash] == "" {
		o.Record = f.path(recordName(hash))
	}
	if r := p.Result; r != nil {
		o.Loss, o.LatQ = new(r.Metrics[opsemu.Loss]), new(r.Metrics[opsemu.LatQ])
		o.Warnings, o.FailedContracts = r.Warnings, show.Failed(r)
		o.warnings = show.WarningsOf(r)
		o.Unsettled = p.Unsettled()
		o.Metrics = map[string]opsemu.Metric{}
		for _, g := range s.gauges {
			o.Metrics[g.String()] = g.Of(r)
		}
	} else {
		s.Failed++
	}
	s.Points = append(s.Points, o)
}

// Err says which point failed first, if any did.
func (s *Summary) Err() error {
	i := slices.IndexFunc(s.Points, func(o Outcome) bool { return o.Failure != "" })
	if i < 0 {
		return nil
	}
	return fmt.Errorf("%d of %s failed. At %s: %s",
		s.Failed, show.Plural(len(s.Points), "point"), s.label(s.Points[i]), s.Points[i].Failure)
}

// label names a point in a sentence.
func (s *Summary) label(o Outcome) string {
	parts := changes(s.Keys, o.Values)
	if s.severalDesigns() || parts == nil {
		parts = slices.Insert(parts, 0, o.Design)
	}
	return strings.Join(parts, ", ")
}

func (s *Summary) severalDesigns() bool {
	return len(s.Points) > 0 && s.Points[0].Design != s.Points[len(s.Points)-1].Design
}
