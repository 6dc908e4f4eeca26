// Package capture reads the records of pcap and pcapng files, and writes departures as pcapng.
//
// gopacket reads pcapng blocks. This package looks at each record first, since gopacket trusts length
// fields, takes a cut-off file for a whole one, and misreads some clocks and link types.
package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

const (
	maxRecord  = 16 << 20
	bufferSize = 128 << 10
	magicSize  = 4
	gzipMagic  = "\x1f\x8b"
)

const saveAsPcapng = "convert it with Wireshark, or with: editcap -F pcapng"

// foreign says what to do with the files that are known by their first bytes, and not read.
var foreign = map[string]string{
	"snoo":             "this is a snoop capture; " + saveAsPcapng,
	"GMBU":             "this is a Network Monitor capture; " + saveAsPcapng,
	"\x34\xcd\xb2\xa1": "this is a modified pcap capture; " + saveAsPcapng,
	"\xa1\xb2\xcd\x34": "this is a modified pcap capture; " + saveAsPcapng,
	"\x28\xb5\x2f\xfd": "the file is compressed with zstd, and only gzip is read; unpack it with: zstd -d",
	"\x04\x22\x4d\x18": "the file is compressed with lz4, and only gzip is read; unpack it with: lz4 -d",
	"\xfd7zX":          "the file is compressed with xz, and only gzip is read; unpack it with: xz -d",
	"BZh9":             "the file is compressed with bzip2, and only gzip is read; unpack it with: bzip2 -d",
}

const noCapture = "this is not a pcap or pcapng capture; if Wireshark opens it, save it as pcapng"

// A format reads the records of one kind of file.
type format interface {
	// next fills in all of record but its Number and its Headers, and returns the captured bytes, which last
	// until the next call. A file that ends inside a record gives io.ErrUnexpectedEOF.
	next(record *Record) ([]byte, error)
	// more follows next. It reads, headers too, any records that are quick and cannot fail.
	more(records []Record) int
}

// A stream is the uncompressed bytes of a capture, and what its format has learnt of them.
type stream struct {
	*bufio.Reader
	records    int64      // that have been read
	offset     int64      // of the record being read
	resolution units.Time // of the coarsest clock so far
	skim       bool       // the headers of plain frames are not wanted
	dropped    int64      // by the capture itself

	decapsulate            bool
	decapsulated, mirrored int64
	scratch                [76]byte // the longest IPv4 header, and 16 bytes more
}

// decode reads a record's headers, and opens its tunnels.
func (s *stream) decode(record *Record, frame []byte) {
	if record.Link == linkEthernet && record.usual(frame) {
		return
	}
	record.decode(record.Link, frame)
	if record.Link.Cooked() {
		record.sight(frame, s.scratch[:])
	}
	if record.Tunnel != 0 {
		s.openTunnels(record, frame)
	}
}

func (s *stream) openTunnels(record *Record, frame []byte) {
	var opened, mirrored int64
	for record.Tunnel.isMirror() || record.Tunnel != 0 && s.decapsulate {
		tunnel := record.Tunnel
		inner, ok := record.open(frame)
		if !ok {
			break
		}
		frame, opened = inner, 1
		if tunnel.isMirror() {
			mirrored = 1
		}
	}
	s.decapsulated += opened
	s.mirrored += mirrored
}

// A Reader gives the records of a capture in the file's order.
type Reader struct {
	path       string
	file       io.Closer
	in         stream
	format     format
	compressed bool
	links      []LinkType // in order of appearance
	linkSeen   [1 << 16]bool
	truncated  bool
	err        error
}

// Sniff reports whether a file that starts with head is one for Open to read or to advise on.
// It looks inside gzip if head is long enough for that, as a kilobyte nearly always is, and otherwise says yes.
func Sniff(head []byte) bool {
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		inner, err := gzip.NewReader(bytes.NewReader(head))
		if err != nil {
			return true
		}
		head, err = io.ReadAll(io.LimitReader(inner, fileHeaderSize))
		if err != nil && len(head) < magicSize {
			return true
		}
	}
	// A title may start with the same letters, but has no zero bytes.
	_, known := foreign[string(head[:min(len(head), magicSize)])]
	return isClassic(head) || isSection(head) || known && (bytes.IndexByte(head, 0) >= 0 || !utf8.Valid(head))
}

