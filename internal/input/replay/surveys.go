package replay

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/pcap"
	"opsemu.example/opsemu/traffic"
)

// Surveys remembers the surveys of files, so that the points of a sweep or a search read each file
// once. Any goroutine may use it. A nil one remembers nothing.
type Surveys struct{ byReading sync.Map }

type remembered struct {
	lock   sync.Mutex
	file   os.FileInfo // as it was when surveyed; nil before
	survey Survey
}

// clockTick is the coarsest clock of a file system. A file that was written more recently could
// change again, and keep its time.
const clockTick = 2 * time.Second

// Take surveys a job, or else the files' source, unless the same file has been read alike before.
func (s *Surveys) Take(ctx context.Context, f Files, job demand.Script, occupancy Occupancy) (Survey, error) {
	if job != nil {
		player := f.player()
		player.Source = workload.FlowsOf(job)
		return Take(ctx, player, occupancy)
	}
	file, err := os.Stat(f.Traffic.File)
	if s == nil || f.Graph != nil || err != nil || time.Since(file.ModTime()) < clockTick {
		return f.survey(ctx, occupancy)
	}
	entry, _ := s.byReading.LoadOrStore(f.Traffic.File+f.Reading(), new(remembered))
	r := entry.(*remembered)
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.file != nil && os.SameFile(r.file, file) && r.file.Size() == file.Size() &&
		r.file.ModTime().Equal(file.ModTime()) {
		return r.survey, nil
	}
	survey, err := f.survey(ctx, occupancy)
	if err == nil {
		r.file, r.survey = file, survey
	}
	return survey, err
}

// survey takes a capture to be in order of time, as most are, and starts again if it is not.
func (f Files) survey(ctx context.Context, occupancy Occupancy) (Survey, error) {
	hopeful := f
	hopeful.Repairs = pcap.AssumeSorted()
	if survey, err := hopeful.surveyAndRepair(ctx, occupancy); !errors.Is(err, pcap.ErrUnsorted) {
		return survey, err
	}
	return f.surveyAndRepair(ctx, occupancy)
}

// surveyAndRepair reads the source once, and a capture that turns out to need repairs once more with them.
func (f Files) surveyAndRepair(ctx context.Context, occupancy Occupancy) (Survey, error) {
	player, err := f.Open(true)
	if err != nil {
		return Survey{}, err
	}
	survey, err := Take(ctx, player, occupancy)
	survey.Repairs = f.Repairs
	capture, ok := player.Source.(*pcap.Reader)
	if !ok || err != nil || player.Own {
		return survey, err
	}
	if f.Traffic.PortsBy != traffic.ByCopies { // copies start at random moments of the file
		survey.Marks = capture.Marks()
	}
	if !f.Repairs.Needed() {
		if f.Repairs = capture.Repairs(f.Traffic.Load > 0); f.Repairs.Needed() {
			return f.surveyAndRepair(ctx, occupancy)
		}
		survey.Repairs = f.Repairs
	}
	return survey, err
}
