package capture

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/google/gopacket/pcapgo"

	"opsemu.example/opsemu/units"
)

const (
	microMagic = 0xa1b2c3d4
	nanoMagic  = 0xa1b23c4d

	fileHeaderSize   = 24
	recordHeaderSize = 16
	headSize         = recordHeaderSize + plainSize // One check of bounds covers so much of a record.

	// Zeros read as empty records without end. This many in a row are a hole that a crash left.
	maxBlanks = 4
)

// classic reads the pcap format. gopacket checks the header of the file, and the records are read in place.
type classic struct {
	in        *stream
	frame     []byte // of the last record that next read
	bigEndian bool
	link      LinkType
	perSecond uint32 // clock ticks
	blanks    int64  // records in a row that are all zeros
}

func isClassic(head []byte) bool {
	return len(head) >= magicSize &&
		(isClassicMagic(binary.LittleEndian.Uint32(head)) || isClassicMagic(binary.BigEndian.Uint32(head)))
}

func isClassicMagic(magic uint32) bool { return magic == microMagic || magic == nanoMagic }

func newClassic(in *stream) (*classic, error) {
	header, err := in.Peek(fileHeaderSize)
	if err != nil {
		return nil, err
	}
	c := &classic{in: in, bigEndian: isClassicMagic(binary.BigEndian.Uint32(header)), perSecond: 1e6}
	var order binary.ByteOrder = binary.LittleEndian
	if c.bigEndian {
		order = binary.BigEndian
	}
	if order.Uint32(header) == nanoMagic {
		c.perSecond = 1e9
	}
	c.link = LinkType(order.Uint32(header[20:])) // the upper half holds flags
	if _, err := pcapgo.NewReader(in.Reader); err != nil {
		return nil, fmt.Errorf("%w; if Wireshark opens the file, save it as pcapng", err)
	}
	in.offset, in.resolution = fileHeaderSize, units.Second/units.Time(c.perSecond)
	return c, nil
}

type recordHeader struct{ seconds, ticks, captured, length uint32 }

func (c *classic) header(b *[recordHeaderSize]byte) recordHeader {
	order := binary.LittleEndian
	h := recordHeader{order.Uint32(b[:]), order.Uint32(b[4:]), order.Uint32(b[8:]), order.Uint32(b[12:])}
	if c.bigEndian {
		return recordHeader{bits.ReverseBytes32(h.seconds), bits.ReverseBytes32(h.ticks), bits.ReverseBytes32(h.captured), bits.ReverseBytes32(h.length)}
	}
	return h
}

func (c *classic) next(record *Record) ([]byte, error) {
	header, err := c.in.Peek(recordHeaderSize)
	if err != nil {
		if len(header) > 0 {
			err = midRecord(err)
		}
		return nil, err
	}
	h := c.header((*[recordHeaderSize]byte)(header))
	if h.captured > maxRecord {
		return nil, oversized(h.captured)
	}
	if c.blanks++; h != (recordHeader{}) {
		c.blanks = 0
	} else if c.blanks == maxBlanks {
		c.in.offset -= (maxBlanks - 1) * recordHeaderSize
		return nil, damaged("there are only zeros where records should be")
	}
	c.in.Discard(recordHeaderSize)
	c.frame = slices.Grow(c.frame[:0], int(h.captured))[:h.captured]
	if _, err := io.ReadFull(c.in, c.frame); err != nil {
		return nil, midRecord(err)
	}
	c.in.offset += recordHeaderSize + int64(h.captured)
	record.Time = Stamp{int64(h.seconds), units.Time(h.ticks) * c.in.resolution}
	if h.ticks >= c.perSecond {
		record.Time = Stamp{int64(h.seconds) + 1, 0}
	}
	record.Timed = h.ticks <= c.perSecond // a writer may round up to a whole second, but no further
	record.Length, record.Link = units.Size(h.length), c.link
	return c.frame, nil
}

func (c *classic) more(records []Record) int {
	buffered, _ := c.in.Peek(c.in.Buffered())
	n, size := c.scan(buffered, records)
	if n > 0 {
		c.blanks = 0
	}
	c.in.records += int64(n)
	c.in.offset += int64(size)
	c.in.Discard(size)
	return n
}

// scan reads records for as long as they need no mending and b holds their frames.
func (c *classic) scan(b []byte, records []Record) (n, size int) {
	skims := c.in.skim && c.link == linkEthernet
	for ; n < len(records) && size >= 0 && size < len(b)-headSize; n++ {
		head := (*[headSize]byte)(b[size : size+headSize])
		h := c.header((*[recordHeaderSize]byte)(head[:]))
		end := int64(size) + recordHeaderSize + int64(h.captured)
		if end > int64(len(b)) || h.captured > h.length || h.length == 0 || h.ticks >= c.perSecond {
			break
		}
		r := &records[n]
		r.Number = c.in.records + int64(n) + 1
		r.Time = Stamp{int64(h.seconds), units.Time(h.ticks) * c.in.resolution}
		r.Timed, r.Length, r.Link = true, units.Size(h.length), c.link
		if !skims || h.captured < plainSize || !isPlain(linkEthernet, head[recordHeaderSize:]) {
			c.in.decode(r, b[size+recordHeaderSize:end])
		}
		size = int(end)
	}
	return n, size
}
