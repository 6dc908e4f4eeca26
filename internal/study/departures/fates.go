package departures

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// startFrames notes the fate of each frame during the run, and afterwards copies the capture with them.
func startFrames(ctx context.Context, d opsemu.Design, runner *opsemu.Runner, file *record) error {
	section, found := captureOf(d)
	switch {
	case !found:
		return fault.Key("traffic.model", "--frames comments on the frames of one capture, and this design does not play one").
			Advise("set it to pcap, or use --departures")
	case section.PortsBy == traffic.ByCopies:
		return fault.Key("traffic.ports_by", "copies plays each frame on every input, so it has no one fate for --frames").
			Advise("write address or flow, or use --departures")
	}
	spool, err := save.Scratch(filepath.Dir(file.path))
	if err != nil {
		return save.Failure(file.path, err)
	}
	file.discard = spool.Discard
	f := &fates{file: spool.File, reasons: []string{"not played"}}
	watch(runner, func(p opsemu.Departure) error { return save.Failure(file.path, f.add(p)) })
	file.finish = func() error {
		return capture.Annotate(file.draft, section.File, func(frame int64) ([]byte, error) {
			comment, err := f.comment(frame)
			return comment, cmp.Or(err, ctx.Err())
		})
	}
	return nil
}

// fates holds what became of each frame. They come in order of time and are wanted in the file's order,
// which may differ by any distance. So they are kept on the disk, with a few pages in memory.
type fates struct {
	file    *os.File
	pages   [64]*page // by their number, modulo the count
	reasons []string  // by a fate's first byte; "" is delivery
	text    []byte
}

const (
	fateSize     = 13 // a reason, the input, the output and the wait
	fatesPerPage = 2048
)

type page struct {
	number int64
	bytes  [fatesPerPage * fateSize]byte
}

func (p *page) offset() int64 { return p.number * int64(len(p.bytes)) }

// at returns the bytes of a frame's fate, which are zeros until it has one.
func (f *fates) at(frame int64) ([]byte, error) {
	number := frame / fatesPerPage
	slot := &f.pages[number%int64(len(f.pages))]
	if *slot == nil {
		*slot = &page{number: number}
	}
	p := *slot
	if p.number != number {
		if _, err := f.file.WriteAt(p.bytes[:], p.offset()); err != nil {
			return nil, err
		}
		*p = page{number: number}
		if _, err := f.file.ReadAt(p.bytes[:], p.offset()); err != nil && err != io.EOF {
			return nil, err
		}
	}
	return p.bytes[frame%fatesPerPage*fateSize:][:fateSize], nil
}

// add notes a packet. A frame that was split takes the fate of its first lost piece, or else its longest wait.
func (f *fates) add(d opsemu.Departure) error {
	fate, err := f.at(d.Frame)
	if err != nil || d.Frame == 0 || fate[0] != 0 && f.reasons[fate[0]] != "" {
		return err
	}
	if !slices.Contains(f.reasons, d.Drop) {
		f.reasons = append(f.reasons, d.Drop)
	}
	fate[0] = byte(slices.Index(f.reasons, d.Drop))
	binary.LittleEndian.PutUint16(fate[1:], uint16(d.Input))
	binary.LittleEndian.PutUint16(fate[3:], uint16(d.Output))
	binary.LittleEndian.PutUint64(fate[5:], max(uint64(d.Waited), binary.LittleEndian.Uint64(fate[5:])))
	return nil
}

func (f *fates) comment(frame int64) ([]byte, error) {
	fate, err := f.at(frame)
	if err != nil {
		return nil, err
	}
	reason := f.reasons[fate[0]]
	input, output := binary.LittleEndian.Uint16(fate[1:]), binary.LittleEndian.Uint16(fate[3:])
	waited := units.Time(binary.LittleEndian.Uint64(fate[5:])).Seconds()
	switch {
	case fate[0] == 0:
		f.text = append(f.text[:0], reason...)
	case reason == "":
		f.text = fmt.Appendf(f.text[:0], "delivered, waited %v, input %d, output %d", waited, input, output)
	default:
		f.text = fmt.Appendf(f.text[:0], "dropped: %s, input %d, output %d", reason, input, output)
	}
	return f.text, nil
}
