package sweep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/save"
)

const maxPoints = 100_000

// A grid is the points of a sweep: design by design, the last key varying fastest.
type grid struct {
	keys    []string
	designs []opsemu.Design // each as --set leaves it or, if that is incomplete, as its first point has it
	points  []*point
	notes   []string
}

// A point is one run of a grid.
type point struct {
	name   string   // of its design
	file   string   // of its design, if it has one
	values []string // one for each key of the grid; empty if its design does not vary the key
	turn   int      // the lower, the sooner it is checked
	// design makes it anew, since 100,000 designs with a matrix each would not fit in memory.
	design func() (opsemu.Design, error)

	// Checking sets these.
	hash      string
	inputs    []input
	modelOnly bool
}

// changes returns a point's values as --set would take them.
func changes(varied, values []string) (all []string) {
	for i, value := range values {
		if value != "" {
			all = append(all, varied[i]+"="+value)
		}
	}
	return all
}

// A source is a design file and the axes that it is run over.
type source struct {
	path     string
	template opsemu.Template
	axes     []axis
	groups   []group // of the same axes
}

// newGrid lays out the points. It opens no file but the designs.
func newGrid(paths, set []string, vary []Variation) (*grid, error) {
	g := &grid{keys: []string{}}
	var sources []source
	total := 0
	for i, path := range paths {
		if slices.ContainsFunc(paths[:i], func(earlier string) bool { return save.Same(earlier, path) }) {
			return nil, fault.Input("%s: the design is named twice", path).Advise("name it once")
		}
		s, err := g.read(path, set, vary)
		if err != nil {
			return nil, err
		}
		total += s.size()
		if total > maxPoints {
			return nil, fault.Input("%s: the sweep is past the limit of 100,000 points; vary fewer keys, "+
				"or take longer steps", path)
		}
		sources = append(sources, s)
	}
	if len(g.keys) == 0 && len(paths) == 1 {
		return nil, fault.Input("%s: nothing is varied", paths[0]).
			Advise("add --vary KEY=A,B,C or --vary KEY=FROM:TO:STEP, or give the design a sweep section")
	}
	var byDesign [][]*point
	for _, s := range sources {
		points := s.points(g.keys, set)
		first, err := points[0].design()
		if err != nil {
			return nil, g.blame(points[0], err)
		}
		if whole, err := s.template.With(set...); err == nil {
			first = whole
		}
		g.designs = append(g.designs, first)
		g.points = append(g.points, points...)
		byDesign = append(byDesign, points)
	}
	for i, name := range g.names(paths) {
		for _, p := range byDesign[i] {
			p.name = name
		}
	}
	return g, nil
}

// read loads a design file, and adds its keys and notes to the grid's.
func (g *grid) read(path string, set []string, vary []Variation) (s source, err error) {
	s.template, err = opsemu.LoadTemplate(path)
	if err != nil {
		return s, err
	}
	section, err := s.template.Sweep(set...)
	if err != nil {
		return s, err
	}
	s.path = path
	s.axes, s.groups, err = g.axes(section, set, vary)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	for _, a := range s.axes {
		g.note(a.notes...)
		if !slices.Contains(g.keys, a.key) {
			g.keys = append(g.keys, a.key)
		}
	}
	return s, nil
}

func (g *grid) axes(section []opsemu.Axis, set []string, vary []Variation) ([]axis, []group, error) {
	var pinned []string
	for _, change := range set {
		key, _, _ := strings.Cut(change, "=")
		pinned = append(pinned, keys.Path(key))
	}
	var varied []axis
	for _, v := range vary {
		a, err := parseVary(v)
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(pinned, a.key) {
			return nil, nil, fault.Key(a.key, "both --set and %s give it", v.flag()).Advise("keep one")
		}
		varied = append(varied, a)
	}
	ties, err := tiesOf(section, vary, varied)
	if err := cmp.Or(err, checkOverlap(varied)); err != nil {
		return nil, nil, err
	}
	axes, notes, err := combine(section, varied, pinned)
	if err != nil {
		return nil, nil, err
	}
	g.note(notes...)
	groups, err := groupAxes(axes, ties)
	return axes, groups, err
}

// note adds what the grid has not noted yet.
func (g *grid) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(g.notes, note) {
			g.notes = append(g.notes, note)
		}
	}
}

// size counts the points, but stops past the limit.
func (s source) size() int {
	size := 1
	for _, g := range s.groups {
		size = int(min(int64(size)*int64(g.size()), maxPoints+1))
	}
	return size
}

func (s source) points(columns, set []string) []*point {
	points := make([]*point, s.size())
	for i := range points {
		values, rest := make([]string, len(columns)), i
		var moved, turn int
		for _, g := range slices.Backward(s.groups) {
			at := rest % g.size()
			for _, a := range g {
				values[slices.Index(columns, a.key)] = a.values[at]
			}
			rest /= g.size()
			moved += min(at, 1)
			turn += min(at, g.size()-1-at)
		}
		// Most mistakes lie in one value, often at an end of its range. Checking each value once, from
		// the ends inwards, finds them long before a large grid is through.
		if moved > 1 {
			turn = maxPoints
		}
		points[i] = &point{file: s.path, values: values, turn: turn, design: func() (opsemu.Design, error) {
			all := slices.Clone(set)
			for _, a := range s.axes { // in the design's own order, since a change may rest on the one before
				all = append(all, a.key+"="+values[slices.Index(columns, a.key)])
			}
			return s.template.With(all...)
		}}
	}
	return points
}

// names tells the designs apart: by name, else by their files' names, else by their paths.
func (g *grid) names(paths []string) []string {
	titles, stems := make([]string, len(paths)), make([]string, len(paths))
	for i, path := range paths {
		stems[i] = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		titles[i] = cmp.Or(g.designs[i].Name, stems[i])
	}
	distinct := func(names []string) bool {
		return len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
	}
	switch {
	case distinct(titles) && !slices.Contains(g.keys, "name"):
		return titles
	case distinct(stems):
		return stems
	}
	return paths
}

// blame names the point in an error, which names its design's file already.
func (g *grid) blame(p *point, err error) error {
	if at := changes(g.keys, p.values); at != nil {
		return fmt.Errorf("%w (at the point %.300s)", err, strings.Join(at, ", "))
	}
	return err
}
