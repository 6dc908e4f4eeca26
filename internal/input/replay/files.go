package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/pcap"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Files are the files that a traffic section names, as one switch reads them.
type Files struct {
	Traffic traffic.Config
	Fabric  wire.Fabric
	Seed    uint64
	Graph   *topo.Graph  // nil for a single switch
	Repairs pcap.Repairs // of a capture, from its survey

	Lead    uint8           // the class of its packets, unless the file says
	Classes []traffic.Class // all of the design's, if the file's packets are in several
	Own     []uint8         // those several
}

// Tables are the files that are read whole before a run: a matrix, a distribution of flow sizes, a job.
type Tables struct {
	demand.Files
	Traffic  traffic.Config // with the choices that the files settled
	Warnings fault.Warnings
}

// ReadTables reads those that the section names.
func (f Files) ReadTables(ctx context.Context) (tables Tables, err error) {
	tables.Traffic = f.Traffic
	var warnings fault.Warnings
	switch t := &f.Traffic; t.Model {
	case traffic.Flows:
		warnings, err = tables.readFlowSizes()
	case traffic.FlowList:
		tables.Script, warnings, err = workload.ReadJob(ctx, t.File, f.options())
		if err != nil && ctx.Err() == nil {
			err = fault.At("traffic.file", err)
		}
	}
	if err == nil && f.Traffic.MatrixFile != "" {
		var matrix workload.Matrix
		matrix, err = workload.ReadMatrix(f.Traffic.MatrixFile, f.options())
		tables.Matrix, tables.Warnings = matrix.Entries, matrix.Warnings
		if err != nil {
			err = fault.At("traffic.matrix_file", err)
		}
	}
	tables.Warnings = append(tables.Warnings, warnings...)
	return tables, err
}

func (tables *Tables) readFlowSizes() (warnings fault.Warnings, err error) {
	t := &tables.Traffic
	sizes, err := workload.ReadFlowSizes(t.File)
	if err != nil {
		return nil, fault.At("traffic.file", err)
	}
	if sizes.InPackets() && t.FileUnit != traffic.InPackets {
		return nil, fault.Key("traffic.file_unit", "the header of %s says that its sizes count packets", t.File).
			Advise("write packets")
	}
	if sizes.Steps() {
		t.Interpolation = cmp.Or(t.Interpolation, traffic.Step)
	}
	t.Interpolation = cmp.Or(t.Interpolation, traffic.Linear)
	tables.FlowSizes = sizes
	return sizes.Warnings(t.Interpolation == traffic.Step, t.FileUnit == traffic.InPackets), nil
}

func (f Files) options() workload.Options {
	t := &f.Traffic
	o := workload.Options{
		Inputs: f.Fabric.Inputs, Outputs: f.Fabric.Outputs, Wavelengths: f.Fabric.Wavelengths, Seed: f.Seed, Graph: f.Graph,
		TimeUnit: string(t.TimeUnit), Overhead: t.Overhead, HostsPerPort: int(t.HostsPerPort), Lead: f.Lead,
		PacketSize: t.Size, PacketTime: wire.Picoseconds(float64(t.Size) * f.Fabric.PerByte),
	}
	if f.Own != nil {
		o.Classes = map[string]uint8{}
	}
	for _, class := range f.Own {
		o.Classes[strings.ToLower(f.Classes[class].Name)] = class
	}
	return o
}

// FlowIDs returns the names that a flow list with no script gives its flows, in order of play, if it gives any.
func (f Files) FlowIDs() ([]string, error) {
	if f.Traffic.Model == traffic.FlowList {
		return workload.FlowIDs(f.Traffic.File, f.options())
	}
	return nil, nil
}

