package plan

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/traffic"
)

// PortTimes adds up the channel time that a file asks of each port, as one run plays it.
type PortTimes struct {
	plan                *Plan
	occupancy           replay.Occupancy
	inputs, outputs     []float64  // picoseconds; the outputs by receiver
	hosts, packetSwitch *sideTimes // nil if there are none
	home, routed        int64      // packets or flows that stay at their own port, and the others, where some may stay
}

// NewPortTimes returns an empty sum, or nil unless the plan's traffic is one file.
func NewPortTimes(p *Plan) *PortTimes {
	if p.File == nil || len(p.Members) > 1 {
		return nil
	}
	s := &p.Setup
	t := &PortTimes{plan: p, inputs: make([]float64, s.Inputs), outputs: make([]float64, s.Outputs*p.Node.Receivers)}
	t.occupancy = p.occupancy(&p.Members[0])
	if hosts := s.Hosts.PerPort; hosts > 0 {
		t.hosts = newSideTimes(HostLink, s.Hosts.PerByte, s.Inputs*hosts, s.Outputs*hosts)
	}
	if p.electronicBelow() > 0 {
		t.packetSwitch = newSideTimes(PacketSwitchLink, wire.PerByte(p.Node.ElectronicRate), s.Inputs, s.Outputs)
	}
	return t
}

// Add charges packets or flows to their ports.
func (t *PortTimes) Add(_ int, packets []traffic.Packet) {
	hosts, below := t.plan.Setup.Hosts.PerPort, t.plan.electronicBelow()
	node, skipsSelf := &t.plan.Node, t.plan.Setup.Sources[0].SkipSelf
	if t.hosts == nil && below == 0 && !skipsSelf && node.Receivers == 1 && t.occupancy.Plain() {
		t.addPlain(packets)
		return
	}
	for i := range packets {
		packet := &packets[i]
		if t.hosts != nil {
			t.hosts.add(packet.Input*hosts+int(packet.InputHost), packet.Output*hosts+int(packet.OutputHost), packet.Size)
		}
		stays := skipsSelf && packet.Input == packet.Output
		if stays {
			t.home++
		} else {
			t.routed++
		}
		if packet.Size < below && packet.Input != packet.Output {
			t.packetSwitch.add(packet.Input, packet.Output, packet.Size)
			continue
		}
		time := t.occupancy.Of(packet.Size)
		t.inputs[packet.Input] += time
		if !stays {
			t.outputs[node.Receiver(packet.Input, packet.Output)] += time
		}
	}
}

// addPlain is Add for packets that each hold one input and one output, as most captures' do.
func (t *PortTimes) addPlain(packets []traffic.Packet) {
	timing, inputs, outputs := &t.occupancy.Timing, t.inputs, t.outputs
	for i := range packets {
		time := float64(timing.Hold(uint32(packets[i].Size)))
		inputs[packets[i].Input] += time
		outputs[packets[i].Output] += time
	}
}

// OutputLoad returns the load on each channel of the busiest output. Until the file has been played
// it is the mean over all outputs.
func (t *PortTimes) OutputLoad() float64 {
	p, busiest := t.plan, slices.Max(t.outputs)
	if busiest == 0 && !p.Setup.Sources[0].SkipSelf && p.Run.Duration == 0 {
		busiest = p.File.Occupancy / float64(len(t.outputs))
	}
	return t.load(busiest)
}

// SideLink returns the load on the busiest link of a host or a packet switch. Until the file has been
// played it is the mean over all hosts.
func (t *PortTimes) SideLink() LinkLoad {
	p := t.plan
	busiest := t.hosts.busiest(t.span()).Heavier(t.packetSwitch.busiest(t.span()))
	if h := t.hosts; h != nil && busiest.Load == 0 && p.Run.Duration == 0 {
		return LinkLoad{HostLink, p.File.Bytes * h.perByte / float64(min(len(h.sent), len(h.received))) / t.span()}
	}
	return busiest
}

// span returns the picoseconds over which the file is played.
func (t *PortTimes) span() float64 {
	p := t.plan
	return float64(min(p.File.Last, p.Setup.Until)-p.File.First) + p.Hold
}

// load returns the load per channel of a port that is asked for so much channel time.
func (t *PortTimes) load(picoseconds float64) float64 {
	return picoseconds / float64(t.plan.Setup.Wavelengths) / t.span()
}

// Warnings tell, after a run, how the way in which a file fell on the ports has shaped the figures.
func (t *PortTimes) Warnings() fault.Warnings {
	warnings := t.overloads()
	if t.hosts == nil && t.home > t.routed/100 {
		warnings.Add("own-port", "traffic.file", "The switch never sees %.0f%% of the file, which is for its own port. "+
			"That counts as delivered with no wait, and so lowers loss and lat_q.", 100*float64(t.home)/float64(t.home+t.routed)).
			Advise("For figures of the switch alone, leave that traffic out of the file.")
	}
	return warnings
}

// overloads warns of a file's busiest input and output if they were asked for more than they can carry.
func (t *PortTimes) overloads() (warnings fault.Warnings) {
	p := t.plan
	if p.File.Packets < 100 || p.File.Last == p.File.First {
		return nil
	}
	remedy := "Lower traffic.load or traffic.speedup, or spread the traffic over more ports."
	if p.Traffic.PortsBy != "" && p.Traffic.PortsBy != traffic.ByCopies {
		remedy = "Set traffic.ports_by to flow or copies, or lower traffic.load."
		if p.Traffic.PortsBy == traffic.ByFlow {
			remedy = "Set traffic.ports_by to copies, or lower traffic.load."
		}
	}
	for _, side := range []struct {
		name, effect string
		times        []float64
		perPort      int
	}{
		{"Input", "Its packets queue before the switch and reach it evenly spaced", t.inputs, 1},
		{"Output", "No switch can carry that", t.outputs, p.Node.Receivers},
	} {
		busiest, total := slices.Max(side.times), 0.0
		for _, time := range side.times {
			total += time
		}
		if load := t.load(busiest); load > 1.02 {
			warnings.Add("port-overloaded", "traffic.load", "%s %d gets %.0f%% of the file, "+
				"which is %.3g times its rate. %s, so the figures describe how the file was mapped to ports more than "+
				"the switch.", side.name, slices.Index(side.times, busiest)/side.perPort, 100*busiest/total, load, side.effect).
				Advise("%s", remedy)
		}
	}
	return warnings
}
