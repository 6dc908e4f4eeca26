package cards

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
)

// rollback returns to the earlier design, in as few changes as will do. It keeps today's contracts,
// since a looser limit mends nothing, and today's labels.
func (c Case) rollback(ctx context.Context) []remedy {
	if c.Earlier == nil {
		return nil
	}
	earlier := *c.Earlier
	earlier.Name, earlier.Conditions = c.Design.Name, c.Design.Conditions
	earlier.Contracts, earlier.Sweep = c.Design.Contracts, c.Design.Sweep
	if c.Design.Run.Warmup == nil { // it was chosen, and will be again
		earlier.Run.Warmup = nil
	}
	if c.Design.Run.Replications == 0 {
		earlier.Run.Replications = 0
	}
	removals, settings := difference("", treeOf(c.Design), treeOf(earlier))
	changes := append(removals, settings...)
	// The earlier design is resolved, so most of its keys only spell out a default.
	goal := c.resolved(ctx, changes)
	for i := len(changes) - 1; i >= 0 && goal != nil; i-- {
		if fewer := slices.Concat(changes[:i], changes[i+1:]); reflect.DeepEqual(c.resolved(ctx, fewer), goal) {
			changes = fewer
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return []remedy{{changes: changes}}
}

// resolved returns the keys of the design after some changes, or nil if it is refused.
func (c Case) resolved(ctx context.Context, changes []string) keys.Tree {
	d, err := c.Design.With(changes...)
	if err == nil {
		d, err = d.Resolve(ctx)
	}
	if err != nil {
		return nil
	}
	return treeOf(d)
}

func treeOf(d opsemu.Design) keys.Tree {
	tree, _ := keys.TreeOf(d) // it was decoded from one
	return tree
}

// difference returns the changes that turn one section into another, in order of their keys.
func difference(prefix string, from, to keys.Tree) (removals, settings []string) {
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if to[name] == nil {
			removals = append(removals, prefix+name+"=null")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(to)) {
		if section, ok := to[name].(keys.Tree); ok {
			was, _ := from[name].(keys.Tree)
			removed, set := difference(prefix+name+".", was, section)
			removals, settings = append(removals, removed...), append(settings, set...)
		} else if !reflect.DeepEqual(from[name], to[name]) {
			settings = append(settings, prefix+name+"="+text(to[name]))
		}
	}
	return removals, settings
}

var plainWord = regexp.MustCompile(`^"([\w./µ-]+)"$`)

// text writes a value as a change takes it: in JSON, less the quotes that it can do without.
func text(value any) string {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return plainWord.ReplaceAllString(string(encoded), "$1")
}
