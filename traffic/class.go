package traffic

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// A Class is one kind of traffic among several. It takes from the outer section each key that applies
// to its model and that it does not set. Its own Classes must be empty.
type Class struct {
	Name     string        `json:"name" required:"true" doc:"How results and changes name the class."`
	Share    units.Ratio   `json:"share,omitzero" min:"1e-12" max:"1" doc:"Its part of traffic.load. The shares add up to 1."`
	Priority units.Count   `json:"priority,omitzero" max:"1M" doc:"Higher goes first."`
	Reserve  units.Count   `json:"reserve,omitzero" max:"1G" doc:"Wavelengths, buffer places or delay lines that lower priorities must leave."`
	Preempt  bool          `json:"preempt,omitzero" doc:"A packet that would be dropped takes the place of one of lower priority."`
	Offset   units.Time    `json:"offset,omitzero" max:"1h" doc:"By which its headers lead its packets."`
	DSCP     []units.Count `json:"dscp,omitzero" max:"63" doc:"Its code points in the outer section's capture. One class without them takes the rest."`
	Config
}

func classPath(i int) string { return fmt.Sprintf("traffic.classes[%d]", i) }

// inFile reports whether a class is some of the packets of the outer section's file.
func (c *Config) inFile(k *Class) bool { return c.Model.Replayed() && k.Model == "" && k.File == "" }

// outer returns the section without its classes.
func (c Config) outer() Config {
	c.Classes = nil
	return c
}

// own returns all the keys of a class that has traffic of its own, before defaults.
func (c *Config) own(k *Class) Config {
	outer := c.outer()
	outer.Load *= k.Share
	if k.Model != "" && k.Model != c.Model {
		outer.File = ""
	}
	if k.MatrixFile != "" {
		outer.Matrix = nil
	}
	own := keys.Inherit(k.Config, outer)
	own.share = float64(k.Share)
	if own.Open == nil {
		own.Open = c.Open
	}
	return own
}

// Members returns the sources of the section, which need not be valid. It is for opsemu's own packages.
func (c Config) Members() (members []part.Member[Config]) {
	if len(c.Classes) == 0 {
		return []part.Member[Config]{{Section: c, Path: "traffic", Classes: []uint8{0}}}
	}
	file := part.Member[Config]{Section: c.outer(), Path: "traffic", Shared: true}
	for i := range c.Classes {
		if k := &c.Classes[i]; c.inFile(k) {
			file.Classes = append(file.Classes, uint8(i))
		} else {
			members = append(members, part.Member[Config]{Section: c.own(k), Path: classPath(i),
				Classes: []uint8{uint8(i)}})
		}
	}
	if file.Classes != nil {
		members = slices.Insert(members, 0, file)
	}
	for i := range members {
		members[i].Section = keys.WithDefaults(members[i].Section)
		members[i].Section.Prune()
	}
	return members
}

// mixedTraits returns what the section's sources are together.
func (c Config) mixedTraits() part.Source {
	members := c.Members()
	all := members[0].Section.Traits()
	for _, m := range members[1:] {
		t := m.Section.Traits()
		all = part.Source{
			Replayed: all.Replayed || t.Replayed, Flows: all.Flows || t.Flows, Calls: all.Calls || t.Calls,
			NeedsSlots: all.NeedsSlots || t.NeedsSlots, SomeOnce: all.SomeOnce || t.Once,
			Once: all.Once && t.Once, Independent: all.Independent && t.Independent, Scripted: all.Scripted && t.Scripted,
			FillsSlots: all.FillsSlots && t.FillsSlots, Converges: all.Converges && t.Converges, Process: all.Process,
			Resends: all.Resends || t.Resends,
		}
		// Bursts of several classes wait for each other, and are then no longer geometric.
		if t.Process != all.Process || t.Process == part.OnOff {
			all.Process = part.Unknown
		}
	}
	all.Classes = nil
	for _, k := range c.Classes {
		class := wire.Class{Priority: int(k.Priority), Preempt: k.Preempt, Offset: k.Offset}
		above := map[units.Count]bool{}
		for _, other := range c.Classes {
			if other.Priority > k.Priority {
				above[other.Priority] = true
				class.Yield += int(other.Reserve)
			}
		}
		class.Level = len(above)
		all.Classes = append(all.Classes, class)
	}
	return all
}

