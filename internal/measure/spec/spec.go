// Package spec holds the sections of a design that decide a run. It checks them, each by itself and
// against each other, and fills in their defaults. It opens no file.
package spec

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu/framing"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
)

// Design is the sections that decide a run, under the names that a design file gives them.
type Design struct {
	Seed      uint64          `json:"seed"`
	Switch    opswitch.Config `json:"switch"`
	Network   *network.Config `json:"network"`
	Framing   framing.Config  `json:"framing"`
	Link      framing.Link    `json:"link"`
	Traffic   traffic.Config  `json:"traffic"`
	Run       RunConfig       `json:"run"`
	Contracts *Limits         `json:"contracts"`

	Derived map[string]string `json:"-"` // it decides nothing, and no model needs to know of it
}

// Complete checks a design whose keys are each within their limits. It returns the design with the
// defaults that apply.
func (d Design) Complete() (Design, error) {
	if idle := d.IdleKeys(); len(idle) > 0 {
		return d, idle[0].Refuse()
	}
	if err := cmp.Or(d.validateNodes(), d.Framing.Validate(), d.Link.Validate(), d.Traffic.Validate()); err != nil {
		return d, err
	}
	d, _ = d.withDefaults()
	if d.Run.Method == Rare {
		d.Run.Precision = cmp.Or(d.Run.Precision, rarePrecision)
	}
	return d, cmp.Or(d.checkClashes(), d.checkClassLimits())
}

// Limits returns the contracts section with its defaults, whether or not the design has one.
func (d *Design) Limits() Limits { return keys.WithDefaults(*cmp.Or(d.Contracts, &Limits{})) }

// Guarded reports whether the design says anything about a guard or what uses one up.
func (d *Design) Guarded() bool {
	return d.Framing.Slot+d.Framing.Guard+d.Link.Jitter+d.Link.CD+d.Link.PMD > 0
}

// LengthKey returns the key that sets how long the run is.
func (d *Design) LengthKey() string {
	if d.Run.Duration > 0 {
		return "run.duration"
	}
	return "run.packets"
}

// Mixed reports whether some classes play once beside others that are steady.
func (d *Design) Mixed() bool {
	source := d.Traffic.Traits()
	return source.SomeOnce && !source.Once
}

// Offsets reports whether some headers lead their packets.
func (d *Design) Offsets() bool {
	leads := func(k traffic.Class) bool { return k.Offset > 0 }
	return slices.ContainsFunc(d.Traffic.Classes, leads) || d.Network != nil && d.Network.OffsetPerHop > 0
}

// ClassNames returns the names of the classes of traffic, or nil if there are none.
func (d *Design) ClassNames() (names []string) {
	for _, k := range d.Traffic.Classes {
		names = append(names, k.Name)
	}
	return names
}

// LimitsOf returns the limits of a class, by its place in traffic.classes.
func (d *Design) LimitsOf(class int) ClassLimits {
	for _, limits := range d.classLimits() {
		if keys.Path(limits.Name) == keys.Path(d.Traffic.Classes[class].Name) {
			return limits
		}
	}
	return ClassLimits{}
}

func (d *Design) classLimits() []ClassLimits {
	if d.Contracts == nil || d.Contracts.Classes == nil {
		return nil
	}
	return *d.Contracts.Classes
}

func (d *Design) checkClassLimits() error {
	names, seen := d.ClassNames(), map[string]bool{}
	for i, limits := range d.classLimits() {
		key, name := fmt.Sprintf("contracts.classes[%d].name", i), keys.Path(limits.Name)
		switch {
		case names == nil:
			return fault.Key(key, "the design has no traffic.classes").Advise("add them, or remove contracts.classes")
		case !slices.ContainsFunc(names, func(known string) bool { return keys.Path(known) == name }):
			return keys.NotAChoice(key, limits.Name, names)
		case seen[name]:
			return fault.Key(key, "%s has limits already", limits.Name).Advise("put them in one entry")
		}
		seen[name] = true
	}
	return nil
}
