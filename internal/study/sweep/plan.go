package sweep

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/study/slurm"
)

// A plan is what the tasks of a job array run: a line with a planHead, then a planPoint on each.
// It holds the designs themselves, because their files may be edited while the job waits.
type (
	planHead struct {
		Format int      `json:"format"`
		Keys   []string `json:"keys"`
	}
	planPoint struct {
		Name   string    `json:"name"`
		Values []string  `json:"values"`
		Design keys.Tree `json:"design"`
	}
)

// writeJob writes a plan of the points and a script that runs it, and returns the job.
func (f folder) writeJob(varied []string, points []*point, tasks int) (job slurm.Array, err error) {
	out, err := filepath.Abs(string(f))
	if err != nil {
		return job, err
	}
	// A job that is still queued keeps its own files.
	tasks, sum := min(tasks, len(points)), sha256.New()
	for _, p := range points {
		io.WriteString(sum, p.hash)
	}
	stem := filepath.Join(out, "slurm", fmt.Sprintf("%x-%d", sum.Sum(nil)[:4], tasks))
	program, err := copyProgram(filepath.Dir(stem))
	if err != nil {
		return job, err
	}
	if err := writePlan(stem+".jsonl", varied, points); err != nil {
		return job, err
	}
	command := []string{program, "sweep", "--plan", stem + ".jsonl", "--out", out}
	if points[0].modelOnly {
		command = append(command, "--model-only")
	}
	job = slurm.Array{Path: stem + ".sh", Tasks: tasks, Command: append(command, "--shard")}
	return job, save.Files(save.File{Path: job.Path, Content: job.Script()})
}

// copyProgram keeps the running program in a folder, and returns the copy's path. The original may be
// rebuilt while the job waits, and under "go run" it is deleted on exit.
func copyProgram(folder string) (string, error) {
	original, err := os.Executable()
	if err != nil {
		return "", err
	}
	code, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(code)
	path := filepath.Join(folder, fmt.Sprintf("build-%x", sum[:4]), "opsemu")
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", save.Failure(path, err)
	}
	if _, err := os.Stat(path); err != nil {
		if err := save.Files(save.File{Path: path, Content: code}); err != nil {
			return "", err
		}
	}
	return path, save.Failure(path, os.Chmod(path, 0o755))
}

func writePlan(path string, varied []string, points []*point) error {
	draft, err := save.Create(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	save.JSONLine(draft, planHead{format, varied}) // Commit reports its error
	for _, p := range points {
		d, err := p.design()
		if err != nil {
			return err
		}
		d.Sweep = nil
		tree, err := keys.TreeOf(d)
		if err != nil {
			return err
		}
		if err := save.JSONLine(draft, planPoint{p.name, p.values, tree}); err != nil {
			return save.Failure(path, err)
		}
	}
	return draft.Commit()
}

// readPlan returns a shard's points of a plan.
func readPlan(path string, shard Shard) (*grid, error) {
	refuse := func(cause any) error {
		return fault.Input("cannot read the plan %s: %v", path, cause).Advise("run sweep with --slurm again")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, refuse(err)
	}
	defer file.Close()
	lines := json.NewDecoder(file)
	var head planHead
	if err := lines.Decode(&head); err != nil || head.Format != format {
		return nil, refuse(fmt.Sprint("it is no plan of format ", format))
	}
	g := &grid{keys: head.Keys}
	for i := 0; ; i++ {
		var line json.RawMessage
		if err := lines.Decode(&line); err == io.EOF {
			return g, nil
		} else if err != nil {
			return nil, refuse(err)
		}
		if !shard.has(i) {
			continue
		}
		p, err := parsePlanPoint(line)
		if err != nil {
			return nil, refuse(err)
		}
		if len(p.values) != len(head.Keys) {
			return nil, refuse(fmt.Sprintf("line %d lacks a value for each key", i+2))
		}
		g.points = append(g.points, p)
	}
}

// parsePlanPoint refuses any key that this program does not know.
func parsePlanPoint(line []byte) (*point, error) {
	var p planPoint
	strict := json.NewDecoder(bytes.NewReader(line))
	strict.DisallowUnknownFields()
	strict.UseNumber()
	if err := strict.Decode(&p); err != nil {
		return nil, err
	}
	var d opsemu.Design
	err := keys.Decode(p.Design, &d)
	return &point{name: p.Name, values: p.Values, design: func() (opsemu.Design, error) { return d, nil }}, err
}
