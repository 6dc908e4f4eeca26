package inspect

import (
	"context"
	"io"
	"strconv"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/goal"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/traffic"
)

// A port is shown by its number, unless the file gives it a name.
type port int

func (p port) String() string { return "port " + strconv.Itoa(int(p)) }

// ports counts traffic by the port numbers that a file gives.
type ports struct {
	senders, receivers talkers[port]
	inputs, outputs    int
}

func (p *ports) add(input, output int, weight float64) {
	p.senders.add(port(input), weight)
	p.receivers.add(port(output), weight)
	p.inputs, p.outputs = max(p.inputs, input+1), max(p.outputs, output+1)
}

// setPorts takes the file's names of the ports, if it has any.
func (s *Summary) setPorts(p ports, names []string) {
	name := port.String
	if s.Names = names; names != nil {
		name = func(p port) string { return names[p] }
	}
	s.Inputs, s.Outputs = p.inputs, p.outputs
	s.TopTalkers, s.TopReceivers = p.senders.top(name), p.receivers.top(name)
}

func (s *Summary) readTrace(ctx context.Context) (err error) {
	s.Traffic = &traffic.Config{Model: traffic.Trace, File: s.absolute}
	s.Packets, err = s.readStream(ctx, workload.OpenTrace, packetClasses)
	return err
}

func (s *Summary) readFlowList(ctx context.Context) (err error) {
	s.Traffic = &traffic.Config{Model: traffic.FlowList, File: s.absolute}
	job, warnings, err := workload.ReadJob(ctx, s.File, workload.Options{})
	if err != nil {
		return err
	}
	if job == nil {
		s.Flows, err = s.readStream(ctx, workload.OpenFlowList, flowClasses)
		return err
	}
	sizes, used := newSizeMix(flowClasses), ports{}
	for f := range job.All() {
		sizes.add(f.Size)
		used.add(int(f.Input), int(f.Output), float64(f.Size))
	}
	var names []string
	switch job := job.(type) {
	case *demand.Graph:
		s.Waiting, names = len(job.Starts), job.Ports
	case *goal.Program:
		s.Ranks, s.Operations, s.Computing = len(job.Places), len(job.Operations), job.Computing()
		used.inputs, used.outputs = s.Ranks, s.Ranks
	}
	s.Flows, s.Warnings = new(sizes.count), append(s.Warnings, warnings.Texts()...)
	s.setSizes(sizes)
	s.setPorts(used, names)
	s.needsUnit = warnings.Has(workload.UnitInDoubt)
	return nil
}

type opener func(string, workload.Options) (*workload.Stream, error)

// readStream returns the number of rows.
func (s *Summary) readStream(ctx context.Context, open opener, classes []int64) (*int64, error) {
	stream, err := open(s.File, workload.Options{})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	sizes, bursts, overflow := newSizeMix(classes), newBursts(), false
	var used ports
	err = play(ctx, stream, func(p traffic.Packet) {
		sizes.add(p.Size)
		bursts.add(p)
		used.add(p.Input, p.Output, float64(p.Size))
		overflow = overflow || sizes.bytes < 0
	})
	if err != nil {
		return nil, err
	}
	if overflow {
		return nil, fault.Input("%s holds more than the limit of 8 EiB", s.File).
			Advise("check the order of its columns")
	}
	s.setSizes(sizes)
	s.setRates(bursts, stream.Tick())
	if !stream.Hashed() {
		s.setPorts(used, stream.Names())
	}
	s.needsUnit = stream.Warnings().Has(workload.UnitInDoubt)
	s.Duration, s.OutOfOrder = new(s.ReplayDuration), new(stream.OutOfOrder())
	s.Warnings = append(s.Warnings, stream.Warnings().Texts()...)
	return new(sizes.count), nil
}

func play(ctx context.Context, source traffic.Source, each func(traffic.Packet)) error {
	batch := make([]traffic.Packet, 4096)
	for ctx.Err() == nil {
		n, err := source.Read(batch)
		for _, packet := range batch[:n] {
			each(packet)
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
