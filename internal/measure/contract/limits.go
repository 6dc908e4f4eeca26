package contract

import (
	"fmt"
	"math"

	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/units"
)

// Guard is contract C60-1002: a guard lasts a whole path, of whose hops it lasts reach. The verdict
// quotes the share of slots that were seen to overrun it, since jitter has no limit.
func Guard(guard, needed units.Time, reach int, overrun *float64) Verdict {
	v := Verdict{Status: holds(guard >= needed), Figure: "t_guard_needed", Unit: Seconds, Value: seconds(needed),
		Limit: seconds(guard)}
	v.Reason = fmt.Sprintf("%v of guard is needed, and there is %v", needed.Seconds(), guard.Seconds())
	if v.Status == Fail && reach > 0 {
		v.Reason += fmt.Sprintf(", which runs out at hop %d", reach+1)
	}
	if overrun != nil && *overrun > 0 {
		v.Reason += "; at one node, guard_violation is " + Ratio.format(*overrun)
	}
	return v
}

func seconds(t units.Time) *float64 { return new(float64(t.Seconds())) }

// Queues is what is known of the load on a switch.
type Queues struct {
	Load, Capacity float64  // per channel, of the busiest output
	Growing        []string // the queues that have no steady state
	Place          string   // what an output is called
	Drifting       bool     // the run had not settled
	Unseen         bool     // only a run could show that others have one
}

// Stability is contract C60-1003: every output can carry its load, and no backlog keeps growing.
func Stability(q Queues) Verdict {
	v := Verdict{Status: holds(q.Load < q.Capacity*(1-rounding)), Figure: "output_load", Unit: Ratio, Value: &q.Load,
		Limit: &q.Capacity}
	v.Reason = fmt.Sprintf("the busiest %s has a load of %s, which must be below %s", q.Place, Ratio.format(q.Load),
		Ratio.format(q.Capacity))
	switch {
	case v.Status == Fail:
	case len(q.Growing) > 0:
		v.Status, v.Reason = Fail, fmt.Sprintf("the backlog at %s keeps growing", q.Growing[0])
	case q.Drifting:
		v.Status, v.Reason = Inconclusive, "the run had not settled, so a backlog may keep growing"
	case q.Unseen:
		v.Status, v.Reason = Inconclusive, "only a run can show that no output is overloaded and no backlog keeps growing"
	}
	return v
}

// Hold is a part of contract C60-1004: a figure stays within its limit. Known says that there is a reading.
func Hold(limit gauge.Limit, r gauge.Reading, known bool) Verdict {
	v := Verdict{Status: Inconclusive, Figure: limit.Gauge.String(), Unit: Ratio, Limit: &limit.Bound, floor: limit.Floor}
	if limit.Quantity.IsTime() {
		v.Unit = Seconds
	}
	r.Drifting = false // the verdict on the whole contract tells of that
	if known && limit.Meets(r) {
		v.Status = Pass
	} else if known && limit.Misses(r) {
		v.Status = Fail
	}
	switch {
	case !known:
		v.Reason = v.Figure + " was not measured"
	case math.IsInf(r.Value, 1):
		v.Reason = v.Figure + " keeps growing or never ends, past any limit"
	default:
		v.Value = &r.Value
		v.Reason = v.against(Estimate{r.Value, r.Low, r.High}.interval(v.Unit))
	}
	return v
}

// against words a value beside its limit, with what makes it doubtful if it is.
func (v Verdict) against(doubt string) string {
	value, limit := v.Figure+" is "+v.Unit.format(*v.Value), v.Unit.format(*v.Limit)
	switch {
	case v.Status == Pass:
		return value + ", within the limit of " + limit
	case v.Status == Fail && v.floor:
		return value + ", below the limit of " + limit
	case v.Status == Fail:
		return value + ", above the limit of " + limit
	}
	return value + " against a limit of " + limit + ", but has " + doubt
}

// A Tail is what is known of the 95th percentile of lat_total.
type Tail struct {
	P95     *float64
	Late    Estimate // the share of packets that took longer than the limit
	Endless bool     // the delay keeps growing
}

// Percentile is a part of contract C60-1004. The percentile is within the limit just when at most 5%
// of the packets are late, and unlike a percentile that share has an interval.
func Percentile(figure string, t Tail, limit units.Time) Verdict {
	v := Verdict{Status: Inconclusive, Figure: figure + "_p95", Unit: Seconds, Value: t.P95, Limit: seconds(limit)}
	switch {
	case t.Endless:
		v.Status, v.Reason = Fail, figure+" keeps growing, past any limit"
	case t.P95 == nil:
		v.Reason = v.Figure + " was not measured"
	default:
		v.Status = t.Late.within(0, 0.05)
		v.Reason = v.against(t.Late.interval(Ratio) + " on the share of late packets, which may be 0.05")
	}
	return v
}

// Covered is a part of contract C60-1006: enough of what was asked for was measured.
func Covered(measured, asked float64, what string, least float64) Verdict {
	share := min(measured/asked, 1)
	return Verdict{
		Status: holds(share >= least*(1-rounding)), Figure: "coverage", Unit: Ratio, Value: &share, Limit: &least,
		Reason: fmt.Sprintf("%s of %s was measured, and %s must be", percent(share), what, percent(least)),
	}
}

// Window is a part of contract C60-1006: a measuring window is no longer than its limit.
func Window(length units.Seconds, limit units.Time) Verdict {
	v := Verdict{Status: holds(length <= limit.Seconds()), Figure: "window", Unit: Seconds, Value: new(float64(length)),
		Limit: seconds(limit)}
	v.Reason = v.against("")
	return v
}
