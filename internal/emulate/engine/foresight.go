package engine

import (
	"cmp"
	"context"
	"io"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
)

// With Foresight, the node has notice of each flow whose start is known. A job gives its own notices.
// This file gives those of flow lists and of repeated collectives.

// foreseeList reads a flow list ahead, and announces the flows that do not start at once.
func (r *replication) foreseeList(ctx context.Context, file File) error {
	source, err := file.Open(r.seed.Replication, r.Shift(file.Lead), r.Until)
	if err != nil {
		return err
	}
	if closer, ok := source.(io.Closer); ok {
		defer closer.Close()
	}
	rows := make([]traffic.Packet, 1024)
	for total := 0; err == nil; {
		var n int
		n, err = source.Read(rows)
		err = cmp.Or(ctx.Err(), err)
		if total += n; total > demand.MaxJobFlows {
			return fault.Key("switch.circuit.anticipate", "traffic.file is past the limit of 10 million flows that can be foreseen").
				Advise("shorten the list, or remove this key")
		}
		for i := range rows[:n] {
			if flow := r.listed(&rows[i]); flow.Foreseen {
				r.intake.wake(rows[i].Input, r.onset()).announce(flow, r.onset())
			}
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// listed returns the flow of a row in a flow list.
func (s *Setup) listed(row *traffic.Packet) wire.FlowStart {
	return wire.FlowStart{
		At: row.Time, Size: row.Size, Input: uint16(row.Input), Output: uint16(row.Output), Class: row.Class,
		Hosts: wire.Hosts{From: row.InputHost, To: row.OutputHost}, Foreseen: s.Foresight && row.Time > s.onset(),
	}
}

// foreseeRound announces the next round of a flow that a collective starts, and marks the flow if the last round did that.
func (p *port) foreseeRound(flow *wire.FlowStart) {
	period := p.Sources[flow.Class].Period
	if !p.Foresight || period == 0 {
		return
	}
	flow.Foreseen = flow.At >= period
	next := *flow
	next.At, next.Input = wire.Later(flow.At, period), uint16(p.input)
	if next.At < p.sourcesUntil() {
		p.announce(next, flow.At)
	}
}
