package workload

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"opsemu.example/opsemu/internal/emulate/goal"
	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/units"
)

// This file reads the statements of a GOAL file, and goalbuild.go makes a program of them.
//
//	num_ranks N
//	rank R {
//	[label:] send 8b to 1 [tag T] [cpu C] [nic K]
//	[label:] recv 8b from 0 [tag T] [cpu C] [nic K]
//	[label:] calc 1000 [cpu C]
//	a requires b
//	a irequires b
//	}
//
// A statement keeps to one line. Comments are C's, or begin with #.

var goalStart = regexp.MustCompile(`(?i)^[\s"]*num_ranks\b`)

func isGoal(file *table.Reader) bool {
	return file.Holds(goalStart) || filepath.Ext(strings.TrimSuffix(strings.ToLower(file.Path()), ".gz")) == ".goal"
}

// A goalReader parses a GOAL file.
type goalReader struct {
	goalBuilder
	tokens, all [][]byte // those that are left of the line, and all of it
	comment     int      // the line on which an open /* stands, or 0
	unit        units.Time
}

func readGoal(ctx context.Context, path string, o Options) (*goal.Program, error) {
	file, err := table.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	g := &goalReader{goalBuilder: newGoalBuilder(newPortReader(file, o))}
	if err := g.unit.UnmarshalText([]byte("1" + cmp.Or(o.TimeUnit, "ns"))); err != nil {
		return nil, err
	}
	for line := range file.RawLines() {
		if file.Line()%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for g.tokenize(line); len(g.tokens) > 0 && file.Err() == nil; {
			g.readStatement()
		}
	}
	if g.comment > 0 {
		file.FailAt(g.comment, "the comment is not closed; add */")
	}
	return g.finish()
}

// tokenize splits a line into words, colons and braces, and leaves out comments. It takes the separators
// and the quotes that a spreadsheet adds for spaces.
func (g *goalReader) tokenize(line []byte) {
	g.all = g.all[:0]
	if bytes.Contains(line, noBreakSpace) {
		line = bytes.ReplaceAll(line, noBreakSpace, []byte(" "))
	}
	for len(line) > 0 {
		n := 1
		switch c := line[0]; {
		case g.comment > 0:
			if bytes.HasPrefix(line, []byte("*/")) {
				g.comment, n = 0, 2
			}
		case c == '#' || c == '/' && bytes.HasPrefix(line, []byte("//")):
			n = len(line)
		case c == '/' && bytes.HasPrefix(line, []byte("/*")):
			g.comment, n = g.ports.Line(), 2
		case isGoalSpace(c):
		default:
			for !endsGoalWord(c) && n < len(line) && !endsGoalWord(line[n]) {
				n++
			}
			g.all = append(g.all, line[:n])
		}
		line = line[n:]
	}
	g.tokens = g.all
}

var noBreakSpace = []byte("\u00a0")

func isGoalSpace(c byte) bool { return c <= ' ' || c == ',' || c == ';' || c == '"' }

func endsGoalWord(c byte) bool {
	return isGoalSpace(c) || c == ':' || c == '{' || c == '}' || c == '/' || c == '#'
}

// is reports whether the token so far ahead is a word, in any case.
func (g *goalReader) is(ahead int, word string) bool {
	return ahead < len(g.tokens) && len(g.tokens[ahead]) == len(word) && strings.EqualFold(string(g.tokens[ahead]), word)
}

// accept takes the next token if it is a given word.
func (g *goalReader) accept(word string) bool {
	found := g.is(0, word)
	if found {
		g.take()
	}
	return found
}

// take returns the next token, or nil at the end of the line.
func (g *goalReader) take() (token []byte) {
	if len(g.tokens) > 0 {
		token, g.tokens = g.tokens[0], g.tokens[1:]
	}
	return token
}

func (g *goalReader) number(what string, token []byte) int64 {
	value, err := strconv.ParseInt(string(token), 10, 64)
	switch {
	case token == nil:
		g.ports.Fail("the %s is missing; add it to the line", what)
	case err != nil:
		g.ports.Fail("the %s %.40q is no whole number; write one, in digits alone", what, token)
	case value == -1 && (what == "source" || what == "tag"):
		g.ports.Fail("a %s of -1 matches any, which is not modelled; write the %[1]s of the send that is meant", what)
	case value < 0:
		g.ports.Fail("the %s %d is negative; write 0 or more", what, value)
	default:
		return value
	}
	return 0
}

func (g *goalReader) readStatement() {
	switch {
	case g.is(1, ":"):
		label := g.take()
		g.take()
		g.readOperation(label)
	case g.is(1, "requires") || g.is(1, "irequires"):
		g.readDependency()
	case g.accept("num_ranks"):
		g.setRanks(g.number("number of ranks", g.take()))
	case g.accept("rank"):
		g.open(g.number("rank", g.take()))
	case g.accept("{"):
	case g.accept("}"):
		g.close()
	default:
		g.readOperation(nil)
	}
}

func (g *goalReader) readDependency() {
	ofStart := g.is(1, "irequires")
	follower, verb, leader := g.take(), g.take(), g.take()
	if leader == nil || len(g.tokens) > 0 && !g.is(0, "}") && !g.is(1, ":") && !g.is(1, "requires") && !g.is(1, "irequires") {
		g.ports.Fail("%s takes one label after it; write a line for each dependency, as in: b requires a", verb)
	}
	g.depend(follower, leader, ofStart)
}

func (g *goalReader) readOperation(label []byte) {
	switch {
	case g.accept("calc"):
		g.readCalc(label)
	case g.accept("send"):
		g.readMessage(label, goal.Send, "to", "destination")
	case g.accept("recv"):
		g.readMessage(label, goal.Recv, "from", "source")
	default:
		g.ports.Fail("%.40q begins no statement of GOAL; write num_ranks, rank, send, recv, calc or a dependency, "+
			"or put // before it", g.take())
	}
}

func (g *goalReader) readCalc(label []byte) {
	time := g.number("time", g.take())
	if time > int64(units.MaxTime/g.unit) {
		g.ports.Fail("the calc is past the limit of 100 days; check its unit, which is %v", g.unit)
	}
	_, cpu := g.readOptions()
	g.addCalc(label, units.Time(time)*g.unit, cpu)
}

func (g *goalReader) readMessage(label []byte, kind goal.Kind, preposition, role string) {
	size := units.Size(g.number("size", bytes.TrimRight(g.take(), "bB")))
	g.accept("b")
	if size > flowList.maxSize {
		g.ports.Fail("the size is past the limit of 1 PiB; lower it")
	}
	if !g.accept(preposition) {
		g.ports.Fail("the %v lacks its %s; write it as in: %[1]v 8b %[3]s 1", kind, role, preposition)
	}
	peer := g.number(role, g.take())
	tag, _ := g.readOptions()
	g.addMessage(label, kind, max(size, 1), peer, tag)
}

var goalOptions = []string{"tag", "cpu", "nic"}

// readOptions reads what may follow an operation. A rank has one link, so a nic changes nothing.
func (g *goalReader) readOptions() (tag, cpu int64) {
	var values [3]int64
	for {
		i := slices.IndexFunc(goalOptions, func(option string) bool { return g.is(0, option) })
		if i < 0 {
			return values[0], values[1]
		}
		g.take()
		values[i] = g.number(goalOptions[i], g.take())
	}
}
