package topology

import (
	"cmp"
	"strings"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

// perMetre is the picoseconds that light takes through a metre of fibre, as in units.Delay.
const perMetre = 4897

var delayColumn = table.Column{Names: strings.Fields("delay latency"), Measure: table.Time, Optional: true}

// lengthColumn takes the unit of lengths that carry none.
func lengthColumn(unit network.LengthUnit) table.Column {
	return table.Column{
		Names:   strings.Fields("length distance dist len km linklength fiberlength fibrelength"),
		Measure: table.Length, Unit: string(cmp.Or(unit, network.Kilometres)), Optional: true,
	}
}

// lengths reads the length or the delay of each link of a file.
type lengths struct {
	*table.Reader
	length, delay table.Field
	bare          int // lengths without a unit
	bareDelays    int // that gave way to a length
}

// read returns the row's delay, and whether the row gives one.
func (l *lengths) read() (delay units.Time, given bool) {
	hasDelay, hasLength := len(l.Text(l.delay)) > 0, len(l.Text(l.length)) > 0
	var picoseconds float64
	switch asTime := table.Duration(l.length.Index); {
	case hasDelay && (l.delay.Stated || l.HasUnit(l.delay)):
		picoseconds = l.Float(l.delay) * float64(units.Second)
	case hasDelay && !hasLength:
		l.Fail("the delay has no unit; name one after it or in its heading, as in delay_ms")
	case !hasLength:
		return 0, false
	case l.HasUnit(l.length) && l.IsNumber(asTime):
		picoseconds = l.Float(asTime) * float64(units.Second)
	default:
		picoseconds = l.Float(l.length) * perMetre
		if !l.length.Stated && !l.HasUnit(l.length) {
			l.bare++
		}
		if hasDelay {
			l.bareDelays++
		}
	}
	if picoseconds < 0 || picoseconds > float64(3600*units.Second) {
		l.failRange()
		return 0, false
	}
	return wire.Picoseconds(picoseconds), true
}

func (l *lengths) failRange() {
	l.Fail("the link's length is out of range; give one above 0, and no more than an hour's delay")
}

// warnings takes the unit that the design gives, and that which the file implies.
func (l *lengths) warnings(given, implied network.LengthUnit) (warnings fault.Warnings) {
	if l.bare > 0 && given == "" && implied == "" {
		warnings.Add("assumed-length", "network.length_unit", "%s: %d lengths have no unit, and are read as kilometres", l.Path(), l.bare).
			Advise("set network.length_unit to km or m")
	}
	if l.bare == 0 && given != "" {
		warnings.Add("idle-length-unit", "network.length_unit", "%s has no length without a unit, so network.length_unit has no effect", l.Path()).
			Advise("remove the key")
	}
	if l.bareDelays > 0 {
		warnings.Add("bare-delays", "network.file", "%s: %d delays have no unit, so the lengths are used", l.Path(), l.bareDelays).
			Advise("to use the delays, name them as in delay_ms")
	}
	return warnings
}
