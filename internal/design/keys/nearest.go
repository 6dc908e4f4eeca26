package keys

import (
	"reflect"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/fault"
)

// An UnknownError is a key that its section does not have.
type UnknownError struct {
	Path    string
	section reflect.Type
}

func (e *UnknownError) Error() string { return e.Path + ": unknown key" }

// Explain adds the remedy: the nearest key in its section, or its namesake elsewhere under root.
func (e *UnknownError) Explain(root reflect.Type) error {
	parent, name := cutLast(e.Path)
	if name != "" && '0' <= name[0] && name[0] <= '9' {
		return fault.Key(e.Path, "unknown key; inside { } a comma ends a value, so write decimals with a point")
	}
	if strings.ContainsAny(name, ":=") {
		return fault.Key(e.Path, "unknown key").Advise("put a colon and a space between a key and its value")
	}
	siblings := names(e.section)
	nearest, near := nearMiss(name, siblings)
	if !near || distance(name, nearest) > 1 {
		for path := range All(root) {
			if _, last := cutLast(path); last == name {
				return fault.Key(e.Path, "unknown key; did you mean %s?", path)
			}
		}
	}
	if !near {
		return fault.Key(e.Path, "unknown key; the keys here are %s", strings.Join(siblings, ", "))
	}
	return fault.Key(e.Path, "unknown key; did you mean %s?", join(parent, nearest))
}

// NotAChoice refuses a word that is not among a key's choices.
func NotAChoice(path, word string, choices []string) error {
	return fault.Key(path, "%.40q is not a choice%s The choices are %s",
		word, Hint(word, choices), strings.Join(choices, ", "))
}

// Hint ends a sentence about an unknown word: with "; did you mean X?" if a choice is a near miss
// or a synonym, and otherwise with a full stop.
func Hint(word string, choices []string) string {
	if choice, near := nearMiss(word, choices); near {
		return "; did you mean " + choice + "?"
	}
	return "."
}

// synonyms gives, for a word of the field, the keys or choices that it may stand for.
var synonyms = map[string][]string{
	"lauc": {"horizon"}, "lauc-vf": {"void-filling"}, "laucvf": {"void-filling"},
	"constant": {"fixed"}, "deterministic": {"fixed"}, "bursty": {"onoff"}, "mmpp": {"onoff"},
	"pcapng": {"pcap"}, "capture": {"pcap"}, "csv": {"trace"}, "feedback": {"recirculating"},
	"round-robin": {"rotor"}, "rotornet": {"rotor"}, "vlb": {"two-hop"}, "valiant": {"two-hop"},
	"ports": {"inputs"}, "radix": {"inputs"}, "channels": {"wavelengths"}, "lambdas": {"wavelengths"},
	"bandwidth": {"rate"}, "speed": {"rate"}, "distance": {"length"}, "path": {"file"},
	"plr": {"loss"}, "blocking": {"loss"}, "latency": {"lat_total"}, "thruput": {"throughput"},
}

// nearMiss finds a choice that word means, abbreviates or misspells.
func nearMiss(word string, choices []string) (choice string, near bool) {
	for _, choice := range choices {
		if slices.Contains(synonyms[word], choice) {
			return choice, true
		}
	}
	if word == "" || len(choices) == 0 {
		return "", false
	}
	choice = Nearest(word, choices)
	edits := distance(word, choice)
	if edits <= 1 && len(word) > 1 || edits == 2 && len(word) > 3 && strings.HasPrefix(choice, word[:1]) {
		return choice, true
	}
	for _, choice := range choices {
		if len(word) >= 3 && strings.HasPrefix(choice, word) {
			return choice, true
		}
	}
	return "", false
}

func cutLast(path string) (parent, name string) {
	dot := strings.LastIndex(path, ".")
	return path[:max(dot, 0)], path[dot+1:]
}

// Nearest returns the choice that the fewest edits turn word into. Of equals, it prefers one that
// starts alike, since people seldom mistype the first letter.
func Nearest(word string, choices []string) string {
	word = word[:min(len(word), 100)]
	cost := func(choice string) int {
		return 2*distance(word, choice) + distance(word[:min(len(word), 1)], choice[:min(len(choice), 1)])
	}
	return slices.MinFunc(choices, func(a, b string) int { return cost(a) - cost(b) })
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
