package workload

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// ReadJob reads a flow list whose flows may wait for each other: one with an after column, a connection
// matrix of htsim, or a GOAL file. It returns nil for any other, which can be played as a Stream.
func ReadJob(ctx context.Context, path string, o Options) (job demand.Script, warnings fault.Warnings, err error) {
	file, err := table.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	switch connections, goal := file.Begins(connectionsStart), isGoal(file); {
	case (connections || goal) && len(o.Classes) > 1:
		return nil, nil, fault.Input("%s names no classes", path).
			Advise("move its model and file into one class of traffic.classes")
	case connections:
		return readConnections(ctx, path, newPortReader(file, o))
	case goal:
		job, err = readGoal(ctx, path, o)
		return job, nil, err
	}
	r, err := openRows(path, o, flowList)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	if !r.fields[afterAt].Present() {
		return nil, nil, nil
	}
	if !r.fields[idAt].Present() {
		return nil, nil, r.FailAt(r.HeaderLine(), "the after column needs an id column to refer to; add one")
	}
	j := &jobReader{Reader: r.Reader}
	j.readAfter(ctx, r)
	r.checkDecimals()
	j.Ports = r.order
	return j.finish(), r.warnings(), cmp.Or(ctx.Err(), r.Err())
}

// A jobReader builds a graph, and knows the line of each flow.
type jobReader struct {
	*table.Reader
	demand.Graph
	lines []int32
}

func (j *jobReader) add(name string, at units.Time, p traffic.Packet) (flow int32) {
	if len(j.Flows) == demand.MaxJobFlows {
		j.Fail("the job is past the limit of 10 million flows; shorten it")
	}
	flow = int32(len(j.Flows))
	j.Flows = append(j.Flows, wire.FlowStart{
		At: at, Size: p.Size, ID: uint32(flow), Input: uint16(p.Input), Output: uint16(p.Output), Class: p.Class,
		Hosts: wire.Hosts{From: p.InputHost, To: p.OutputHost},
	})
	j.Graph.Names, j.lines = append(j.Graph.Names, name), append(j.lines, int32(j.Line()))
	return flow
}

// readAfter gives each flow that waits a trigger of its own, which all those that it waits for must fire.
func (j *jobReader) readAfter(ctx context.Context, r *rows) {
	var afters []string
	flows := map[string]int32{}
	for ctx.Err() == nil {
		at, p, ok := r.next()
		if !ok {
			break
		}
		id := string(r.Text(r.fields[idAt]))
		start, ok := at.Sub(table.Instant{})
		if earlier, taken := flows[id]; taken {
			j.Fail("the id %.40q is on line %d already; give each flow its own", id, j.lines[earlier])
		} else if id == "" || strings.ContainsAny(id, " \t") {
			j.Fail("the id %.40q cannot be named in after; write one word or number", id)
		} else if !ok || start < 0 {
			j.Fail("the start is out of range; with an after column, give one from 0 to 100 days")
		}
		flows[id] = j.add(id, start, p)
		afters = append(afters, string(r.Text(r.fields[afterAt])))
	}
	for flow, after := range afters {
		ids := slices.Compact(slices.Sorted(strings.FieldsSeq(after)))
		if len(ids) == 0 || after == "-" {
			continue
		}
		trigger := int32(len(j.Triggers))
		j.Triggers = append(j.Triggers, demand.Trigger{Count: int32(len(ids))})
		j.Starts = append(j.Starts, demand.Tie{Flow: int32(flow), Trigger: trigger})
		for _, id := range ids {
			cause, known := flows[id]
			if !known {
				j.FailAt(int(j.lines[flow]), "after names the id %.40q, which no flow has; mend it, "+
					"and put spaces between ids", id)
			}
			j.Fires = append(j.Fires, demand.Tie{Flow: cause, Trigger: trigger})
		}
	}
}

// finish puts the ties in order, and refuses flows that would not start even if none lost a packet.
func (j *jobReader) finish() *demand.Graph {
	if j.Err() != nil {
		return nil
	}
	slices.SortStableFunc(j.Fires, func(a, b demand.Tie) int { return int(a.Flow - b.Flow) })
	slices.SortStableFunc(j.Starts, func(a, b demand.Tie) int { return int(a.Trigger - b.Trigger) })
	job, started := j.Play(1), &dryRun{}
	job.Begin(started)
	for i := 0; i < len(started.ids); i++ {
		job.Complete(started.ids[i:i+1], 0)
	}
	causes, first := map[uint32]uint32{}, -1
	for flow, cause := range job.Waiting() {
		causes[flow.ID] = cause
		if first < 0 {
			first = int(flow.ID)
		}
	}
	if first >= 0 {
		j.refuseStall(uint32(first), causes)
	}
	return &j.Graph
}

// A dryRun is an agenda that only notes which flows a graph starts.
type dryRun struct {
	demand.Agenda
	ids []uint32
}

func (d *dryRun) Start(flow wire.FlowStart, _ uint32) { d.ids = append(d.ids, flow.ID) }

// refuseStall follows the flows that wait, each to its cause, until one comes round again or has none.
func (j *jobReader) refuseStall(flow uint32, causes map[uint32]uint32) {
	for seen := map[uint32]bool{}; !seen[flow]; flow = causes[flow] {
		if _, waits := causes[causes[flow]]; !waits {
			j.FailAt(int(j.lines[flow]), "flow %.40q would never start, since its trigger is not fired often enough; "+
				"mend the trigger, or the flows that fire it", j.Graph.Names[flow])
			return
		}
		seen[flow] = true
	}
	j.FailAt(int(j.lines[flow]), "flow %.40q waits for flow %.40q, in a cycle of dependencies that leads back to it; "+
		"remove one of them", j.Graph.Names[flow], j.Graph.Names[causes[flow]])
}

// FlowsOf returns a script's flows as a source, for a survey. It must be closed.
func FlowsOf(job demand.Script) traffic.Source {
	next, stop := iter.Pull(job.All())
	return flowSource{next, stop}
}

type flowSource struct {
	next func() (wire.FlowStart, bool)
	stop func()
}

func (s flowSource) Read(packets []traffic.Packet) (int, error) {
	for n := range packets {
		f, ok := s.next()
		if !ok {
			return n, io.EOF
		}
		packets[n] = traffic.Packet{Time: f.At, Size: f.Size, Input: int(f.Input), Output: int(f.Output), Class: f.Class}
	}
	return len(packets), nil
}

func (s flowSource) Close() error {
	s.stop()
	return nil
}
