package capture

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

type fact struct {
	time   Stamp
	timed  bool
	length units.Size
	link   LinkType
}

type sample struct {
	data []byte
	want []fact
}

// samples are files whose every record is an IP packet.
func samples(l layout) map[string]sample {
	join, ip := slices.Concat[[]byte], udpFrame[14:]
	start := join(l.section(1, 0), l.device(1))
	one := func(seconds int64, fraction units.Time) []fact {
		return []fact{{Stamp{seconds, fraction}, true, 1000, 1}}
	}
	clock := func(resolution byte, offset int64, ticks uint64) []byte {
		options := join(l.option(2, 'e'), l.option(11), l.option(9, resolution), l.option(14, l.AppendUint64(nil, uint64(offset))...))
		return join(l.section(1, 2), l.device(1, options), l.packet(0, ticks, 1000, udpFrame))
	}
	return map[string]sample{
		"no packets":     {l.header(microMagic, 96, 1), nil},
		"no interfaces":  {l.section(1, 0), nil},
		"microseconds":   {join(l.header(microMagic, 0, 1), l.record(4e9, 7, 1000, udpFrame)), one(4e9, 7e6)},
		"nanoseconds":    {join(l.header(nanoMagic, math.MaxUint32, 1), l.record(5, 7, 1000, udpFrame)), one(5, 7e3)},
		"rounded up":     {join(l.header(microMagic, 96, 1), l.record(5, 1e6, 1000, udpFrame)), one(6, 0)},
		"checksum flag":  {join(l.header(microMagic, 96, 0x24000001), l.record(5, 0, 1000, udpFrame)), one(5, 0)},
		"over captured":  {join(l.header(microMagic, 96, 1), l.record(5, 0, 1000, join(udpFrame, make([]byte, 2*bufferSize)))), one(5, 0)},
		"default clock":  {join(start, l.packet(0, 5e6+7, 1000, udpFrame)), one(5, 7e6)},
		"whole seconds":  {clock(0, 0, 5), one(5, 0)},
		"offset":         {clock(3, -3600, 5007), one(-3595, 7e9)},
		"picoseconds":    {clock(12, 0, math.MaxUint64), one(18446744, 73709551615)},
		"binary clock":   {clock(0x80|10, 0, 5<<10|256), one(5, 250e9)},
		"finest binary":  {clock(0x80|63, 0, 3<<62), one(1, 500e9)},
		"no date":        {clock(0, 0, math.MaxUint64), []fact{{length: 1000, link: 1}}},
		"simple block":   {join(start, l.block(3, l.words(1000), udpFrame)), []fact{{length: 1000, link: 1}}},
		"obsolete block": {join(start, l.block(2, l.halves(0, 9), l.words(0, 5e6, 42, 1000), udpFrame)), one(5, 0)},
		"other blocks":   {join(start, l.block(5, l.words(9)), l.block(0xbad), l.packet(0, 5e6, 1000, udpFrame)), one(5, 0)},
		"interfaces and sections": {
			join(start, l.device(276, l.option(9, 9)), l.packet(1, 1e9, 70, join([]byte{8, 19: 0}, ip)), l.packet(0, 2e6, 80, udpFrame),
				big.section(1, 0), big.device(228), big.packet(0, 3e6, math.MaxUint32, ip)),
			[]fact{{Stamp{1, 0}, true, 70, 276}, {Stamp{2, 0}, true, 80, 1}, {Stamp{3, 0}, true, math.MaxUint32, 228}},
		},
	}
}

func TestFormats(t *testing.T) {
	for _, l := range []layout{little, big} {
		for name, s := range samples(l) {
			for _, data := range [][]byte{s.data, zipped(s.data)} {
				r, records, err := parse(data)
				var got []fact
				for _, record := range records {
					got = append(got, fact{record.Time, record.Timed, record.Length, record.Link})
					if record.DestinationPort != 2222 || !slices.Contains(r.LinkTypes(), record.Link) {
						t.Errorf("%s, %v: headers %+v, link types %v", name, l, record.Headers, r.LinkTypes())
					}
				}
				if err != nil || r.Truncated() || !slices.Equal(got, s.want) || !Sniff(data) {
					t.Errorf("%s, %v: got %v, %v; want %v", name, l, got, err, s.want)
				}
			}
		}
	}
}

