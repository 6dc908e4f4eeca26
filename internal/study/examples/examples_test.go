package examples

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/configs"
	"opsemu.example/opsemu/internal/design/keys"
)

func TestEveryExampleRunsFromAnEmptyFolder(t *testing.T) {
	for _, example := range All() {
		t.Run(example.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if _, err := example.Write(); err != nil {
				t.Fatal(err)
			}
			design, err := opsemu.Load(example.Name + ".yaml")
			if err != nil {
				t.Fatal(err)
			}
			if design.Name == "" || !strings.HasSuffix(example.Question, "?") || !slices.Contains(groups, example.Group) {
				t.Errorf("it needs a name, a question and a group, and has %q and %+v", design.Name, example)
			}
			if design, err = design.Resolve(t.Context()); err != nil {
				t.Fatal(err)
			}
			if design.Run.Packets > 0 {
				design.Run = opsemu.RunConfig{Packets: 20_000, Replications: 2, MaxPackets: 1e6}
			}
			result, err := opsemu.Run(t.Context(), design)
			if err != nil {
				t.Fatal(err)
			}
			if result.Packets.Delivered == 0 {
				t.Errorf("nothing was delivered: %+v", result.Packets)
			}
		})
	}
}

func TestEveryEmbeddedFileIsWrittenByAnExample(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, example := range All() {
		if _, err := example.Write(); err != nil {
			t.Fatal(err)
		}
	}
	files, _ := fs.Glob(configs.FS, "*")
	for _, file := range files {
		if _, err := os.Stat(file); err != nil && filepath.Ext(file) != ".go" {
			t.Errorf("no example needs configs/%s", file)
		}
	}
}

func TestNeedsLooksInSweeps(t *testing.T) {
	design, err := keys.Parse([]byte(`
traffic: {model: pcap, file: replay.pcap}
sweep: [{key: traffic.file, values: [replay.pcap, flow-sizes.txt, theirs.txt]}]`), "yaml")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := needs(design), []string{"flow-sizes.txt", "replay.pcap"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
