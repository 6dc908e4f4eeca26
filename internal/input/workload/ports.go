package workload

import (
	"cmp"
	"fmt"
	"strings"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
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

	Classes map[string]uint8 // that a row may name, in small letters; nil without classes
	Lead    uint8            // the class of rows that name none
	Graph   *topo.Graph      // of a network; its endpoints are the ports
}

// A portReader turns the cells of a file into ports.
type portReader struct {
	*table.Reader
	*Options
	names map[string]int // nil if the ports are numbers
	order []string       // in which names were first seen
}

// learn looks at the first row. Under a header, two words there mean that the ports have names.
func (r *portReader) learn(input, output table.Field) {
	isName := func(f table.Field) bool { return len(r.Text(f)) > 0 && !r.IsNumber(f) }
	if r.HeaderLine() == 0 || !isName(input) || !isName(output) {
		return
	}
	r.names = map[string]int{}
	for port := 0; r.Graph != nil && port < len(r.Graph.Endpoints); port++ {
		r.names[r.Graph.Nodes[r.Graph.Endpoints[port]].Name] = port
	}
}

// port reads a port of a side that has this many, or any number if count is 0.
func (r *portReader) port(f table.Field, count int) int {
	if r.names != nil {
		return r.named(f, cmp.Or(count, maxPorts))
	}
	return r.exists(f.Name, r.Int(f), count)
}

func (r *portReader) exists(side string, host int64, count int) int {
	switch port := host / int64(max(r.HostsPerPort, 1)); {
	case host < 0 && count == 0:
		r.Fail("the %s %d is negative; count ports from 0", side, host)
	case host < 0 || count > 0 && port >= int64(count):
		r.Fail("%s %d does not exist: the switch has %[1]ss 0 to %[3]d; count ports from 0, enlarge the switch, "+
			"or see traffic.hosts_per_port", side, host, count*max(r.HostsPerPort, 1)-1)
	default:
		return int(port)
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
	case r.Graph != nil:
		r.Fail("the %s %.40q is no endpoint of the network; spell it as the network does", f.Name, name)
	default:
		host = len(r.order)
		r.names[string(name)], r.order = host, append(r.order, string(name))
	}
	if host/max(r.HostsPerPort, 1) >= count {
		r.Fail("the %s %.40q would be port %d, and the switch has %d; enlarge the switch", f.Name, name, host, count)
		return 0
	}
	return host / max(r.HostsPerPort, 1)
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