func TestImpossibleFractionIsNoTime(t *testing.T) {
	_, records, err := parse(append(little.header(microMagic, 96, 1), little.record(5, 999999999, 60, nil)...))
	if err != nil || len(records) != 1 || records[0].Timed {
		t.Errorf("got %+v, %v", records, err)
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for _, c := range []struct{ head, record []byte }{
		{little.header(nanoMagic, 96, 1), little.record(1, 2, 1000, udpFrame)},
		{append(big.section(1, 0), big.device(1)...), big.packet(0, 1, 1000, udpFrame)},
	} {
		body := bytes.Repeat(c.record, 3)
		for n := range len(body) + 1 {
			r, records, err := parse(slices.Concat(c.head, body[:n]))
			if err != nil || len(records) != n/len(c.record) || r.Truncated() != (n%len(c.record) != 0) {
				t.Errorf("cut at %d: %d records, truncated %v, %v", n, len(records), r.Truncated(), err)
			}
		}
		whole := zipped(slices.Concat(c.head, bytes.Repeat(body, 5000)))
		if r, records, err := parse(whole[:len(whole)/2]); err != nil || len(records) == 0 || !r.Truncated() {
			t.Errorf("half a gzip: %d records, truncated %v, %v", len(records), r.Truncated(), err)
		}
	}
}

type refusal struct {
	data []byte
	want string
}

func refusals() []refusal {
	l, join := little, slices.Concat[[]byte]
	start := join(l.section(1, 0), l.device(1))
	badSum := zipped(start)
	badSum[len(badSum)-5]++
	return []refusal{
		{nil, "byte 0: the file is empty"},
		{l.header(microMagic, 96, 1)[:20], "inside its header"},
		{[]byte("time,size\n"), "not a pcap"},
		{zipped([]byte("time,size\n")), "after decompressing: this is not a pcap"},
		{badSum, "checksum"},
		{join(l.header(microMagic, 0, 1), l.words(0, 0, math.MaxUint32, 60)), "byte 24: a record claims 4294967295 bytes"},
		{zipped(join(l.header(microMagic, 0, 1), l.words(1, 0, 0, 60), make([]byte, 4096))), "byte 40 after decompressing: there are only zeros"},
		{join(start, l.words(6, maxRecord+4, 0)), "byte 48: a record claims"},
		{join(start, l.words(6, 12, 12)), "claims only 12"},
		{join(start, l.words(7, 12, 16)), "both 12 and 16"},
		{join(start, l.packet(1, 0, 60, nil)), "interface 1"},
		{join(start, l.block(6, l.words(0, 0, 0, math.MaxUint32, 60))), "captured bytes"},
		{join(l.section(1, 0), l.block(3, l.words(60))), "interface 0"},
		{join(start, l.device(1, l.option(9, 0x80|64))), "too fine"},
		{join(start, l.device(1, l.option(9, 20))), "too fine"},
		{join(start, l.device(1, l.option(14, 1))), "option 14"},
		{join(start, l.device(1, l.option(14, l.AppendUint64(nil, 1<<62)...))), "offset by"},
		{l.words(sectionBlock, 28, 0), "byte-order"},
		{l.section(2, 0), "version 2"},
		{zipped(join(start, bytes.Repeat(l.device(1), maxInterfaces))), "65536 interfaces"},
	}
}

func TestRefusals(t *testing.T) {
	check := func(path, want string) {
		r, err := Open(path)
		if err == nil {
			defer r.Close()
			_, err = readAll(r)
		}
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, c := range refusals() {
		check(save(t, c.data), c.want)
	}
	check(t.TempDir(), "folder")
	check(os.DevNull, "pipe")
	check("missing.pcap", "path")
}

func TestSniffRejectsText(t *testing.T) {
	for _, head := range [][]byte{nil, []byte("\n\r\r"), []byte("0 1500\n"), zipped([]byte("0 1500\n"))} {
		if Sniff(head) {
			t.Errorf("%q passed for a capture", head)
		}
	}
}

func TestGzipBombCostsNoMemory(t *testing.T) {
	megabyte := zipped(little.block(0xbad, make([]byte, 1<<20)))
	bomb := append(zipped(little.section(1, 0)), bytes.Repeat(megabyte, 64)...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, _, err := parse(bomb)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || r.in.offset < 64<<20 || used > 8<<20 {
		t.Errorf("read %d bytes with %d allocated: %v", r.in.offset, used, err)
	}
}

func TestStampSub(t *testing.T) {
	const days100 = 100 * 86400
	for later, want := range map[Stamp]units.Time{
		{1, 2}: units.Second - 3, {days100, 5}: units.MaxTime, {days100, 6}: Forever, {1 << 52, 5}: Forever,
	} {
		if got := later.Sub(Stamp{0, 5}); got != want {
			t.Errorf("%v: got %d, want %d", later, got, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, l := range []layout{little, big} {
		for _, s := range samples(l) {
			f.Add(s.data[:min(len(s.data), 1000)])
		}
	}
	f.Add(zipped(samples(big)["offset"].data))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, records, err := parse(data)
		if err != nil && !errors.Is(err, fault.ErrInput) || len(records) > 0 && !Sniff(data) {
			t.Fatalf("%d records, %v", len(records), err)
		}
		for _, r := range records {
			if r.Length < 0 || r.Time.Fraction < 0 || r.Time.Fraction >= units.Second {
				t.Fatalf("impossible record %+v", r)
			}
		}
		if err == nil {
			keepsItsFramesWhenAnnotated(t, data, records)
		}
	})
}

func keepsItsFramesWhenAnnotated(t *testing.T, data []byte, records []Record) {
	path := filepath.Join(t.TempDir(), "capture")
	var annotated bytes.Buffer
	err := errors.Join(os.WriteFile(path, data, 0o666),
		Annotate(&annotated, path, func(frame int64) ([]byte, error) { return fmt.Append(nil, "frame ", frame), nil }))
	_, copies, unreadable := parse(annotated.Bytes())
	same := func(a, b Record) bool {
		return a.Length == b.Length && a.Link == b.Link && a.Headers == b.Headers && (!a.Timed || a.Time == b.Time)
	}
	if err = errors.Join(err, unreadable); err != nil || !slices.EqualFunc(records, copies, same) {
		t.Fatalf("%+v were copied as %+v: %v", records, copies, err)
	}
}
