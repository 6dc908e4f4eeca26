// Package contract holds figures to limits. It takes readings and plain numbers, and knows no engine.
package contract

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/units"
)

// A Status is a verdict. The worse one is the greater.
type Status int

// The verdicts.
const (
	NotApplicable Status = iota
	Pass
	Inconclusive
	Fail
)

func (s Status) String() string { return [...]string{"n/a", "pass", "inconclusive", "fail"}[s] }

// A Unit is that of a figure.
type Unit string

// The units.
const (
	Ratio   Unit = "1"
	Seconds Unit = "s"
)

func (u Unit) format(x float64) string {
	if u == Seconds {
		return units.Seconds(x).String()
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e").Replace(fmt.Sprintf("%.4g", x))
}

func percent(share float64) string { return Ratio.format(math.Round(1e4*share)/100) + "%" }

// A Verdict is how one figure fared. Value and Limit are nil where there is none.
type Verdict struct {
	Status       Status
	Figure       string
	Unit         Unit
	Value, Limit *float64
	Reason       string

	floor bool // the limit is a least value
}

// Skip returns the verdict on what does not apply.
func Skip(reason string) Verdict { return Verdict{Reason: reason} }

// An Estimate is a value with its 95% interval. A value that is known exactly has none to spare.
type Estimate struct{ Value, Low, High float64 }

// Exactly returns the estimate of a known value.
func Exactly(value float64) Estimate { return Estimate{value, value, value} }

// Unbounded returns the estimate of a value that was measured too little to have an interval.
func Unbounded(value float64) Estimate { return Estimate{value, 0, math.Inf(1)} }

// rounding is the relative error that sums of floats may have gathered.
const rounding = 1e-9

// within passes an interval that is wholly between low and high, and fails one that is wholly outside.
func (e Estimate) within(low, high float64) Status {
	low, high = low-rounding*math.Abs(low), high+rounding*math.Abs(high)
	switch {
	case low <= e.Low && e.High <= high:
		return Pass
	case e.High < low || high < e.Low:
		return Fail
	}
	return Inconclusive
}

// interval words the estimate's doubt.
func (e Estimate) interval(u Unit) string {
	if math.IsInf(e.High, 1) {
		return "no interval"
	}
	return "an interval of " + u.format(e.Low) + " to " + u.format(e.High)
}

func holds(condition bool) Status {
	if condition {
		return Pass
	}
	return Fail
}

// Worst joins the verdicts on a contract's figures, of which there must be one or more. It keeps the
// worst, with the reasons for all of that status.
func Worst(verdicts ...Verdict) Verdict {
	worst, alike := rank(verdicts)
	for _, v := range alike {
		worst.Reason += "; " + v.Reason
	}
	return worst
}

// rank returns the worst verdict and the others of its status. Of those, the worst is the one that
// stands highest against its limit.
func rank(verdicts []Verdict) (worst Verdict, alike []Verdict) {
	slices.SortStableFunc(verdicts, func(a, b Verdict) int {
		return cmp.Or(cmp.Compare(b.Status, a.Status), cmp.Compare(b.strain(), a.strain()))
	})
	worst = verdicts[0]
	return worst, slices.DeleteFunc(verdicts[1:], func(v Verdict) bool { return v.Status != worst.Status })
}

func (v Verdict) strain() float64 {
	if v.Value == nil || v.Limit == nil {
		return math.Inf(1)
	}
	if v.floor {
		return *v.Limit / max(*v.Value, 1e-100)
	}
	return *v.Value / max(*v.Limit, 1e-100)
}

// Student returns the estimate of a ratio that cannot be negative, with Student's interval.
func Student(samples []stats.Sample) Estimate {
	e := stats.Ratio(samples)
	half := e.HalfWidth()
	return Estimate{Value: e.Value, Low: max(e.Value-half, 0), High: e.Value + half}
}
