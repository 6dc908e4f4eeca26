package spec

import (
	"slices"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/traffic"
)

const steady = "when traffic.model is a steady generator, not a file or a message that plays once"

// scopes lists the keys whose effect depends on another section, and those of the run section.
// Each part lists its other keys itself.
var scopes = []keys.Scope[Design]{
	{Keys: "traffic.skip_self framing.gaps framing.header", Needs: "without switch.circuit",
		Applies: func(d *Design) bool { return d.Switch.Circuit == nil }},
	{Keys: "traffic.skip_self switch.inputs switch.outputs switch.outages", Needs: "without a network section",
		Applies: func(d *Design) bool { return d.Network == nil }},
	{Keys: "run.packets run.precision run.max_packets", Needs: steady,
		Applies: func(d *Design) bool { return !d.Traffic.Traits().Once }},
	{Keys: "run.packets run.duration", Needs: "when no class plays once beside steady ones, " +
		"for such a run lasts until it is done",
		Applies: func(d *Design) bool { return !d.Mixed() }},
	{Keys: "run.replications", Needs: "when traffic.model is a steady generator or pcap",
		Applies: func(d *Design) bool {
			return !d.Traffic.Traits().Once || d.Run.Replications == 1 || d.Traffic.Model == traffic.Pcap
		}},
	{Keys: "run.packets", Needs: "without run.duration",
		Applies: func(d *Design) bool { return d.Run.Duration == 0 }},
}

// withDefaults returns a copy that has every key that applies, and the keys that do not.
func (d Design) withDefaults() (Design, []keys.Idle) {
	if lines := d.Switch.FDL; lines != nil && lines.Scheduler == "" && d.Offsets() {
		d.Switch.FDL = new(*lines)
		d.Switch.FDL.Scheduler = fdl.VoidFilling
	}
	d = keys.WithDefaults(d)
	idle := slices.Concat(d.Switch.Prune(), d.Framing.Prune(), d.Traffic.Prune())
	if d.Network != nil {
		idle = append(idle, d.Network.Prune()...)
	}
	idle = append(idle, keys.Prune(&d, "", scopes)...)
	return d, idle
}

// IdleKeys returns the keys that are set and have no effect.
func (d Design) IdleKeys() (set []keys.Idle) {
	_, idle := d.withDefaults()
	for _, key := range idle {
		listed := slices.ContainsFunc(set, func(k keys.Idle) bool { return k.Path == key.Path })
		if !listed && keys.IsSet(&d, key.Path) {
			set = append(set, key)
		}
	}
	return set
}

// Applies reports whether a key would have an effect if it were set.
func (d Design) Applies(path string) bool {
	_, idle := d.withDefaults()
	return !slices.ContainsFunc(idle, func(k keys.Idle) bool { return keys.Within(path, k.Path) })
}
