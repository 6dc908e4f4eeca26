package workload

import (
	"math"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/topo"
)

// A nodeIndex finds the ports of a network's endpoints. The zero value has none.
type nodeIndex struct {
	names    []string // by port
	byName   map[string]int
	byNumber map[int64]int // those whose names are whole numbers

	// Where only some names are numbers, a file must not use numbers in both ways.
	usedName, usedPosition bool
}

func indexNodes(g *topo.Graph) (index nodeIndex) {
	if g == nil {
		return index
	}
	index.byName, index.byNumber = map[string]int{}, map[int64]int{}
	for port, node := range g.Endpoints {
		name := g.Nodes[node].Name
		index.names, index.byName[name] = append(index.names, name), port
		if number, ok := wholeNumber(name); ok {
			index.byNumber[number] = port
		}
	}
	return index
}

func wholeNumber(text string) (int64, bool) {
	value, ok := parseNumber(text)
	return int64(value), ok && value == math.Trunc(value) && math.Abs(value) < 1<<53
}

// endpoint returns the first host of the node that a file names. A number that names none is a position among
// the endpoints, unless all their names are numbers.
func (r *portReader) endpoint(side string, cell []byte) int {
	n := &r.nodes
	port, named := n.byName[string(cell)]
	if named && len(n.byNumber) == 0 {
		return port * r.HostsPerPort
	}
	number, isNumber := wholeNumber(string(cell))
	if isNumber && !named {
		port, named = n.byNumber[number]
	}
	switch {
	case isNumber && r.HostsPerPort > 1: // hosts have no names
		return r.exists(side, number, len(n.names))
	case named:
		n.usedName = n.usedName || isNumber && number != int64(port)
	case len(cell) == 0:
		r.Fail("the %s is missing; fill it in, or put # before the row", side)
	case isNumber && len(n.byNumber) < len(n.names) && 0 <= number && number < int64(len(n.names)):
		port, n.usedPosition = int(number), true
	default:
		r.Fail("the %s %.40q is no endpoint of the network; write the name of one, such as %.40q", side, cell,
			keys.Nearest(string(cell), n.names))
	}
	if n.usedName && n.usedPosition {
		r.Fail("the file has numbers that name nodes, and others that could only count them; write names throughout")
	}
	return port * r.HostsPerPort
}
