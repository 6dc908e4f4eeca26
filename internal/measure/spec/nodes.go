package spec

import (
	"cmp"
	"fmt"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	opswitch "opsemu.example/opsemu/switch"
)

// OverridePath returns where the switch keys of an override stand.
func OverridePath(i int) string { return fmt.Sprintf("network.overrides[%d].switch", i) }

// Overridden returns the switch section of the nodes of an override, with its defaults. It also
// returns the keys that do not apply to them.
func (d *Design) Overridden(i int) (opswitch.Config, []keys.Idle) {
	override := d.Network.Overrides[i]
	inherited := keys.WithDefaults(d.Switch) // a copy that shares no section
	for _, key := range override.Unset {
		keys.Clear(&inherited, key)
	}
	node := keys.Inherit(override.Switch, inherited)
	if node.FDL != nil && node.FDL.Scheduler == "" && d.Offsets() {
		node.FDL = new(*node.FDL)
		node.FDL.Scheduler = fdl.VoidFilling
	}
	node = keys.WithDefaults(node)
	idle := node.Prune()
	return node, idle
}

// validateNodes checks the switch section, and in a network each variant of it.
func (d *Design) validateNodes() error {
	if d.Network == nil {
		return d.Switch.Validate()
	}
	validate := func(node opswitch.Config) error {
		node.Inputs = 2 // each has as many as its fibres
		return node.Validate()
	}
	if err := cmp.Or(d.Network.Validate(), validate(d.Switch)); err != nil {
		return err
	}
	for i := range d.Network.Overrides {
		node, idle := d.Overridden(i)
		for _, key := range append(idle, keys.Idle{Path: "switch.outages", Needs: "without a network section"}) {
			if keys.IsSet(&d.Network.Overrides[i], key.Path) {
				return fault.Under(key.Refuse(), "switch", OverridePath(i))
			}
		}
		if err := validate(node); err != nil {
			return fault.Under(err, "switch", OverridePath(i))
		}
	}
	return nil
}
