package engine_test

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/framing"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

const (
	ns         = units.Nanosecond
	packetTime = 120 * ns // of 1500 B at the default rate
)

// A designer draws a small design, one section after another. Most are legal. Its times are multiples of
// 40 ns, so that packets, slots, delays and outages often coincide.
type designer struct {
	opsemu.Design
	t      *rapid.T
	folder string // for the files that the design names
	random *rand.Rand
}

func drawDesign(t *rapid.T, folder, family string) opsemu.Design {
	d := &designer{t: t, folder: folder}
	d.Seed = rapid.Uint64().Draw(t, "seed")
	d.random = rand.New(rand.NewPCG(d.Seed, 0))
	d.Switch = opswitch.Config{Inputs: pick[units.Count](d, 2, 3, 5), Wavelengths: pick[units.Count](d, 1, 2, 3)}
	d.Link.Length = pick(d, 0, units.Delay(50*ns))
	if family == "network" {
		families[pick(d, "bufferless", "delay lines", "recirculating", "output buffer", "shared buffer", "fallback buffer")](d)
	} else {
		families[family](d)
	}
	if d.Switch.Circuit == nil {
		d.drawPacketSwitch()
	}
	if family == "network" {
		d.drawNetwork()
	}
	d.drawRemedies()
	d.drawTraffic()
	if d.sometimes() {
		d.drawClasses()
	}
	for range pick(d, 0, 0, 1, 3) {
		if d.Network != nil {
			break
		}
		from, length := d.time(0, 200), d.time(1, 100)*pick[units.Time](d, 1, 1, 20)
		d.Switch.Outages = append(d.Switch.Outages, opswitch.Outage{Output: units.Count(d.random.IntN(d.outputs())), From: from, To: from + length})
	}
	if d.Network != nil {
		d.Switch.Inputs = 0
	}
	return d.Design
}

func pick[T any](d *designer, choices ...T) T { return rapid.SampledFrom(choices).Draw(d.t, "choice") }

func (d *designer) sometimes() bool { return pick(d, false, false, true) }

func (d *designer) time(least, most int) units.Time {
	return units.Time(rapid.IntRange(least, most).Draw(d.t, "time")) * 40 * ns
}

func (d *designer) outputs() int {
	if d.Switch.Outputs > 0 {
		return int(d.Switch.Outputs)
	}
	return int(d.Switch.Inputs)
}

