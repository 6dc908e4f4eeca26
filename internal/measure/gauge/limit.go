package gauge

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Reading is a figure's value, and the interval by which it is judged. A delay that has no steady
// state, or that never ends, is infinite.
type Reading struct {
	Value, Low, High float64
	Exact            bool // a model or the design gives it, so no run could change it
	Drifting         bool // its run had not settled
}

// Exactly returns the reading of a value that is known.
func Exactly(value float64) Reading {
	return Reading{Value: value, Low: value, High: value, Exact: true}
}

// Read returns what the figures of some traffic show of the gauge, or false if they show nothing. A
// run is read by its measurement, and a prediction by its exact model. Traffic that plays once is
// judged as it was played, and so is a maximum, since no longer run would say more.
func (g Gauge) Read(f *result.Figures, t traffic.Config) (Reading, bool) {
	m, ran := g.Of(f), f.Packets != nil
	mayBeEndless := g.Quantity.IsTime() || g.Quantity == result.Slowdown && g.Part(f).Flows != nil
	switch {
	case m.Exact != nil && (!ran || m.CI95 != nil && *m.CI95 == [2]float64{*m.Exact, *m.Exact}):
		return Exactly(*m.Exact), true
	case !ran && g.Quantity.IsTime() && !f.Window.Settled && g.Class == "":
		return Exactly(math.Inf(1)), true
	case !ran || m.Measured == nil && !mayBeEndless:
		return Reading{}, false
	case m.Measured == nil:
		return Exactly(math.Inf(1)), true
	}
	r := Reading{Value: *m.Measured, Low: *m.Measured, High: *m.Measured, Drifting: !f.Window.Settled}
	switch {
	case t.Traits().Once || g.Quantile == "max":
	case m.CI95 != nil:
		r.Low, r.High = m.CI95[0], m.CI95[1]
	case !r.Drifting:
		r.Low, r.High = math.Inf(-1), math.Inf(1)
	}
	return r, true
}

// A Limit bounds a figure from above or from below.
type Limit struct {
	Gauge
	Bound  float64
	Floor  bool   // the figure must be above the bound, and not below it
	Strict bool   // the bound itself misses
	Text   string // as the user wrote it, but for spaces
}

var limitForm = regexp.MustCompile(`^([^<>=]+)(<=|>=|<|>)([^<>=]+)$`)

// ParseLimit reads a limit such as loss<=1e-9 or lat_q_p99<=2us.
func ParseLimit(text string, derived ...string) (Limit, error) {
	parts := limitForm.FindStringSubmatch(strings.NewReplacer("≤", "<=", "≥", ">=").Replace(text))
	if parts == nil {
		return Limit{}, fault.Input("cannot read %.60q", text).
			Advise("write a figure, <= or >=, and a limit, in quotes, as in 'loss<=1e-9'")
	}
	g, err := Parse(parts[1], derived...)
	if err != nil {
		return Limit{}, err
	}
	relation, amount := parts[2], strings.TrimSpace(parts[3])
	l := Limit{Gauge: g, Floor: relation[0] == '>', Strict: len(relation) == 1, Text: g.String() + " " + relation + " " + amount}
	if l.Bound, err = g.parseAmount(amount); err != nil {
		return Limit{}, fault.Input("%w", err)
	}
	return l, nil
}

// parseAmount reads a value of the gauge. A derived figure may be in any unit, and below 0.
func (g Gauge) parseAmount(text string) (float64, error) {
	var (
		ratio units.Ratio
		time  units.Time
		size  units.Size
		rate  units.Rate
	)
	if g.Quantity.IsTime() {
		err := time.UnmarshalText([]byte(text))
		return float64(time.Seconds()), err
	}
	err := ratio.UnmarshalText([]byte(text))
	number, errNumber := strconv.ParseFloat(text, 64)
	switch {
	case err == nil || !g.Quantity.IsDerived():
		return float64(ratio), err
	case errNumber == nil && finite(number):
		return number, nil
	case time.UnmarshalText([]byte(text)) == nil:
		return float64(time.Seconds()), nil
	case size.UnmarshalText([]byte(text)) == nil:
		return float64(size), nil
	case rate.UnmarshalText([]byte(text)) == nil:
		return float64(rate), nil
	}
	return 0, err
}

// Allows reports whether a value is within the limit. One that equals the bound but for rounding
// meets <=, and misses <.
func (l Limit) Allows(value float64) bool {
	excess, rounding := value-l.Bound, 1e-10*math.Abs(l.Bound)
	if l.Floor {
		excess = -excess
	}
	if l.Strict {
		return excess < -rounding
	}
	return excess <= rounding
}

// Meets reports whether the whole of a reading's interval is within the limit. A figure that still
// drifts meets none.
func (l Limit) Meets(r Reading) bool { return l.Allows(r.Low) && l.Allows(r.High) && !r.Drifting }

// Misses reports whether none of a reading's interval is within the limit.
func (l Limit) Misses(r Reading) bool { return !l.Allows(r.Low) && !l.Allows(r.High) }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
