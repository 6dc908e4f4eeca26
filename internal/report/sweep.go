package report

import (
	"fmt"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/save"
	"opsemu.example/opsemu/internal/show"
)

// A Grid is a sweep and what came of it.
type Grid struct {
	Command []string // that reproduces it, the program's name first
	Designs []opsemu.Design
	Keys    []string
	Points  []Point // design by design, the last key varying fastest
}

// A Point is one run of a Grid.
type Point struct {
	Design string   // its name
	Values []string // one for each key, as typed
	// Result is nil if the point failed or was not run. Only its Design, Metrics, Quantiles,
	// Packets, Models and Warnings are read.
	Result  *opsemu.Result
	Failure string
}

// Sweep returns report.html and the SVG files of a grid. Their paths are relative to its folder.
func Sweep(g Grid) ([]save.File, error) {
	var lines []string
	for _, p := range g.Points {
		if p.Result != nil {
			lines = append(lines, fmt.Sprint(p.Design, p.Values, show.Measured(opsemu.Loss, p.Result.Metrics[opsemu.Loss])))
		}
	}
	page, err := render(lines)
	return []save.File{{Path: "report.html", Content: page}}, err
}