func (d *designer) write(name, text string) string {
	path := filepath.Join(d.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
	return path
}

var families = map[string]func(*designer){
	"bufferless": (*designer).drawConversion,
	"delay lines": func(d *designer) {
		d.drawLines()
		d.Switch.FDL.Scheduler = pick(d, fdl.Horizon, fdl.VoidFilling)
		d.drawConversion()
	},
	"recirculating": func(d *designer) {
		d.drawLines()
		d.Switch.FDL.Placement, d.Switch.FDL.Loops = fdl.Recirculating, pick[units.Count](d, 1, 2, 10)
		d.Switch.Conversion.Mode = pick(d, opswitch.NoConversion, opswitch.FullConversion)
	},
	"output buffer": func(d *designer) {
		d.drawBuffer()
		d.Switch.Buffer.Overflow = pick(d, opswitch.DropNewest, opswitch.DropOldest, opswitch.Block)
	},
	"input buffer": func(d *designer) {
		d.drawBuffer()
		d.Switch.Buffer.Placement, d.Switch.Buffer.RetryAfter = opswitch.AtInput, d.time(0, 8)
		d.Switch.Buffer.StopAndWait = d.Switch.Buffer.RetryAfter > 0 && d.sometimes()
	},
	"shared buffer": func(d *designer) {
		d.drawBuffer()
		d.Switch.Buffer.Placement = opswitch.Shared
	},
	"fallback buffer": func(d *designer) {
		d.drawBuffer()
		d.Switch.Buffer.Placement, d.Switch.Buffer.Receivers = opswitch.Fallback, new(pick(d, 1, units.Unlimited, 0))
		d.drawConversion()
		if d.sometimes() {
			d.drawLines()
		}
	},
	"voq": func(d *designer) {
		d.drawBuffer()
		d.Switch.Buffer.Placement, d.Switch.Buffer.Scheduler = opswitch.VOQ, pick(d, opswitch.ISLIP, opswitch.PIM, opswitch.MaxWeightQueues)
	},
	"solved circuits": func(d *designer) { d.drawCircuit(pick(d, opswitch.MaxWeight, opswitch.Eclipse)) },
	"network":         nil, // its nodes are of another family
	"rotor":           func(d *designer) { d.drawCircuit(opswitch.Rotor).Routing = pick(d, opswitch.Direct, opswitch.TwoHop) },
	"demand":          func(d *designer) { d.drawCircuit(opswitch.Demand).ControlDelay = d.time(0, 40) },
	"relays": func(d *designer) {
		c := d.drawCircuit(pick(d, opswitch.Rotor, opswitch.Opera, opswitch.Shale))
		c.Routing = pick(d, opswitch.Shortest, opswitch.Spray, opswitch.Earliest)
		switch {
		case c.Schedule == opswitch.Opera:
			d.Switch.Wavelengths = 3
		case c.Schedule == opswitch.Shale && d.Switch.Inputs != 4:
			c.Dimensions = 1
		}
		if d.sometimes() {
			c.ShortFlows = &opswitch.ShortFlows{Below: pick[units.Size](d, 1000, 5000)}
		}
		if d.Switch.Buffer != nil && d.sometimes() {
			d.Switch.Buffer.Placement = opswitch.Shared
		}
	},
	"schedule file": func(d *designer) {
		c := d.drawCircuit(opswitch.FromFile)
		c.Routing = pick(d, opswitch.Direct, opswitch.TwoHop)
		c.File = d.write("schedule.txt", d.schedule(c.Routing))
	},
}

func (d *designer) drawConversion() {
	c := &d.Switch.Conversion
	if c.Mode = pick(d, opswitch.NoConversion, opswitch.FullConversion, opswitch.LimitedConversion); c.Mode == opswitch.NoConversion {
		return
	}
	if c.Mode == opswitch.LimitedConversion {
		c.Range = new(pick[units.Count](d, 1, 0, 5))
	}
	c.Converters, c.SharedBy = new(pick(d, units.Unlimited, 1, 2, 0)), pick(d, opswitch.ByOutput, opswitch.ByNode)
	c.Choice = pick(d, opswitch.OwnIfFree, opswitch.MinGap, opswitch.OwnFirst, opswitch.Random, opswitch.FirstFit, opswitch.Matching)
}

// drawLines gives delays that are whole slots of every length that drawPacketSwitch may choose.
func (d *designer) drawLines() {
	if d.Switch.FDL = (&fdl.Config{}); d.sometimes() {
		d.Switch.FDL.Lines = new(pick[units.Count](d, 3, 1, 0))
		return
	}
	for range pick(d, 1, 2, 4) {
		d.Switch.FDL.Delays = append(d.Switch.FDL.Delays, units.Delay(4*d.time(1, 9)))
	}
}

func (d *designer) drawBuffer() {
	d.Switch.Buffer = &opswitch.Buffer{Packets: pick(d, 3, 6, units.Unlimited), Bytes: pick[units.Size](d, 0, 0, 1500, 4000)}
}

func (d *designer) drawCircuit(schedule opswitch.Schedule) *opswitch.Circuit {
	if d.sometimes() {
		d.drawBuffer()
	}
	d.Framing.Guard = d.time(0, 2)
	d.Framing.Slot = d.Framing.Guard + d.time(3, 20)
	d.Switch.Circuit = &opswitch.Circuit{Schedule: schedule}
	if schedule == opswitch.Demand || schedule == opswitch.MaxWeight || schedule == opswitch.Eclipse {
		d.Switch.Circuit.Anticipate = pick(d, false, true)
	}
	if d.sometimes() {
		d.Switch.Circuit.PacketSwitch = &opswitch.PacketSwitch{Rate: 25e9, Below: pick[units.Size](d, 1000, 5000), Packets: pick(d, 2, units.Unlimited)}
	}
	return d.Switch.Circuit
}

// schedule returns a rotor's rows in random order, some of them twice, among rows that are partly
// dark. With two hops, ports that are two apart may have no circuit of their own.
func (d *designer) schedule(routing opswitch.Routing) string {
	ports := int(d.Switch.Inputs)
	row := func(shift int, lit float64) (text string) {
		for port := range ports {
			if d.random.Float64() < lit {
				text += fmt.Sprint((port+shift)%ports, " ")
			} else {
				text += "-1 "
			}
		}
		return text + "\n"
	}
	var rows []string
	for shift := 1; shift < ports; shift++ {
		if shift != 2 || routing == opswitch.Direct || d.sometimes() {
			rows = append(rows, strings.Repeat(row(shift, 1), pick(d, 1, 2)))
		}
		if d.sometimes() {
			rows = append(rows, row(shift, 0.5))
		}
	}
	d.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return strings.Join(rows, "")
}

// drawPacketSwitch chooses between no slots, slots that hold any packet, and slots that cut some.
func (d *designer) drawPacketSwitch() {
	d.Framing = framing.Config{Slot: pick(d, 0, 160*ns, 0, 40*ns), Guard: pick(d, 0, 8*ns)}
	if d.Switch.Buffer != nil && d.Switch.Buffer.Placement == opswitch.VOQ {
		d.Framing.Slot = cmp.Or(d.Framing.Slot, 160*ns)
	}
	blocks := d.Switch.Buffer != nil && d.Switch.Buffer.Overflow == opswitch.Block
	if d.Framing.Slot != 40*ns && !blocks && d.sometimes() {
		d.Link.Hops = pick[units.Count](d, 2, 4)
		return
	}
	d.Switch.Outputs = pick[units.Count](d, 0, 1, 4)
	if d.sometimes() {
		d.Framing.Fill, d.Framing.Timeout = framing.Pack, new(d.time(0, 12))
	}
}

func (d *designer) drawRemedies() {
	s := &d.Switch
	if s.Circuit == nil && s.Wavelengths == 1 && d.Network == nil && d.Link.Hops == 0 && d.sometimes() {
		s.AWGR = &opswitch.AWGR{Receivers: 2}
	}
	s.Segmentation = s.FDL == nil && s.Buffer == nil && d.Framing.Slot == 0 && pick(d, false, true)
}

func (d *designer) drawTraffic() {
	s, f, c := &d.Switch, &d.Framing, &d.Traffic
	models := []traffic.Model{traffic.Poisson}
	if s.Circuit != nil || f.Slot != 40*ns {
		models = append(models, traffic.OnOff)
	}
	if s.Circuit == nil && f.Slot == 160*ns {
		models = append(models, traffic.Bernoulli)
	}
	if f.Slot == 0 && s.FDL == nil && s.Buffer == nil {
		models = append(models, traffic.Calls)
	}
	if d.Link.Hops == 0 {
		models = append(models, traffic.FromSource, traffic.Flows, traffic.FlowList, traffic.Incast, traffic.AllToAll, traffic.AllReduce)
	}
	switch c.Model = pick(d, models...); c.Model {
	case traffic.FromSource:
		c.Open, c.SkipSelf = play(d.packets(300)...), s.Circuit == nil && d.sometimes()
	case traffic.FlowList:
		var rows strings.Builder
		rows.WriteString("id,input,output,bytes,start_ns,after\n")
		depends, hosts := d.sometimes(), 1
		if d.Network == nil && d.sometimes() {
			hosts = 3
			c.HostsPerPort, c.HostRate = 3, pick[units.Rate](d, 0, 40e9, 300e9)
		}
		for i, p := range d.packets(40) {
			after := ""
			if depends && i > 2 {
				after = fmt.Sprint(d.random.IntN(i))
			}
			fmt.Fprintf(&rows, "%d,%d,%d,%d,%d,%s\n", i, p.Input*hosts+i%hosts, p.Output*hosts+i/2%hosts, 7*int64(p.Size),
				int64(p.Time/ns), after)
		}
		c.File = d.write("flows.txt", rows.String())
	case traffic.AllReduce:
		c.Message, c.Iterations, c.Compute = 20_000, 2, d.time(0, 5)
	case traffic.Incast, traffic.AllToAll:
		if c.Message = pick[units.Size](d, 4000, 100); d.sometimes() {
			c.Period = 30 * packetTime
			d.drawLength()
		}
	default:
		d.drawGenerator()
		d.drawLength()
	}
	if c.Message > 0 || c.File != "" {
		c.Resident = new(d.sometimes())
	}
	if c.Resident != nil || c.Model != traffic.Calls && d.Link.Hops == 0 && d.sometimes() {
		if c.Model != traffic.Trace && d.sometimes() {
			c.Window = pick[units.Size](d, 1, 3500, 6000)
		}
		if whole := f.Slot != 40*ns && f.Fill != framing.Pack; whole && d.sometimes() { // parts of packets can collide for very long
			c.ResendAfter = d.time(1, 40)
		}
	}
	if c.Model != traffic.Calls && d.sometimes() {
		c.Shaper = &traffic.Shaper{Rate: pick[units.Rate](d, 30e9, 90e9), Bucket: 3000, Peak: pick[units.Rate](d, 0, 95e9), Action: pick(d, traffic.Shape, traffic.Police)}
	}
}

func (d *designer) drawGenerator() {
	c := &d.Traffic
	c.Load = pick[units.Ratio](d, 0.7, 0.3, 0.02)
	if c.Destinations = pick(d, traffic.Uniform, traffic.Permutation, traffic.Hotspot); c.Destinations == traffic.Hotspot {
		c.HotShare = new(units.Ratio(0.6))
	}
	switch c.Model {
	case traffic.Calls:
		c.Holding = units.Microsecond
		return
	case traffic.Flows:
		c.File = d.write("sizes.txt", "100 0\n1500 0.5\n20000 1\n")
		return
	case traffic.OnOff:
		c.Burst, c.BurstShape = 4, pick[units.Ratio](d, 0, 2.5)
	}
	sizes := []traffic.SizeDistribution{traffic.Fixed, traffic.IMIX}
	if d.Framing.Slot == 0 || d.Switch.Circuit == nil && c.Model == traffic.Poisson && d.Link.Hops == 0 {
		sizes = append(sizes, traffic.Exponential)
	}
	c.SizeDistribution = pick(d, sizes...)
}

func (d *designer) drawLength() {
	d.Run = opsemu.RunConfig{Packets: 600, Replications: pick[units.Count](d, 3, 1), Warmup: new(d.time(0, 50))}
}

// packets come in clumps at one instant, and now and then after a long silence.
func (d *designer) packets(n int) (packets []traffic.Packet) {
	var now units.Time
	for range n {
		now += []units.Time{0, 0, 0, 40 * ns, 40 * ns, 120 * ns, 7 * ns, 2000 * ns}[d.random.IntN(8)]
		packets = append(packets, traffic.Packet{
			Time: now, Size: []units.Size{1500, 500, 64}[d.random.IntN(3)],
			Input: d.random.IntN(int(d.Switch.Inputs)), Output: d.random.IntN(d.outputs()),
		})
	}
	return packets
}

// A recording is a user's own traffic.Source.
type recording []traffic.Packet

func (r *recording) Read(packets []traffic.Packet) (int, error) {
	n := copy(packets, *r)
	if *r = (*r)[n:]; len(*r) == 0 {
		return n, io.EOF
	}
	return n, nil
}

func play(packets ...traffic.Packet) func() (traffic.Source, error) {
	return func() (traffic.Source, error) { return new(recording(slices.Clone(packets))), nil }
}

// drawClasses splits a generator's load, or puts a steady class beside other traffic.
func (d *designer) drawClasses() {
	c := &d.Traffic
	gold, bulk := traffic.Class{Name: "gold", Priority: pick[units.Count](d, 1, 0)}, traffic.Class{Name: "bulk"}
	if c.Load > 0 {
		gold.Share, bulk.Share = 0.25, 0.75
	} else {
		bulk.Model, bulk.Load = traffic.Poisson, 0.1
		d.Run = opsemu.RunConfig{Packets: d.Run.Packets, Replications: 2, Warmup: new(d.time(0, 50))}
	}
	switch pick(d, "plain", "reserve", "preempt", "offset") {
	case "reserve":
		gold.Priority, gold.Reserve = 1, 1
	case "preempt":
		gold.Priority, gold.Preempt = 1, true
	case "offset":
		gold.Offset = 4 * d.time(1, 5)
	}
	c.Classes = []traffic.Class{gold, bulk}
}

// drawNetwork joins as many nodes as the switch had inputs in a line, with some chords. The first link may be
// doubled, and may fail.
func (d *designer) drawNetwork() {
	nodes := int(d.Switch.Inputs)
	routing := pick(d, network.ECMP, network.Spray, network.Shortest, network.Deflection)
	d.Network = &network.Config{Routing: routing, Metric: pick(d, network.Hops, network.Length)}
	for from := range nodes {
		for to := from + 1; to < nodes; to++ {
			if to == from+1 || d.sometimes() {
				length := pick(d, units.Delay(d.time(1, 30)), 3)
				d.Network.Links = append(d.Network.Links, network.Link{From: fmt.Sprint(from), To: fmt.Sprint(to), Length: length})
			}
		}
	}
	if d.sometimes() {
		d.Network.Links = append(d.Network.Links, d.Network.Links[0])
	}
	if d.sometimes() {
		from := d.time(0, 200)
		d.Network.Outages = []network.Outage{{Link: []string{"0", "1"}, From: from, To: from + d.time(1, 100)}}
		d.Network.RerouteAfter = d.time(0, 20)
	}
	if d.Switch.Buffer == nil && d.sometimes() {
		d.Network.OffsetPerHop = 160 * ns
	}
	d.Link, d.Switch.Outputs = framing.Link{}, 0
	d.Switch.ProcessingTime = d.time(0, 1)
}
