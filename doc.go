// Package opsemu emulates contention in optical packet and circuit switches.
//
// [Load] reads a [Design] from a file, or a program fills one in. [Run] emulates it and returns a
// [Result]: loss, contention and delay with 95% intervals, beside the usual approximations and,
// where one exists, the exact answer. [Predict] gives those models alone.
//
// The same design and seed give the same result on any number of cores.
package opsemu

import (
	"runtime/debug"

	"opsemu.example/opsemu/internal/fault"
)

// ErrInput matches, through errors.Is, every error that a change to the design or its files would
// mend. Other errors mean that the work could not be finished.
var ErrInput = fault.ErrInput

const release = "0.3.0"

// Version returns the release and, if the build recorded it, the commit.
func Version() string {
	version := release
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Path == "opsemu.example/opsemu" {
		for _, setting := range build.Settings {
			switch {
			case setting.Key == "vcs.revision":
				version += "+" + setting.Value[:min(len(setting.Value), 12)]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				version += ".modified"
			}
		}
	}
	return version
}
