package keys

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"opsemu.example/opsemu/units"
)

type note struct {
	Text  string      `json:"text"`
	Count units.Count `json:"count"`
}

func readNote(t *testing.T, name, text string) (n note, err error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	tree, err := Read(path, reflect.TypeFor[struct{}]())
	if err != nil {
		return n, err
	}
	return n, Decode(tree, &n)
}

func TestTextStaysAsTyped(t *testing.T) {
	for _, typed := range []string{"1.10", "007", "010", "25.0", "1e3", "0x10", "1_000", "True", "2024-3-1", ".inf"} {
		if got, err := readNote(t, "d.yaml", "text: "+typed); err != nil || got.Text != typed {
			t.Errorf("%s: got %q, %v", typed, got.Text, err)
		}
	}
}

func TestWaysToWriteSixteen(t *testing.T) {
	for _, text := range []string{
		"count: 016", "count: 0x10", "count: 16.0", "text: &n 1.6e1\ncount: *n", "<<: {count: 16}",
		"%YAML 1.2\n---\ncount: 16", `{"$schema": "https://a/b.json", "count": 16}`, "# 25 °C\ncount: 16 # µs",
	} {
		if got, err := readNote(t, "d.yaml", text); err != nil || got.Count != 16 {
			t.Errorf("%q: got %v, %v", text, got.Count, err)
		}
	}
}

func TestFaultsOfSavingNameTheLineAndTheRemedy(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"d.yaml", "# °\ncount: 1\ntext: 25 \xb0C", "line 3: the text is not valid UTF-8"},
		{"d.toml", "# °\ntext = '25 \xb0C'", "line 2: the text is not valid UTF-8"},
		{"d.yaml", `text: "C:\data\x.pcap"`, "single quotes"},
		{"d.yaml", `text: "C:\Users\x.pcap"`, "single quotes"},
		{"d.yaml", `text: "C:\temp\new.pcap"`, "line 1: a backslash"},
		{"d.toml", `text = "C:\data\x.pcap"`, "single quotes"},
		{"d.toml", `text = "C:\Users\x.pcap"`, "single quotes"},
		{"d.json", "{\"text\": \"a//b\",\n\"count\": 1 // one\n}", "line 2: JSON has no comments"},
		{"d.json", "/* a\nb */ {}", "line 1: JSON has no comments"},
		{"d.yaml", "~: 1", "line 1: a value has no key"},
	} {
		if _, err := readNote(t, c.name, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestOnlyNearMissesAndSynonymsAreSuggested(t *testing.T) {
	choices := strings.Fields("horizon void-filling fixed exponential rho")
	for word, want := range map[string]string{
		"horzion": "horizon", "lauc-vf": "void-filling", "exp": "exponential", "pareto": "", "fct": "", "mmpp": "", "": "",
	} {
		if got, _ := nearMiss(word, choices); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
