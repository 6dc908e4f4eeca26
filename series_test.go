package opsemu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// watched runs a design, and returns its departures and its series too.
func watched(t *testing.T, d opsemu.Design, interval units.Time) (r *opsemu.Result, packets []opsemu.Departure, rows []opsemu.Interval) {
	t.Helper()
	r, err := opsemu.Runner{
		Interval:   interval,
		Departures: func(p opsemu.Departure) error { packets = append(packets, p); return nil },
		Series:     func(row opsemu.Interval) error { rows = append(rows, row); return nil },
	}.Run(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	return r, packets, rows
}

// slowRow works out an interval from the departures of packets that never wait at their inputs.
func slowRow(packets []opsemu.Departure, from, to units.Time) (row opsemu.Interval, waits float64) {
	waiting := func(now units.Time) (n int64) {
		for _, p := range packets {
			if p.Drop == "" && p.Time <= now && now < p.Time+p.Waited {
				n++
			}
		}
		return n
	}
	row.Backlog, row.PeakBacklog = waiting(to-1), waiting(from-1)
	for _, p := range packets {
		if p.Time < from || p.Time >= to {
			continue
		}
		row.Offered++
		row.OfferedBytes += int64(p.Size)
		row.PeakBacklog = max(row.PeakBacklog, waiting(p.Time))
		waits += float64(p.Waited.Seconds())
		if p.Drop != "" {
			row.Dropped++
		}
	}
	return row, waits
}

func TestTheSeriesAgreesWithTheDepartures(t *testing.T) {
	nodes := []string{"", "fdl: {lines: 3, step: 80ns}", "buffer: {packets: 4}", "buffer: {packets: unlimited}",
		"buffer: {packets: unlimited, placement: input}", "wavelengths: 2, buffer: {packets: 3}",
		"buffer: {packets: 9}, outages: [{output: 1, from: 2us, to: 4us}]"}
	for seed := range 3 * len(nodes) {
		draw := rand.New(rand.NewPCG(1, uint64(seed)))
		var frames []designtest.Frame
		for input := range 4 {
			for at := 0; at < 12_000; at += 150 + draw.IntN(200) {
				frames = append(frames, designtest.Frame{At: int64(2 * at), Size: 100 + draw.IntN(1400), From: input, To: draw.IntN(2)})
			}
		}
		slices.SortStableFunc(frames, func(a, b designtest.Frame) int { return int(a.At - b.At) })
		d := designtest.Load(t, fmt.Sprintf("{switch: {inputs: 4, %s}, traffic: %s}", nodes[seed%len(nodes)], designtest.Capture(t, frames)),
			"traffic.speedup=2")
		interval := units.Time(2+2*draw.IntN(600)) * units.Nanosecond
		r, packets, rows := watched(t, d, interval)
		var offered int64
		for i, got := range rows {
			want, waits := slowRow(packets, units.Time(i)*interval/2, units.Time(i+1)*interval/2)
			offered += got.Offered
			if got.LatQ != nil {
				waits -= float64(*got.LatQ) * float64(got.Offered-got.Dropped)
			}
			want.Time, want.Duration, want.Load, want.LatQ = got.Time, got.Duration, got.Load, got.LatQ
			if got != want || math.Abs(waits) > 1e-15 || got.Time.Time() != units.Time(i)*interval {
				t.Fatalf("%s, row %d of %v: got %+v, want %+v; the waits differ by %g", nodes[seed%len(nodes)], i, interval, got, want, waits)
			}
		}
		if offered != r.Packets.Offered || rows[len(rows)-1].Backlog != 0 || len(r.Series) > 200 {
			t.Errorf("the rows hold %d of %d packets, and end with %+v", offered, r.Packets.Offered, rows[len(rows)-1])
		}
		for _, p := range packets {
			if f := frames[p.Frame-1]; f.From != p.Input || units.Time(f.At)*units.Nanosecond != 2*p.Time {
				t.Fatalf("%+v is given the frame %+v", p, f)
			}
		}
	}
}

func TestACapturesCourseHoldsInEveryKindOfSwitch(t *testing.T) {
	const circuits = "framing: {slot: 1.32us, guard: 120ns}, switch: {inputs: 4, buffer: {packets: 4}, circuit: "
	for seed, design := range []string{
		"switch: {inputs: 4, fdl: {lines: 4}}, framing: {slot: 60ns}",
		"switch: {inputs: 4}, framing: {slot: 480ns, fill: pack, timeout: 1us}",
		"switch: {inputs: 4, fdl: {lines: 4, placement: recirculating, loops: 2}}",
		"switch: {inputs: 4, buffer: {packets: 4, overflow: drop-oldest}}",
		circuits + "{}}", circuits + "{routing: two-hop}}",
		"network: {topology: ring, nodes: 4}, link: {length: 240ns}, switch: {fdl: {lines: 2}}",
	} {
		draw := rand.New(rand.NewPCG(2, uint64(seed)))
		frames := make([]designtest.Frame, 1500)
		for i := range frames { // in threes of one time
			frames[i] = designtest.Frame{At: int64(i / 3 * 100), Size: 64 + draw.IntN(2900), From: draw.IntN(4), To: draw.IntN(4)}
		}
		d := designtest.Load(t, "{"+design+", traffic: "+designtest.Capture(t, frames)+"}")
		r, packets, rows := watched(t, d, units.Microsecond)
		conversations := map[[2]int][2]int64{}
		for _, p := range packets {
			if f := frames[p.Frame-1]; f != (designtest.Frame{At: int64(p.Time / units.Nanosecond), Size: int(p.Size), From: p.Input, To: p.Output}) {
				t.Fatalf("%s: %+v is given the frame %+v", design, p, f)
			}
			row, counts := &rows[p.Time/units.Microsecond], conversations[[2]int{p.Input, p.Output}]
			row.Offered--
			counts[0]++
			if p.Drop != "" {
				row.Dropped--
				counts[1]++
			}
			conversations[[2]int{p.Input, p.Output}] = counts
		}
		if slices.ContainsFunc(rows, func(row opsemu.Interval) bool { return row.Offered != 0 || row.Dropped != 0 }) {
			t.Errorf("%s: the series less the departures is %+v", design, rows)
		}
		for _, c := range r.Conversations {
			if want := conversations[[2]int{int(c.Source.As4()[3]), int(c.Destination.As4()[3])}]; want != [2]int64{c.Offered, c.Dropped} {
				t.Errorf("%s: the departures give %v for %+v", design, want, c)
			}
		}
		// Without departures, the ports run ahead of the node.
		plain, err := opsemu.Run(t.Context(), d)
		if err != nil || r.Conversations == nil || !slices.Equal(plain.WorstMoments, r.WorstMoments) {
			t.Fatalf("%s: the worst moments are %+v, but with departures %+v: %v", design, plain.WorstMoments, r.WorstMoments, err)
		}
		for _, m := range r.WorstMoments {
			var lost int64
			for _, p := range packets {
				if p.Drop != "" && p.Output == m.Output && m.From.Time() <= p.Time && p.Time <= m.To.Time() {
					lost++
				}
			}
			if lost < m.Dropped || m.To-m.From > 30e-6 {
				t.Errorf("%s: %d packets were lost in %+v", design, lost, m)
			}
		}
	}
}

func TestTheSeriesOfOtherTrafficAddsUp(t *testing.T) {
	for _, design := range []string{
		"{switch: {inputs: 4, circuit: {}}, framing: {slot: 12us, guard: 1us}, traffic: {model: all-reduce, message: 2MB}}",
		"{switch: {inputs: 4, buffer: {packets: 20}}, framing: {slot: 50ns}, traffic: {model: incast, message: 30kB}}",
		"{switch: {inputs: 2, fdl: {lines: 2}, outages: [{output: 0, from: 5us, to: 9us}]}, traffic: {load: 0.3}, run: {duration: 20us, replications: 1}}",
		"{network: {topology: ring, nodes: 4}, link: {length: 1us}, switch: {fdl: {lines: 2}}, traffic: {model: all-to-all, message: 30kB}}",
	} {
		r := designtest.Run(t, design)
		var offered, dropped int64
		var waits float64
		for _, row := range r.Series {
			offered += row.Offered
			dropped += row.Dropped
			if row.LatQ != nil {
				waits += float64(*row.LatQ) * float64(row.Offered-row.Dropped)
			}
		}
		mean := *r.Metrics[opsemu.LatQ].Measured
		if p := r.Packets; offered != p.Offered || dropped != p.Dropped || math.Abs(waits/float64(p.Delivered)-mean) > 1e-6*mean {
			t.Errorf("%s: the series has %d packets, %d lost and waits of %g, and the result %+v and %g", design, offered, dropped, waits, p, mean)
		}
		if r.Design.Switch.Outages != nil && (r.Outages[0].From != 5e-6 || r.WorstMoments[0].From < 4e-6 || r.WorstMoments[0].From > 9e-6) {
			t.Errorf("the outage is %+v, and the worst moments %+v", r.Outages, r.WorstMoments)
		}
	}
}

func TestTheSeriesKeepsTheFilesClockOverACutSilence(t *testing.T) {
	const year = 365 * 86400
	frames := []designtest.Frame{
		{At: 1e9, Size: 1500, From: 0, To: 3}, {At: 5e8, Size: 1500, From: 0, To: 3}, // the second is before the first
		{At: year*1e9 + 1e9, Size: 1500, From: 1, To: 2}, {At: year*1e9 + 1e9 + 10, Size: 500, From: 0, To: 2},
	}
	r, _, rows := watched(t, designtest.Load(t, "{switch: {inputs: 4}, traffic: "+designtest.Capture(t, frames)+"}"), units.Second)
	var times []units.Seconds
	for _, row := range rows {
		if row.Offered > 0 {
			times = append(times, row.Time)
		}
	}
	if want := []units.Seconds{-1, 0, year}; !slices.Equal(times, want) || len(rows) > 15 {
		t.Errorf("of %d rows, those with packets are at %v, want %v", len(rows), times, want)
	}
	const want = "frame.time_relative >= 31536000 && frame.time_relative <= 31536000.00000001 && ip.dst == 10.0.0.2"
	if m := r.WorstMoments[0]; m.Filter != want || m.Inputs != 2 || m.Output != 2 {
		t.Errorf("the worst moment is %+v", m)
	}
	if got := *r.Metrics[opsemu.ByteLoss].Measured; got != 0.1 {
		t.Errorf("500 of 5,000 bytes were lost, and byte_loss is %v", got)
	}
}

func TestAWindowOfAFile(t *testing.T) {
	var frames []designtest.Frame
	trace := "time,size,input,output\n"
	for i := range 3000 {
		frames = append(frames, designtest.Frame{At: int64(i) * 1e6, Size: 100, To: 1})
		trace += fmt.Sprintf("%dms,100,0,1\n", i)
	}
	for _, section := range []string{designtest.Capture(t, frames), "{model: trace, file: '" + designtest.Write(t, "t.csv", trace) + "'}"} {
		d := designtest.Load(t, "{switch: {inputs: 2}, traffic: "+section+"}", "traffic.start=2.5s", "traffic.end=2.51s", "traffic.hosts=null")
		r, packets, rows := watched(t, d, 0)
		if r.Packets.Offered != 10 || rows[0].Time != 2.5 || packets[0].Time != 2500*units.Millisecond || len(rows) < 500 || len(rows) > 1500 {
			t.Errorf("%d packets from %v, in %d rows from %v", r.Packets.Offered, packets[0].Time, len(rows), rows[0].Time)
		}
		if d.Traffic.Model == traffic.Pcap {
			d.Traffic.PortsBy = traffic.ByCopies
			if r, _, rows := watched(t, d, 0); r.Packets.Offered != 20 || rows[0].Time != 2.5 {
				t.Errorf("two copies play %d packets, from %v", r.Packets.Offered, rows[0].Time)
			}
		}
		d.Traffic.Start, d.Traffic.End = 4*units.Second, 0
		if _, err := opsemu.Run(t.Context(), d); err == nil || !strings.Contains(err.Error(), "traffic.start") {
			t.Errorf("a window with no packets gave %v", err)
		}
	}
}

func TestEachReplicationOfACaptureHashesAfresh(t *testing.T) {
	// Two packets collide only if their destinations share one of two outputs, and their sources do not.
	frames := []designtest.Frame{{Size: 1500, From: 0, To: 2}, {At: 10, Size: 1500, From: 1, To: 3}}
	r := designtest.Run(t, "{switch: {inputs: 2}, traffic: "+designtest.Capture(t, frames)+"}", "traffic.hosts=null", "run.replications=200")
	if loss := r.Metrics[opsemu.Loss]; r.Packets.Offered != 400 || loss.CI95[0] > 0.125 || loss.CI95[1] < 0.125 || loss.CI95[0] < 0.05 {
		t.Errorf("of %d packets, %v were lost, in %v; want 1/8", r.Packets.Offered, *loss.Measured, *loss.CI95)
	}
}

func TestTheQueueAtAnInput(t *testing.T) {
	frames := slices.Repeat([]designtest.Frame{{Size: 1500, To: 1}}, 6)
	frames = append(frames, designtest.Frame{At: 250, Size: 1500, To: 1}, designtest.Frame{At: 250, Size: 1500, From: 1})
	r := designtest.Run(t, "{switch: {inputs: 4}, traffic: "+designtest.Capture(t, frames)+"}")
	if *r.Backlog.AtInput != 5 || r.Backlog.Max != 0 {
		t.Errorf("%d packets waited at an input, and %d in the node", *r.Backlog.AtInput, r.Backlog.Max)
	}
}
