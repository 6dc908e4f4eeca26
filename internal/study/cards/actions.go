package cards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/fdl"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A remedy is one way to take an action. It makes some changes, and may also move a key as little
// as it must.
type remedy struct {
	changes  []string
	key      string
	from, to float64                    // a value that fails, and the farthest to try
	helps    func(opsemu.Contract) bool // whether moving the key can mend that
}

func anything(opsemu.Contract) bool     { return true }
func congestion(c opsemu.Contract) bool { return c.Name != opsemu.GuardContract }
func contention(c opsemu.Contract) bool { return c.Name == opsemu.ContentionContract }
func loss(c opsemu.Contract) bool       { return strings.HasSuffix("."+c.Figure, ".loss") }

// after returns remedies that first make some other changes.
func after(changes []string, remedies []remedy) (joined []remedy) {
	for _, r := range remedies {
		r.changes = slices.Concat(changes, r.changes)
		joined = append(joined, r)
	}
	return joined
}

// How far a search goes.
const (
	deepestCut   = 1e-4 // of a load or a rate
	mostLines    = 4096
	mostChannels = 4096
	mostPlaces   = 1 << 20
	mostBytes    = 1e10
)

// rateLimit lowers the load. Messages have none, so it shapes those.
func rateLimit(r *opsemu.Result) []remedy {
	s, t := r.Design.Switch, r.Design.Traffic
	cut := func(key string, from float64, helps func(opsemu.Contract) bool, changes ...string) []remedy {
		return []remedy{{changes, key, from, from * deepestCut, helps}}
	}
	switch rho := r.Metrics[opsemu.Rho].Measured; {
	case t.Load > 0:
		return cut("traffic.load", float64(t.Load), congestion)
	case t.Classes != nil && t.File == "":
		var remedies []remedy
		for _, class := range t.Classes {
			if class.Load > 0 {
				remedies = append(remedies, cut(classKey(class, "load"), float64(class.Load), congestion)...)
			}
		}
		return remedies
	case t.Message == 0 && rho != nil: // a file or a matrix has a load of its own
		return cut("traffic.load", *rho*float64(len(r.Outputs))/float64(len(r.Inputs)), congestion)
	case t.Shaper == nil:
		return cut("traffic.shaper.rate", float64(s.Rate), contention, fmt.Sprint("traffic.shaper.bucket=", t.Size))
	case t.Shaper.Action == traffic.Shape: // a stricter policer would drop more
		return cut("traffic.shaper.rate", float64(t.Shaper.Rate), contention)
	}
	return nil
}

// scaleOut adds to what the switch has, or else gives it lines or converters.
func scaleOut(d opsemu.Design) (remedies []remedy) {
	s := d.Switch
	add := func(key string, from, to float64, helps func(opsemu.Contract) bool, changes ...string) {
		if from < to {
			remedies = append(remedies, remedy{changes, key, from, to, helps})
		}
	}
	if s.AWGR != nil {
		add("switch.awgr.receivers", float64(s.AWGR.Receivers), float64(s.Inputs), congestion)
	}
	if b := s.Buffer; b != nil {
		helps := loss // longer queues only add delay, unless full ones hold up the inputs
		if b.Overflow == opswitch.Block {
			helps = congestion
		}
		if b.Receivers != nil {
			add("switch.buffer.receivers", float64(*b.Receivers), mostChannels, loss)
		}
		if b.Packets > 0 {
			add("switch.buffer.packets", float64(b.Packets), mostPlaces, helps)
		}
		if b.Bytes > 0 {
			add("switch.buffer.bytes", float64(b.Bytes), mostBytes, helps)
			add("switch.buffer.packets", float64(b.Packets), mostPlaces, helps, "switch.buffer.bytes=null")
		}
		return remedies
	}
	channels := cmp.Or(float64(s.Inputs*s.Wavelengths), mostChannels) // a network's nodes differ
	if pool := s.Conversion.Converters; pool != nil {
		add("switch.conversion.converters", float64(*pool), channels, contention)
	}
	var lines units.Count
	if s.FDL != nil && s.FDL.Lines != nil {
		lines = *s.FDL.Lines
	}
	add("switch.fdl.lines", float64(lines), mostLines, loss)
	if s.Wavelengths > 1 && s.Conversion.Mode == opswitch.NoConversion {
		add("switch.conversion.converters", 0, channels, contention, "switch.conversion.mode=full")
	}
	return remedies
}

