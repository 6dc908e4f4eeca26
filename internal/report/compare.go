package report

import (
	"opsemu.example/opsemu/internal/compare"
	"opsemu.example/opsemu/internal/save"
)

// Compare returns report.html and the SVG files of a comparison. Their paths are relative to its folder.
func Compare(c *compare.Comparison, command []string) ([]save.File, error) {
	page, err := render(c.Answer())
	return []save.File{{Path: "report.html", Content: page}}, err
}
