// Package departures records the first replication in files: its packets, its flows, its series, and
// the fates of a capture's frames.
package departures

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Records are the paths of the files to write. Any may be empty.
type Records struct {
	Departures, Flows, Series, Frames string
	Interval                          units.Time // of the series; 0 lets the run choose
}

// A File is a record that was asked for.
type File struct {
	Flag, Path string
	extensions []string
	start      func(context.Context, opsemu.Design, *opsemu.Runner, *record) error
}

// Files returns the records that have a path.
func (r Records) Files() []File {
	return slices.DeleteFunc([]File{
		{"--departures", r.Departures, []string{".csv", ".pcapng"}, startPackets},
		{"--flows", r.Flows, []string{".csv"}, startFlows},
		{"--series", r.Series, []string{".csv"}, startSeries},
		{"--frames", r.Frames, []string{".pcapng"}, startFrames},
	}, func(f File) bool { return f.Path == "" })
}

// Check refuses a record that would overwrite an input or another record, or whose name gives no format.
func (r Records) Check(design string, inputs []string) error {
	if r.Interval != 0 && r.Series == "" {
		return fault.Input("--interval is that of --series").Advise("add --series FILE.csv")
	}
	files := r.Files()
	for i, f := range files {
		if slices.ContainsFunc(inputs, func(input string) bool { return save.Same(input, f.Path) }) {
			return fault.Input("%s %s: the run of %s reads that file", f.Flag, f.Path, design).Advise("choose another name")
		}
		for _, other := range files[:i] {
			if save.SamePlace(f.Path, other.Path) {
				return fault.Input("%s and %s both name %s", f.Flag, other.Flag, f.Path).Advise("give each a file of its own")
			}
		}
		if !slices.Contains(f.extensions, extension(f.Path)) {
			return fault.Input("%s %s: the name chooses the format", f.Flag, f.Path).
				Advise("end it in %s", strings.Join(f.extensions, " or "))
		}
	}
	return nil
}

// A record is a file in the making. It appears under its name only once the run has ended well.
type record struct {
	path    string
	draft   *save.Draft
	finish  func() error
	discard func() // any other file that it needed; may be nil
}

// Run runs a design under a runner that only watches its progress, and writes its records.
// If only a record fails, it returns the result too.
func (r Records) Run(ctx context.Context, d opsemu.Design, runner opsemu.Runner) (*opsemu.Result, error) {
	var records []record
	runner.Interval = r.Interval
	for _, kind := range r.Files() {
		draft, err := save.Create(kind.Path)
		if err != nil {
			return nil, err
		}
		defer draft.Discard()
		file := record{path: kind.Path, draft: draft}
		if err := kind.start(ctx, d, &runner, &file); err != nil {
			return nil, err
		}
		if file.discard != nil {
			defer file.discard()
		}
		records = append(records, file)
	}
	result, err := runner.Run(ctx, d)
	if err != nil {
		return nil, err
	}
	for _, file := range records {
		if n := result.Window.Replications; n > 1 {
			result.Warn(fault.Warning{
				Kind: "first-replication", Key: "run.replications",
				Text:   fmt.Sprintf("%s holds only the first of %d replications.", file.path, n),
				Remedy: "Set run.replications to 1 to record all packets.",
			})
		}
		if err := save.Failure(file.path, file.finish()); err != nil {
			return result, err
		}
		if err := file.draft.Seal(); err != nil {
			return result, err
		}
	}
	for _, file := range records {
		if err := file.draft.Commit(); err != nil {
			return result, err
		}
	}
	return result, nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// A format takes packets in order of their Time.
type format interface {
	add(opsemu.Departure) error
	finish() error
}

func startPackets(ctx context.Context, d opsemu.Design, runner *opsemu.Runner, file *record) error {
	outputs := int(cmp.Or(d.Switch.Outputs, d.Switch.Inputs))
	if d.Network != nil {
		predicted, err := opsemu.Predict(ctx, d)
		if err != nil {
			return err
		}
		outputs = predicted.Endpoints()
	}
	var packets format
	var err error
	if extension(file.path) == ".csv" {
		_, captured := captureOf(d)
		packets, err = newRows(file.draft, d.Traffic.Classes != nil, captured)
	} else {
		packets, err = newFrames(file.draft, outputs)
	}
	watch(runner, func(p opsemu.Departure) error { return save.Failure(file.path, packets.add(p)) })
	file.finish = packets.finish
	return save.Failure(file.path, err)
}

// watch gives the departures to one more function.
func watch(runner *opsemu.Runner, more func(opsemu.Departure) error) {
	earlier := runner.Departures
	if runner.Departures = more; earlier != nil {
		runner.Departures = func(p opsemu.Departure) error { return cmp.Or(earlier(p), more(p)) }
	}
}

// captureOf returns the section that plays a design's capture, if it has exactly one.
func captureOf(d opsemu.Design) (section traffic.Config, found bool) {
	captures := slices.DeleteFunc(d.Traffic.Members(), func(m part.Member[traffic.Config]) bool {
		return m.Section.Model != traffic.Pcap
	})
	if len(captures) != 1 {
		return section, false
	}
	return captures[0].Section, true
}

func startSeries(_ context.Context, _ opsemu.Design, runner *opsemu.Runner, file *record) error {
	number := func(s units.Seconds) string { return strconv.FormatFloat(float64(s), 'f', -1, 64) }
	runner.Series = func(row opsemu.Interval) error {
		wait := ""
		if row.LatQ != nil {
			wait = strconv.FormatFloat(float64(*row.LatQ), 'g', -1, 64)
		}
		_, err := fmt.Fprintf(file.draft, "%s,%d,%d,%d,%s,%d\n",
			number(row.Time), row.Offered, row.OfferedBytes, row.Dropped, wait, row.Backlog)
		return save.Failure(file.path, err)
	}
	file.finish = func() error { return nil }
	_, err := fmt.Fprintln(file.draft, "time,offered,offered_bytes,dropped,lat_q,backlog")
	return err
}

func startFlows(_ context.Context, _ opsemu.Design, runner *opsemu.Runner, file *record) error {
	table := csv.NewWriter(file.draft)
	runner.Flows = func(f opsemu.Flow) error { return save.Failure(file.path, table.Write(flowRow(f))) }
	file.finish = func() error {
		table.Flush()
		return table.Error()
	}
	return table.Write([]string{"id", "input", "output", "bytes", "start", "finish", "class", "slowdown"})
}

func flowRow(f opsemu.Flow) []string {
	var start, finish, slowdown string
	if f.Start != nil {
		start = string(appendSeconds(nil, *f.Start))
	}
	if f.Finish != nil {
		finish = string(appendSeconds(nil, *f.Finish))
		slowdown = strconv.FormatFloat(float64(f.Slowdown), 'g', 7, 64)
	}
	return []string{
		show.Cell(f.ID), strconv.Itoa(f.Input), strconv.Itoa(f.Output), strconv.FormatInt(int64(f.Size), 10),
		start, finish, f.Class, slowdown,
	}
}
