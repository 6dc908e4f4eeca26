package capture

import (
	"encoding/binary"
	"io"
	"math"

	"opsemu.example/opsemu/units"
)

const commentOption = 1

// Annotate copies a capture as pcapng, with a comment on each frame. Frames count from 1, and keep
// their bytes, their times, and any comments that they had. A comment need hold only until the next call.
func Annotate(w io.Writer, path string, comment func(frame int64) ([]byte, error)) error {
	r, err := Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	a := annotator{w: w, comment: comment}
	switch format := r.format.(type) {
	case *classic:
		err = a.convert(format)
	case *blocks:
		err = a.copy(format)
	}
	if a.err != nil || ended(err) {
		return a.err
	}
	return r.refuse(err)
}

// An annotator writes blocks until it meets an error.
type annotator struct {
	w       io.Writer
	comment func(frame int64) ([]byte, error)
	order   binary.AppendByteOrder
	frames  int64
	body    []byte
	block   []byte
	err     error
}

// convert writes the records of a pcap file as those of one section with one interface.
func (a *annotator) convert(c *classic) error {
	const unknown = math.MaxUint32
	a.order = binary.LittleEndian
	if c.bigEndian { // some link headers are in the order of the file
		a.order = binary.BigEndian
	}
	version := a.order.AppendUint16(a.order.AppendUint16(a.words(nil, byteOrderMagic), 1), 0)
	a.write(sectionBlock, a.words(version, unknown, unknown))
	device := a.words(a.order.AppendUint16(a.order.AppendUint16(nil, uint16(c.link)), 0), 0)
	digits := byte(math.Round(math.Log10(float64(c.perSecond))))
	a.write(interfaceBlock, a.words(a.option(device, resolutionOption, []byte{digits}), 0))
	for a.err == nil {
		var record Record
		frame, err := c.next(&record)
		if err != nil {
			return err
		}
		tick := units.Second / units.Time(c.perSecond)
		ticks := uint64(record.Time.Seconds)*uint64(c.perSecond) + uint64(record.Time.Fraction/tick)
		a.writePacket(enhancedBlock, a.packet(ticks, frame, uint32(record.Length)), nil)
	}
	return nil
}

// copy writes the blocks of a pcapng file, the first of which has been read.
func (a *annotator) copy(b *blocks) error {
	for a.err == nil {
		a.order = b.order.(binary.AppendByteOrder)
		if err := a.copyBlock(b); err != nil {
			return err
		}
		if err := b.readBlock(); err != nil {
			return err
		}
	}
	return nil
}

func (a *annotator) copyBlock(b *blocks) error {
	body := b.body()
	switch kind := b.order.Uint32(b.block); kind {
	case enhancedBlock, obsoleteBlock:
		options := min(20+int(b.order.Uint32(body[12:])+3)&^3, len(body))
		a.writePacket(kind, append(a.body[:0], body[:options]...), body[options:])
	case simpleBlock: // it can hold no comment
		var record Record
		frame, err := b.simplePacket(&record)
		if err != nil {
			return err
		}
		a.writePacket(enhancedBlock, a.packet(0, frame, uint32(record.Length)), nil)
	case sectionBlock:
		b.order.PutUint64(body[8:], math.MaxUint64) // its length is no longer known
		a.write(kind, body)
		return b.startSection()
	case interfaceBlock:
		a.write(kind, body)
		return b.addInterface()
	default:
		a.write(kind, body)
	}
	return nil
}

// packet returns the body of an enhanced packet block, up to its options.
func (a *annotator) packet(ticks uint64, frame []byte, length uint32) []byte {
	return append(a.words(a.body[:0], 0, uint32(ticks>>32), uint32(ticks), uint32(len(frame)), length), frame...)
}

// writePacket puts the next comment between a packet and its own options.
func (a *annotator) writePacket(kind uint32, packet, options []byte) {
	a.frames++
	var comment []byte
	if comment, a.err = a.comment(a.frames); len(options) == 0 {
		options = zeros[:]
	}
	a.body = append(a.option(alignToWord(packet), commentOption, comment), options...)
	a.write(kind, a.body)
}

// zeros are padding, and also the option that ends a list.
var zeros [4]byte

func (a *annotator) write(kind uint32, body []byte) {
	length := uint32(emptyBlockSize + len(body))
	a.block = a.words(append(a.words(a.block[:0], kind, length), body...), length)
	if a.err == nil {
		_, a.err = a.w.Write(a.block)
	}
}

func (a *annotator) words(b []byte, words ...uint32) []byte {
	for _, word := range words {
		b = a.order.AppendUint32(b, word)
	}
	return b
}

func (a *annotator) option(b []byte, code uint16, value []byte) []byte {
	return alignToWord(append(a.order.AppendUint16(a.order.AppendUint16(b, code), uint16(len(value))), value...))
}

// alignToWord fills b up to a whole number of words.
func alignToWord(b []byte) []byte { return append(b, zeros[:-len(b)&3]...) }
