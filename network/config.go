// Package network describes nodes that are joined by fibres, and how packets are routed among them.
package network

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/units"
)

// Config is the network section of a design. It gives one of Topology, Links and File. The switch
// section then describes every node, and has no inputs or outputs.
type Config struct {
	Topology     Topology    `json:"topology,omitzero" oneof:"line ring torus leaf-spine fat-tree clos benes" doc:"A regular shape."`
	Nodes        units.Count `json:"nodes,omitzero" min:"2" max:"8192" doc:"Of a line, a ring or a torus. For a torus, a square."`
	Leaves       units.Count `json:"leaves,omitzero" min:"1" max:"4096" doc:"Leaf-spine, clos: the switches at the edge."`
	Spines       units.Count `json:"spines,omitzero" min:"1" max:"4096" doc:"Leaf-spine, clos: the switches in the middle."`
	Hosts        units.Count `json:"hosts,omitzero" min:"1" max:"4096" doc:"Leaf-spine, clos: at each leaf. Benes: in all, a power of two."`
	Radix        units.Count `json:"radix,omitzero" min:"2" max:"4096" doc:"Fat-tree: the ports of each switch, an even number."`
	Links        []Link      `json:"links,omitzero" doc:"The links, one by one."`
	File         string      `json:"file,omitzero" file:"true" doc:"GraphML, node-link JSON, an edge list, or a table of from, to and perhaps length."`
	LengthUnit   LengthUnit  `json:"length_unit,omitzero" oneof:"km m" doc:"Of the file's lengths that carry none. Unset, km, or m for OSMnx."`
	Directed     bool        `json:"directed,omitzero" doc:"Each link is one fibre. Otherwise it is one each way."`
	Endpoints    []string    `json:"endpoints,omitzero" doc:"The nodes that send and receive. Unset, the lowest tier, or else all."`
	Routing      Routing     `json:"routing,omitzero" default:"ecmp" oneof:"ecmp spray shortest alternate deflection" doc:"How a packet or a call picks among the paths."`
	Paths        units.Count `json:"paths,omitzero" default:"3" min:"1" max:"16" doc:"Alternate: the routes that a call tries."`
	Metric       Metric      `json:"metric,omitzero" default:"hops" oneof:"hops length" doc:"What a shortest path has least of."`
	MaxHops      units.Count `json:"max_hops,omitzero" min:"1" max:"10000" doc:"Deflection: the most links that a packet may cross. Unset, 64 more than the longest route."`
	OffsetPerHop units.Time  `json:"offset_per_hop,omitzero" max:"1s" doc:"A burst's header leads it by this for each hop still to go."`
	Overrides    []Override  `json:"overrides,omitzero" doc:"Nodes that differ from the switch section."`
	Outages      []Outage    `json:"outages,omitzero" doc:"Times at which a link starts nothing."`
	RerouteAfter units.Time  `json:"reroute_after,omitzero" max:"1h" doc:"How long the routes take to learn of a failure or a repair."`
}

// A LengthUnit is the unit of a file's lengths.
type LengthUnit string

// The units of length.
const (
	Kilometres LengthUnit = "km"
	Metres     LengthUnit = "m"
)

// A Link joins two nodes, by their names.
type Link struct {
	From   string      `json:"from" required:"true" doc:"A node's name."`
	To     string      `json:"to" required:"true" doc:"Another's."`
	Length units.Delay `json:"length,omitzero" min:"1ps" max:"1h" doc:"Its length or delay. link.length if it is unset."`
	Rate   units.Rate  `json:"rate,omitzero" min:"1kbps" max:"8Tbps" doc:"Of each wavelength, between nodes that store packets. switch.rate if it is unset."`
}

// An Outage is a time in which the fibres between two nodes start nothing. Under steady traffic it
// counts from the end of the warm-up.
type Outage struct {
	Link []string   `json:"link" required:"true" doc:"The names of its two ends."`
	From units.Time `json:"from" required:"true" doc:"When it fails."`
	To   units.Time `json:"to" required:"true" doc:"When it works again."`
}

// maxOutages bounds the work of finding the routes anew for each.
const maxOutages = 1000

// Routing says how a packet's next fibre is chosen.
type Routing string

// The routings.
const (
	ECMP       Routing = "ecmp"       // a flow keeps to one of the shortest paths, and any other packet draws one
	Spray      Routing = "spray"      // every packet draws one
	Shortest   Routing = "shortest"   // one fixed route for each pair
	Alternate  Routing = "alternate"  // a call tries Paths routes in turn
	Deflection Routing = "deflection" // any free output, and those on shortest paths first
)

