package pcap

import (
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/units"
)

// A Mark ties a played time to the file's own clock, which counts from its first frame as Wireshark's
// does. The two run together until the next mark, where a silence was cut.
type Mark struct {
	Played units.Time
	File   capture.Stamp
}

// A window is the part of a file that plays.
type window struct {
	start, end units.Time // on the file's own clock; 0 is no bound
	opened     bool       // a frame with a time has been read
	origin     capture.Stamp
	from, to   capture.Stamp
	inside     bool // the last frame with a time was
}

// admits reports whether the next record plays. One without a time goes with the one before.
func (w *window) admits(r *capture.Record) bool {
	if !r.Timed {
		return w.inside || !w.opened && w.start == 0
	}
	if !w.opened {
		w.opened, w.origin = true, r.Time
		w.from, w.to = r.Time.Add(w.start), r.Time.Add(w.end)
	}
	w.inside = (w.start == 0 || !r.Time.Before(w.from)) && (w.end == 0 || r.Time.Before(w.to))
	return w.inside
}

// admitsAll reports whether admits need not be asked any more.
func (w *window) admitsAll() bool { return w.opened && w.start == 0 && w.end == 0 }

// own returns a stamp on the file's own clock.
func (w *window) own(s capture.Stamp) capture.Stamp {
	return capture.Stamp{Seconds: s.Seconds - w.origin.Seconds, Fraction: s.Fraction}.Add(-w.origin.Fraction)
}
