package traffic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// groups returns the ports of each group of a collective, in the order of its ranks. Without the key,
// all inputs are one group.
func (c *Config) groups(f wire.Fabric) ([][]uint16, error) {
	if c.Groups == nil {
		all := make([]uint16, f.Inputs)
		for port := range all {
			all[port] = uint16(port)
		}
		return [][]uint16{all}, nil
	}
	if len(c.Groups) == 0 {
		return nil, fault.Key("traffic.groups", "the list is empty").Advise("write one such as [[0, 1], [2, 3]], or remove the key")
	}
	groups, ports := make([][]uint16, len(c.Groups)), min(f.Inputs, f.Outputs)
	lastGroup := make([]int, ports) // that each port was seen in, counted from 1
	for i, group := range c.Groups {
		key := fmt.Sprintf("traffic.groups[%d]", i)
		if len(group) < 2 {
			return nil, fault.Key(key, "a group needs two or more ranks").Advise("add ports to it, or remove it")
		}
		for _, port := range group {
			switch {
			case int64(port) >= int64(ports):
				return nil, fault.Key(key, "there is no port %d", port).Advise("write 0 to %d, or enlarge the switch", ports-1)
			case lastGroup[port] == i+1:
				return nil, fault.Key(key, "port %d is in the group twice", port).Advise("keep one")
			}
			lastGroup[port] = i + 1
			groups[i] = append(groups[i], uint16(port))
		}
	}
	return groups, nil
}

// patternOf returns the pattern of the bytes that each input sends to each output. Its loads are the
// picoseconds that those take, until spreadOver makes them shares of a time.
func patternOf(sent []map[uint16]float64, perByte float64) (pattern demand.Pattern) {
	for _, row := range sent {
		outputs := slices.Sorted(maps.Keys(row))
		var weights []float64
		var bytes float64
		for _, output := range outputs {
			weights = append(weights, row[output])
			bytes += row[output]
		}
		pattern = append(pattern, demand.Weighted(bytes*perByte, outputs, weights))
	}
	return pattern
}

func busiest(pattern demand.Pattern) float64 {
	return slices.MaxFunc(pattern, func(a, b demand.Row) int { return cmp.Compare(a.Load, b.Load) }).Load
}

func spreadOver(pattern demand.Pattern, time units.Time) {
	for i := range pattern {
		pattern[i].Load /= float64(time)
	}
}