// Open returns the packets or flows of a replayed model, mapped to the switch's ports. A survey
// needs no ports, and is spared the work of finding them.
func (f Files) Open(survey bool) (*Player, error) {
	t := &f.Traffic
	player := f.player()
	var err error
	switch t.Model {
	case traffic.Trace:
		player.Start, player.End = t.Start, t.End
		player.Source, err = workload.OpenTrace(t.File, f.options())
	case traffic.FlowList:
		player.Source, err = workload.OpenFlowList(t.File, f.options())
	case traffic.Pcap:
		player.Classes, player.Overhead = f.classesInOrder(), t.Overhead
		player.Sound = true
		player.Source, err = pcap.Open(t.File, f.captureOptions(survey))
	default:
		player.Classes, player.Own = f.classesInOrder(), true
		player.Source, err = t.Open()
		return player, err
	}
	if err != nil {
		return nil, fault.At("traffic.file", err)
	}
	return player, nil
}

func (f Files) player() *Player {
	player := &Player{Fabric: f.Fabric, Largest: math.MaxUint32, Speedup: 1, Until: wire.Never}
	if f.Traffic.Model == traffic.FlowList {
		player.Largest = 1 << 50
	}
	return player
}

// classesInOrder returns the class for each number that a capture or a program's source may give.
func (f Files) classesInOrder() []uint8 {
	if f.Own == nil {
		return []uint8{f.Lead}
	}
	return f.Own
}

func (f Files) captureOptions(survey bool) pcap.Options {
	t := &f.Traffic
	options := pcap.Options{Inputs: 1, Outputs: 1, MaxGap: t.MaxGap, MTU: t.MTU, Decapsulate: t.Decapsulate, Repairs: f.Repairs}
	options.Start, options.End = t.Start, t.End
	for _, class := range f.Own {
		var points []uint8
		for _, point := range f.Classes[class].DSCP {
			points = append(points, uint8(point))
		}
		options.Classes = append(options.Classes, points)
	}
	if !survey {
		options.Inputs, options.Outputs = f.Fabric.Inputs, f.Fabric.Outputs
		options.Wavelengths = f.Fabric.Wavelengths
		options.PortsBy, options.Hosts = t.PortsBy, t.Hosts
		options.Seed, options.Flows = f.Seed, true
	}
	return options
}

// Reading returns all that a survey of the file depends on, besides the file's bytes.
func (f Files) Reading() string {
	t := &f.Traffic
	return fmt.Sprint(t.Model, t.Size, t.Load > 0, t.PortsBy == traffic.ByCopies, f.Fabric, f.captureOptions(true), f.options())
}

// Conversations reads a capture again to name some of its conversations, by their flows, and to count
// their packets whose played times are measured. If measured is nil, all are.
func (f Files) Conversations(ctx context.Context, flows []uint32, measured func(units.Time) bool) (map[uint32]*pcap.Conversation, error) {
	if len(flows) == 0 {
		return nil, nil
	}
	options := f.captureOptions(true)
	if f.Traffic.PortsBy == traffic.ByCopies {
		options = f.captureOptions(false)
	}
	options.Watch = pcap.NewWatchlist(flows)
	options.Watch.Alone = measured == nil
	source, err := pcap.Open(f.Traffic.File, options)
	if err != nil {
		return nil, fault.At("traffic.file", err)
	}
	defer source.Close()
	packets := make([]traffic.Packet, 1024)
	for err == nil {
		var n int
		n, err = source.Read(packets)
		for i := range packets[:n] {
			if c := options.Watch.Find(packets[i].Flow); c != nil && (measured == nil || measured(packets[i].Time)) {
				c.Packets++
			}
		}
		err = cmp.Or(err, ctx.Err())
	}
	if err != io.EOF {
		return nil, err
	}
	return options.Watch.Conversations, nil
}

// Replication returns the files as a replication reads them. Each after the first hashes the hosts
// of a capture to ports afresh.
func (f Files) Replication(index int) Files {
	if index > 0 && f.Traffic.Model == traffic.Pcap {
		draws := random.Seed{Design: f.Seed, Replication: index}.Stream(random.Routes, 0)
		f.Seed = draws.Uint64()
	}
	return f
}
