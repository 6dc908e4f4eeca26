package fdl

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

func init() {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "300")
}

// A diary is the slow scheduler. It keeps every booking, and tries every delay.
type diary struct {
	delays     []units.Time
	fillsVoids bool
	bookings   [][]booking // of each wavelength
}

// gap returns the idle time in front of a packet that starts then, or false if it may not.
func (d *diary) gap(start, length units.Time, wavelength int) (units.Time, bool) {
	var front units.Time
	for _, b := range d.bookings[wavelength] {
		if b.to <= start {
			front = max(front, b.to)
		} else if !d.fillsVoids || b.from < start+length {
			return 0, false
		}
	}
	return start - front, true
}

// fit returns the earliest start, and the wavelengths that leave the smallest gap in front of it.
func (d *diary) fit(at, length units.Time, from, to int) (start units.Time, best []int) {
	for _, delay := range d.delays {
		var smallest units.Time
		for w := from; w < to; w++ {
			switch gap, ok := d.gap(at+delay, length, w); {
			case ok && (best == nil || gap < smallest):
				smallest, best = gap, []int{w}
			case ok && gap == smallest:
				best = append(best, w)
			}
		}
		if best != nil {
			return at + delay, best
		}
	}
	return 0, nil
}

func TestSchedulersAgreeWithADiary(t *testing.T) {
	for scheduler := range schedulers {
		t.Run(string(scheduler), rapid.MakeCheck(func(t *rapid.T) {
			number := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "number") }
			c, wavelengths := Config{Scheduler: scheduler}, rapid.SampledFrom([]int{1, 2, 4, wire.FewWavelengths + 1, 70}).Draw(t, "wavelengths")
			slow := diary{delays: []units.Time{0}, fillsVoids: scheduler == VoidFilling, bookings: make([][]booking, wavelengths)}
			step, even := number(1, 12), rapid.Bool().Draw(t, "even")
			for i := range number(0, 5) {
				delay := (i + 1) * step
				if !even {
					delay = number(0, 40)
				}
				c.Delays, slow.delays = append(c.Delays, units.Delay(delay)), append(slow.delays, units.Time(delay))
			}
			slices.Sort(slow.delays)

			fast, spare, now := c.Traits().NewScheduler(wavelengths), c.Traits().NewScheduler(wavelengths), units.Time(0)
			offset := units.Time(number(0, 1) * number(0, 100))
			random := rand.New(rand.NewPCG(uint64(number(0, 1<<30)), 0))
			for range 60 + 4*wavelengths {
				if random.IntN(1+wavelengths/2) == 0 {
					now += units.Time(random.IntN(5))
				}
				at := now + offset*units.Time(max(random.IntN(5)-2, 0))
				length, from, to := units.Time(1+random.IntN(8)), 0, wavelengths
				if random.IntN(3) == 0 {
					from = random.IntN(wavelengths)
					to = from + 1 + random.IntN(wavelengths-from)
				}
				var free []uint8
				for w := from; w < to; w++ {
					if _, ok := slow.gap(at, length, w); ok {
						free = append(free, uint8(w))
					}
				}
				if got := slices.Sorted(slices.Values(fast.AllFree(nil, at, length, from, to))); !slices.Equal(got, free) {
					t.Fatalf("AllFree(%d, %d, %d, %d) = %v, want %v", at, length, from, to, got, free)
				}
				if _, free := slow.gap(at, length, from); fast.Free(at, length, from) != free {
					t.Fatalf("Free(%d, %d, %d) is not %t beside %v", at, length, from, free, slow.bookings)
				}
				want, best := slow.fit(at, length, from, to)
				start, w, ok := fast.Fit(at, length, from, to)
				if ok != (best != nil) || ok && (start != want || !slices.Contains(best, w) || !slow.fillsVoids && w != best[0]) {
					t.Fatalf("Fit(%d, %d, %d, %d) = %d, %d, %t; want %d on one of %v, beside %v", at, length, from, to, start, w, ok, want, best, slow.bookings)
				}
				if ok {
					// The copy carries on, and the original must not reach it.
					spare.CopyFrom(fast)
					fast.Book(now, start, 1, w)
					fast, spare = spare, fast
					fast.Book(now, start, length, w)
					slow.bookings[w] = append(slow.bookings[w], booking{start, start + length})
				}
			}
		}))
	}
}

func TestSetIsSortedAndHoldsZero(t *testing.T) {
	for name, test := range map[string]struct {
		config *Config
		want   []units.Time
	}{
		"no section": {nil, []units.Time{0}},
		"no lines":   {&Config{Lines: new(units.Count(0)), Step: 5}, []units.Time{0}},
		"lines":      {&Config{Lines: new(units.Count(3)), Step: 5}, []units.Time{0, 5, 10, 15}},
		"delays":     {&Config{Delays: []units.Delay{7, 3, 0, 7}}, []units.Time{0, 3, 7}},
	} {
		if got := test.config.Set().Delays(); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

type booking struct{ from, to units.Time }
