package opsemu_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// writeChain saves files in one folder, and returns the path of top.yaml.
func writeChain(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "top.yaml")
}

func TestAnExtendedDesignIsTheOneWrittenOut(t *testing.T) {
	const base = "{seed: 7, switch: {inputs: 4, fdl: {lines: 2, step: 60ns}}, traffic: {model: onoff, load: 0.5, burst: 3}}"
	for changes, whole := range map[string]string{
		"seed: 0, switch.FDL.lines: 0":                   "{seed: 0, switch: {inputs: 4, fdl: {lines: 0, step: 60ns}}, traffic: {model: onoff, load: 0.5, burst: 3}}",
		"seed: null, switch: {fdl: null}, contracts: {}": "{switch: {inputs: 4}, traffic: {model: onoff, load: 0.5, burst: 3}, contracts: {}}",
		// The delays displace the lines, and the step and the burst no longer apply.
		"switch.fdl.delays: [1us], traffic.model: poisson": "{seed: 7, switch: {inputs: 4, fdl: {delays: [1us]}}, traffic: {model: poisson, load: 0.5}}",
	} {
		top := writeChain(t, map[string]string{
			"top.yaml": "{extends: a/middle.toml, " + changes + "}", "a/middle.toml": `extends = "b/base.yaml"`, "a/b/base.yaml": base,
		})
		got, err := opsemu.Load(top)
		if err != nil {
			t.Fatal(err)
		}
		want := designtest.Load(t, whole)
		if !reflect.DeepEqual([]any{got.Seed, got.Switch, got.Traffic, got.Contracts}, []any{want.Seed, want.Switch, want.Traffic, want.Contracts}) {
			t.Errorf("%s gives %+v", changes, got)
		}
		if chain := got.Chain(); len(chain) != 3 || filepath.Base(chain[2]) != "base.yaml" {
			t.Errorf("the chain is %q", chain)
		}
	}
}

func TestAPathStartsFromTheFileThatHasIt(t *testing.T) {
	top := writeChain(t, map[string]string{"top.yaml": "extends: a/base.yaml", "a/base.yaml": "{switch.inputs: 2, traffic: {model: trace, file: t.csv}}"})
	if d, err := opsemu.Load(top); err != nil || d.Traffic.File != filepath.Join(filepath.Dir(top), "a", "t.csv") {
		t.Errorf("got %q, %v", d.Traffic.File, err)
	}
}

func TestBadChainsAreRefused(t *testing.T) {
	files := map[string]string{
		"base.yaml": "{switch.inputs: 2, traffic: {model: onoff, load: 0.5, burst: 3}}", "back.yaml": "extends: ./top.yaml",
		"typo.yaml": "switch.inptus: 2",
	}
	for i := range 17 {
		files[fmt.Sprint(i, ".yaml")] = fmt.Sprint("extends: ", i+1, ".yaml")
	}
	for top, phrases := range map[string][]string{
		"extends: back.yaml":                     {"extends", "cycle"},
		"extends: 0.yaml":                        {"extends", "limit of 16"},
		"extends: absent.yaml":                   {"extends", "absent.yaml"},
		"extends: [base.yaml]":                   {"extends", "one file"},
		"extends: typo.yaml":                     {"typo.yaml", "switch.inputs?"},
		"{extends: base.yaml, switch.fld: null}": {"switch.fld"},
		"{extends: base.yaml, traffic: {model: poisson, burst: 3}}": {"traffic.burst", "no effect"},
	} {
		files["top.yaml"] = top
		designtest.Refused(t, writeChain(t, files), nil, phrases...)
	}
	designtest.Refused(t, designtest.Write(t, "d.yaml", files["base.yaml"]), []string{"extends=d.yaml"}, "write the key in the file")
}
