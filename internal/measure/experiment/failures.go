package experiment

import (
	"errors"
	"fmt"
	"strings"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/measure/sizing"
)

// explain says what kept a run from ending, and what to change.
func explain(p *sizing.Sized, err error) error {
	switch {
	case errors.Is(err, engine.ErrStarved):
		return fmt.Errorf("%w: it got nothing through for %v or more. %s", err, p.Setup.Patience.Silence.Seconds(), starver(p))
	case errors.Is(err, engine.ErrUnfinished):
		return fmt.Errorf("%w within run.max_packets (%v). Raise that, or lower run.replications or the steady load",
			err, p.Run.MaxPackets)
	case errors.Is(err, engine.ErrResending):
		return fmt.Errorf("%w at run.max_packets (%v). Raise that, lower the load, or give the switch more room",
			err, p.Run.MaxPackets)
	case !errors.Is(err, engine.ErrOverloaded) && !errors.Is(err, engine.ErrTooLong):
		return err
	case len(p.Queues.Growing) == 0:
		return fmt.Errorf("%w. Lower the load, or limit the queues with switch.buffer.packets", err)
	}
	q := p.Queues.Growing[0]
	return fmt.Errorf("%w, because %s is offered %.3g times what it can carry. %s", err, q.Name, q.Load, q.Remedy)
}

// starver names the steady classes that go before a job or, if none does, all of them.
func starver(p *sizing.Sized) string {
	s, names := &p.Setup, p.ClassNames()
	var jobLevel int
	for class, c := range s.Classes {
		if c.Once {
			jobLevel = max(jobLevel, s.Treats[class].Level)
		}
	}
	var steady, ahead []string
	for class, c := range s.Classes {
		if c.Once {
			continue
		}
		steady = append(steady, names[class])
		if s.Treats[class].Level < jobLevel {
			ahead = append(ahead, names[class])
		}
	}
	if ahead != nil {
		return fmt.Sprintf("The traffic of higher priority (%s) leaves it no room. Lower that load, or raise the job's priority",
			strings.Join(ahead, ", "))
	}
	return fmt.Sprintf("The steady traffic (%s) leaves it no room. Lower that load, or give the job a priority",
		strings.Join(steady, ", "))
}
