package compare

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/topology"
	"opsemu.example/opsemu/units"
)

// A side is the ports that send, or those that receive, and the key that sets their number.
type side struct {
	key   string
	count units.Count
}

// ports are what a design's packets go between: a switch's inputs and outputs, or a network's endpoints.
type ports struct {
	sides     [2]side
	connected bool // every port reaches every other
}

func portsOf(d opsemu.Design) (ports, error) {
	if d.Network == nil {
		inputs := side{"switch.inputs", d.Switch.Inputs}
		outputs := side{"switch.outputs", cmp.Or(d.Switch.Outputs, d.Switch.Inputs)}
		return ports{[2]side{inputs, outputs}, true}, nil
	}
	graph, _, err := topology.Build(keys.WithDefaults(*d.Network), units.Time(d.Link.Length), d.Framing.Slot)
	if err != nil {
		return ports{}, err
	}
	endpoints := side{"network.endpoints", units.Count(len(graph.Endpoints))}
	return ports{[2]side{endpoints, endpoints}, graph.Connected()}, nil
}

// matchPorts refuses designs whose packets cannot go between the same ports.
func matchPorts(designs []opsemu.Design, paths []string) error {
	hasSwitch := slices.ContainsFunc(designs, func(d opsemu.Design) bool { return d.Network == nil })
	var first ports
	for i, d := range designs {
		own, err := portsOf(d)
		if err != nil {
			return fmt.Errorf("%s: %w", paths[i], err)
		}
		if i == 0 {
			first = own
		}
		if hasSwitch && !own.connected {
			return fault.Key(paths[i]+": network",
				"some of its endpoints cannot reach others, so it cannot see the same arrivals as a single switch").
				Advise("join them, or use sweep, which needs no pairing")
		}
		for s, side := range own.sides {
			if wanted := first.sides[s].count; side.count != wanted {
				return fault.Key(paths[i]+": "+side.key,
					"this design has %d and %s has %d, and each packet names its ports, so the two cannot see the same arrivals",
					side.count, paths[0], wanted).Advise("make them equal, or use sweep, which needs no pairing")
			}
		}
	}
	return nil
}
