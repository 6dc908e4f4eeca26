package pcap

import (
	"fmt"
	"math"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/traffic"
)

const (
	codePoints = 64
	notIP      = codePoints // the place in a classifier of frames without a DSCP
	unclaimed  = math.MaxUint8
)

// A classifier gives the class of each code point.
type classifier [codePoints + 1]uint8

// newClassifier returns nil if there are no classes.
func newClassifier(classes [][]uint8) (*classifier, error) {
	if len(classes) == 0 {
		return nil, nil
	}
	if len(classes) >= unclaimed {
		return nil, fault.Key("traffic.classes", "there are %d", len(classes)).Advise("keep fewer")
	}
	owners, rest := map[int]uint8{}, uint8(unclaimed)
	for class, points := range classes {
		key := fmt.Sprintf("traffic.classes[%d].dscp", class)
		if len(points) == 0 && rest != unclaimed {
			return nil, fault.Key(key, "only one class can take the rest").
				Advise("give this one code points, such as [46]")
		} else if len(points) == 0 {
			rest = uint8(class)
		}
		for _, point := range points {
			if point >= codePoints {
				return nil, fault.Key(key, "%d is no code point", point).Advise("write 0 to 63")
			}
			if owner, taken := owners[int(point)]; taken && int(owner) != class {
				return nil, fault.Key(key, "%d belongs to traffic.classes[%d] already", point, owner).Advise("keep one")
			}
			owners[int(point)] = uint8(class)
		}
	}
	var c classifier
	for point := range c {
		c[point] = rest
	}
	for point, class := range owners {
		c[point] = class
	}
	return &c, nil
}

// classify gives the packets their classes.
func (t *timeline) classify(records []capture.Record, packets []traffic.Packet) error {
	for i := range records {
		point := notIP
		if records[i].IP {
			point = int(records[i].DSCP)
		}
		packets[i].Class = t.classes[point]
		if t.classes[point] != unclaimed {
			continue
		}
		what := fmt.Sprint("DSCP ", point)
		if point == notIP {
			what = "no IP header"
		}
		return fault.Input("%s: record %d has %s, so no class takes it", t.path, records[i].Number, what).Advise("add a class without dscp, which takes the rest")
	}
	return nil
}
