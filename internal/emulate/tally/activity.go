package tally

import (
	"slices"

	"opsemu.example/opsemu/units"
)

// An Activity is what each rank of a job does over time. Its intervals double in length whenever the job
// outlasts them, so its memory is fixed.
type Activity struct {
	interval units.Time
	origin   units.Time
	duration units.Time
	ranks    []*[intervals]doings
}

// The limits of an Activity.
const (
	intervals = 128
	mostRanks = 4096
)

// doings are the times spent on each doing in one interval. Several calcs or flows at once all count.
type doings [len(letters)]units.Time

type doing int

const (
	computing doing = iota
	sending
	dark
	queued
)

// letters stand for the doings, and idle for none.
const (
	letters = "cswq"
	idle    = '.'
)

// NewActivity returns the activity of a job that begins at a given time.
func NewActivity(origin units.Time) *Activity { return &Activity{interval: 1, origin: origin} }

func (a *Activity) add(rank int, what doing, from, to units.Time) {
	if a == nil || rank >= mostRanks {
		return
	}
	from, to = max(from-a.origin, 0), to-a.origin
	if from >= to {
		return
	}
	a.duration = max(a.duration, to)
	for (to-1)/a.interval >= intervals {
		a.double()
	}
	for len(a.ranks) <= rank {
		a.ranks = append(a.ranks, nil)
	}
	if a.ranks[rank] == nil {
		a.ranks[rank] = new([intervals]doings)
	}
	for i := from / a.interval; from < to; i++ {
		part := min(to-from, a.interval-from%a.interval)
		a.ranks[rank][i][what] = sum(a.ranks[rank][i][what], part)
		from += part
	}
}

// sum adds two times, and stops at the longest.
func sum(a, b units.Time) units.Time { return a + min(b, units.MaxTime-a) }

func (a *Activity) double() {
	a.interval *= 2
	for _, row := range a.ranks {
		for i := 0; row != nil && i < intervals; i++ {
			old := row[i]
			row[i] = doings{}
			for what, time := range old {
				row[i/2][what] = sum(row[i/2][what], time)
			}
		}
	}
}

// A Chart is an activity in letters.
type Chart struct {
	Interval, Duration units.Time
	Ranks              []string // a letter for each interval, or "" for a rank that did nothing
}

// Chart returns the activity in letters. That of a nil one is empty.
func (a *Activity) Chart() Chart {
	if a == nil {
		return Chart{}
	}
	ranks := make([]string, len(a.ranks))
	for rank, row := range a.ranks {
		var text []byte
		for i := units.Time(0); row != nil && i <= (a.duration-1)/a.interval; i++ {
			text = append(text, row[i].letter(min(a.interval, a.duration-i*a.interval)))
		}
		ranks[rank] = string(text)
	}
	return Chart{a.interval, a.duration, ranks}
}

// letter returns what a rank did most, unless it was idle for over half the interval. Computing hides
// the flows that are under way meanwhile.
func (d *doings) letter(interval units.Time) byte {
	var total units.Time
	for _, time := range d {
		total = sum(total, time)
	}
	switch {
	case d[computing] > interval/2:
		return letters[computing]
	case total < interval-interval/2:
		return idle
	}
	return letters[slices.Index(d[:], slices.Max(d[:]))]
}
