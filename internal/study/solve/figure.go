package solve

import (
	"math"
	"regexp"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
)

// A figure is what a search reads from each result.
type figure struct{ show.Gauge }

func parseFigure(text string) (figure, error) {
	g, err := show.ParseGauge(text)
	return figure{g}, err
}

// measured returns the figure as a run measured it, or nil.
func (f figure) measured(r *opsemu.Result) *float64 { return f.Of(r).Measured }

func (f figure) text(value float64) string {
	if math.IsInf(value, 1) {
		return "unbounded"
	}
	return show.Value(f.Quantity, &value)
}

// A Goal is what a search is after: a figure within a limit, or at its best.
type Goal struct {
	figure figure
	sign   float64  // 1 if less is better, and -1 if more is
	limit  *float64 // nil for the best
	text   string
}

// Minimize returns the goal of the lowest figure.
func Minimize(name string) (Goal, error) {
	f, err := parseFigure(name)
	return Goal{figure: f, sign: 1, text: "the lowest " + f.String()}, err
}

// Maximize returns the goal of the highest figure.
func Maximize(name string) (Goal, error) {
	f, err := parseFigure(name)
	return Goal{figure: f, sign: -1, text: "the highest " + f.String()}, err
}

var target = regexp.MustCompile(`^([^<>=]+)(<=|>=|<|>)([^<>=]+)$`)

// Target reads a goal such as loss<=1e-9 or lat_q_p99<=2us.
func Target(text string) (Goal, error) {
	parts := target.FindStringSubmatch(strings.NewReplacer("≤", "<=", "≥", ">=").Replace(text))
	if parts == nil {
		return Goal{}, fault.Input("cannot read %.60q", text).
			Advise("write a figure, <= or >=, and a limit, in quotes for the shell, as in 'loss<=1e-9'")
	}
	f, err := parseFigure(parts[1])
	if err != nil {
		return Goal{}, err
	}
	unit := Key{kind: ratio}
	if f.Quantity.IsTime() {
		unit.kind = time
	}
	limit, err := unit.read(parts[3])
	if err != nil {
		return Goal{}, fault.Input("%w", err)
	}
	g := Goal{figure: f, sign: 1, text: f.String() + " " + parts[2] + " " + strings.TrimSpace(parts[3])}
	if parts[2][0] == '>' {
		g.sign = -1
	}
	// A figure that equals the limit but for rounding meets <=, and misses <.
	rounding := 1e-10*unit.published(limit) + math.SmallestNonzeroFloat64
	if len(parts[2]) == 1 {
		rounding = -rounding
	}
	g.limit = new(unit.published(limit) + g.sign*rounding)
	return g, nil
}

// score is lower for a better reading.
func (g Goal) score(r reading) float64 { return g.sign * r.value }

// meets reports whether the whole of a reading's interval is within the limit.
func (g Goal) meets(r reading) bool { return g.within(r.low) && g.within(r.high) }

// misses reports whether none of it is.
func (g Goal) misses(r reading) bool { return !g.within(r.low) && !g.within(r.high) }

func (g Goal) within(value float64) bool { return g.sign*value <= g.sign**g.limit }