// enlargeGuard needs no search, since the guard budget gives the least guard that passes. The slot
// grows with its guards, and delay lines with the slot.
func (c Case) enlargeGuard() []remedy {
	f, needed := c.Failed.Design.Framing, c.Failed.Bounds.TGuardNeeded
	if needed == nil || needed.Time() <= f.Guard {
		return nil
	}
	changes := []string{fmt.Sprint("framing.guard=", needed.Time())}
	if f.Slot == 0 {
		return []remedy{{changes: changes}}
	}
	slot := f.Slot + units.Time(max(f.Gaps, 1))*(needed.Time()-f.Guard)
	changes = append(changes, fmt.Sprint("framing.slot=", slot))
	stretch := func(delay units.Delay) string { return ((units.Time(delay) + f.Slot/2) / f.Slot * slot).String() }
	switch lines := c.Design.Switch.FDL; {
	case lines == nil:
	case lines.Step > 0:
		changes = append(changes, "switch.fdl.step="+stretch(lines.Step))
	case len(lines.Delays) > 0:
		var delays []string
		for _, delay := range lines.Delays {
			delays = append(delays, stretch(delay))
		}
		changes = append(changes, "switch.fdl.delays=["+strings.Join(delays, ",")+"]")
	}
	return []remedy{{changes: changes}}
}

// reschedule keeps the hardware, and uses it in another way.
func reschedule(d opsemu.Design) (remedies []remedy) {
	add := func(changes ...string) { remedies = append(remedies, remedy{changes: changes}) }
	const demand, twoHop = "switch.circuit.schedule=demand", "switch.circuit.routing=two-hop"
	switch lines, c := d.Switch.FDL, d.Switch.Circuit; {
	case lines != nil && lines.Scheduler != fdl.VoidFilling:
		add("switch.fdl.scheduler=void-filling")
	case c == nil:
	case c.Schedule == opswitch.Demand:
		add("switch.circuit.schedule=rotor", twoHop)
	case c.Routing == opswitch.TwoHop:
		add(demand, "switch.circuit.routing=direct")
	default:
		add(demand)
		add(twoHop)
	}
	return remedies
}

// bypass keeps as many hops as it can.
func bypass(d opsemu.Design) []remedy {
	return []remedy{{key: "link.hops", from: float64(max(d.Link.Hops, 1)), to: 1, helps: anything}}
}

func classKey(class traffic.Class, key string) string {
	return "traffic.classes[" + class.Name + "]." + key
}

// prioritize puts the class that fails above all others. If that is not enough, it reserves as
// little for it as will do.
func prioritize(r *opsemu.Result) []remedy {
	classes, unmet := r.Design.Traffic.Classes, r.Unmet()
	i := slices.IndexFunc(classes, func(class traffic.Class) bool {
		return slices.ContainsFunc(unmet, func(c opsemu.Contract) bool {
			return contention(c) && strings.HasPrefix(c.Figure, class.Name+".")
		})
	})
	if i < 0 || len(classes) < 2 {
		return nil
	}
	byPriority := func(a, b traffic.Class) int { return cmp.Compare(a.Priority, b.Priority) }
	class, rival := classes[i], slices.MaxFunc(slices.Concat(classes[:i], classes[i+1:]), byPriority)
	var first []string
	if class.Priority <= rival.Priority {
		first = []string{fmt.Sprint(classKey(class, "priority"), "=", int64(rival.Priority+1))}
	}
	most := min(r.Design.Switch.Traits().Reservable-1, mostPlaces)
	remedies := []remedy{{changes: first}}
	if int(class.Reserve) < most {
		remedies = append(remedies, remedy{first, classKey(class, "reserve"), float64(class.Reserve), float64(most), loss})
	}
	return remedies
}
