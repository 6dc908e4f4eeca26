package cli

import "testing"

func TestAManifestHashesEveryFileOfAChain(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{
		"base.yaml": "{switch.inputs: 2, traffic: {model: poisson, load: 0.5}, run.packets: 2k}\n",
		"top.yaml":  "{extends: base.yaml, switch.inputs: 3}\n",
	}
	for name, text := range files {
		write(t, name, text)
	}
	call(t, done, "run", "top.yaml", "--out", "out")
	for name, text := range files {
		call(t, done, "verify", "out/manifest.json", "--replay")
		write(t, name, text+"# edited")
		call(t, failed, "verify", "out/manifest.json", "--replay").mentions(t, name+" has changed")
		write(t, name, text)
	}
}

func TestAFlagThatCannotRepeatIsRefused(t *testing.T) {
	call(t, badInput, "run", "d.yaml", "--out", "a", "--out", "b").mentions(t, "--out is given 2 times")
	call(t, badInput, "model", "d.yaml", "--format", "json", "--format", "table").mentions(t, "--format is given 2 times")
}
