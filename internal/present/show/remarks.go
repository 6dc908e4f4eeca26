package show

import (
	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// A Remark is a message that one or more points of a sweep have, apart from its figures.
type Remark struct {
	Text   string // as the first of them has it
	First  int    // that point's index
	Others int
}

// Remarks gives each message about some points once, in the order of their first appearance. Messages
// are alike if they have one kind and one key or, where they have no kind, one text.
func Remarks[Point any](points []Point, messages func(Point) fault.Warnings) (remarks []Remark) {
	type likeness struct {
		kind fault.Kind
		key  string
		nth  int // among the point's messages of that kind and key
	}
	place := map[likeness]int{}
	for i, p := range points {
		count := map[likeness]int{}
		for _, m := range messages(p) {
			like := likeness{kind: m.Kind, key: m.Key}
			if m.Kind == "" {
				like.key = m.Text
			}
			count[like]++
			like.nth = count[like]
			if at, seen := place[like]; seen {
				remarks[at].Others++
			} else if m.Text != "" {
				place[like] = len(remarks)
				remarks = append(remarks, Remark{Text: m.String(), First: i})
			}
		}
	}
	return remarks
}

// WarningsOf returns a result's warnings as values. Those that were stored as text alone have no kind.
func WarningsOf(r *opsemu.Result) fault.Warnings {
	warnings := r.WarningDetails
	for _, text := range r.Warnings[min(len(warnings), len(r.Warnings)):] {
		warnings.Add("", "", "%s", text)
	}
	return warnings
}

// BreachesOf returns a message for each contract that a subject, such as "it", does not meet.
func BreachesOf(subject string, failed []opsemu.Contract) (breaches fault.Warnings) {
	for _, c := range failed {
		breaches.Add(fault.Kind(c.ID+" "+string(c.Status)), c.Figure, "%s does not meet %s.", subject, Breach(c))
	}
	return breaches
}
