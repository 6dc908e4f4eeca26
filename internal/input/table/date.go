package table

import (
	"strings"
	"time"

	"opsemu.example/opsemu/units"
)

// IsDate reports whether a cell of the row begins with a year and a month, or with a month and a day.
func (r *Reader) IsDate(f Field) bool {
	text := r.Text(f)
	return len(text) > 10 && ((text[4] == '-' || text[4] == '/') && text[7] == text[4] || !isDigit(text[0]) && text[3] == ' ' && isDigit(text[5]))
}

// dateLayouts are those of RFC 3339, Wireshark and nfdump, tshark, and spreadsheets. Each allows decimals of a second.
var dateLayouts = []string{
	time.RFC3339, time.DateTime, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", tsharkDate,
	"2006/01/02 15:04:05",
}

const tsharkDate = "Jan _2, 2006 15:04:05"

func (r *Reader) date(f Field) Instant {
	text := r.cutZone(string(r.Text(f)))
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return Instant{t.Unix(), units.Time(t.Nanosecond()) * units.Nanosecond}
		}
	}
	r.failDate(f)
	return Instant{}
}

func (r *Reader) failDate(f Field) {
	r.Fail("the %s %.40q is no date with its year first; write it as 2024-03-01 10:00:00.25 or 2024-03-01T10:00:00.25Z",
		f.Name, r.Text(f))
}

// cutZone drops the name of a time zone. A name gives no offset, so all rows must have the same.
func (r *Reader) cutZone(date string) string {
	clock := max(strings.IndexByte(date, ':'), 0)
	before, zone, _ := strings.Cut(date[clock:], " ")
	if zone == "AM" || zone == "PM" { // no layout takes these
		return date
	}
	if r.zone != "" && zone != r.zone {
		r.Fail("the time zone changes from %.40q to %.40q; export the times in UTC, or as frame.time_epoch", r.zone, zone)
	}
	r.zone = zone
	return date[:clock] + before
}
