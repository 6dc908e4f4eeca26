package capture

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/google/gopacket/pcapgo"

	"opsemu.example/opsemu/units"
)

const (
	microMagic = 0xa1b2c3d4
	nanoMagic  = 0xa1b23c4d

	fileHeaderSize   = 24
	recordHeaderSize = 16

	// Zeros read as empty records without end. This many in a row are a hole that a crash left.
	maxBlanks = 4
)

// classic reads the pcap format. It shares its buffer with gopacket, so it can check each record's
// header, and mend it, before gopacket acts on it.
type classic struct {
	in        *stream
	packets   *pcapgo.Reader
	bigEndian bool
	link      LinkType
	perSecond uint32 // clock ticks
	blanks    int64  // records in a row that are all zeros
	ahead     []byte // what the buffer holds from the next record on
	skimmed   int    // bytes passed over, and not yet taken from the buffer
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
	if c.number(header) == nanoMagic {
		c.perSecond = 1e9
	}
	c.link = LinkType(c.number(header[20:])) // the upper half holds flags
	if c.packets, err = pcapgo.NewReader(in.Reader); err != nil {
		return nil, fmt.Errorf("%w; if Wireshark opens the file, save it as pcapng", err)
	}
	in.offset, in.resolution = fileHeaderSize, units.Second/units.Time(c.perSecond)
	return c, nil
}

func (c *classic) number(b []byte) uint32 {
	n := binary.LittleEndian.Uint32(b)
	if c.bigEndian {
		return bits.ReverseBytes32(n)
	}
	return n
}

// lookAhead finds at least a record's header in the buffer.
func (c *classic) lookAhead() error {
	if err := c.catchUp(); err != nil {
		return err
	}
	if header, err := c.in.Peek(recordHeaderSize); len(header) == 0 {
		return err
	} else if err != nil {
		return midRecord(err)
	}
	c.ahead, _ = c.in.Peek(c.in.Buffered())
	return nil
}

func (c *classic) catchUp() error {
	_, err := c.in.Discard(c.skimmed)
	c.skimmed = 0
	return err
}

func (c *classic) next(record *Record) ([]byte, error) {
	if len(c.ahead) < recordHeaderSize {
		if err := c.lookAhead(); err != nil {
			return nil, err
		}
	}
	header := c.ahead[:recordHeaderSize]
	stamp, lengths := binary.LittleEndian.Uint64(header), binary.LittleEndian.Uint64(header[8:])
	if c.bigEndian {
		stamp, lengths = bits.RotateLeft64(bits.ReverseBytes64(stamp), 32), bits.RotateLeft64(bits.ReverseBytes64(lengths), 32)
	}
	seconds, ticks, captured, length := uint32(stamp), uint32(stamp>>32), uint32(lengths), uint32(lengths>>32)
	if captured > maxRecord {
		return nil, oversized(captured)
	}
	if c.blanks++; stamp|lengths != 0 {
		c.blanks = 0
	} else if c.blanks == maxBlanks {
		c.in.offset -= (maxBlanks - 1) * recordHeaderSize
		return nil, damaged("there are only zeros where records should be")
	}
	var frame []byte
	var err error
	size := recordHeaderSize + int(captured)
	if c.in.skim {
		if c.skimmed += size; size > len(c.ahead) {
			err = c.catchUp()
		}
	} else {
		// Some writers keep more than the wire length or their own snap length, which gopacket refuses.
		if captured > length {
			copy(header[12:16], header[8:12])
		}
		c.packets.SetSnaplen(captured)
		frame, _, err = c.packets.ZeroCopyReadPacketData()
	}
	if err != nil {
		return nil, midRecord(err)
	}
	c.ahead = c.ahead[min(size, len(c.ahead)):]
	c.in.offset += int64(size)
	record.Time = Stamp{int64(seconds), units.Time(ticks) * c.in.resolution}
	if ticks >= c.perSecond {
		record.Time = Stamp{int64(seconds) + 1, 0}
	}
	record.Timed = ticks <= c.perSecond // a writer may round up to a whole second, but no further
	record.Length, record.Link = units.Size(length), c.link
	return frame, nil
}
