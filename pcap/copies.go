package pcap

import (
	"container/heap"
	"io"
	"sort"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

const (
	maxHeld  = 50_000_000
	pageSize = 1 << 14
)

// A held packet takes 24 bytes.
type held struct {
	time              units.Time
	size, flow, frame uint32
	output            int32 // negative if it is left to the copy's hash
}

// copies plays a whole file on every input channel. The file is bent into a circle, with one mean
// gap at the seam, and each channel goes round it once from a random moment.
type copies struct {
	file    *timeline
	options Options
	limit   int

	pages    []*[pageSize]held // one growing slice would need the room twice over
	classes  []uint8           // of the held packets, if there are classes
	count    int
	period   units.Time
	channels []channel
	due      queue
	start    units.Time // of the first packet of any channel
}

// A channel is one copy's place in the file.
type channel struct {
	key         uint64
	shift       units.Time // from the file's time to the channel's
	index, left int
	input       int
}

func (c *copies) at(i int) *held { return &c.pages[i/pageSize][i%pageSize] }

func (c *copies) Read(packets []traffic.Packet) (int, error) {
	for i := range packets {
		if err := c.next(&packets[i]); err != nil {
			return i, err
		}
	}
	return len(packets), nil
}

func (c *copies) next(p *traffic.Packet) error {
	if c.channels == nil {
		if err := c.load(); err != nil {
			return err
		}
		c.place()
	}
	if len(c.due) == 0 {
		return io.EOF
	}
	first := &c.due[0]
	ch := &c.channels[first.channel]
	h := c.at(ch.index)
	*p = traffic.Packet{Time: first.time - c.start + c.file.lead, Size: units.Size(h.size), Input: ch.input, Output: int(h.output)}
	p.Flow, p.Frame = h.flow, h.frame
	if c.classes != nil {
		p.Class = c.classes[ch.index]
	}
	if h.output < 0 {
		p.Output = int(scale(mix(ch.key, uint64(h.output)), uint64(c.options.Outputs)))
	}

	ch.index++
	if ch.left--; ch.left == 0 {
		heap.Pop(&c.due)
		return nil
	}
	first.time = c.timeOf(ch)
	heap.Fix(&c.due, 0)
	return nil
}

// timeOf gives the time of a channel's next packet, taking it over the seam if need be.
func (c *copies) timeOf(ch *channel) units.Time {
	if ch.index == c.count {
		ch.index = 0
		ch.shift += c.period
	}
	return c.at(ch.index).time + ch.shift
}

// load reads the whole file. It returns io.EOF if there is nothing to play.
func (c *copies) load() error {
	for {
		var p [1]traffic.Packet
		if _, err := c.file.Read(p[:]); err == io.EOF && c.count > 0 {
			break
		} else if err != nil {
			return err
		}
		if c.count == c.limit {
			return fault.Input("%s has more than %v packets, the limit for traffic.ports_by: copies",
				c.file.path, units.Count(c.limit)).Advise("use flow, or a part of the file")
		}
		if c.count%pageSize == 0 {
			c.pages = append(c.pages, new([pageSize]held))
		}
		*c.at(c.count) = held{p[0].Time - c.file.lead, uint32(p[0].Size), p[0].Flow, p[0].Frame, int32(p[0].Output)}
		if c.file.classes != nil {
			c.classes = append(c.classes, p[0].Class)
		}
		c.count++
	}
	span := c.at(c.count - 1).time
	seam := span / units.Time(max(c.count-1, 1))
	if seam > units.MaxTime-span-c.file.lead {
		return c.file.tooLong()
	}
	c.period = span + seam
	return nil
}

// place starts every channel at its offset.
func (c *copies) place() {
	wavelengths := max(c.options.Wavelengths, 1)
	c.channels = make([]channel, c.options.Inputs*wavelengths)
	for i := range c.channels {
		key := mix(mix(1, c.options.Seed), uint64(i))
		offset := units.Time(scale(key, uint64(c.period)))
		index := sort.Search(c.count, func(j int) bool { return c.at(j).time >= offset })
		c.channels[i] = channel{key: key, shift: -offset, index: index, left: c.count, input: i / wavelengths}
		c.due = append(c.due, turn{c.timeOf(&c.channels[i]), i})
	}
	heap.Init(&c.due)
	c.start = c.due[0].time
}

// A turn is when a channel next has a packet.
type turn struct {
	time    units.Time
	channel int
}

// A queue is a heap of turns that only shrinks.
type queue []turn

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].time < (*q)[j].time }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(any)           {}

func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
