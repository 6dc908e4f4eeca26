package departures

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/units"
)

// rows is the CSV form. Its first four columns are a trace.
type rows struct {
	w      io.Writer
	row    []byte
	frames bool // it has that column
}

func newRows(w io.Writer, classes, frames bool) (*rows, error) {
	header := "time,size,input,output,fate,departure,first_bit,wavelength"
	if classes {
		header += ",class"
	}
	if frames {
		header += ",frame"
	}
	_, err := fmt.Fprintln(w, header)
	return &rows{w: w, frames: frames}, err
}

func (r *rows) add(d opsemu.Departure) error {
	row := appendSeconds(r.row[:0], d.Time)
	for _, n := range []int64{int64(d.Size), int64(d.Input), int64(d.Output)} {
		row = strconv.AppendInt(append(row, ','), n, 10)
	}
	row = append(append(row, ','), cmp.Or(d.Drop, "delivered")...)
	if d.Drop != "" {
		row = append(row, ",,,"...)
	} else {
		row = appendSeconds(append(row, ','), d.LastBit)
		row = appendSeconds(append(row, ','), d.FirstBit)
		row = strconv.AppendInt(append(row, ','), int64(d.Wavelength), 10)
	}
	if d.Class != "" {
		row = append(append(row, ','), d.Class...)
	}
	if r.frames {
		row = append(row, ',')
	}
	if d.Frame > 0 {
		row = strconv.AppendInt(row, d.Frame, 10)
	}
	r.row = append(row, '\n')
	_, err := r.w.Write(r.row)
	return err
}

func (r *rows) finish() error { return nil }

// appendSeconds writes all twelve decimals, which a float would not keep.
func appendSeconds(text []byte, t units.Time) []byte {
	text = strconv.AppendInt(text, int64(t/units.Second), 10)
	point := len(text)
	text = strconv.AppendInt(text, int64(units.Second+t%units.Second), 10) // a 1, then the decimals
	text[point] = '.'
	return text
}

// frames is the pcapng form: the delivered packets, in the order in which they leave.
type frames struct {
	w       *capture.Writer
	leaving ladder.Queue[frame]
}

type frame struct {
	size          units.Size
	input, output int
}

func newFrames(w io.Writer, outputs int) (*frames, error) {
	writer, err := capture.NewWriter(w, outputs)
	return &frames{w: writer}, err
}

func (f *frames) add(d opsemu.Departure) error {
	if d.Drop == "" {
		f.leaving.Push(d.FirstBit, frame{d.Size, d.Input, d.Output})
	}
	return f.writeUntil(d.Time) // no later packet can leave before it is sent
}

func (f *frames) writeUntil(now units.Time) error {
	for f.leaving.Len() > 0 && f.leaving.Next() <= now {
		at, next := f.leaving.Pop()
		if err := f.w.Write(at, next.size, next.input, next.output); err != nil {
			return err
		}
	}
	return nil
}

func (f *frames) finish() error {
	if err := f.writeUntil(units.MaxTime); err != nil {
		return err
	}
	return f.w.Flush()
}
