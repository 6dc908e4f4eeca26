package opsemu

import "opsemu.example/opsemu/internal/measure/spec"

// These are the sections run and contracts of a [Design]. docs/design.md describes their keys.
type (
	RunConfig   = spec.RunConfig
	Method      = spec.Method
	Limits      = spec.Limits
	ClassLimits = spec.ClassLimits
)

// The ways to measure loss.
const (
	Plain = spec.Plain
	Rare  = spec.Rare
)
