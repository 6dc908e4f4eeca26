package report

import (
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
)

// compareFiles reports on two delay lines against eight, which go by a name.
func compareFiles(t *testing.T, name string) []save.File {
	files, err := Compare(Comparison{
		Source:  source("compare", "shallow.yaml", "deep.yaml"),
		Names:   []string{"shallow", name},
		Results: []*opsemu.Result{designtest.Run(t, delayLines), designtest.Run(t, strings.Replace(delayLines, "lines: 2", "lines: 8", 1))},
		Answer:  []string{name + " has a lower loss"},
		Plotted: []show.Gauge{{Quantity: opsemu.Loss}, {Quantity: opsemu.LatEndToEnd}, {Quantity: opsemu.Goodput}},
		Rows: [][]Row{{{show.Gauge{Quantity: opsemu.Loss}, "6.12e-2 ± 4.5%", "2.01e-3 (1.00e-3 to 4.00e-3)",
			"-5.92e-2 ± 6.42e-2", "within noise"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAComparisonShowsBothDesigns(t *testing.T) {
	files := compareFiles(t, "deep")
	says(t, files[0].Content, "deep has a lower loss", "Side by side", "Paired differences", "-5.92e-2 ± 6.42e-2",
		"is relative", "shallow.yaml", "lines: 2", "deep.yaml", "lines: 8", "opsemu compare shallow.yaml deep.yaml")
	for i, path := range []string{"loss.svg", "lat_end_to_end.svg", "goodput.svg", "delay-distribution.svg"} {
		says(t, files[i+1].Content, "shallow", "deep")
		if files[i+1].Path != path {
			t.Errorf("got %s, want %s", files[i+1].Path, path)
		}
	}
}
