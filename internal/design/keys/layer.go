package keys

import (
	"errors"
	"maps"

	"github.com/spf13/viper"
)

// Layer returns the keys of base with those of changes laid over them. Sections merge key by key, a
// list or a single value replaces what was there, and nil removes it. Layer uses up both trees.
func Layer(base, changes Tree) (Tree, error) {
	removeReplaced(base, changes)
	layers := viper.New()
	layered := maps.Clone(base)
	maps.Copy(layered, changes)
	err := errors.Join(layers.MergeConfigMap(base), layers.MergeConfigMap(changes))
	for name := range layered {
		layered[name] = layers.Get(name) // AllSettings would drop the sections that are empty
	}
	return layered, err
}

// removeReplaced takes from base what changes removes or replaces whole, since Viper lets only a
// section change a section. A nil that removes nothing stays, so that Decode finds a misspelling.
func removeReplaced(base, changes Tree) {
	for name, value := range changes {
		old, present := base[name]
		oldSection, wasSection := old.(Tree)
		if section, isSection := value.(Tree); isSection && wasSection {
			removeReplaced(oldSection, section)
			continue
		}
		delete(base, name)
		if present && value == nil {
			delete(changes, name)
		}
	}
}
