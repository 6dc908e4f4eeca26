package traffic

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
)

// A definition is all that there is to know of a Model. It stands in the model's own file.
type definition struct {
	traits part.Source
	takes  string // the keys of the section that it uses, beyond those that every model does
	needs  string // those of them that must be set
	offer  func(*Config, wire.Fabric, *demand.Offer) error
}

// definitions is written only during init.
var definitions = map[Model]definition{}

func (d definition) uses(key string) bool {
	switch key {
	case "resident", "window":
		return d.traits.Flows
	case "resend_after":
		return !d.traits.Calls
	}
	return slices.Contains(strings.Fields(d.takes), key)
}

// Replayed reports whether the model's packets or flows come from a Source.
func (m Model) Replayed() bool { return definitions[m].traits.Replayed }

// Traits describes a valid section. It is for opsemu's own packages.
func (c Config) Traits() part.Source {
	if c.Model == "" {
		c.Model = Poisson
	}
	if len(c.Classes) > 0 {
		return c.mixedTraits()
	}
	traits := definitions[c.Model].traits
	traits.Once = traits.Once && c.Period == 0
	traits.SomeOnce, traits.Classes = traits.Once, wire.Classes{{}}
	traits.Offer, traits.Resends = c.offer, c.ResendAfter > 0
	if c.BurstShape > 0 {
		traits.Process = part.Unknown
	}
	return traits
}

// scopes lists the keys whose effect depends on other keys than the model.
var scopes = []keys.Scope[Config]{
	{Keys: "size", Needs: "when traffic.size_distribution is fixed or exponential",
		Applies: func(c *Config) bool { return c.SizeDistribution != IMIX }},
	{Keys: "hot_share", Needs: "when traffic.destinations is hotspot",
		Applies: func(c *Config) bool { return c.Destinations == Hotspot }},
	{Keys: "matrix matrix_file", Needs: "when traffic.destinations is matrix",
		Applies: func(c *Config) bool { return c.Destinations == Matrix }},
	{Keys: "matrix_file", Needs: "without traffic.matrix",
		Applies: func(c *Config) bool { return c.Matrix == nil }},
	{Keys: "hosts", Needs: "when traffic.ports_by is address",
		Applies: func(c *Config) bool { return c.PortsBy == ByAddress }},
	{Keys: "host_rate", Needs: "when traffic.hosts_per_port is set",
		Applies: func(c *Config) bool { return c.HostsPerPort > 0 }},
	{Keys: "speedup", Needs: "when traffic.model replays a file, without traffic.load",
		Applies: func(c *Config) bool { return c.Model.Replayed() && c.Load == 0 }},
}

// Prune unsets the keys that have no effect under the section's others, and returns them. It is for opsemu's own packages.
func (c *Config) Prune() []keys.Idle {
	if len(c.Classes) > 0 {
		return c.pruneMixed()
	}
	return keys.Prune(c, "traffic", slices.Concat(modelScopes(), scopes))
}

// modelScopes has a scope for each key that only some models take.
var modelScopes = sync.OnceValue(func() (scopes []keys.Scope[Config]) {
	for key := range keys.All(reflect.TypeFor[Config]()) {
		var users, others []string
		for _, model := range keys.Choices[Config]("model") {
			if definitions[Model(model)].uses(key) {
				users = append(users, model)
			} else {
				others = append(others, model)
			}
		}
		if users == nil {
			continue
		}
		needs := "when traffic.model is " + strings.Join(users, " or ")
		if 2*len(others) < len(users) {
			needs = "when traffic.model is not " + strings.Join(others, " or ")
		}
		applies := func(c *Config) bool { return slices.Contains(users, string(c.Model)) }
		scopes = append(scopes, keys.Scope[Config]{Keys: key, Needs: needs, Applies: applies})
	}
	return scopes
})
