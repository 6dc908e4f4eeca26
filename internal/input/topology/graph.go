package topology

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/network"
	"opsemu.example/opsemu/units"
)

// maxAttributes is the most names that the attributes of a file's edges may have.
const maxAttributes = 256

// A graph is the nodes and edges of a file whose format gives them attributes.
type graph struct {
	path         string
	attributes   attributes
	nodes, edges []element
}

// An element is a node or an edge.
type element struct {
	id             string // of a node
	source, target string // of an edge
	oneWay         bool
	attributes     attributes
	line           int
}

// attributes are values by their names.
type attributes map[string]string

// get returns the value under the first of some names that is there, in any case.
func (a attributes) get(names ...string) string {
	for _, name := range names {
		for _, spelling := range []string{name, strings.ToUpper(name[:1]) + name[1:], strings.ToUpper(name)} {
			if value := a[spelling]; value != "" {
				return value
			}
		}
	}
	return ""
}

func (g *graph) fail(line int, format string, args ...any) *fault.Error {
	return fault.Input("%s: "+format, append([]any{place(g.path, line)}, args...)...)
}

func (g *graph) draft(unit network.LengthUnit) (*Draft, error) {
	if len(g.edges) == 0 {
		return nil, fault.Input("%s has no edges", g.path).Advise("check that it is the file you meant")
	}
	d := &Draft{}
	names, err := g.addNodes(d)
	if err != nil {
		return nil, err
	}
	var implied network.LengthUnit
	if isOSMnx := g.attributes.get("crs") != ""; isOSMnx {
		implied = network.Metres
	}
	headings := g.edgeAttributes()
	if len(headings) > maxAttributes {
		return nil, fault.Input("%s is past the limit of %d attributes of edges", g.path, maxAttributes).Advise("remove some")
	}
	layout := table.Layout{Columns: []table.Column{lengthColumn(cmp.Or(unit, implied)), delayColumn}}
	r, fields := table.Attributes(g.path, g.edges[0].line, headings, layout)
	lengths, values := lengths{Reader: r, length: fields[0], delay: fields[1]}, make([]string, len(headings))
	unmeasured := 0
	for _, e := range g.edges {
		for _, end := range []string{e.source, e.target} {
			if names[end] == "" {
				return nil, g.fail(e.line, "the edge names node %.40q, which the file does not have", end).
					Advise("add it, or remove the edge")
			}
		}
		for i, heading := range headings {
			values[i] = e.attributes[heading]
		}
		r.SetRow(e.line, values)
		from, to := names[e.source], names[e.target]
		delay, known := lengths.read()
		if !known {
			delay, known = greatCircle(d.Nodes[d.index[from]], d.Nodes[d.index[to]])
		}
		if !known && from != to {
			unmeasured++
		}
		l := Link{Delay: delay, OneWay: e.oneWay, AtOnePlace: known && delay == 0, Place: place(g.path, e.line)}
		if err := cmp.Or(r.Err(), d.link(from, to, l)); err != nil {
			return nil, err
		}
	}
	d.Warnings = lengths.warnings(unit, implied)
	if unused := g.unusedNumbers(headings, fields); unused != nil {
		d.Warnings.Add("unused-attributes", "network.file", "%s: these attributes of its edges are not used: %s",
			g.path, table.List(unused)).Advise("if one is a length, rename it to length_km or length_m")
	}
	if 0 < unmeasured && unmeasured < len(d.Links) {
		d.Warnings.Add("unmeasured", "link.length", "%s: %d links have no length, nor ends with coordinates, and take link.length",
			g.path, unmeasured)
	}
	return d, nil
}

func (g *graph) edgeAttributes() []string {
	names := map[string]bool{}
	for _, e := range g.edges {
		for name := range e.attributes {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// unusedNumbers returns the attributes of edges that hold numbers and are not read, apart from their ids.
func (g *graph) unusedNumbers(names []string, used []table.Field) (unused []string) {
	for i, name := range names {
		isUsed := slices.ContainsFunc(used, func(f table.Field) bool { return f.Index == i })
		holdsNumbers := slices.ContainsFunc(g.edges, func(e element) bool {
			_, err := strconv.ParseFloat(e.attributes[name], 64)
			return err == nil
		})
		if holdsNumbers && !isUsed && name != "id" && name != "key" {
			unused = append(unused, name)
		}
	}
	return unused
}

// addNodes returns the name of each node, by its id: its label if those are all different.
func (g *graph) addNodes(d *Draft) (map[string]string, error) {
	labels := map[string]bool{}
	for _, e := range g.nodes {
		labels[fold(e.attributes.get("label"))] = true
	}
	names := map[string]string{}
	for _, e := range g.nodes {
		if e.id == "" || names[e.id] != "" {
			return nil, g.fail(e.line, "the node's id %.40q is empty, or another's", e.id).Advise("give each its own")
		}
		names[e.id] = e.id
		if len(labels) == len(g.nodes) && !labels[""] {
			names[e.id] = e.attributes.get("label")
		}
		index := d.node(names[e.id])
		latitude, longitude := e.attributes.get("latitude", "lat"), e.attributes.get("longitude", "lon", "lng")
		if latitude == "" || longitude == "" {
			continue
		}
		north, errNorth := strconv.ParseFloat(latitude, 64)
		east, errEast := strconv.ParseFloat(longitude, 64)
		if errNorth != nil || errEast != nil || !(math.Abs(north) <= 90 && math.Abs(east) <= 360) {
			return nil, g.fail(e.line, "%.20q and %.20q are no latitude and longitude", latitude, longitude).
				Advise("give degrees, with a decimal point")
		}
		d.Nodes[index].Latitude, d.Nodes[index].Longitude = &north, &east
	}
	return names, nil
}

// greatCircle returns the delay between two places, by the haversine formula, and whether both are known.
func greatCircle(a, b topo.Node) (delay units.Time, known bool) {
	if a.Latitude == nil || b.Latitude == nil {
		return 0, false
	}
	const radius, radian = 6371e3, math.Pi / 180
	haversine := func(degrees float64) float64 { return (1 - math.Cos(degrees*radian)) / 2 }
	h := haversine(*b.Latitude-*a.Latitude) +
		math.Cos(*a.Latitude*radian)*math.Cos(*b.Latitude*radian)*haversine(*b.Longitude-*a.Longitude)
	metres := math.Round(2 * radius * math.Asin(math.Sqrt(min(h, 1))))
	return units.Time(metres) * perMetre, true
}