// A Metric is what makes a path short.
type Metric string

// The metrics.
const (
	Hops   Metric = "hops"
	Length Metric = "length"
)

// An Override gives some nodes other keys than those of the switch section.
type Override struct {
	Nodes  []string        `json:"nodes" required:"true" doc:"Their names."`
	Switch opswitch.Config `json:"switch" required:"true" doc:"The keys in which they differ. Not wavelengths or rate."`
	Unset  []string        `json:"unset,omitzero" unsets:"switch" doc:"Keys of switch that they do not inherit. Writing null or 0 adds one."`
}

// Validate checks the section by itself. It opens no file.
func (c Config) Validate() error {
	if err := keys.Check(c, "network"); err != nil {
		return err
	}
	var given []string
	for _, key := range []string{"topology", "links", "file"} {
		if keys.IsSet(&c, key) {
			given = append(given, "network."+key)
		}
	}
	switch {
	case len(given) == 0:
		return fault.Key("network.topology", "a network needs this key, network.links or network.file").
			Advise("add one, such as topology: ring")
	case len(given) > 1:
		return fault.Key(given[0], "this does not go with %s", given[1]).Advise("keep one")
	case c.Routing == Deflection && c.OffsetPerHop > 0:
		return fault.Key("network.offset_per_hop",
			"this does not go with network.routing deflection, whose hops are not known beforehand").
			Advise("change one, or give a class an offset")
	}
	return cmp.Or(c.validateShape(), c.validateOutages(), c.validateOverrides())
}

func (c Config) validateOutages() error {
	if len(c.Outages) > maxOutages {
		return fault.Key("network.outages", "%d are past the limit of %d", len(c.Outages), maxOutages).Advise("list fewer")
	}
	for i, o := range c.Outages {
		key := fmt.Sprintf("network.outages[%d]", i)
		if len(o.Link) != 2 {
			return fault.Key(key+".link", "a link has two ends").Advise("name both, as in [a, b]")
		}
		if o.To <= o.From {
			return fault.Key(key+".to", "the outage must end after it starts").Advise("write a time after %v", o.From)
		}
	}
	return nil
}

func (c Config) validateOverrides() error {
	var known []string
	for key := range keys.All(reflect.TypeFor[opswitch.Config]()) {
		known = append(known, key)
	}
	for i, override := range c.Overrides {
		for _, key := range []string{"inputs", "outputs", "wavelengths", "rate"} {
			if keys.IsSet(&override.Switch, key) || slices.Contains(override.Unset, key) {
				return fault.Key(fmt.Sprintf("network.overrides[%d].switch.%s", i, key),
					"the nodes cannot differ in this").Advise("remove the key")
			}
		}
		for j, key := range override.Unset {
			if !slices.Contains(known, key) {
				return keys.NotAChoice(fmt.Sprintf("network.overrides[%d].unset[%d]", i, j), key, known)
			}
		}
	}
	return nil
}

// Prune unsets the keys that have no effect under the section's others, and returns them. It is for opsemu's own packages.
func (c *Config) Prune() []keys.Idle { return keys.Prune(c, "network", scopes) }

var scopes = []keys.Scope[Config]{
	{Keys: "length_unit", Needs: "when network.file is set",
		Applies: func(c *Config) bool { return c.File != "" }},
	{Keys: "nodes", Needs: "when network.topology is line, ring or torus",
		Applies: func(c *Config) bool { return c.Topology != "" && !c.Topology.Tiered() }},
	{Keys: "leaves spines", Needs: "when network.topology is leaf-spine or clos",
		Applies: func(c *Config) bool { return c.Topology == LeafSpine || c.Topology == Clos }},
	{Keys: "hosts", Needs: "when network.topology is leaf-spine, clos or benes",
		Applies: func(c *Config) bool { return c.Topology.Tiered() && c.Topology != FatTree }},
	{Keys: "radix", Needs: "when network.topology is fat-tree",
		Applies: func(c *Config) bool { return c.Topology == FatTree }},
	{Keys: "directed", Needs: "to a line, a ring, a torus, network.links or network.file",
		Applies: func(c *Config) bool { return !c.Topology.Tiered() }},
	{Keys: "paths", Needs: "when network.routing is alternate",
		Applies: func(c *Config) bool { return c.Routing == Alternate }},
	{Keys: "reroute_after", Needs: "when network.outages is set",
		Applies: func(c *Config) bool { return len(c.Outages) > 0 }},
	{Keys: "max_hops", Needs: "when network.routing is deflection",
		Applies: func(c *Config) bool { return c.Routing == Deflection }},
}
