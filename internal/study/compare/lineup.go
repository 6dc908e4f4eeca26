package compare

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// A Lineup is designs that see the same arrivals over the same time.
type Lineup struct {
	Designs []opsemu.Design

	asked    []opsemu.Design // before they shared a window
	names    []string
	warnings []string
}

// Load reads design files, makes the changes in each, and gives all the first one's arrivals.
// It refuses whatever their runs would refuse.
func Load(ctx context.Context, paths []string, changes ...string) (*Lineup, error) {
	first, err := opsemu.Load(paths[0], changes...)
	if err != nil {
		return nil, err
	}
	l := &Lineup{Designs: []opsemu.Design{first}, names: namesOf(paths)}
	for _, path := range paths[1:] {
		if err := l.add(path, paths[0], changes); err != nil {
			return nil, err
		}
	}
	for i, d := range l.Designs {
		if d.Run.Method == opsemu.Rare {
			return nil, fault.Key(paths[i]+": run.method",
				"rare splits the paths that lead to loss, so no two switches see the same arrivals").
				Advise("set it to plain, or use sweep")
		}
	}
	if err := matchPorts(l.Designs, paths); err != nil {
		return nil, err
	}
	if first.Traffic.Traits().Once {
		l.warnings = append(l.warnings,
			"The traffic plays once, so goodput is taken over the longest time that any design needed.")
	}
	l.skipSelf()
	return l, l.shareWindow(ctx)
}

// namesOf names each design by its file, as briefly as keeps them apart.
func namesOf(paths []string) []string {
	brief := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = brief(path)
		if slices.ContainsFunc(paths, func(other string) bool { return other != path && brief(other) == names[i] }) {
			names[i] = path
		}
		if slices.Contains(names[:i], names[i]) {
			names[i] += fmt.Sprintf(" (%d)", i+1)
		}
	}
	return names
}

// add reads a later design. It keeps only the policies of its traffic section. If it has no such
// section, it takes the first one's whole.
func (l *Lineup) add(path, firstPath string, changes []string) error {
	first, name := l.Designs[0], l.names[len(l.Designs)]
	arrivals := first.Traffic
	arrivals.SkipSelf = false                    // a circuit or a network refuses the key
	own, ownErr := opsemu.Load(path, changes...) // its keys are there even if they are too few to run
	given, treated := own.Given(), own.Traffic
	switch {
	case ownErr != nil && hasNoNode(given): // the file could not be decoded
		return ownErr
	case isBlank(given.Traffic):
		treated = arrivals
	case hasNoNode(own): // a change names a class that only the first design has
		treated = given.Traffic
	}
	section, err := withPolicies(arrivals, treated)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	shared := []string{"traffic=" + string(section), fmt.Sprint("seed=", first.Seed)}
	d, err := opsemu.Load(path, slices.Concat(changes, shared)...)
	if err != nil && (ownErr == nil || ownErr.Error() != err.Error()) {
		return fmt.Errorf("with the traffic of %s, %w", firstPath, err)
	} else if err != nil {
		return err
	}
	for _, m := range d.Traffic.Members() {
		if err := sameArrivals(m.Section, fabricOf(first), fabricOf(d), firstPath); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	own.Traffic.SkipSelf = false
	if ownErr == nil && (!reflect.DeepEqual(own.Traffic, d.Traffic) || own.Seed != first.Seed) {
		l.warnings = append(l.warnings, fmt.Sprintf("%s: its own traffic and seed give way to those of %s. "+
			"It keeps only its policies, such as priorities and shapers.", name, l.names[0]))
	}
	for _, note := range fit(&d, fabricOf(first)) {
		l.warnings = append(l.warnings, name+": "+note)
	}
	l.Designs = append(l.Designs, d)
	return nil
}

// hasNoNode reports whether a design describes neither a switch nor a network.
func hasNoNode(d opsemu.Design) bool { return isBlank(d.Switch) && d.Network == nil }

// skipSelf keeps every port from sending to itself, if one design must.
func (l *Lineup) skipSelf() {
	neverSelf := func(d opsemu.Design) bool { return d.Network != nil || d.Switch.Traits().Circuits }
	asked, cause := l.Designs[0].Traffic.SkipSelf, slices.IndexFunc(l.Designs, neverSelf)
	for i, d := range l.Designs {
		l.Designs[i].Traffic.SkipSelf = (asked || cause >= 0) && !neverSelf(d)
	}
	skips := func(d opsemu.Design) bool { return d.Traffic.SkipSelf }
	if asked || !slices.ContainsFunc(l.Designs, skips) {
		return
	}
	kind := "a circuit switch"
	if l.Designs[cause].Network != nil {
		kind = "a network"
	}
	l.warnings = append(l.warnings, fmt.Sprintf("%s is %s, so no port sends to itself in any design.", l.names[cause], kind))
}
