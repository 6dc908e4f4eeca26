// Package departures records what became of each packet, as CSV or as pcapng, and of each flow.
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
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
)

// Records are the paths of the files to write. Either may be empty.
type Records struct{ Departures, Flows string }

// A record is a file in the making. It appears under its name only once the run has ended well.
type record struct {
	path   string
	draft  *save.Draft
	finish func() error
}

// Run runs a design under a runner that only watches its progress, and writes its records.
// If only a record fails, it returns the result too.
func (r Records) Run(ctx context.Context, d opsemu.Design, runner opsemu.Runner) (*opsemu.Result, error) {
	var records []record
	for _, kind := range []struct {
		path, flag string
		extensions []string
		start      func(context.Context, opsemu.Design, *opsemu.Runner, *record) error
	}{
		{r.Departures, "--departures", []string{".csv", ".pcapng"}, startPackets},
		{r.Flows, "--flows", []string{".csv"}, startFlows},
	} {
		if kind.path == "" {
			continue
		}
		if !slices.Contains(kind.extensions, extension(kind.path)) {
			return nil, fault.Input("%s %s: the name chooses the format", kind.flag, kind.path).
				Advise("end it in %s", strings.Join(kind.extensions, " or "))
		}
		draft, err := save.Create(kind.path)
		if err != nil {
			return nil, err
		}
		defer draft.Discard()
		file := record{path: kind.path, draft: draft}
		if err := kind.start(ctx, d, &runner, &file); err != nil {
			return nil, err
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
		packets, err = newRows(file.draft, d.Traffic.Classes != nil)
	} else {
		packets, err = newFrames(file.draft, outputs)
	}
	runner.Departures = func(p opsemu.Departure) error { return save.Failure(file.path, packets.add(p)) }
	file.finish = packets.finish
	return save.Failure(file.path, err)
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