// pruneMixed unsets the outer keys that no class takes. It also returns the classes' own keys that
// have no effect.
func (c *Config) pruneMixed() (idle []keys.Idle) {
	used := map[string]bool{"classes": true}
	for i := range c.Classes {
		k := &c.Classes[i]
		own := keys.WithDefaults(c.own(k))
		if c.inFile(k) {
			own = keys.WithDefaults(c.outer())
		}
		needs := map[string]string{}
		for _, key := range own.Prune() {
			needs[strings.TrimPrefix(key.Path, "traffic.")] = key.Needs
		}
		for key := range keys.All(reflect.TypeFor[Config]()) {
			switch set := keys.IsSet(&k.Config, key); {
			case set && c.inFile(k):
				idle = append(idle, keys.Idle{Path: classPath(i) + "." + key,
					Needs: "to a class with a model or a file of its own"})
			case set && needs[key] != "":
				idle = append(idle, keys.Idle{Path: classPath(i) + "." + key, Needs: needs[key]})
			case needs[key] == "" && (!set || key == "shaper"):
				used[key] = true
			}
		}
	}
	for key := range keys.All(reflect.TypeFor[Config]()) {
		if !used[key] && key != "model" && !strings.Contains(key, ".") {
			idle = append(idle, keys.Idle{Path: "traffic." + key, Needs: "when a class takes it from here"})
			keys.Clear(c, key)
		}
	}
	return idle
}

// A name must not pass for a place in the list, nor for two steps of a key or a figure.
var className = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)

const longestClassName = 40

func (c Config) validateClasses() error {
	if len(c.Classes) > wire.MaxClasses {
		return fault.Key("traffic.classes", "%d classes are past the limit", len(c.Classes)).
			Advise("list %d or fewer", wire.MaxClasses)
	}
	var shares units.Ratio
	for i := range c.Classes {
		if err := c.validateClass(i); err != nil {
			return err
		}
		shares += c.Classes[i].Share
	}
	if shares > 0 && math.Abs(float64(shares)-1) > 1e-3 {
		return fault.Key("traffic.classes", "the shares add up to %.4g", shares).
			Advise("make each class's share a part of 1")
	}
	members := c.Members()
	if shares == 0 && c.Load > 0 && !members[0].Shared {
		return fault.Key("traffic.load", "no class has a share of it").Advise("give them one, or remove the key")
	}
	for _, m := range members {
		if err := m.Section.Validate(); err != nil {
			return fault.Under(err, "traffic", m.Path)
		}
		if m.Section.Traits().Calls != members[0].Section.Traits().Calls {
			return fault.Key(m.Path+".model", "calls do not go with packets").Advise("give every class calls, or none")
		}
	}
	return nil
}

func (c *Config) validateClass(i int) error {
	k, path := &c.Classes[i], classPath(i)
	same := slices.IndexFunc(c.Classes[:i], func(other Class) bool { return keys.Path(other.Name) == keys.Path(k.Name) })
	lowest := !slices.ContainsFunc(c.Classes, func(other Class) bool { return other.Priority < k.Priority })
	own := keys.WithDefaults(c.own(k))
	loaded := !c.inFile(k) && definitions[own.Model].uses("load")
	const noneBelow = "this key would have no effect, since no class has a lower priority; raise %s.priority, or remove it"
	switch {
	case !className.MatchString(k.Name) || utf8.RuneCountInString(k.Name) > longestClassName:
		return fault.Key(path+".name", "%.50q cannot name a class; begin with a letter, and use up to %d letters, "+
			"digits, - and _", k.Name, longestClassName)
	case same >= 0:
		return fault.Key(path+".name", "%s is the name of %s already", k.Name, classPath(same)).Advise("choose another")
	case k.Classes != nil:
		return fault.Key(path+".classes", "a class has no classes of its own").Advise("move them to traffic.classes")
	case k.Share > 0 && (k.Load > 0 || !loaded):
		return fault.Key(path+".share", "a class with a load of its own, or with none, has no share of traffic.load").Advise("remove the key")
	case k.Share > 0 && c.Load == 0 && own.Destinations != Matrix:
		return fault.Key("traffic.load", "%s.share is a part of this key", path).Advise("add it, such as 0.8")
	case k.Share == 0 && k.Load == 0 && loaded && !own.Model.Replayed() && k.Matrix == nil && k.MatrixFile == "":
		return fault.Key(path+".share", "the class needs this key, or a load of its own").
			Advise("add one, such as share: 0.5")
	case k.Reserve > 0 && lowest:
		return fault.Key(path+".reserve", noneBelow, path)
	case k.Preempt && lowest:
		return fault.Key(path+".preempt", noneBelow, path)
	case k.DSCP != nil && (!c.inFile(k) || c.Model != Pcap):
		return fault.Key(path+".dscp", "this key would have no effect: it applies only when traffic.model is pcap, "+
			"and the class has no model of its own").Advise("remove it, or change that")
	}
	return nil
}
