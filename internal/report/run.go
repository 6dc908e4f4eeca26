package report

import (
	"context"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/show"
	"opsemu.example/opsemu/manifest"
)

// A RunPage is one run and what came of it.
type RunPage struct {
	Command []string // that reproduces it, the program's name first
	Result  *opsemu.Result
	Cards   []manifest.Card
}

// Run returns the report.html of a run.
func Run(ctx context.Context, p RunPage) ([]byte, error) {
	return render([]string{show.Headline(p.Result.Design)})
}
