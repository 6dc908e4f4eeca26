// Package inspect says what a capture or a workload file holds, and how to replay it.
package inspect

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/input/topology"
	"opsemu.example/opsemu/internal/input/workload"
)

const (
	kindCapture  workload.Kind = "pcap"
	kindTopology workload.Kind = "topology"
)

const choices = "pcap, trace, flow-sizes, flow-list, matrix, departures, schedule or topology"

var readers = map[workload.Kind]func(*Summary, context.Context) error{
	kindCapture:             (*Summary).readCapture,
	workload.KindTrace:      (*Summary).readTrace,
	workload.KindFlowList:   (*Summary).readFlowList,
	workload.KindFlowSizes:  (*Summary).readFlowSizes,
	workload.KindMatrix:     (*Summary).readMatrix,
	workload.KindDepartures: (*Summary).readDepartures,
	workload.KindSchedule:   (*Summary).readSchedule,
	kindTopology:            (*Summary).readTopology,
}

// File reads a whole file, as the kind that as names. If as is empty, the content must show the kind.
func File(ctx context.Context, path, as string) (*Summary, error) {
	s := &Summary{File: path, Kind: workload.Kind(strings.ToLower(as)), Warnings: []string{}}
	var err error
	// A design's paths count from the design's folder, which could be anywhere.
	if s.absolute, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if err := pool.Await(ctx, func() error { return s.read(ctx) }); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Summary) read(ctx context.Context) (err error) {
	if s.Kind == "" {
		if s.Kind, err = detect(s.File); err != nil {
			return err
		}
	}
	read, ok := readers[s.Kind]
	if !ok {
		return fault.Input("--as %q is not a kind of file", string(s.Kind)).Advise("choose %s", choices)
	}
	return read(s, ctx)
}

func detect(path string) (workload.Kind, error) {
	if isCapture(path) {
		return kindCapture, nil
	}
	kinds, err := workload.Detect(path)
	if (len(kinds) == 0 || slices.Equal(kinds, []workload.Kind{workload.KindMatrix})) && topology.Shows(path, len(kinds) > 0) {
		kinds, err = append(kinds, kindTopology), nil
	}
	switch {
	case err != nil:
		return "", err
	case len(kinds) == 0:
		return "", fault.Input("%s is no capture, and reads as no kind of workload; to learn what is wrong with it, "+
			"add --as with one of %s", path, choices)
	case len(kinds) > 1:
		return "", fault.Input("%s is ambiguous: no header names its columns", path).Advise("add %s", flags(kinds))
	}
	return kinds[0], nil
}

// isCapture leaves it to the text reader to say why a file cannot be read.
func isCapture(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 4096)
	n, _ := io.ReadFull(file, head)
	return capture.Sniff(head[:n])
}

// interrupted looks at ctx once in many rows.
func interrupted(ctx context.Context, rows int64) error {
	if rows%4096 != 0 {
		return nil
	}
	return ctx.Err()
}

func flags(kinds []workload.Kind) string {
	var each []string
	for _, kind := range kinds {
		each = append(each, "--as "+string(kind))
	}
	return strings.Join(each, " or ")
}
