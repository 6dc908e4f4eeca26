package workload

import (
	"cmp"
	"fmt"
	"strings"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// Options describe the switch that a file is read for, and how to read it. With no Inputs, any port is accepted.
type Options struct {
	Inputs, Outputs int
	Seed            uint64 // keys the hash that gives ports to rows without them
	Wavelengths     int    // 0 accepts any

	TimeUnit     string     // of times that carry none; "" for the format's own
	Overhead     units.Size // added to each packet
	HostsPerPort int        // 0 is 1
	PacketSize   units.Size // into which flows are cut; 0 is 1500 B
	PacketTime   units.Time // of such a packet; 0 is that at 100 Gb/s

	Classes map[string]uint8 // that a row may name, in small letters; nil without classes
	Lead    uint8            // the class of rows that name none
	Graph   *topo.Graph      // of a network; its endpoints are the ports
}

// UnitInDoubt is the kind of warning with which a file is read for no switch, where a run would refuse it.
const UnitInDoubt fault.Kind = "assumed-unit"

// A portReader turns the cells of a file into ports.
type portReader struct {
	*table.Reader
	*Options
	names map[string]int // on a single switch; nil if the ports are numbers
	order []string       // in which names were first seen

	nodes     nodeIndex
	positions bool // numbers are ports, even on a network
	doubts    fault.Warnings
}

func newPortReader(file *table.Reader, o Options) portReader {
	o.HostsPerPort = max(o.HostsPerPort, 1)
	o.PacketSize = cmp.Or(o.PacketSize, 1500)
	o.PacketTime = cmp.Or(o.PacketTime, 120*units.Nanosecond)
	return portReader{Reader: file, Options: &o, nodes: indexNodes(o.Graph)}
}

// doubtUnit refuses a file whose unit of time is in doubt. Without a switch no key could settle that,
// so it only warns.
func (r *portReader) doubtUnit(line int, format string, args ...any) {
	const remedy = "set traffic.time_unit to s, ms, us, ns or ps"
	if cause := fmt.Sprintf(format, args...); r.Inputs > 0 {
		r.FailAt(line, "%s; %s", cause, remedy)
	} else {
		r.doubts.Add(UnitInDoubt, "traffic.time_unit", "%s: line %d: %s", r.Path(), line, cause).Advise("for a run, %s", remedy)
	}
}

// learn looks at the first row. Under a header, two words there mean that the ports have names.
func (r *portReader) learn(input, output table.Field) {
	isName := func(f table.Field) bool { return len(r.Text(f)) > 0 && !r.IsNumber(f) }
	if r.HeaderLine() != 0 && isName(input) && isName(output) {
		r.names = map[string]int{}
	}
}

// host reads a host of a side that has this many ports, or any number if count is 0. Without
// HostsPerPort, each port is one host.
func (r *portReader) host(f table.Field, count int) int {
	switch {
	case r.Graph != nil && !r.positions:
		return r.endpoint(f.Name, r.Text(f))
	case r.names != nil:
		return r.named(f, cmp.Or(count, maxPorts))
	}
	return r.exists(f.Name, r.Int(f), count)
}

func (r *portReader) exists(side string, host int64, count int) int {
	switch port := host / int64(r.HostsPerPort); {
	case host < 0 && count == 0:
		r.Fail("the %s %d is negative; count ports from 0", side, host)
	case host < 0 || count > 0 && port >= int64(count):
		r.Fail("%s %d does not exist: the switch has %[1]ss 0 to %[3]d; count ports from 0, enlarge the switch, "+
			"or see traffic.hosts_per_port", side, host, count*r.HostsPerPort-1)
	default:
		return int(host)
	}
	return 0
}

func (r *portReader) named(f table.Field, count int) int {
	name := r.Text(f)
	host, known := r.names[string(name)]
	switch {
	case known:
	case len(name) == 0:
		r.Fail("the %s is missing; fill it in, or put # before the row", f.Name)
	default:
		host = len(r.order)
		r.names[string(name)], r.order = host, append(r.order, string(name))
	}
	if host/r.HostsPerPort >= count {
		r.Fail("the %s %.40q would be port %d, and the switch has %d; enlarge the switch", f.Name, name, host, count)
		return 0
	}
	return host
}

// place gives a packet the ports of two hosts, and the hosts' places at those ports.
func (r *portReader) place(p *traffic.Packet, from, to int) {
	p.Input, p.InputHost = from/r.HostsPerPort, uint16(from%r.HostsPerPort)
	p.Output, p.OutputHost = to/r.HostsPerPort, uint16(to%r.HostsPerPort)
	r.checkRoute(p.Input, p.Output)
}

// checkRoute refuses a pair of ports that a network does not join.
func (r *portReader) checkRoute(input, output int) {
	if r.Graph != nil && r.Err() == nil && !r.Graph.Reaches(input, output) {
		r.Fail("%v", r.Graph.NoRoute(input, output))
	}
}

// numbering says how names became ports, if they did.
func (r *portReader) numbering(path string) (warnings fault.Warnings) {
	if len(r.order) == 0 {
		return nil
	}
	var first []string
	for port, name := range r.order[:min(len(r.order), 4)] {
		first = append(first, fmt.Sprintf("%.40q is %d", name, port))
	}
	warnings.Add("numbered-nodes", "", "%s: its %d nodes are numbered in order of first appearance: %s",
		path, len(r.order), strings.Join(first, ", "))
	return warnings
}
