package inspect

import (
	"context"
	"fmt"
	"io"
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/topology"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

func (s *Summary) readSchedule(context.Context) error {
	ports, wavelengths, err := workload.ScheduleShape(s.File)
	if err != nil {
		return err
	}
	var slots wire.CircuitSlots
	if err := workload.ReadSchedule(s.File, ports, wavelengths, &slots); err != nil {
		return err
	}
	s.Inputs, s.Outputs, s.Wavelengths, s.Slots = ports, ports, wavelengths, len(slots.Rows)
	joined := map[[2]int]bool{}
	for _, row := range slots.Rows {
		for i, peer := range row {
			if peer >= 0 {
				joined[[2]int{i / wavelengths, peer}] = true
			}
		}
	}
	s.Pairs = len(joined)
	if slots.Lengths != nil && !slices.Contains(slots.Lengths, 0) {
		s.Duration = new(units.Seconds(0))
		for _, length := range slots.Lengths {
			*s.Duration += length.Seconds()
		}
	}
	return nil
}

func (s *Summary) readTopology(context.Context) error {
	draft, err := topology.Read(s.File, "")
	if err != nil {
		return err
	}
	const anyLength = 1
	g, warnings, err := topology.Build(network.Config{File: s.File}, anyLength, 0)
	if err != nil {
		return err
	}
	s.Nodes, s.Warnings = len(g.Nodes), append(s.Warnings, warnings.Texts()...)
	for _, node := range g.Nodes {
		s.Names = append(s.Names, node.Name)
	}
	for _, f := range g.Fibres {
		if f.OneWay || f.From < f.To {
			s.Links++
		}
	}
	s.LongestRoute, _ = g.Longest()
	for _, link := range draft.Links {
		if link.Delay == 0 && !link.AtOnePlace {
			s.Unmeasured++
		}
	}
	return nil
}

// writeStructure says how a design names a schedule or a topology.
func (s *Summary) writeStructure(w io.Writer) {
	const paste = "\nTo use it, paste this into a design:\n\n"
	switch s.Kind {
	case workload.KindSchedule:
		fmt.Fprintf(w, paste+"switch:\n  inputs: %d\n  wavelengths: %d\n  circuit:\n    schedule: file\n    file: %q\n",
			s.Inputs, s.Wavelengths, s.absolute)
	case kindTopology:
		fmt.Fprintf(w, paste+"network:\n  file: %q\n", s.absolute)
		if s.Unmeasured > 0 {
			fmt.Fprintf(w, "link:\n  length: 10km   # of the %s that the file gives none\n",
				counted(int64(s.Unmeasured), "link"))
		}
	}
}
