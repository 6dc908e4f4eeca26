// Package sweep runs a grid of designs into a folder, and resumes it.
//
// Every point is checked before any runs. Each is recorded as it ends, under a hash of all that
// decides its result, so a folder can be filled by several processes at any times, and whatever it
// holds for a hash is right.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// A Sweep is what a user asks for.
type Sweep struct {
	Designs   []string // paths
	Set       []string // KEY=VALUE
	Vary      []Variation
	Plan      string // a job array's, in place of those three
	Out       string
	Shard     Shard
	Metrics   []string // for the table and the plots; unset, those that suit the designs
	Targets   []string // limits, such as loss<=1e-6
	Pareto    []string // two figures
	ModelOnly bool
	// Tasks, if set, asks for a Slurm job array of at most that many in place of any runs.
	Tasks int
	// Progress is called at each stage, and returns what to call during it and after it.
	Progress func(stage string) (update func(done units.Ratio), wipe func())
}

// Run runs the points that the folder lacks. If they are the whole sweep's, it then gathers all into
// results.csv and the report. A point that fails is no error here: see [Summary.Err].
func (s Sweep) Run(ctx context.Context) (*Summary, error) {
	g, err := s.checkedGrid(ctx)
	if err != nil {
		return nil, err
	}
	gauges, err := s.readGauges(g, "--metric", s.Metrics)
	if err != nil {
		return nil, err
	}
	marks, err := s.readMarks(g)
	if err != nil {
		return nil, err
	}
	f := folder(s.Out)
	if err := f.open(); err != nil {
		return nil, err
	}
	missing, err := f.missing(ctx, g.points)
	if err != nil {
		return nil, err
	}
	summary := &Summary{
		Format: format, Keys: g.keys, Notes: append([]string{}, g.notes...), ModelOnly: s.ModelOnly,
		Points: []Outcome{}, Files: []string{},
	}
	if s.Tasks > 0 && len(missing) > 0 {
		job, err := f.writeJob(g.keys, missing, s.Tasks)
		summary.Job = &Job{Points: len(missing), Tasks: job.Tasks, Script: job.Path, Command: job.Submit()}
		return summary, err
	}

	update, wipe := s.Progress("running " + show.Plural(len(missing), "point"))
	mishaps, err := f.run(ctx, missing, update)
	wipe()
	if err != nil {
		return nil, fmt.Errorf("%w. The finished points are kept, and the same command runs the rest", err)
	}
	points, err := f.gather(ctx, g.points, mishaps)
	if err != nil {
		return nil, err
	}
	summary.Ran = len(missing)
	if gauges == nil {
		gauges = marks.gauges()
	}
	if gauges == nil {
		gauges = suitedGauges(points)
	}
	isShard := s.Plan != "" || s.Shard.count > 1
	if isShard { // the front is that of all the points
		marks.front = nil
	}
	summary.gauges, summary.marks = gauges, marks
	summary.Findings = marks.mark(points)
	summary.Notes = append(summary.Notes, s.absentGauges(gauges, points)...)
	changed := unaskedChanges(g.keys, points)
	summary.ResolvedKeys = changed.keys
	for i, p := range points {
		summary.add(p, f, g.points[i].hash, mishaps)
		summary.Points[i].Resolved = changed.values[i]
	}
	if isShard {
		return summary, nil
	}
	// A page that cannot be drawn must not cost the figures.
	files, errReport := report.Sweep(report.Grid{
		Source:  report.Source{Command: s.command(), Files: s.Designs, Data: []string{resultsName}},
		Designs: g.designs, Keys: g.keys, Points: points,
		Gauges: gauges, Chosen: s.chooses(), ModelOnly: s.ModelOnly,
		Targets: marks.targets != nil, Front: marks.front, Findings: summary.Findings,
	})
	if errReport != nil {
		files = nil
	}
	results := save.File{Path: resultsName, Content: resultsCSV(g.keys, changed, marks, points)}
	summary.Files, err = f.publish(slices.Insert(files, 0, results))
	return summary, cmp.Or(err, errReport)
}

// checkedGrid returns the shard's part of the grid.
func (s Sweep) checkedGrid(ctx context.Context) (g *grid, err error) {
	if s.Plan != "" {
		g, err = readPlan(s.Plan, s.Shard)
	} else {
		g, err = newGrid(s.Designs, s.Set, s.Vary)
	}
	if err != nil {
		return nil, err
	}
	update, wipe := s.Progress("checking " + show.Plural(len(g.points), "point"))
	defer wipe()
	if err := g.check(ctx, s.ModelOnly, update); err != nil {
		return nil, err
	}
	for _, p := range g.points {
		for _, in := range p.inputs {
			if save.Same(in.path, folder(s.Out).path(resultsName)) {
				return nil, fault.Input("--out %s: the sweep reads %s, and would overwrite it; choose another folder",
					s.Out, in.path)
			}
		}
	}
	if s.Plan == "" {
		g.points = s.Shard.of(g.points)
	}
	return g, nil
}

// command returns the words of the command that gives this sweep's figures.
func (s Sweep) command() []string {
	words := slices.Concat([]string{"opsemu", "sweep"}, s.Designs, show.Flags("--set", s.Set))
	for _, v := range s.Vary {
		words = append(words, v.flag(), v.Text)
	}
	words = slices.Concat(words, show.Flags("--metric", s.Metrics), s.markFlags())
	if s.ModelOnly {
		words = append(words, "--model-only")
	}
	return append(words, "--out", s.Out)
}
