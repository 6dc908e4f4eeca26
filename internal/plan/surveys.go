package plan

import (
	"context"
	"sync"

	"opsemu.example/opsemu/internal/replay"
	"opsemu.example/opsemu/internal/wire"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

type surveysKey struct{}

// SharingSurveys returns a context in which a file is surveyed once for all the plans that read it
// alike. The caller sees to it that the files do not change meanwhile.
func SharingSurveys(ctx context.Context) context.Context {
	return context.WithValue(ctx, surveysKey{}, new(sync.Map))
}

// A reading is all that a survey depends on.
type reading struct {
	model           traffic.Model
	file            string
	inputs, outputs int
	size, mtu       units.Size
	maxGap          units.Time
	timing          wire.Timing
}

func (p *Plan) takeSurvey(ctx context.Context) (replay.Survey, error) {
	take := func() (replay.Survey, error) {
		source, err := p.open(true)
		if err != nil {
			return replay.Survey{}, err
		}
		return replay.Take(ctx, source, p.occupancy())
	}
	t, s := &p.Traffic, &p.Setup
	if taken, ok := ctx.Value(surveysKey{}).(*sync.Map); ok && t.File != "" {
		once, _ := taken.LoadOrStore(reading{t.Model, t.File, s.Inputs, s.Outputs, t.Size, t.MTU, t.MaxGap, s.Timing}, sync.OnceValues(take))
		take = once.(func() (replay.Survey, error))
	}
	return take()
}
