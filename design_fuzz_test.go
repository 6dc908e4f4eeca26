package opsemu_test

import (
	"context"
	"encoding"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
)

// FuzzDesignText mangles the text of designs.
func FuzzDesignText(f *testing.F) {
	for _, text := range everyKey {
		f.Add(text, "seed=2", false)
	}
	f.Add("traffic.load = 0.5\nrun.packets = 900\n[switch]\ninputs = 2", "switch.fdl.lines=1", true)
	folder := designFolder(f)
	f.Fuzz(func(t *testing.T, text, change string, toml bool) {
		name := "design.yaml"
		if toml {
			name = "design.toml"
		}
		isRefusedOrRuns(t, saveDesign(t, folder, name, text), change)
	})
}

// FuzzDesignValues gives keys extreme values that read well, which mangled text seldom has. Each two
// bytes pick a key and its value.
func FuzzDesignValues(f *testing.F) {
	f.Add(uint8(0), []byte{4, 1})
	folder, choices := designFolder(f), extremeChanges()
	f.Fuzz(func(t *testing.T, design uint8, picks []byte) {
		var changes []string
		for ; len(picks) >= 2 && len(changes) < 8; picks = picks[2:] {
			ofKey := choices[int(picks[0])%len(choices)]
			changes = append(changes, ofKey[int(picks[1])%len(ofKey)])
		}
		isRefusedOrRuns(t, saveDesign(t, folder, "design.yaml", everyKey[int(design)%len(everyKey)]), changes...)
	})
}

// extremeChanges returns, for each key, the changes that its type can read.
func extremeChanges() (choices [][]string) {
	amounts := strings.Fields(`0 1 2 3 64 1e6 1e15 unlimited 1e-12 0.01 0.5 0.999 1.01 1ps 7ns 1us 1ms 1s 1h 1d 100d
		1B 64B 9kB 16MiB 1TiB 1bps 1kbps 3Gbps 8Tbps`)
	for path, field := range keys.All(reflect.TypeFor[opsemu.Design]()) {
		values, kind := append(strings.Fields(field.Tag.Get("oneof")), "null"), field.Type
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		for _, amount := range amounts {
			if quantity, ok := reflect.New(kind).Interface().(encoding.TextUnmarshaler); ok && quantity.UnmarshalText([]byte(amount)) == nil {
				values = append(values, amount)
			}
		}
		for i := range values {
			values[i] = path + "=" + values[i]
		}
		choices = append(choices, values)
	}
	return choices
}

// isRefusedOrRuns checks that a design is refused by name, or else runs, keeps count of its packets,
// and runs again from its resolved form.
func isRefusedOrRuns(t *testing.T, path string, changes ...string) {
	t.Chdir(filepath.Dir(path))
	t.Log(changes)
	d, err := opsemu.Load(path, changes...)
	var result *opsemu.Result
	if err == nil {
		result, err = runBriefly(t, filepath.Dir(path), d)
	}
	if err != nil {
		pastLimit := strings.Contains(err.Error(), "100 days") || strings.Contains(err.Error(), "overloaded")
		if !errors.Is(err, opsemu.ErrInput) && !pastLimit || !strings.Contains(err.Error(), path) {
			t.Fatalf("this is no refusal of the file: %v", err)
		}
		return
	}
	if p := result.Packets; p.Offered != p.Delivered+p.Dropped {
		t.Errorf("packets are %+v", p)
	}
	unbounded := []opsemu.Quantity{opsemu.Rho, opsemu.Goodput, opsemu.Slowdown, opsemu.HopCount, opsemu.Sendings}
	if s := result.Design.Switch; s.Circuit != nil || s.AWGR != nil { // an output may have a packet switch's link too, or several receivers
		unbounded = append(unbounded, opsemu.Throughput)
	}
	for q, m := range result.Metrics {
		// A run of a few slots may begin more sending than its time holds.
		if share := !q.IsTime() && !q.IsDerived() && !slices.Contains(unbounded, q); m.Measured != nil && (*m.Measured < 0 || share && *m.Measured > 1+1e-9) {
			t.Errorf("%s is %v", q, *m.Measured)
		}
	}
	runsAgain(t, result)
}

// runBriefly skips a design that is large, takes long or names a file outside the folder.
func runBriefly(t *testing.T, folder string, d opsemu.Design) (*opsemu.Result, error) {
	for _, file := range d.Files() {
		if filepath.Dir(file) != folder {
			t.Skip("it names another file")
		}
	}
	if s := d.Switch; max(s.Inputs, s.Outputs)*max(s.Wavelengths, 1) > 256 {
		t.Skip("it is large")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	result, err := opsemu.Run(ctx, d)
	if ctx.Err() != nil {
		t.Skip("it takes long")
	}
	return result, err
}
