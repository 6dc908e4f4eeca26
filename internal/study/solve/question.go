package solve

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/measure/result"
)

// maxKeys is how many keys a search may move.
const maxKeys = 4

// A Question asks for the values of some keys that meet all its targets and, of those, are best.
type Question struct {
	Ranges  []Range
	Targets []Goal
	Best    *Goal // nil asks for the value of the only key at which the targets are first met
}

// A Range is the values of a key from Low to High.
type Range struct {
	Key
	Low, High float64
}

// ParseRanges reads keys, and LO:HI for each.
func ParseRanges(paths, texts []string) (ranges []Range, err error) {
	switch {
	case len(paths) > maxKeys:
		return nil, fault.Input("--for is given %d times, past the limit of %d keys", len(paths), maxKeys).
			Advise("fix the others with --set")
	case len(paths) != len(texts):
		return nil, fault.Input("there are %d of --for and %d of --range", len(paths), len(texts)).
			Advise("follow each --for with its --range")
	}
	for i, path := range paths {
		key, err := ParseKey(path)
		if err != nil {
			return nil, fmt.Errorf("--for: %w", err)
		}
		if slices.ContainsFunc(ranges, func(r Range) bool { return r.Path == key.Path }) {
			return nil, fault.Key(key.Path, "--for names it twice").Advise("keep one")
		}
		r, err := key.Range(texts[i])
		if err != nil {
			return nil, fmt.Errorf("--range: %w", err)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// Range reads LO:HI as values of the key.
func (k Key) Range(text string) (r Range, err error) {
	ends := strings.Split(text, ":")
	if len(ends) != 2 {
		return r, fault.Input("cannot read %.60q", text).Advise("write LO:HI with no step, as in 0:64 or 12ns:180ns")
	}
	r.Key = k
	if r.Low, err = k.read(ends[0]); err == nil {
		r.High, err = k.read(ends[1])
	}
	if err != nil {
		return r, fault.Key(k.Path, "%w", err)
	}
	if r.Low > r.High {
		return r, fault.Input("%s runs backwards", text).Advise("write %s:%s", ends[1], ends[0])
	}
	// An option has no type, so its range tells whether it counts something.
	if k.kind == option && !strings.ContainsAny(text, ".eE") && r.High-r.Low > 1 {
		r.kind = wholeOption
	}
	return r, nil
}

// Ask reads the goals of a search of a design. Minimize or maximize may name a figure, or one of the keys.
func Ask(d opsemu.Design, ranges []Range, targets []string, minimize, maximize string) (Question, error) {
	q, derived := Question{Ranges: ranges}, gauge.DerivedNames(d.Derived)
	for _, text := range targets {
		limit, err := gauge.ParseLimit(text, derived...)
		if err != nil {
			return q, fmt.Errorf("--target: %w", err)
		}
		q.Targets = append(q.Targets, target(limit))
	}
	name, flag, sign := minimize, "--minimize", 1.0
	if maximize != "" {
		name, flag, sign = maximize, "--maximize", -1
	}
	isKey := func(r Range) bool { return r.Path == keys.Path(name) }
	switch figure, err := gauge.Parse(name, derived...); {
	case name == "" && (len(ranges) > 1 || targets == nil):
		return q, fault.Input("many designs may do, and nothing says which is best").
			Advise("add --minimize or --maximize, with a figure such as a derived cost, or with one of the keys")
	case name == "":
	case slices.ContainsFunc(ranges, isKey):
		q.Best = extremeOfKey(keys.Path(name), sign)
	case err != nil:
		return q, fmt.Errorf("%s: %w", flag, err)
	default:
		q.Best = &Goal{figure: figure, sign: sign, text: "the " + extreme(sign) + " " + figure.String()}
	}
	return q, nil
}

// goals returns the targets, and then the best.
func (q Question) goals() []Goal {
	if q.Best == nil {
		return q.Targets
	}
	return append(slices.Clip(q.Targets), *q.Best)
}

// A Goal is what a search is after: a figure within a limit, or a figure or a key at its best.
type Goal struct {
	figure gauge.Gauge
	key    string       // in place of a figure
	sign   float64      // 1 if less is better, and -1 if more is
	limit  *gauge.Limit // nil for the best
	text   string
}

func target(limit gauge.Limit) Goal {
	g := Goal{figure: limit.Gauge, sign: 1, limit: &limit, text: limit.Text}
	if limit.Floor {
		g.sign = -1
	}
	return g
}

func extremeOfKey(path string, sign float64) *Goal {
	return &Goal{key: path, sign: sign, text: "the " + extreme(sign) + " " + path}
}

func extreme(sign float64) string {
	if sign < 0 {
		return "highest"
	}
	return "lowest"
}

// name returns that of the figure or the key.
func (g Goal) name() string { return cmp.Or(g.key, g.figure.String()) }

// score is lower for a better reading.
func (g Goal) score(r reading) float64 { return g.sign * r.Value }

func (g Goal) meets(r reading) bool  { return g.limit.Meets(r.Reading) }
func (g Goal) misses(r reading) bool { return g.limit.Misses(r.Reading) }

// doubtful reports whether an interval twice as wide would not place a reading.
func (g Goal) doubtful(r reading) bool {
	return g.limit.Allows(2*r.Low-r.Value) != g.limit.Allows(2*r.High-r.Value)
}

// hopeless reports whether a run saw none of the figure, and no run within reach could show it to
// be within the limit: the interval's top falls only as fast as the run grows.
func (g Goal) hopeless(r reading) bool {
	return r.Value == 0 && !g.limit.Floor && r.High*float64(r.effort) > mostEffort*g.limit.Bound && !math.IsInf(r.High, 1)
}

func (g Goal) isLoss() bool { return g.figure.Quantity.Definition().Counts == result.LossEvent }
