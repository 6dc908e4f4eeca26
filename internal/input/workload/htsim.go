package workload

import (
	"cmp"
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

var connectionsStart = regexp.MustCompile(`(?i)^[\s"]*nodes[\s,;"]+\d+[\s,;"]*$`)

// connections reads a connection matrix of htsim: counts, then a line for each flow and for each trigger.
type connections struct {
	jobReader
	ports     portReader
	stated    map[string]int64  // by the word that counts
	triggers  map[int64]int32   // by id
	undefined map[int32]mention // the triggers that are named and not yet defined
	ignored   int               // priorities

	latest     units.Time // of the starts
	latestLine int
}

// A mention is the first line that names a trigger.
type mention struct {
	id   int64
	line int
}

func readConnections(ctx context.Context, path string, ports portReader) (*demand.Graph, fault.Warnings, error) {
	c := &connections{
		jobReader: jobReader{Reader: ports.Reader}, ports: ports,
		stated: map[string]int64{}, triggers: map[int64]int32{}, undefined: map[int32]mention{},
	}
	c.Rewind()
	for line := range c.Lines() {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		c.readLine(strings.FieldsFunc(strings.ToLower(line),
			func(r rune) bool { return unicode.IsSpace(r) || r == ';' || r == '"' }))
	}
	if stated, ok := c.stated["connections"]; len(c.Flows) == 0 || ok && stated != int64(len(c.Flows)) {
		c.Fail("the file ends after %d flows, and its Connections line says %d; mend that line", len(c.Flows), stated)
	}
	if len(c.undefined) > 0 {
		first := slices.MinFunc(slices.Collect(maps.Values(c.undefined)), func(a, b mention) int {
			return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.id, b.id))
		})
		c.FailAt(first.line, "no line defines trigger %d; add one, as in: trigger id %[1]d oneshot", first.id)
	}
	if ports.TimeUnit == "" && 0 < c.latest && c.latest < ports.PacketTime {
		c.ports.doubtUnit(c.latestLine, "the latest start, %d, is under one packet's time in the picoseconds of "+
			"Broadcom's htsim, and Ultra Ethernet's counts microseconds", int64(c.latest))
	}
	warnings := c.ports.doubts
	if c.ignored > 0 {
		warnings.Add("unused-priority", "traffic.file", "%s: the prio of %d flows is not used", path, c.ignored)
	}
	return c.finish(), warnings, c.Err()
}

func (c *connections) readLine(words []string) {
	switch first := words[0]; {
	case strings.Contains(first, "->"):
		c.readFlow(first, words[1:])
	case first == "trigger":
		c.readTrigger(words[1:])
	case len(words) == 2 && slices.Contains([]string{"nodes", "connections", "triggers", "failures"}, first):
		c.stated[first] = c.number(first, words[1])
	case first == "failure":
		c.Fail("a failure of a link is not modelled; remove the line, and see switch.outages")
	default:
		c.Fail("%.40q begins no line of a connection matrix; mend the line, or put # before it", first)
	}
}

func (c *connections) number(what, word string) int64 {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || !(0 <= value && value <= float64(units.MaxTime)) || value != math.Trunc(value) {
		c.Fail("the %s %.40q is no whole number in range; mend it", what, word)
		return 0
	}
	if exact, err := strconv.ParseInt(word, 10, 64); err == nil {
		return exact
	}
	return int64(math.Round(value))
}

// start reads a time in the design's unit, or else in picoseconds.
func (c *connections) start(word string) units.Time {
	var start units.Time
	if err := start.UnmarshalText([]byte(word + cmp.Or(c.ports.TimeUnit, "ps"))); err != nil || start < 0 {
		c.Fail("the start %.40q is no number from 0 to 100 days; mend it, or check traffic.time_unit", word)
	}
	if start > c.latest {
		c.latest, c.latestLine = start, c.Line()
	}
	return start
}

func (c *connections) host(side, word string, count int) int {
	if c.ports.Graph != nil {
		return c.ports.endpoint(side, []byte(word))
	}
	return c.ports.exists(side, c.number(side, word), cmp.Or(count, math.MaxUint16))
}

// trigger returns the place of a trigger, which need not be defined yet.
func (c *connections) trigger(id int64) int32 {
	if _, known := c.triggers[id]; !known {
		c.triggers[id] = int32(len(c.Triggers))
		c.undefined[c.triggers[id]] = mention{id, c.Line()}
		c.Triggers = append(c.Triggers, demand.Trigger{})
	}
	return c.triggers[id]
}

func (c *connections) readFlow(pair string, words []string) {
	from, to, _ := strings.Cut(pair, "->")
	p := traffic.Packet{Class: c.ports.Lead}
	c.ports.place(&p, c.host("input", from, c.ports.Inputs), c.host("output", to, c.ports.Outputs))
	flow := int32(len(c.Flows))
	name, start, starts := strconv.Itoa(int(flow)), units.Time(0), 0
	if slices.Contains(words, "msg") {
		c.Fail("msg marks a message of a connection, which is not modelled; remove it, to make the message a flow")
	}
	for pair := range slices.Chunk(words, 2) {
		switch key, word := pair[0], pair[len(pair)-1]; key {
		case "id":
			c.number(key, word)
			name = word
		case "size":
			if p.Size = units.Size(c.number(key, word)); p.Size == 0 {
				c.Fail("size 0 leaves a flow endless, and a flow list must end; give it a size")
			}
		case "start":
			start, starts = c.start(word), starts+1
		case "trigger":
			c.Starts, starts = append(c.Starts, demand.Tie{Flow: flow, Trigger: c.trigger(c.number(key, word))}), starts+1
		case "send_done_trigger", "recv_done_trigger":
			c.Fires = append(c.Fires, demand.Tie{Flow: flow, Trigger: c.trigger(c.number(key, word))})
		case "prio":
			c.ignored++
		default:
			c.Fail("%.40q is not modelled; remove it from the line", key)
		}
	}
	if starts != 1 || p.Size < 1 || p.Size > flowList.maxSize {
		c.Fail("a flow needs a size from 1 B to 1 PiB, and either a start or a trigger; write it as in: " +
			"0->1 start 0 size 1500")
	}
	c.add(name, start, p)
}

func (c *connections) readTrigger(words []string) {
	id, count := int64(-1), int64(-1)
	for i, word := range words {
		switch next := words[min(i+1, len(words)-1)]; word {
		case "id":
			id = c.number(word, next)
		case "count":
			count = max(c.number(word, next), 1)
		case "oneshot":
			count = 1
		case "multishot":
			count = 0
		}
	}
	if id < 0 || count < 0 || count > math.MaxInt32 {
		c.Fail("a trigger needs an id, and oneshot, multishot or a barrier's count; write it as in: " +
			"trigger id 1 barrier count 2")
		return
	}
	trigger := c.trigger(id)
	if _, undefined := c.undefined[trigger]; !undefined {
		c.Fail("trigger %d is defined twice; keep one", id)
	}
	delete(c.undefined, trigger)
	c.Triggers[trigger].Count = int32(count)
}