// Open opens a pcap or pcapng file, gzipped or not, whatever its name.
func Open(path string) (*Reader, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fault.Input("%s is a folder", path).Advise("name a capture file in it")
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fault.Input("%s is a pipe or a device, which cannot be read twice", path).
			Advise("save the capture to a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("%w", err).Advise("check the capture's path")
	}
	r := &Reader{path: path, file: file}
	if err := r.start(file); err != nil {
		file.Close()
		if ended(err) {
			err = errors.New("the file is empty or ends inside its header; copy or capture it again")
		}
		return nil, r.refuse(err)
	}
	return r, nil
}

func (r *Reader) start(file io.Reader) error {
	r.in.Reader = bufio.NewReaderSize(file, bufferSize)
	if head, _ := r.in.Peek(len(gzipMagic)); string(head) == gzipMagic {
		inner, err := gzip.NewReader(r.in.Reader)
		if err != nil {
			return err
		}
		r.in.Reader, r.compressed = bufio.NewReaderSize(inner, bufferSize), true
	}
	magic, err := r.in.Peek(magicSize)
	switch {
	case isClassic(magic):
		r.format, err = newClassic(&r.in)
	case isSection(magic):
		r.format, err = newBlocks(&r.in)
	case err == nil:
		err = errors.New(cmp.Or(foreign[string(magic)], noCapture))
	}
	return err
}

// SkipHeaders makes reading faster while it is on: a record's Headers may then be an earlier one's.
func (r *Reader) SkipHeaders(on bool) { r.in.skim = on && !r.in.decapsulate }

// Decapsulate makes each record in a tunnel stand for the packet inside, with its length and headers.
// A record in ERSPAN always does.
func (r *Reader) Decapsulate() { r.in.decapsulate, r.in.skim = true, false }

// Decapsulated counts the records so far that were taken out of a tunnel.
func (r *Reader) Decapsulated() int64 { return r.in.decapsulated }

// Mirrored counts those of them that were in ERSPAN.
func (r *Reader) Mirrored() int64 { return r.in.mirrored }

// Dropped counts the packets that the file says, so far, were lost in capturing. Only pcapng tells.
func (r *Reader) Dropped() int64 { return r.in.dropped }

// Read fills records unless it fails, and returns how many it read. It gives io.EOF at the end of
// the file, or at the cut if it is Truncated.
func (r *Reader) Read(records []Record) (n int, err error) {
	for n < len(records) && r.Next(&records[n]) == nil {
		n += 1 + r.format.more(records[n+1:])
	}
	return n, r.err
}

// Next is Read for one record.
func (r *Reader) Next(record *Record) error {
	if r.err != nil {
		return r.err
	}
	frame, err := r.format.next(record)
	if err != nil {
		r.truncated, r.err = errors.Is(err, io.ErrUnexpectedEOF), io.EOF
		if !ended(err) {
			r.err = r.refuse(err)
		}
		return r.err
	}
	r.in.records++
	record.Number = r.in.records
	if !r.linkSeen[record.Link] {
		r.linkSeen[record.Link] = true
		r.links = append(r.links, record.Link)
	}
	if !r.in.skim || !isPlain(record.Link, frame) {
		r.in.decode(record, frame)
	}
	return nil
}

// Truncated reports, after io.EOF, whether the file ends inside a record.
func (r *Reader) Truncated() bool { return r.truncated }

// LinkTypes lists the link types of the records so far, in order of appearance.
func (r *Reader) LinkTypes() []LinkType { return slices.Clone(r.links) }

// AnyLink reports whether the link type of some record so far passes a test.
func (r *Reader) AnyLink(passes func(LinkType) bool) bool {
	return slices.ContainsFunc(r.links, passes)
}

// Resolution is the coarsest clock tick that the file declares for the records so far, or 0.
func (r *Reader) Resolution() units.Time { return r.in.resolution }

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

func (r *Reader) refuse(err error) error {
	if r.compressed {
		return fault.Input("%s: at byte %d after decompressing: %w", r.path, r.in.offset, err)
	}
	return fault.Input("%s: at byte %d: %w", r.path, r.in.offset, err)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf(format+"; the file is damaged, so copy it again or keep only the bytes before this one", args...)
}

func oversized(length uint32) error {
	return damaged("a record claims %d bytes, above the limit of 16 MiB", length)
}

func ended(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// midRecord corrects an error met after the start of a record, where the file cannot properly end.
func midRecord(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
