package experiment

import (
	"context"

	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/measure/sizing"
)

// settle plays the first round of replications. Before that it tries ever longer plans, for as long as
// the figures of their trials drift.
func (e *experiment) settle(ctx context.Context, p *sizing.Sized) error {
	if p.Queues.Growing != nil || !p.JudgesDrift() {
		return e.play(ctx, p, true)
	}
	var tries []sizing.Try
	var doubt string
	for next := p; next != nil; {
		p = next
		played, err := e.try(ctx, p, len(tries) > 0)
		if err != nil {
			return err
		}
		tries = append(tries, sizing.Try{Sized: p, Played: played, Emulated: e.run.Emulated()})
		e.verdict.Drift, doubt = tries[len(tries)-1].Drift(), sizing.Doubt(tries)
		if e.verdict.Drift == "" && doubt == "" {
			break
		}
		if next = sizing.Longer(tries); next == nil {
			e.verdict.Growth = sizing.Growth(tries)
		}
	}
	e.reran = len(tries) > 1
	if e.reran && e.verdict.Drift == "" { // a run that was seen to drift is not cleared by a doubtful one
		e.verdict.Drift = doubt
	}
	if p.HasEvents() {
		return e.play(ctx, p, true)
	}
	return nil
}

// try plays the trial of a plan.
func (e *experiment) try(ctx context.Context, p *sizing.Sized, again bool) ([]engine.Replication, error) {
	e.settling = again || p.HasEvents()
	defer func() { e.settling = false }()
	if !p.HasEvents() {
		err := e.play(ctx, p, false)
		return e.run.Replications, err
	}
	setup, err := p.TrialSetup()
	if err != nil {
		return nil, err
	}
	err = e.start(ctx, &setup, p.Trial.Replications, e.watch(false))
	return e.run.Replications, err
}

// play plays the first round of a plan. It is traced only if it is sure to be the last.
func (e *experiment) play(ctx context.Context, p *sizing.Sized, last bool) (err error) {
	setup, err := p.RunSetup()
	if err != nil {
		return err
	}
	e.plan, e.setup, e.traced = p, &setup, last
	return e.start(ctx, &setup, p.Replications, e.watch(last))
}

// start puts a new run in place of the last.
func (e *experiment) start(ctx context.Context, setup *engine.Setup, replications int, o engine.Observer) error {
	if e.run != nil {
		e.verdict.Spent += e.run.Emulated()
	}
	e.planned, e.run = replications, engine.New(setup, o)
	return e.run.Add(ctx, replications)
}
