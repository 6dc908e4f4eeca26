package engine

import (
	"context"
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// Beside steady classes, a job is measured until it ends. A window may run past that moment before it is
// known, so a rehearsal finds it first.

// Patience says when a job is given up. The zero value never does.
type Patience struct {
	Silence units.Time // for which its packets may wait with none delivered
	Packets int64      // of all classes, that a replication may play after its warm-up
}

// silentPackets are played in any case before a job counts as starved, since they cost so little.
const silentPackets = 1_000_000

// A rehearsal follows the progress of a job.
type rehearsal struct {
	warmup    int64 // packets
	delivered int64 // of the job

	// When the job last delivered a packet or had none to deliver, and the packets played by then.
	heardAt    units.Time
	heardAfter int64
}

// untilDone returns a setup that measures until the classes that play once are done.
func untilDone(ctx context.Context, s Setup, seed random.Seed) (*Setup, error) {
	measured := s
	s.Until, s.Cooldown = units.MaxTime, 0
	r := newReplication(&s, seed, newWorker(&s), Observer{})
	r.rehearsal = &rehearsal{}
	err := r.run(ctx)
	measured.Until = s.From + 1
	for class, c := range r.tally.Classes {
		if s.Classes[class].Once {
			measured.Until = max(measured.Until, c.Finish()+1)
		}
	}
	measured.Span = measured.Until - measured.From
	return &measured, err
}

// playedOnce reports whether every packet of the classes that play once has its outcome.
func (r *replication) playedOnce() bool {
	for class, c := range r.tally.Classes {
		if r.Classes[class].Once && c.Ended() < r.births.offered[class] {
			return false
		}
	}
	reading := slices.ContainsFunc(r.intake.feeds, func(f *feed) bool { return f.next() != wire.Never })
	due := slices.ContainsFunc(r.feedback.due, func(i item) bool { return r.Classes[i.Class].Once })
	return !reading && !due && !slices.ContainsFunc(r.ports, (*port).starting)
}

// checkProgress ends a rehearsal whose job is starved, or has used up its packets.
func (r *replication) checkProgress() error {
	h, played := r.rehearsal, r.births.emulated
	if h == nil || r.Patience == (Patience{}) {
		return nil
	}
	if r.now <= r.From {
		h.warmup = played
	}
	switch delivered, waits := r.jobProgress(); {
	case delivered > h.delivered || !waits:
		h.delivered, h.heardAt, h.heardAfter = delivered, r.now, played
	case r.now-h.heardAt > r.Patience.Silence && played-h.heardAfter > min(silentPackets, r.Patience.Packets/2):
		return ErrStarved
	}
	if played-h.warmup > r.Patience.Packets && !r.playedOnce() {
		return ErrUnfinished
	}
	return nil
}

// jobProgress counts the delivered packets of the classes that play once, and reports whether others
// are under way or are to be sent again.
func (r *replication) jobProgress() (delivered int64, waits bool) {
	for class, c := range r.tally.Classes {
		if r.Classes[class].Once {
			delivered += c.Delivered()
			waits = waits || c.Ended() < r.births.offered[class]
		}
	}
	isResent := func(i item) bool { return i.kind == resending && r.Classes[i.Class].Once }
	return delivered, waits || slices.ContainsFunc(r.feedback.due, isResent)
}
