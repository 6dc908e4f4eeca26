package show

import (
	"slices"
	"strings"
	"unicode"
)

// gist is the same for messages that differ only in their figures.
func gist(message string) string {
	words := strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) })
	mayBeUnit := func(word string) bool { return len(word) <= 3 }
	return strings.Join(slices.DeleteFunc(words, mayBeUnit), " ")
}

// A Remark is a message that one or more points of a sweep have, apart from its figures.
type Remark struct {
	Text   string // as the first of them has it
	First  int    // that point's index
	Others int
}

// Remarks gives each message about some points once, in the order of their first appearance.
func Remarks[Point any](points []Point, messages func(Point) []string) (remarks []Remark) {
	place := map[string]int{}
	for i, p := range points {
		for _, text := range messages(p) {
			key := gist(text)
			if at, seen := place[key]; seen {
				remarks[at].Others++
			} else if text != "" {
				place[key] = len(remarks)
				remarks = append(remarks, Remark{Text: text, First: i})
			}
		}
	}
	return remarks
}
